// Animations.
#include "base/number.h"
#include "format/gltf/reader.h"
#include "format/visibility.h"

#include <string.h>

// The key times of an accessor, which most of an animation's samplers share.
typedef struct timeline {
    const mk_clip *owner;
    const float *times;
    uint32_t count;
} timeline;

typedef struct clip_reader {
    mk_gltf_reader *reader;
    timeline *timelines; // by accessor
    mk_clip *clip;
    uint32_t dropped, forbidden; // channels
    mk_keyed_nodes visibility;
} clip_reader;

typedef struct target {
    uint32_t node; // in the file; MK_NONE for anything but a node's transform, weights or visibility
    mk_channel channel;
    uint32_t morph;     // MK_NONE for all
    bool is_visibility; // and so of no channel
} target;

static bool parse_property(const char *text, target *found)
{
    static const struct {
        const char *name;
        mk_channel channel;
    } properties[] = {{"translation", MK_CHANNEL_TRANSLATION},
                      {"rotation", MK_CHANNEL_ROTATION},
                      {"scale", MK_CHANNEL_SCALE},
                      {"weights", MK_CHANNEL_MORPH}};
    found->is_visibility = strcmp(text, "extensions/KHR_node_visibility/visible") == 0;
    if (found->is_visibility)
        return true;
    for (size_t i = 0; i < MK_COUNT(properties); i++) {
        found->channel = properties[i].channel;
        if (strcmp(text, properties[i].name) == 0)
            return true;
    }
    const char *end = text + strlen(text);
    int64_t morph;
    if (strncmp(text, "weights/", 8) != 0 || mk_parse_integer(text + 8, end, &morph) != end || morph < 0 ||
        morph >= MK_NONE)
        return false;
    found->morph = (uint32_t)morph;
    return true;
}

// KHR_animation_pointer spells a target as "/nodes/3/rotation".
static target find_target(mk_gltf_reader *reader, const json_t *json)
{
    target found = {.node = mk_gltf_index(reader, json, "node", MK_GLTF_NODES), .morph = MK_NONE};
    const char *property = mk_gltf_text(json, "path", "");
    const char *pointer = mk_gltf_text(mk_gltf_extension(json, "KHR_animation_pointer"), "pointer", "");
    if (strncmp(pointer, "/nodes/", 7) == 0) {
        int64_t node;
        const char *rest = mk_parse_integer(pointer + 7, pointer + strlen(pointer), &node);
        if (rest && *rest == '/' && node >= 0 && node < mk_gltf_count(reader, MK_GLTF_NODES)) {
            found.node = (uint32_t)node;
            property = rest + 1;
        }
    }
    if (!parse_property(property, &found))
        found.node = MK_NONE;
    return found;
}

// The times and interpolation of a sampler. Even one that drives nothing of ours counts for the duration.
static bool read_timing(clip_reader *clips, const json_t *sampler, mk_curve *curve)
{
    mk_gltf_reader *reader = clips->reader;
    const json_t *input = json_object_get(sampler, "input");
    uint32_t index = mk_gltf_required(reader, input, "input", MK_GLTF_ACCESSORS);
    if (index == MK_NONE)
        return false;
    timeline *keys = &clips->timelines[index];
    if (keys->owner != clips->clip) {
        keys->owner = clips->clip;
        keys->times = mk_gltf_read_floats(reader, &clips->clip->shared.pool, input, "input", 1, &keys->count);
        if (!keys->times)
            return false;
    }
    if (keys->count > 0)
        clips->clip->duration = MK_MAX(clips->clip->duration, keys->times[keys->count - 1]);
    *curve = (mk_curve){.key_count = keys->count, .times = keys->times};
    const char *interpolation = mk_gltf_text(sampler, "interpolation", "LINEAR");
    if (strcmp(interpolation, "STEP") == 0)
        curve->segment = MK_SEGMENT_STEP;
    else if (strcmp(interpolation, "CUBICSPLINE") == 0)
        curve->segment = MK_SEGMENT_CUBIC;
    else if (strcmp(interpolation, "LINEAR") != 0)
        return mk_fail(reader->job, MK_ERROR_UNSUPPORTED, "the interpolation '%s' is unknown", interpolation);
    return true;
}

