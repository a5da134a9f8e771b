// An attribute's values in time, from whichever opinion has them. It is the mk_series of a stage.
#ifndef MK_FORMAT_USD_ATTRIBUTE_H
#define MK_FORMAT_USD_ATTRIBUTE_H

#include "format/usd/clips.h"
#include "format/usd/stage.h"

typedef struct mk_usd_attribute {
    const char *name;
    uint32_t count;      // 1 if it never changes
    const double *times; // in the clip's seconds
    const mk_usd_sample *samples;
} mk_usd_attribute;

extern const mk_sample_reader mk_usd_sample_reader;

// NULL if it has no value, or after a failure, which is left in the job.
const mk_usd_attribute *mk_usd_find(mk_usd_stage *stage, const mk_usd_prim *prim, const char *name);
// Its first value, for what is not animated. None for NULL.
mk_usd_datum mk_usd_first(const mk_usd_attribute *attribute);

static inline mk_usd_datum mk_usd_get(mk_usd_stage *stage, const mk_usd_prim *prim, const char *name)
{
    return mk_usd_first(mk_usd_find(stage, prim, name));
}

static inline bool mk_usd_says(mk_usd_stage *stage, const mk_usd_prim *prim, const char *name,
                               const char *token)
{
    return mk_usd_same(mk_usd_text(mk_usd_get(stage, prim, name).value), token);
}

static inline mk_fetch mk_usd_fetch(mk_usd_stage *stage, mk_pool *pool, const mk_usd_prim *prim)
{
    return (mk_fetch){stage->loader.job, pool, stage->source, prim->path, 0};
}

// All the samples of a small attribute, such as a transform's. There is at least one.
typedef struct mk_usd_table {
    uint32_t count, width;
    const double *times;
    float *values;
} mk_usd_table;

// `fallback` has `width` numbers, which stand in for a sample that has not as many, and for NULL.
bool mk_usd_tabulate(mk_usd_stage *stage, const mk_fetch *fetch, const mk_usd_attribute *attribute,
                     const float *fallback, uint32_t width, mk_usd_table *table);

#endif
