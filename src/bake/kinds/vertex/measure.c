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

static void store(const mk_replay *replay, uint32_t frame)
{
    const mk_manifest_clip *clip = replay->frames;
    const mk_surface *out = &replay->stored[frame % 2];
    mk_sample(replay->space, clip->source_clip, clip->start + mk_frame_time(clip, frame), out);
    for (uint32_t i = 0; i < replay->subset->count; i++) {
        mk_vec3 first = mk_planes_get(replay->plan->first.position, mk_subset_slot(replay->subset, i));
        mk_planes_set(out->position, i, mk_sub(mk_planes_get(out->position, i), first));
    }
    mk_round_channels(replay->plan, replay->design, out, replay->subset->count);
}

static void play(const mk_replay *replay, mk_cursor cursor, mk_vec3 *positions, mk_vec3 *normals)
{
    const mk_subset *subset = replay->subset;
    const mk_surface *a = &replay->stored[cursor.a % 2], *b = &replay->stored[cursor.b % 2];
    for (uint32_t i = 0; i < subset->count; i++) {
        positions[i] = mk_add(mk_planes_get(replay->plan->first.position, mk_subset_slot(subset, i)),
                              mk_mix_planes(a->position, b->position, i, cursor.blend));
        if (normals)
            normals[i] = mk_mix_planes(a->normal, b->normal, i, cursor.blend);
    }
}

const mk_kind_measure mk_vertex_measure = {.store = store, .play = play};
