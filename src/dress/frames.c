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
    return cbrtf(fabsf(mk_affine_determinant(m)));
}

mk_affine mk_similarity(mk_quat turn, float scale)
{
    return mk_affine_from_transform(&(mk_transform){.rotation = turn, .scale = {scale, scale, scale}});
}

mk_quat mk_quarter_turn(uint32_t index)
{
    const float h = 0.70710678f;
    const mk_quat yaws[] = {{0, 0, 0, 1}, {0, 1, 0, 0}, {0, h, 0, h}, {0, -h, 0, h}};
    const mk_quat tilts[] = {{0, 0, 0, 1}, {-h, 0, 0, h}, {h, 0, 0, h},
                             {0, 0, h, h}, {0, 0, -h, h}, {1, 0, 0, 0}};
    return mk_quat_mul(yaws[index % 4], tilts[index / 4]);
}
