// Stores for the sets that have no instruction for them: scalar and SSE2.
#ifndef MK_KERNEL_PORTABLE_H
#define MK_KERNEL_PORTABLE_H

#include "kernel/half.h"

INLINE vfloat store_half(uint8_t *out, vfloat value)
{
    const lane_halves halves = to_halves(value);
    uint32_t lanes[LANES];
    memcpy(lanes, &halves.bits, sizeof lanes);
#pragma GCC unroll 4
    for (size_t lane = 0; lane < LANES; lane++) {
        const uint16_t narrow = (uint16_t)lanes[lane];
        memcpy(out + 2 * lane, &narrow, sizeof narrow);
    }
    return halves.value;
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
