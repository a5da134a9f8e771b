#include "kits/kit.h"

#include "kits/materials.h"

#include <math.h>

static mk_kit_writer *const WRITERS[MK_TARGET_COUNT] = {
#define MK_TARGET(value, name, ...) [value] = mk_write_##name##_kit,
#include "options/targets.def"
};

bool mk_target_adapt(mk_job *job, const mk_bake_options *options, mk_scene *scene)
{
    return !mk_traits_of(options->target)->materials_by_name || mk_name_materials(job, scene);
}

mk_scene *mk_target_mesh(mk_job *job, const mk_bake_options *options, const mk_scene *baked)
{
    mk_scene *scene = mk_scene_clone(job, baked);
    bool kit_has_materials =
        options->layout == MK_LAYOUT_MESHKILN && mk_traits_of(options->target)->materials_by_name;
    return mk_scene_if(scene && (!kit_has_materials || mk_reduce_materials(job, scene)), scene);
}

// The least power of two, up to `limit`, at which every frame is on one page; else 0.
static uint32_t side_for_one_page(const mk_manifest *manifest, double frames, uint32_t limit)
{
    const mk_manifest_bones *bones = &manifest->bones;
    double slots = bones->count > 0 ? bones->residue_slots : manifest->slots;
    double entries = fmax(fmax(slots, (double)bones->count * bones->texels), 1);
    for (uint32_t side = 1; side <= limit; side *= 2) {
        if (ceil(entries / side) * frames <= side)
            return side;
    }
    return 0;
}

bool mk_target_check_layout(mk_job *job, const mk_manifest *manifest)
{
    const mk_target_traits *traits = mk_traits_of(manifest->target);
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
    const char *other = manifest->bones.count > 0 ? "a lower --fps or fewer clips (--clip)"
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
    bool ok = mk_target_check_layout(job, kit->manifest) && WRITERS[kit->manifest->target](job, &pool, kit);
    mk_pool_free(&pool);
    return ok;
}
