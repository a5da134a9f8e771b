// A manifest's `source.options`: all that `verify` needs to prepare the scene that was baked.
#ifndef MK_LOAD_BAKE_SOURCE_H
#define MK_LOAD_BAKE_SOURCE_H

#include "scene/scene.h"

#include <meshkiln/bake.h>

// How the source was loaded, and the bake options that change its meshes, with paths relative to `folder`.
const char *mk_record_source_options(mk_job *job, mk_pool *pool, const mk_scene *source,
                                     const mk_bake_options *options, const char *folder);
// Loads the source again, and sets those options. `record` may be NULL.
mk_scene *mk_load_bake_source(mk_job *job, mk_pool *pool, const char *record, const char *folder,
                              mk_bake_options *options);

#endif
