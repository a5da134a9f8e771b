// What a clip's keys say about when to sample it.
#ifndef MK_EVAL_KEYS_H
#define MK_EVAL_KEYS_H

#include "scene/clip.h"

typedef MK_ARRAY(double) mk_times;

// Each fills an empty array with distinct ascending times from 0 to the duration, repeats by extrapolation
// included.
bool mk_clip_key_times(mk_job *job, mk_pool *pool, const mk_clip *clip, mk_times *times);
// Where some curve jumps, or an instance appears or goes; not at each frame of a changing mesh. The new value
// holds at that time or, for MK_SEGMENT_STEP_NEXT, just after it.
bool mk_clip_jump_times(mk_job *job, mk_pool *pool, const mk_clip *clip, mk_times *times);
// Times that cut each segment with uneven handles into quarters of its Bezier's parameter; and the jumps that
// are no key's.
bool mk_clip_bezier_times(mk_job *job, mk_pool *pool, const mk_clip *clip, mk_times *times);
// Sorts, and drops times within a float's rounding of each other.
void mk_times_tidy(mk_times *times);

// 0 for a clip with no keys.
double mk_clip_first_key(const mk_clip *clip);
double mk_clip_last_key(const mk_clip *clip);
// The declared rate, or that of its evenly spaced keys, else 30.
double mk_clip_rate(const mk_clip *clip);

#endif
