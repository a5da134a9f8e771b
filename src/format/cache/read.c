#include "format/cache/cache.h"

#include "base/ranged_file.h"
#include "base/text.h"
#include "format/bytes.h"
#include "format/cache/samples.h"

enum {
    POINT_BYTES = 12,
    PC2_HEADER_BYTES = 32,
    MDD_HEADER_BYTES = 8,
    BLOCK_BYTES = 128 << 10
};

// The frames of a PC2 or an MDD follow one another, and are read from the file a block at a time.
typedef struct frame_stream {
    mk_ranged_file *file; // NULL for a Maya cache
    uint64_t start;
    size_t frame_bytes;
    uint32_t block_frames;
    uint8_t *block;
} frame_stream;

// Lists frames that follow one another from `offset`, and leaves their times to the caller.
static bool list_frames(mk_job *job, mk_pool *pool, frame_stream *stream, uint64_t offset,
                        mk_cache_sample each, uint32_t frame_count, mk_cache_samples *samples)
{
    uint64_t frame_bytes = (uint64_t)each.point_count * POINT_BYTES;
    if (!frame_count || !frame_bytes)
        return mk_bad_input(job, "the cache is empty: it has %u frames of %u points", frame_count,
                            each.point_count);
    uint64_t present = offset < stream->file->size ? (stream->file->size - offset) / frame_bytes : 0;
    if (present < frame_count)
        return mk_bad_input(job, "the file is cut short: it claims %u frames of %u points, but holds %u",
                            frame_count, each.point_count, (uint32_t)present);
    if (present > frame_count)
        mk_warn(job, "data-malformed", "the header counts %u frames; the data after those is left out",
                frame_count);
    if (!mk_within_limit(job, MK_LIMIT_FRAMES, frame_count) || !MK_RESERVE(job, pool, samples, frame_count))
        return false;
    while (samples->count < frame_count)
        samples->items[samples->count++] = each;
    stream->start = offset;
    stream->frame_bytes = (size_t)MK_MIN(frame_bytes, SIZE_MAX);
    stream->block_frames = (uint32_t)MK_MIN(BLOCK_BYTES / frame_bytes + 1, frame_count);
    stream->block = mk_alloc_raw(job, pool, stream->block_frames, stream->frame_bytes);
    return stream->block && mk_ranged_file_list(job, stream->file);
}

// Little-endian: signature, version, points, first frame, frames between samples, samples.
static bool read_pc2(mk_job *job, mk_pool *pool, frame_stream *stream, double frame_rate,
                     mk_cache_samples *samples)
{
    uint8_t header[PC2_HEADER_BYTES] = {0};
    if (stream->file->size >= sizeof header &&
        !mk_ranged_file_read(job, stream->file, 0, header, sizeof header))
        return false;
    if (memcmp(header, "POINTCACHE2", 11) != 0)
        return mk_bad_input(job, "this is not a PC2 cache: it has no POINTCACHE2 header");
    double first = mk_float_of_bits(mk_little_32(header + 20)),
           step = mk_float_of_bits(mk_little_32(header + 24));
    mk_cache_sample each = {.point_count = mk_little_32(header + 16), .numbers = MK_CACHE_LITTLE_FLOATS};
    if (!list_frames(job, pool, stream, PC2_HEADER_BYTES, each, mk_little_32(header + 28), samples))
        return false;
    if (!isfinite(first) || !isfinite(step) || step <= 0) {
        mk_warn(job, "timing-guessed",
                "the header's start and sample rate are unusable; taking one sample a frame, from frame 0");
        first = 0;
        step = 1;
    }
    for (uint32_t i = 0; i < samples->count; i++)
        samples->items[i].time = (first + i * step) / frame_rate;
    return true;
}

// Big-endian: frames, points, each frame's time in seconds.
static bool read_mdd(mk_job *job, mk_pool *pool, frame_stream *stream, double frame_rate,
                     mk_cache_samples *samples)
{
    uint8_t header[MDD_HEADER_BYTES];
    if (stream->file->size < sizeof header)
        return mk_bad_input(job, "the file is too short for an MDD cache");
    if (!mk_ranged_file_read(job, stream->file, 0, header, sizeof header))
        return false;
    uint32_t frame_count = mk_big_32(header);
    mk_cache_sample each = {.point_count = mk_big_32(header + 4), .numbers = MK_CACHE_BIG_FLOATS};
    if (!list_frames(job, pool, stream, MDD_HEADER_BYTES + (uint64_t)frame_count * 4, each, frame_count,
                     samples))
        return false;
    uint8_t *times = mk_alloc_raw(job, pool, frame_count, 4);
    if (!times || !mk_ranged_file_read(job, stream->file, MDD_HEADER_BYTES, times, (size_t)frame_count * 4))
        return false;
    bool ascending = true;
    for (size_t i = 0; i < samples->count; i++) {
        double time = mk_float_of_bits(mk_big_32(times + i * 4));
        ascending = ascending && isfinite(time) && (i == 0 || time > samples->items[i - 1].time);
        samples->items[i].time = time;
    }
    if (ascending)
        return true;
    mk_warn(job, "timing-guessed",
            "the frames' times do not ascend; taking %g frames a second (--ticks-per-second)", frame_rate);
    for (uint32_t i = 0; i < samples->count; i++)
        samples->items[i].time = i / frame_rate;
    return true;
}

static bool has_extension(const char *path, const char *const *extensions)
{
    for (; *extensions; extensions++)
        if (mk_ends_with_ignoring_case(path, *extensions))
            return true;
    return false;
}

