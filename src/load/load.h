// Loading, for the rest of the library.
#ifndef MK_LOAD_LOAD_H
#define MK_LOAD_LOAD_H

#include "format/format.h"

// One file, validated, with only the options that say how to read it applied. With no `contents`, it is read.
mk_scene *mk_load_file(mk_job *job, const char *path, const mk_bytes *contents,
                       const mk_load_options *options);
// All that mk_load does.
mk_scene *mk_load_models(mk_job *job, const char *const *paths, uint32_t path_count,
                         const mk_load_options *options);
// Whether the extension is that of a model that we read.
bool mk_is_model_path(const char *path);
// For a model, clip or cache in a format that we know of and do not read, what to do about it. Else NULL.
const char *mk_unread_model_remedy(const char *path);
// Whether the format says nothing of its unit and up axis.
bool mk_lacks_space(const char *path);

#endif
