#include "bake/kinds/none/none.h"

#include "bake/mesh.h"

static bool place_clips(mk_job *job, const mk_bake_plan *plan, const mk_design *design, mk_manifest *manifest)
{
    (void)job, (void)design;
    mk_place_clips(manifest, (uint32_t)plan->frame_count, 1);
    return true;
}

static bool write_nothing(mk_job *job, mk_output *output, const mk_bake_plan *plan, const mk_design *design,
                          bool find_errors, mk_manifest *manifest, mk_written *written)
{
    (void)job, (void)output, (void)plan, (void)design, (void)find_errors, (void)manifest, (void)written;
    return true;
}

static mk_texture_needs need_nothing(const mk_field *root, mk_manifest *manifest)
{
    (void)root, (void)manifest;
    return (mk_texture_needs){0};
}

const mk_bake_kind mk_no_slots_kind = {
    .name = "none",
    .mode = MK_MODE_VERTEX,
    .main_texture = MK_BAKED_EFFECTS,
    .plan = place_clips,
    .write = write_nothing,
    .mesh_ending = "",
    .read = need_nothing,
    .slot_at = mk_slot_at_lookup,
};
