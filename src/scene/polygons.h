// Polygons over shared points, with attributes at their corners, as FBX, OBJ and .x hold a mesh.
#ifndef MK_SCENE_POLYGONS_H
#define MK_SCENE_POLYGONS_H

#include "scene/mesh.h"

// Corner c has the value at values[indices[c] * width]. An index of MK_NONE means that it has none.
typedef struct mk_corner_stream {
    const float *values; // NULL if the stream is absent
    uint32_t value_count;
    const uint32_t *indices; // NULL: corner c has value c
} mk_corner_stream;

typedef struct mk_corner_attribute {
    mk_attribute_kind kind;
    uint32_t width;
    const char *name;
    mk_corner_stream stream;
} mk_corner_attribute;

typedef struct mk_point_weight {
    uint32_t point;
    uint32_t joint;
    float weight;
} mk_point_weight;

typedef struct mk_polygons {
    const char *name;
    mk_vec3 anchor; // see scene/far.h
    const mk_vec3 *points;
    uint32_t point_count;

    // Face f has the corners from face_starts[f] up to face_starts[f + 1], counter-clockwise.
    // One corner is a point and two are a line.
    const uint32_t *face_starts;
    uint32_t face_count;
    const uint32_t *corner_points;

    // Submesh i of the mesh is the faces of material i, and may be empty. Submeshes for lines and points
    // follow those.
    const uint32_t *face_materials; // NULL: all 0
    uint32_t material_count;        // at least 1

    // Corners with no usable normal are smoothed by the first of these that is given; with none they are
    // flat.
    const bool *hard_edges;                // for each corner: whether the edge to the next one is hard
    const uint32_t *face_smoothing_masks;  // smooth across faces whose masks share a bit
    const uint32_t *face_smoothing_groups; // smooth across faces of one group; 0 is flat
    mk_corner_stream normals;              // 3 floats
    mk_corner_stream tangents;             // 4 floats
    const mk_corner_attribute *attributes;
    uint32_t attribute_count;

    const mk_point_weight *weights; // in any order
    uint32_t weight_count;
    const float *dual_quaternion_shares; // for each point; optional
    const mk_morph *morphs;              // their shapes' `vertices` are points, in any order
    uint32_t morph_count;

    // Something other than morphs will move the points, so a hard edge matters even where it now lies flat.
    bool will_deform;
    bool quiet; // gives no warnings, so that a worker may build it
} mk_polygons;

// Checks every index, triangulates, and joins corners that are equal. The finished mesh keeps nothing of
// `polygons`, and maps its vertices back to the points. They are in the order of their points, and a point
// that no face uses stays as an isolated vertex.
mk_mesh *mk_mesh_from_polygons(mk_job *job, const mk_polygons *polygons);

static inline uint32_t mk_corner_count(const mk_polygons *polygons)
{
    return polygons->face_count ? polygons->face_starts[polygons->face_count] : 0;
}

// NULL if the corner has none.
static inline const float *mk_corner_value(const mk_corner_stream *stream, uint32_t width, uint32_t corner)
{
    uint32_t index = stream->indices ? stream->indices[corner] : corner;
    return stream->values && index != MK_NONE ? stream->values + (size_t)index * width : NULL;
}

#endif
