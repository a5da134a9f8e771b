// The bones' half of the fit: each in turn takes the rigid transform that best explains what the others
// leave.
//
// With the weights held, every frame is its own problem. For one bone, each of its points asks to be moved by
// its residual. The best rotation is the one nearest to the weighted covariance of those wanted places with
// the rest positions (the Procrustes problem), and the translation then makes their centroids meet. The
// residuals are updated before the next bone, as in Gauss-Seidel iteration.
#ifndef MK_KERNEL_FIT_BONE_LOOPS_H
#define MK_KERNEL_FIT_BONE_LOOPS_H

#include "kernel/fit_lanes.h"

// Neighbouring bones share their points, so plain steps creep. Overshooting gets there in fewer. Much more
// would turn a small bone over in some frames, and ruin the times between.
#define OVERSHOOT 1.15f
enum {
    ROTATION_STEPS = 2
};

typedef struct vquat {
    vvec3 axis;
    vfloat w;
} vquat;

INLINE vmatrix matrix_of(vquat q)
{
    const vvec3 a = q.axis, twice = add3(a, a), w = scale3(twice, q.w);
    const vfloat one = splat(1.0f), xx = twice.x * a.x, yy = twice.y * a.y, zz = twice.z * a.z;
    const vfloat xy = twice.x * a.y, xz = twice.x * a.z, yz = twice.y * a.z;
    return (vmatrix){{one - (yy + zz), xy + w.z, xz - w.y},
                     {xy - w.z, one - (xx + zz), yz + w.x},
                     {xz + w.y, yz - w.x, one - (xx + yy)}};
}

// Solves (shift - form) * v = gradient, for a symmetric form. Returns where that matrix is positive definite.
INLINE vuint solve_shifted(const vmatrix *form, vfloat shift, vvec3 gradient, vvec3 *v)
{
    vmatrix m = *form;
    m.x.x = m.x.x - shift;
    m.y.y = m.y.y - shift;
    m.z.z = m.z.z - shift;
    const vmatrix cofactors = {cross3(m.y, m.z), cross3(m.z, m.x), cross3(m.x, m.y)};
    const vfloat determinant = dot3(m.x, cofactors.x), zero = splat(0.0f);
    *v = scale3(apply(&cofactors, gradient), splat(-1.0f) / determinant);
    return is_less(m.x.x, zero) & is_less(zero, cofactors.z.z) & is_less(determinant, zero);
}

// Towards the rotation nearest to `m`, whose squared elements sum to 1. In the quaternion (v, 1) of the step,
// the match is a quadratic form (Horn, 1987), and this is one inverse iteration on it. Shifted by the present
// match, it is Newton's method. Where that would not climb, the shift is more than any match can be, and a
// nudge gets it off a saddle.
INLINE vquat turn_towards(vquat q, const vmatrix *m)
{
    const vmatrix r = matrix_of(q);
    vmatrix p = {scale3(m->x, r.x.x), scale3(m->x, r.x.y), scale3(m->x, r.x.z)};
    add_product(&p, m->y, r.y);
    add_product(&p, m->z, r.z);
    const vfloat match = p.x.x + p.y.y + p.z.z, xy = p.x.y + p.y.x, xz = p.x.z + p.z.x, yz = p.y.z + p.z.y;
    const vmatrix form = {
        {p.x.x + p.x.x - match, xy, xz}, {xy, p.y.y + p.y.y - match, yz}, {xz, yz, p.z.z + p.z.z - match}};
    const vvec3 gradient = {p.y.z - p.z.y, p.z.x - p.x.z, p.x.y - p.y.x};
    vvec3 v, cautious;
    const vuint climbs = solve_shifted(&form, match + splat(1e-4f), gradient, &v);
    if (!all_set(climbs)) {
        solve_shifted(&form, splat(1.75f), add3(gradient, splat3(mk_v3(0.02f, 0.013f, 0.007f))), &cautious);
        v = choose3(climbs, v, cautious);
    }
    const vvec3 axis = add3(add3(q.axis, scale3(v, q.w)), cross3(v, q.axis));
    const vfloat w = q.w - dot3(v, q.axis), unit = splat(1.0f) / square_root(dot3(axis, axis) + w * w);
    return (vquat){scale3(axis, unit), w * unit};
}

