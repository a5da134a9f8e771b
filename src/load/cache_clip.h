// A point cache as a clip of the selected mesh.
#ifndef MK_LOAD_CACHE_CLIP_H
#define MK_LOAD_CACHE_CLIP_H

#include "format/format.h"

bool mk_add_cache_clip(mk_job *job, mk_scene *scene, const mk_load_options *options);

#endif
