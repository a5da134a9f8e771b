// An animal's feet are whatever is low in the model's rest, and its trunk is what they hang from. A tail or a
// head that leads to no foot does not count, or it would lift the body off its feet. The lowest of those
// joints is kept as far from its rest height as the source's is, and their flesh above the ground.
#include "dress/animal_ground.h"

#include "dress/same_skeleton.h"

static const float foot_height = 0.25f; // legs
static const unsigned bearing = MK_REGION_FEET | MK_REGION_TRUNK;

// In either rig, by the target's regions.
static float lowest_joint(const mk_ground *g, const mk_affine *pose, bool in_source)
{
    const mk_pairs *pairs = g->pairs;
    float lowest = FLT_MAX;
    for (uint32_t i = 0; i < pairs->source.count; i++)
        if (mk_is_bone_pair(pairs, i) && (g->outline.regions[pairs->to[i]] & bearing))
            lowest = fminf(lowest, in_source ? mk_source_height(g, &pose[i])
                                             : mk_dot(pose[pairs->to[i]].translation, g->rest->up));
    return lowest;
}

static void mark_regions(mk_ground *g, const mk_affine *frames)
{
    const mk_rig *rig = &g->pairs->target;
    uint8_t *regions = g->outline.regions;
    uint32_t trunk = g->pairs->to[g->hips];
    for (uint32_t i = rig->count; i-- > 0;) {
        const mk_bone *bone = &rig->bones[i];
        if (bone->skeletal && bone->carries_weight && !mk_is_below(rig, trunk, i) &&
            mk_dot(frames[i].translation, g->rest->up) < g->level + foot_height * g->leg)
            regions[i] = MK_REGION_FEET;
        if ((regions[i] & bearing) && mk_is_below(rig, i, trunk))
            regions[bone->parent] = MK_REGION_TRUNK;
    }
}

bool mk_find_animal_ground(mk_job *job, mk_pool *pool, mk_ground *g)
{
    const mk_pairs *pairs = g->pairs;
    uint32_t trunk = mk_find_trunk(pairs);
    if (trunk == MK_NONE || g->rest->is_guess || mk_align_rigs(pairs).congruent)
        return true;
    uint8_t *regions = MK_NEW(job, pool, uint8_t, pairs->target.count);
    const mk_affine *frames = mk_rig_frames(job, pool, &pairs->target);
    const mk_affine *source_frames = mk_rig_frames(job, pool, &pairs->source);
    if (!regions || !frames || !source_frames)
        return false;
    for (uint32_t i = 0; i < pairs->target.count; i++)
        regions[i] = pairs->target.bones[i].skeletal ? MK_REGION_HEAD : 0;
    if (!mk_find_outline(job, pool, &pairs->target, regions, &g->outline))
        return false;
    g->level = mk_outline_height(&g->outline, MK_REGION_HEAD, frames, g->rest->up);
    float height = mk_dot(frames[pairs->to[trunk]].translation, g->rest->up);
    g->leg = height - g->level;
    // A fish is modelled around the origin.
    if (!(g->leg > 0.02f * pairs->target.size && fabsf(g->level) < 0.1f * g->leg))
        return true;
    g->hips = trunk;
    g->lift = height - mk_source_height(g, &source_frames[trunk]);
    mark_regions(g, frames);
    g->floor = lowest_joint(g, source_frames, true);
    g->joint_level = lowest_joint(g, frames, false);
    g->plants = g->is_animal = g->floor < FLT_MAX;
    return true;
}

float mk_animal_clearance(const mk_ground *ground, const mk_affine *source)
{
    return (lowest_joint(ground, source, true) - ground->floor) / ground->leg;
}

float mk_animal_correction(const mk_ground *ground, const mk_affine *source, const mk_affine *target)
{
    float clearance = mk_animal_clearance(ground, source);
    float by_joints = ground->joint_level + clearance * ground->leg - lowest_joint(ground, target, false);
    float by_flesh = ground->level - mk_outline_height(&ground->outline, bearing, target, ground->rest->up);
    return fmaxf(mk_ramp(clearance, 0.6f, 0.3f) * by_joints, by_flesh);
}