// It stays as it was where `m` says nothing.
INLINE vquat nearest_rotation(vquat from, vmatrix m)
{
    const vfloat unit = splat(1.0f) / square_root(dot3(m.x, m.x) + dot3(m.y, m.y) + dot3(m.z, m.z));
    m = (vmatrix){scale3(m.x, unit), scale3(m.y, unit), scale3(m.z, unit)};
    vquat q = from;
    for (int step = 0; step < ROTATION_STEPS; step++)
        q = turn_towards(q, &m);
    const vuint usable = is_less(splat(0.5f), dot3(q.axis, q.axis) + q.w * q.w) & is_less(splat(0.0f), unit);
    return (vquat){choose3(usable, q.axis, from.axis), choose(usable, q.w, from.w)};
}

// One block's frames from `lane` on, as many as a vector holds.
typedef struct bone_solver {
    const mk_fit_state *fit;
    const mk_fit_scratch *scratch;
    mk_fit_sample *samples;
    uint32_t block;
    size_t lane;
} bone_solver;

KERNEL void find_residuals(const bone_solver *s)
{
    const mk_fit_state *fit = s->fit;
    for (uint32_t p = 0; p < fit->point_count; p++) {
        const mk_fit_point *point = &fit->points[p];
        const vvec3 rest = splat3(point->rest);
        vvec3 residual = load_vector(&s->samples[p].position, s->lane);
        for (uint32_t i = 0; i < point->count; i++) {
            const vvec3 moved = move_by(mk_fit_bone_at(fit, s->block, point->bones[i]), s->lane, rest);
            residual = subtract3(residual, scale3(moved, splat(point->weights[i])));
        }
        store_vector(&s->scratch->residuals[p], s->lane, residual);
    }
}

// The normals' part of a bone's covariance, which no sweep changes.
KERNEL void find_normal_moments(const bone_solver *s, uint32_t bone)
{
    const mk_fit_state *fit = s->fit;
    const mk_fit_vector *normals = fit->normals + mk_fit_sample_index(fit, s->block, 0);
    vmatrix sum = zero_matrix();
    for (uint32_t i = fit->member_starts[bone]; i < fit->member_starts[bone + 1]; i++) {
        const mk_fit_member member = fit->members[i];
        add_product(&sum, load_vector(&normals[member.point], s->lane),
                    splat3(mk_scale(fit->points[member.point].normal, member.weight * fit->normal_weight)));
    }
    store_matrix(s->scratch->normal_moments + 3 * (size_t)bone, s->lane, &sum);
}

// Weighted sums over a bone's members: of their rest offsets from its centre, of the offsets from its moved
// centre that they ask of it, and of the products of the two.
typedef struct moments {
    vfloat mass;
    vvec3 rest, wanted;
    vmatrix products;
} moments;

INLINE moments gather_moments(const bone_solver *s, uint32_t bone, const vmatrix *rotation)
{
    const mk_fit_state *fit = s->fit;
    const vvec3 zero = splat3(mk_v3(0, 0, 0));
    moments sums = {zero.x, zero, zero, load_matrix(s->scratch->normal_moments + 3 * (size_t)bone, s->lane)};
    for (uint32_t i = fit->member_starts[bone]; i < fit->member_starts[bone + 1]; i++) {
        const mk_fit_member member = fit->members[i];
        const vvec3 rest = splat3(mk_sub(fit->points[member.point].rest, fit->centres[bone]));
        const vfloat weight = load(s->samples[member.point].importance + s->lane) * splat(member.weight);
        const vfloat mass = weight * splat(member.weight);
        const vvec3 share = scale3(rest, mass),
                    residual = load_vector(&s->scratch->residuals[member.point], s->lane);
        const vvec3 wanted = add3(scale3(residual, weight * splat(OVERSHOOT)), apply(rotation, share));
        sums.mass = sums.mass + mass;
        sums.rest = add3(sums.rest, share);
        sums.wanted = add3(sums.wanted, wanted);
        add_product(&sums.products, wanted, rest);
    }
    return sums;
}

