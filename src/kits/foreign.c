#include "kits/foreign.h"

#include "bake/layout.h"
#include "bake/mesh.h"
#include "bake/timeline.h"
#include "kits/target.h"

static const char *layout_name(const mk_bake_options *options)
{
    return options->layout == MK_LAYOUT_EPIC ? "epic" : "openvat";
}

static bool refuse_extras(mk_job *job, const mk_bake_options *options)
{
    const struct {
        bool asked;
        const char *flag;
    } extras[] = {
        {options->mode == MK_MODE_BONE || options->mode == MK_MODE_AUTO, "--mode"},
        {options->max_error > 0, "--max-error"},
        {options->bones > 0, "--bones"},
        {options->mobile, "--mobile"},
        {options->tangents, "--tangents"},
        {options->root_motion, "--root-motion"},
        {options->socket_count > 0, "--socket"},
        {options->lods > 0, "--lods"},
        {options->variant_count > 0, "--variant"},
    };
    for (size_t i = 0; i < MK_COUNT(extras); i++) {
        if (extras[i].asked)
            return mk_bad_input(job,
                                "the %s layout holds only positions and normals; leave out %s or --layout",
                                layout_name(options), extras[i].flag);
    }
    return true;
}

bool mk_foreign_options(mk_job *job, mk_bake_options *options)
{
    bool epic = options->layout == MK_LAYOUT_EPIC;
    if (options->precision == MK_PRECISION_DEFAULT)
        options->precision = MK_PRECISION_HALF;
    if (epic ? options->precision != MK_PRECISION_HALF : options->precision == MK_PRECISION_SPLIT16)
        return mk_bad_input(job, "the %s layout has no %s precision; use --precision half",
                            layout_name(options), mk_precision_name(options->precision));
    if (epic && options->target != MK_TARGET_GENERIC && options->target != MK_TARGET_UNREAL)
        return mk_bad_input(job,
                            "the epic layout is in Unreal's axes and units; leave out --target or --layout");
    if (epic) {
        options->target = MK_TARGET_UNREAL;
        options->compression = MK_COMPRESS_NONE;
        options->smooth_normals = true;
    }
    return refuse_extras(job, options);
}

// Unreal's function blends up to the last row, so a loop keeps its closing frame. OpenVAT's shaders wrap to
// the first row, so there it would be shown twice.
static bool stack_clips(mk_job *job, mk_bake_plan *plan)
{
    mk_manifest *manifest = &plan->manifest;
    for (uint32_t i = 0; i < manifest->clip_count; i++) {
        mk_manifest_clip *clip = &manifest->clips[i];
        if (!mk_find_steps(job, plan, clip, false))
            return false;
        if (clip->step_count > 0)
            mk_warn(job, "clip-jumps", "clip '%s' jumps, and the %s layout will blend across the jumps",
                    clip->name, layout_name(&plan->options));
        clip->step_count = 0;
        clip->max_error = clip->normal_error = -1;
        if (manifest->layout == MK_LAYOUT_OPENVAT && clip->loop && clip->frame_count > 2) {
            clip->duration -= clip->duration / (clip->frame_count - 1);
            clip->frame_count--;
        }
        clip->first_frame = manifest->frames_per_page;
        manifest->frames_per_page += clip->frame_count;
    }
    return true;
}

static bool fit_image(mk_job *job, mk_bake_plan *plan)
{
    mk_manifest *manifest = &plan->manifest;
    uint32_t limit = plan->options.max_size;
    if (manifest->layout == MK_LAYOUT_EPIC && manifest->slots > limit)
        return mk_bad_input(job,
                            "the epic layout has a column for each of the %u vertices, and textures may be "
                            "%u wide; raise --max-size, use --simplify, or leave out --layout",
                            manifest->slots, limit);
    uint32_t blocks = (manifest->slots - 1) / limit + 1;
    manifest->rows_per_frame = blocks;
    manifest->width = (manifest->slots - 1) / blocks + 1;
    double height = (double)blocks * manifest->frames_per_page;
    if (height > limit)
        return mk_bad_input(job,
                            "the %s layout needs %.0f rows, and textures may be %u tall; raise --max-size, "
                            "lower --fps, or leave out --layout",
                            layout_name(&plan->options), height, limit);
    uint32_t texel = mk_texel_bytes(plan->options.precision);
    texel += plan->options.no_normals ? 0 : mk_texel_bytes(MK_PRECISION_8BIT);
    manifest->texture_bytes = (uint64_t)height * manifest->width * texel;
    return mk_within_limit(job, MK_LIMIT_OUTPUT_BYTES, (double)manifest->texture_bytes);
}

bool mk_foreign_plan(mk_job *job, mk_bake_plan *plan)
{
    static const mk_affine BLENDER = {{1, 0, 0}, {0, 0, 1}, {0, -1, 0}, {0, 0, 0}};
    mk_manifest *manifest = &plan->manifest;
    manifest->layout = plan->options.layout;
    bool epic = manifest->layout == MK_LAYOUT_EPIC;
    manifest->from_gltf = epic ? mk_traits_of(MK_TARGET_UNREAL)->from_gltf : BLENDER;
    manifest->target = plan->options.target;
    return stack_clips(job, plan) && fit_image(job, plan);
}

// With V running down the image, as in glTF. OpenVAT's points at the slot's first frame; Unreal's is unused.
static void point_at_texels(const mk_manifest *manifest, float *lookups, uint32_t count)
{
    double height = (double)manifest->rows_per_frame * manifest->frames_per_page;
    for (float *uv = lookups; uv < lookups + 2 * (size_t)count; uv += 2) {
        uint32_t slot = mk_lookup_slot(uv);
        uint32_t row = slot / manifest->width * manifest->frames_per_page;
        uv[0] = (float)((slot % manifest->width + 0.5) / manifest->width);
        uv[1] = manifest->layout == MK_LAYOUT_EPIC ? 0.5f : (float)((row + 0.5) / height);
    }
}

static mk_mesh *with_texel_lookup(mk_job *job, const mk_manifest *manifest, const mk_mesh *baked)
{
    const mk_attribute *lookup = mk_mesh_attribute(baked, MK_ATTRIBUTE_UV, manifest->lookup_uv);
    mk_mesh *mesh = mk_mesh_derive(job, baked);
    if (!mesh)
        return NULL;
    mk_pool *pool = &mesh->shared.pool;
    float *values = MK_COPY(job, pool, float, lookup->values, 2 * (size_t)baked->vertex_count);
    mesh->attributes = MK_COPY(job, pool, mk_attribute, baked->attributes, baked->attribute_count);
    if (values && mesh->attributes) {
        point_at_texels(manifest, values, baked->vertex_count);
        mesh->attributes[lookup - baked->attributes] = (mk_attribute){MK_ATTRIBUTE_UV, 2, "VAT_UV", values};
        if (mk_mesh_finish(job, mesh))
            return mesh;
    }
    mk_mesh_release(mesh);
    return NULL;
}

const char *mk_foreign_mesh_ending(const mk_bake_plan *plan)
{
    return plan->options.layout == MK_LAYOUT_EPIC ? "_MorphExport" : "";
}

mk_scene *mk_foreign_mesh(mk_job *job, const mk_bake_plan *plan)
{
    mk_scene *scene = mk_baked_mesh(job, plan, NULL);
    if (scene &&
        mk_scene_replace_mesh(scene, 0, with_texel_lookup(job, &plan->manifest, scene->meshes.items[0])))
        return scene;
    mk_scene_destroy(scene);
    return NULL;
}
