#include "dress/tracks.h"

#include "eval/curve.h"
#include "eval/keys.h"

#include <string.h>

static const double curve_rate = 120; // samples a second, where keys are joined by curves

typedef struct key_style {
    bool curved, sloped;
} key_style;

static key_style style_of(const mk_clip *clip)
{
    key_style style = {clip->layers.count > 1, clip->layers.count > 1};
    for (const mk_track *t = clip->tracks.items; t != MK_END(clip->tracks); t++)
        for (uint32_t k = 0; t->channel != MK_CHANNEL_MORPH && k + 1 < t->curve.key_count; k++) {
            mk_segment segment = mk_curve_segment(&t->curve, k);
            const float *value = t->curve.values + (size_t)k * t->curve.width;
            bool moves = memcmp(value, value + t->curve.width, t->curve.width * sizeof *value) != 0;
            bool turns_by_parts = t->channel == MK_CHANNEL_GIMBAL ||
                                  (t->channel == MK_CHANNEL_ROTATION && t->component != MK_WHOLE);
            style.curved |=
                segment == MK_SEGMENT_CUBIC || (moves && segment == MK_SEGMENT_LINEAR && turns_by_parts);
            style.sloped |= segment == MK_SEGMENT_CUBIC || (moves && segment != MK_SEGMENT_STEP);
        }
    return style;
}

// Whole frames, and parts of them, so that a bake at the clip's own rate meets samples.
static bool add_frames(mk_job *job, mk_pool *pool, const mk_clip *clip, bool curved, mk_times *times)
{
    double rate = fmin(mk_clip_rate(clip), 1000);
    rate *= curved ? ceil(curve_rate / rate) : 1;
    double count = floor(clip->duration * rate);
    if (!mk_within_limit(job, MK_LIMIT_FRAMES, count))
        return false;
    for (uint32_t i = 1; i < count; i++)
        if (!MK_PUSH(job, pool, times, i / rate))
            return false;
    return true;
}

static void add_sample(mk_key_plan *sampling, double moment, double time)
{
    sampling->moments[sampling->count] = moment;
    sampling->times[sampling->count++] = (float)time;
}

bool mk_choose_key_times(mk_job *job, mk_pool *pool, const mk_clip *source, mk_key_plan *sampling)
{
    key_style style = style_of(source);
    mk_times keys = {0}, jumps = {0};
    if (!mk_clip_key_times(job, pool, source, &keys) || !MK_PUSH(job, pool, &keys, 0.0) ||
        !MK_PUSH(job, pool, &keys, source->duration) ||
        (style.sloped && (!add_frames(job, pool, source, style.curved, &keys) ||
                          !mk_clip_jump_times(job, pool, source, &jumps))))
        return false;
    mk_times_tidy(&keys);
    size_t capacity = (size_t)keys.count + jumps.count;
    *sampling = (mk_key_plan){.moments = MK_NEW(job, pool, double, capacity),
                              .times = MK_NEW(job, pool, float, capacity),
                              .stepped = !style.sloped};
    if (!sampling->moments || !sampling->times)
        return false;
    for (uint32_t k = 0, jump = 0; k < keys.count; k++) {
        double time = keys.items[k], nudge = 2e-6 * fmax(time, 1);
        while (jump < jumps.count && jumps.items[jump] < time - nudge)
            jump++;
        bool jumps_here = k > 0 && jump < jumps.count && jumps.items[jump] < time + nudge;
        if (jumps_here) {
            add_sample(sampling, time - nudge, time);
            jump++;
        }
        add_sample(sampling, jumps_here ? time + nudge : time, time);
    }
    return true;
}

static uint32_t read_channel(const mk_transform *transform, mk_channel channel, float value[4])
{
    mk_quat q = transform->rotation;
    mk_vec3 v = channel == MK_CHANNEL_TRANSLATION ? transform->translation : transform->scale;
    const float rotation[4] = {q.x, q.y, q.z, q.w}, vector[4] = {v.x, v.y, v.z, 0};
    memcpy(value, channel == MK_CHANNEL_ROTATION ? rotation : vector, sizeof rotation);
    return channel == MK_CHANNEL_ROTATION ? 4 : 3;
}

// But for the rounding of a few matrix products.
static bool channel_equal(const mk_transform *a, const mk_transform *b, mk_channel channel)
{
    if (channel == MK_CHANNEL_ROTATION)
        return mk_quat_angle_between(a->rotation, b->rotation) < 4e-6f;
    if (channel == MK_CHANNEL_SCALE)
        return mk_distance(a->scale, b->scale) <= 2e-5f * mk_length(a->scale);
    return mk_distance(a->translation, b->translation) <= 2e-5f * mk_length(a->translation);
}

static bool add_track(mk_job *job, mk_clip *clip, const mk_key_plan *sampling, mk_track track,
                      const mk_transform *samples)
{
    mk_curve *curve = &track.curve;
    float value[4];
    curve->width = read_channel(samples, track.channel, value);
    float *values = MK_NEW_RAW(job, &clip->shared.pool, float, (size_t)curve->key_count * curve->width);
    if (!values)
        return false;
    mk_quat previous = samples->rotation;
    for (uint32_t k = 0; k < curve->key_count; k++) {
        mk_transform sample = samples[k];
        if (mk_quat_dot(sample.rotation, previous) < 0)
            sample.rotation = mk_quat_scale(sample.rotation, -1);
        previous = sample.rotation;
        read_channel(&sample, track.channel, value);
        memcpy(values + (size_t)k * curve->width, value, curve->width * sizeof *value);
    }
    curve->values = values;
    curve->times = sampling->kept_times;
    curve->segment = sampling->stepped ? MK_SEGMENT_STEP : MK_SEGMENT_LINEAR;
    return MK_PUSH(job, &clip->shared.pool, &clip->tracks, track);
}

bool mk_add_sampled_tracks(mk_job *job, mk_clip *clip, mk_key_plan *sampling, uint32_t node,
                           const mk_transform *rest, const mk_transform *samples)
{
    if (!sampling->kept_times &&
        !(sampling->kept_times = MK_COPY(job, &clip->shared.pool, float, sampling->times, sampling->count)))
        return false;
    for (int channel = MK_CHANNEL_TRANSLATION; channel <= MK_CHANNEL_SCALE; channel++) {
        mk_track track = {.channel = (mk_channel)channel, .target = node, .curve.key_count = 1};
        for (uint32_t k = 1; k < sampling->count && track.curve.key_count == 1; k++)
            if (!channel_equal(samples, &samples[k], track.channel))
                track.curve.key_count = sampling->count;
        bool rests = track.curve.key_count == 1 && channel_equal(rest, samples, track.channel);
        if (!rests && !add_track(job, clip, sampling, track, samples))
            return false;
    }
    return true;
}

void mk_spread_peaks(const mk_key_plan *keys, float *values, float speed, bool loops)
{
    const float *times = keys->times;
    uint32_t last = keys->count - 1;
    for (int lap = 0; lap < (loops ? 2 : 1); lap++) {
        for (uint32_t k = 0; k < last; k++)
            values[k + 1] = fmaxf(values[k + 1], values[k] - speed * (times[k + 1] - times[k]));
        for (uint32_t k = last; k-- > 0;)
            values[k] = fmaxf(values[k], values[k + 1] - speed * (times[k + 1] - times[k]));
        if (loops)
            values[0] = values[last] = fmaxf(values[0], values[last]);
    }
}
