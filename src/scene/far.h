// For readers: keeping the precision of places far from the origin, such as a survey's, where floats are half
// a metre apart. ops/far_places.h takes it from there.
#ifndef MK_SCENE_FAR_H
#define MK_SCENE_FAR_H

#include "math/vector.h"

#include <meshkiln/io.h>

// From here on, floats are 1/2048 of a unit apart or more.
#define MK_FAR 4096.0f

static inline bool mk_is_far(mk_vec3 point)
{
    return mk_is_finite(point) && fmaxf(fabsf(point.x), fmaxf(fabsf(point.y), fabsf(point.z))) >= MK_FAR;
}

// Whether far models will be moved to the origin. Garments, clips and caches are fitted where their files
// have them.
static inline bool mk_brings_near(const mk_load_options *options)
{
    for (uint32_t i = 0; i < options->addition_count; i++)
        if (options->additions[i].kind != MK_ATTACH)
            return false;
    return options->origin != MK_ORIGIN_KEEP && !options->awaits_variants && !options->cache;
}

// numbers * scale - anchor, rounded once.
static inline mk_vec3 mk_relative_point(const double numbers[3], double scale, mk_vec3 anchor)
{
    return mk_v3((float)(numbers[0] * scale - anchor.x), (float)(numbers[1] * scale - anchor.y),
                 (float)(numbers[2] * scale - anchor.z));
}

// The `anchor` for a mesh with this first point, and with no skin or vertex frames.
static inline mk_vec3 mk_anchor_at(const mk_load_options *options, const double numbers[3], double scale)
{
    const mk_vec3 zero = {0, 0, 0}, point = mk_relative_point(numbers, scale, zero);
    return mk_brings_near(options) && mk_is_far(point) ? point : zero;
}

// The `remainder` for a node with this translation.
static inline mk_vec3 mk_remainder_of(const double numbers[3], double scale)
{
    const mk_vec3 zero = {0, 0, 0}, point = mk_relative_point(numbers, scale, zero);
    return mk_is_far(point) ? mk_relative_point(numbers, scale, point) : zero;
}

#endif
