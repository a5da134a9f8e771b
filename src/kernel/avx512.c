// Sixteen lanes.
#include "kernel/sets.h"

#if defined(MK_KERNELS_X86)

// A test stands in for the intrinsics where the processor lacks them.
#if !defined(KERNEL)
#include <immintrin.h>
#define KERNEL static __attribute__((target("avx512f,avx512bw")))
#endif

enum {
    LANES = 16
};
typedef float vfloat __attribute__((vector_size(64)));
typedef uint32_t vuint __attribute__((vector_size(64)));

#include "kernel/loops.h"

INLINE vfloat splat(float value)
{
    return _mm512_set1_ps(value);
}

INLINE vfloat square_root(vfloat value)
{
    return _mm512_sqrt_ps(value);
}

INLINE vfloat lesser(vfloat a, vfloat b)
{
    return _mm512_min_ps(a, b);
}

INLINE vfloat greater(vfloat a, vfloat b)
{
    return _mm512_max_ps(a, b);
}

INLINE vuint is_less(vfloat a, vfloat b)
{
    return (vuint)(a < b);
}

INLINE bool all_set(vuint mask)
{
    return _mm512_test_epi32_mask((__m512i)mask, (__m512i)mask) == 0xffff;
}

INLINE vfloat store_half(uint8_t *out, vfloat value)
{
    const __m256i halves = _mm512_cvtps_ph(value, _MM_FROUND_TO_NEAREST_INT);
    memcpy(out, &halves, sizeof halves);
    return _mm512_cvtph_ps(halves);
}

// Closes the gaps within each quarter of the vector, and then those between the quarters.
INLINE void store_triples(uint8_t *out, vuint value)
{
    const vuint bytes = {0x04020100, 0x09080605, 0x0e0d0c0a, 0, 0x04020100, 0x09080605, 0x0e0d0c0a, 0,
                         0x04020100, 0x09080605, 0x0e0d0c0a, 0, 0x04020100, 0x09080605, 0x0e0d0c0a, 0};
    const vuint words = {0, 1, 2, 4, 5, 6, 8, 9, 10, 12, 13, 14, 0, 0, 0, 0};
    const __m512i quarters = _mm512_shuffle_epi8((__m512i)value, (__m512i)bytes);
    const __m512i packed = _mm512_permutexvar_epi32((__m512i)words, quarters);
    memcpy(out, &packed, sizeof packed);
}

const mk_kernels mk_kernels_avx512 = KERNEL_TABLE("avx512");

#endif
