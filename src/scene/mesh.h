// A mesh. Whoever makes one fills in the fields from its pool and calls mk_mesh_finish; then it is immutable.
#ifndef MK_SCENE_MESH_H
#define MK_SCENE_MESH_H

#include "base/pool.h"
#include "math/vector.h"

#include <meshkiln/mesh.h>

// Sparse offsets, at full strength when their morph's weight is `at_weight`.
typedef struct mk_shape {
    float at_weight;
    uint32_t count;
    const uint32_t *vertices; // ascending
    const mk_vec3 *positions;
    const mk_vec3 *normals;  // optional
    const mk_vec3 *tangents; // optional
} mk_shape;

// A plain morph is one shape at weight 1. With in-betweens, a weight blends the two shapes around it, there
// being an empty one at 0, and extrapolates past the ends.
typedef struct mk_morph {
    const char *name;
    float weight;           // when nothing drives it
    const mk_shape *shapes; // by ascending at_weight, none at 0
    uint32_t shape_count;
} mk_morph;

struct mk_mesh {
    mk_shared shared;
    // The vertices as the kernels like them, made by the first player that needs them and shared by the rest.
    _Atomic(const void *) playback_plan;
    const char *name;

    uint32_t vertex_count;
    mk_vec3 anchor; // what was taken off the positions; only from a reader to ops/far_places.h
    mk_vec3 *positions;
    mk_vec3 *normals;  // optional; every loaded mesh with triangles has them
    mk_vec4 *tangents; // optional
    mk_attribute *attributes;
    uint32_t attribute_count;
    mk_vec3 *velocities;    // optional, in units a second; for fluids and particles
    uint64_t *particle_ids; // only for particles, which keep theirs from frame to frame (scene/particles.h)

    uint32_t *indices;
    uint32_t index_count;
    mk_submesh *submeshes; // MK_TRIANGLES, MK_LINES or MK_POINTS only; may be empty
    uint32_t submesh_count;

    // Vertex v has influences[influence_starts[v]] up to influences[influence_starts[v + 1]]. NULL if none
    // has any. Under a skin, a vertex with none follows the instance's node.
    uint32_t *influence_starts;
    mk_influence *influences;
    float *dual_quaternion_shares; // optional: for each vertex, 0 skins linearly and 1 by dual quaternions

    mk_morph *morphs;
    uint32_t morph_count;

    // The file's own vertices, which point caches move: several of ours may come from one.
    // NULL means one for one, and mk_mesh_finish sets point_count.
    uint32_t *vertex_points;
    uint32_t point_count;
    bool points_are_split; // at seams, as the vertices of a mesh with no `vertex_points` are

    // The normals were derived from the faces, so they are derived again when morphs move the surface.
    bool normals_follow_surface;
    bool faceted; // no two vertices are smooth with each other, even if their normals happen to be equal

    bool is_pose; // frozen for the user to inspect, so a writer keeps colours that are out of its range

    // Set by mk_mesh_finish.
    mk_box bounds;
    float radius;
    uint32_t joint_count;           // one more than the highest joint in use
    uint32_t max_influences;        // of any vertex
    uint32_t unnormalised_vertices; // whose weights, as given, did not sum to 1
    bool has_nan;
};

// An empty mesh with one reference.
mk_mesh *mk_mesh_begin(mk_job *job, const char *name);
// Checks every index; merges, sorts and normalises weights; normalises normals; computes bounds. NaN is only
// noted, for mk_scene_validate. Arrays that were borrowed from a finished mesh are left untouched.
bool mk_mesh_finish(mk_job *job, mk_mesh *mesh);
// The mesh, finished. If it is NULL, or the job has failed or now fails, it is released and this is NULL.
mk_mesh *mk_mesh_finished(mk_job *job, mk_mesh *mesh);
// About the centre of its bounds.
void mk_mesh_measure_radius(mk_mesh *mesh);

// An unfinished mesh that borrows all of `mesh`'s arrays: replace some pointers (never write through the
// borrowed ones), then finish it.
mk_mesh *mk_mesh_derive(mk_job *job, const mk_mesh *mesh);
// An unfinished mesh whose vertex i is a copy of vertex `vertices[i]`, in every attribute, weight and morph,
// all in arrays of its own. It has `mesh`'s submeshes (a copy), and no indices yet.
mk_mesh *mk_mesh_gather(mk_job *job, const mk_mesh *mesh, const uint32_t *vertices, uint32_t count);

// The list that a topology becomes, and how many indices that has.
mk_topology mk_listed_topology(mk_topology topology);
uint64_t mk_listed_count(mk_topology topology, uint32_t count);
// Writes that list. `indices` may be NULL for 0, 1, 2...; `base` is added to each.
void mk_list_indices(mk_topology topology, const uint32_t *indices, uint32_t count, uint32_t base,
                     uint32_t *list);

uint32_t mk_mesh_triangle_count(const mk_mesh *mesh);
uint32_t mk_mesh_attribute_sets(const mk_mesh *mesh, mk_attribute_kind kind);
// Its first set, or white, for each vertex.
void mk_copy_colors(const mk_mesh *mesh, mk_vec4 *colors);

static inline uint32_t mk_mesh_point(const mk_mesh *mesh, uint32_t vertex)
{
    return mesh->vertex_points ? mesh->vertex_points[vertex] : vertex;
}

#endif
