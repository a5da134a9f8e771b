// The source's *clearance* is the height of its soles. Most clip files have no mesh, and then it is that of
// the lowest ankle or toe, each measured from where it is on a flat foot. The floor is the clearance at which
// the source stands. The target's hips are lifted by one amount, which puts its soles on the ground in the
// source's rest. Legs and feet of other proportions still dip and hover as they bend, so each pose is then
// raised or lowered until the soles are as far from the ground as the source's are from the floor. That fades
// out as the source leaves the floor. As it lies down, the whole trunk takes over from the soles.
#include "dress/ground.h"

#include "dress/animal_ground.h"

static unsigned region_of(mk_body_part part, mk_side side, bool is_biped)
{
    if (part >= MK_PART_SHIN)
        return MK_REGION_FEET;
    if (part >= MK_PART_NECK && part <= MK_PART_EYE)
        return MK_REGION_HEAD;
    if (part >= MK_PART_UPPER_ARM && part <= MK_PART_LITTLE && is_biped)
        return side == MK_SIDE_LEFT ? MK_REGION_LEFT_ARM : MK_REGION_RIGHT_ARM;
    return MK_REGION_TRUNK;
}

// Hair, capes and tails would give way, so they hold nothing up.
static bool find_outline(mk_job *job, mk_pool *pool, const mk_rig *rig, bool is_biped, unsigned wanted,
                         mk_outline *outline)
{
    uint8_t *regions = MK_NEW(job, pool, uint8_t, rig->count);
    for (uint32_t i = 0; regions && i < rig->count; i++) {
        const mk_bone *bone = &rig->bones[i];
        unsigned above = bone->parent == MK_NONE ? 0 : regions[bone->parent];
        bool is_solid = bone->only_holds_mesh && mk_claimed_part(&bone->name) != MK_CLAIM_ACCESSORY;
        bool dangles = !is_solid && (above & (MK_REGION_TRUNK | MK_REGION_HEAD));
        unsigned region = bone->part ? region_of(bone->part, bone->side, is_biped) : dangles ? 0 : above;
        regions[i] = (uint8_t)(region & wanted);
    }
    return mk_find_outline(job, pool, rig, regions, outline);
}

static float sole_height(const mk_ground *g, const mk_affine *pose)
{
    return mk_outline_height(&g->outline, MK_REGION_FEET, pose, g->rest->up);
}

