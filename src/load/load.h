// Loading, for the rest of the library.
#ifndef MK_LOAD_LOAD_H
#define MK_LOAD_LOAD_H

#include "load/formats.h"

// One file, validated, with only the options that say how to read it applied. With no `contents`, it is read.
mk_scene *mk_load_file(mk_job *job, const char *path, const mk_bytes *contents,
                       const mk_load_options *options);
// All that mk_load does.
mk_scene *mk_load_models(mk_job *job, const char *const *paths, uint32_t path_count,
                         const mk_load_options *options);

#endif
