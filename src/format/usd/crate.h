// A crate is tables that refer to each other: specs have a path and a set of fields, and fields a name and a
// value.
#ifndef MK_FORMAT_USD_CRATE_H
#define MK_FORMAT_USD_CRATE_H

#include "format/usd/crate_numbers.h"

typedef struct mk_crate_path {
    const char *name; // NULL if the table has no such path
    const char *text; // the whole of it, once that has been wanted
    bool is_property;
    uint32_t parent, depth;
    uint32_t fields, spec; // or MK_NONE
} mk_crate_path;

typedef struct mk_crate {
    mk_usd_loader *loader;
    mk_usd_layer *layer;
    mk_pool scratch;
    const char **tokens;
    const uint8_t *strings; // the token of each
    mk_crate_path *paths;
    uint64_t token_count, string_count, path_count;
    // Attributes mostly share their times.
    struct mk_crate_times {
        uint64_t word;
        const double *codes;
        uint32_t count;
    } known_times[61];
} mk_crate;

static inline mk_crate_cursor mk_crate_at(mk_crate *crate, uint64_t offset)
{
    return (mk_crate_cursor){crate->loader->job, &crate->scratch, crate->layer, offset};
}

// NULL on failure.
const char *mk_crate_token(mk_crate *crate, uint64_t index);
bool mk_crate_value(mk_crate *crate, uint64_t word, uint32_t depth, mk_usd_value *value);
// Gives a spec the field, or several for the edits of a list.
bool mk_crate_field(mk_crate *crate, uint32_t spec, mk_usd_key key, uint64_t word);

#endif
