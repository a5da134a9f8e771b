// Some poses from all over a rig's clips. They say what its default pose cannot, as that may be any frame.
#ifndef MK_DRESS_MOTION_H
#define MK_DRESS_MOTION_H

#include "dress/rig.h"

typedef struct mk_motion {
    uint32_t count;    // of poses; never 0
    uint32_t per_clip; // each clip's run of poses starts with its first frame
    uint32_t bone_count;
    mk_affine *worlds;
    float *scratch; // a number for each pose
} mk_motion;

bool mk_sample_motion(mk_job *job, mk_pool *pool, const mk_rig *rig, mk_motion *motion);

// Each bone's matrix in the world.
static inline const mk_affine *mk_motion_pose(const mk_motion *motion, uint32_t index)
{
    return motion->worlds + (size_t)index * motion->bone_count;
}

// A bone in the space of another, on average. MK_NONE, as `parent`, is the world.
mk_affine mk_mean_local(const mk_motion *motion, uint32_t bone, uint32_t parent);
// The same in the world, under its anatomical parent as that is in `pose`.
mk_affine mk_mean_world(const mk_motion *motion, const mk_rig *rig, uint32_t bone, const mk_affine *pose);
bool mk_never_turns(const mk_motion *motion, uint32_t bone);
// The value that `share` of them lie below. It sorts them; there must be some.
float mk_quantile(float *values, uint32_t count, float share);

#endif