static const float *gather(clip_reader *clips, const mk_curve *curve, const float *first, size_t pitch)
{
    size_t width = curve->width;
    float *out = MK_NEW_RAW(clips->reader->job, &clips->clip->shared.pool, float, width * curve->key_count);
    for (size_t key = 0; out && key < curve->key_count; key++)
        for (size_t i = 0; i < width; i++)
            out[key * width + i] = first[key * pitch + i];
    return out;
}

// A sampler's output has a row of `row` floats for each key, or three for a cubic one: in-tangent, value,
// out-tangent. `first` is the curve's column in the first row.
static bool take_columns(clip_reader *clips, const float *first, size_t row, mk_curve *curve)
{
    if (curve->segment == MK_SEGMENT_CUBIC) {
        curve->in_slopes = gather(clips, curve, first, 3 * row);
        curve->values = gather(clips, curve, first + row, 3 * row);
        curve->out_slopes = gather(clips, curve, first + 2 * row, 3 * row);
    } else {
        curve->values = gather(clips, curve, first, row);
    }
    return !mk_job_failed(clips->reader->job);
}

static bool add_track(clip_reader *clips, mk_track track)
{
    mk_clip *clip = clips->clip;
    return mk_gltf_expand(clips->reader, sizeof track) &&
           MK_PUSH(clips->reader->job, &clip->shared.pool, &clip->tracks, track);
}

static bool add_weight_tracks(clip_reader *clips, target to, const float *output, uint32_t row,
                              mk_curve curve)
{
    const mk_gltf_node *node = &clips->reader->nodes[to.node];
    for (uint32_t column = 0; column < (to.morph == MK_NONE ? row : 1); column++) {
        mk_track track = {.channel = MK_CHANNEL_MORPH, .element = to.morph == MK_NONE ? column : to.morph};
        bool taken = false;
        for (uint32_t i = 0; i < node->instance_count; i++) {
            track.target = node->first_instance + i;
            if (track.element >= mk_instance_mesh(clips->reader->scene, track.target)->morph_count)
                continue;
            if (!taken && !take_columns(clips, output + column, row, &curve))
                return false;
            taken = true;
            track.curve = curve;
            if (!add_track(clips, track))
                return false;
        }
        if (!taken)
            break;
    }
    return true;
}

static bool add_tracks(clip_reader *clips, target to, const json_t *sampler, mk_curve curve)
{
    mk_gltf_reader *reader = clips->reader;
    if (mk_gltf_is_empty_accessor(reader, json_object_get(sampler, "output"))) {
        mk_warn(reader->job, "data-malformed", "a sampler has no output values, and is left out");
        return true;
    }
    curve.width = mk_channel_width(to.channel);
    uint32_t count;
    float *output = mk_gltf_read_floats(reader, reader->pool, json_object_get(sampler, "output"), "output",
                                        curve.width, &count);
    if (!output)
        return false;
    size_t rows = (size_t)curve.key_count * (curve.segment == MK_SEGMENT_CUBIC ? 3 : 1);
    if (count < rows || (to.channel == MK_CHANNEL_MORPH && count % rows != 0))
        return mk_bad_input(reader->job, "a sampler has %u output values for %u keys", count,
                            curve.key_count);
    bool ok;
    if (to.channel == MK_CHANNEL_MORPH) {
        ok = add_weight_tracks(clips, to, output, (uint32_t)(count / rows), curve);
    } else {
        mk_track track = {.channel = to.channel, .target = reader->nodes[to.node].index, .curve = curve};
        ok = take_columns(clips, output, curve.width, &track.curve) && add_track(clips, track);
    }
    mk_free(reader->pool, output);
    return ok;
}

