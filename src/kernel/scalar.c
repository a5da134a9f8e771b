// The reference: one vertex at a time, in plain C.
#include "kernel/sets.h"

#include <math.h>

#define KERNEL static
enum {
    LANES = 1
};
typedef float vfloat;
typedef uint32_t vuint;

#include "kernel/loops.h"
#include "kernel/portable.h"

INLINE vfloat splat(float value)
{
    return value;
}

INLINE vfloat square_root(vfloat value)
{
    return sqrtf(value);
}

INLINE vfloat lesser(vfloat a, vfloat b)
{
    return a < b ? a : b;
}

INLINE vfloat greater(vfloat a, vfloat b)
{
    return a > b ? a : b;
}

INLINE vuint is_less(vfloat a, vfloat b)
{
    return a < b ? UINT32_MAX : 0;
}

INLINE bool all_set(vuint mask)
{
    return mask != 0;
}

const mk_kernels mk_kernels_scalar = KERNEL_TABLE("scalar");
