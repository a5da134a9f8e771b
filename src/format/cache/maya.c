// Finds a Maya cache's files, and the channel that is wanted.
#include "format/cache/maya.h"

#include "base/number.h"
#include "base/path.h"
#include "base/text.h"
#include "format/names.h"

#include <stdlib.h>
#include <string.h>

typedef struct reader {
    mk_job *job;
    mk_pool *pool;
    const mk_cache_query *query;
    const char *folder, *stem;
    mk_maya_description description; // with no channels if the data came without one
    mk_cache_samples *samples;
} reader;

// The file of that name beside the one that we were given, or NULL. It must be within the query's scope.
static const char *find_sibling(const reader *r, const char *name)
{
    const char *wanted = name ? mk_path_join(r->job, r->pool, r->folder, name) : NULL;
    const char *path = NULL;
    mk_asset_scope beside = *r->query->scope;
    beside.model_path = r->query->path;
    if (wanted && mk_file_exists(r->job, wanted))
        mk_find_asset(r->job, r->pool, &beside, name, &path);
    return path;
}

static const char *find_with_extension(const reader *r, const char *stem, const char *extension)
{
    char upper[8] = {0};
    for (size_t i = 0; extension[i]; i++)
        upper[i] = (char)(extension[i] == '.' ? '.' : extension[i] - 'a' + 'A');
    const char *path = find_sibling(r, mk_format(r->job, r->pool, "%s%s", stem, extension));
    return path ? path : find_sibling(r, mk_format(r->job, r->pool, "%s%s", stem, upper));
}

static bool read_data(const reader *r, const char *path)
{
    mk_bytes file;
    const char *previous = mk_job_enter_file(r->job, path);
    bool read =
        mk_read_file(r->job, r->pool, path, &file) && mk_maya_read_chunks(r->job, r->pool, file, r->samples);
    mk_job_enter_file(r->job, previous);
    return read;
}

static bool read_named_data(const reader *r, const char *stem)
{
    const char *path = stem ? find_with_extension(r, stem, r->description.extension) : NULL;
    if (!path)
        return stem && mk_fail(r->job, MK_ERROR_IO, "the cache's data, '%s%s', is not beside its description",
                               stem, r->description.extension);
    return read_data(r, path);
}

// "clothFrame12", or between frames "clothFrame12Tick125".
static bool read_frame_file(const reader *r, int64_t ticks)
{
    int64_t period = r->description.ticks_per_frame;
    long long rest = (ticks % period + period) % period, frame = (ticks - rest) / period;
    const char *stem = rest ? mk_format(r->job, r->pool, "%sFrame%lldTick%lld", r->stem, frame, rest)
                            : mk_format(r->job, r->pool, "%sFrame%lld", r->stem, frame);
    uint32_t first = r->samples->count;
    if (!read_named_data(r, stem))
        return false;
    for (uint32_t i = first; i < r->samples->count; i++)
        r->samples->items[i].time = (double)ticks / MK_MAYA_TICKS_PER_SECOND;
    return true;
}

// Parses the end of such a name. Returns where it stops, or NULL.
static const char *parse_frame_suffix(const char *text, int64_t *frame, int64_t *tick)
{
    const char *end = text + strlen(text);
    *tick = 0;
    const char *at = strncmp(text, "Frame", 5) == 0 ? mk_parse_integer(text + 5, end, frame) : NULL;
    if (at && strncmp(at, "Tick", 4) == 0)
        at = mk_parse_integer(at + 4, end, tick);
    return at && *frame > INT32_MIN && *frame < INT32_MAX && *tick >= 0 && *tick < INT32_MAX ? at : NULL;
}

// With irregular sampling, only the folder knows which frames there are.
static bool read_listed_frames(const reader *r, const mk_maya_channel *channel)
{
    const char **names;
    uint32_t count;
    if (!mk_list_folder(r->job, r->pool, r->folder[0] ? r->folder : ".", &names, &count))
        return false;
    size_t length = strlen(r->stem);
    for (uint32_t i = 0; i < count; i++) {
        int64_t frame = 0, tick = 0;
        const char *rest = strncmp(names[i], r->stem, length) == 0
                               ? parse_frame_suffix(names[i] + length, &frame, &tick)
                               : NULL;
        if (!rest || !mk_equal_ignoring_case(rest, r->description.extension))
            continue;
        int64_t ticks = frame * r->description.ticks_per_frame + tick;
        if (ticks >= channel->start && ticks <= channel->end && !read_frame_file(r, ticks))
            return false;
    }
    return true;
}

static bool read_frame_files(const reader *r, const mk_maya_channel *channel)
{
    if (!channel->regular || channel->step <= 0)
        return read_listed_frames(r, channel);
    if (!mk_within_limit(r->job, MK_LIMIT_FRAMES, ((double)channel->end - channel->start) / channel->step))
        return false;
    for (int64_t ticks = channel->start; ticks <= channel->end; ticks += channel->step)
        if (!read_frame_file(r, ticks))
            return false;
    return true;
}

