// The sums over a point's frames from which bake/fit/points.c chooses its bones, weights and rest position.
#ifndef MK_KERNEL_FIT_POINT_LOOPS_H
#define MK_KERNEL_FIT_POINT_LOOPS_H

#include "kernel/fit_lanes.h"

typedef float fit_row[MK_FIT_BLOCK];

INLINE float sum_of_row(const fit_row row)
{
    float quarters[4];
    for (size_t i = 0; i < 4; i++)
        quarters[i] = (row[i] + row[i + 8]) + (row[i + 4] + row[i + 12]);
    return (quarters[0] + quarters[2]) + (quarters[1] + quarters[3]);
}

INLINE mk_vec3 sum_of_rows(const mk_fit_vector *rows)
{
    return mk_v3(sum_of_row(rows->x), sum_of_row(rows->y), sum_of_row(rows->z));
}

KERNEL void fit_probe(const mk_fit_state *fit, uint32_t point, uint32_t block, float *errors)
{
    const mk_fit_sample *sample = &fit->samples[mk_fit_sample_index(fit, block, point)];
    const vvec3 rest = splat3(fit->points[point].rest);
    for (uint32_t bone = 0; bone < fit->bone_count; bone++) {
        fit_row squares;
        for (size_t lane = 0; lane < MK_FIT_BLOCK; lane += LANES) {
            const vvec3 miss = subtract3(move_by(mk_fit_bone_at(fit, block, bone), lane, rest),
                                         load_vector(&sample->position, lane));
            store(squares + lane, dot3(miss, miss));
        }
        errors[bone] = sum_of_row(squares);
    }
}

INLINE void sum_products(const mk_fit_state *fit, uint32_t point, const uint32_t *bones, uint32_t count,
                         mk_fit_gram gram)
{
    _Alignas(sizeof(fit_row)) fit_row sums[MK_FIT_CANDIDATES * (MK_FIT_CANDIDATES + 1) / 2];
    const vvec3 rest = splat3(fit->points[point].rest);
    for (size_t lane = 0; lane < MK_FIT_BLOCK; lane += LANES) {
        for (size_t pair = 0; pair < count * (count + 1) / 2; pair++)
            store(sums[pair] + lane, splat(0.0f));
        for (uint32_t block = 0; block < fit->block_count; block++) {
            const mk_fit_sample *sample = &fit->samples[mk_fit_sample_index(fit, block, point)];
            const vvec3 position = load_vector(&sample->position, lane);
            vvec3 misses[MK_FIT_CANDIDATES];
#pragma GCC unroll 8
            for (size_t i = 0, pair = 0; i < count; i++) {
                misses[i] = subtract3(move_by(mk_fit_bone_at(fit, block, bones[i]), lane, rest), position);
                const vvec3 weighted = scale3(misses[i], load(sample->importance + lane));
#pragma GCC unroll 8
                for (size_t j = 0; j <= i; j++, pair++)
                    store(sums[pair] + lane, load(sums[pair] + lane) + dot3(weighted, misses[j]));
            }
        }
    }
    for (size_t i = 0, pair = 0; i < count; i++)
        for (size_t j = 0; j <= i; j++, pair++)
            gram[i][j] = gram[j][i] = sum_of_row(sums[pair]);
}

// A point's blocks lie too far apart for the processor to see what comes next.
INLINE void prefetch_point(const mk_fit_state *fit, uint32_t point)
{
    for (uint32_t block = 0; point < fit->point_count && block < fit->block_count; block++) {
        const size_t at = mk_fit_sample_index(fit, block, point);
        for (size_t offset = 0; offset < sizeof(mk_fit_sample); offset += sizeof(fit_row))
            __builtin_prefetch((const char *)&fit->samples[at] + offset);
        for (size_t offset = 0; offset < sizeof(mk_fit_vector); offset += sizeof(fit_row))
            __builtin_prefetch((const char *)&fit->normals[at] + offset);
    }
}

// With a constant count, the usual one compiles to straight code.
KERNEL void fit_gram(const mk_fit_state *fit, uint32_t point, const uint32_t *bones, uint32_t count,
                     mk_fit_gram gram)
{
    prefetch_point(fit, point + 1);
    if (count == MK_FIT_CANDIDATES)
        sum_products(fit, point, bones, MK_FIT_CANDIDATES, gram);
    else
        sum_products(fit, point, bones, count, gram);
}

INLINE vvec3 apply_transposed(const vmatrix *m, vvec3 v)
{
    return (vvec3){dot3(m->x, v), dot3(m->y, v), dot3(m->z, v)};
}

// Returns the translation.
INLINE vvec3 blend_bones(const mk_fit_state *fit, const mk_fit_point *point, uint32_t block, size_t lane,
                         vmatrix *sum)
{
    *sum = zero_matrix();
    vvec3 translation = sum->x;
    for (uint32_t i = 0; i < point->count; i++) {
        const mk_fit_bone *bone = mk_fit_bone_at(fit, block, point->bones[i]);
        const vmatrix m = load_matrix(bone->columns, lane);
        const vfloat weight = splat(point->weights[i]);
        *sum = (vmatrix){add3(sum->x, scale3(m.x, weight)), add3(sum->y, scale3(m.y, weight)),
                         add3(sum->z, scale3(m.z, weight))};
        translation = add3(translation, scale3(load_vector(&bone->translation, lane), weight));
    }
    return translation;
}

KERNEL mk_fit_sums fit_rest(const mk_fit_state *fit, uint32_t index)
{
    const mk_fit_point *point = &fit->points[index];
    mk_fit_vector residuals, normals;
    fit_row importances, squares;
    vfloat largest = splat(0.0f);
    for (size_t lane = 0; lane < MK_FIT_BLOCK; lane += LANES) {
        vvec3 residual = splat3(mk_v3(0, 0, 0)), normal = residual;
        vfloat importance = residual.x, square = importance;
        for (uint32_t block = 0; block < fit->block_count; block++) {
            const size_t at = mk_fit_sample_index(fit, block, index);
            vmatrix m;
            const vvec3 translation = blend_bones(fit, point, block, lane, &m);
            const vvec3 miss = subtract3(load_vector(&fit->samples[at].position, lane),
                                         add3(apply(&m, splat3(point->rest)), translation));
            const vfloat weight = load(fit->samples[at].importance + lane);
            residual = add3(residual, apply_transposed(&m, scale3(miss, weight)));
            normal = add3(normal, apply_transposed(&m, load_vector(&fit->normals[at], lane)));
            importance = importance + weight;
            square = square + dot3(miss, miss);
            largest = greater(dot3(miss, miss), largest);
        }
        store_vector(&residuals, lane, residual);
        store_vector(&normals, lane, normal);
        store(importances + lane, importance);
        store(squares + lane, square);
    }
    return (mk_fit_sums){sum_of_rows(&residuals), sum_of_rows(&normals), sum_of_row(importances),
                         sum_of_row(squares), largest_lane(largest)};
}

#endif
