// A manifest's `source.options`: the models and the recorded options, from which `verify` builds the scene
// again. Paths in it are relative to the manifest's folder.
#ifndef MK_OPTIONS_RECORD_H
#define MK_OPTIONS_RECORD_H

#include "scene/scene.h"

#include <meshkiln/bake.h>

// Steps that another release took, and that would not give the same result now.
typedef struct mk_outdated_steps {
    bool simplifier; // so the bake's meshes are some unknown part of the source
    bool retargeter; // so its borrowed clips have poses that cannot be found again
} mk_outdated_steps;

// JSON text. It has no models or load options for a scene that was built or edited in code.
const char *mk_write_option_record(mk_job *job, mk_pool *pool, const mk_scene *scene,
                                   const mk_bake_options *options, const char *folder);
// Of `options`, it sets only those that are recorded. `text` may be NULL. It fails if the record names no
// model.
bool mk_read_option_record(mk_job *job, mk_pool *pool, const char *text, const char *folder,
                           mk_load_request *load, mk_bake_options *options, mk_outdated_steps *outdated);

#endif
