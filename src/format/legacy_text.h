// What the formats from before Unicode, OBJ, .x, BVH and FBX, have in common.
#ifndef MK_FORMAT_LEGACY_TEXT_H
#define MK_FORMAT_LEGACY_TEXT_H

#include "base/pool.h"

// As mk_parse_double, and also Visual C++'s "-1.#IND00", "1.#INF00" and "-nan(ind)".
const char *mk_parse_printed_double(const char *text, const char *end, double *value);

// The bytes as a string, valid UTF-8 or not. Names are matched like this: once their bad bytes had been
// replaced, different names could be equal.
char *mk_raw_name(mk_job *job, mk_pool *pool, const char *text, size_t length);

// Warns that the file needs --text-encoding if the name is not UTF-8, unless `*warned` says that was done.
bool mk_check_encoding(mk_job *job, mk_pool *pool, const char *name, bool *warned);

#endif
