// What the loops of bone fitting (bake/fit) work on. A lane is a frame here. Frames come in blocks as wide as
// the widest vector, and a sum over them is kept apart for each of a block's places until the end, so that
// every instruction set adds in the same order.
#ifndef MK_KERNEL_FIT_H
#define MK_KERNEL_FIT_H

#include "math/vector.h"

#include <stdint.h>

enum {
    MK_FIT_BLOCK = 16,
    MK_FIT_INFLUENCES = 4,
    MK_FIT_CANDIDATES = 8, // bones that a point chooses among
};

typedef struct mk_fit_point {
    mk_vec3 rest, normal;
    uint32_t count;
    uint32_t bones[MK_FIT_INFLUENCES];
    float weights[MK_FIT_INFLUENCES];
    float error; // the largest over the frames
} mk_fit_point;

// A vector at each frame of a block.
typedef struct mk_fit_vector {
    float x[MK_FIT_BLOCK], y[MK_FIT_BLOCK], z[MK_FIT_BLOCK];
} mk_fit_vector;

typedef struct mk_fit_sample {
    mk_fit_vector position;
    float importance[MK_FIT_BLOCK];
} mk_fit_sample;

typedef struct mk_fit_bone {
    mk_fit_vector columns[3], translation;
    mk_fit_vector axis; // with `w`, the quaternion of the columns
    float w[MK_FIT_BLOCK];
} mk_fit_bone;

typedef struct mk_fit_member {
    uint32_t point;
    float weight;
} mk_fit_member;

typedef struct mk_fit_state {
    uint32_t point_count, block_count, bone_count;
    mk_fit_point *points;
    mk_fit_sample *samples; // block after block
    mk_fit_vector *normals; // likewise
    mk_fit_bone *bones;     // bone after bone

    // The points that each bone moves: members[member_starts[bone]] onwards.
    uint32_t *member_starts;
    mk_fit_member *members;
    mk_vec3 *centres; // of each bone's members, at rest

    float mean_square;   // of the errors
    float normal_weight; // what a normal's squared error counts for, beside a position's
} mk_fit_state;

// What one worker needs to solve a block's bones.
typedef struct mk_fit_scratch {
    mk_fit_vector *residuals;      // for each point
    mk_fit_vector *normal_moments; // three for each bone
} mk_fit_scratch;

// Over all of one point's frames. The vectors are carried back to its rest space.
typedef struct mk_fit_sums {
    mk_vec3 residual; // times the importance
    mk_vec3 normal;
    float importance, square, largest_square;
} mk_fit_sums;

typedef float mk_fit_gram[MK_FIT_CANDIDATES][MK_FIT_CANDIDATES];

static inline size_t mk_fit_sample_index(const mk_fit_state *fit, uint32_t block, uint32_t point)
{
    return (size_t)block * fit->point_count + point;
}

static inline mk_fit_bone *mk_fit_bone_at(const mk_fit_state *fit, uint32_t block, uint32_t bone)
{
    return &fit->bones[(size_t)bone * fit->block_count + block];
}

#endif
