// Baking a scene's animation into textures, with a mesh, a manifest, engine files and a preview page.
// docs/baking.md explains the options and docs/format.md the result.
//
// Ownership: options, and all that they point to, are read only during the call. The caller destroys the
// report and the files that it is given. Views point into the report and live as long as it does.
// Threads: any number of bakes may run at once, also of one scene, but not to one name in one folder.
#ifndef MESHKILN_BAKE_H
#define MESHKILN_BAKE_H

#include "scene.h"

MK_BEGIN_DECLARATIONS

typedef enum mk_bake_mode {
    MK_MODE_DEFAULT, // vertex; auto under a budget; bone where `mobile` or variants ask for it
    MK_MODE_VERTEX,
    MK_MODE_BONE,
    MK_MODE_AUTO, // whichever is smaller
    // Changing topology and particles are stored in these two whatever is asked, and a report names the first
    // that the bake has. Asking for remesh stores every mesh that way.
    MK_MODE_REMESH,
    MK_MODE_SPRITE,
} mk_bake_mode;

typedef enum mk_precision {
    MK_PRECISION_DEFAULT, // half, or what the target or the error budget needs
    MK_PRECISION_HALF,
    MK_PRECISION_FLOAT,
    MK_PRECISION_SPLIT16,
    MK_PRECISION_8BIT,
} mk_precision;

// Always lossless.
typedef enum mk_compression {
    MK_COMPRESS_FAST,
    MK_COMPRESS_NONE,
    MK_COMPRESS_SMALL,
} mk_compression;

typedef enum mk_target {
    MK_TARGET_GENERIC,
    MK_TARGET_THREE,
    MK_TARGET_BABYLON,
    MK_TARGET_UNITY,
    MK_TARGET_UNREAL,
    MK_TARGET_GODOT,
    MK_TARGET_COCOS,
} mk_target;

// Other tools' layouts are for shaders that users already have.
typedef enum mk_layout {
    MK_LAYOUT_MESHKILN,
    MK_LAYOUT_EPIC,
    MK_LAYOUT_OPENVAT,
} mk_layout;

// A named clip cut from the timeline, in source frames, both ends included.
typedef struct mk_bake_range {
    size_t size;
    const char *name;
    double start_frame, end_frame;
} mk_bake_range;

// An outfit: the files that the scene wears in it.
typedef struct mk_bake_variant {
    size_t size;
    const char *name;
    const char *const *files;
    uint32_t file_count;
    const char *body; // a whole character on the same rig, shown in place of the model's own meshes
} mk_bake_variant;

// Source frames are numbered as on an FBX's timeline, else from 0. Where zero is a value of its own, the
// field is a pointer and NULL is the default.
typedef struct mk_bake_options {
    size_t size;
    const char *name; // what the files are called; default: after the first model, else "bake"

    const char *const *clips; // names, globs or "#INDEX"; default: all
    uint32_t clip_count;
    const mk_bake_range *ranges; // baked instead of whole clips
    uint32_t range_count;
    bool trim;                  // start each clip at its first key
    const double *from_seconds; // part of each clip; past its end the last pose holds
    const double *to_seconds;
    const double *start_frame; // the same, in source frames
    const double *end_frame;

    // At most one of these three. Default: each clip's own rate.
    double frame_rate;
    uint32_t frames; // exactly this many a clip
    uint32_t skip;   // source frames left out between two that are baked

    // Globs over clip names, which overrule loop detection.
    const char *const *loop;
    uint32_t loop_count;
    const char *const *once;
    uint32_t once_count;

    mk_bake_mode mode;
    mk_precision precision;
    double max_error;          // metres: find the smallest bake within it
    bool max_error_is_percent; // of the diagonal of the model's bounds
    uint32_t bones;            // fit exactly this many; default: the scene's own, or as the budget needs
    bool mobile;               // bone mode, four influences, and a warning when the bake is large

    bool no_normals;
    bool smooth_normals; // one normal where faces meet at a hard edge
    bool tangents;
    uint32_t lookup_uv; // 1 to 7; default 1
    uint32_t max_size;  // of a texture's side; default 4096
    mk_compression compression;
    mk_target target;
    mk_layout layout;

    bool root_motion;           // take travel out of the textures, into a track
    const char *const *sockets; // bones whose transforms are recorded
    uint32_t socket_count;
    uint32_t lods;     // simplified meshes that share the textures
    uint32_t simplify; // reduce the mesh to about this many triangles first
    const mk_bake_variant *variants;
    uint32_t variant_count;

    bool no_preview;
    bool no_measure;
    // "scalar", "sse2", "avx2", "avx512" or "neon"; default: the widest. The bytes are the same with each.
    const char *instruction_set;

    bool root_turning; // root motion takes turning about the vertical out too; implies `root_motion`
    // The most exact bake whose textures fit. With `max_error`, the smallest within that, which must fit.
    uint64_t max_bytes;

    const char *sprite_mesh; // a model file to copy at each particle; default: a card that faces the viewer
    double sprite_width;     // metres, for every particle; default: their own

    const char *const *tinted; // globs over the materials that a character's tint colours; default: all
    uint32_t tinted_count;
    // From 2: sets the classes, assets and GUIDs of a Unity, Unreal or Cocos kit apart from those of another
    // bake of the same name.
    uint32_t kit_number;
} mk_bake_options;

