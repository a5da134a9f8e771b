// Four lanes, on every 64-bit Arm processor. Its own minimum and maximum treat NaN differently.
#include "kernel/sets.h"

#if defined(MK_KERNELS_ARM)

#include <arm_neon.h>

#define KERNEL static
enum {
    LANES = 4
};
typedef float vfloat __attribute__((vector_size(16)));
typedef uint32_t vuint __attribute__((vector_size(16)));

#include "kernel/loops.h"

INLINE vfloat splat(float value)
{
    return vdupq_n_f32(value);
}

INLINE vfloat square_root(vfloat value)
{
    return vsqrtq_f32(value);
}

INLINE vfloat lesser(vfloat a, vfloat b)
{
    return choose(is_less(a, b), a, b);
}

INLINE vfloat greater(vfloat a, vfloat b)
{
    return choose(is_less(b, a), a, b);
}

INLINE vuint is_less(vfloat a, vfloat b)
{
    return (vuint)(a < b);
}

INLINE bool all_set(vuint mask)
{
    return vminvq_u32(mask) != 0;
}

INLINE vfloat store_half(uint8_t *out, vfloat value)
{
    const float16x4_t halves = vcvt_f16_f32(value);
    vst1_u8(out, vreinterpret_u8_f16(halves));
    return vcvt_f32_f16(halves);
}

INLINE void store_triples(uint8_t *out, vuint value)
{
    const uint8x16_t order = {0, 1, 2, 4, 5, 6, 8, 9, 10, 12, 13, 14, 0, 0, 0, 0};
    vst1q_u8(out, vqtbl1q_u8(vreinterpretq_u8_u32(value), order));
}

const mk_kernels mk_kernels_neon = KERNEL_TABLE("neon");

#endif
