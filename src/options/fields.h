// Checking and copying option structs, by their tables.
#ifndef MK_OPTIONS_FIELDS_H
#define MK_OPTIONS_FIELDS_H

#include "options/table.h"

// Copies a caller's struct, and its lists of structs, at our own sizes, and checks every row. Strings stay
// the caller's.
bool mk_take_options(mk_job *job, mk_pool *pool, const mk_option_table *table, void *ours,
                     const void *theirs);
// Copies the fields that have rows, and all that they point to, from a struct that has been taken. Paths
// become absolute, unless the context opens files itself.
bool mk_keep_options(mk_job *job, mk_pool *pool, const mk_option_table *table, void *kept, const void *taken);

bool mk_check_strings(mk_job *job, const char *place, const char *const *strings, uint32_t count);
// Likewise for one list, which may be of paths.
const char **mk_keep_strings(mk_job *job, mk_pool *pool, const char *const *strings, uint32_t count,
                             bool are_paths);

// For fields that hold one number, an enum or a bool. An optional number that is absent is 0.
double mk_get_number(const mk_option_row *row, const void *owner);
bool mk_set_number(mk_job *job, mk_pool *pool, const mk_option_row *row, void *owner, double value);
// Whether the row allows the value, leaving aside that zero is the default.
bool mk_in_range(const mk_option_row *row, double value);

// "a whole number from 1 to 7", for the length of a statement.
typedef struct mk_range_text {
    char text[96];
} mk_range_text;

mk_range_text mk_describe_range(const mk_option_row *row);

#endif
