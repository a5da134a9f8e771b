#include "support/kernel_trial.h"

#include <math.h>
#include <string.h>

enum {
    MOST = 80,
    ROOM = MOST + MK_KERNEL_SLACK,
    BONES = 9,
    ROUNDS = 400
};

typedef struct vectors {
    float rows[3][ROOM];
} vectors;

static uint32_t next(uint64_t *seed)
{
    *seed = *seed * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(*seed >> 32);
}

static float plain_number(uint64_t *seed)
{
    return (float)next(seed) * 0x1p-30f - 2;
}

// Any size that a half has, and past both ends; often exactly between two halves.
static float hard_number(uint64_t *seed)
{
    static const float special[] = {0.0f, -0.0f, 65504, 65519.99f, 65520, -1e9f, 0x1p-25f, 0x1p-14f, 1e-40f};
    uint32_t kind = next(seed) % 4;
    if (kind == 0)
        return special[next(seed) % (sizeof special / sizeof special[0])];
    float mantissa = kind == 1 ? (float)(next(seed) % 4096) / 2048 : plain_number(seed);
    return ldexpf(mantissa, (int)(next(seed) % 46) - 28);
}

static mk_planes fill(vectors *room, uint64_t *seed, float (*number)(uint64_t *))
{
    for (size_t axis = 0; axis < 3; axis++)
        for (size_t i = 0; i < ROOM; i++)
            room->rows[axis][i] = number(seed);
    return (mk_planes){{room->rows[0], room->rows[1], room->rows[2]}};
}

static void digest(uint64_t *sum, const void *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        *sum = (*sum ^ ((const uint8_t *)bytes)[i]) * 0x100000001b3U + 1;
}

static void digest_planes(uint64_t *sum, mk_planes planes, size_t count)
{
    for (size_t axis = 0; axis < 3 && planes.axis[0]; axis++)
        digest(sum, planes.axis[axis], count * sizeof(float));
}

static void try_skin(const mk_kernels *kernels, uint64_t *seed, uint32_t count, uint64_t *sum)
{
    static const uint32_t bones[BONES] = {3, 0, 8, 1, 5, 2, 7, 4, 6};
    float palette[BONES * 12];
    float weights[BONES * ROOM];
    for (size_t i = 0; i < sizeof palette / sizeof palette[0]; i++)
        palette[i] = plain_number(seed);
    for (size_t i = 0; i < sizeof weights / sizeof weights[0]; i++)
        weights[i] = plain_number(seed) / 4;
    uint32_t split = next(seed) % (count + 1);
    uint32_t few = 1 + next(seed) % 4;
    uint32_t many = 1 + next(seed) % BONES;
    mk_skin_run runs[2] = {{split, few, bones + 2, weights}, {count - split, many, bones, weights + 1}};
    vectors room[6];
    mk_planes planes[6];
    for (size_t i = 0; i < 6; i++)
        planes[i] = fill(&room[i], seed, plain_number);
    uint32_t outputs = next(seed) % 3;
    const mk_planes absent = {0};
    mk_skin_task task = {runs,
                         2,
                         palette,
                         {planes[0], planes[1], planes[2]},
                         {planes[3], outputs > 0 ? planes[4] : absent, outputs > 1 ? planes[5] : absent}};
    kernels->skin(&task);
    digest_planes(sum, task.out.position, count);
    digest_planes(sum, task.out.normal, count);
    digest_planes(sum, task.out.tangent, count);
}

