// The table of options. A row ties a key and its help to a field of a public struct, and says which values
// the field may hold. Flags, help, range checks, copies and the manifest's record are all loops over the
// rows, which are in table.c. In every field, zero means the default and is always in range.
#ifndef MK_OPTIONS_TABLE_H
#define MK_OPTIONS_TABLE_H

#include "base/pool.h"

#include <meshkiln/options.h>

// A field's C type.
typedef enum mk_storage {
    MK_STORES_NOTHING, // the row's parser sets the fields of other rows
    MK_STORES_BOOL,
    MK_STORES_UINT32, // or an enum
    MK_STORES_UINT64,
    MK_STORES_FLOAT,
    MK_STORES_DOUBLE,
    MK_STORES_OPTIONAL, // a pointer to a double
    MK_STORES_VECTOR,
    MK_STORES_STRING,
    MK_STORES_STRINGS, // a pointer and a count
    MK_STORES_STRUCTS, // likewise
} mk_storage;

typedef struct mk_option_row mk_option_row;

// A struct that starts with its `size`.
typedef struct mk_option_table {
    const char *type;
    size_t size;
    const mk_option_row *rows;
    size_t row_count;
} mk_option_table;

// One option being set from text.
typedef struct mk_assignment {
    mk_job *job;
    mk_pool *pool; // the settings'
    mk_settings *settings;
    const mk_option_row *row;
    void *owner; // the struct that has the row's field
    const char *text;
} mk_assignment;

// Changes nothing if it fails.
typedef bool mk_option_parser(const mk_assignment *assignment);

struct mk_option_row {
    mk_option shown; // with no key, only C and the record can set the field
    const char *field;
    mk_storage storage;
    size_t offset, count_offset;
    const mk_option_table *items; // of a list of structs
    uint32_t first_choice;        // the value of choices[0]: 1 where 0 is a default with no name
    mk_option_parser *parse;      // for text with a form of its own; else the type says how to read it
    // The keys of the options after which it is for that one file, and not for them all. May be NULL.
    const char *const *may_follow;
    // It changes the scene that `verify` must build again, so the manifest's `source.options` has it, under
    // the field's name. That is part of the bake format: a recorded field is never renamed.
    bool recorded;
    bool required; // a string is not empty; a list is recorded even if it is
};

extern const mk_option_table mk_load_option_table, mk_bake_option_table;
// NULL past the last group.
const mk_option_table *mk_table_of_group(mk_option_group group);
// Counts `*index` down over the rows that have keys, those of lists' items too. NULL past the last.
const mk_option_row *mk_keyed_row(const mk_option_table *table, uint32_t *index);

#define MK_EACH_ROW(row, table)                                                                              \
    for (const mk_option_row *row = (table)->rows; (row) < (table)->rows + (table)->row_count; (row)++)

#define MK_FIELD(type, owner, row) (*(type *)((char *)(owner) + (row)->offset))
#define MK_FIELD_COUNT(owner, row) (*(uint32_t *)((char *)(owner) + (row)->count_offset))

// An element of a list of structs that are at our own size.
static inline void *mk_option_item(const void *owner, const mk_option_row *row, uint32_t index)
{
    return MK_FIELD(char *, owner, row) + index * row->items->size;
}

#endif
