// jansson, with our errors and in the C locale. Values are jansson's own: json_decref them.
#ifndef MK_BASE_JSON_H
#define MK_BASE_JSON_H

#include "base/buffer.h"

#include <jansson.h>

// Skips a byte-order mark. An error gives the line and column.
json_t *mk_json_parse(mk_job *job, mk_bytes text);
// For files that people type, where a repeated key is a slip.
json_t *mk_json_parse_typed(mk_job *job, mk_bytes text);
// For other programs' files. Every number is a real, so none is too long. Text that is not UTF-8 is taken to
// be in `encoding` or, if that is NULL, loses its bad bytes with a warning.
json_t *mk_json_parse_foreign(mk_job *job, mk_pool *pool, mk_bytes text, const char *encoding);
// `flags` are json_dumps's. A NULL value is taken for a failed allocation while it was built.
bool mk_json_append(mk_buffer *buffer, const json_t *value, size_t flags);
// A real that prints with no more digits than the float needs, under JSON_REAL_PRECISION(9) to (15).
// JSON has no NaN or infinity: they become 0.
json_t *mk_json_float(float value);
json_t *mk_json_floats(const float *values, size_t count);

#endif
