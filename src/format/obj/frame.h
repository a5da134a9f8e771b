// One file of a sequence whose topology changes, as a mesh of the same form as every other frame's.
#ifndef MK_FORMAT_OBJ_FRAME_H
#define MK_FORMAT_OBJ_FRAME_H

#include "format/names.h"
#include "format/obj/parse.h"

// What any of the frames has.
typedef struct mk_obj_form {
    const char *name;
    mk_names materials; // material i is submesh i + 1, and submesh 0 has the faces with none
    bool has_uvs, has_colors;
} mk_obj_form;

// Both keep their memory in `pool`.
bool mk_obj_form_init(mk_job *job, mk_pool *pool, const char *name, mk_obj_form *form);
// Widens the form to suit a file, and adds any new materials to the scene.
bool mk_obj_form_include(mk_job *job, mk_pool *pool, const mk_read_request *request, const mk_obj_file *file,
                         mk_obj_form *form, mk_scene *scene);

// Only its polygons. It gives no warnings, so any thread may.
mk_mesh *mk_obj_frame_mesh(mk_job *job, const mk_obj_form *form, const mk_obj_file *file);

#endif
