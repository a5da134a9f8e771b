// What the loops are written in. The file of an instruction set defines first:
//
//     LANES, vfloat, vuint   the vector width and types, which take C's operators
//     KERNEL                 how a function is declared for that set
//
// then includes loops.h, and defines the functions declared below.
#ifndef MK_KERNEL_LANES_H
#define MK_KERNEL_LANES_H

#include "kernel/kernel.h"

#include <string.h>

// With a sanitizer's checks in every copy, forced inlining takes many times as long to compile.
#if defined(__has_feature)
#if __has_feature(address_sanitizer) || __has_feature(thread_sanitizer)
#define INLINE KERNEL inline
#endif
#endif
#if !defined(INLINE)
#define INLINE KERNEL inline __attribute__((always_inline))
#endif

INLINE vfloat splat(float value);
INLINE vfloat square_root(vfloat value);
// a < b ? a : b and a > b ? a : b, so b when either is NaN.
INLINE vfloat lesser(vfloat a, vfloat b);
INLINE vfloat greater(vfloat a, vfloat b);
// All ones where a < b.
INLINE vuint is_less(vfloat a, vfloat b);
INLINE bool all_set(vuint mask);
// Stores LANES halves, rounded to nearest even, and returns what they hold.
INLINE vfloat store_half(uint8_t *out, vfloat value);
// Stores the low three bytes of each lane, and may spoil the LANES bytes after them.
INLINE void store_triples(uint8_t *out, vuint value);

INLINE vfloat load(const float *from)
{
    vfloat value;
    memcpy(&value, from, sizeof value);
    return value;
}

INLINE void store(float *to, vfloat value)
{
    memcpy(to, &value, sizeof value);
}

INLINE vuint bits_of(vfloat value)
{
    vuint bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

INLINE vfloat from_bits(vuint bits)
{
    vfloat value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

INLINE vfloat choose(vuint mask, vfloat where_set, vfloat elsewhere)
{
    return from_bits((bits_of(where_set) & mask) | (bits_of(elsewhere) & ~mask));
}

// All ones in the first `count` lanes.
INLINE vuint first_lanes(size_t count)
{
    static const float numbers[MK_KERNEL_SLACK] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    return is_less(load(numbers), splat((float)count));
}

// Zero in all but the first `count` lanes.
INLINE vfloat zero_past(vfloat value, size_t count)
{
    return count < LANES ? choose(first_lanes(count), value, splat(0.0f)) : value;
}

INLINE float largest_lane(vfloat value)
{
    float lanes[LANES];
    store(lanes, value);
    for (size_t lane = 1; lane < LANES; lane++)
        lanes[0] = lanes[lane] > lanes[0] ? lanes[lane] : lanes[0];
    return lanes[0];
}

typedef struct vvec3 {
    vfloat x, y, z;
} vvec3;

INLINE vvec3 load3(const mk_planes *planes, size_t i)
{
    return (vvec3){load(planes->axis[0] + i), load(planes->axis[1] + i), load(planes->axis[2] + i)};
}

INLINE void store3(const mk_planes *planes, size_t i, vvec3 value)
{
    store(planes->axis[0] + i, value.x);
    store(planes->axis[1] + i, value.y);
    store(planes->axis[2] + i, value.z);
}

INLINE vvec3 add3(vvec3 a, vvec3 b)
{
    return (vvec3){a.x + b.x, a.y + b.y, a.z + b.z};
}

INLINE vvec3 subtract3(vvec3 a, vvec3 b)
{
    return (vvec3){a.x - b.x, a.y - b.y, a.z - b.z};
}

INLINE vvec3 scale3(vvec3 a, vfloat factor)
{
    return (vvec3){a.x * factor, a.y * factor, a.z * factor};
}

INLINE vvec3 cross3(vvec3 a, vvec3 b)
{
    return (vvec3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

INLINE vvec3 choose3(vuint mask, vvec3 where_set, vvec3 elsewhere)
{
    return (vvec3){choose(mask, where_set.x, elsewhere.x), choose(mask, where_set.y, elsewhere.y),
                   choose(mask, where_set.z, elsewhere.z)};
}

// By the matrix with these columns.
INLINE vvec3 turn(vvec3 x, vvec3 y, vvec3 z, vvec3 v)
{
    return add3(add3(scale3(x, v.x), scale3(y, v.y)), scale3(z, v.z));
}

INLINE vfloat dot3(vvec3 a, vvec3 b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

#endif
