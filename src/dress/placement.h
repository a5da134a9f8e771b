// Which way is up and which is front in the space that a rig's clips play in.
#ifndef MK_DRESS_PLACEMENT_H
#define MK_DRESS_PLACEMENT_H

#include "dress/motion.h"
#include "dress/pairs.h"

// What is known besides the motion. The source's frames are its rest, in a space of their own.
typedef struct mk_space_hints {
    mk_quat rest_turn;       // from that space to the target's world
    mk_vec3 up;              // in the target's world
    const mk_affine *stance; // optional: the trunk at rest, where the file puts it
    bool stance_is_sure;     // it cannot be a frame of a clip
    bool root_rests;         // the rest covers the bones above the trunk too
    bool same_axes;
    float scale;
} mk_space_hints;

// From the source's world to the target's: a turn, the scale, and at most a move of the armature.
mk_affine mk_find_placement(const mk_pairs *pairs, const mk_motion *motion, const mk_space_hints *hints);

#endif
