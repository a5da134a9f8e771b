#include "kernel/kernel.h"

#include "kernel/sets.h"
#include "platform/platform.h"

#include <math.h>
#include <string.h>

const mk_kernels *mk_kernels_at(size_t index)
{
    const mk_kernels *sets[4] = {&mk_kernels_scalar};
    size_t count = 1;
#if defined(MK_KERNELS_X86)
    sets[count++] = &mk_kernels_sse2;
    if (mk_os_can_run(MK_OS_AVX2))
        sets[count++] = &mk_kernels_avx2;
    if (mk_os_can_run(MK_OS_AVX512))
        sets[count++] = &mk_kernels_avx512;
#elif defined(MK_KERNELS_ARM)
    sets[count++] = &mk_kernels_neon;
#elif defined(MK_KERNELS_WASM)
    sets[count++] = &mk_kernels_simd128;
#endif
    return index < count ? sets[index] : NULL;
}

const mk_kernels *mk_kernels_best(void)
{
    size_t index = 0;
    while (mk_kernels_at(index + 1))
        index++;
    return mk_kernels_at(index);
}

const mk_kernels *mk_kernels_named(const char *name)
{
    for (size_t i = 0;; i++) {
        const mk_kernels *kernels = mk_kernels_at(i);
        if (!kernels || strcmp(kernels->name, name) == 0)
            return kernels;
    }
}

mk_range mk_range_empty(void)
{
    return (mk_range){INFINITY, -INFINITY, true};
}

void mk_range_merge(mk_range *into, mk_range other)
{
    // Adding zero turns -0 into +0, so the order of merging cannot show.
    into->min = (other.min < into->min ? other.min : into->min) + 0.0f;
    into->max = (other.max > into->max ? other.max : into->max) + 0.0f;
    into->finite = into->finite && other.finite;
}
