// A shape is an object with geometry: polygons, a subdivision cage or particles.
#ifndef MK_FORMAT_ABC_SHAPE_H
#define MK_FORMAT_ABC_SHAPE_H

#include "format/abc/attributes.h"
#include "scene/frames.h"

enum {
    MK_ABC_MOST_SETS = 8 // of UVs, and of colours
};

typedef struct mk_abc_face_set {
    const char *name;
    const mk_abc_property *faces;
} mk_abc_face_set;

// Which of its properties mean what. It lives in the archive's pool, and any of them may be absent.
typedef struct mk_abc_shape {
    const mk_abc_archive *archive;
    const char *name;
    const mk_abc_property *points;
    mk_abc_attribute velocities, alpha;
    mk_abc_attribute colors[MK_ABC_MOST_SETS];
    uint32_t color_count; // the first may have only `alpha`

    const mk_abc_property *face_counts, *face_indices;
    mk_abc_attribute normals;
    mk_abc_attribute uvs[MK_ABC_MOST_SETS];
    uint32_t uv_count;
    MK_ARRAY(mk_abc_face_set) face_sets; // set i is submesh i + 1, and submesh 0 has the faces in none

    bool is_particles;
    const mk_abc_property *ids;
    mk_abc_attribute widths;
    float width_scale; // 2 where they are radii
} mk_abc_shape;

bool mk_abc_is_shape(const mk_abc_object *object);
const mk_abc_shape *mk_abc_describe_shape(mk_job *job, mk_abc_archive *archive, const mk_abc_object *object);

// One sample of polygons, in the fetch's pool: counter-clockwise, and without faces of under three corners.
typedef struct mk_abc_polygons {
    mk_polygons polygons;
    mk_abc_sites corners; // of `polygons`
    const char *unfit;    // the name of an attribute that was left out, or NULL
} mk_abc_polygons;

bool mk_abc_read_polygons(const mk_abc_fetch *fetch, const mk_abc_shape *shape, mk_abc_polygons *sample);
// The whole shape, with its velocities. Particles whose ids never change are blended between samples.
mk_mesh *mk_abc_read_mesh(const mk_abc_fetch *fetch, const mk_abc_shape *shape);

// What an instance of the shape needs, with a reference to each. There are no frames if it never changes,
// and no mesh either if it is always empty.
typedef struct mk_abc_geometry {
    mk_mesh *mesh;
    mk_vertex_frames *frames;
} mk_abc_geometry;

// The caller releases both, also after a failure.
bool mk_abc_load_geometry(mk_job *job, const mk_abc_shape *shape, mk_abc_geometry *geometry);

#endif
