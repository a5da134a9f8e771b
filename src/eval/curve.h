// Sampling one curve.
#ifndef MK_EVAL_CURVE_H
#define MK_EVAL_CURVE_H

#include "scene/clip.h"

// Keys are floats, so times this close are the same time.
static inline double mk_time_slack(double time)
{
    return 2e-7 * fabs(time) + 1e-9;
}

// Writes `curve->width` floats. A time within a float's rounding of a key is that key's, so that its own
// value holds. A quaternion comes out normalised.
void mk_curve_sample(const mk_curve *curve, double time, float *value);

// Whether the value changes between a key and the next.
bool mk_segment_moves(const mk_curve *curve, uint32_t key);

// When the cubic segment that follows a key is at this parameter, from 0 to 1.
double mk_bezier_time(const mk_curve *curve, uint32_t key, double parameter);

static inline mk_segment mk_curve_segment(const mk_curve *curve, uint32_t key)
{
    return curve->segments ? (mk_segment)curve->segments[key] : curve->segment;
}

#endif
