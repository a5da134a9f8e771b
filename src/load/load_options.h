// Checking what a caller passes to a load.
#ifndef MK_LOAD_LOAD_OPTIONS_H
#define MK_LOAD_LOAD_OPTIONS_H

#include "base/pool.h"

#include <meshkiln/io.h>

bool mk_check_paths(mk_job *job, const char *const *paths, uint32_t count);
// Copies the caller's options, and their additions, at our own sizes.
bool mk_take_load_options(mk_job *job, mk_pool *pool, mk_load_options *ours, const mk_load_options *theirs);

#endif
