// Four lanes, on every x86-64 processor.
#include "kernel/sets.h"

#if defined(MK_KERNELS_X86)

#include <emmintrin.h>

#define KERNEL static
enum {
    LANES = 4
};
typedef float vfloat __attribute__((vector_size(16)));
typedef uint32_t vuint __attribute__((vector_size(16)));

#include "kernel/loops.h"
#include "kernel/portable.h"

INLINE vfloat splat(float value)
{
    return _mm_set1_ps(value);
}

INLINE vfloat square_root(vfloat value)
{
    return _mm_sqrt_ps(value);
}

INLINE vfloat lesser(vfloat a, vfloat b)
{
    return _mm_min_ps(a, b);
}

INLINE vfloat greater(vfloat a, vfloat b)
{
    return _mm_max_ps(a, b);
}

INLINE vuint is_less(vfloat a, vfloat b)
{
    return (vuint)(a < b);
}

INLINE bool all_set(vuint mask)
{
    return _mm_movemask_ps((__m128)mask) == 0xf;
}

const mk_kernels mk_kernels_sse2 = KERNEL_TABLE("sse2");

#endif
