// The inner loops of skinning and baking, on plain arrays.
//
// Every loop is written once, in a header that loops.h lists, over a vector of LANES floats, and
// compiled for each instruction set by the file of that name. A lane is a vertex. Only operations
// that IEEE 754 rounds exactly are used, never fused, so every set gives the scalar set's bits.
//
// Arrays need no alignment. Each float array must be followed by MK_KERNEL_SLACK floats of its
// own, which a kernel may read and, if the array is an output, overwrite. Packed outputs are
// written exactly.
#ifndef MK_KERNEL_KERNEL_H
#define MK_KERNEL_KERNEL_H

#include "kernel/fit.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    MK_KERNEL_SLACK = 16, // the widest vector, in floats
    MK_MORPH_BLOCK = 16   // vertices in one block of a sparse morph target
};

// Vectors as three arrays: all x, all y, all z. An absent attribute has axis[0] == NULL.
typedef struct mk_planes {
    float *axis[3];
} mk_planes;

typedef struct mk_surface {
    mk_planes position, normal, tangent;
} mk_surface;

// Consecutive vertices that follow the same bones. The first bone takes the weight that the
// others leave, so `weights` holds bone_count - 1 rows of vertex_count floats.
typedef struct mk_skin_run {
    uint32_t vertex_count;
    uint32_t bone_count; // at least 1
    const uint32_t *bones;
    const float *weights;
} mk_skin_run;

typedef struct mk_skin_task {
    const mk_skin_run *runs;
    size_t run_count;
    const float *palette; // 12 floats a bone: the columns x, y, z and translation
    mk_surface in, out;   // attributes absent from `out` are skipped; tangents need normals
} mk_skin_task;

// One morph target's deltas of one attribute, in blocks of MK_MORPH_BLOCK vertices.
typedef struct mk_morph_blocks {
    size_t count;
    const uint32_t *first_vertex; // of each block
    const float *deltas;          // each block's x row, y row and z row
} mk_morph_blocks;

// One channel on its way into a texture:
//     stored  = round((value - origin) * gain + offset)
//     decoded = (stored - offset) * step + origin
typedef struct mk_encoding {
    const float *value;
    const float *origin; // NULL for zero
    float *decoded;      // NULL if unwanted
    float gain, offset;
    float step; // 1 / gain
} mk_encoding;

// The values met so far. Start from mk_range_empty().
typedef struct mk_range {
    float min, max;
    bool finite;
} mk_range;

enum {
    MK_SPAN_SAMPLES = 5
};

// From the source to what is decoded, at evenly spaced times.
typedef struct mk_span_misses {
    mk_planes samples[MK_SPAN_SAMPLES];
    size_t count;
    float bend_share, rounding;
} mk_span_misses;

typedef struct mk_kernels {
    const char *name;

    // Blends matrices and transforms by them. Normals go by the cofactor matrix, times the sign of
    // the determinant. Normals and tangents come out with any length.
    void (*skin)(const mk_skin_task *task);
    // values += weight * deltas
    void (*morph)(mk_planes values, const mk_morph_blocks *blocks, float weight);
    // In place. A vector too short or too long to scale becomes `fallback`'s.
    void (*normalize)(mk_planes vectors, mk_planes fallback, size_t count);

    // Little-endian floats of 2 and 4 bytes.
    void (*pack_half)(const mk_encoding *channel, size_t count, uint8_t *out);
    void (*pack_float)(const mk_encoding *channel, size_t count, uint8_t *out);
    // RGB bytes, clamped to 0..255; and 0..65535 as an image of high and one of low bytes.
    void (*pack_rgb8)(const mk_encoding channels[3], size_t count, uint8_t *out);
    void (*pack_rgb16)(const mk_encoding channels[3], size_t count, uint8_t *high, uint8_t *low);

    // Widens `range` to hold value - origin, where origin may be NULL.
    void (*extend)(mk_range *range, const float *value, const float *origin, size_t count);
    // Raises each worst[i] to the squared distance from truth[i] to the midpoint of a[i] and b[i].
    // Returns the largest of them. Unlike other outputs, `worst` keeps what lies past `count`.
    float (*track_error)(mk_planes a, mk_planes b, mk_planes truth, size_t count, float *worst);

    // out = a + (b - a) * blend
    void (*mix)(mk_planes a, mk_planes b, float blend, size_t count, mk_planes out);
    // misses = decoded - truth. Returns the largest squared length. Here and below, NaN counts as infinite.
    float (*find_misses)(mk_planes decoded, mk_planes truth, size_t count, mk_planes misses);
    // The largest squared distance from a direction, once normalised, to its truth. One with no length is
    // right.
    float (*widest_chord)(mk_planes directions, mk_planes truth, size_t count);
    // Raises each worst[i] to its longest miss + its longest second difference * bend_share + rounding.
    // Returns the largest of those sums.
    float (*bound_span)(const mk_span_misses *span, size_t count, float *worst);

    // Solves each bone in turn at a block's frames, `sweeps` times, and adjusts the samples' importance.
    void (*fit_bones)(const mk_fit_state *fit, uint32_t block, uint32_t sweeps,
                      const mk_fit_scratch *scratch);
    // The squared error of a point at a block's frames if it followed one bone alone, for each bone.
    void (*fit_probe)(const mk_fit_state *fit, uint32_t point, uint32_t block, float *errors);
    // The products of the misses that those bones alone would leave, weighted and summed over all frames.
    void (*fit_gram)(const mk_fit_state *fit, uint32_t point, const uint32_t *bones, uint32_t count,
                     mk_fit_gram gram);
    mk_fit_sums (*fit_rest)(const mk_fit_state *fit, uint32_t point);
} mk_kernels;

// The widest set that this processor runs.
const mk_kernels *mk_kernels_best(void);
// The sets that this processor runs, from scalar (0) up to the widest, and then NULL.
const mk_kernels *mk_kernels_at(size_t index);
// "scalar", "sse2", "avx2", "avx512" or "neon"; NULL if this processor does not run it.
const mk_kernels *mk_kernels_named(const char *name);

mk_range mk_range_empty(void);
void mk_range_merge(mk_range *into, mk_range other);

static inline mk_planes mk_planes_from(mk_planes planes, size_t first)
{
    if (!planes.axis[0])
        return planes;
    return (mk_planes){{planes.axis[0] + first, planes.axis[1] + first, planes.axis[2] + first}};
}

static inline mk_surface mk_surface_from(const mk_surface *surface, size_t first)
{
    return (mk_surface){mk_planes_from(surface->position, first), mk_planes_from(surface->normal, first),
                        mk_planes_from(surface->tangent, first)};
}

#endif
