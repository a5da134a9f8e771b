#include "format/usd/attribute.h"

#include "base/warning.h"
#include "math/quat.h"

static void mix(float *values, const float *towards, uint32_t count, bool are_quaternions, float share)
{
    if (!are_quaternions) {
        for (uint32_t i = 0; i < count; i++)
            values[i] += (towards[i] - values[i]) * share;
        return;
    }
    mk_quat *turns = (mk_quat *)values;
    for (uint32_t i = 0; i < count / 4; i++)
        turns[i] = mk_quat_slerp(mk_quat_normalise(turns[i]),
                                 mk_quat_normalise(((const mk_quat *)towards)[i]), share);
}

// Frees `towards`. Arrays of unequal length are not mixed.
static float *mixed(const mk_fetch *fetch, mk_usd_datum datum, float *values, uint32_t count,
                    const float *towards, uint32_t towards_count, float share)
{
    if (towards && count == towards_count && count > 0)
        mix(values, towards, count, datum.value->is_quaternion, share);
    mk_free(fetch->pool, towards);
    return towards ? values : NULL;
}

static float *floats_of(const mk_fetch *fetch, const mk_usd_sample *sample, uint32_t *count)
{
    float *values = mk_usd_numbers(fetch->job, fetch->pool, sample->datum, MK_USD_AS_FLOATS, count);
    if (!values || !sample->towards)
        return values;
    uint32_t next_count;
    const float *next =
        mk_usd_numbers(fetch->job, fetch->pool, (mk_usd_datum){sample->datum.layer, sample->towards},
                       MK_USD_AS_FLOATS, &next_count);
    return mixed(fetch, sample->datum, values, *count, next, next_count, sample->share);
}

static const mk_usd_sample *held(const mk_fetch *fetch, const mk_usd_attribute *attribute)
{
    static const mk_usd_sample none;
    return attribute ? &attribute->samples[mk_last_time_reached(attribute->times, attribute->count,
                                                                fetch->time + MK_FRAME_SLACK)]
                     : &none;
}

static float *fetch_blended(const mk_fetch *fetch, const mk_series *series, uint32_t *count)
{
    const mk_usd_attribute *attribute = series;
    const mk_usd_sample *sample = held(fetch, attribute);
    float *values = floats_of(fetch, sample, count);
    size_t at = attribute ? (size_t)(sample - attribute->samples) : 0;
    if (!values || !attribute || at + 1 == attribute->count ||
        fetch->time <= attribute->times[at] + MK_FRAME_SLACK)
        return values;
    uint32_t next_count;
    const float *next = floats_of(fetch, sample + 1, &next_count);
    double share = (fetch->time - attribute->times[at]) / (attribute->times[at + 1] - attribute->times[at]);
    return mixed(fetch, sample->datum, values, *count, next, next_count, (float)share);
}

static uint32_t *fetch_indices(const mk_fetch *fetch, const mk_series *series, uint32_t *count)
{
    return mk_usd_numbers(fetch->job, fetch->pool, held(fetch, series)->datum, MK_USD_AS_INDICES, count);
}

static uint64_t *fetch_ids(const mk_fetch *fetch, const mk_series *series, uint32_t *count)
{
    return mk_usd_numbers(fetch->job, fetch->pool, held(fetch, series)->datum, MK_USD_AS_IDS, count);
}

static bool fetch_count(const mk_fetch *fetch, const mk_series *series, uint32_t *count)
{
    return mk_usd_count(fetch->job, held(fetch, series)->datum, count);
}

static bool changes(const mk_series *series)
{
    return series && ((const mk_usd_attribute *)series)->count > 1;
}

static bool add_times(const mk_fetch *fetch, const mk_series *series, mk_times *times)
{
    const mk_usd_attribute *attribute = series;
    return MK_EXTEND(fetch->job, fetch->pool, times, attribute->times, attribute->count);
}

// USD blends all reals.
const mk_sample_reader mk_usd_sample_reader = {fetch_blended, fetch_blended, fetch_indices, fetch_ids,
                                               fetch_count,   changes,       add_times};

// `numbers` are those of `a`, once they have been read. A failure is left in the job.
static bool are_equal(mk_job *job, mk_pool *pool, mk_usd_datum a, mk_usd_datum b, const double **numbers,
                      uint32_t *count)
{
    if (a.value == b.value || !a.value || !b.value || a.value->kind != b.value->kind)
        return a.value == b.value;
    if (a.value->kind != MK_USD_NUMBERS)
        return mk_usd_same(mk_usd_text(a.value), mk_usd_text(b.value));
    if (a.layer == b.layer && a.value->at == b.value->at) // a crate stores equal values once
        return true;
    uint32_t other_count;
    if (!mk_usd_count(job, a, count) || !mk_usd_count(job, b, &other_count) || *count != other_count ||
        (!*numbers && !(*numbers = mk_usd_numbers(job, pool, a, MK_USD_AS_DOUBLES, count))))
        return false;
    const double *others = mk_usd_numbers(job, pool, b, MK_USD_AS_DOUBLES, &other_count);
    bool equal = others && memcmp((const void *)*numbers, (const void *)others, *count * sizeof(double)) == 0;
    mk_free(pool, others);
    return equal && mk_progress(job, "reading", 0);
}

// Exporters write a sample for every frame, even of faces that stay the same.
static bool is_constant(mk_job *job, const mk_usd_samples *samples)
{
    mk_pool pool = mk_pool_make(job);
    const mk_usd_sample *all = samples->values.items;
    const double *numbers = NULL;
    uint32_t same = 0, count;
    while (same < samples->values.count && !all[same].towards &&
           are_equal(job, &pool, all[0].datum, all[same].datum, &numbers, &count))
        same++;
    mk_pool_free(&pool);
    return same == samples->values.count;
}

