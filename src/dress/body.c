#include "dress/body.h"

static uint32_t last_of(const mk_rig *rig, mk_body_part part)
{
    uint32_t last = MK_NONE;
    for (uint32_t i = MK_NONE; (i = mk_next_of_part(rig, part, MK_SIDE_CENTRE, i)) != MK_NONE;)
        last = i;
    return last;
}

static mk_limb limb_of(const mk_rig *rig, mk_body_part upper, mk_body_part digit, mk_side side)
{
    return (mk_limb){mk_find_part(rig, upper, side), mk_find_part(rig, (mk_body_part)(upper + 1), side),
                     mk_find_part(rig, (mk_body_part)(upper + 2), side), mk_find_part(rig, digit, side)};
}

mk_body mk_body_of(const mk_rig *rig)
{
    mk_body body = {.hips = mk_find_part(rig, MK_PART_HIPS, MK_SIDE_CENTRE), .top = MK_NONE};
    for (int part = MK_PART_HEAD; part >= MK_PART_SPINE && body.top == MK_NONE; part--)
        body.top = last_of(rig, (mk_body_part)part);
    for (int i = 0; i < 2; i++) {
        mk_side side = i ? MK_SIDE_RIGHT : MK_SIDE_LEFT;
        body.legs[i] = limb_of(rig, MK_PART_THIGH, MK_PART_TOE, side);
        body.arms[i] = limb_of(rig, MK_PART_UPPER_ARM, MK_PART_MIDDLE, side);
    }
    body.stands = body.hips != MK_NONE && body.top != MK_NONE && mk_is_whole(&body.legs[0]) &&
                  mk_is_whole(&body.legs[1]);
    body.stands = isnormal(mk_leg_length(rig, &body));
    return body;
}

float mk_leg_length(const mk_rig *rig, const mk_body *body)
{
    float sum = 0;
    for (const mk_limb *leg = body->legs; body->stands && leg < body->legs + 2; leg++)
        sum += mk_bone_distance(rig, leg->upper, leg->lower) + mk_bone_distance(rig, leg->lower, leg->end);
    return sum / 2;
}

mk_quat mk_body_axes(const mk_body *body, const mk_affine *pose)
{
    const mk_limb *legs = body->legs;
    mk_vec3 left = mk_normalise_or(mk_span(pose, legs[1].upper, legs[0].upper), mk_v3(1, 0, 0));
    mk_vec3 rise = mk_add(mk_span(pose, legs[0].end, body->top), mk_span(pose, legs[1].end, body->top));
    mk_vec3 up = mk_normalise(mk_across(rise, left));
    return mk_quat_normalise(mk_quat_from_axes(left, up, mk_cross(left, up)));
}

bool mk_is_biped(const mk_rig *rig, mk_vec3 *up)
{
    mk_body body = mk_body_of(rig);
    *up = mk_v3(0, 1, 0);
    if (!body.stands)
        return false;
    mk_vec3 hips = mk_bone_position(rig, body.hips), trunk = mk_sub(mk_bone_position(rig, body.top), hips);
    mk_vec3 legs = mk_sub(hips, mk_lerp(mk_bone_position(rig, body.legs[0].end),
                                        mk_bone_position(rig, body.legs[1].end), 0.5f));
    if (!(mk_degrees_between(trunk, legs) < 50))
        return false;
    *up = mk_nearest_axis(mk_add(trunk, legs));
    return true;
}

bool mk_find_hinge(const mk_motion *motion, const mk_limb *limb, uint32_t bone, mk_vec3 *hinge)
{
    mk_vec3 sum = {0, 0, 0};
    float most = 0;
    for (uint32_t k = 0; k < motion->count; k++) {
        const mk_affine *pose = mk_motion_pose(motion, k);
        mk_vec3 normal = mk_cross(mk_normalise(mk_span(pose, limb->upper, limb->lower)),
                                  mk_normalise(mk_span(pose, limb->lower, limb->end)));
        // The normal of a limb that is nearly straight is noise.
        sum = mk_add_scaled(sum, mk_direction_within(&pose[bone], normal), mk_dot(normal, normal));
        most = fmaxf(most, mk_length(normal));
    }
    *hinge = mk_normalise(sum);
    return most > 0.25f;
}
