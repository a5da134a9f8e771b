// What each kind of cache is read into: frames that are not yet decoded.
#ifndef MK_FORMAT_CACHE_SAMPLES_H
#define MK_FORMAT_CACHE_SAMPLES_H

#include "base/file.h"

typedef enum mk_cache_numbers {
    MK_CACHE_LITTLE_FLOATS,
    MK_CACHE_BIG_FLOATS,
    MK_CACHE_BIG_DOUBLES,
} mk_cache_numbers;

typedef struct mk_cache_sample {
    double time;
    const uint8_t *points; // of a Maya cache, whose files are in memory
    uint32_t point_count;
    mk_cache_numbers numbers;
    const char *channel; // in a Maya cache
} mk_cache_sample;

typedef MK_ARRAY(mk_cache_sample) mk_cache_samples;

typedef struct mk_cache_query {
    const char *path;
    const mk_asset_scope *scope; // where a Maya cache's other files may be
    const char *channel;         // NULL or empty: choose by `point_count`
    uint32_t point_count;
    double frame_rate;
} mk_cache_query;

// The path is the XML description, or any one of the data files. A channel that is not positions gives no
// samples.
bool mk_read_maya_cache(mk_job *job, mk_pool *pool, const mk_cache_query *query, mk_cache_samples *samples);

#endif
