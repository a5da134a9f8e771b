// For formats that keep each property of an object as a series of samples, which stay in the file until they
// are fetched. Any thread may fetch. Times are seconds from the start of the clip.
#ifndef MK_FORMAT_SAMPLES_H
#define MK_FORMAT_SAMPLES_H

#include "base/pool.h"

// Only its own format knows what is in one. NULL is a series with no numbers.
typedef void mk_series;
typedef MK_ARRAY(double) mk_times;

// The head of a format's open file.
typedef struct mk_sample_source {
    mk_shared shared;
    const char *path;
    const struct mk_sample_reader *reader;
} mk_sample_source;

// Where samples come from, and where they go.
typedef struct mk_fetch {
    mk_job *job;
    mk_pool *pool;
    const mk_sample_source *source;
    const char *object; // for errors to name
    double time;        // the sample at or before this is taken, or else the first
} mk_fetch;

// What stands behind the functions below.
typedef struct mk_sample_reader {
    float *(*floats)(const mk_fetch *fetch, const mk_series *series, uint32_t *count);
    float *(*blended)(const mk_fetch *fetch, const mk_series *series, uint32_t *count);
    uint32_t *(*indices)(const mk_fetch *fetch, const mk_series *series, uint32_t *count);
    uint64_t *(*ids)(const mk_fetch *fetch, const mk_series *series, uint32_t *count);
    bool (*count)(const mk_fetch *fetch, const mk_series *series, uint32_t *count);
    bool (*changes)(const mk_series *series);
    bool (*add_times)(const mk_fetch *fetch, const mk_series *series, mk_times *times);
} mk_sample_reader;

// An error that names the file, the object and the time. It is false.
MK_PRINTF(2) void mk_record_fetch_fault(const mk_fetch *fetch, const char *format, ...);
#define mk_fetch_fault(...) (mk_record_fetch_fault(__VA_ARGS__), false)

// Each gives all the numbers of a sample, whatever their type in the file, and how many there are. NULL on
// failure.
static inline float *mk_fetch_floats(const mk_fetch *fetch, const mk_series *series, uint32_t *count)
{
    return fetch->source->reader->floats(fetch, series, count);
}

// Blended with the next sample, if that has as many.
static inline float *mk_fetch_blended(const mk_fetch *fetch, const mk_series *series, uint32_t *count)
{
    return fetch->source->reader->blended(fetch, series, count);
}

// Negative numbers wrap, and so are out of any range.
static inline uint32_t *mk_fetch_indices(const mk_fetch *fetch, const mk_series *series, uint32_t *count)
{
    return fetch->source->reader->indices(fetch, series, count);
}

static inline uint64_t *mk_fetch_ids(const mk_fetch *fetch, const mk_series *series, uint32_t *count)
{
    return fetch->source->reader->ids(fetch, series, count);
}

// The count alone, without reading them.
static inline bool mk_fetch_count(const mk_fetch *fetch, const mk_series *series, uint32_t *count)
{
    return fetch->source->reader->count(fetch, series, count);
}

static inline bool mk_changes(const mk_sample_source *source, const mk_series *series)
{
    return source->reader->changes(series);
}

// Adds the times of the samples over which a series changes, if it does.
bool mk_add_times(const mk_fetch *fetch, const mk_series *series, mk_times *times);
// Sorts them and drops repeats. If there are none, there is then a 0.
bool mk_settle_times(const mk_fetch *fetch, mk_times *times);

#endif
