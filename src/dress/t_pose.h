// A humanoid's rest pose from its own limbs, for a file that states none. Each function is for a body that
// stands, and a pose is each bone's matrix.
#ifndef MK_DRESS_T_POSE_H
#define MK_DRESS_T_POSE_H

#include "dress/body.h"

// 0 for a perfect T, and more for an A or spread legs. FLT_MAX if nobody would rig a body in that pose.
float mk_distance_from_t_pose(const mk_body *body, const mk_affine *pose);

typedef struct mk_found_t_pose {
    const mk_affine *pose;  // the most like a T; NULL if none is a rest
    const mk_affine *shown; // optional: a rest in the clips' own world, which says where floor and front are
} mk_found_t_pose;

// Among the default pose, the clips' first frames, and the pose with no rotations.
bool mk_find_t_pose(mk_job *job, mk_pool *pool, const mk_rig *rig, const mk_motion *motion,
                    mk_found_t_pose *found);
// With Y up and Z in front.
bool mk_build_t_pose(mk_job *job, mk_pool *pool, const mk_rig *rig, const mk_motion *motion, mk_affine *pose);
// Tilts the feet of the rig's rest, which is in the motion's space, as they are when they stand on the floor.
void mk_level_feet(mk_rig *rig, const mk_motion *motion, mk_vec3 up);

#endif
