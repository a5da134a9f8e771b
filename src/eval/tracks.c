// A clip's tracks, layer by layer, into a pose's local transforms and morph weights.
#include "eval/curve.h"
#include "eval/pose.h"

// The floats that a track drives.
static void *destination(mk_pose *pose, const mk_track *track)
{
    switch (track->channel) {
    case MK_CHANNEL_TRANSLATION:
        return &pose->locals[track->target].translation;
    case MK_CHANNEL_ROTATION:
        return &pose->locals[track->target].rotation;
    case MK_CHANNEL_SCALE:
        return &pose->locals[track->target].scale;
    case MK_CHANNEL_SHEAR:
        return &pose->locals[track->target].shear;
    case MK_CHANNEL_MORPH:
        return &pose->morph_weights[pose->morph_starts[track->target] + track->element];
    default:
        return &pose->gimbals[track->target].parts[track->element];
    }
}

// What one layer says of one destination: the tracks for its components, sampled together.
typedef struct layer_value {
    const mk_track *track;
    mk_layer_mode mode;
    float weight;
    float value[4];
    bool driven[4];
} layer_value;

static bool drive_the_same(const mk_track *a, const mk_track *b)
{
    return a->layer == b->layer && a->channel == b->channel && a->target == b->target &&
           a->element == b->element;
}

// Returns the first track that it did not take.
static const mk_track *sample_group(const mk_track *end, double time, layer_value *sampled)
{
    const mk_track *track = sampled->track;
    for (; track < end && drive_the_same(track, sampled->track); track++) {
        uint32_t first = track->component == MK_WHOLE ? 0 : track->component - MK_X;
        mk_curve_sample(&track->curve, time, sampled->value + first);
        for (uint32_t i = 0; i < track->curve.width; i++)
            sampled->driven[first + i] = true;
    }
    return track;
}

// Scales can be negative, and keep their sign.
static float power_of(float base, float exponent)
{
    return exponent <= 0 ? 1 : copysignf(mk_powf(fabsf(base), exponent), base);
}

static void combine_components(const layer_value *layer, bool multiply, float *current, uint32_t width)
{
    float w = layer->weight;
    for (uint32_t i = 0; i < width; i++) {
        float value = layer->value[i];
        if (!layer->driven[i])
            continue;
        if (layer->mode == MK_LAYER_REPLACE)
            current[i] = value;
        else if (layer->mode == MK_LAYER_ADD)
            current[i] = multiply ? current[i] * power_of(value, w) : current[i] + value * w;
        else
            current[i] = multiply ? power_of(current[i], 1 - w) * power_of(value, w)
                                  : current[i] * (1 - w) + value * w;
    }
}

static void compose_angles(const layer_value *layer, mk_euler_order order, float *current)
{
    float angles[3];
    for (int i = 0; i < 3; i++)
        angles[i] = layer->driven[i] ? layer->value[i] : layer->mode == MK_LAYER_ADD ? 0 : current[i];
    mk_quat below = mk_quat_from_euler(mk_v3(current[0], current[1], current[2]), order);
    mk_quat above = mk_quat_from_euler(mk_v3(angles[0], angles[1], angles[2]), order);
    mk_quat composed = layer->mode == MK_LAYER_ADD
                           ? mk_quat_mul(below, mk_quat_slerp(MK_QUAT_IDENTITY, above, layer->weight))
                           : mk_quat_slerp(below, above, layer->weight);
    mk_vec3 result = mk_quat_to_euler(composed, order);
    memcpy(current, &result, sizeof result);
}

