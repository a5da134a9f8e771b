// How a source rig lies against a target rig: as a whole, and bone by bone.
#ifndef MK_DRESS_ALIGN_H
#define MK_DRESS_ALIGN_H

#include "dress/pairs.h"

typedef struct mk_alignment {
    mk_quat turn; // makes the source stand and face as the target does
    float ratio;  // of the target's bone lengths to the source's
    float unit;   // the part of that which is down to units, and not to build
    // The turn and the unit; also a move, if the source stands well away from the target.
    mk_affine placement;
    bool congruent;    // the two are one shape in one pose, whatever their bones' axes
    bool same_offsets; // the two are one skeleton with the same axes, in whatever pose
} mk_alignment;

mk_alignment mk_align_rigs(const mk_pairs *pairs);

// For each paired source bone, the matrix from its space to its target's that scales by `scale` and undoes
// the differences of axes and of pose. With `trust_axes`, rigs that use the same axes are taken at their
// word.
mk_affine *mk_link_bones(mk_job *job, mk_pool *pool, const mk_pairs *pairs, const mk_alignment *alignment,
                         float scale, bool trust_axes);

// The factor between two common units of length that is nearest to `ratio`.
float mk_nearest_unit(float ratio);

#endif
