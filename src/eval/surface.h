// Normals and tangents of a surface whose vertices have moved, keeping the mesh's hard edges.
#ifndef MK_EVAL_SURFACE_H
#define MK_EVAL_SURFACE_H

#include "scene/mesh.h"

// For each vertex, the first that it is smooth with: the same point with the same normal.
const uint32_t *mk_smooth_groups(mk_job *job, mk_pool *pool, const mk_mesh *mesh);

// From `vertices.positions`, sets the normals, and the tangents if they are not NULL. The mesh has both.
// `mirrored` says that the positions turn the mesh's triangles inside out.
void mk_follow_surface(const mk_mesh *mesh, const uint32_t *groups, bool mirrored,
                       mk_vertex_buffers vertices);

// For normals that are given: sets the tangents alone.
void mk_follow_normals(const mk_mesh *mesh, mk_vertex_buffers vertices);

// A triangle's unit normal, and its angle at each corner. All are zero if it has no area.
mk_vec3 mk_triangle_normal(const mk_vec3 *positions, const uint32_t *triangle, float angles[3]);

#endif
