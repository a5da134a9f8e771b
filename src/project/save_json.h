#ifndef MK_PROJECT_SAVE_JSON_H
#define MK_PROJECT_SAVE_JSON_H

#include "base/json.h"

// Whole or not at all. A file that has this text already is not touched.
bool mk_save_json(mk_job *job, mk_pool *pool, const char *path, const json_t *value);

#endif
