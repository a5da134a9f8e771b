// What the loops of bone fitting are written in, beyond lanes.h.
#ifndef MK_KERNEL_FIT_LANES_H
#define MK_KERNEL_FIT_LANES_H

#include "kernel/lanes.h"

// Columns.
typedef struct vmatrix {
    vvec3 x, y, z;
} vmatrix;

INLINE vvec3 splat3(mk_vec3 value)
{
    return (vvec3){splat(value.x), splat(value.y), splat(value.z)};
}

INLINE vmatrix zero_matrix(void)
{
    const vvec3 zero = splat3(mk_v3(0, 0, 0));
    return (vmatrix){zero, zero, zero};
}

INLINE vvec3 load_vector(const mk_fit_vector *from, size_t lane)
{
    return (vvec3){load(from->x + lane), load(from->y + lane), load(from->z + lane)};
}

INLINE void store_vector(mk_fit_vector *to, size_t lane, vvec3 value)
{
    store(to->x + lane, value.x);
    store(to->y + lane, value.y);
    store(to->z + lane, value.z);
}

INLINE vmatrix load_matrix(const mk_fit_vector columns[3], size_t lane)
{
    return (vmatrix){load_vector(&columns[0], lane), load_vector(&columns[1], lane),
                     load_vector(&columns[2], lane)};
}

INLINE void store_matrix(mk_fit_vector columns[3], size_t lane, const vmatrix *m)
{
    store_vector(&columns[0], lane, m->x);
    store_vector(&columns[1], lane, m->y);
    store_vector(&columns[2], lane, m->z);
}

INLINE vvec3 apply(const vmatrix *m, vvec3 v)
{
    return turn(m->x, m->y, m->z, v);
}

// sum += a * transpose(b)
INLINE void add_product(vmatrix *sum, vvec3 a, vvec3 b)
{
    *sum =
        (vmatrix){add3(sum->x, scale3(a, b.x)), add3(sum->y, scale3(a, b.y)), add3(sum->z, scale3(a, b.z))};
}

INLINE vvec3 move_by(const mk_fit_bone *bone, size_t lane, vvec3 point)
{
    const vmatrix rotation = load_matrix(bone->columns, lane);
    return add3(apply(&rotation, point), load_vector(&bone->translation, lane));
}

#endif
