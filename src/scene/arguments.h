// Checks on the arrays that callers pass, whose errors name the field and the element.
#ifndef MK_SCENE_ARGUMENTS_H
#define MK_SCENE_ARGUMENTS_H

#include "base/job.h"

#include <meshkiln/scene.h>

// `count` elements of `width` floats, all finite. NULL passes.
bool mk_check_floats(mk_job *job, const char *field, const void *values, size_t count, size_t width);
// `count` indices, each below `bound`, which counts `things`. NULL passes.
bool mk_check_indices(mk_job *job, const char *field, const uint32_t *indices, size_t count, uint32_t bound,
                      const char *things);
bool mk_check_index(mk_job *job, const char *field, uint32_t index, uint32_t bound, const char *things);

// NULL is the identity.
bool mk_take_transform(mk_job *job, const char *field, const mk_transform *theirs, mk_transform *ours);

// Ends the job of a public edit. If it worked, hands over the index that it `made`, and marks the scene as
// edited.
mk_status mk_end_edit(mk_job *job, mk_scene *scene, uint32_t made, uint32_t *index, mk_error *error);

// A field's name, such as "mk_mesh_def.morphs[2].weight", for the length of a statement.
typedef struct mk_field_name {
    char text[96];
} mk_field_name;

mk_field_name mk_name_field(const char *array, size_t index, const char *member);

#endif
