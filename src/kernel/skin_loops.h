// Skinning, morphing and normalising, for whichever instruction set includes this.
//
// All vertices of a run follow the same bones, so no lane needs a gather: each matrix element is
// one number for the whole vector. A vector that overhangs its run computes nonsense in the spare
// lanes, which the next run overwrites.
#ifndef MK_KERNEL_SKIN_LOOPS_H
#define MK_KERNEL_SKIN_LOOPS_H

#include "kernel/lanes.h"

#include <float.h>

enum {
    MATRIX = 12,
    HELD_BONES = 4
};

typedef enum skin_outputs {
    POSITIONS,
    WITH_NORMALS,
    WITH_TANGENTS
} skin_outputs;

// The first bone's matrix and each other bone's difference from it. Blending as
// M0 + w1 (M1 - M0) + ... takes one multiplication fewer an element, and is exact at rest.
typedef struct held_bones {
    vfloat element[HELD_BONES][MATRIX];
} held_bones;

INLINE void hold_bones(held_bones *held, const float *palette, const uint32_t *bones, size_t count)
{
    const float *first = palette + (size_t)bones[0] * MATRIX;
#pragma GCC unroll 12
    for (size_t e = 0; e < MATRIX; e++)
        held->element[0][e] = splat(first[e]);
#if defined(__wasm__)
        // Unrolled, `held` leaves the module's memory. V8 would load all of it for each vector, only to spill
        // it.
#pragma GCC unroll 3
#endif
    for (size_t k = 1; k < count; k++) {
        const float *other = palette + (size_t)bones[k] * MATRIX;
#pragma GCC unroll 12
        for (size_t e = 0; e < MATRIX; e++)
            held->element[k][e] = splat(other[e] - first[e]);
    }
}

INLINE vfloat blend_element(const held_bones *held, size_t count, const vfloat *weights, size_t e)
{
    vfloat sum = held->element[0][e];
#pragma GCC unroll 3
    for (size_t k = 1; k < count; k++)
        sum = sum + weights[k] * held->element[k][e];
    return sum;
}

INLINE vvec3 blend_column(const held_bones *held, size_t count, const vfloat *weights, size_t c)
{
    return (vvec3){blend_element(held, count, weights, 3 * c), blend_element(held, count, weights, 3 * c + 1),
                   blend_element(held, count, weights, 3 * c + 2)};
}

// The cofactor matrix has the columns y × z, z × x and x × y; two of them share a product.
INLINE vvec3 turn_normal(vvec3 x, vvec3 y, vvec3 z, vvec3 normal)
{
    const vvec3 xy = cross3(x, y);
    const vuint mirrored = bits_of(dot3(xy, z)) & 0x80000000U;
    const vvec3 side = subtract3(scale3(y, normal.x), scale3(x, normal.y));
    const vvec3 turned = add3(cross3(side, z), scale3(xy, normal.z));
    return (vvec3){from_bits(bits_of(turned.x) ^ mirrored), from_bits(bits_of(turned.y) ^ mirrored),
                   from_bits(bits_of(turned.z) ^ mirrored)};
}

INLINE void transform(const mk_skin_task *task, size_t i, const vvec3 column[4], skin_outputs outputs)
{
    const vvec3 x = column[0];
    const vvec3 y = column[1];
    const vvec3 z = column[2];
    store3(&task->out.position, i, add3(turn(x, y, z, load3(&task->in.position, i)), column[3]));
    if (outputs >= WITH_NORMALS)
        store3(&task->out.normal, i, turn_normal(x, y, z, load3(&task->in.normal, i)));
    if (outputs >= WITH_TANGENTS)
        store3(&task->out.tangent, i, turn(x, y, z, load3(&task->in.tangent, i)));
}

