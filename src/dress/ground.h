// How high a retargeted body goes, so that its soles are on the ground when its source's are.
#ifndef MK_DRESS_GROUND_H
#define MK_DRESS_GROUND_H

#include "dress/rest.h"
#include "dress/soles.h"
#include "eval/pose.h"

// Heights and lengths are in the target's world.
typedef struct mk_ground {
    const mk_found_rest *rest;
    uint32_t hips; // the source's; MK_NONE if there is nothing to stand on
    struct {
        uint32_t bone;
        float rise; // above the lowest joint of its foot, when that is flat
    } joints[6];    // of the source's feet
    uint32_t joint_count;
    float floor; // of the source's lowest joints, when it stands
    float leg;
    float hover; // in legs: a foot so near to the floor is on it
    float level; // of the target's soles, when it stands
    float lift;  // to add to the source's hips, for the target's
    bool plants; // the legs differ, so one lift will not do for all poses
    mk_soles soles, source_soles;
} mk_ground;

bool mk_find_ground(mk_job *job, mk_pool *pool, const mk_pairs *pairs, const mk_found_rest *rest,
                    mk_ground *ground);
// How much further the target must rise in this pose, if it `plants`.
float mk_ground_correction(const mk_ground *ground, const mk_pose *source, const mk_pose *target);

#endif
