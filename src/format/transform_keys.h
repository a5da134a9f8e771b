// For formats that give a node a whole transform at each of its times.
#ifndef MK_FORMAT_TRANSFORM_KEYS_H
#define MK_FORMAT_TRANSFORM_KEYS_H

#include "scene/clip.h"

// At least one. Two at one time are a jump.
typedef struct mk_transform_keys {
    uint32_t count;
    double *times;
    mk_transform *transforms;
} mk_transform_keys;

// A matrix of zeros has lost its rotation. With its neighbour's, a piece shrinks away without spinning.
void mk_steady_vanished_keys(mk_transform_keys *keys);

// A curve, in `pool`, for each of translation, rotation, scale and shear. One that is constant has no keys.
bool mk_make_transform_curves(mk_job *job, mk_pool *pool, const mk_transform_keys *keys, mk_curve curves[4]);

#endif