static void combine(mk_pose *pose, const mk_layer *layer, const layer_value *sampled)
{
    const mk_track *track = sampled->track;
    uint32_t width = mk_channel_width(track->channel);
    float current[4] = {0};
    void *target = destination(pose, track);
    memcpy(current, target, width * sizeof(float));
    bool layered = track->channel == MK_CHANNEL_GIMBAL && layer->mode != MK_LAYER_REPLACE;
    if (layered && track->element == MK_GIMBAL_ROTATION && layer->compose_rotation)
        compose_angles(sampled, pose->gimbals[track->target].order, current);
    else
        combine_components(sampled, layered && track->element == MK_GIMBAL_SCALE && layer->compose_scale,
                           current, width);
    memcpy(target, current, width * sizeof(float));
    if (track->channel == MK_CHANNEL_ROTATION &&
        (track->component != MK_WHOLE || layer->mode != MK_LAYER_REPLACE))
        pose->locals[track->target].rotation = mk_quat_normalise(pose->locals[track->target].rotation);
}

static void apply_tracks(mk_pose *pose, const mk_clip *clip, double time, bool of_gimbals)
{
    static const mk_layer only_layer = {.mode = MK_LAYER_REPLACE, .weight = 1};
    if (clip->tracks.count == 0)
        return;
    const mk_track *end = clip->tracks.items + clip->tracks.count;
    for (const mk_track *track = clip->tracks.items; track < end;) {
        if ((track->channel == MK_CHANNEL_GIMBAL) != of_gimbals) {
            track++;
            continue;
        }
        const mk_layer *layer = clip->layers.count > 0 ? &clip->layers.items[track->layer] : &only_layer;
        if (layer->mode == MK_LAYER_REPLACE && track->component == MK_WHOLE) {
            mk_curve_sample(&track->curve, time, destination(pose, track));
            track++;
            continue;
        }
        layer_value sampled = {.track = track, .mode = layer->mode, .weight = layer->weight};
        if (layer->weight_curve.key_count > 0)
            mk_curve_sample(&layer->weight_curve, time, &sampled.weight);
        track = sample_group(end, time, &sampled);
        combine(pose, layer, &sampled);
    }
}

static void reset(mk_pose *pose)
{
    const mk_scene *scene = pose->scene;
    for (uint32_t i = 0; i < scene->nodes.count; i++)
        pose->locals[i] = scene->nodes.items[i].rest;
    for (uint32_t i = 0; i < scene->instances.count; i++) {
        const mk_mesh *mesh = mk_instance_mesh(scene, i);
        const float *own = scene->instances.items[i].morph_weights;
        pose->shown[i] = !scene->instances.items[i].unseen;
        for (uint32_t m = 0; m < mesh->morph_count; m++)
            pose->morph_weights[pose->morph_starts[i] + m] = own ? own[m] : mesh->morphs[m].weight;
    }
}

bool mk_shows_at(const mk_visibility_track *track, double time)
{
    time += MK_FRAME_SLACK;
    if (track->switch_count == 0 || time < track->switches[0])
        return track->shown_at_first;
    return track->shown_at_first ==
           (mk_last_time_reached(track->switches, track->switch_count, time) % 2 == 1);
}

void mk_pose_sample_locals(mk_pose *pose, const mk_clip *clip, double time)
{
    reset(pose);
    time = clip ? fmin(fmax(time, 0), clip->duration) : 0;
    pose->moments[0] = pose->moments[1] = (struct mk_moment){clip, time};
    pose->fade = 0;
    if (!clip)
        return;
    if (clip->gimbals.count > 0) {
        memcpy(pose->gimbals, clip->gimbals.items, clip->gimbals.count * sizeof(mk_gimbal));
        apply_tracks(pose, clip, time, true);
        for (uint32_t i = 0; i < clip->gimbals.count; i++)
            pose->locals[pose->gimbals[i].node] = mk_gimbal_reduce(&pose->gimbals[i]);
    }
    apply_tracks(pose, clip, time, false);
    for (uint32_t i = 0; i < clip->visibility_tracks.count; i++) {
        const mk_visibility_track *track = &clip->visibility_tracks.items[i];
        pose->shown[track->instance] = mk_shows_at(track, time);
    }
}
