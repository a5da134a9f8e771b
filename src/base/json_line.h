// The line that a part of a JSON document is on, which jansson does not keep.
#ifndef MK_BASE_JSON_LINE_H
#define MK_BASE_JSON_LINE_H

#include "base/json.h"

// A member of an object or, with no key, an element of an array.
typedef struct mk_json_part {
    const json_t *container;
    const char *key;
    size_t index;
} mk_json_part;

static inline json_t *mk_json_value(mk_json_part part)
{
    return part.key ? json_object_get(part.container, part.key) : json_array_get(part.container, part.index);
}

// From 1. `root` was parsed from `text`, repeats no key, and has not been changed.
uint32_t mk_json_line(mk_bytes text, const json_t *root, mk_json_part part);

#endif
