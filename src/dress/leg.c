#include "dress/leg.h"

mk_vec3 mk_body_front(const mk_rig *rig, const mk_leg legs[2])
{
    mk_vec3 left_hip = mk_bone_position(rig, legs[0].thigh), right_hip = mk_bone_position(rig, legs[1].thigh);
    mk_vec3 feet = mk_add(mk_bone_position(rig, legs[0].foot), mk_bone_position(rig, legs[1].foot));
    return mk_normalise_or(mk_cross(mk_sub(left_hip, right_hip), mk_sub(mk_add(left_hip, right_hip), feet)),
                           mk_v3(0, 0, 1));
}

static mk_vec3 hinge_of(const mk_rig *rig, const mk_leg *leg, mk_vec3 front)
{
    mk_vec3 hip = mk_bone_position(rig, leg->thigh),
            down = mk_normalise(mk_sub(mk_bone_position(rig, leg->foot), hip));
    float bend = mk_dot(mk_across(mk_sub(mk_bone_position(rig, leg->shin), hip), down), front);
    bool bends_back = bend < -0.05f * leg->length; // as a bird's seems to
    mk_affine to_thigh;
    mk_affine_invert(&rig->bones[leg->thigh].frame, &to_thigh);
    return mk_affine_vector(&to_thigh, bends_back ? mk_cross(down, front) : mk_cross(front, down));
}

bool mk_find_legs(const mk_rig *rig, mk_leg legs[2])
{
    for (int i = 0; i < 2; i++) {
        mk_side side = i == 0 ? MK_SIDE_LEFT : MK_SIDE_RIGHT;
        mk_leg *leg = &legs[i];
        *leg = (mk_leg){.thigh = mk_find_part(rig, MK_PART_THIGH, side),
                        .shin = mk_find_part(rig, MK_PART_SHIN, side),
                        .foot = mk_find_part(rig, MK_PART_FOOT, side)};
        if (leg->foot == MK_NONE || !mk_is_below(rig, leg->shin, leg->thigh))
            return false;
        leg->foot_is_loose = !mk_is_below(rig, leg->foot, leg->shin);
        leg->length =
            mk_bone_distance(rig, leg->thigh, leg->shin) + mk_bone_distance(rig, leg->shin, leg->foot);
        if (!isnormal(leg->length))
            return false;
    }
    for (int i = 0; i < 2; i++)
        legs[i].hinge = hinge_of(rig, &legs[i], mk_body_front(rig, legs));
    return true;
}

// The local transform that would give a node this matrix in the world.
static mk_transform local_for(const mk_pose *pose, uint32_t node, const mk_affine *world)
{
    uint32_t parent = pose->scene->nodes.items[node].parent;
    mk_affine local = parent == MK_NONE ? *world : mk_affine_within(&pose->worlds[parent], world);
    return mk_affine_to_transform(&local);
}

// Only its rotation changes, whatever mirrors and scales it is under.
void mk_turn_node(mk_pose *pose, uint32_t node, mk_quat rotation)
{
    mk_affine change = mk_similarity(rotation, 1), turned = mk_affine_mul(&change, &pose->worlds[node]);
    mk_quat before = local_for(pose, node, &pose->worlds[node]).rotation;
    mk_quat local_change = mk_quat_mul(local_for(pose, node, &turned).rotation, mk_quat_conjugate(before));
    pose->locals[node].rotation = mk_quat_normalise(mk_quat_mul(local_change, pose->locals[node].rotation));
    mk_pose_update_worlds(pose);
}

// The knee lies on a circle about the line from hip to ankle, and any new bend goes the hinge's way. A knee
// that is locked a little backwards straightens first: the ankle then misses by millimetres, where an exact
// answer would flip the knee across the line.
static mk_vec3 new_knee(mk_vec3 knee, mk_vec3 ankle, mk_vec3 goal, mk_vec3 hinge)
{
    float thigh = mk_length(knee), shin = mk_distance(knee, ankle), distance = mk_length(goal);
    float along = (thigh * thigh - shin * shin + distance * distance) / (2 * distance);
    float radius_squared = fmaxf(thigh * thigh - along * along, 0);
    mk_vec3 line = mk_normalise(ankle), aside = mk_across(knee, line),
            front = mk_normalise(mk_cross(line, hinge));
    float growth = radius_squared - mk_dot(aside, aside);
    if (growth > 0) {
        float ahead = mk_dot(aside, front), signed_square = ahead * fabsf(ahead) + growth;
        aside = mk_add_scaled(aside, front, copysignf(sqrtf(fabsf(signed_square)), signed_square) - ahead);
    } else {
        aside = mk_scale(mk_normalise(aside), sqrtf(radius_squared));
    }
    along = copysignf(sqrtf(fmaxf(thigh * thigh - mk_dot(aside, aside), 0)), along);
    return mk_rotate(mk_quat_between(ankle, goal), mk_add_scaled(aside, line, along));
}

void mk_reach(mk_pose *pose, const mk_leg *leg, mk_vec3 goal)
{
    mk_vec3 hip = pose->worlds[leg->thigh].translation;
    mk_vec3 knee = mk_sub(pose->worlds[leg->shin].translation, hip);
    mk_vec3 ankle = mk_sub(pose->worlds[leg->foot].translation, hip);
    float thigh = mk_length(knee), shin = mk_distance(knee, ankle);
    float distance = fminf(fmaxf(mk_length(goal), fabsf(thigh - shin)), thigh + shin);
    if (!isnormal(thigh * shin * distance * mk_length(ankle) * mk_length(goal)))
        return; // it is scaled to nothing, or folded flat
    goal = mk_scale(mk_normalise(goal), distance);

    mk_vec3 bent = new_knee(knee, ankle, goal, mk_affine_vector(&pose->worlds[leg->thigh], leg->hinge));
    mk_quat at_hip = mk_quat_between(knee, bent);
    mk_quat at_knee = mk_quat_between(mk_rotate(at_hip, mk_sub(ankle, knee)), mk_sub(goal, bent));
    mk_turn_node(pose, leg->thigh, at_hip);
    mk_turn_node(pose, leg->shin, at_knee);
    if (leg->foot_is_loose)
        mk_move_node(pose, leg->foot, mk_sub(goal, ankle));
    else
        mk_turn_node(pose, leg->foot, mk_quat_conjugate(mk_quat_mul(at_knee, at_hip)));
}

void mk_move_node(mk_pose *pose, uint32_t node, mk_vec3 move)
{
    mk_affine moved = pose->worlds[node];
    moved.translation = mk_add(moved.translation, move);
    pose->locals[node].translation = local_for(pose, node, &moved).translation;
    mk_pose_update_worlds(pose);
}
