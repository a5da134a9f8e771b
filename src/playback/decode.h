// The reference decoder: docs/format.md as plainly as C can say it. Each kind of bake decodes its own
// vertices.
#ifndef MK_PLAYBACK_DECODE_H
#define MK_PLAYBACK_DECODE_H

#include "bake/frames.h"

// Ordinary slots, hidden or not. In canonical space, without root motion. Tangents are left alone if the mesh
// has none.
void mk_decode(const mk_baked *baked, const mk_baked_vertices *mesh, uint32_t clip, double time,
               mk_vertex_buffers out);

// The same for any slots, as a shader leaves them: what is hidden is at the origin.
void mk_decode_as_shown(const mk_baked *baked, const mk_baked_vertices *mesh, uint32_t clip, double time,
                        mk_vertex_buffers out);
// From the mesh's own colours and UVs, either of which may be NULL.
void mk_decode_shading(const mk_baked *baked, const mk_baked_vertices *mesh, uint32_t clip, double time,
                       mk_vec4 *colors, mk_vec2 *uvs);

// Moves `count` decoded vertices to where the source had them.
void mk_add_root_motion(const mk_baked *baked, uint32_t clip, double time, uint32_t count,
                        mk_vertex_buffers out);

// Likewise in canonical space.
mk_affine mk_decode_root_motion(const mk_baked *baked, uint32_t clip, double time);
mk_affine mk_decode_socket(const mk_baked *baked, uint32_t socket, uint32_t clip, double time);

#endif
