// To build a T pose, each bone starts as it lies in its parent on average, and gets two directions put right.
// It is *aimed*, so that the next joint is where a T has it; then it is *rolled* about that line, by what
// shows its front: the two hips, the axis that a knee or an elbow bends about, the row of knuckles. Most rigs
// lay a bone's own axes along these directions, and where the limbs show that this one does, an estimate
// gives way to the axis that it is near. The default pose plays no part.
#include "dress/t_pose.h"

static const mk_vec3 leftward = {1, 0, 0}, upward = {0, 1, 0}, downward = {0, -1, 0}, forward = {0, 0, 1};

// A limb's bones in the body's own axes, with the right side mirrored onto the left.
typedef struct limb_lie {
    mk_vec3 upper, lower, whole;
} limb_lie;

static limb_lie lie_of(const mk_limb *limb, const mk_affine *pose, mk_quat to_body, bool mirror)
{
    mk_vec3 flip = {mirror ? -1 : 1, 1, 1};
    mk_vec3 upper = mk_mul(flip, mk_rotate(to_body, mk_span(pose, limb->upper, limb->lower)));
    mk_vec3 lower = mk_mul(flip, mk_rotate(to_body, mk_span(pose, limb->lower, limb->end)));
    return (limb_lie){upper, lower, mk_normalise(mk_add(upper, lower))};
}

// Whether the two limbs mirror each other.
static bool lie_alike(const mk_limb limbs[2], const mk_affine *pose, mk_quat to_body, limb_lie *left)
{
    *left = lie_of(&limbs[0], pose, to_body, false);
    limb_lie right = lie_of(&limbs[1], pose, to_body, true);
    return mk_degrees_between(left->upper, right.upper) < 6 &&
           mk_degrees_between(left->lower, right.lower) < 6;
}

float mk_distance_from_t_pose(const mk_body *body, const mk_affine *pose)
{
    mk_quat to_body = mk_quat_conjugate(mk_body_axes(body, pose));
    const mk_limb *legs = body->legs;
    limb_lie leg, arm;
    if (!lie_alike(legs, pose, to_body, &leg))
        return FLT_MAX;
    mk_vec3 trunk = mk_rotate(
        to_body, mk_add(mk_span(pose, legs[0].upper, body->top), mk_span(pose, legs[1].upper, body->top)));
    float lean = mk_degrees_between(trunk, upward), knee = mk_degrees_between(leg.upper, leg.lower);
    float spread = mk_degrees_between(leg.whole, downward);
    bool on_tiptoe =
        legs[0].digit != MK_NONE &&
        mk_degrees_between(mk_rotate(to_body, mk_span(pose, legs[0].end, legs[0].digit)), downward) < 25;
    if (!(lean < 8 && knee < 22 && spread < 30) || on_tiptoe)
        return FLT_MAX;
    float distance = lean + knee + spread;
    if (!mk_is_whole(&body->arms[0]) || !mk_is_whole(&body->arms[1]))
        return distance;
    if (!lie_alike(body->arms, pose, to_body, &arm))
        return FLT_MAX;
    // An A pose may bend its elbows. Arms that hang and bend are someone standing idle.
    float elbow = mk_degrees_between(arm.upper, arm.lower), raised = mk_degrees_between(arm.upper, downward);
    bool rests =
        elbow < fminf(5 + raised, 45) && fabsf(arm.whole.z) < 0.5f && raised < 105 && arm.whole.x > -0.1f;
    return rests ? distance + elbow + 0.3f * fabsf(90 - raised) : FLT_MAX;
}

typedef struct builder {
    const mk_rig *rig;
    const mk_motion *motion;
    mk_body body;
    bool follows_axes; // its bones lie along their own axes
} builder;

static mk_vec3 offset_of(const builder *b, uint32_t bone, uint32_t within)
{
    return mk_mean_local(b->motion, bone, within).translation;
}