KERNEL void solve_bone(const bone_solver *s, uint32_t index)
{
    const mk_fit_state *fit = s->fit;
    const size_t lane = s->lane;
    mk_fit_bone *bone = mk_fit_bone_at(fit, s->block, index);
    const vmatrix before = load_matrix(bone->columns, lane);
    moments sums = gather_moments(s, index, &before);
    const vfloat share = choose(is_less(splat(1e-6f), sums.mass), splat(1.0f) / sums.mass, splat(0.0f));
    const vvec3 centre = splat3(fit->centres[index]), rest = scale3(sums.rest, share);
    add_product(&sums.products, scale3(sums.wanted, splat(-1.0f)), rest);
    const vquat q =
        nearest_rotation((vquat){load_vector(&bone->axis, lane), load(bone->w + lane)}, sums.products);
    const vmatrix after = matrix_of(q);
    const vmatrix change = {subtract3(after.x, before.x), subtract3(after.y, before.y),
                            subtract3(after.z, before.z)};
    const vvec3 shift =
        subtract3(subtract3(scale3(sums.wanted, share), apply(&after, rest)), apply(&change, centre));
    store_matrix(bone->columns, lane, &after);
    store_vector(&bone->translation, lane, add3(load_vector(&bone->translation, lane), shift));
    store_vector(&bone->axis, lane, q.axis);
    store(bone->w + lane, q.w);
    mk_fit_vector *residuals = s->scratch->residuals;
    for (uint32_t i = fit->member_starts[index], end = fit->member_starts[index + 1]; i < end; i++) {
        const mk_fit_member member = fit->members[i];
        const vvec3 moved = add3(apply(&change, splat3(fit->points[member.point].rest)), shift);
        store_vector(
            &residuals[member.point], lane,
            subtract3(load_vector(&residuals[member.point], lane), scale3(moved, splat(member.weight))));
    }
}

// Samples far above the mean error come to count for more; gradually, or they would take turns at being
// worst.
KERNEL void reweigh(const bone_solver *s)
{
    const vfloat usual = splat(3 * s->fit->mean_square);
    for (uint32_t p = 0; p < s->fit->point_count; p++) {
        float *at = s->samples[p].importance + s->lane;
        const vvec3 residual = load_vector(&s->scratch->residuals[p], s->lane);
        const vfloat square = dot3(residual, residual), excess = square / (square * splat(0.1f) + usual);
        const vfloat wanted = splat(1.0f) + splat(4.0f) * excess * excess, importance = load(at);
        store(at, importance + (wanted - importance) * splat(0.15f));
    }
}

KERNEL void fit_bones(const mk_fit_state *fit, uint32_t block, uint32_t sweeps, const mk_fit_scratch *scratch)
{
    bone_solver s = {fit, scratch, fit->samples + mk_fit_sample_index(fit, block, 0), block, 0};
    for (; s.lane < MK_FIT_BLOCK; s.lane += LANES) {
        for (uint32_t bone = 0; bone < fit->bone_count; bone++)
            find_normal_moments(&s, bone);
        find_residuals(&s);
        for (uint32_t sweep = 0; sweep < sweeps; sweep++) {
            for (uint32_t bone = 0; bone < fit->bone_count; bone++)
                solve_bone(&s, bone);
            if (fit->mean_square > FLT_MIN)
                reweigh(&s);
        }
    }
}

#endif
