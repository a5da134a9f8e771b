#include "bake/kinds/bone/bone.h"

#include "bake/kinds/bone/design.h"

typedef struct bone_replay {
    mk_residue_finder finder;
    mk_affine to_gltf;
    mk_planes clip_entries; // all of the clip's, rounded, where a frame depends on its neighbours; else none
    mk_planes entries;      // room for one frame of the bone texture
    mk_bone_key *keys[2];   // at the even and the odd frame
    mk_affine *bones;       // between them, to canonical space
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
    if (mk_bones_may_vanish(&design->bones)) {
        if (!mk_design_bone_entries(job, pool, plan, design, replays->clip, replays->frames,
                                    &shared.clip_entries))
            return false;
        round_entries(replays, shared.clip_entries, replays->frames->frame_count);
    }
    for (mk_replay *replay = replays; replay < replays + count; replay++) {
        bone_replay *own = replay->state = MK_COPY(job, pool, bone_replay, &shared, 1);
        if (!own || !mk_planes_init(job, pool, &own->entries, bones * design->bones.texels) ||
            !mk_residue_finder_init(job, pool, plan, design, replay->subset, replay->space, &own->finder))
            return false;
        own->keys[0] = MK_NEW(job, pool, mk_bone_key, bones);
        own->keys[1] = MK_NEW(job, pool, mk_bone_key, bones);
        own->bones = MK_NEW(job, pool, mk_affine, bones);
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

static void store(const mk_replay *replay, uint32_t frame)
{
    bone_replay *own = replay->state;
    double time = mk_frame_time(replay->frames, frame);
    store_bones(replay, frame);
    if (replay->design->stored_slots > 0) {
        mk_find_residue(&own->finder, replay->clip, time, &replay->stored[frame % 2]);
        mk_round_channels(replay->plan, replay->design, &replay->stored[frame % 2], replay->subset->count);
    } else if (replay->plan->root_motion.correct) {
        mk_sample_begin(replay->space, replay->frames->source_clip, replay->frames->start + time, false);
    }
}

static void play(const mk_replay *replay, mk_cursor cursor, mk_vec3 *positions, mk_vec3 *normals)
{
    const bone_replay *own = replay->state;
    const mk_skinning *skinning = replay->design->skinning;
    const mk_binding *binding = &skinning->binding;
    const mk_subset *subset = replay->subset;
    const mk_surface *a = &replay->stored[cursor.a % 2], *b = &replay->stored[cursor.b % 2];
    const mk_bone_key *from = own->keys[cursor.a % 2], *to = own->keys[cursor.b % 2];
    float blend = cursor.blend;
    float least_volume =
        mk_bones_may_vanish(&replay->design->bones) ? 1e-3f * fabsf(mk_affine_determinant(&own->to_gltf)) : 0;
    for (uint32_t bone = 0; bone < binding->bone_count; bone++) {
        mk_affine matrix = mk_bone_between(&from[bone], &to[bone], blend, binding->pivots[bone]);
        own->bones[bone] = mk_affine_mul(&own->to_gltf, &matrix);
    }
    for (uint32_t i = 0; i < subset->count; i++) {
        uint32_t slot = mk_subset_slot(subset, i);
        bool residue = skinning->has_residue[slot];
        mk_affine matrix = mk_binding_matrix(binding, slot, own->bones);
        mk_vec3 rest = binding->rest[slot];
        if (residue)
            rest = mk_add(rest, mk_mix_planes(a->position, b->position, i, blend));
        positions[i] = mk_affine_point(&matrix, rest);
        if (!normals)
            continue;
        mk_affine for_normals = mk_affine_for_normals(&matrix);
        mk_vec3 normal = residue ? mk_mix_planes(a->normal, b->normal, i, blend) : binding->normals[slot];
        bool vanished = least_volume > 0 && fabsf(mk_affine_determinant(&matrix)) < least_volume;
        normals[i] = vanished ? mk_v3(0, 0, 0) : mk_affine_vector(&for_normals, normal);
    }
}

const mk_kind_measure mk_bone_measure = {begin, store, play};
