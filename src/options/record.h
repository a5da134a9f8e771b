// A manifest's `source.options`: the models and the recorded options, from which `verify` builds the scene
// again. Paths in it are relative to the manifest's folder.
#ifndef MK_OPTIONS_RECORD_H
#define MK_OPTIONS_RECORD_H

#include "scene/scene.h"

#include <meshkiln/bake.h>

// JSON text. It has no models or load options for a scene that was built or edited in code.
const char *mk_write_option_record(mk_job *job, mk_pool *pool, const mk_scene *scene,
                                   const mk_bake_options *options, const char *folder);
// Of `options`, it sets only those that are recorded. `text` may be NULL. It fails if the record names no
// model. `*simplified_otherwise` says that `simplify` would not give the mesh that it gave then.
bool mk_read_option_record(mk_job *job, mk_pool *pool, const char *text, const char *folder,
                           mk_load_request *load, mk_bake_options *options, bool *simplified_otherwise);

#endif
