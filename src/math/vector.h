// Vectors and boxes.
#ifndef MK_MATH_VECTOR_H
#define MK_MATH_VECTOR_H

#include "math/elementary.h"

#include <meshkiln/math.h>

#include <float.h>
#include <math.h>

#define MK_RADIANS_PER_DEGREE (MK_PI / 180)

static inline mk_vec3 mk_v3(float x, float y, float z)
{
    return (mk_vec3){x, y, z};
}

static inline mk_vec3 mk_add(mk_vec3 a, mk_vec3 b)
{
    return mk_v3(a.x + b.x, a.y + b.y, a.z + b.z);
}

static inline mk_vec3 mk_sub(mk_vec3 a, mk_vec3 b)
{
    return mk_v3(a.x - b.x, a.y - b.y, a.z - b.z);
}

static inline mk_vec3 mk_mul(mk_vec3 a, mk_vec3 b)
{
    return mk_v3(a.x * b.x, a.y * b.y, a.z * b.z);
}

static inline mk_vec3 mk_scale(mk_vec3 a, float s)
{
    return mk_v3(a.x * s, a.y * s, a.z * s);
}

// a + b * s
static inline mk_vec3 mk_add_scaled(mk_vec3 a, mk_vec3 b, float s)
{
    return mk_add(a, mk_scale(b, s));
}

// Exact at both ends.
static inline mk_vec3 mk_lerp(mk_vec3 a, mk_vec3 b, float t)
{
    return mk_add_scaled(mk_scale(a, 1 - t), b, t);
}

static inline float mk_dot(mk_vec3 a, mk_vec3 b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline mk_vec3 mk_cross(mk_vec3 a, mk_vec3 b)
{
    return mk_v3(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x);
}

static inline float mk_length(mk_vec3 a)
{
    return sqrtf(mk_dot(a, a));
}

static inline float mk_distance(mk_vec3 a, mk_vec3 b)
{
    return mk_length(mk_sub(a, b));
}

// In double, so that the cross products of tiny or huge triangles still have a direction.
static inline mk_vec3 mk_normalise_or(mk_vec3 a, mk_vec3 fallback)
{
    double length = sqrt((double)a.x * a.x + (double)a.y * a.y + (double)a.z * a.z);
    if (!(length > 0 && length <= DBL_MAX))
        return fallback;
    double inverse = 1 / length;
    return mk_v3((float)(a.x * inverse), (float)(a.y * inverse), (float)(a.z * inverse));
}

// A vector with no direction becomes +Y.
static inline mk_vec3 mk_normalise(mk_vec3 a)
{
    return mk_normalise_or(a, mk_v3(0, 1, 0));
}

// The part of `a` that is square to a direction of unit length.
static inline mk_vec3 mk_across(mk_vec3 a, mk_vec3 direction)
{
    return mk_add_scaled(a, direction, -mk_dot(direction, a));
}

static inline bool mk_is_finite(mk_vec3 a)
{
    return isfinite(a.x) && isfinite(a.y) && isfinite(a.z);
}

static inline bool mk_equal(mk_vec3 a, mk_vec3 b)
{
    return a.x == b.x && a.y == b.y && a.z == b.z;
}

static inline float mk_axis(mk_vec3 a, unsigned axis)
{
    return axis == 0 ? a.x : axis == 1 ? a.y : a.z;
}

static inline mk_vec4 mk_v4(mk_vec3 xyz, float w)
{
    return (mk_vec4){xyz.x, xyz.y, xyz.z, w};
}

static inline mk_vec3 mk_xyz(mk_vec4 a)
{
    return mk_v3(a.x, a.y, a.z);
}

static inline mk_box mk_box_empty(void)
{
    return (mk_box){{FLT_MAX, FLT_MAX, FLT_MAX}, {-FLT_MAX, -FLT_MAX, -FLT_MAX}};
}

static inline bool mk_box_is_empty(mk_box box)
{
    return box.min.x > box.max.x || box.min.y > box.max.y || box.min.z > box.max.z;
}

static inline mk_box mk_box_union(mk_box a, mk_box b)
{
    return (mk_box){{b.min.x < a.min.x ? b.min.x : a.min.x, b.min.y < a.min.y ? b.min.y : a.min.y,
                     b.min.z < a.min.z ? b.min.z : a.min.z},
                    {b.max.x > a.max.x ? b.max.x : a.max.x, b.max.y > a.max.y ? b.max.y : a.max.y,
                     b.max.z > a.max.z ? b.max.z : a.max.z}};
}

static inline mk_box mk_box_include(mk_box box, mk_vec3 point)
{
    return mk_box_union(box, (mk_box){point, point});
}

static inline mk_box mk_box_of_points(const mk_vec3 *points, size_t count)
{
    mk_box box = mk_box_empty();
    for (size_t i = 0; i < count; i++)
        box = mk_box_include(box, points[i]);
    return box;
}

// Each of the low three bits picks min or max on one axis.
static inline mk_vec3 mk_box_corner(mk_box box, unsigned corner)
{
    return mk_v3(corner & 1 ? box.max.x : box.min.x, corner & 2 ? box.max.y : box.min.y,
                 corner & 4 ? box.max.z : box.min.z);
}

static inline mk_vec3 mk_box_centre(mk_box box)
{
    return mk_lerp(box.min, box.max, 0.5f);
}

static inline float mk_box_diagonal(mk_box box)
{
    return mk_box_is_empty(box) ? 0 : mk_distance(box.min, box.max);
}

#endif
