// A shape is an object with geometry: polygons, a subdivision cage or particles.
#ifndef MK_FORMAT_SAMPLED_SHAPE_H
#define MK_FORMAT_SAMPLED_SHAPE_H

#include "format/sampled_attributes.h"
#include "scene/frames.h"

enum {
    MK_MOST_SETS = 8 // of UVs, and of colours
};

typedef struct mk_face_set {
    const char *name;
    const mk_series *faces;
} mk_face_set;

// Which of its properties mean what. It lives in the source's pool, and any of them may be absent.
typedef struct mk_sampled_shape {
    const mk_sample_source *source;
    const char *name;
    const mk_series *points;
    mk_sampled_attribute velocities, alpha;
    mk_sampled_attribute colors[MK_MOST_SETS];
    uint32_t color_count; // the first may have only `alpha`

    const mk_series *face_counts, *face_indices;
    const mk_series *holes; // faces that are not drawn
    bool is_clockwise;
    bool is_faceted; // where it has no normals
    mk_sampled_attribute normals;
    mk_sampled_attribute uvs[MK_MOST_SETS];
    uint32_t uv_count;
    MK_ARRAY(mk_face_set) face_sets; // set i is submesh i + 1, and submesh 0 has the faces in none
    // Optional. Its weights, morphs and dual quaternions go to the mesh, if the faces never change.
    const mk_polygons *binding;

    bool is_particles;
    const mk_series *ids;
    mk_sampled_attribute widths;
    float width_scale; // 2 where they are radii
} mk_sampled_shape;

// One sample of polygons, in the fetch's pool: counter-clockwise, and without faces of under three corners.
typedef struct mk_fetched_polygons {
    mk_polygons polygons;
    mk_sites corners;  // of `polygons`
    const char *unfit; // the name of an attribute that was left out, or NULL
} mk_fetched_polygons;

bool mk_fetch_polygons(const mk_fetch *fetch, const mk_sampled_shape *shape, mk_fetched_polygons *sample);
// The whole shape, with its velocities. Particles whose ids never change are blended between samples.
mk_mesh *mk_fetch_mesh(const mk_fetch *fetch, const mk_sampled_shape *shape);

// What an instance of the shape needs, with a reference to each. There are no frames if it never changes,
// and no mesh either if it is always empty.
typedef struct mk_sampled_geometry {
    mk_mesh *mesh;
    mk_vertex_frames *frames;
} mk_sampled_geometry;

// The caller releases both, also after a failure.
bool mk_load_geometry(mk_job *job, const mk_sampled_shape *shape, mk_sampled_geometry *geometry);

#endif
