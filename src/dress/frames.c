#include "dress/frames.h"

mk_affine mk_affine_over(const mk_affine *a, const mk_affine *b)
{
    mk_affine inverse;
    mk_affine_invert(b, &inverse);
    return mk_affine_mul(a, &inverse);
}

mk_affine mk_affine_within(const mk_affine *a, const mk_affine *b)
{
    mk_affine inverse;
    mk_affine_invert(a, &inverse);
    return mk_affine_mul(&inverse, b);
}

float mk_affine_size(const mk_affine *m)
{
    return mk_cbrtf(fabsf(mk_affine_determinant(m)));
}

mk_affine mk_similarity(mk_quat turn, float scale)
{
    return mk_affine_from_transform(&(mk_transform){.rotation = turn, .scale = {scale, scale, scale}});
}

mk_quat mk_rotation_of(const mk_affine *m)
{
    return mk_affine_to_transform(m).rotation;
}

mk_affine mk_turned(const mk_affine *m, mk_quat turn)
{
    return (mk_affine){mk_rotate(turn, m->x), mk_rotate(turn, m->y), mk_rotate(turn, m->z), m->translation};
}

mk_vec3 mk_direction_within(const mk_affine *frame, mk_vec3 direction)
{
    mk_affine inverse;
    mk_affine_invert(frame, &inverse);
    return mk_normalise(mk_affine_vector(&inverse, direction));
}

float mk_degrees_between(mk_vec3 a, mk_vec3 b)
{
    a = mk_normalise(a);
    b = mk_normalise(b);
    return mk_atan2f(mk_length(mk_cross(a, b)), mk_dot(a, b)) / (float)MK_RADIANS_PER_DEGREE;
}

mk_vec3 mk_nearest_axis(mk_vec3 direction)
{
    float x = fabsf(direction.x), y = fabsf(direction.y), z = fabsf(direction.z);
    if (x > y && x > z)
        return mk_v3(copysignf(1, direction.x), 0, 0);
    return z > y ? mk_v3(0, 0, copysignf(1, direction.z)) : mk_v3(0, copysignf(1, direction.y), 0);
}

float mk_degrees_off_axes(mk_vec3 direction)
{
    return mk_degrees_between(direction, mk_nearest_axis(direction));
}

mk_quat mk_quarter_turn(uint32_t index)
{
    const float h = 0.70710678f;
    const mk_quat yaws[] = {{0, 0, 0, 1}, {0, 1, 0, 0}, {0, h, 0, h}, {0, -h, 0, h}};
    const mk_quat tilts[] = {{0, 0, 0, 1}, {-h, 0, 0, h}, {h, 0, 0, h},
                             {0, 0, h, h}, {0, 0, -h, h}, {1, 0, 0, 0}};
    return mk_quat_mul(yaws[index % 4], tilts[index / 4]);
}

mk_quat mk_squared_turn(mk_quat turn, float degrees)
{
    for (uint32_t i = 0; i < MK_QUARTER_TURNS; i++)
        if (mk_quat_angle_between(turn, mk_quarter_turn(i)) <= degrees * MK_RADIANS_PER_DEGREE)
            return mk_quarter_turn(i);
    return turn;
}
