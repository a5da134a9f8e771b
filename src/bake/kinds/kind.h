// A kind of bake: one way to store animation in textures, and to read it back. Each has a folder here and a
// row in mk_bake_kinds. The pipeline, the manifest's reader, the decoder and the error bound reach a kind
// only through this struct.
//
// A bake calls `settle`, then `plan`, which may still refuse, then `write` and `mesh`. Before `plan`, the
// search may `measure` any number of designs. Playback calls `read`, `unpack`, `slot_at` and `decode`.
#ifndef MK_BAKE_KINDS_KIND_H
#define MK_BAKE_KINDS_KIND_H

#include "bake/design.h"
#include "bake/frames.h"
#include "bake/manifest_fields.h"

// What writing learns that the manifest does not hold.
typedef struct mk_written {
    const float *slot_errors;   // each slot's largest, in metres; NULL unless it was measured
    const uint32_t *slot_order; // the plan's slot slot_order[i] was stored as slot i; NULL if none moved
} mk_written;

// The textures that a manifest must list.
typedef struct mk_texture_needs {
    uint32_t slots; // in the textures of the channels
    bool required[MK_BAKED_KINDS];
    bool any_channel; // whether it may list more channels than those
} mk_texture_needs;

// One worker's playback of a design that is not written, with all the rounding that writing would bring.
typedef struct mk_replay {
    const mk_bake_plan *plan;
    const mk_design *design;
    const mk_subset *subset;
    uint32_t clip;                  // of the plan
    const mk_manifest_clip *frames; // that clip, with the frames to try
    mk_sample_space *space;         // for the subset
    bool normals;                   // whether it will be asked for them
    mk_surface stored[2];           // the measured channels, at an even and an odd frame
    void *state;                    // the kind's own
} mk_replay;

// Blends the stored frames, in each attribute that `out` has.
static inline void mk_mix_stored(const mk_replay *replay, mk_cursor cursor, const mk_surface *out)
{
    const mk_surface *a = &replay->stored[cursor.a % 2], *b = &replay->stored[cursor.b % 2];
    const mk_kernels *kernels = replay->plan->kernels;
    kernels->mix(a->position, b->position, cursor.blend, replay->subset->count, out->position);
    if (out->normal.axis[0])
        kernels->mix(a->normal, b->normal, cursor.blend, replay->subset->count, out->normal);
}

typedef struct mk_kind_measure {
    // Optional: sets the state of each worker's replay.
    bool (*begin)(mk_job *job, mk_pool *pool, mk_replay *replays, uint32_t count);
    // Keeps a frame in place of the last one that was as even or odd. If the plan has root motion, it leaves
    // `space` posed there.
    void (*store)(const mk_replay *replay, uint32_t frame);
    // Blends two stored frames as a shader would, into canonical space. `out` may lack normals.
    void (*play)(const mk_replay *replay, mk_cursor cursor, const mk_surface *out);
} mk_kind_measure;

struct mk_bake_kind {
    const char *name;
    mk_bake_mode mode;
    mk_layout layout;
    const char *required_word;    // in the manifest's `requires`; optional
    mk_texture_kind main_texture; // whose precision is the bake's

    // Planning

    // Refuses what the kind cannot hold, sets the options that it implies, and chooses the bake's space.
    bool (*settle)(mk_job *job, mk_bake_settings *settings);
    // Lays out the manifest's clips in its textures. It is quick, and samples nothing.
    bool (*plan)(mk_job *job, const mk_bake_plan *plan, const mk_design *design, mk_manifest *manifest);

    // Writing

    // Stages the textures, and completes the manifest's account of them. A kind that can be written
    // unmeasured also finds the clips' bounds and, with `find_errors`, any errors that it states.
    bool (*write)(mk_job *job, mk_output *output, const mk_bake_plan *plan, const mk_design *design,
                  bool find_errors, mk_manifest *manifest, mk_written *written);
    // Optional: turns a mesh from mk_baked_mesh into the one that the kind's shaders take.
    bool (*mesh)(mk_job *job, const mk_manifest *manifest, mk_scene *baked);
    const char *mesh_ending; // between the bake's name and the extension

    // Decoding

    // Reads the keys that only this kind has. The manifest has its slots.
    mk_texture_needs (*read)(const mk_field *root, mk_manifest *manifest);
    // Checks and unpacks the skin table, in a kind that has one.
    bool (*unpack)(mk_job *job, mk_pool *pool, const mk_picture *table, mk_baked *baked);
    // The slot that a mesh's lookup names; negative if there is none.
    double (*slot_at)(const mk_manifest *manifest, const float lookup[2]);
    // In canonical space, without root motion.
    void (*decode)(const mk_frame_pair *now, const mk_baked_vertices *mesh, mk_vertex_buffers out);
    bool interleaved; // row = block * frames + frame, where a block is one row's slots

    // Measuring

    const mk_kind_measure *measure; // NULL if the kind states no error
    bool bounds_any_time;           // its stated error holds at any time, even with no budget
    // Optional: how many degrees more than rounding a normal may be off on a frame.
    double (*normal_allowance)(const mk_manifest *manifest, const mk_manifest_clip *clip);
};

// Then NULL.
extern const mk_bake_kind *const mk_bake_kinds[];

// The mode of the ordinary slots that the options come to: vertex, bone or auto.
mk_bake_mode mk_wanted_mode(const mk_bake_options *options);
// The kind that the options name. In auto mode it is vertex, until the search has chosen.
const mk_bake_kind *mk_wanted_kind(const mk_bake_options *options);

// Another tool's layout is for that tool's shaders, and comes with no kit, preview or list of parts.
static inline bool mk_is_foreign(const mk_bake_kind *kind)
{
    return kind->layout != MK_LAYOUT_MESHKILN;
}

#endif
