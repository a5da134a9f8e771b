// Geometry that a clip gives an instance frame by frame: a cache, a fluid or particles. Clips share it.
#ifndef MK_SCENE_FRAMES_H
#define MK_SCENE_FRAMES_H

#include "scene/mesh.h"

// A time this close to a frame's, in seconds, is that frame's, as the Alembic and USD libraries have it.
#define MK_FRAME_SLACK 1e-5

// Room for one frame of a mesh whose faces stay the same: an entry for each of its *points*, which survive
// welding, splitting and simplifying. Whatever is NULL is not wanted.
typedef struct mk_frame_buffers {
    mk_vec3 *points;
    mk_vec3 *normals;
    mk_vec4 *colors; // they replace the mesh's first set
} mk_frame_buffers;

// Exactly one of `points`, `read`, `sample` and `read_mesh` is set. The callbacks run on any thread, several
// at once. Those that take a job may allocate and fail there, but neither warn nor set its file or place, and
// give only finite numbers.
typedef struct mk_vertex_frames {
    mk_shared shared;
    uint32_t point_count; // the mesh's
    uint32_t frame_count;
    double *times; // ascending; past the ends, the first and last frames hold
    const void *state;
    // Callbacks are asked for these only where they are set. Without normals, they follow the surface.
    bool has_normals, has_tangents, has_colors;
    bool keeps_shape; // only colours change, so the mesh's own normals still fit

    // Frames that are blended linearly: stored one after another, or fetched one at a time.
    mk_vec3 *points;
    bool (*read)(mk_job *job, const struct mk_vertex_frames *frames, uint32_t frame, mk_frame_buffers out);

    // Computed for any time. These fill in every buffer that is not NULL, for each *vertex* of the mesh.
    void (*sample)(const struct mk_vertex_frames *frames, double time, mk_vertex_buffers out);
    void (*sample_colors)(const struct mk_vertex_frames *frames, double time, mk_vec4 *colors);

    // A whole new mesh for each frame, which holds until the next: finished, perhaps with no vertices, and
    // with a reference for the caller. The instance's own mesh only stands in for these, in the default pose
    // and in mk_deform. Each has that mesh's submeshes and attributes, and velocities and particle ids if it
    // does. None has weights or morphs.
    mk_mesh *(*read_mesh)(mk_job *job, const struct mk_vertex_frames *frames, uint32_t frame);
    // Optional, for a source that knows what lies between its frames.
    mk_mesh *(*sample_mesh)(mk_job *job, const struct mk_vertex_frames *frames, double time);
} mk_vertex_frames;

// With uninitialised times and points, and one reference.
mk_vertex_frames *mk_vertex_frames_create(mk_job *job, uint32_t point_count, uint32_t frame_count);
// The same with no points, for the caller to give it callbacks. Their state can live in its pool.
mk_vertex_frames *mk_vertex_frames_begin(mk_job *job, uint32_t point_count, uint32_t frame_count);

// Changing meshes that are all in memory. The caller sets each time, and keeps a mesh for each frame.
mk_vertex_frames *mk_kept_meshes_create(mk_job *job, uint32_t frame_count);
bool mk_keep_mesh(mk_job *job, mk_vertex_frames *frames, uint32_t frame, const mk_mesh *mesh);

// The last of `count` ascending times that is at or before `time`; 0 if none is.
uint32_t mk_last_time_reached(const double *times, uint32_t count, double time);

// The frame that holds at `time`, for what cannot be blended.
static inline uint32_t mk_held_frame(const mk_vertex_frames *frames, double time)
{
    return mk_last_time_reached(frames->times, frames->frame_count, time + MK_FRAME_SLACK);
}

// A time as the frames around it, and the share of the second.
typedef struct mk_frame_blend {
    uint32_t first, second;
    float share;
} mk_frame_blend;

mk_frame_blend mk_frames_around(const double *times, uint32_t count, double time);

#endif
