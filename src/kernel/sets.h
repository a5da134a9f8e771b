// One table for each instruction set. Only those of the target architecture are defined.
#ifndef MK_KERNEL_SETS_H
#define MK_KERNEL_SETS_H

#include "kernel/kernel.h"

#if defined(__x86_64__)
#define MK_KERNELS_X86 1
#elif defined(__aarch64__) && __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__
#define MK_KERNELS_ARM 1
#elif defined(__wasm_simd128__)
#define MK_KERNELS_WASM 1
#endif

extern const mk_kernels mk_kernels_scalar;
extern const mk_kernels mk_kernels_sse2;
extern const mk_kernels mk_kernels_avx2;
extern const mk_kernels mk_kernels_avx512;
extern const mk_kernels mk_kernels_neon;
extern const mk_kernels mk_kernels_simd128;

#endif
