// Packing into texels and measuring, for whichever instruction set includes this.
#ifndef MK_KERNEL_PACK_LOOPS_H
#define MK_KERNEL_PACK_LOOPS_H

#include "kernel/lanes.h"

#include <math.h>

// A channel with its numbers spread over the lanes.
typedef struct lane_channel {
    const float *value, *origin;
    float *decoded;
    vfloat gain, offset, step;
} lane_channel;

INLINE lane_channel spread(const mk_encoding *from)
{
    return (lane_channel){from->value,       from->origin,        from->decoded,
                          splat(from->gain), splat(from->offset), splat(from->step)};
}

INLINE vfloat load_relative(const float *value, const float *origin, size_t i)
{
    return origin ? load(value + i) - load(origin + i) : load(value + i);
}

INLINE vfloat encode(const lane_channel *channel, size_t i)
{
    return load_relative(channel->value, channel->origin, i) * channel->gain + channel->offset;
}

INLINE void decode(const lane_channel *channel, size_t i, vfloat stored)
{
    if (channel->decoded) {
        const vfloat value = (stored - channel->offset) * channel->step;
        store(channel->decoded + i, channel->origin ? value + load(channel->origin + i) : value);
    }
}

KERNEL void pack_half(const mk_encoding *from, size_t count, uint8_t *out)
{
    const lane_channel channel = spread(from);
    size_t i = 0;
    for (; i + LANES <= count; i += LANES)
        decode(&channel, i, store_half(out + 2 * i, encode(&channel, i)));
    if (i < count) {
        uint8_t tail[2 * LANES];
        decode(&channel, i, store_half(tail, encode(&channel, i)));
        memcpy(out + 2 * i, tail, 2 * (count - i));
    }
}

KERNEL void pack_float(const mk_encoding *from, size_t count, uint8_t *out)
{
    const lane_channel channel = spread(from);
    for (size_t i = 0; i < count; i += LANES) {
        const vfloat stored = encode(&channel, i);
        if (i + LANES <= count) {
            memcpy(out + 4 * i, &stored, sizeof stored);
        } else {
            memcpy(out + 4 * i, &stored, 4 * (count - i));
        }
        decode(&channel, i, stored);
    }
}

// Adding 2^23 rounds to a whole number, and leaves that number in the float's low bits.
INLINE vuint quantize(const lane_channel *channel, size_t i, float largest)
{
    const vfloat shift = splat(8388608.0f);
    const vfloat shifted = lesser(greater(encode(channel, i), splat(0.0f)), splat(largest)) + shift;
    decode(channel, i, shifted - shift);
    return bits_of(shifted);
}

// Only the low three bytes count, so what `blue` holds above its own may stay.
INLINE vuint interleave(vuint red, vuint green, vuint blue)
{
    return (red & 0xffU) | ((green << 8) & 0xff00U) | (blue << 16);
}

INLINE void store_rgb(uint8_t *out, size_t i, size_t count, vuint texels)
{
    if (count - i >= (size_t)2 * LANES) {
        store_triples(out + 3 * i, texels);
    } else {
        uint8_t tail[4 * LANES];
        store_triples(tail, texels);
        memcpy(out + 3 * i, tail, 3 * (count - i < LANES ? count - i : LANES));
    }
}

KERNEL void pack_rgb8(const mk_encoding from[3], size_t count, uint8_t *out)
{
    const lane_channel red = spread(&from[0]);
    const lane_channel green = spread(&from[1]);
    const lane_channel blue = spread(&from[2]);
    for (size_t i = 0; i < count; i += LANES) {
        const vuint r = quantize(&red, i, 255.0f);
        const vuint g = quantize(&green, i, 255.0f);
        const vuint b = quantize(&blue, i, 255.0f);
        __builtin_prefetch(out + 3 * i + 1536, 1); // the next tile's
        store_rgb(out, i, count, interleave(r, g, b));
    }
}

KERNEL void pack_rgb16(const mk_encoding from[3], size_t count, uint8_t *high, uint8_t *low)
{
    const lane_channel red = spread(&from[0]);
    const lane_channel green = spread(&from[1]);
    const lane_channel blue = spread(&from[2]);
    for (size_t i = 0; i < count; i += LANES) {
        const vuint r = quantize(&red, i, 65535.0f);
        const vuint g = quantize(&green, i, 65535.0f);
        const vuint b = quantize(&blue, i, 65535.0f);
        store_rgb(high, i, count, interleave(r >> 8, g >> 8, b >> 8));
        store_rgb(low, i, count, interleave(r, g, b));
    }
}

typedef struct lane_range {
    vfloat min, max;
    vuint faults; // x - x has no bit set unless x is infinite or NaN
} lane_range;

INLINE void widen(lane_range *range, vfloat value)
{
    range->min = lesser(value, range->min);
    range->max = greater(value, range->max);
    range->faults |= bits_of(value - value); // NOLINT(misc-redundant-expression)
}

KERNEL void extend(mk_range *range, const float *value, const float *origin, size_t count)
{
    lane_range lanes = {splat(range->min), splat(range->max), bits_of(splat(0.0f))};
    lane_range others = lanes; // two chains of comparisons overlap
    size_t i = 0;
    for (; i + (size_t)2 * LANES <= count; i += (size_t)2 * LANES) {
        widen(&lanes, load_relative(value, origin, i));
        widen(&others, load_relative(value, origin, i + LANES));
    }
    lanes = (lane_range){lesser(lanes.min, others.min), greater(lanes.max, others.max),
                         lanes.faults | others.faults};
    for (; i < count; i += LANES) {
        const vfloat counted = splat(origin ? value[i] - origin[i] : value[i]);
        widen(&lanes, choose(first_lanes(count - i), load_relative(value, origin, i), counted));
    }
    range->finite = range->finite && all_set(is_less(from_bits(lanes.faults), splat(1.0f)));
    if (all_set(~is_less(lanes.min, splat(range->min)) & ~is_less(splat(range->max), lanes.max)))
        return;
    float min[LANES];
    float max[LANES];
    store(min, lanes.min);
    store(max, lanes.max);
    for (size_t lane = 0; lane < LANES; lane++)
        mk_range_merge(range, (mk_range){min[lane], max[lane], true});
}

KERNEL float track_error(mk_planes a, mk_planes b, mk_planes truth, size_t count, float *worst)
{
    vfloat largest = splat(0.0f);
    for (size_t i = 0; i < count; i += LANES) {
        const vvec3 middle = scale3(add3(load3(&a, i), load3(&b, i)), splat(0.5f));
        const vvec3 miss = subtract3(middle, load3(&truth, i));
        const vfloat squared = zero_past(dot3(miss, miss), count - i);
        store(worst + i, greater(squared, load(worst + i)));
        largest = greater(squared, largest);
    }
    return largest_lane(largest);
}

#endif
