// Any function of time as plain keys, within a stated error.
#ifndef MK_OPS_RESAMPLE_H
#define MK_OPS_RESAMPLE_H

#include "scene/clip.h"

// Radians for a rotation; otherwise a share of the signal's unit.
#define MK_RESAMPLE_ERROR 1e-4

// Between two such quaternions, rounding decides which way a player turns.
static inline bool mk_is_near_half_turn(const float *a, const float *b)
{
    return fabsf(a[0] * b[0] + a[1] * b[1] + a[2] * b[2] + a[3] * b[3]) < 0.05f;
}

typedef struct mk_signal {
    void (*sample)(void *state, double time, float *value);
    void *state;
    uint32_t width;
    bool is_rotation;
    float unit;            // 0 takes the largest value at the keys
    const mk_clip *timing; // gives the duration, and the keys and jumps of the curves behind the signal
    bool allow_cubic;
} mk_signal;

// The curve has one interpolation, and strictly ascending keys from 0 to at most the duration. It is stepped
// if the signal only jumps, cubic if that is allowed and saves adding keys, and linear otherwise. In those
// two, a jump is a pair of keys about two microseconds apart.
bool mk_resample(mk_job *job, mk_pool *pool, const mk_signal *signal, mk_curve *curve);

#endif
