// To build a T pose, each bone starts as it lies in its parent on average, and gets two directions put right.
// It is *aimed*, so that the next joint is where a T has it; then it is *rolled* about that line, by what
// shows its front: the two hips, the axis that a knee or an elbow bends about, the row of knuckles. Most rigs
// lay a bone's own axes along these directions, and where the limbs show that this one does, an estimate
// gives way to the axis that it is near. The default pose plays no part.
#include "dress/t_pose.h"

static const mk_vec3 leftward = {1, 0, 0}, upward = {0, 1, 0}, downward = {0, -1, 0}, forward = {0, 0, 1};

typedef struct builder {
    const mk_rig *rig;
    const mk_motion *motion;
    mk_body body;
    const mk_affine *pose; // so far
    bool follows_axes;     // its bones lie along their own axes
} builder;

static mk_vec3 offset_of(const builder *b, uint32_t bone, uint32_t within)
{
    return mk_mean_local(b->motion, bone, within).translation;
}

static mk_vec3 snapped(const builder *b, mk_vec3 local, float degrees)
{
    return b->follows_axes && mk_degrees_off_axes(local) < degrees ? mk_nearest_axis(local) : local;
}

static void aim(mk_affine *frame, mk_vec3 local, mk_vec3 wanted)
{
    if (mk_length(local) > 0)
        *frame = mk_turned(frame, mk_quat_between(mk_normalise(mk_affine_vector(frame, local)), wanted));
}

static void roll(mk_affine *frame, mk_vec3 axis, mk_vec3 local, mk_vec3 wanted)
{
    mk_vec3 now = mk_across(mk_affine_vector(frame, local), axis);
    float angle = mk_atan2f(mk_dot(mk_cross(now, wanted), axis), mk_dot(now, wanted));
    *frame = mk_turned(frame, mk_quat_from_axis_angle(axis, angle));
}

// With nothing to show its front, a bone is rolled as it is on average.
static void settle(const builder *b, mk_affine *frame, mk_vec3 axis, mk_vec3 wanted)
{
    roll(frame, axis, snapped(b, mk_direction_within(frame, wanted), 30), wanted);
}

// The last bone of a chain is taken to lie along the same axis as the one before it.
static mk_vec3 onward(const builder *b, uint32_t bone)
{
    const mk_bone *own = &b->rig->bones[bone];
    if (b->follows_axes && own->parent != MK_NONE)
        return mk_nearest_axis(offset_of(b, bone, own->parent));
    return own->first_child == MK_NONE ? mk_v3(0, 0, 0) : offset_of(b, own->first_child, bone);
}

static void pose_hips(const builder *b, mk_affine *frame)
{
    uint32_t hips = b->body.hips;
    mk_vec3 left = offset_of(b, b->body.legs[0].upper, hips),
            right = offset_of(b, b->body.legs[1].upper, hips);
    mk_vec3 across = snapped(b, mk_normalise(mk_sub(left, right)), 10);
    mk_vec3 middle = mk_lerp(left, right, 0.5f), rise = {0, 0, 0};
    // The spine may curl, so each of its joints has the same say, however near.
    for (uint32_t i = b->body.top; mk_is_below(b->rig, i, hips); i = b->rig->bones[i].parent)
        rise = mk_add(rise, mk_normalise_or(mk_sub(offset_of(b, i, hips), middle), mk_v3(0, 0, 0)));
    aim(frame, snapped(b, mk_across(rise, across), 40), upward);
    roll(frame, upward, across, leftward);
}

static void pose_spine(const builder *b, uint32_t bone, mk_affine *frame)
{
    mk_vec3 rise = snapped(b, mk_direction_within(frame, upward), 45);
    // A head may be thrown back by more than that.
    if (b->follows_axes && mk_degrees_between(mk_affine_vector(frame, onward(b, bone)), upward) < 70)
        rise = onward(b, bone);
    float least = 0.02f * mk_leg_length(b->rig, &b->body);
    for (uint32_t i = b->body.top; mk_is_below(b->rig, i, bone); i = b->rig->bones[i].parent)
        if (mk_bone_distance(b->rig, i, bone) > least)
            rise = offset_of(b, i, bone);
    // A neck at rest leans forward by about 10 degrees.
    mk_vec3 wanted = b->rig->bones[bone].part == MK_PART_NECK ? mk_normalise(mk_v3(0, 1, 0.18f)) : upward;
    aim(frame, rise, wanted);
    settle(b, frame, wanted, leftward);
}

