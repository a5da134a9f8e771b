#include "math/quat.h"

static const unsigned euler_axes[6][3] = {{0, 1, 2}, {0, 2, 1}, {1, 2, 0}, {1, 0, 2}, {2, 0, 1}, {2, 1, 0}};

mk_quat mk_quat_from_axis_angle(mk_vec3 axis, float radians)
{
    mk_vec3 part = mk_scale(mk_normalise(axis), (float)mk_sin(radians / 2.0));
    return (mk_quat){part.x, part.y, part.z, (float)mk_cos(radians / 2.0)};
}

mk_quat mk_quat_mul(mk_quat a, mk_quat b)
{
    return (mk_quat){
        a.w * b.x + a.x * b.w + a.y * b.z - a.z * b.y, a.w * b.y - a.x * b.z + a.y * b.w + a.z * b.x,
        a.w * b.z + a.x * b.y - a.y * b.x + a.z * b.w, a.w * b.w - a.x * b.x - a.y * b.y - a.z * b.z};
}

static double length_of(mk_quat q)
{
    return sqrt((double)q.x * q.x + (double)q.y * q.y + (double)q.z * q.z + (double)q.w * q.w);
}

mk_quat mk_quat_divided_by_length(mk_quat q)
{
    double length = length_of(q);
    if (!(length > 0 && length <= DBL_MAX))
        return MK_QUAT_IDENTITY;
    double inverse = 1 / length;
    return (mk_quat){(float)(q.x * inverse), (float)(q.y * inverse), (float)(q.z * inverse),
                     (float)(q.w * inverse)};
}

// The angle between two unit quaternions as 4D vectors. The arc cosine of their dot loses small ones.
static double arc_between(mk_quat a, mk_quat b)
{
    return 2 * mk_atan2(length_of(mk_quat_add_scaled(a, b, -1)), length_of(mk_quat_add_scaled(a, b, 1)));
}

static mk_quat on_same_side(mk_quat a, mk_quat b)
{
    return mk_quat_dot(a, b) < 0 ? mk_quat_scale(b, -1) : b;
}

// sin(t * arc) / sin(arc), as a series in cos(arc) - 1 (Eberly, 2011). Up to an arc of 25 degrees and a `t`
// of 1, these terms give all of a float's digits.
static float short_arc_weight(float t, float cosine_less_one)
{
    float square = t * t, x = cosine_less_one;
    float tail = 1 + x * (square - 16) * (1 / 36.0f) * (1 + x * (square - 25) * (1 / 55.0f));
    tail = 1 + x * (square - 4) * (1 / 10.0f) * (1 + x * (square - 9) * (1 / 21.0f) * tail);
    return t + t * x * (square - 1) * (1 / 3.0f) * tail;
}

mk_quat mk_quat_slerp(mk_quat a, mk_quat b, float t)
{
    a = mk_quat_normalise(a);
    b = on_same_side(a, mk_quat_normalise(b));
    float x = mk_quat_dot(a, b) - 1;
    if (x > -0.09f && t >= 0 && t <= 1)
        return mk_quat_normalise(
            mk_quat_add_scaled(mk_quat_scale(a, short_arc_weight(1 - t, x)), b, short_arc_weight(t, x)));
    // Below about half a degree, the chord is the arc to within a float's precision.
    if (mk_quat_dot(a, b) > 0.99999f)
        return mk_quat_normalise(mk_quat_add_scaled(mk_quat_scale(a, 1 - t), b, t));
    float arc = mk_acosf(mk_quat_dot(a, b));
    return mk_quat_normalise(
        mk_quat_add_scaled(mk_quat_scale(a, mk_sinf((1 - t) * arc)), b, mk_sinf(t * arc)));
}

float mk_quat_angle_between(mk_quat a, mk_quat b)
{
    return (float)(2 * arc_between(mk_quat_normalise(a), on_same_side(a, mk_quat_normalise(b))));
}

mk_quat mk_quat_between(mk_vec3 from, mk_vec3 to)
{
    from = mk_normalise(from);
    mk_vec3 halfway = mk_add(from, mk_normalise(to));
    if (mk_length(halfway) < 1e-5f)
        halfway = mk_cross(from, fabsf(from.y) < 0.9f ? mk_v3(0, 1, 0) : mk_v3(1, 0, 0));
    halfway = mk_normalise(halfway);
    mk_vec3 axis = mk_cross(from, halfway);
    return mk_quat_normalise((mk_quat){axis.x, axis.y, axis.z, mk_dot(from, halfway)});
}

mk_quat mk_quat_from_axes(mk_vec3 x, mk_vec3 y, mk_vec3 z)
{
    // Each form is the quaternion times one of its components: take one whose component is large.
    if (x.x + y.y + z.z > 0)
        return mk_quat_normalise((mk_quat){y.z - z.y, z.x - x.z, x.y - y.x, 1 + x.x + y.y + z.z});
    if (x.x >= y.y && x.x >= z.z)
        return mk_quat_normalise((mk_quat){1 + x.x - y.y - z.z, x.y + y.x, z.x + x.z, y.z - z.y});
    if (y.y >= z.z)
        return mk_quat_normalise((mk_quat){x.y + y.x, 1 - x.x + y.y - z.z, y.z + z.y, z.x - x.z});
    return mk_quat_normalise((mk_quat){z.x + x.z, y.z + z.y, 1 - x.x - y.y + z.z, x.y - y.x});
}

mk_quat mk_quat_from_euler(mk_vec3 degrees, mk_euler_order order)
{
    mk_quat q = MK_QUAT_IDENTITY;
    for (unsigned i = 0; i < 3; i++) {
        unsigned axis = euler_axes[order][i];
        double half = mk_axis(degrees, axis) * MK_RADIANS_PER_DEGREE / 2;
        if (half == 0)
            continue;
        float part[3] = {0};
        part[axis] = (float)mk_sin(half);
        q = mk_quat_mul((mk_quat){part[0], part[1], part[2], (float)mk_cos(half)}, q);
    }
    return q;
}

static float wrapped_degrees(double radians)
{
    return (float)(remainder(radians, 2 * MK_PI) / MK_RADIANS_PER_DEGREE);
}

// From the sum and difference of the outer angles, which stay well defined at gimbal lock.
mk_vec3 mk_quat_to_euler(mk_quat q, mk_euler_order order)
{
    const unsigned *axes = euler_axes[order];
    const double parts[3] = {q.x, q.y, q.z};
    double sign = (axes[0] + 1) % 3 == axes[1] ? 1 : -1;
    double first = parts[axes[0]];
    double middle = parts[axes[1]];
    double last = sign * parts[axes[2]];
    double low = mk_hypot(q.w - middle, first + last);
    double high = mk_hypot(q.w + middle, last - first);
    double half_sum = mk_atan2(first + last, q.w - middle);
    double half_difference = mk_atan2(last - first, q.w + middle);
    if (low < 1e-7 * high)
        half_sum = -half_difference;
    else if (high < 1e-7 * low)
        half_difference = -half_sum;
    float degrees[3] = {0};
    degrees[axes[0]] = wrapped_degrees(half_sum - half_difference);
    degrees[axes[1]] = wrapped_degrees(2 * mk_atan2(high, low) - MK_PI / 2);
    degrees[axes[2]] = wrapped_degrees(sign * (half_sum + half_difference));
    return mk_v3(degrees[0], degrees[1], degrees[2]);
}
