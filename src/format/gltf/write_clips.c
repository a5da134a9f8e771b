// Animations. Lowering has left whole-value tracks with one interpolation each, and has given the morph
// tracks of an instance the same keys.
#include "format/gltf/writer.h"

#include "format/visibility.h"

#include <string.h>

typedef struct clip_writer {
    mk_gltf_writer *writer;
    const mk_clip *clip;
    mk_buffer samplers, channels;
    uint32_t count;
    // An animation lasts until its last key. If no track reaches the duration, the first gets a key there.
    bool too_short;
    const mk_curve *last_timed; // most samplers can share the times of the one before
    uint32_t last_input;
} clip_writer;

// A sampler's output: for each key a row of values or, if it is cubic, three rows.
typedef struct output {
    float *floats;
    uint32_t row; // floats in a row
    uint32_t key_count;
    bool cubic;
} output;

static float *values_at(const output *out, size_t key)
{
    return out->floats + (out->cubic ? 3 * key + 1 : key) * out->row;
}

static bool begin_output(clip_writer *clips, const mk_curve *curve, uint32_t row, output *out)
{
    mk_job *job = clips->writer->job;
    *out = (output){.row = row, .key_count = curve->key_count + clips->too_short};
    out->cubic = curve->segment == MK_SEGMENT_CUBIC && curve->key_count > 1;
    double size = (double)out->key_count * row * (out->cubic ? 3 : 1);
    if (size >= MK_NONE)
        return mk_fail(job, MK_ERROR_LIMIT, "clip '%s' has too many morph weights for glTF",
                       clips->clip->name);
    if (mk_within_limit(job, MK_LIMIT_OUTPUT_BYTES, size * sizeof(float)))
        out->floats = MK_NEW(job, clips->writer->pool, float, (size_t)size);
    return out->floats != NULL;
}

// The slopes outside the curve stay zero, so that an added key holds the last value.
static void fill_columns(const output *out, uint32_t column, const mk_curve *curve)
{
    size_t size = curve->width * sizeof(float);
    for (size_t key = 0; key < out->key_count; key++) {
        float *to = values_at(out, key) + column;
        size_t from = MK_MIN(key, curve->key_count - 1) * curve->width;
        memcpy(to, curve->values + from, size);
        if (out->cubic && curve->in_slopes && key < curve->key_count)
            memcpy(to - out->row, curve->in_slopes + from, size);
        if (out->cubic && curve->out_slopes && key + 1 < curve->key_count)
            memcpy(to + out->row, curve->out_slopes + from, size);
    }
}

static uint32_t write_times(clip_writer *clips, const mk_curve *curve)
{
    mk_gltf_writer *writer = clips->writer;
    const mk_curve *last = clips->last_timed;
    size_t size = curve->key_count * sizeof(float);
    if (last && last->key_count == curve->key_count && memcmp(last->times, curve->times, size) == 0)
        return clips->last_input;
    mk_gltf_array array = {curve->times, curve->key_count, 1, MK_GLTF_PLAIN, true};
    if (clips->too_short) {
        float *longer = MK_NEW_RAW(writer->job, writer->pool, float, ++array.count);
        if (!longer)
            return 0;
        array.values = memcpy(longer, curve->times, size);
        longer[curve->key_count] = (float)clips->clip->duration;
    }
    clips->last_timed = clips->too_short ? NULL : curve;
    clips->last_input = mk_gltf_add_floats(writer, array);
    clips->too_short = false;
    return clips->last_input;
}

static void write_channel(clip_writer *clips, uint32_t node, const char *path, const mk_curve *curve,
                          const output *out)
{
    uint32_t rows = out->key_count * (out->cubic ? 3 : 1);
    mk_gltf_array array = {
        .values = out->floats, .count = rows * (out->row / curve->width), .width = curve->width};
    mk_gltf_begin(&clips->samplers, NULL, '{');
    mk_gltf_put_whole(&clips->samplers, "input", write_times(clips, curve));
    mk_gltf_put_whole(&clips->samplers, "output", mk_gltf_add_floats(clips->writer, array));
    if (out->cubic || curve->segment == MK_SEGMENT_STEP)
        mk_gltf_put_text(&clips->samplers, "interpolation", out->cubic ? "CUBICSPLINE" : "STEP");
    mk_gltf_end(&clips->samplers, '}');
    mk_gltf_begin(&clips->channels, NULL, '{');
    mk_appendf(&clips->channels, "\"sampler\":%u,\"target\":{\"node\":%u,\"path\":\"%s\"}}", clips->count++,
               node, path);
    mk_free(clips->writer->pool, out->floats);
}

static void write_node_track(clip_writer *clips, const mk_track *track)
{
    static const char *const paths[] = {[MK_CHANNEL_TRANSLATION] = "translation",
                                        [MK_CHANNEL_ROTATION] = "rotation",
                                        [MK_CHANNEL_SCALE] = "scale"};
    output out;
    if (!begin_output(clips, &track->curve, track->curve.width, &out))
        return;
    fill_columns(&out, 0, &track->curve);
    for (size_t key = 0; track->channel == MK_CHANNEL_ROTATION && key < out.key_count; key++) {
        float *q = values_at(&out, key);
        mk_quat unit = mk_quat_normalise((mk_quat){q[0], q[1], q[2], q[3]});
        memcpy(q, &unit, sizeof unit);
    }
    write_channel(clips, track->target, paths[track->channel], &track->curve, &out);
}

