// Rounding to half floats, for the sets that have no instruction for it: scalar, SSE2 and WebAssembly.
#ifndef MK_KERNEL_HALF_H
#define MK_KERNEL_HALF_H

#include "kernel/lanes.h"

typedef struct lane_halves {
    vuint bits;
    vfloat value;
} lane_halves;

// Adding the right power of two rounds a magnitude to a half's 11 bits, or to its smallest step where it is
// subnormal, and leaves the number of steps in the sum's low bits. The leading one carries into the exponent.
INLINE lane_halves to_halves(vfloat value)
{
    const vuint sign = bits_of(value) & 0x80000000U;
    const vfloat magnitude = from_bits(bits_of(value) ^ sign);
    const vfloat capped = lesser(magnitude, splat(0x1p16f));
    const vuint exponent = bits_of(greater(capped, splat(0x1p-14f))) & 0x7f800000U;
    const vfloat shift = from_bits(exponent + (13U << 23));
    const vuint steps = bits_of(capped + shift) - bits_of(shift);
    const vuint bits = (exponent >> 13) - ((127U - 14U) << 10) + steps;
    // Scaling up and back makes infinite just what is too large for a half.
    const vfloat rounded = ((magnitude + shift) - shift) * splat(0x1p112f) * splat(0x1p-112f);
    return (lane_halves){bits | (sign >> 16), from_bits(bits_of(rounded) | sign)};
}

#endif