static mk_vec3 snapped(const builder *b, mk_vec3 local, float degrees)
{
    mk_vec3 axis = mk_nearest_axis(local);
    return b->follows_axes && mk_degrees_between(local, axis) < degrees ? axis : local;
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

static void pose_hips(const builder *b, mk_affine *frame)
{
    uint32_t hips = b->body.hips;
    mk_vec3 left = offset_of(b, b->body.legs[0].upper, hips),
            right = offset_of(b, b->body.legs[1].upper, hips);
    mk_vec3 across = snapped(b, mk_normalise(mk_sub(left, right)), 10);
    mk_vec3 rise = mk_sub(offset_of(b, b->body.top, hips), mk_lerp(left, right, 0.5f));
    aim(frame, snapped(b, mk_across(rise, across), 35), upward);
    roll(frame, upward, across, leftward);
}

static void pose_spine(const builder *b, uint32_t bone, mk_affine *frame)
{
    mk_vec3 rise = snapped(b, mk_direction_within(frame, upward), 45);
    float least = 0.02f * mk_leg_length(b->rig, &b->body);
    for (uint32_t i = b->body.top; mk_is_below(b->rig, i, bone); i = b->rig->bones[i].parent)
        if (mk_bone_distance(b->rig, i, bone) > least)
            rise = offset_of(b, i, bone);
    aim(frame, rise, upward);
    settle(b, frame, upward, leftward);
}

static void pose_limb(const builder *b, const mk_limb *limb, uint32_t bone, mk_vec3 along, mk_vec3 bend,
                      mk_affine *frame)
{
    if (!mk_is_whole(limb))
        return;
    aim(frame, offset_of(b, bone == limb->upper ? limb->lower : limb->end, bone), along);
    mk_vec3 hinge, wanted = mk_cross(along, bend);
    if (mk_find_hinge(b->motion, limb, bone, &hinge))
        roll(frame, along, snapped(b, hinge, 15), wanted);
    else
        settle(b, frame, along, wanted);
}

// The last bone of a chain is taken to point as the one before it does.
static mk_vec3 onward(const builder *b, uint32_t bone)
{
    const mk_bone *own = &b->rig->bones[bone];
    if (own->first_child != MK_NONE)
        return offset_of(b, own->first_child, bone);
    return b->follows_axes && own->parent != MK_NONE ? mk_nearest_axis(offset_of(b, bone, own->parent))
                                                     : mk_v3(0, 0, 0);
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
    // A thumb is out of the palm's plane, so it counts only among few fingers.
    if (count > 1)
        roll(frame, outward, snapped(b, mk_sub(knuckles[count > 3], knuckles[count - 1]), 25), forward);
    else
        settle(b, frame, outward, forward);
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
    else if (part == MK_PART_HAND)
        pose_hand(b, bone, outward, frame);
    else if (part >= MK_PART_INDEX && part <= MK_PART_LITTLE)
        aim(frame, onward(b, bone), outward);
    else if (part == MK_PART_FOOT)
        pose_foot(b, &b->body.legs[side], frame);
}

bool mk_build_t_pose(mk_job *job, mk_pool *pool, const mk_rig *rig, const mk_motion *motion, mk_affine *pose)
{
    builder b = {rig, motion, mk_body_of(rig), true};
    for (const mk_limb *leg = b.body.legs; leg < b.body.legs + 2; leg++) {
        mk_vec3 thigh = offset_of(&b, leg->lower, leg->upper), shin = offset_of(&b, leg->end, leg->lower);
        b.follows_axes &= mk_degrees_between(thigh, mk_nearest_axis(thigh)) < 8 &&
                          mk_degrees_between(shin, mk_nearest_axis(shin)) < 12;
    }
    uint32_t *order = mk_anatomical_order(job, pool, rig);
    for (uint32_t k = 0; order && k < rig->count; k++) {
        uint32_t bone = order[k], parent = mk_anatomical_parent(rig, bone);
        pose[bone] = mk_mean_local(motion, bone, parent);
        if (parent != MK_NONE)
            pose[bone] = mk_affine_mul(&pose[parent], &pose[bone]);
        pose_bone(&b, bone, &pose[bone]);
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
    for (uint32_t k = 0; k < motion->count; k++)
        if (foot_height(leg, mk_motion_pose(motion, k), up) <= limit)
            sum = mk_add(sum, mk_direction_within(&mk_motion_pose(motion, k)[bone], up));
    const mk_affine frame = rig->bones[bone].frame;
    mk_vec3 planted = mk_normalise(mk_affine_vector(&frame, sum));
    // Any more, and the foot was hanging in the air.
    if (!(mk_degrees_between(planted, up) < 32))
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
