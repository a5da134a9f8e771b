// Fetching a property's samples. Any thread may. Times are seconds from the archive's start.
#ifndef MK_FORMAT_ABC_SAMPLES_H
#define MK_FORMAT_ABC_SAMPLES_H

#include "format/abc/archive.h"

// Where samples come from, and where they go.
typedef struct mk_abc_fetch {
    mk_job *job;
    mk_pool *pool;
    const mk_abc_archive *archive;
    const char *object; // for errors to name
    double time;        // the sample at or before this is taken, or else the first
} mk_abc_fetch;

// An error that names the file, the object and the time. It is false.
MK_PRINTF(2) void mk_abc_record_fault(const mk_abc_fetch *fetch, const char *format, ...);
#define mk_abc_fault(...) (mk_abc_record_fault(__VA_ARGS__), false)

// Each gives all the numbers of a sample, whatever their type in the file, and how many there are. There are
// none if the property is NULL or has no samples or no numbers. NULL on failure.
float *mk_abc_floats(const mk_abc_fetch *fetch, const mk_abc_property *property, uint32_t *count);
// Negative numbers wrap, and so are out of any range.
uint32_t *mk_abc_indices(const mk_abc_fetch *fetch, const mk_abc_property *property, uint32_t *count);
uint64_t *mk_abc_ids(const mk_abc_fetch *fetch, const mk_abc_property *property, uint32_t *count);
// The count alone, without reading them.
bool mk_abc_count(const mk_abc_fetch *fetch, const mk_abc_property *property, uint32_t *count);
// The first string.
char *mk_abc_text(const mk_abc_fetch *fetch, const mk_abc_property *property);

// As mk_abc_floats, but blended with the next sample if that has as many.
float *mk_abc_blended_floats(const mk_abc_fetch *fetch, const mk_abc_property *property, uint32_t *count);

typedef MK_ARRAY(double) mk_abc_times;

// Adds the times of the samples over which a property changes, if it does and is not NULL.
bool mk_abc_add_times(const mk_abc_fetch *fetch, const mk_abc_property *property, mk_abc_times *times);
// Sorts them and drops repeats. If there are none, there is then a 0.
bool mk_abc_settle_times(const mk_abc_fetch *fetch, mk_abc_times *times);

#endif