static void try_vectors(const mk_kernels *kernels, uint64_t *seed, uint32_t count, uint64_t *sums)
{
    vectors room[3];
    mk_planes a = fill(&room[0], seed, hard_number);
    mk_planes b = fill(&room[1], seed, plain_number);
    mk_planes c = fill(&room[2], seed, plain_number);
    const uint32_t firsts[2] = {3 * MK_MORPH_BLOCK, 0};
    kernels->morph(b, &(mk_morph_blocks){2, firsts, room[2].rows[0]}, plain_number(seed));
    digest_planes(&sums[1], b, ROOM);

    float worst[ROOM] = {0, 50, 1};
    float largest = kernels->track_error(a, b, c, count, worst);
    digest(&sums[8], worst, sizeof worst);
    digest(&sums[8], &largest, sizeof largest);

    uint32_t odd = next(seed) % ROOM;
    a.axis[0][odd] = next(seed) % 2 ? NAN : INFINITY;
    a.axis[0][1] = a.axis[1][1] = a.axis[2][1] = 0;
    mk_range range = mk_range_empty();
    kernels->extend(&range, a.axis[0], count % 2 ? b.axis[0] : NULL, count);
    digest(&sums[7], range.finite ? (float[2]){range.min, range.max} : (float[2]){0}, 2 * sizeof(float));
    kernels->normalize(a, c, count);
    digest_planes(&sums[2], a, count);
}

static void try_measuring(const mk_kernels *kernels, uint64_t *seed, uint32_t count, uint64_t *sums)
{
    vectors room[MK_SPAN_SAMPLES + 1];
    mk_span_misses span = {.count = 1 + next(seed) % MK_SPAN_SAMPLES, .bend_share = 0.25f, .rounding = 1e-6f};
    for (size_t i = 0; i < MK_SPAN_SAMPLES; i++)
        span.samples[i] = fill(&room[i], seed, i == 1 && count % 2 ? hard_number : plain_number);
    mk_planes a = span.samples[0], b = span.samples[1],
              out = fill(&room[MK_SPAN_SAMPLES], seed, plain_number);
    kernels->mix(a, b, plain_number(seed), count, out);
    digest_planes(&sums[9], out, count);

    a.axis[1][next(seed) % ROOM] = count % 3 ? 0 : NAN;
    float worst[ROOM] = {0, 50, 1};
    const float largest[] = {kernels->find_misses(a, b, count, out), kernels->widest_chord(a, b, count),
                             kernels->bound_span(&span, count, worst)};
    for (size_t i = 0; i < 3; i++)
        digest(&sums[10 + i], &largest[i], sizeof largest[i]);
    digest(&sums[12], worst, sizeof worst);
}

// The whole of each output is digested, so a write past the count shows.
static void try_packing(const mk_kernels *kernels, uint64_t *seed, uint32_t count, uint64_t *sums)
{
    vectors room[3];
    mk_planes values = fill(&room[0], seed, count % 3 ? hard_number : plain_number);
    mk_planes origin = fill(&room[1], seed, plain_number);
    mk_planes decoded = fill(&room[2], seed, plain_number);
    for (size_t kind = 0; kind < 4; kind++) {
        float gain = kind < 2 ? -1 : kind == 2 ? 127.5f : 32767.5f;
        mk_encoding channels[3];
        for (size_t c = 0; c < 3; c++)
            channels[c] = (mk_encoding){values.axis[c],      count % 2 ? origin.axis[c] : NULL,
                                        decoded.axis[c],     gain,
                                        kind < 2 ? 0 : gain, 1 / gain};
        uint8_t out[2][4 * ROOM] = {0};
        if (kind == 0)
            kernels->pack_half(channels, count, out[0] + 1);
        else if (kind == 1)
            kernels->pack_float(channels, count, out[0] + 1);
        else if (kind == 2)
            kernels->pack_rgb8(channels, count, out[0] + 1);
        else
            kernels->pack_rgb16(channels, count, out[0] + 1, out[1]);
        digest(&sums[3 + kind], out, sizeof out);
        digest_planes(&sums[3 + kind], decoded, count);
    }
}

kernel_trial run_kernel_trial(const mk_kernels *kernels)
{
    kernel_trial trial = {0};
    uint64_t seed = 1;
    for (uint32_t round = 0; round < ROUNDS; round++) {
        uint32_t count = round % (MOST + 1);
        try_skin(kernels, &seed, count, &trial.digests[0]);
        try_vectors(kernels, &seed, count, trial.digests);
        try_packing(kernels, &seed, count, trial.digests);
        try_measuring(kernels, &seed, count, trial.digests);
    }
    return trial;
}
