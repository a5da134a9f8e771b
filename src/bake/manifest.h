// A bake's manifest as a struct. docs/format.md says what each field means; the names are the same.
#ifndef MK_BAKE_MANIFEST_H
#define MK_BAKE_MANIFEST_H

#include "bake/channels.h"
#include "bake/effects/layout.h"
#include "base/file.h"
#include "base/json.h"
#include "math/affine.h"

#include <meshkiln/bake.h>

enum {
    MK_FORMAT_VERSION = 1,
    MK_MOST_SIDE = 1 << 24, // of a texture, and the most that a word of the skin table can count
    MK_LOOKUP_BASE = 1024,  // slot = u + MK_LOOKUP_BASE * v
};

typedef struct mk_page {
    const char *files[2]; // the second only for split16
} mk_page;

// Absent when it has no pages.
typedef struct mk_manifest_texture {
    mk_precision precision;
    mk_vec3 scale, bias;
    mk_page *pages;
    uint32_t page_count;
} mk_manifest_texture;

typedef struct mk_step {
    uint32_t frame; // within the clip
    double time;
} mk_step;

typedef struct mk_manifest_clip {
    const char *name;
    uint32_t first_frame, frame_count;
    double start, duration;
    bool loop;
    const mk_step *steps;
    uint32_t step_count;
    mk_box bounds;
    double max_error;    // negative if it was not measured
    double normal_error; // likewise

    // Tracks have a transform for each frame, with no shear.
    const mk_transform *root_motion; // NULL unless the manifest has root motion
    const mk_transform *sockets;     // socket s starts at s * frame_count

    uint32_t source_clip; // "source_clip", for verify: an index into the source's clips, or MK_NONE
} mk_manifest_clip;

typedef struct mk_manifest_bones {
    uint32_t count, texels, width, rows_per_frame;
    mk_vec3 translation_scale, translation_bias;
    float stretch_scale;
    uint32_t skin_width, point_texels;
    mk_vec3 point_scale, point_bias;
    bool normals, tangents;
    uint32_t influences, inline_influences, index_bits;
    uint32_t residue_slots;
    float misfit; // the worst of a lossy fit on any frame, in metres and before rounding; else 0
} mk_manifest_bones;

typedef struct mk_manifest_lod {
    const char *mesh;
    uint32_t triangles;
    double error;
} mk_manifest_lod;

typedef struct mk_slot_run {
    uint32_t first, count;
} mk_slot_run;

typedef struct mk_manifest_part {
    const char *name;
    const mk_slot_run *runs;
    uint32_t run_count;
} mk_manifest_part;

typedef struct mk_manifest_variant {
    const char *name, *mesh;
    const uint32_t *parts;
    uint32_t part_count;
    const mk_manifest_lod *lods;
    uint32_t lod_count;
} mk_manifest_variant;

typedef struct mk_bake_kind mk_bake_kind;

// `mode` and `requires` are not held: they follow from the kind and the rest.
//
// While a bake is made, its kind fills in the textures and the clips, and pipeline/bake_manifest.c the rest.
typedef struct mk_manifest {
    const mk_bake_kind *kind;
    mk_target target;
    mk_affine from_gltf; // with no translation
    bool flip_v;

    const mk_source_file *sources; // with paths relative to the manifest
    uint32_t source_count;
    const char *source_options; // a JSON object as text; NULL is an empty one

    const char *mesh;
    uint32_t lookup_uv, slots;
    uint32_t width, rows_per_frame, frames_per_page;
    mk_manifest_texture textures[MK_BAKED_KINDS];
    mk_manifest_bones bones;
    mk_effects_layout effects;
    mk_manifest_clip *clips;
    uint32_t clip_count;
    uint64_t texture_bytes;
    double error_budget; // 0 if there is none

    bool root_motion;
    const char *const *sockets;
    uint32_t socket_count;
    const mk_manifest_lod *lods;
    uint32_t lod_count;
    const mk_manifest_part *parts;
    uint32_t part_count;
    const mk_manifest_variant *variants;
    uint32_t variant_count;
    const char *const *tinted; // materials' names; NULL if a tint colours them all
    uint32_t tinted_count;

    const char *const *files;
    uint32_t file_count;
} mk_manifest;

// `prefix` goes before the names of meshes and pages; it may be empty.
bool mk_manifest_write(mk_job *job, mk_pool *pool, const mk_manifest *manifest, const char *prefix,
                       mk_bytes *text);
// Checks everything that can be checked without the other files.
bool mk_manifest_read(mk_job *job, mk_pool *pool, mk_bytes text, mk_manifest *manifest);
// The plain file names that an earlier manifest of any version claims: its `files`, or without that key
// its mesh and pages. `*is_manifest` is false, with no error, if the text is something else.
bool mk_manifest_owned_files(mk_job *job, mk_pool *pool, mk_bytes text, bool *is_manifest,
                             const char *const **files, uint32_t *count);

// As the manifest and the flags spell them.
const char *mk_mode_name(mk_bake_mode mode);
const char *mk_precision_name(mk_precision precision);
const char *mk_target_name(mk_target target);

mk_bake_mode mk_manifest_mode(const mk_manifest *manifest);
// Whether playback animates that channel, from a texture of its own or by bones.
bool mk_manifest_has(const mk_manifest *manifest, mk_texture_kind channel);
uint64_t mk_total_frames(const mk_manifest_clip *clips, uint32_t count);

// It shares the name.
mk_baked_clip mk_public_clip(const mk_manifest_clip *clip);

// Two frames, counted from the clip's first, and the share of the second.
typedef struct mk_cursor {
    uint32_t a, b;
    float blend;
} mk_cursor;

// Uses only the clip's frame count, duration and steps.
mk_cursor mk_cursor_at(const mk_manifest_clip *clip, double time);
double mk_frame_time(const mk_manifest_clip *clip, uint32_t frame);
// The short way round, as shaders do it: mixed, then normalised.
mk_quat mk_blend_rotations(mk_quat a, mk_quat b, float blend);
mk_transform mk_track_at(const mk_transform *track, mk_cursor cursor);

#endif
