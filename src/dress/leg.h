// A humanoid's leg, and two-bone inverse kinematics for it.
#ifndef MK_DRESS_LEG_H
#define MK_DRESS_LEG_H

#include "dress/rig.h"
#include "eval/pose.h"

typedef struct mk_leg {
    uint32_t thigh, shin, foot;
    bool foot_is_loose; // it hangs from the root and not from the shin
    float length;
    mk_vec3 hinge; // the knee's axis, in the thigh's space
} mk_leg;

// Left, then right. False unless the rig has both, whole.
bool mk_find_legs(const mk_rig *rig, mk_leg legs[2]);
// The way that a body with these legs faces in its bind pose.
mk_vec3 mk_body_front(const mk_rig *rig, const mk_leg legs[2]);
// Turns thigh and shin so that the ankle comes as near to `goal`, measured from the hip, as it can. The foot
// stays turned as it was in the world. The pose's worlds must be up to date, and are left so.
void mk_reach(mk_pose *pose, const mk_leg *leg, mk_vec3 goal);
// Likewise, moves a node by this much in the world.
void mk_move_node(mk_pose *pose, uint32_t node, mk_vec3 move);
// Likewise, turns it in the world.
void mk_turn_node(mk_pose *pose, uint32_t node, mk_quat rotation);

#endif
