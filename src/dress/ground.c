// The source's *clearance* is the height of its soles. Most clip files have no mesh, and then it is that of
// the lowest ankle or toe, each measured from where it is on a flat foot. The floor is the clearance at which
// the source stands. The target's hips are lifted by one amount, which puts its soles on the ground in the
// source's rest. Legs and feet of other proportions still dip and hover as they bend, so each pose is then
// raised or lowered until the soles are as far from the ground as the source's are from the floor. That fades
// out as the source leaves the floor or lies down.
#include "dress/ground.h"

static float height_of(const mk_ground *g, const mk_affine *source_frame)
{
    return mk_dot(mk_affine_point(&g->rest->placement, source_frame->translation), g->rest->up);
}

static float clearance(const mk_ground *g, const mk_affine *pose)
{
    const mk_affine *placement = &g->rest->placement;
    if (g->source_soles.points.count > 0)
        return mk_dot(placement->translation, g->rest->up) +
               mk_affine_size(placement) *
                   mk_sole_height(&g->source_soles, pose, mk_direction_within(placement, g->rest->up));
    float lowest = FLT_MAX;
    for (uint32_t i = 0; i < g->joint_count; i++)
        lowest = fminf(lowest, height_of(g, &pose[g->joints[i].bone]) - g->joints[i].rise);
    return lowest;
}

static void list_joints(mk_ground *g, const mk_rig *rig, const mk_body *body)
{
    for (const mk_limb *leg = body->legs; leg < body->legs + 2; leg++) {
        uint32_t tip = rig->bones[leg->digit == MK_NONE ? leg->end : leg->digit].first_child;
        const uint32_t bones[] = {leg->end, leg->digit, tip};
        uint32_t first = g->joint_count;
        float lowest = FLT_MAX;
        for (size_t i = 0; i < MK_COUNT(bones); i++) {
            if (bones[i] == MK_NONE || rig->bones[bones[i]].only_holds_mesh)
                continue;
            g->joints[g->joint_count].bone = bones[i];
            g->joints[g->joint_count].rise = height_of(g, &rig->bones[bones[i]].frame);
            lowest = fminf(lowest, g->joints[g->joint_count++].rise);
        }
        for (uint32_t i = first; i < g->joint_count; i++)
            g->joints[i].rise -= lowest;
    }
}

// An animator's floor is where the rest stands, and a clip may stay above or below it. A capture's is
// wherever the feet come down.
static float find_floor(const mk_ground *g, const mk_rig *source, float at_rest)
{
    const mk_motion *motion = &g->rest->motion;
    uint32_t count = 0;
    float lowest = FLT_MAX;
    for (uint32_t k = 0; k < motion->count; k++) {
        const mk_affine *pose = mk_motion_pose(motion, k);
        float feet = clearance(g, pose), hips = height_of(g, &pose[g->hips]);
        lowest = fminf(lowest, fminf(feet, hips - 0.1f * g->leg));
        if (hips - feet > 0.5f * g->leg)
            motion->scratch[count++] = feet;
    }
    float origin = mk_dot(g->rest->placement.translation, g->rest->up);
    float low = count ? mk_quantile(motion->scratch, count, 0.15f) : origin;
    if (source->scene->is_capture)
        return count ? low : lowest;
    // Some rigs have their hips at the origin. So has a swimmer, but its feet keep to no one height.
    mk_affine hips = mk_mean_local(motion, g->hips, MK_NONE);
    if (2 * count > motion->count && fabsf(height_of(g, &hips) - origin) < 0.15f * g->leg &&
        mk_quantile(motion->scratch, count, 0.6f) - low < 0.05f * g->leg &&
        !(g->rest->knows_height && fabsf(at_rest - low) < 0.15f * g->leg))
        return low;
    if (g->rest->knows_height && fabsf(at_rest - low) <= fabsf(origin - low) + 0.2f * g->leg)
        return at_rest;
    bool has_toes = g->joint_count > 2;
    return fminf(fmaxf(low, origin), origin + (has_toes ? 0.04f : 0.12f) * g->leg);
}

static bool have_same_legs(const mk_ground *g, const mk_pairs *pairs, const mk_body *source,
                           const mk_body *target)
{
    const mk_limb *a = source->legs, *b = target->legs;
    const uint32_t from[] = {source->hips, a->upper, a->lower, a->end, a->digit};
    const uint32_t to[] = {target->hips, b->upper, b->lower, b->end, b->digit};
    float scale = mk_affine_size(&g->rest->placement);
    for (size_t i = 1; i < MK_COUNT(from); i++)
        if (from[i] != MK_NONE && to[i] != MK_NONE &&
            fabsf(scale * mk_bone_distance(&pairs->source, from[i - 1], from[i]) -
                  mk_bone_distance(&pairs->target, to[i - 1], to[i])) > 0.003f * g->leg)
            return false;
    return true;
}

