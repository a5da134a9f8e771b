#include "format/abc/samples.h"

#include "base/text.h"
#include "format/bytes.h"
#include "scene/frames.h"

// A sample starts with a hash of itself.
enum {
    SAMPLE_HASH_BYTES = 16
};

static const uint8_t TYPE_BYTES[] = {1, 1, 1, 2, 2, 4, 4, 8, 8, 2, 4, 8, 1, 4};

static const mk_abc_archive *archive_of(const mk_fetch *fetch)
{
    return (const mk_abc_archive *)fetch->source;
}

static double time_of(const mk_fetch *fetch, const mk_abc_property *property, uint32_t sample)
{
    return mk_abc_sample_time(property, sample) - archive_of(fetch)->start;
}

static uint32_t held_sample(const mk_fetch *fetch, const mk_abc_property *property)
{
    uint32_t sample = 0;
    for (uint32_t count = property ? property->last_changed + 1 : 1; count > 1; count -= count / 2)
        sample +=
            time_of(fetch, property, sample + count / 2) <= fetch->time + MK_FRAME_SLACK ? count / 2 : 0;
    return sample;
}

static bool read_u64(const mk_fetch *fetch, uint64_t offset, uint64_t *number)
{
    uint8_t bytes[8] = {0};
    bool read = mk_ranged_file_read(fetch->job, archive_of(fetch)->file, offset, bytes, sizeof bytes);
    *number = mk_little_64(bytes);
    return read;
}

typedef struct extent {
    uint64_t offset;
    uint32_t count;
} extent;

// Only samples that differ from the one before are stored. An array's take two places in its group.
static bool locate(const mk_fetch *fetch, const mk_abc_property *property, uint32_t sample, extent *found)
{
    *found = (extent){0};
    if (!property || property->sample_count == 0)
        return true;
    bool is_first = !mk_abc_changes(property) || sample < property->first_changed;
    uint64_t stored = is_first ? 0 : MK_MIN(sample, property->last_changed) - property->first_changed + 1;
    uint64_t place = property->is_array ? 2 * stored : stored, places = 0, reference = 0, size = 0;
    bool in_group = property->group != 0 && !(property->group & MK_OGAWA_DATA);
    if ((in_group && !read_u64(fetch, property->group, &places)) ||
        (place < places && !read_u64(fetch, property->group + 8 + 8 * place, &reference)))
        return false;
    if (!(reference & MK_OGAWA_DATA))
        return mk_fetch_fault(fetch, "sample %u of '%s' is absent", sample, property->name);
    uint64_t offset = reference & ~MK_OGAWA_DATA;
    if (offset != 0 && !read_u64(fetch, offset, &size))
        return false;
    if (size <= SAMPLE_HASH_BYTES)
        return true;
    uint64_t count = (size - SAMPLE_HASH_BYTES) / TYPE_BYTES[property->type];
    if (size > archive_of(fetch)->file->size - offset - 8 || count >= MK_NONE)
        return mk_fetch_fault(fetch, "sample %u of '%s' runs past the end of the file", sample,
                              property->name);
    *found = (extent){offset + 8 + SAMPLE_HASH_BYTES, (uint32_t)count};
    return mk_within_limit(fetch->job, MK_LIMIT_INFLATED_BYTES,
                           (double)count * MK_MAX(TYPE_BYTES[property->type], 4));
}

static const mk_abc_property *if_numbers(const mk_abc_property *property)
{
    return property && property->type < MK_ABC_STRING ? property : NULL;
}

static uint8_t *read_bytes(const mk_fetch *fetch, const mk_abc_property *property, uint32_t sample,
                           uint32_t *count)
{
    extent found;
    *count = 0;
    if (!locate(fetch, property, sample, &found))
        return NULL;
    size_t unit = property ? TYPE_BYTES[property->type] : 1;
    uint8_t *bytes = mk_alloc_raw(fetch->job, fetch->pool, found.count, unit);
    if (!bytes || (found.count > 0 && !mk_ranged_file_read(fetch->job, archive_of(fetch)->file, found.offset,
                                                           bytes, found.count * unit)))
        return NULL;
    *count = found.count;
    return bytes;
}

// Signed ones in two's complement. A real is no integer, and gives -1.
static uint64_t integer_at(const uint8_t *bytes, mk_abc_type type, size_t index)
{
    const uint8_t *at = bytes + index * TYPE_BYTES[type];
    switch (type) {
    case MK_ABC_BOOL:
    case MK_ABC_U8:
        return *at;
    case MK_ABC_I8:
        return (uint64_t)(int8_t)*at;
    case MK_ABC_U16:
        return mk_little_16(at);
    case MK_ABC_I16:
        return (uint64_t)(int16_t)mk_little_16(at);
    case MK_ABC_U32:
        return mk_little_32(at);
    case MK_ABC_I32:
        return (uint64_t)(int32_t)mk_little_32(at);
    case MK_ABC_U64:
    case MK_ABC_I64:
        return mk_little_64(at);
    default:
        return UINT64_MAX;
    }
}

