#include "platform/platform.h"

bool mk_os_can_run(mk_os_instructions instructions)
{
#if defined(__x86_64__)
    // Every processor with AVX2 has the F16C conversions too.
    if (instructions == MK_OS_AVX2)
        return __builtin_cpu_supports("avx2");
    return __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw");
#else
    (void)instructions;
    return false;
#endif
}
