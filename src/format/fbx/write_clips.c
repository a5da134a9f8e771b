// A clip is a stack of one layer, with a curve node for each animated property and a curve for each
// component.
#include "format/fbx/writer.h"

#include "eval/keys.h"
#include "format/fbx/fit.h"
#include "format/visibility.h"

// Two 16-bit weights of one third, in a float's place.
#define PLAIN_WEIGHTS 0x0d050d05u
#define LONGEST_TAKE 1e8 // seconds; ticks have 63 bits

typedef struct key_attributes {
    float out_slope, next_in_slope;
    uint32_t weights, velocities;
} key_attributes;

// One curve's arrays, reused from each to the next.
typedef struct clip_writer {
    fbx_writer *writer;
    double frame_rate;
    fbx_fitted_keys keys;
    MK_ARRAY(int64_t) times;
    MK_ARRAY(float) values;
    MK_ARRAY(uint32_t) flags, run_lengths;
    MK_ARRAY(key_attributes) attributes;
} clip_writer;

static const struct {
    const char *curve_node, *property;
    double scale;
} channels[] = {
    [MK_CHANNEL_TRANSLATION] = {"T", "Lcl Translation", FBX_UNITS_PER_METRE},
    [MK_CHANNEL_ROTATION] = {"R", "Lcl Rotation", 1},
    [MK_CHANNEL_SCALE] = {"S", "Lcl Scaling", 1},
    [MK_CHANNEL_MORPH] = {"DeformPercent", "DeformPercent", 100},
};

static const char *const axis_names[] = {"d|X", "d|Y", "d|Z"};

static int64_t ticks(double seconds)
{
    return llround(fmin(fmax(seconds, -LONGEST_TAKE), LONGEST_TAKE) * FBX_TICKS_PER_SECOND);
}

// A float only comes near a frame's time, and an editor would show the key beside its frame.
static int64_t ticks_on_frame(double seconds, double frame_rate)
{
    double frame_time = round(seconds * frame_rate) / frame_rate;
    return ticks(fabs(frame_time - seconds) <= FLT_EPSILON * fabs(seconds) ? frame_time : seconds);
}

static int64_t clip_ticks(const mk_clip *clip)
{
    return ticks_on_frame(clip->duration, mk_clip_rate(clip));
}

static bool add_key(clip_writer *c, const fbx_fitted_key *key, unsigned axis, double scale)
{
    static const uint32_t segment_flags[] = {
        [MK_SEGMENT_LINEAR] = FBX_KEY_LINEAR,
        [MK_SEGMENT_STEP] = FBX_KEY_CONSTANT,
        [MK_SEGMENT_CUBIC] = FBX_KEY_CUBIC | FBX_KEY_USER | FBX_KEY_BROKEN,
        [MK_SEGMENT_STEP_NEXT] = FBX_KEY_CONSTANT | FBX_KEY_CONSTANT_NEXT,
    };
    mk_job *job = c->writer->job;
    mk_pool *pool = c->writer->pool;
    int64_t time = ticks_on_frame(key->time, c->frame_rate);
    if (c->times.count > 0) // no two keys may share a tick
        time = MK_MAX(time, c->times.items[c->times.count - 1] + 1);
    if (!MK_PUSH(job, pool, &c->times, time) ||
        !MK_PUSH(job, pool, &c->values, (float)(mk_axis(key->value, axis) * scale)))
        return false;

    uint32_t flags = segment_flags[key->segment];
    key_attributes attributes = {.weights = PLAIN_WEIGHTS};
    if (key->segment == MK_SEGMENT_CUBIC) {
        attributes.out_slope = (float)(mk_axis(key->out_slope, axis) * scale);
        attributes.next_in_slope = (float)(mk_axis(key->next_in_slope, axis) * scale);
    } else if (c->flags.count > 0 && c->flags.items[c->flags.count - 1] == flags) {
        c->run_lengths.items[c->run_lengths.count - 1]++;
        return true;
    }
    return MK_PUSH(job, pool, &c->flags, flags) && MK_PUSH(job, pool, &c->attributes, attributes) &&
           MK_PUSH(job, pool, &c->run_lengths, 1);
}

