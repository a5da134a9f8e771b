// Stores for the sets that have no instruction for them: scalar, SSE2 and WebAssembly.
#ifndef MK_KERNEL_PORTABLE_H
#define MK_KERNEL_PORTABLE_H

#include "kernel/lanes.h"

#include <math.h>

// Adding the right power of two and taking it away rounds a magnitude to a half's 11 bits, or to
// its smallest step where it is subnormal.
INLINE vfloat round_to_half(vfloat magnitude)
{
    const vfloat normal = lesser(greater(magnitude, splat(0x1p-14f)), splat(0x1p16f));
    const vfloat shift = from_bits(bits_of(normal) & 0x7f800000U) * splat(0x1p13f);
    const vfloat rounded = (magnitude + shift) - shift;
    return choose(is_less(splat(65504.0f), rounded), splat(INFINITY), rounded);
}

INLINE vfloat store_half(uint8_t *out, vfloat value)
{
    const vuint sign = bits_of(value) & 0x80000000U;
    const vfloat rounded = round_to_half(from_bits(bits_of(value) ^ sign));
    const vuint subnormal = bits_of(rounded + splat(0.5f)) & 0x3ffU;
    const vuint normal = (bits_of(lesser(rounded, splat(0x1p16f))) >> 13) - ((127U - 15U) << 10);
    const vuint is_subnormal = is_less(rounded, splat(0x1p-14f));
    const vuint half = (subnormal & is_subnormal) | (normal & ~is_subnormal) | (sign >> 16);
    uint32_t lanes[LANES];
    memcpy(lanes, &half, sizeof lanes);
#pragma GCC unroll 4
    for (size_t lane = 0; lane < LANES; lane++) {
        const uint16_t narrow = (uint16_t)lanes[lane];
        memcpy(out + 2 * lane, &narrow, sizeof narrow);
    }
    return from_bits(bits_of(rounded) | sign);
}

INLINE void store_triples(uint8_t *out, vuint value)
{
    uint32_t lanes[LANES];
    memcpy(lanes, &value, sizeof lanes);
#pragma GCC unroll 4
    for (size_t lane = 0; lane < LANES; lane++)
        memcpy(out + 3 * lane, &lanes[lane], sizeof lanes[lane]);
}

#endif