static bool read_samples(mk_job *job, mk_pool *pool, const mk_cache_query *query, frame_stream *stream,
                         mk_cache_samples *samples)
{
    const char *path = query->path;
    if (has_extension(path, (const char *[]){".xml", ".mc", ".mcx", ".mcc", NULL}))
        return mk_read_maya_cache(job, pool, query, samples);
    bool pc2 = mk_ends_with_ignoring_case(path, ".pc2");
    if (pc2 || mk_ends_with_ignoring_case(path, ".mdd")) {
        // Every frame ends up in memory, so the limit on a file's size applies.
        stream->file = mk_ranged_file_open(job, path, MK_WITHIN_THE_CALL);
        return stream->file && mk_within_limit(job, MK_LIMIT_FILE_BYTES, (double)stream->file->size) &&
               (pc2 ? read_pc2 : read_mdd)(job, pool, stream, query->frame_rate, samples);
    }
    if (has_extension(path, (const char *[]){".abc", NULL}))
        return mk_fail(job, MK_ERROR_UNSUPPORTED, "an Alembic file has its own faces; name it as the model");
    if (has_extension(path, (const char *[]){".usd", ".usda", ".usdc", ".usdz", NULL}))
        return mk_fail(job, MK_ERROR_UNSUPPORTED, "a USD file has its own faces; name it as the model");
    return mk_fail(job, MK_ERROR_UNSUPPORTED,
                   "a point cache is a .pc2, an .mdd, or Maya's .xml, .mc or .mcx");
}

static float coordinate(const mk_cache_sample *sample, size_t index)
{
    if (sample->numbers == MK_CACHE_BIG_DOUBLES)
        return (float)mk_double_of_bits(mk_big_64(sample->points + index * 8));
    const uint8_t *at = sample->points + index * 4;
    return mk_float_of_bits(sample->numbers == MK_CACHE_BIG_FLOATS ? mk_big_32(at) : mk_little_32(at));
}

static bool decode_frame(mk_job *job, const mk_cache_sample *sample, uint32_t frame, mk_vertex_frames *frames)
{
    if (frame > 0 && !(sample->time > frames->times[frame - 1]))
        return mk_bad_input(job, "this frame's time does not come after that of the one before");
    frames->times[frame] = sample->time;
    mk_vec3 *points = frames->points + (size_t)frame * frames->point_count;
    for (size_t i = 0; i < frames->point_count; i++) {
        points[i] =
            mk_v3(coordinate(sample, 3 * i), coordinate(sample, 3 * i + 1), coordinate(sample, 3 * i + 2));
        if (!mk_is_finite(points[i]))
            return mk_bad_input(job, "point %zu is not a finite number; did the simulation blow up?", i);
    }
    return mk_progress(job, "reading", (frame + 1.0) / frames->frame_count);
}

// Frames must be fetched in order.
static bool fetch_frame(mk_job *job, const frame_stream *stream, uint32_t frame, uint32_t frame_count,
                        mk_cache_sample *sample)
{
    uint32_t place = frame % stream->block_frames;
    sample->points = stream->block + place * stream->frame_bytes;
    return place > 0 ||
           mk_ranged_file_read(job, stream->file, stream->start + (uint64_t)frame * stream->frame_bytes,
                               stream->block,
                               MK_MIN(stream->block_frames, frame_count - frame) * stream->frame_bytes);
}

static mk_vertex_frames *decode_frames(mk_job *job, const frame_stream *stream,
                                       const mk_cache_samples *samples)
{
    uint32_t point_count = samples->count ? samples->items[0].point_count : 0;
    for (uint32_t i = 0; i < samples->count; i++) {
        if (samples->items[i].point_count == point_count)
            continue;
        mk_record_error(job, MK_ERROR_INPUT, NULL,
                        "frame %u has %u points, but frame 0 has %u; a bake needs one topology", i,
                        samples->items[i].point_count, point_count);
        return NULL;
    }
    mk_vertex_frames *frames = mk_vertex_frames_create(job, point_count, samples->count);
    for (uint32_t i = 0; frames && i < samples->count; i++) {
        mk_at(job, "frame", i);
        mk_cache_sample sample = samples->items[i];
        if ((stream->file && !fetch_frame(job, stream, i, samples->count, &sample)) ||
            !decode_frame(job, &sample, i, frames)) {
            mk_shared_release(&frames->shared);
            return NULL;
        }
    }
    return frames;
}

static mk_vertex_frames *read_frames(mk_job *job, mk_cache_query query)
{
    mk_asset_scope beside = {.model_path = query.path};
    query.scope = query.scope ? query.scope : &beside;
    query.frame_rate = query.frame_rate > 0 ? query.frame_rate : 30;
    mk_pool pool = mk_pool_make(job);
    mk_cache_samples samples = {0};
    frame_stream stream = {0};
    const char *model = mk_job_enter_file(job, query.path);
    mk_vertex_frames *frames =
        read_samples(job, &pool, &query, &stream, &samples) ? decode_frames(job, &stream, &samples) : NULL;
    mk_job_enter_file(job, model);
    mk_shared_release(stream.file ? &stream.file->shared : NULL);
    mk_pool_free(&pool);
    return frames;
}

mk_vertex_frames *mk_read_cache(mk_job *job, const mk_asset_scope *scope, const char *path,
                                const char *channel, double frame_rate)
{
    return read_frames(
        job, (mk_cache_query){.path = path, .scope = scope, .channel = channel, .frame_rate = frame_rate});
}

mk_vertex_frames *mk_read_cache_for(mk_job *job, const char *path, uint32_t point_count, double frame_rate)
{
    return read_frames(job,
                       (mk_cache_query){.path = path, .point_count = point_count, .frame_rate = frame_rate});
}
