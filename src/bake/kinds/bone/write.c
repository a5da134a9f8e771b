#include "bake/kinds/bone/bone.h"

#include "bake/kinds/bone/design.h"
#include "base/text.h"

bool mk_plan_bone_bake(mk_job *job, const mk_bake_plan *plan, const mk_design *design, mk_manifest *manifest)
{
    mk_grid residue = design->stored_slots ? design->set.textures[0].grid : (mk_grid){0};
    manifest->bones = design->bones;
    manifest->width = residue.width;
    manifest->rows_per_frame = residue.rows_per_frame;
    mk_page page = {
        {mk_format(job, plan->pool, "%s.%s.png", plan->options->name, mk_texture_name(MK_BAKED_SKIN))}};
    manifest->textures[MK_BAKED_SKIN] =
        (mk_manifest_texture){.precision = MK_PRECISION_8BIT,
                              .scale = {1, 1, 1},
                              .pages = MK_COPY(job, plan->pool, mk_page, &page, 1),
                              .page_count = 1};
    if (mk_job_failed(job) || !mk_plan_pages(job, plan, &design->set, manifest))
        return false;
    manifest->texture_bytes += design->table_bytes;
    return true;
}

typedef struct frame_worker {
    mk_residue_finder finder;
    mk_surface residue;
} frame_worker;

typedef struct bone_baker {
    const mk_bake_plan *plan;
    const mk_design *design;
    mk_subset residue_slots;
    mk_planes *entries; // for each clip
    frame_worker *workers;
} bone_baker;

static bool bake_frame(void *argument, const mk_frame *frame)
{
    const bone_baker *baker = argument;
    const mk_design *design = baker->design;
    uint32_t bone_texture = design->set.count - 1, count = design->bones.count * design->bones.texels;
    mk_frame_put(
        frame, bone_texture, 0,
        &(mk_texels){.values = mk_planes_from(baker->entries[frame->clip], (size_t)frame->index * count),
                     .count = count});
    if (design->stored_slots == 0)
        return true;
    frame_worker *own = &baker->workers[frame->worker];
    mk_find_residue(&own->finder, frame->clip, mk_frame_time(&baker->plan->clips[frame->clip], frame->index),
                    &own->residue);
    for (uint32_t t = 0; t < bone_texture; t++)
        mk_frame_put(frame, t, 0,
                     &(mk_texels){.values = mk_channel_planes(&own->residue, design->set.textures[t].kind),
                                  .count = design->stored_slots});
    return true;
}

static bool write_frames(mk_job *job, mk_pool *pool, mk_output *output, const mk_bake_plan *plan,
                         const mk_design *design, const mk_manifest *manifest)
{
    uint32_t workers = mk_page_workers(job, plan, manifest, &design->set);
    bone_baker baker = {.plan = plan,
                        .design = design,
                        .entries = MK_NEW(job, pool, mk_planes, plan->clip_count),
                        .workers = MK_NEW(job, pool, frame_worker, workers)};
    if (!baker.entries || !baker.workers ||
        !mk_subset_of(job, pool, plan, design->skinning->has_residue, &baker.residue_slots))
        return false;
    for (uint32_t c = 0; c < plan->clip_count; c++)
        if (!mk_design_bone_entries(job, pool, plan, design, c, &plan->clips[c], &baker.entries[c]))
            return false;
    for (uint32_t w = 0; w < workers; w++)
        if (!mk_residue_finder_init(job, pool, plan, design, &baker.residue_slots,
                                    mk_sample_space_create(job, pool, baker.residue_slots.sampler),
                                    &baker.workers[w].finder) ||
            !mk_surface_init(job, pool, &baker.workers[w].residue, design->stored_slots,
                             design->bones.normals, design->bones.tangents))
            return false;
    return mk_write_pages(job, output, plan, manifest, &design->set, bake_frame, &baker);
}

static const uint32_t *residue_first(mk_job *job, const mk_bake_plan *plan, const mk_design *design)
{
    uint32_t *order = MK_NEW(job, plan->pool, uint32_t, plan->slots.count);
    for (uint32_t slot = 0, with = 0, without = design->stored_slots; order && slot < plan->slots.count;
         slot++)
        order[design->skinning->has_residue[slot] ? with++ : without++] = slot;
    return order;
}

// With no `order`, the slots keep theirs.
static bool write_table(mk_job *job, mk_pool *pool, mk_output *output, const mk_bake_plan *plan,
                        const mk_design *design, const uint32_t *order, mk_manifest *manifest)
{
    mk_picture table = {0};
    if (!mk_binding_pack(job, pool, &design->skinning->rig->binding, order, plan->options->max_size,
                         &manifest->bones, &table))
        return false;
    table.format.compression = plan->options->compression;
    return mk_image_write(job, output, manifest->textures[MK_BAKED_SKIN].pages[0].files[0], &table);
}

bool mk_write_bone_bake(mk_job *job, mk_output *output, const mk_bake_plan *plan, const mk_design *design,
                        bool find_errors, mk_manifest *manifest, mk_written *written)
{
    (void)find_errors;
    written->slot_order = design->stored_slots > 0 ? residue_first(job, plan, design) : NULL;
    mk_pool pool = mk_pool_make(job);
    bool ok = !mk_job_failed(job) && write_frames(job, &pool, output, plan, design, manifest) &&
              write_table(job, &pool, output, plan, design, written->slot_order, manifest);
    mk_pool_free(&pool);
    return ok;
}