// How much lower the target's ankles get when its legs are lined up with the source's.
static float stretch_of(const mk_ground *g, const mk_pairs *pairs, const mk_body *source,
                        const mk_body *target)
{
    float sum = 0;
    for (int side = 0; side < 2 && g->rest->lines_up_limbs; side++) {
        const mk_limb *a = &source->legs[side], *b = &target->legs[side];
        const uint32_t from[] = {a->upper, a->lower, a->end}, to[] = {b->upper, b->lower, b->end};
        for (int i = 0; i < 2; i++) {
            mk_vec3 own =
                mk_sub(mk_bone_position(&pairs->target, to[i]), mk_bone_position(&pairs->target, to[i + 1]));
            mk_vec3 wanted =
                mk_affine_vector(&g->rest->placement, mk_sub(mk_bone_position(&pairs->source, from[i]),
                                                             mk_bone_position(&pairs->source, from[i + 1])));
            sum += mk_length(own) * mk_dot(mk_normalise(wanted), g->rest->up) - mk_dot(own, g->rest->up);
        }
    }
    return sum / 2;
}

// Sets the level, and says by how much the target's rest must rise to stand on it.
static bool stand_target(mk_job *job, mk_pool *pool, mk_ground *g, const mk_pairs *pairs,
                         const mk_body *source, float *rise)
{
    const mk_rig *rig = &pairs->target;
    mk_body target = mk_body_of(rig);
    mk_pose pose;
    if (!target.stands)
        return true;
    const mk_affine *frames = mk_rig_frames(job, pool, rig);
    if (!frames || !mk_find_soles(job, pool, rig, &target, &g->soles) ||
        !mk_pose_init(job, pool, &pose, rig->scene))
        return false;
    *rise = stretch_of(g, pairs, source, &target);
    g->plants = g->soles.points.count > 0 &&
                (pairs->source.scene->is_capture || !have_same_legs(g, pairs, source, &target));
    if (!g->plants)
        return true;
    float by_default = mk_sole_height(&g->soles, pose.worlds, g->rest->up);
    float at_rest = mk_sole_height(&g->soles, frames, g->rest->up);
    // Either pose may be off the ground, or the model may not stand on the origin at all.
    g->level = fabsf(at_rest) < fminf(fabsf(by_default), 0.04f * rig->size) ? at_rest : by_default;
    *rise += g->level - at_rest;
    return true;
}

bool mk_find_ground(mk_job *job, mk_pool *pool, const mk_pairs *pairs, const mk_found_rest *rest,
                    mk_ground *ground)
{
    *ground = (mk_ground){.rest = rest, .hips = MK_NONE};
    mk_body source = mk_body_of(&pairs->source);
    if (rest->travel != MK_TRAVEL_GROUNDED || !source.stands || !mk_is_bone_pair(pairs, source.hips))
        return true;
    ground->hips = source.hips;
    ground->hover = pairs->source.scene->is_capture ? 0.035f : 0.01f;
    ground->leg = mk_leg_length(&pairs->source, &source) * mk_affine_size(&rest->placement);
    const mk_affine *frames = mk_rig_frames(job, pool, &pairs->source);
    if (!frames || !mk_find_soles(job, pool, &pairs->source, &source, &ground->source_soles))
        return false;
    list_joints(ground, &pairs->source, &source);
    float at_rest = clearance(ground, frames), rise = 0;
    ground->floor = find_floor(ground, &pairs->source, at_rest);
    if (!stand_target(job, pool, ground, pairs, &source, &rise))
        return false;
    float standing = height_of(ground, &pairs->source.bones[source.hips].frame) - at_rest + ground->floor;
    ground->lift =
        mk_dot(mk_bone_position(&pairs->target, pairs->to[source.hips]), rest->up) + rise - standing;
    return true;
}

// From 0 at `from` to 1 at `to`, smoothly.
static float ramp(float value, float from, float to)
{
    float t = fminf(fmaxf((value - from) / (to - from), 0), 1);
    return t * t * (3 - 2 * t);
}

float mk_ground_correction(const mk_ground *ground, const mk_pose *source, const mk_pose *target)
{
    float feet = (clearance(ground, source->worlds) - ground->floor) / ground->leg;
    float hips = (height_of(ground, &source->worlds[ground->hips]) - ground->floor) / ground->leg;
    float share = ramp(feet, -0.3f, -0.15f) * ramp(feet, 0.5f, 0.2f) * ramp(hips, 0.2f, 0.45f);
    float wanted = ground->level + feet * ground->leg * ramp(feet, ground->hover, 3 * ground->hover);
    float correction = share * (wanted - mk_sole_height(&ground->soles, target->worlds, ground->rest->up));
    return isfinite(correction) ? correction : 0;
}
