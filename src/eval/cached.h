// Sampling frames that keep a mesh's faces. Those that stream are read here, on the worker that wants them.
#ifndef MK_EVAL_CACHED_H
#define MK_EVAL_CACHED_H

#include "kernel/kernel.h"
#include "scene/scene.h"

// One worker's room for the two frames that it last read.
typedef struct mk_frame_reader mk_frame_reader;

// With room for any of the scene's frames.
mk_frame_reader *mk_frame_reader_create(mk_job *job, mk_pool *pool, const mk_scene *scene);

// Positions, and the normals and tangents that `out` wants and the frames have, in the frames' own space.
bool mk_sample_frames(mk_job *job, mk_frame_reader *reader, const mk_mesh *mesh,
                      const mk_vertex_frames *frames, double time, mk_vertex_buffers out);
// The positions of just these vertices, in frames that are stored or read.
bool mk_sample_frame_points(mk_job *job, mk_frame_reader *reader, const mk_mesh *mesh,
                            const mk_vertex_frames *frames, double time, const uint32_t *vertices,
                            uint32_t count, mk_planes out);
// For frames that have colours.
bool mk_sample_frame_colors(mk_job *job, mk_frame_reader *reader, const mk_mesh *mesh,
                            const mk_vertex_frames *frames, double time, mk_vec4 *colors);

#endif
