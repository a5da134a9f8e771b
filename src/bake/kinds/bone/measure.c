#include "bake/kinds/bone/bone.h"

#include "bake/kinds/bone/design.h"
#include "bake/kinds/bone/runs.h"

typedef struct bone_replay {
    mk_residue_finder finder;
    mk_affine to_gltf;
    mk_planes clip_entries; // all of the clip's, rounded, where a frame depends on its neighbours; else none
    mk_planes entries;      // room for one frame of the bone texture
    mk_bone_key *keys[2];   // at the even and the odd frame
    mk_affine *bones;       // between them, to canonical space
    mk_slot_skinner skinner;
    mk_surface unskinned; // room for the rest pose with its residue
} bone_replay;

static void round_entries(const mk_replay *replay, mk_planes entries, size_t frames)
{
    const mk_design *design = replay->design;
    mk_round_values(replay->plan, &design->set.textures[design->set.count - 1], entries,
                    frames * design->bones.count * design->bones.texels);
}

static bool begin(mk_job *job, mk_pool *pool, mk_replay *replays, uint32_t count)
{
    const mk_bake_plan *plan = replays->plan;
    const mk_design *design = replays->design;
    size_t bones = design->bones.count;
    bone_replay shared = {0};
    mk_affine_invert(&plan->from_gltf, &shared.to_gltf);
    if (!mk_slot_skinner_init(job, pool, &design->skinning->binding, replays->subset, replays->normals,
                              &shared.skinner))
        return false;
    if (mk_bones_may_vanish(&design->bones)) {
        if (!mk_design_bone_entries(job, pool, plan, design, replays->clip, replays->frames,
                                    &shared.clip_entries))
            return false;
        round_entries(replays, shared.clip_entries, replays->frames->frame_count);
    }
    for (mk_replay *replay = replays; replay < replays + count; replay++) {
        bone_replay *own = replay->state = MK_COPY(job, pool, bone_replay, &shared, 1);
        if (!own || !mk_planes_init(job, pool, &own->entries, bones * design->bones.texels) ||
            (design->stored_slots > 0 &&
             !mk_surface_init(job, pool, &own->unskinned, replay->subset->count, replay->normals, false)) ||
            !mk_residue_finder_init(job, pool, plan, design, replay->subset, replay->space, &own->finder))
            return false;
        own->keys[0] = MK_NEW(job, pool, mk_bone_key, bones);
        own->keys[1] = MK_NEW(job, pool, mk_bone_key, bones);
        own->bones = MK_NEW(job, pool, mk_affine, bones + 1);
    }
    return !mk_job_failed(job);
}

static void store_bones(const mk_replay *replay, uint32_t frame)
{
    bone_replay *own = replay->state;
    const mk_manifest_bones *bones = &replay->design->bones;
    mk_planes entries = own->entries;
    if (mk_bones_may_vanish(bones)) {
        entries = mk_planes_from(own->clip_entries, (size_t)frame * bones->count * bones->texels);
    } else {
        mk_pose_rig(&own->finder.poser, replay->clip, mk_frame_time(replay->frames, frame));
        mk_encode_bones(replay->design, own->finder.poser.bones, NULL, entries);
        round_entries(replay, entries, 1);
    }
    mk_bone_key *keys = own->keys[frame % 2];
    for (size_t bone = 0; bone < bones->count; bone++) {
        mk_vec3 values[MK_MOST_BONE_TEXELS] = {0};
        for (size_t i = 0; i < bones->texels; i++)
            values[i] = mk_planes_get(entries, bone * bones->texels + i);
        keys[bone] = mk_bone_key_decode(bones, values);
    }
}

static void add_rest_pose(const mk_replay *replay, const mk_surface *residue)
{
    const mk_surface *rest = &((const bone_replay *)replay->state)->skinner.rest;
    for (uint32_t i = 0; i < replay->subset->count; i++) {
        bool has_residue = replay->design->skinning->has_residue[mk_subset_slot(replay->subset, i)];
        mk_vec3 offset = has_residue ? mk_planes_get(residue->position, i) : mk_v3(0, 0, 0);
        mk_planes_set(residue->position, i, mk_add(mk_planes_get(rest->position, i), offset));
        if (replay->normals && !has_residue)
            mk_planes_set(residue->normal, i, mk_planes_get(rest->normal, i));
    }
}

static void store(const mk_replay *replay, uint32_t frame)
{
    bone_replay *own = replay->state;
    double time = mk_frame_time(replay->frames, frame);
    store_bones(replay, frame);
    if (replay->design->stored_slots > 0) {
        mk_find_residue(&own->finder, replay->clip, time, &replay->stored[frame % 2]);
        mk_round_channels(replay->plan, replay->design, &replay->stored[frame % 2], replay->subset->count);
        add_rest_pose(replay, &replay->stored[frame % 2]);
    } else if (replay->plan->root_motion.correct) {
        mk_sample_begin(replay->space, replay->frames->source_clip, replay->frames->start + time, false);
    }
}

static void clear_vanished_normals(const mk_replay *replay, mk_planes normals)
{
    const bone_replay *own = replay->state;
    const mk_binding *binding = &replay->design->skinning->binding;
    float volume = fabsf(mk_affine_determinant(&own->to_gltf));
    bool shrunk = false;
    for (uint32_t bone = 0; bone < binding->bone_count; bone++)
        shrunk |= mk_affine_determinant(&own->bones[bone]) / mk_affine_determinant(&own->to_gltf) < 0.1f;
    for (uint32_t i = 0; shrunk && i < replay->subset->count; i++) {
        mk_affine matrix = mk_binding_matrix(binding, mk_subset_slot(replay->subset, i), own->bones);
        if (fabsf(mk_affine_determinant(&matrix)) < 1e-3f * volume)
            mk_planes_set(normals, i, mk_v3(0, 0, 0));
    }
}

static void play(const mk_replay *replay, mk_cursor cursor, const mk_surface *out)
{
    const bone_replay *own = replay->state;
    const mk_binding *binding = &replay->design->skinning->binding;
    const mk_bone_key *from = own->keys[cursor.a % 2], *to = own->keys[cursor.b % 2];
    for (uint32_t bone = 0; bone < binding->bone_count; bone++) {
        mk_affine matrix = mk_bone_between(&from[bone], &to[bone], cursor.blend, binding->pivots[bone]);
        own->bones[bone] = mk_affine_mul(&own->to_gltf, &matrix);
    }
    mk_surface in = own->skinner.rest;
    if (replay->design->stored_slots > 0) {
        in = out->normal.axis[0] ? own->unskinned : (mk_surface){.position = own->unskinned.position};
        mk_mix_stored(replay, cursor, &in);
    }
    mk_skin_slots(&own->skinner, replay->plan->kernels, own->bones, &in, out);
    if (out->normal.axis[0] && mk_bones_may_vanish(&replay->design->bones))
        clear_vanished_normals(replay, out->normal);
}

const mk_kind_measure mk_bone_measure = {begin, store, play};