static bool list_samples(mk_usd_loader *loader, const mk_usd_layer *layer, const mk_usd_value *given,
                         mk_usd_samples *samples)
{
    bool is_sampled = given->kind == MK_USD_SAMPLES;
    uint32_t count = samples->times.count = samples->values.count = is_sampled ? given->count : 1;
    if (!(samples->times.items = MK_USD_NEW(loader, double, count)) ||
        !(samples->values.items = MK_USD_NEW(loader, mk_usd_sample, count)))
        return false;
    for (uint32_t i = 0; i < count; i++) {
        samples->times.items[i] = is_sampled ? given->codes[i] : 0;
        samples->values.items[i].datum = (mk_usd_datum){layer, is_sampled ? &given->items[i] : given};
    }
    return true;
}

static const mk_usd_attribute *settle(mk_usd_stage *stage, const mk_usd_opinion *opinion, const char *name,
                                      mk_usd_samples *samples)
{
    mk_job *job = stage->loader.job;
    mk_usd_retiming retiming = mk_usd_chain(stage->seconds, mk_usd_retiming_of(opinion));
    uint32_t count = samples->times.count;
    double *times = samples->times.items;
    for (uint32_t i = 0; i < count; i++) {
        times[i] = mk_usd_retime(retiming, times[i]);
        if (!(fabs(times[i]) <= FLT_MAX) &&
            !mk_usd_damaged(job, mk_usd_layer_of(opinion), "a time of '%s' is out of range", name))
            return NULL;
    }
    for (uint32_t i = 0, j = count - 1; retiming.scale < 0 && i < j; i++, j--) {
        double time = times[i];
        mk_usd_sample sample = samples->values.items[i];
        times[i] = times[j];
        samples->values.items[i] = samples->values.items[j];
        times[j] = time;
        samples->values.items[j] = sample;
    }
    if (count > 1)
        stage->last_time = fmax(stage->last_time, times[count - 1]);
    mk_usd_attribute *attribute = MK_USD_NEW(&stage->loader, mk_usd_attribute, 1);
    if (attribute)
        *attribute = (mk_usd_attribute){name, count == 1 || is_constant(job, samples) ? 1 : count, times,
                                        samples->values.items};
    bool is_blocked =
        !attribute || (attribute->count == 1 && mk_usd_is(attribute->samples->datum.value, MK_USD_BLOCK));
    return is_blocked || mk_job_failed(job) ? NULL : attribute;
}

const mk_usd_attribute *mk_usd_find(mk_usd_stage *stage, const mk_usd_prim *prim, const char *name)
{
    mk_usd_samples samples = {0};
    for (uint32_t i = 0; i < prim->opinions.count && mk_usd_spend(&stage->loader, 8); i++) {
        const mk_usd_opinion *opinion = &prim->opinions.items[i];
        const mk_usd_layer *layer = mk_usd_layer_of(opinion);
        uint32_t spec = mk_usd_spec_of(opinion, name);
        const mk_usd_value *given = mk_usd_field_of(layer, spec, MK_USD_TIME_SAMPLES);
        if (!mk_usd_is(given, MK_USD_SAMPLES) || given->count == 0) {
            given = mk_usd_field_of(layer, spec, MK_USD_DEFAULT);
            if (mk_usd_field_of(layer, spec, MK_USD_SPLINE))
                mk_warn_in(stage->loader.job, "animation-dropped", layer->path,
                           "'%s' of '%s' is a spline, which is not read; export it as time samples", name,
                           prim->path);
        }
        if (opinion->clips ? !mk_usd_clip_samples(&stage->files, opinion, name, &samples)
                           : given && !list_samples(&stage->loader, layer, given, &samples))
            return NULL;
        if (samples.times.count > 0)
            return settle(stage, opinion, name, &samples);
    }
    return NULL;
}

mk_usd_datum mk_usd_first(const mk_usd_attribute *attribute)
{
    return attribute ? attribute->samples[0].datum : (mk_usd_datum){0};
}

bool mk_usd_tabulate(mk_usd_stage *stage, const mk_fetch *fetch, const mk_usd_attribute *attribute,
                     const float *fallback, uint32_t width, mk_usd_table *table)
{
    static const double start = 0;
    *table =
        (mk_usd_table){attribute ? attribute->count : 1, width, attribute ? attribute->times : &start, NULL};
    if (!mk_usd_spend(&stage->loader, 4.0 * width * table->count) ||
        !(table->values = mk_alloc_raw(fetch->job, fetch->pool, table->count, width * sizeof(float))))
        return false;
    mk_fetch now = *fetch;
    for (uint32_t k = 0; k < table->count; k++) {
        uint32_t count = 0;
        now.time = table->times[k];
        const float *values = attribute ? floats_of(&now, &attribute->samples[k], &count) : NULL;
        if (attribute && (!values || !mk_usd_spend(&stage->loader, count)))
            return false;
        if (count != width && count > 0)
            mk_warn(fetch->job, "data-malformed",
                    "'%s' of '%s' has %u numbers where %u are wanted, and is ignored there", attribute->name,
                    fetch->object, count, width);
        memcpy(table->values + (size_t)k * width, values && count == width ? values : fallback,
               width * sizeof(float));
        for (uint32_t i = 0; count == width && i < count; i++)
            if (!isfinite(values[i]))
                return mk_fetch_fault(&now, "'%s' is not a number", attribute->name);
        mk_free(fetch->pool, values);
    }
    return true;
}
