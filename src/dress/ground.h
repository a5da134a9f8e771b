// How high a retargeted body goes, so that its soles are on the ground when its source's are.
#ifndef MK_DRESS_GROUND_H
#define MK_DRESS_GROUND_H

#include "dress/body.h"
#include "dress/outline.h"
#include "dress/rest.h"
#include "eval/pose.h"

// Heights and lengths are in the target's world.
typedef struct mk_ground {
    const mk_pairs *pairs;
    const mk_found_rest *rest;
    uint32_t hips; // the source's; MK_NONE if there is nothing to stand on
    struct {
        uint32_t bone;
        float rise; // above the lowest joint of its foot, when that is flat
    } joints[6];    // of the source's feet
    uint32_t joint_count;
    uint32_t top, hands[2]; // the source's; a hand may be MK_NONE
    float floor;            // of the source's lowest joints, when it stands
    float leg;
    float hover; // in legs: a foot so near to the floor is on it
    float level; // of the target's soles, when it stands
    float lift;  // to add to the source's hips, for the target's
    bool plants; // the legs differ, so one lift will not do for all poses
    bool is_animal;
    float joint_level; // of an animal's lowest joint, when it stands
    mk_outline outline, source_outline;
} mk_ground;

bool mk_find_ground(mk_job *job, mk_pool *pool, const mk_pairs *pairs, const mk_found_rest *rest,
                    mk_ground *ground);
// False for a clip that swims, or climbs out of a pit: its body must be free to go below the floor.
bool mk_keeps_above_floor(const mk_ground *ground, mk_pose *source, const mk_clip *clip);
// How much further the target must rise in this pose, if it `plants`.
float mk_ground_correction(const mk_ground *ground, const mk_pose *source, const mk_pose *target,
                           bool keeps_above);
// 1 while the source's left (0) or right hand is on the floor, and 0 when it is well above.
float mk_hand_is_down(const mk_ground *ground, int side, const mk_affine *source);

static inline float mk_source_height(const mk_ground *ground, const mk_affine *frame)
{
    return mk_dot(mk_affine_point(&ground->rest->placement, frame->translation), ground->rest->up);
}

#endif
