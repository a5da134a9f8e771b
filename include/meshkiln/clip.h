// Clips: keyframe curves, vertex frames, changing meshes and visibility. Time is in seconds from the clip's
// start.
//
// Ownership: the scene copies every array and retains every mesh, and calls a frame callback only while the
// clip is being added.
// Threads: as for any edit or view of a scene.
#ifndef MESHKILN_CLIP_H
#define MESHKILN_CLIP_H

#include "scene.h"

MK_BEGIN_DECLARATIONS

typedef enum mk_property {
    MK_TRANSLATION,  // of a node: 3 floats
    MK_ROTATION,     // of a node: a quaternion, 4 floats
    MK_SCALE,        // of a node: 3 floats
    MK_SHEAR,        // of a node: 3 floats
    MK_MORPH_WEIGHT, // of one morph of an instance: 1 float
} mk_property;

typedef enum mk_component {
    MK_WHOLE,
    MK_X,
    MK_Y,
    MK_Z,
    MK_W,
} mk_component;

typedef enum mk_interpolation {
    MK_LINEAR, // spherical for a whole rotation
    MK_STEP,
    MK_HERMITE,
} mk_interpolation;

typedef struct mk_curve_def {
    size_t size;
    uint32_t target; // a node, or an instance for a morph weight
    mk_property property;
    mk_component component; // with one component, the arrays hold one float a key
    uint32_t morph;
    mk_interpolation interpolation;
    uint32_t key_count;
    const float *times; // ascending
    const float *values;
    const float *in_tangents;  // slopes per second, for Hermite keys; default: flat
    const float *out_tangents; // likewise
} mk_curve_def;

// Positions, colours or both that replace an instance's own, frame by frame, blended linearly. Normals follow
// the surface.
typedef struct mk_vertex_frames_def {
    size_t size;
    uint32_t instance;
    uint32_t frame_count;
    double frame_rate;     // default 30
    uint32_t vertex_count; // that of the instance's mesh
    // Either every frame's positions, frame after frame, or a callback that fills in one frame's. The
    // callback finds the mesh's own positions there, and returns false to cancel.
    const mk_vec3 *positions;
    bool (*compute)(void *user, uint32_t frame, double time, mk_vec3 *positions);
    void *user;
    // Likewise for its first set of colours. The callback finds the mesh's own there, or white.
    const mk_vec4 *colors;
    bool (*compute_colors)(void *user, uint32_t frame, double time, mk_vec4 *colors);
} mk_vertex_frames_def;

// A new mesh for an instance in each frame, held until the next: a fluid, or particles. The instance's own
// mesh is for the default pose, and any frame that is not empty will do. All have the same submeshes and
// attributes, and all or none have velocities. None has weights or morphs, and triangles need normals.
typedef struct mk_mesh_frames_def {
    size_t size;
    uint32_t instance;
    uint32_t frame_count;
    double frame_rate;            // default 30
    const mk_mesh *const *meshes; // NULL for an empty frame
} mk_mesh_frames_def;

// An instance goes, or comes back, at each of these times.
typedef struct mk_visibility_def {
    size_t size;
    uint32_t instance;
    uint32_t switch_count;
    const double *switch_times; // ascending
    bool hidden_at_first;
} mk_visibility_def;

typedef struct mk_clip_def {
    size_t size;
    const char *name;
    double duration;   // default: up to the last key or frame
    double frame_rate; // what a bake samples at; default: that of evenly spaced keys, else 30
    bool loop;         // bake as a loop even if the ends differ
    const mk_curve_def *curves;
    uint32_t curve_count;
    const mk_vertex_frames_def *vertex_frames;
    uint32_t vertex_frames_count;
    const mk_mesh_frames_def *mesh_frames;
    const mk_visibility_def *visibility;
    uint32_t mesh_frames_count;
    uint32_t visibility_count;
} mk_clip_def;

MK_API mk_status mk_scene_add_clip(mk_scene *scene, const mk_clip_def *def, uint32_t *index, mk_error *error);

MK_API uint32_t mk_scene_clip_count(const mk_scene *scene);
MK_API const char *mk_scene_clip_name(const mk_scene *scene, uint32_t clip);
MK_API double mk_scene_clip_duration(const mk_scene *scene, uint32_t clip);
// The declared rate, or that of the clip's evenly spaced keys, else 30.
MK_API double mk_scene_clip_frame_rate(const mk_scene *scene, uint32_t clip);
// Whether it was declared to loop. A bake also finds loops that were not.
MK_API bool mk_scene_clip_loops(const mk_scene *scene, uint32_t clip);

// What a clip does to an instance, apart from moving its nodes and morphs.
typedef struct mk_instance_changes {
    bool positions;
    bool colors;
    bool mesh; // a new one each frame
    bool visibility;
} mk_instance_changes;

// Sets the flags that apply, in an array with an entry for each instance, and leaves the others alone.
MK_API void mk_scene_clip_changes(const mk_scene *scene, uint32_t clip, mk_instance_changes *changes);

// By name or "#INDEX". The error for an unknown clip lists the near matches.
MK_API mk_status mk_scene_find_clip(const mk_scene *scene, const char *name, uint32_t *clip, mk_error *error);

MK_END_DECLARATIONS

#endif