static bool write_curve(clip_writer *c, unsigned axis, double scale, fbx_id curve_node, const char *component)
{
    fbx_emitter *out = c->writer->out;
    c->times.count = c->values.count = c->flags.count = c->run_lengths.count = c->attributes.count = 0;
    for (uint32_t i = 0; i < c->keys.count; i++)
        if (!add_key(c, &c->keys.items[i], axis, scale))
            return false;
    fbx_id id = fbx_new_id(c->writer);
    mk_fbx_open_object(c->writer, FBX_WRITE_CURVE, id, "", "");
    mk_fbx_put_real(out, "Default", 0);
    mk_fbx_put_int(out, "KeyVer", 4008);
    mk_fbx_put_array(out, "KeyTime", 'l', c->times.items, c->times.count);
    mk_fbx_put_array(out, "KeyValueFloat", 'f', c->values.items, c->values.count);
    mk_fbx_put_array(out, "KeyAttrFlags", 'i', c->flags.items, c->flags.count);
    mk_fbx_put_array(out, "KeyAttrDataFloat", 'f', c->attributes.items, 4 * (size_t)c->attributes.count);
    mk_fbx_put_array(out, "KeyAttrRefCount", 'i', c->run_lengths.items, c->run_lengths.count);
    mk_fbx_close(out);
    mk_fbx_connect(c->writer, id, curve_node, component);
    return true;
}

static bool write_track(clip_writer *c, const mk_track *track, fbx_id curve_node)
{
    double scale = channels[track->channel].scale;
    if (!mk_fbx_fit_curve(c->writer->job, c->writer->pool, &track->curve, &c->keys))
        return false;
    if (track->channel == MK_CHANNEL_MORPH)
        return write_curve(c, 0, scale, curve_node, "d|DeformPercent");
    if (track->component != MK_WHOLE)
        return write_curve(c, 0, scale, curve_node, axis_names[track->component - MK_X]);
    for (unsigned axis = 0; axis < 3; axis++)
        if (!write_curve(c, axis, scale, curve_node, axis_names[axis]))
            return false;
    return true;
}

static void put_defaults(const fbx_writer *writer, const mk_track *track)
{
    double scale = channels[track->channel].scale;
    if (track->channel == MK_CHANNEL_MORPH) {
        double weight = fbx_morph_weight(writer->scene, track->target, track->element);
        mk_fbx_put_scalar(writer->out, "d|DeformPercent", FBX_TYPE_NUMBER, weight * scale);
        return;
    }
    const mk_transform *rest = &writer->scene->nodes.items[track->target].rest;
    mk_vec3 value = track->channel == MK_CHANNEL_TRANSLATION ? rest->translation : rest->scale;
    if (track->channel == MK_CHANNEL_ROTATION)
        value = mk_quat_to_euler(rest->rotation, MK_XYZ);
    for (unsigned axis = 0; axis < 3; axis++)
        mk_fbx_put_scalar(writer->out, axis_names[axis], FBX_TYPE_NUMBER, mk_axis(value, axis) * scale);
}

static fbx_id write_curve_node(fbx_writer *writer, const mk_track *track, fbx_id layer)
{
    fbx_id id = fbx_new_id(writer);
    fbx_id target = track->channel == MK_CHANNEL_MORPH
                        ? writer->instances[track->target].channels[track->element]
                        : writer->nodes[track->target].model;
    mk_fbx_open_object(writer, FBX_WRITE_CURVE_NODE, id, channels[track->channel].curve_node, "");
    mk_fbx_open(writer->out, "Properties70");
    put_defaults(writer, track);
    mk_fbx_close(writer->out);
    mk_fbx_close(writer->out);
    mk_fbx_connect(writer, id, layer, NULL);
    mk_fbx_connect(writer, id, target, channels[track->channel].property);
    return id;
}

// Lowering leaves no others, except on meshes that are not written.
static bool is_written(const fbx_writer *writer, const mk_track *track)
{
    if (track->channel == MK_CHANNEL_MORPH)
        return writer->instances[track->target].channels != NULL;
    if (track->channel == MK_CHANNEL_ROTATION)
        return track->component == MK_WHOLE;
    return track->channel == MK_CHANNEL_TRANSLATION || track->channel == MK_CHANNEL_SCALE;
}

static bool write_tracks(clip_writer *c, const mk_clip *clip, fbx_id layer)
{
    const mk_track *previous = NULL;
    fbx_id curve_node = 0;
    for (uint32_t i = 0; i < clip->tracks.count; i++) {
        const mk_track *track = &clip->tracks.items[i];
        if (!is_written(c->writer, track) || track->curve.key_count == 0)
            continue;
        if (!previous || previous->channel != track->channel || previous->target != track->target ||
            previous->element != track->element)
            curve_node = write_curve_node(c->writer, track, layer);
        previous = track;
        if (!write_track(c, track, curve_node) ||
            !mk_within_limit(c->writer->job, MK_LIMIT_OUTPUT_BYTES, (double)c->writer->out->bytes.size))
            return false;
    }
    return true;
}