// In line with the bone before it.
static void straighten(const builder *b, uint32_t bone, mk_affine *frame)
{
    uint32_t parent = b->rig->bones[bone].parent;
    aim(frame, onward(b, bone), mk_normalise(mk_sub(frame->translation, b->pose[parent].translation)));
}

static void pose_limb(const builder *b, const mk_limb *limb, uint32_t bone, mk_vec3 along, mk_vec3 bend,
                      mk_affine *frame)
{
    if (!mk_is_whole(limb))
        return;
    aim(frame, offset_of(b, bone == limb->upper ? limb->lower : limb->end, bone), along);
    mk_vec3 hinge, other, wanted = mk_cross(along, bend);
    if (!mk_find_hinge(b->motion, limb, bone, &hinge)) {
        settle(b, frame, along, wanted);
        return;
    }
    // Animators twist one half of a limb against the other. The half that keeps to its axes knows better.
    if (b->follows_axes &&
        mk_find_hinge(b->motion, limb, bone == limb->upper ? limb->lower : limb->upper, &other) &&
        mk_degrees_between(hinge, other) < 80 && mk_degrees_off_axes(other) + 5 < mk_degrees_off_axes(hinge))
        hinge = other;
    roll(frame, along, snapped(b, hinge, 15), wanted);
}

static void pose_hand(const builder *b, uint32_t hand, mk_vec3 outward, mk_affine *frame)
{
    mk_vec3 knuckles[5] = {{0, 0, 0}}, reach = {0, 0, 0};
    uint32_t count = 0;
    for (int part = MK_PART_THUMB; part <= MK_PART_LITTLE; part++) {
        uint32_t finger = mk_find_part(b->rig, (mk_body_part)part, b->rig->bones[hand].side);
        if (finger == MK_NONE)
            continue;
        knuckles[count++] = offset_of(b, finger, hand);
        reach = part == MK_PART_THUMB ? reach : mk_add(reach, knuckles[count - 1]);
    }
    aim(frame, count > 1 ? snapped(b, reach, 20) : count ? reach : onward(b, hand), outward);
    mk_vec3 front = mk_direction_within(frame, forward);
    uint32_t parent = b->rig->bones[hand].parent;
    // A thumb is out of the palm's plane, so it counts only among few fingers.
    if (count > 1)
        front = mk_sub(knuckles[count > 3], knuckles[count - 1]);
    else if (b->follows_axes && parent != MK_NONE &&
             mk_degrees_between(front, mk_direction_within(&b->pose[parent], forward)) < 70)
        front = mk_direction_within(&b->pose[parent], forward);
    roll(frame, outward, snapped(b, front, count > 3 ? 25 : 45), forward);
}

// At a usual slope from ankle to toe, until mk_level_feet knows better.
static void pose_foot(const builder *b, const mk_limb *leg, mk_affine *frame)
{
    const mk_vec3 slope = mk_normalise(mk_v3(0, -1, 2));
    if (leg->digit == MK_NONE)
        return;
    aim(frame, offset_of(b, leg->digit, leg->end), slope);
    settle(b, frame, slope, leftward);
}