static float float_at(const uint8_t *bytes, mk_abc_type type, size_t index)
{
    if (type == MK_ABC_HALF)
        return mk_float_of_half(mk_little_16(bytes + 2 * index));
    if (type != MK_ABC_DOUBLE)
        return (float)(int64_t)integer_at(bytes, type, index);
    double value = mk_double_of_bits(mk_little_64(bytes + 8 * index));
    return fabs(value) <= FLT_MAX ? (float)value : NAN;
}

// The usual types are converted where they lie, which on a little-endian machine is no work at all.
static float *floats_of(const mk_fetch *fetch, const mk_abc_property *property, uint32_t sample,
                        uint32_t *count)
{
    uint8_t *bytes = read_bytes(fetch, if_numbers(property), sample, count);
    float *values = (void *)bytes;
    if (!bytes || *count == 0)
        return values;
    if (property->type == MK_ABC_FLOAT) {
        for (size_t i = 0, end = *count; i < end; i++)
            values[i] = mk_float_of_bits(mk_little_32(bytes + 4 * i));
        return values;
    }
    values = MK_NEW_RAW(fetch->job, fetch->pool, float, *count);
    for (size_t i = 0; values && i < *count; i++)
        values[i] = float_at(bytes, property->type, i);
    mk_free(fetch->pool, bytes);
    return values;
}

static float *fetch_floats(const mk_fetch *fetch, const mk_series *series, uint32_t *count)
{
    const mk_abc_property *property = series;
    return floats_of(fetch, property, held_sample(fetch, property), count);
}

static float *fetch_blended(const mk_fetch *fetch, const mk_series *series, uint32_t *count)
{
    const mk_abc_property *property = series;
    uint32_t sample = held_sample(fetch, property), next_count;
    float *values = floats_of(fetch, property, sample, count);
    if (!values || !property || sample >= property->last_changed)
        return values;
    double from = time_of(fetch, property, sample), to = time_of(fetch, property, sample + 1);
    if (fetch->time <= from + MK_FRAME_SLACK || to <= fetch->time)
        return values;
    const float *next = floats_of(fetch, property, sample + 1, &next_count);
    float share = (float)((fetch->time - from) / (to - from));
    for (uint32_t i = 0; next && next_count == *count && i < next_count; i++)
        values[i] += (next[i] - values[i]) * share;
    return next ? values : NULL;
}

static uint32_t *fetch_indices(const mk_fetch *fetch, const mk_series *series, uint32_t *count)
{
    const mk_abc_property *property = series;
    const uint8_t *bytes = read_bytes(fetch, if_numbers(property), held_sample(fetch, property), count);
    uint32_t *values = bytes ? MK_NEW_RAW(fetch->job, fetch->pool, uint32_t, *count) : NULL;
    for (size_t i = 0; values && i < *count; i++) {
        uint64_t value = integer_at(bytes, property->type, i);
        values[i] = (uint32_t)MK_MIN(value, MK_NONE);
    }
    mk_free(fetch->pool, bytes);
    return values;
}

static uint64_t *fetch_ids(const mk_fetch *fetch, const mk_series *series, uint32_t *count)
{
    const mk_abc_property *property = series;
    const uint8_t *bytes = read_bytes(fetch, if_numbers(property), held_sample(fetch, property), count);
    uint64_t *values = bytes ? MK_NEW_RAW(fetch->job, fetch->pool, uint64_t, *count) : NULL;
    for (size_t i = 0; values && i < *count; i++)
        values[i] = integer_at(bytes, property->type, i);
    return values;
}

static bool fetch_count(const mk_fetch *fetch, const mk_series *series, uint32_t *count)
{
    const mk_abc_property *property = series;
    extent found;
    bool located = locate(fetch, if_numbers(property), held_sample(fetch, property), &found);
    *count = found.count;
    return located;
}

char *mk_abc_text(const mk_fetch *fetch, const mk_abc_property *property)
{
    uint32_t count;
    const uint8_t *bytes =
        read_bytes(fetch, property && property->type == MK_ABC_STRING ? property : NULL, 0, &count);
    return bytes ? mk_name_copy_n(fetch->job, fetch->pool, (const char *)bytes, count) : NULL;
}

static bool add_times(const mk_fetch *fetch, const mk_series *series, mk_times *times)
{
    const mk_abc_property *property = series;
    for (uint32_t sample = property->first_changed - 1; sample <= property->last_changed; sample++)
        if (!MK_PUSH(fetch->job, fetch->pool, times, time_of(fetch, property, sample)))
            return false;
    return true;
}

static bool changes(const mk_series *series)
{
    return mk_abc_changes(series);
}

const mk_sample_reader mk_abc_sample_reader = {fetch_floats, fetch_blended, fetch_indices, fetch_ids,
                                               fetch_count,  changes,       add_times};
