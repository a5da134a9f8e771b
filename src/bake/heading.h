// How far a node has turned about the vertical since the start of its clip.
#ifndef MK_BAKE_HEADING_H
#define MK_BAKE_HEADING_H

#include "eval/pose.h"

// In radians, from -pi to pi. It is the twist about Y, which leaning does not change. False, and 0, if the
// node is so nearly upside down that a nod would swing it round.
bool mk_turn_between(const mk_affine *start, const mk_affine *now, float *radians);

// That for one node through one clip, running evenly across the times when it is upside down.
typedef struct mk_heading {
    const mk_clip *clip;
    uint32_t node;
    mk_affine start;
    uint32_t intervals;
    struct mk_heading_sample {
        float radians;
        bool upright;
    } * samples;
} mk_heading;

// Uses `pose` as scratch.
bool mk_trace_heading(mk_job *job, mk_pool *pool, mk_pose *pose, const mk_clip *clip, uint32_t node,
                      mk_heading *heading);
// For a pose of that clip.
float mk_heading_at(const mk_heading *heading, const mk_pose *pose);

#endif
