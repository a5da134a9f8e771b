// Names as keys, for the formats that refer to things by name.
#ifndef MK_FORMAT_NAMES_H
#define MK_FORMAT_NAMES_H

#include "base/hash.h"

// Distinct names, numbered in the order that they were added. The same text in two scopes is two names.
// The table points to the callers' strings.
typedef struct mk_names {
    mk_hash_table table;
    struct mk_name_entry {
        const char *text;
        uint32_t scope;
        uint32_t value;   // the caller's own; MK_NONE at first
        uint32_t repeats; // see mk_names_add_unique
    } * entries;
    uint32_t count;
    size_t capacity;
} mk_names;

// Room for `capacity` names.
bool mk_names_init(mk_job *job, mk_pool *pool, mk_names *names, size_t capacity);
// Makes room for one more. A table may start as zeros if this comes before each use.
bool mk_names_reserve(mk_job *job, mk_pool *pool, mk_names *names);
// The name's number. It is added if it is new.
uint32_t mk_names_add(mk_names *names, uint32_t scope, const char *text);
// The name's value, which is MK_NONE also if it is absent.
uint32_t mk_names_value(const mk_names *names, uint32_t scope, const char *text);
// Adds and returns `wanted` or, if that is taken, a numbered variant such as "wanted_2". NULL on failure, and
// for NULL.
const char *mk_names_add_unique(mk_job *job, mk_pool *pool, mk_names *names, const char *wanted);

// Fails for a name that is absurdly long. Where a file can use one name many times, each use copies or hashes
// it.
bool mk_check_name_length(mk_job *job, size_t length);

// Where the caller keeps the name's value. It is added if it is new.
static inline uint32_t *mk_names_slot(mk_names *names, uint32_t scope, const char *text)
{
    return &names->entries[mk_names_add(names, scope, text)].value;
}

#endif