// One sampler drives all of a node's morphs, so those with no track repeat their default weight.
static void write_morph_tracks(clip_writer *clips, const mk_track *tracks, uint32_t count)
{
    const mk_instance *instance = &clips->writer->scene->instances.items[tracks->target];
    const mk_mesh *mesh = mk_instance_mesh(clips->writer->scene, tracks->target);
    output out;
    if (!begin_output(clips, &tracks->curve, mesh->morph_count, &out))
        return;
    for (size_t key = 0; key < out.key_count; key++)
        for (uint32_t i = 0; i < mesh->morph_count; i++)
            values_at(&out, key)[i] =
                instance->morph_weights ? instance->morph_weights[i] : mesh->morphs[i].weight;
    for (uint32_t i = 0; i < count; i++)
        fill_columns(&out, tracks[i].element, &tracks[i].curve);
    write_channel(clips, instance->node, "weights", &tracks->curve, &out);
}

static void write_visibility(clip_writer *clips, uint32_t node, const mk_curve *curve)
{
    output out;
    if (!begin_output(clips, curve, 1, &out))
        return;
    fill_columns(&out, 0, curve);
    mk_gltf_use_extension(clips->writer, "KHR_animation_pointer", false);
    mk_gltf_begin(&clips->samplers, NULL, '{');
    mk_gltf_put_whole(&clips->samplers, "input", write_times(clips, curve));
    mk_gltf_put_whole(&clips->samplers, "output",
                      mk_gltf_add_flags(clips->writer, out.floats, out.key_count));
    mk_gltf_put_text(&clips->samplers, "interpolation", "STEP");
    mk_gltf_end(&clips->samplers, '}');
    mk_gltf_begin(&clips->channels, NULL, '{');
    mk_appendf(&clips->channels,
               "\"sampler\":%u,\"target\":{\"path\":\"pointer\",\"extensions\":{\"KHR_animation_pointer\":"
               "{\"pointer\":\"/nodes/%u/extensions/KHR_node_visibility/visible\"}}}}",
               clips->count++, node);
}

static void write_visibility_tracks(clip_writer *clips)
{
    mk_gltf_writer *writer = clips->writer;
    const mk_visibility_track *tracks = clips->clip->visibility_tracks.items;
    uint32_t count = clips->clip->visibility_tracks.count;
    mk_curve *curves = MK_NEW(writer->job, writer->pool, mk_curve, count);
    for (uint32_t i = 0; curves && i < count; i++)
        if (mk_visibility_curve(writer->job, writer->pool, clips->clip, &tracks[i], &curves[i]))
            write_visibility(clips, writer->scene->instances.items[tracks[i].instance].node, &curves[i]);
}

static bool is_written(const mk_gltf_writer *writer, const mk_track *track)
{
    return track->channel != MK_CHANNEL_MORPH || writer->instance_meshes[track->target] != MK_NONE;
}

static void write_tracks(clip_writer *clips)
{
    const mk_track *tracks = clips->clip->tracks.items;
    uint32_t count = clips->clip->tracks.count;
    float last_key = 0;
    for (uint32_t i = 0; i < count; i++)
        if (is_written(clips->writer, &tracks[i]))
            last_key = MK_MAX(last_key, tracks[i].curve.times[tracks[i].curve.key_count - 1]);
    clips->too_short = last_key < (float)clips->clip->duration;
    for (uint32_t i = 0, next = 1; i < count && !mk_job_failed(clips->writer->job); i = next++) {
        if (tracks[i].channel != MK_CHANNEL_MORPH) {
            write_node_track(clips, &tracks[i]);
            continue;
        }
        while (next < count && tracks[next].target == tracks[i].target)
            next++;
        if (is_written(clips->writer, &tracks[i]))
            write_morph_tracks(clips, &tracks[i], next - i);
    }
    if (clips->count > 0)
        return;
    // An animation must have a channel, and dropping this one would renumber the others.
    const mk_vec3 *rest = &clips->writer->scene->nodes.items[0].rest.translation;
    mk_curve still = {.width = 3,
                      .key_count = 1,
                      .times = (const float[]){0},
                      .values = (const float[]){rest->x, rest->y, rest->z}};
    write_node_track(clips, &(mk_track){.channel = MK_CHANNEL_TRANSLATION, .curve = still});
    clips->last_timed = NULL;
}

static void write_clip(mk_gltf_writer *writer, const mk_clip *clip)
{
    mk_buffer empty = mk_buffer_make(writer->job, writer->pool);
    clip_writer clips = {.writer = writer, .clip = clip, .samplers = empty, .channels = empty};
    write_tracks(&clips);
    write_visibility_tracks(&clips);
    if (mk_job_failed(writer->job))
        return;
    mk_buffer *out = mk_gltf_begin_item(writer, MK_GLTF_ANIMATIONS, clip->name, NULL);
    mk_gltf_begin(out, "channels", '[');
    mk_gltf_put_json(out, NULL, clips.channels.data);
    mk_gltf_end(out, ']');
    mk_gltf_begin(out, "samplers", '[');
    mk_gltf_put_json(out, NULL, clips.samplers.data);
    mk_gltf_end(out, ']');
    if (clip->loop || clip->frame_rate > 0)
        mk_appendf(out, ",\"extras\":{\"meshkiln\":{\"loop\":%s,\"frame_rate\":%.17g}}",
                   clip->loop ? "true" : "false", clip->frame_rate);
    mk_gltf_end(out, '}');
}

bool mk_gltf_write_clips(mk_gltf_writer *writer)
{
    const mk_scene *scene = writer->scene;
    if (scene->clips.count > 0 && scene->nodes.count == 0) {
        mk_warn(writer->job, "animation-dropped",
                "the clips are left out: there is no node for them to drive");
        return true;
    }
    for (uint32_t i = 0; i < scene->clips.count; i++) {
        if (!mk_progress(writer->job, "writing", (double)i / scene->clips.count))
            return false;
        write_clip(writer, scene->clips.items[i]);
    }
    return !mk_job_failed(writer->job);
}
