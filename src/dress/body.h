// The main joints of a humanoid, and measures of it in any pose: an array of each bone's matrix in the world.
#ifndef MK_DRESS_BODY_H
#define MK_DRESS_BODY_H

#include "dress/motion.h"

// Thigh, shin, foot and toe; or upper arm, forearm, hand and a finger. Any may be MK_NONE.
typedef struct mk_limb {
    uint32_t upper, lower, end, digit;
} mk_limb;

typedef struct mk_body {
    uint32_t hips;
    uint32_t top;             // the head, or the highest of the neck and the spine
    mk_limb legs[2], arms[2]; // left and right
    bool stands;              // it has hips, a top and two whole legs
} mk_body;

mk_body mk_body_of(const mk_rig *rig);

static inline bool mk_is_whole(const mk_limb *limb)
{
    return limb->upper != MK_NONE && limb->lower != MK_NONE && limb->end != MK_NONE;
}

static inline mk_vec3 mk_span(const mk_affine *pose, uint32_t from, uint32_t to)
{
    return mk_sub(pose[to].translation, pose[from].translation);
}

// From hip to ankle, as the mean of the two; 0 unless the body stands.
float mk_leg_length(const mk_rig *rig, const mk_body *body);
// For a body that stands: the rotation that takes X to its left, Y to its up and Z to its front.
mk_quat mk_body_axes(const mk_body *body, const mk_affine *pose);
// A trunk that is more level than upright is an animal's, whatever its bones are called. `up` is an axis.
bool mk_is_biped(const mk_rig *rig, mk_vec3 *up);
// The axis that a whole limb bends about, in the space of `bone`. False if the limb hardly bends.
bool mk_find_hinge(const mk_motion *motion, const mk_limb *limb, uint32_t bone, mk_vec3 *hinge);

#endif
