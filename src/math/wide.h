// Vectors of doubles, for sums of numbers that are far from the origin.
#ifndef MK_MATH_WIDE_H
#define MK_MATH_WIDE_H

#include "math/vector.h"

typedef struct mk_wide {
    double x, y, z;
} mk_wide;

static inline mk_wide mk_widen(mk_vec3 a)
{
    return (mk_wide){a.x, a.y, a.z};
}

static inline mk_vec3 mk_narrow(mk_wide a)
{
    return mk_v3((float)a.x, (float)a.y, (float)a.z);
}

// a + b * s
static inline mk_wide mk_wide_add_scaled(mk_wide a, mk_wide b, double s)
{
    return (mk_wide){a.x + b.x * s, a.y + b.y * s, a.z + b.z * s};
}

static inline double mk_wide_dot(mk_wide a, mk_wide b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

#endif