// `count` and `outputs` are constants at every call, so each use compiles to straight code.
INLINE void skin_few(const mk_skin_task *task, mk_skin_run run, size_t first, size_t count,
                     skin_outputs outputs)
{
    held_bones held;
    hold_bones(&held, task->palette, run.bones, count);
    for (size_t i = 0; i < run.vertex_count; i += LANES) {
        vfloat weights[HELD_BONES];
#pragma GCC unroll 3
        for (size_t k = 1; k < count; k++)
            weights[k] = load(run.weights + (k - 1) * run.vertex_count + i);
        const vvec3 column[4] = {
            blend_column(&held, count, weights, 0), blend_column(&held, count, weights, 1),
            blend_column(&held, count, weights, 2), blend_column(&held, count, weights, 3)};
        transform(task, first + i, column, outputs);
    }
}

INLINE vvec3 splat_column(const float *matrix, size_t c)
{
    return (vvec3){splat(matrix[3 * c]), splat(matrix[3 * c + 1]), splat(matrix[3 * c + 2])};
}

INLINE void skin_many(const mk_skin_task *task, mk_skin_run run, size_t first, skin_outputs outputs)
{
    const float *base = task->palette + (size_t)run.bones[0] * MATRIX;
    for (size_t i = 0; i < run.vertex_count; i += LANES) {
        vvec3 column[4] = {splat_column(base, 0), splat_column(base, 1), splat_column(base, 2),
                           splat_column(base, 3)};
        for (size_t k = 1; k < run.bone_count; k++) {
            const float *other = task->palette + (size_t)run.bones[k] * MATRIX;
            const vfloat weight = load(run.weights + (k - 1) * run.vertex_count + i);
#pragma GCC unroll 4
            for (size_t c = 0; c < 4; c++) {
                const vvec3 difference = subtract3(splat_column(other, c), splat_column(base, c));
                column[c] = add3(column[c], scale3(difference, weight));
            }
        }
        transform(task, first + i, column, outputs);
    }
}

INLINE void skin_runs(const mk_skin_task *shared, skin_outputs outputs)
{
    const mk_skin_task task = *shared; // a copy that the stores cannot alias
    size_t first = 0;
    for (size_t r = 0; r < task.run_count; r++) {
        const mk_skin_run run = task.runs[r];
        switch (run.bone_count) {
        case 1:
            skin_few(&task, run, first, 1, outputs);
            break;
        case 2:
            skin_few(&task, run, first, 2, outputs);
            break;
        case 3:
            skin_few(&task, run, first, 3, outputs);
            break;
        case 4:
            skin_few(&task, run, first, 4, outputs);
            break;
        default:
            skin_many(&task, run, first, outputs);
        }
        first += run.vertex_count;
    }
}

KERNEL void skin(const mk_skin_task *task)
{
    if (task->out.tangent.axis[0]) {
        skin_runs(task, WITH_TANGENTS);
    } else if (task->out.normal.axis[0]) {
        skin_runs(task, WITH_NORMALS);
    } else {
        skin_runs(task, POSITIONS);
    }
}

KERNEL void morph(mk_planes values, const mk_morph_blocks *blocks, float weight)
{
    const vfloat factor = splat(weight);
    const float *deltas = blocks->deltas;
    for (size_t b = 0; b < blocks->count; b++) {
        const size_t first = blocks->first_vertex[b];
#pragma GCC unroll 3
        for (size_t axis = 0; axis < 3; axis++, deltas += MK_MORPH_BLOCK) {
            float *row = values.axis[axis] + first;
#pragma GCC unroll 4
            for (size_t i = 0; i < MK_MORPH_BLOCK; i += LANES)
                store(row + i, load(row + i) + factor * load(deltas + i));
        }
    }
}

KERNEL void normalize(mk_planes vectors, mk_planes fallback, size_t count)
{
    for (size_t i = 0; i < count; i += LANES) {
        const vvec3 vector = load3(&vectors, i);
        const vfloat squared = dot3(vector, vector);
        vvec3 unit = scale3(vector, splat(1.0f) / square_root(squared));
        const vuint usable = is_less(splat(FLT_MIN), squared) & is_less(squared, splat(FLT_MAX));
        if (!all_set(usable)) {
            const vvec3 other = load3(&fallback, i);
            unit = choose3(usable, unit, other);
        }
        store3(&vectors, i, unit);
    }
}

#endif