static float clearance(const mk_ground *g, const mk_affine *pose)
{
    const mk_affine *placement = &g->rest->placement;
    if (g->source_outline.pieces.count > 0)
        return mk_dot(placement->translation, g->rest->up) +
               mk_affine_size(placement) * mk_outline_height(&g->source_outline, MK_REGION_FEET, pose,
                                                             mk_direction_within(placement, g->rest->up));
    float lowest = FLT_MAX;
    for (uint32_t i = 0; i < g->joint_count; i++)
        lowest = fminf(lowest, mk_source_height(g, &pose[g->joints[i].bone]) - g->joints[i].rise);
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
            g->joints[g->joint_count].rise = mk_source_height(g, &rig->bones[bones[i]].frame);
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
        float feet = clearance(g, pose), hips = mk_source_height(g, &pose[g->hips]);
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
    if (2 * count > motion->count && fabsf(mk_source_height(g, &hips) - origin) < 0.15f * g->leg &&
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
    if (!frames || !find_outline(job, pool, rig, g->rest->is_biped, ~0u, &g->outline) ||
        !mk_pose_init(job, pool, &pose, rig->scene))
        return false;
    *rise = stretch_of(g, pairs, source, &target);
    g->plants = sole_height(g, frames) < FLT_MAX &&
                (pairs->source.scene->is_capture || !have_same_legs(g, pairs, source, &target));
    if (!g->plants)
        return true;
    float by_default = sole_height(g, pose.worlds);
    float at_rest = sole_height(g, frames);
    // Either pose may be off the ground, or the model may not stand on the origin at all.
    g->level = fabsf(at_rest) < fminf(fabsf(by_default), 0.04f * rig->size) ? at_rest : by_default;
    *rise += g->level - at_rest;
    return true;
}

bool mk_find_ground(mk_job *job, mk_pool *pool, const mk_pairs *pairs, const mk_found_rest *rest,
                    mk_ground *ground)
{
    *ground = (mk_ground){.pairs = pairs, .rest = rest, .hips = MK_NONE};
    mk_body source = mk_body_of(&pairs->source);
    if (rest->travel != MK_TRAVEL_GROUNDED)
        return true;
    mk_vec3 up;
    if (!source.stands ||
        !(rest->is_biped || pairs->source.scene->is_capture || mk_is_biped(&pairs->source, &up)))
        return mk_find_animal_ground(job, pool, ground);
    if (!mk_is_bone_pair(pairs, source.hips))
        return true;
    for (int side = 0; side < 2; side++)
        ground->hands[side] = source.arms[side].end;
    ground->hips = source.hips;
    ground->top = source.top;
    ground->hover = pairs->source.scene->is_capture ? 0.035f : 0.01f;
    ground->leg = mk_leg_length(&pairs->source, &source) * mk_affine_size(&rest->placement);
    const mk_affine *frames = mk_rig_frames(job, pool, &pairs->source);
    if (!frames || !find_outline(job, pool, &pairs->source, true, MK_REGION_FEET, &ground->source_outline))
        return false;
    list_joints(ground, &pairs->source, &source);
    float at_rest = clearance(ground, frames), rise = 0;
    ground->floor = find_floor(ground, &pairs->source, at_rest);
    if (!stand_target(job, pool, ground, pairs, &source, &rise))
        return false;
    float standing =
        mk_source_height(ground, &pairs->source.bones[source.hips].frame) - at_rest + ground->floor;
    ground->lift =
        mk_dot(mk_bone_position(&pairs->target, pairs->to[source.hips]), rest->up) + rise - standing;
    return true;
}

// In legs.
static float above_floor(const mk_ground *g, float height)
{
    return (height - g->floor) / g->leg;
}

bool mk_keeps_above_floor(const mk_ground *ground, mk_pose *source, const mk_clip *clip)
{
    const int steps = 32;
    for (int k = 0; ground->plants && k <= steps; k++) {
        mk_pose_sample(source, clip, clip->duration * k / steps);
        const mk_affine *pose = source->worlds;
        float feet = ground->is_animal ? mk_animal_clearance(ground, pose)
                                       : above_floor(ground, clearance(ground, pose));
        if (!(feet > -0.3f && above_floor(ground, mk_source_height(ground, &pose[ground->hips])) > 0))
            return false;
    }
    return ground->plants;
}

float mk_hand_is_down(const mk_ground *ground, int side, const mk_affine *source)
{
    uint32_t hand = ground->hands[side];
    return hand == MK_NONE
               ? 0
               : mk_ramp(above_floor(ground, mk_source_height(ground, &source[hand])), 0.3f, 0.15f);
}

// For a body that is not on its feet: out of the ground, and down onto it if the source lies there.
static float body_correction(const mk_ground *g, const mk_affine *source, const mk_affine *target, float feet,
                             float hips)
{
    mk_vec3 up = g->rest->up;
    float depth = g->level - mk_outline_height(&g->outline, MK_REGION_FEET | MK_REGION_TRUNK, target, up);
    float correction = depth > 0 ? depth : depth * mk_ramp(hips, 0.3f, 0.18f);
    float upended = mk_ramp(hips - above_floor(g, mk_source_height(g, &source[g->top])), 0.15f, 0.4f);
    if (upended > 0)
        correction = fmaxf(correction,
                           upended * (g->level - mk_outline_height(&g->outline, MK_REGION_HEAD, target, up)));
    for (int side = 0; side < 2; side++) {
        float handstand =
            mk_hand_is_down(g, side, source) * mk_ramp(feet, 0.2f, 0.5f) * mk_ramp(hips, 0.45f, 0.7f);
        if (handstand > 0) {
            float arm =
                mk_outline_height(&g->outline, side ? MK_REGION_RIGHT_ARM : MK_REGION_LEFT_ARM, target, up);
            correction = fmaxf(correction, handstand * (g->level - arm));
        }
    }
    return correction * mk_ramp(feet, -0.3f, -0.15f);
}

static float humanoid_correction(const mk_ground *g, const mk_affine *source, const mk_affine *target,
                                 bool keeps_above)
{
    float feet = above_floor(g, clearance(g, source));
    float hips = above_floor(g, mk_source_height(g, &source[g->hips]));
    float standing = mk_ramp(feet, -0.3f, -0.15f) * mk_ramp(feet, 0.5f, 0.2f) * mk_ramp(hips, 0.2f, 0.45f);
    float wanted = g->level + feet * g->leg * mk_ramp(feet, g->hover, 3 * g->hover);
    float otherwise = keeps_above && standing < 1 ? body_correction(g, source, target, feet, hips) : 0;
    return standing * (wanted - sole_height(g, target)) + (1 - standing) * otherwise;
}

float mk_ground_correction(const mk_ground *ground, const mk_pose *source, const mk_pose *target,
                           bool keeps_above)
{
    float correction = 0;
    if (!ground->is_animal)
        correction = humanoid_correction(ground, source->worlds, target->worlds, keeps_above);
    else if (keeps_above)
        correction = mk_animal_correction(ground, source->worlds, target->worlds);
    return isfinite(correction) ? correction : 0;
}