static void pose_bone(const builder *b, uint32_t bone, mk_affine *frame)
{
    mk_body_part part = b->rig->bones[bone].part;
    int side = b->rig->bones[bone].side == MK_SIDE_RIGHT;
    mk_vec3 outward = mk_scale(leftward, side ? -1 : 1);
    if (part == MK_PART_HIPS)
        pose_hips(b, frame);
    else if (part >= MK_PART_SPINE && part <= MK_PART_HEAD)
        pose_spine(b, bone, frame);
    else if (part == MK_PART_UPPER_ARM || part == MK_PART_FOREARM)
        pose_limb(b, &b->body.arms[side], bone, outward, forward, frame);
    else if (part == MK_PART_THIGH || part == MK_PART_SHIN)
        pose_limb(b, &b->body.legs[side], bone, downward, mk_scale(forward, -1), frame);
    else if (part == MK_PART_THUMB &&
             mk_is_below(b->rig, bone, mk_find_part(b->rig, part, b->rig->bones[bone].side)))
        straighten(b, bone, frame);
    else if (part == MK_PART_HAND)
        pose_hand(b, bone, outward, frame);
    else if (part >= MK_PART_INDEX && part <= MK_PART_LITTLE)
        aim(frame, onward(b, bone), outward);
    else if (part == MK_PART_FOOT)
        pose_foot(b, &b->body.legs[side], frame);
}

bool mk_build_t_pose(mk_job *job, mk_pool *pool, const mk_rig *rig, const mk_motion *motion, mk_affine *pose)
{
    builder b = {rig, motion, mk_body_of(rig), pose, true};
    for (const mk_limb *leg = b.body.legs; leg < b.body.legs + 2; leg++) {
        mk_vec3 thigh = offset_of(&b, leg->lower, leg->upper), shin = offset_of(&b, leg->end, leg->lower);
        b.follows_axes &= mk_degrees_off_axes(thigh) < 8 && mk_degrees_off_axes(shin) < 12;
    }
    uint32_t *order = mk_anatomical_order(job, pool, rig);
    for (uint32_t k = 0; order && k < rig->count; k++) {
        pose[order[k]] = mk_mean_world(motion, rig, order[k], pose);
        pose_bone(&b, order[k], &pose[order[k]]);
    }
    return order != NULL;
}

// How high a leg's ankle and toe are together, under a shin that stands; otherwise FLT_MAX.
static float foot_height(const mk_limb *leg, const mk_affine *pose, mk_vec3 up)
{
    uint32_t toe = leg->digit == MK_NONE ? leg->end : leg->digit;
    if (!(mk_degrees_between(mk_span(pose, leg->end, leg->lower), up) < 35))
        return FLT_MAX;
    return mk_dot(mk_lerp(pose[leg->end].translation, pose[toe].translation, 0.5f), up);
}

static void level(mk_rig *rig, const mk_motion *motion, const mk_limb *leg, uint32_t bone, float limit,
                  mk_vec3 up)
{
    mk_vec3 sum = {0, 0, 0};
    uint32_t count = 0;
    for (uint32_t k = 0; k < motion->count; k++)
        if (foot_height(leg, mk_motion_pose(motion, k), up) <= limit) {
            sum = mk_add(sum, mk_direction_within(&mk_motion_pose(motion, k)[bone], up));
            count++;
        }
    const mk_affine frame = rig->bones[bone].frame;
    mk_vec3 planted = mk_normalise(mk_affine_vector(&frame, sum));
    // A foot that only touches down may be running on its toes.
    if (!(mk_degrees_between(planted, up) < (6 * count > motion->count || rig->scene->is_capture ? 35 : 13)))
        return;
    mk_affine levelled = mk_turned(&frame, mk_quat_between(planted, up));
    mk_affine change = mk_affine_over(&levelled, &frame);
    for (uint32_t i = bone; i < rig->count; i++)
        if (i == bone || mk_is_below(rig, i, bone))
            rig->bones[i].frame = mk_affine_mul(&change, &rig->bones[i].frame);
}

void mk_level_feet(mk_rig *rig, const mk_motion *motion, mk_vec3 up)
{
    mk_body body = mk_body_of(rig);
    for (const mk_limb *leg = body.legs; leg < body.legs + 2; leg++) {
        for (uint32_t k = 0; k < motion->count; k++)
            motion->scratch[k] = foot_height(leg, mk_motion_pose(motion, k), up);
        float low = mk_quantile(motion->scratch, motion->count, 0.05f);
        if (!(low < FLT_MAX))
            continue;
        float limit = low + 0.015f * mk_leg_length(rig, &body);
        level(rig, motion, leg, leg->end, limit, up);
        if (leg->digit != MK_NONE)
            level(rig, motion, leg, leg->digit, limit, up);
    }
}
