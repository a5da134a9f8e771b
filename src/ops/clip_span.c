#include "ops/clip_span.h"

#include "base/warning.h"
#include "eval/curve.h"
#include "eval/keys.h"

// In seconds. Programs round a take's ends and its keys differently.
#define SPAN_SLACK 1e-3

typedef struct span {
    double start, end;
} span;

static span include(span s, double start, double end)
{
    return (span){fmin(s.start, start), fmax(s.end, end)};
}

// From the first change of anything to the last; inside out if nothing changes.
static span motion_span(const mk_clip *clip)
{
    span motion = {INFINITY, -INFINITY};
    for (uint32_t i = 0; i < clip->tracks.count; i++) {
        const mk_curve *curve = &clip->tracks.items[i].curve;
        uint32_t first = 0, last = curve->key_count - 1;
        while (first < last && !mk_segment_moves(curve, first))
            first++;
        while (first < last && !mk_segment_moves(curve, last - 1))
            last--;
        if (first < last)
            motion = include(motion, curve->times[first], curve->times[last]);
    }
    for (uint32_t i = 0; i < clip->vertex_tracks.count; i++) {
        const mk_vertex_track *track = &clip->vertex_tracks.items[i];
        const mk_vertex_frames *frames = track->frames;
        if (frames->times && frames->frame_count > 1)
            motion = include(motion, frames->times[0] - track->time_offset,
                             frames->times[frames->frame_count - 1] - track->time_offset);
    }
    for (uint32_t i = 0; i < clip->visibility_tracks.count; i++) {
        const mk_visibility_track *track = &clip->visibility_tracks.items[i];
        if (track->switch_count > 0)
            motion = include(motion, track->switches[0], track->switches[track->switch_count - 1]);
    }
    return motion;
}

// Curves may share their times, so the copies are counted against the limit in `bytes`.
static bool delay_curve(mk_job *job, mk_clip *clip, mk_curve *curve, double delay, double *bytes)
{
    *bytes += (double)curve->key_count * sizeof(float);
    float *times = mk_within_limit(job, MK_LIMIT_INFLATED_BYTES, *bytes)
                       ? MK_NEW_RAW(job, &clip->shared.pool, float, curve->key_count)
                       : NULL;
    for (uint32_t key = 0; times && key < curve->key_count; key++)
        times[key] = (float)(curve->times[key] + delay);
    curve->times = times;
    return times != NULL;
}

static bool delay_clip(mk_job *job, mk_clip *clip, double delay, double *bytes)
{
    bool ok = true;
    for (uint32_t i = 0; ok && i < clip->tracks.count; i++)
        ok = delay_curve(job, clip, &clip->tracks.items[i].curve, delay, bytes);
    for (uint32_t i = 0; ok && i < clip->layers.count; i++)
        ok = delay_curve(job, clip, &clip->layers.items[i].weight_curve, delay, bytes);
    for (uint32_t i = 0; i < clip->vertex_tracks.count; i++)
        clip->vertex_tracks.items[i].time_offset -= delay;
    for (uint32_t i = 0; ok && i < clip->visibility_tracks.count; i++) {
        mk_visibility_track *track = &clip->visibility_tracks.items[i];
        double *switches = MK_NEW_RAW(job, &clip->shared.pool, double, track->switch_count);
        for (uint32_t s = 0; switches && s < track->switch_count; s++)
            switches[s] = track->switches[s] + delay;
        track->switches = switches;
        ok = switches != NULL;
    }
    clip->first_frame -= delay * clip->frame_rate;
    return ok;
}

static mk_clip *widened(mk_job *job, const mk_clip *clip, span motion, double *bytes)
{
    span keys = include(motion, mk_clip_first_key(clip), mk_clip_last_key(clip));
    // A stated span that misses every key is left over from other work, and would only add a pause.
    if (keys.start < clip->duration && keys.end > 0)
        keys = include(keys, 0, clip->duration);
    mk_clip *wide = mk_clip_derive(job, clip);
    if (wide && delay_clip(job, wide, -keys.start, bytes))
        wide->duration = keys.end - keys.start;
    return mk_clip_finished(job, wide);
}

bool mk_settle_clip_spans(mk_job *job, mk_scene *scene, bool widen)
{
    double bytes = 0;
    uint32_t cut_count = 0;
    const mk_clip *first_cut = NULL;
    for (uint32_t i = 0; i < scene->clips.count; i++) {
        const mk_clip *clip = scene->clips.items[i];
        span motion = motion_span(clip);
        if (motion.start > -SPAN_SLACK && motion.end < clip->duration + SPAN_SLACK)
            continue;
        if (widen && !mk_scene_replace_clip(scene, i, widened(job, clip, motion, &bytes)))
            return false;
        if (!widen && cut_count++ == 0)
            first_cut = clip;
    }
    if (first_cut) {
        span motion = motion_span(first_cut);
        mk_warn_in(
            job, "keys-outside-clip", first_cut->file,
            "clip '%s' runs from 0 to %.4g s, but its keys move from %.4g to %.4g s%s; what lies outside is "
            "not played, unless you add --all-keys",
            first_cut->name, first_cut->duration, motion.start, motion.end,
            cut_count > 1 ? ", and other clips are cut too" : "");
    }
    return !mk_job_failed(job);
}
