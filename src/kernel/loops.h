// Every loop, and the table of them that an instruction set's file defines.
#ifndef MK_KERNEL_LOOPS_H
#define MK_KERNEL_LOOPS_H

#include "kernel/fit_bone_loops.h"
#include "kernel/fit_point_loops.h"
#include "kernel/measure_loops.h"
#include "kernel/pack_loops.h"
#include "kernel/skin_loops.h"

#define KERNEL_TABLE(name)                                                                                   \
    {                                                                                                        \
        name, skin, morph, normalize, pack_half, pack_float, pack_rgb8, pack_rgb16, extend, track_error,     \
            mix, find_misses, widest_chord, bound_span, fit_bones, fit_probe, fit_gram, fit_rest             \
    }

#endif
