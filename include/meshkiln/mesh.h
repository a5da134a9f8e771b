// Meshes from plain arrays, and back.
//
// Ownership: a mesh copies the arrays that it is made from, never changes, and is reference-counted: release
// each one that you create or retain. Views point into the mesh and live as long as it does.
// Threads: any number of threads may read, retain and release one mesh.
#ifndef MESHKILN_MESH_H
#define MESHKILN_MESH_H

#include "math.h"

MK_BEGIN_DECLARATIONS

typedef struct mk_mesh mk_mesh;

// Triangles are counter-clockwise. Strips, fans and loops are stored, and read back, as plain lists.
typedef enum mk_topology {
    MK_TRIANGLES,
    MK_TRIANGLE_STRIP,
    MK_TRIANGLE_FAN,
    MK_LINES,
    MK_LINE_STRIP,
    MK_LINE_LOOP,
    MK_POINTS,
} mk_topology;

// A run of indices (of vertices, in a mesh given with none) that is drawn with one material.
typedef struct mk_submesh {
    mk_topology topology;
    uint32_t first;
    uint32_t count;
} mk_submesh;

typedef enum mk_attribute_kind {
    MK_ATTRIBUTE_UV,     // 2 floats, origin at the top left
    MK_ATTRIBUTE_COLOR,  // 4 floats, linear RGBA
    MK_ATTRIBUTE_CUSTOM, // 1 to 4 floats, and a name
} mk_attribute_kind;

// UV and colour sets are numbered in the order that they are listed.
typedef struct mk_attribute {
    mk_attribute_kind kind;
    uint32_t width; // floats a vertex; may be left 0 for UVs and colours
    const char *name;
    const float *values;
} mk_attribute;

typedef struct mk_influence {
    uint32_t joint; // within the skin
    float weight;
} mk_influence;

typedef struct mk_morph_def {
    size_t size;
    const char *name;
    float weight;             // when no clip drives it
    uint32_t count;           // entries in each array below
    const uint32_t *vertices; // ascending; NULL when there is an entry for every vertex
    const mk_vec3 *position_offsets;
    const mk_vec3 *normal_offsets;  // optional
    const mk_vec3 *tangent_offsets; // optional
} mk_morph_def;

// Only `positions` is required. Each per-vertex array has `vertex_count` entries.
typedef struct mk_mesh_def {
    size_t size;
    const char *name;
    uint32_t vertex_count;
    const mk_vec3 *positions;
    const mk_vec3 *normals;
    const mk_vec4 *tangents; // w is the bitangent's sign
    const mk_attribute *attributes;
    uint32_t attribute_count;

    const uint32_t *indices;
    uint32_t index_count;
    mk_topology topology; // of the whole mesh, when it lists no submeshes
    const mk_submesh *submeshes;
    uint32_t submesh_count;

    // `influences_per_vertex` entries for each vertex. Zero weights are dropped and the rest normalised.
    const mk_influence *influences;
    uint32_t influences_per_vertex;
    const mk_morph_def *morphs;
    uint32_t morph_count;

    const mk_box *bounds; // default: computed
    float radius;         // about the centre of the bounds; default: computed

    const mk_vec3 *velocities; // units a second; with them, a bake moves smoothly between mesh frames
} mk_mesh_def;

MK_API mk_status mk_mesh_create(const mk_context *context, const mk_mesh_def *def, mk_mesh **mesh,
                                mk_error *error);

// Particles at one moment. Only `positions` is required, and each array has `count` entries.
typedef struct mk_particles_def {
    size_t size;
    const char *name;
    uint32_t count; // may be 0
    const mk_vec3 *positions;
    const uint64_t *ids; // a particle keeps its own from frame to frame; default: 0, 1, 2...
    const float *widths; // diameters
    const mk_vec4 *colors;
    const mk_vec3 *velocities; // units a second
} mk_particles_def;

// A mesh of MK_POINTS, whose first colour set is their colours.
MK_API mk_status mk_mesh_create_particles(const mk_context *context, const mk_particles_def *def,
                                          mk_mesh **mesh, mk_error *error);

MK_API mk_mesh *mk_mesh_retain(const mk_mesh *mesh);
MK_API void mk_mesh_release(mk_mesh *mesh);

// Views. An absent array or an index out of range gives NULL.
MK_API const char *mk_mesh_name(const mk_mesh *mesh);
MK_API uint32_t mk_mesh_vertex_count(const mk_mesh *mesh);
MK_API const mk_vec3 *mk_mesh_positions(const mk_mesh *mesh);
MK_API const mk_vec3 *mk_mesh_normals(const mk_mesh *mesh);
MK_API const mk_vec4 *mk_mesh_tangents(const mk_mesh *mesh);
MK_API const mk_vec3 *mk_mesh_velocities(const mk_mesh *mesh);
// Particles, and only they, have ids.
MK_API const uint64_t *mk_mesh_particle_ids(const mk_mesh *mesh);
MK_API const float *mk_mesh_particle_widths(const mk_mesh *mesh);
MK_API const mk_attribute *mk_mesh_attributes(const mk_mesh *mesh, uint32_t *count);
MK_API const mk_attribute *mk_mesh_attribute(const mk_mesh *mesh, mk_attribute_kind kind, uint32_t set);
MK_API const uint32_t *mk_mesh_indices(const mk_mesh *mesh, uint32_t *count);
MK_API const mk_submesh *mk_mesh_submeshes(const mk_mesh *mesh, uint32_t *count);
// Heaviest first.
MK_API const mk_influence *mk_mesh_influences(const mk_mesh *mesh, uint32_t vertex, uint32_t *count);
MK_API uint32_t mk_mesh_morph_count(const mk_mesh *mesh);
// A morph with in-between shapes gives its last. Set `morph->size` first. False when out of range.
MK_API bool mk_mesh_morph(const mk_mesh *mesh, uint32_t index, mk_morph_def *morph);
MK_API mk_box mk_mesh_bounds(const mk_mesh *mesh);
MK_API float mk_mesh_radius(const mk_mesh *mesh);

// Each of these makes a new mesh, and splits or joins vertices as it needs to.

// Faces that meet at more than `crease_degrees` get a hard edge: 0 is flat, 180 smooth.
MK_API mk_status mk_mesh_compute_normals(const mk_context *context, const mk_mesh *mesh, float crease_degrees,
                                         mk_mesh **result, mk_error *error);
// As MikkTSpace computes them. The mesh needs normals and that UV set.
MK_API mk_status mk_mesh_compute_tangents(const mk_context *context, const mk_mesh *mesh, uint32_t uv_set,
                                          mk_mesh **result, mk_error *error);
// Joins vertices that are equal in every attribute, weight and morph, and drops unused ones.
MK_API mk_status mk_mesh_weld(const mk_context *context, const mk_mesh *mesh, mk_mesh **result,
                              mk_error *error);

// Where deformed vertices go: arrays with an entry for each vertex. Normals and tangents may be NULL.
typedef struct mk_vertex_buffers {
    mk_vec3 *positions;
    mk_vec3 *normals;
    mk_vec4 *tangents;
} mk_vertex_buffers;

MK_END_DECLARATIONS

#endif
