// Vertex mode's designs, which are measured in canonical space.
#include "bake/kinds/vertex/vertex.h"

bool mk_vertex_design(mk_job *job, const mk_bake_plan *plan, mk_precision precision, mk_box offsets,
                      mk_design *design)
{
    *design = (mk_design){.kind = &mk_vertex_kind, .precision = precision, .stored_slots = plan->slots.count};
    if (!mk_add_channels(job, plan, plan->slots.count, precision, &MK_AFFINE_IDENTITY, (mk_box){0},
                         &design->set))
        return false;
    // The writer's own packing, which takes canonical values.
    design->set.textures[MK_BAKED_POSITION].packing = mk_packing_for(precision, &plan->from_gltf, offsets);
    design->frame_bytes = mk_frame_gpu_bytes(&design->set);
    return true;
}

static void add_first_frame(const mk_replay *replay, mk_planes positions, float sign)
{
    for (uint32_t i = 0; i < replay->subset->count; i++) {
        mk_vec3 first = mk_planes_get(replay->plan->first.position, mk_subset_slot(replay->subset, i));
        mk_planes_set(positions, i, mk_add_scaled(mk_planes_get(positions, i), first, sign));
    }
}

static void store(const mk_replay *replay, uint32_t frame)
{
    const mk_manifest_clip *clip = replay->frames;
    const mk_surface *out = &replay->stored[frame % 2];
    mk_sample(replay->space, clip->source_clip, clip->start + mk_frame_time(clip, frame), out);
    add_first_frame(replay, out->position, -1);
    mk_round_channels(replay->plan, replay->design, out, replay->subset->count);
    add_first_frame(replay, out->position, 1);
}

const mk_kind_measure mk_vertex_measure = {.store = store, .play = mk_mix_stored};
