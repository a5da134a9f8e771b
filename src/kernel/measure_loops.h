// The error bound's loops (bake/measure.c), for whichever instruction set includes this.
#ifndef MK_KERNEL_MEASURE_LOOPS_H
#define MK_KERNEL_MEASURE_LOOPS_H

#include "kernel/lanes.h"

#include <float.h>
#include <math.h>

KERNEL void mix(mk_planes a, mk_planes b, float blend, size_t count, mk_planes out)
{
    const vfloat share = splat(blend);
    for (size_t i = 0; i < count; i += LANES) {
        const vvec3 from = load3(&a, i);
        store3(&out, i, add3(from, scale3(subtract3(load3(&b, i), from), share)));
    }
}

INLINE vfloat nan_to_infinity(vfloat value)
{
    return lesser(value, splat(INFINITY));
}

KERNEL float find_misses(mk_planes decoded, mk_planes truth, size_t count, mk_planes misses)
{
    vfloat largest = splat(0.0f);
    for (size_t i = 0; i < count; i += LANES) {
        const vvec3 miss = subtract3(load3(&decoded, i), load3(&truth, i));
        store3(&misses, i, miss);
        largest = greater(zero_past(nan_to_infinity(dot3(miss, miss)), count - i), largest);
    }
    return largest_lane(largest);
}

KERNEL float widest_chord(mk_planes directions, mk_planes truth, size_t count)
{
    vfloat largest = splat(0.0f);
    for (size_t i = 0; i < count; i += LANES) {
        const vvec3 direction = load3(&directions, i);
        const vfloat squared = dot3(direction, direction);
        const vvec3 miss = subtract3(scale3(direction, splat(1.0f) / square_root(squared)), load3(&truth, i));
        const vuint usable = is_less(splat(FLT_MIN), squared) & is_less(squared, splat(FLT_MAX));
        largest = greater(zero_past(choose(usable, dot3(miss, miss), splat(0.0f)), count - i), largest);
    }
    return largest_lane(largest);
}

KERNEL float bound_span(const mk_span_misses *shared, size_t count, float *worst)
{
    const mk_span_misses span = *shared; // a copy that the stores cannot alias
    vfloat largest = splat(0.0f);
    for (size_t i = 0; i < count; i += LANES) {
        vvec3 last = load3(&span.samples[0], i), step = last;
        vfloat peak = nan_to_infinity(dot3(last, last)), bend = splat(0.0f);
        for (size_t k = 1; k < span.count; k++) {
            const vvec3 miss = load3(&span.samples[k], i), next_step = subtract3(miss, last);
            const vvec3 change = subtract3(next_step, step);
            peak = greater(nan_to_infinity(dot3(miss, miss)), peak);
            bend = k > 1 ? greater(dot3(change, change), bend) : bend;
            last = miss;
            step = next_step;
        }
        const vfloat bound = zero_past(
            square_root(peak) + square_root(bend) * splat(span.bend_share) + splat(span.rounding), count - i);
        store(worst + i, greater(bound, load(worst + i)));
        largest = greater(bound, largest);
    }
    return largest_lane(largest);
}

#endif
