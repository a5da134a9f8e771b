// An OBJ file's statements as arrays, before they are parted into meshes.
#ifndef MK_FORMAT_OBJ_PARSE_H
#define MK_FORMAT_OBJ_PARSE_H

#include "format/format.h"

typedef struct mk_obj_object {
    const char *name;
    uint32_t first_point; // how many came before its `o`
} mk_obj_object;

// Faces in a row with the same object, group and material. Absent names are empty.
typedef struct mk_obj_run {
    uint32_t first_face;
    uint32_t object;
    const char *group, *material;
} mk_obj_run;

// Every index is valid; those of UVs and normals may be MK_NONE. Lines and points are faces of 2 and 1
// corners.
typedef struct mk_obj_file {
    mk_vec3 anchor; // which has been taken off the points; see scene/far.h
    MK_ARRAY(mk_vec3) points;
    MK_ARRAY(mk_vec4) colors; // none, or one a point
    MK_ARRAY(mk_vec2) uvs;    // V runs down, as in a scene
    MK_ARRAY(mk_vec3) normals;
    MK_ARRAY(uint32_t) corner_points, corner_uvs, corner_normals;
    MK_ARRAY(uint32_t) face_starts;  // one more than there are faces
    MK_ARRAY(uint32_t) face_groups;  // smoothing
    MK_ARRAY(mk_obj_object) objects; // the first holds what precedes any `o`
    MK_ARRAY(mk_obj_run) runs;
    MK_ARRAY(const char *) libraries; // what follows each `mtllib`

    // What was passed over.
    const char *unknown_keyword; // the first
    bool has_free_form;
    uint32_t dangling_indices; // of UVs and normals
    uint32_t short_faces;
} mk_obj_file;

// Gives no warnings, so that the frames of a sequence do not repeat them.
bool mk_obj_parse(mk_job *job, mk_pool *pool, mk_bytes contents, const mk_load_options *options,
                  mk_obj_file *file);

#endif