// The description of a data file, which has its stem less any frame number. NULL if there is none.
static const char *find_description(reader *r)
{
    const char *path = find_with_extension(r, r->stem, ".xml");
    for (const char *at = strstr(r->stem, "Frame"); !path && at; at = strstr(at + 1, "Frame")) {
        int64_t frame = 0, tick = 0;
        const char *rest = parse_frame_suffix(at, &frame, &tick);
        if (!rest || *rest)
            continue;
        const char *stem = mk_format(r->job, r->pool, "%.*s", (int)(at - r->stem), r->stem);
        path = stem ? find_with_extension(r, stem, ".xml") : NULL;
        r->stem = path ? stem : r->stem;
    }
    return path;
}

static bool read_description(reader *r, const char *path)
{
    mk_bytes xml;
    const char *previous = mk_job_enter_file(r->job, path);
    bool read = mk_read_file(r->job, r->pool, path, &xml) &&
                mk_maya_read_description(r->job, r->pool, xml.data, &r->description);
    mk_job_enter_file(r->job, previous);
    return read;
}

// The channel that the query names, else the first of positions; NULL if the description has neither.
static const mk_maya_channel *described_channel(const reader *r)
{
    const mk_maya_channel *first = NULL;
    for (uint32_t i = 0; i < r->description.channels.count; i++) {
        const mk_maya_channel *channel = &r->description.channels.items[i];
        if (r->query->channel && strcmp(channel->name, r->query->channel) == 0)
            return channel;
        if (!first && channel->positions)
            first = channel;
    }
    return first;
}

// Of the channels in the data: the one that is named, else the first positions that fit, else the first
// positions.
static const char *choose_channel(const reader *r)
{
    mk_names positions;
    if (!mk_names_init(r->job, r->pool, &positions, r->description.channels.count))
        return NULL;
    for (uint32_t i = 0; i < r->description.channels.count; i++)
        if (r->description.channels.items[i].positions)
            *mk_names_slot(&positions, 0, r->description.channels.items[i].name) = i;
    const char *named = r->query->channel, *first = NULL, *fitting = NULL;
    for (uint32_t i = 0; i < r->samples->count; i++) {
        const mk_cache_sample *sample = &r->samples->items[i];
        if (named && named[0] && strcmp(sample->channel, named) == 0)
            return named;
        if (positions.count && mk_names_value(&positions, 0, sample->channel) == MK_NONE)
            continue;
        first = first ? first : sample->channel;
        if (!fitting && sample->point_count == r->query->point_count)
            fitting = sample->channel;
    }
    if (!first)
        mk_record_error(r->job, MK_ERROR_INPUT, NULL, "the cache holds no positions");
    else if (positions.count > 1)
        mk_warn(r->job, "choice-guessed", "the cache holds %u meshes; taking '%s'", positions.count,
                fitting ? fitting : first);
    return fitting ? fitting : first;
}

static int compare_times(const void *a, const void *b)
{
    double left = ((const mk_cache_sample *)a)->time, right = ((const mk_cache_sample *)b)->time;
    return (left > right) - (left < right);
}

static bool keep_one_channel(const reader *r)
{
    const char *channel = choose_channel(r);
    if (!channel)
        return false;
    mk_cache_samples *samples = r->samples;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < samples->count; i++)
        if (strcmp(samples->items[i].channel, channel) == 0)
            samples->items[kept++] = samples->items[i];
    samples->count = kept;
    qsort(samples->items, kept, sizeof *samples->items, compare_times);
    return mk_within_limit(r->job, MK_LIMIT_FRAMES, kept);
}

bool mk_read_maya_cache(mk_job *job, mk_pool *pool, const mk_cache_query *query, mk_cache_samples *samples)
{
    reader r = {.job = job,
                .pool = pool,
                .query = query,
                .folder = mk_path_folder(job, pool, query->path),
                .stem = mk_path_stem(job, pool, query->path),
                .description.extension = ".mc",
                .samples = samples};
    if (!r.folder || !r.stem)
        return false;
    bool given_data = !mk_ends_with_ignoring_case(query->path, ".xml");
    const char *xml = given_data ? find_description(&r) : query->path;
    if (mk_job_failed(job) || (xml && !read_description(&r, xml)))
        return false;
    const mk_maya_channel *channel = described_channel(&r);
    if (xml && !channel)
        return mk_bad_input(job, "the description lists no channel of positions");
    if (channel && !channel->positions)
        return true;
    bool read = channel && r.description.file_per_frame ? read_frame_files(&r, channel)
                : given_data                            ? read_data(&r, query->path)
                                                        : read_named_data(&r, r.stem);
    return read && keep_one_channel(&r);
}
