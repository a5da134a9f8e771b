// Four lanes, in WebAssembly.
#include "kernel/sets.h"

#if defined(MK_KERNELS_WASM)

#include <wasm_simd128.h>

#define KERNEL static
enum {
    LANES = 4
};
typedef float vfloat __attribute__((vector_size(16)));
typedef uint32_t vuint __attribute__((vector_size(16)));

#include "kernel/half.h"
#include "kernel/loops.h"

INLINE vfloat splat(float value)
{
    return (vfloat)wasm_f32x4_splat(value);
}

INLINE vfloat square_root(vfloat value)
{
    return (vfloat)wasm_f32x4_sqrt((v128_t)value);
}

// Given a NaN or two zeros, pmin and pmax return their first operand, where the other sets return `b`.
INLINE vfloat lesser(vfloat a, vfloat b)
{
    return (vfloat)wasm_f32x4_pmin((v128_t)b, (v128_t)a);
}

INLINE vfloat greater(vfloat a, vfloat b)
{
    return (vfloat)wasm_f32x4_pmax((v128_t)b, (v128_t)a);
}

INLINE vuint is_less(vfloat a, vfloat b)
{
    return (vuint)(a < b);
}

INLINE bool all_set(vuint mask)
{
    return wasm_i32x4_all_true((v128_t)mask);
}

INLINE vfloat store_half(uint8_t *out, vfloat value)
{
    const lane_halves halves = to_halves(value);
    const v128_t narrow = wasm_u16x8_narrow_i32x4((v128_t)halves.bits, (v128_t)halves.bits);
    memcpy(out, &narrow, 2 * LANES);
    return halves.value;
}

INLINE void store_triples(uint8_t *out, vuint value)
{
    const v128_t order = wasm_i8x16_const(0, 1, 2, 4, 5, 6, 8, 9, 10, 12, 13, 14, 0, 0, 0, 0);
    wasm_v128_store(out, wasm_i8x16_swizzle((v128_t)value, order));
}

const mk_kernels mk_kernels_simd128 = KERNEL_TABLE("simd128");

#endif