// It can only step.
static bool add_visibility(clip_reader *clips, uint32_t node, const json_t *sampler, mk_curve curve)
{
    mk_gltf_reader *reader = clips->reader;
    uint32_t count;
    const float *output =
        mk_gltf_read_floats(reader, reader->pool, json_object_get(sampler, "output"), "output", 1, &count);
    double *times = MK_NEW_RAW(reader->job, reader->pool, double, curve.key_count);
    uint8_t *values = MK_NEW_RAW(reader->job, reader->pool, uint8_t, curve.key_count);
    if (!output || !times || !values)
        return false;
    if (count != curve.key_count)
        return mk_bad_input(reader->job, "a sampler has %u output values for %u keys", count,
                            curve.key_count);
    curve.width = 1;
    curve.values = output;
    const char *fault = mk_curve_fault(&curve);
    if (fault)
        return mk_bad_input(reader->job, "the visibility of node %u: %s", node, fault);
    for (uint32_t k = 0; k < count; k++) {
        times[k] = curve.times[k];
        values[k] = output[k] == 0 ? MK_HIDDEN : MK_AS_PARENT;
    }
    const json_t *rest =
        mk_gltf_extension(json_array_get(reader->tables[MK_GLTF_NODES], node), "KHR_node_visibility");
    mk_keyed_node keyed = {reader->scene->clips.count - 1,
                           reader->nodes[node].index,
                           {count, times, values},
                           json_is_false(json_object_get(rest, "visible"))};
    return MK_PUSH(reader->job, reader->pool, &clips->visibility, keyed);
}

static bool read_channel(clip_reader *clips, const json_t *channel, const json_t *samplers)
{
    mk_gltf_reader *reader = clips->reader;
    const json_t *sampler = json_array_get(samplers, mk_gltf_whole(reader, channel, "sampler", MK_NONE));
    if (!sampler)
        return mk_bad_input(reader->job, "a channel refers to none of its %zu samplers",
                            json_array_size(samplers));
    target to = find_target(reader, json_object_get(channel, "target"));
    mk_curve curve;
    if (mk_job_failed(reader->job) || !read_timing(clips, sampler, &curve))
        return false;
    clips->dropped += to.node == MK_NONE;
    if (to.node == MK_NONE || reader->nodes[to.node].index == MK_NONE || curve.key_count == 0)
        return true;
    if (to.is_visibility)
        return add_visibility(clips, to.node, sampler, curve);
    bool allowed = mk_gltf_vrm_allows(reader, reader->nodes[to.node].index, to.channel);
    clips->forbidden += !allowed;
    return !allowed || add_tracks(clips, to, sampler, curve);
}

// What our writer notes because glTF has no place for it. Extras are free-form, so nothing here is an error.
static void read_extras(const json_t *json, mk_clip *clip)
{
    const json_t *ours = json_object_get(json_object_get(json, "extras"), "meshkiln");
    double rate = json_number_value(json_object_get(ours, "frame_rate"));
    clip->frame_rate = rate > 0 ? rate : 0;
    clip->loop = json_is_true(json_object_get(ours, "loop"));
}

static bool read_clip(clip_reader *clips, uint32_t index)
{
    mk_gltf_reader *reader = clips->reader;
    const json_t *json = mk_gltf_visit(reader, MK_GLTF_ANIMATIONS, index);
    const json_t *channels = json_object_get(json, "channels");
    const char *name = mk_gltf_text(json, "name", "");
    char numbered[32];
    mk_print(numbered, sizeof numbered, "animation_%u", index);
    clips->clip = mk_clip_begin(reader->job, *name ? name : numbered);
    clips->dropped = clips->forbidden = 0;
    if (mk_scene_push_clip(reader->job, reader->scene, clips->clip) == MK_NONE)
        return false;
    read_extras(json, clips->clip);
    for (size_t i = 0; i < json_array_size(channels); i++)
        if (!read_channel(clips, json_array_get(channels, i), json_object_get(json, "samplers")))
            return false;
    if (clips->dropped)
        mk_warn(reader->job, "animation-dropped",
                "dropped %u of its channels, which drive neither a node's transform nor its morphs",
                clips->dropped);
    if (clips->forbidden)
        mk_warn(
            reader->job, "animation-dropped",
            "dropped %u of its channels, such as expressions and gaze: a VRM animation only turns humanoid "
            "bones and moves the hips",
            clips->forbidden);
    return mk_clip_finish(reader->job, clips->clip);
}

bool mk_gltf_read_clips(mk_gltf_reader *reader)
{
    clip_reader clips = {
        .reader = reader,
        .timelines = MK_NEW(reader->job, reader->pool, timeline, mk_gltf_count(reader, MK_GLTF_ACCESSORS)),
    };
    for (uint32_t i = 0; clips.timelines && i < mk_gltf_count(reader, MK_GLTF_ANIMATIONS); i++)
        if (!read_clip(&clips, i))
            return false;
    return clips.timelines && mk_add_keyed_visibility(reader->job, reader->scene, &clips.visibility, NULL);
}
