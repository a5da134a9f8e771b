// Whether two rigs are one skeleton, judged by what no pose changes: where each bone sits in its parent.
#ifndef MK_DRESS_SAME_SKELETON_H
#define MK_DRESS_SAME_SKELETON_H

#include "dress/motion.h"
#include "dress/pairs.h"

typedef struct mk_skeleton_match {
    bool same_axes;  // a local rotation means the same in both
    bool same_build; // that, and the bones are as long but for a little
    float scale;     // from the source's world to the target's
} mk_skeleton_match;

// The source bone that carries the body: the hips, or the like. MK_NONE if no bones are paired.
uint32_t mk_find_trunk(const mk_pairs *pairs);
bool mk_compare_skeletons(mk_job *job, mk_pool *pool, const mk_pairs *pairs, const mk_motion *motion,
                          mk_skeleton_match *match);
// For rigs with the same axes: the source, with its own bone lengths and size, turned as the target rests.
bool mk_pose_as_target(mk_job *job, mk_pool *pool, const mk_pairs *pairs, const mk_motion *motion,
                       float scale, mk_affine *pose);

#endif