// The keys are those that were last fitted.
static bool key_visibility(clip_writer *c, fbx_id model, bool shown_at_rest, fbx_id layer)
{
    fbx_writer *writer = c->writer;
    fbx_id id = fbx_new_id(writer);
    mk_fbx_open_object(writer, FBX_WRITE_CURVE_NODE, id, "Visibility", "");
    mk_fbx_open(writer->out, "Properties70");
    mk_fbx_put_scalar(writer->out, "d|Visibility", FBX_TYPE_NUMBER, shown_at_rest);
    mk_fbx_close(writer->out);
    mk_fbx_close(writer->out);
    mk_fbx_connect(writer, id, layer, NULL);
    mk_fbx_connect(writer, id, model, "Visibility");
    return write_curve(c, 0, 1, id, "d|Visibility");
}

// A mesh with a model of its own is hidden at rest if its node is, so both are keyed.
static bool write_visibility(clip_writer *c, const mk_clip *clip, fbx_id layer)
{
    fbx_writer *writer = c->writer;
    for (uint32_t i = 0; i < clip->visibility_tracks.count; i++) {
        const mk_visibility_track *track = &clip->visibility_tracks.items[i];
        const mk_instance *instance = &writer->scene->instances.items[track->instance];
        fbx_id node = writer->nodes[instance->node].model, own = writer->instances[track->instance].model;
        mk_curve curve;
        if (!mk_visibility_curve(writer->job, writer->pool, clip, track, &curve) ||
            !mk_fbx_fit_curve(writer->job, writer->pool, &curve, &c->keys) ||
            !key_visibility(c, node, !instance->unseen, layer) ||
            (own != 0 && own != node && !key_visibility(c, own, !instance->unseen, layer)))
            return false;
    }
    return true;
}

static const char *clip_name(fbx_writer *writer, uint32_t index)
{
    return mk_fbx_label(writer, writer->scene->clips.items[index]->name, "Take", index);
}

static bool write_clip(clip_writer *c, uint32_t index)
{
    fbx_writer *writer = c->writer;
    const mk_clip *clip = writer->scene->clips.items[index];
    const char *name = clip_name(writer, index);
    if (clip->vertex_tracks.count > 0)
        mk_warn(writer->job, "animation-dropped",
                "the point cache in '%s' is not written to FBX; bake it instead", name);
    c->frame_rate = mk_clip_rate(clip);
    double stop = (double)clip_ticks(clip);
    fbx_id stack = fbx_new_id(writer), layer = fbx_new_id(writer);
    mk_fbx_open_object(writer, FBX_WRITE_STACK, stack, name, "");
    mk_fbx_open(writer->out, "Properties70");
    mk_fbx_put_scalar(writer->out, "LocalStop", FBX_TYPE_TIME, stop);
    mk_fbx_put_scalar(writer->out, "ReferenceStop", FBX_TYPE_TIME, stop);
    mk_fbx_close(writer->out);
    mk_fbx_close(writer->out);
    mk_fbx_open_object(writer, FBX_WRITE_LAYER, layer, name, "");
    mk_fbx_close_parent(writer->out);
    mk_fbx_connect(writer, layer, stack, NULL);
    return write_tracks(c, clip, layer) && write_visibility(c, clip, layer);
}

bool mk_fbx_write_clips(fbx_writer *writer)
{
    clip_writer c = {.writer = writer};
    uint32_t count = writer->scene->clips.count;
    for (uint32_t i = 0; i < count; i++)
        if (!mk_progress(writer->job, "writing", 0.5 + 0.5 * i / count) || !write_clip(&c, i))
            return false;
    return true;
}

static void put_span(fbx_emitter *out, const char *name, int64_t stop)
{
    mk_fbx_open(out, name);
    mk_fbx_add_long(out, 0);
    mk_fbx_add_long(out, stop);
    mk_fbx_close(out);
}

void mk_fbx_write_takes(fbx_writer *writer)
{
    fbx_emitter *out = writer->out;
    mk_fbx_open(out, "Takes");
    mk_fbx_put_string(out, "Current", "");
    for (uint32_t i = 0; i < writer->scene->clips.count; i++) {
        int64_t stop = clip_ticks(writer->scene->clips.items[i]);
        mk_fbx_open(out, "Take");
        mk_fbx_add_string(out, clip_name(writer, i));
        mk_fbx_put_string(out, "FileName", "");
        put_span(out, "LocalTime", stop);
        put_span(out, "ReferenceTime", stop);
        mk_fbx_close(out);
    }
    mk_fbx_close(out);
}
