// Comparing and combining the frames of bones.
#ifndef MK_DRESS_FRAMES_H
#define MK_DRESS_FRAMES_H

#include "math/affine.h"

// b's inverse, then a; and a's inverse after b. A matrix with no inverse counts as the identity.
mk_affine mk_affine_over(const mk_affine *a, const mk_affine *b);
mk_affine mk_affine_within(const mk_affine *a, const mk_affine *b);
// The factor of its volume's cube root.
float mk_affine_size(const mk_affine *m);
mk_affine mk_similarity(mk_quat turn, float scale);
mk_quat mk_rotation_of(const mk_affine *m);
// Turned about its own origin.
mk_affine mk_turned(const mk_affine *m, mk_quat turn);
// A direction in the world, in the frame's own space.
mk_vec3 mk_direction_within(const mk_affine *frame, mk_vec3 direction);

// From 0 at `from` to 1 at `to`, smoothly.
static inline float mk_ramp(float value, float from, float to)
{
    float t = fminf(fmaxf((value - from) / (to - from), 0), 1);
    return t * t * (3 - 2 * t);
}

float mk_degrees_between(mk_vec3 a, mk_vec3 b);
// One of the six unit vectors along the axes.
mk_vec3 mk_nearest_axis(mk_vec3 direction);
float mk_degrees_off_axes(mk_vec3 direction);

enum {
    MK_UPRIGHT_TURNS = 4, // the first ones, about Y; the very first is none
    MK_QUARTER_TURNS = 24,
};

// The rotations that take axes to axes.
mk_quat mk_quarter_turn(uint32_t index);
// The one that is within `degrees` of `turn`, or else `turn`.
mk_quat mk_squared_turn(mk_quat turn, float degrees);

#endif
