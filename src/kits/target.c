#include "kits/kit.h"

#include "kits/materials.h"

#include <math.h>

#define SAME_AXES .from_gltf = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {0, 0, 0}}
#define PLAIN_GLTF SAME_AXES, .mesh_extension = ".glb", .default_precision = MK_PRECISION_HALF

static const mk_target_traits TARGETS[] = {
    [MK_TARGET_GENERIC] = {"GLSL", PLAIN_GLTF, .max_lookup_uv = 7, .write = mk_write_generic_kit},
    [MK_TARGET_THREE] = {"three.js", PLAIN_GLTF, .max_lookup_uv = 7, .write = mk_write_three_kit},
    [MK_TARGET_BABYLON] = {"Babylon.js", PLAIN_GLTF, .max_lookup_uv = 5, .write = mk_write_babylon_kit},
    // The importer negates X and keeps FBX's V, which runs upwards. PNGs reach the GPU unchanged whichever
    // colour space the project has; EXRs do not.
    [MK_TARGET_UNITY] = {"Unity", .from_gltf = {{-1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {0, 0, 0}}, .flip_v = true,
                         .mesh_extension = ".fbx", .default_precision = MK_PRECISION_SPLIT16,
                         .one_page = true, .materials_by_name = true, .max_lookup_uv = 3, .max_size = 16384,
                         .write = mk_write_unity_kit},
    // Centimetres, Z up, left-handed. The importer turns FBX's V back to run downwards, as glTF's does.
    [MK_TARGET_UNREAL] = {"Unreal", .from_gltf = {{100, 0, 0}, {0, 0, 100}, {0, 100, 0}, {0, 0, 0}},
                          .mesh_extension = ".fbx", .default_precision = MK_PRECISION_HALF, .one_page = true,
                          .materials_by_name = true, .max_lookup_uv = 7, .max_size = 8192,
                          .write = mk_write_unreal_kit},
    [MK_TARGET_GODOT] = {"Godot", PLAIN_GLTF, .one_page = true, .max_lookup_uv = 5, .max_size = 16384,
                         .write = mk_write_godot_kit},
    [MK_TARGET_COCOS] = {"Cocos Creator", SAME_AXES, .mesh_extension = ".glb",
                         .default_precision = MK_PRECISION_SPLIT16, .png_only = true, .one_page = true,
                         .max_lookup_uv = 1, .max_size = 8192, .write = mk_write_cocos_kit},
};

const mk_target_traits *mk_traits_of(mk_target target)
{
    return &TARGETS[target];
}

static bool is_exr(mk_precision precision)
{
    return precision == MK_PRECISION_HALF || precision == MK_PRECISION_FLOAT;
}

bool mk_target_allows(mk_target target, mk_precision precision)
{
    return !(TARGETS[target].png_only && is_exr(precision));
}

bool mk_target_check_options(mk_job *job, const mk_bake_options *options)
{
    const mk_target_traits *traits = &TARGETS[options->target];
    if (!mk_target_allows(options->target, options->precision))
        return mk_bad_input(job, "%s does not load EXR images; use --precision split16", traits->engine);
    if (options->lookup_uv > traits->max_lookup_uv)
        return mk_bad_input(job, "the %s kit cannot read UV set %u; use --uv %u%s", traits->engine,
                            options->lookup_uv, traits->max_lookup_uv,
                            traits->max_lookup_uv > 1 ? " or lower" : "");
    if (traits->max_size && options->max_size > traits->max_size)
        return mk_bad_input(job, "%s would shrink a texture of more than %u texels a side; use --max-size %u",
                            traits->engine, traits->max_size, traits->max_size);
    return true;
}

bool mk_target_adapt(mk_job *job, const mk_bake_options *options, mk_scene *scene)
{
    return !TARGETS[options->target].materials_by_name || mk_name_materials(job, scene);
}

mk_scene *mk_target_mesh(mk_job *job, const mk_bake_options *options, const mk_scene *baked)
{
    mk_scene *scene = mk_scene_clone(job, baked);
    bool kit_has_materials =
        options->layout == MK_LAYOUT_MESHKILN && TARGETS[options->target].materials_by_name;
    return mk_scene_if(scene && (!kit_has_materials || mk_reduce_materials(job, scene)), scene);
}

// The least power of two, up to `limit`, at which every frame is on one page; else 0.
static uint32_t side_for_one_page(const mk_manifest *manifest, double frames, uint32_t limit)
{
    bool bone_mode = manifest->mode == MK_MODE_BONE;
    double slots = bone_mode ? manifest->bones.residue_slots : manifest->slots;
    double entries = fmax(slots, bone_mode ? (double)manifest->bones.count * manifest->bones.texels : 1);
    for (uint32_t side = 1; side <= limit; side *= 2) {
        if (ceil(entries / side) * frames <= side)
            return side;
    }
    return 0;
}

bool mk_target_check_layout(mk_job *job, const mk_manifest *manifest)
{
    const mk_target_traits *traits = &TARGETS[manifest->target];
    uint32_t end = 0;
    double frames = 0;
    for (uint32_t i = 0; i < manifest->clip_count; i++) {
        end = MK_MAX(end, manifest->clips[i].first_frame + manifest->clips[i].frame_count);
        frames += manifest->clips[i].frame_count;
    }
    if (!traits->one_page || end <= manifest->frames_per_page)
        return true;

    uint32_t pages = (end - 1) / manifest->frames_per_page + 1;
    uint32_t side = side_for_one_page(manifest, frames, traits->max_size);
    const char *other = manifest->mode == MK_MODE_BONE ? "a lower --fps or fewer clips (--clip)"
                                                       : "--mode bone, a lower --fps or fewer clips (--clip)";
    if (side)
        return mk_bad_input(job, "the bake needs %u pages and the %s kit plays one; use --max-size %u, %s",
                            pages, traits->engine, side, other);
    return mk_bad_input(job, "the bake needs %u pages and the %s kit plays one; use %s", pages,
                        traits->engine, other);
}

bool mk_write_kit(mk_job *job, const mk_kit *kit)
{
    mk_pool pool = mk_pool_make(job);
    bool ok =
        mk_target_check_layout(job, kit->manifest) && TARGETS[kit->manifest->target].write(job, &pool, kit);
    mk_pool_free(&pool);
    return ok;
}
