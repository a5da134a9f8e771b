// Eight lanes.
#include "kernel/sets.h"

#if defined(MK_KERNELS_X86)

#include <immintrin.h>

#define KERNEL static __attribute__((target("avx2,f16c")))
enum {
    LANES = 8
};
typedef float vfloat __attribute__((vector_size(32)));
typedef uint32_t vuint __attribute__((vector_size(32)));

#include "kernel/loops.h"

INLINE vfloat splat(float value)
{
    return _mm256_set1_ps(value);
}

INLINE vfloat square_root(vfloat value)
{
    return _mm256_sqrt_ps(value);
}

INLINE vfloat lesser(vfloat a, vfloat b)
{
    return _mm256_min_ps(a, b);
}

INLINE vfloat greater(vfloat a, vfloat b)
{
    return _mm256_max_ps(a, b);
}

INLINE vuint is_less(vfloat a, vfloat b)
{
    return (vuint)(a < b);
}

INLINE bool all_set(vuint mask)
{
    return _mm256_movemask_ps((__m256)mask) == 0xff;
}

INLINE vfloat store_half(uint8_t *out, vfloat value)
{
    const __m128i halves = _mm256_cvtps_ph(value, _MM_FROUND_TO_NEAREST_INT);
    memcpy(out, &halves, sizeof halves);
    return _mm256_cvtph_ps(halves);
}

INLINE void store_triples(uint8_t *out, vuint value)
{
    const __m256i order = _mm256_setr_epi8(0, 1, 2, 4, 5, 6, 8, 9, 10, 12, 13, 14, 0, 0, 0, 0, 0, 1, 2, 4, 5,
                                           6, 8, 9, 10, 12, 13, 14, 0, 0, 0, 0);
    const __m256i packed = _mm256_shuffle_epi8((__m256i)value, order);
    _mm_storeu_si128((void *)out, _mm256_castsi256_si128(packed));
    _mm_storeu_si128((void *)(out + 12), _mm256_extracti128_si256(packed, 1));
}

const mk_kernels mk_kernels_avx2 = KERNEL_TABLE("avx2");

#endif