// What a bake came to. The library makes these structs, and later releases may add fields at their ends.
typedef struct mk_bake_report {
    const char *manifest; // a file name; for another tool's layout, that of the main file
    const char *preview;  // a file name, or NULL
    mk_bake_mode mode;
    mk_precision precision;
    uint32_t vertices, triangles, slots, bones;
    uint32_t frames;               // of all clips
    uint32_t width, height, pages; // of the largest animated texture
    uint64_t texture_bytes;        // on the GPU
    uint64_t file_bytes;
    double max_error;  // metres; negative if it was not measured
    const char *hint;  // a cheaper way to bake this, or NULL
    double model_size; // metres: the diagonal of the first frame's bounds, which errors in percent are of
} mk_bake_report;

typedef struct mk_baked_clip {
    const char *name;
    uint32_t first_frame, frame_count, step_count;
    double start, duration;
    bool loop;
    double max_error;    // metres; negative if it was not measured
    double normal_error; // degrees; likewise
} mk_baked_clip;

// A simplified mesh.
typedef struct mk_baked_lod {
    const char *variant; // NULL if the bake has none
    const char *mesh;    // a file name
    uint32_t level;      // from 1
    uint32_t triangles;
    double error; // metres from the full mesh
} mk_baked_lod;

typedef struct mk_baked_file {
    const char *name;
    uint64_t bytes;
} mk_baked_file;

// One of the bakes that an error budget was weighed against.
typedef struct mk_bake_candidate {
    mk_bake_mode mode;
    mk_precision precision;
    uint32_t bones, frames;
    uint64_t texture_bytes;
    double max_error;
    bool fits, chosen;
} mk_bake_candidate;

// Writes into `folder`, which is created if need be. Whatever happens, even to the process, the folder holds
// the earlier bake of that name or the new one, whole. `report` may be NULL.
MK_API mk_status mk_bake(const mk_context *context, const mk_scene *scene, const char *folder,
                         const mk_bake_options *options, mk_bake_report **report, mk_error *error);
// The same files in memory, the manifest first.
MK_API mk_status mk_bake_memory(const mk_context *context, const mk_scene *scene,
                                const mk_bake_options *options, mk_files **files, mk_bake_report **report,
                                mk_error *error);

// Views. Each is NULL past the last.
MK_API const mk_baked_clip *mk_bake_report_clip(const mk_bake_report *report, uint32_t index);
MK_API const mk_baked_lod *mk_bake_report_lod(const mk_bake_report *report, uint32_t index);
MK_API const mk_baked_file *mk_bake_report_file(const mk_bake_report *report, uint32_t index);
MK_API const mk_bake_candidate *mk_bake_report_candidate(const mk_bake_report *report, uint32_t index);
// Every file that the bake was made from, for a build system.
MK_API const char *mk_bake_report_source(const mk_bake_report *report, uint32_t index);
MK_API void mk_bake_report_destroy(mk_bake_report *report);

MK_END_DECLARATIONS

#endif
