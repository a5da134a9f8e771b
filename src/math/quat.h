// Rotations. mk_quat_mul and mk_quat_from_axis_angle are public.
#ifndef MK_MATH_QUAT_H
#define MK_MATH_QUAT_H

#include "math/vector.h"

#define MK_QUAT_IDENTITY ((mk_quat){0, 0, 0, 1})

// The first letter turns first.
typedef enum mk_euler_order {
    MK_XYZ,
    MK_XZY,
    MK_YZX,
    MK_YXZ,
    MK_ZXY,
    MK_ZYX
} mk_euler_order;

static inline mk_quat mk_quat_conjugate(mk_quat q)
{
    return (mk_quat){-q.x, -q.y, -q.z, q.w};
}

static inline mk_quat mk_quat_scale(mk_quat q, float s)
{
    return (mk_quat){q.x * s, q.y * s, q.z * s, q.w * s};
}

// a + b * s
static inline mk_quat mk_quat_add_scaled(mk_quat a, mk_quat b, float s)
{
    return (mk_quat){a.x + b.x * s, a.y + b.y * s, a.z + b.z * s, a.w + b.w * s};
}

static inline float mk_quat_dot(mk_quat a, mk_quat b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w;
}

static inline mk_vec3 mk_rotate(mk_quat q, mk_vec3 v)
{
    mk_vec3 axis = mk_v3(q.x, q.y, q.z);
    mk_vec3 twice = mk_scale(mk_cross(axis, v), 2);
    return mk_add(mk_add_scaled(v, twice, q.w), mk_cross(axis, twice));
}

// Zero becomes the identity.
mk_quat mk_quat_divided_by_length(mk_quat q);

// Likewise. Most are unit already, to within the rounding of their own square.
static inline mk_quat mk_quat_normalise(mk_quat q)
{
    return fabsf(mk_quat_dot(q, q) - 1) <= FLT_EPSILON ? q : mk_quat_divided_by_length(q);
}

// The short way round; `t` may lie outside 0 to 1.
mk_quat mk_quat_slerp(mk_quat a, mk_quat b, float t);
// The angle from one rotation to the other, in radians, accurate also when it is tiny.
float mk_quat_angle_between(mk_quat a, mk_quat b);
// The least rotation that takes one direction to the other.
mk_quat mk_quat_between(mk_vec3 from, mk_vec3 to);
// From the columns of a rotation matrix.
mk_quat mk_quat_from_axes(mk_vec3 x, mk_vec3 y, mk_vec3 z);

// `degrees` holds the angles about X, Y and Z, whatever the order.
mk_quat mk_quat_from_euler(mk_vec3 degrees, mk_euler_order order);
mk_vec3 mk_quat_to_euler(mk_quat q, mk_euler_order order);

#endif
