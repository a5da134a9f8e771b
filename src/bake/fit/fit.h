// Skinning decomposition, after Le and Deng (2012): rigid bones, and up to four weights a point, that
// reproduce some frames of moving points. Weights, rest positions and bones are solved in turn, each by least
// squares with the others held. Errors are reweighted as it goes, as it is the largest that counts.
//
// The result depends neither on the number of threads nor on the instruction set.
#ifndef MK_BAKE_FIT_FIT_H
#define MK_BAKE_FIT_FIT_H

#include "base/pool.h"
#include "kernel/kernel.h"
#include "math/affine.h"

typedef struct mk_rigid {
    mk_quat rotation;
    mk_vec3 translation;
} mk_rigid;

typedef struct mk_fitter mk_fitter;

mk_fitter *mk_fitter_create(mk_job *job, mk_pool *pool, const mk_kernels *kernels, uint32_t point_count,
                            uint32_t frame_count, uint32_t most_bones);
// Give every frame of every point before growing. The normal may be zero. Any thread may set other frames.
void mk_fitter_set(mk_fitter *fitter, uint32_t frame, uint32_t point, mk_vec3 position, mk_vec3 normal);

// Splits the worst bones until there are `bone_count`, or none is left that a split would help. Each batch of
// splits is followed by `rounds` of improvement.
bool mk_fitter_grow(mk_job *job, mk_fitter *fitter, uint32_t bone_count, uint32_t rounds);
bool mk_fitter_improve(mk_job *job, mk_fitter *fitter, uint32_t rounds);

uint32_t mk_fitter_bone_count(const mk_fitter *fitter);
const mk_fit_point *mk_fitter_points(const mk_fitter *fitter);
mk_rigid mk_fitter_bone(const mk_fitter *fitter, uint32_t frame, uint32_t bone);

// For frames that the weights were not learnt from. `other` has as many points, and its own frames; it takes
// `learnt`'s weights and solves for bones only, starting frame f from `learnt`'s frame similar[f], which need
// not be whole.
bool mk_fitter_follow(mk_job *job, mk_fitter *other, const mk_fitter *learnt, const double *similar);

#endif
