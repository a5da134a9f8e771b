#include "bake/spans.h"

// A little less than is promised, so that rounding cannot leave a time unmeasured.
static const double BLUR = 0.98 * MK_JUMP_BLUR;
static const double LONGEST_SPAN = 1.0 / 24;
static const double MOST_CUTS = 8192; // that a clip with few keys is given

void mk_keep_within_clip(mk_times *times, const mk_manifest_clip *clip)
{
    uint32_t kept = 0;
    for (uint32_t i = 0; i < times->count; i++) {
        double time = times->items[i] - clip->start;
        if (time >= -MK_JUMP_BLUR && time <= clip->duration + MK_JUMP_BLUR)
            times->items[kept++] = time;
    }
    times->count = kept;
}

bool mk_find_breakpoints(mk_job *job, mk_pool *pool, const mk_scene *scene, const mk_manifest_clip *clip,
                         mk_breakpoints *breakpoints)
{
    *breakpoints = (mk_breakpoints){0};
    if (clip->source_clip == MK_NONE)
        return true;
    const mk_clip *source = scene->clips.items[clip->source_clip];
    if (!mk_clip_key_times(job, pool, source, &breakpoints->keys) ||
        !MK_PUSH(job, pool, &breakpoints->keys, source->duration) ||
        !mk_clip_jump_times(job, pool, source, &breakpoints->jumps))
        return false;
    mk_keep_within_clip(&breakpoints->keys, clip);
    mk_keep_within_clip(&breakpoints->jumps, clip);
    return true;
}

// The first of the times that is later, or infinity.
static double next_after(const mk_times *times, double time)
{
    uint32_t low = 0, high = times->count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (times->items[middle] <= time)
            low = middle + 1;
        else
            high = middle;
    }
    return low < times->count ? times->items[low] : INFINITY;
}

bool mk_is_near_jump(const mk_breakpoints *breakpoints, double time, double reach)
{
    return next_after(&breakpoints->jumps, time - reach) < time + reach;
}

static bool cover(mk_job *job, mk_pool *pool, mk_span whole, const mk_breakpoints *breakpoints,
                  double longest, mk_spans *spans)
{
    // A key this near to a frame is on it.
    double slack = FLT_EPSILON * MK_MAX(whole.to, 1);
    for (double from = whole.from; from < whole.to;) {
        double jump = next_after(&breakpoints->jumps, from - BLUR + slack);
        if (jump - BLUR <= from + slack) {
            from = jump + BLUR;
            continue;
        }
        double to = MK_MIN(next_after(&breakpoints->keys, from + slack), jump - BLUR);
        to = to < whole.to - slack ? to : whole.to;
        uint32_t pieces = (uint32_t)MK_MAX(ceil((to - from) / longest - 0.01), 1);
        for (uint32_t i = 0; i < pieces; i++) {
            double length = (to - from) / pieces;
            mk_span span = {from + i * length, i + 1 == pieces ? to : from + (i + 1) * length};
            if (!MK_PUSH(job, pool, spans, span))
                return false;
        }
        from = to;
    }
    return true;
}

bool mk_list_spans(mk_job *job, mk_pool *pool, const mk_manifest_clip *clip,
                   const mk_breakpoints *breakpoints, mk_spans *spans)
{
    double longest = MK_MAX(LONGEST_SPAN, clip->duration / MOST_CUTS);
    for (uint32_t frame = 0; frame < clip->frame_count; frame++) {
        double time = mk_frame_time(clip, frame);
        bool alone = !breakpoints || clip->frame_count == 1 || clip->duration == 0 ||
                     mk_is_near_jump(breakpoints, time, MK_JUMP_BLUR);
        if (alone && !MK_PUSH(job, pool, spans, (mk_span){time, time}))
            return false;
        if (breakpoints && frame + 1 < clip->frame_count &&
            !cover(job, pool, (mk_span){time, mk_frame_time(clip, frame + 1)}, breakpoints, longest, spans))
            return false;
    }
    return true;
}

bool mk_list_span_times(mk_job *job, mk_pool *pool, const mk_manifest_clip *clip,
                        const mk_breakpoints *breakpoints, mk_times *times)
{
    mk_spans spans = {0};
    times->count = 0;
    if (!mk_list_spans(job, pool, clip, breakpoints, &spans) ||
        !MK_RESERVE(job, pool, times, 3 * (size_t)spans.count))
        return false;
    for (uint32_t i = 0; i < spans.count; i++) {
        times->items[times->count++] = spans.items[i].from;
        times->items[times->count++] = (spans.items[i].from + spans.items[i].to) / 2;
        times->items[times->count++] = spans.items[i].to;
    }
    mk_times_tidy(times);
    return true;
}
