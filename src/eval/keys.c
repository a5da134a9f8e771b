#include "eval/keys.h"

#include "eval/curve.h"
#include "scene/scene.h"

#include <stdlib.h>

// Keys any sparser or denser than this are poses to blend between, not frames.
#define SLOWEST_RATE 9.5
#define FASTEST_RATE 241.0
#define DEFAULT_RATE 30.0

static int ascending(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

void mk_times_tidy(mk_times *times)
{
    if (times->count == 0)
        return;
    qsort(times->items, times->count, sizeof(double), ascending);
    uint32_t kept = 1;
    for (uint32_t i = 1; i < times->count; i++) {
        if (times->items[i] - times->items[kept - 1] > mk_time_slack(times->items[i]))
            times->items[kept++] = times->items[i];
    }
    times->count = kept;
}

typedef enum wanted_times {
    KEYS,
    JUMPS,
    BEZIER_QUARTERS,
} wanted_times;

typedef struct collector {
    mk_job *job;
    mk_pool *pool;
    mk_times *times;
    double duration;
    wanted_times wanted;
} collector;

static bool collect_time(const collector *c, double time)
{
    if (time < -mk_time_slack(0) || time > c->duration + mk_time_slack(time))
        return true;
    // Most tracks repeat each other's times, so tidying first usually spares the growth.
    if (c->times->count == c->times->capacity && c->times->count >= 1024) {
        mk_times_tidy(c->times);
        if (!MK_RESERVE(c->job, c->pool, c->times, c->times->count))
            return false;
    }
    return MK_PUSH(c->job, c->pool, c->times, fmin(fmax(time, 0), c->duration));
}

static bool keys_differ(const mk_curve *curve, uint32_t a, uint32_t b)
{
    bool differ = false;
    for (size_t i = 0; i < curve->width; i++)
        differ |= curve->values[a * (size_t)curve->width + i] != curve->values[b * (size_t)curve->width + i];
    return differ;
}

static bool jumps_at(const mk_curve *curve, uint32_t key)
{
    if (key + 1 < curve->key_count && mk_curve_segment(curve, key) == MK_SEGMENT_STEP_NEXT &&
        keys_differ(curve, key, key + 1))
        return true;
    if (key == 0 || !keys_differ(curve, key - 1, key))
        return false;
    // Formats that forbid two keys at one time get a jump as two keys a few roundings apart.
    return mk_curve_segment(curve, key - 1) == MK_SEGMENT_STEP ||
           curve->times[key] - curve->times[key - 1] <= 5e-6f * fmaxf(curve->times[key], 1);
}

// Those at the key, or before the next one. Returns how many.
static uint32_t times_from_key(wanted_times wanted, const mk_curve *curve, uint32_t key, double times[3])
{
    times[0] = curve->times[key];
    if (wanted != BEZIER_QUARTERS)
        return wanted == KEYS || jumps_at(curve, key);
    if (!curve->out_weights || key + 1 == curve->key_count ||
        mk_curve_segment(curve, key) != MK_SEGMENT_CUBIC ||
        fabs(curve->out_weights[key] - 1.0 / 3) + fabs(curve->in_weights[key + 1] - 1.0 / 3) < 0.1)
        return 0;
    for (uint32_t i = 0; i < 3; i++)
        times[i] = mk_bezier_time(curve, key, (i + 1) / 4.0);
    return 3;
}

// Cycle 0 is the keys themselves; others are their repeats before and after.
static bool collect_cycle(const collector *c, const mk_curve *curve, double cycle)
{
    uint32_t last = curve->key_count - 1;
    double period = (double)curve->times[last] - curve->times[0];
    double start = curve->times[0] + cycle * period;
    mk_extrapolation_mode mode = cycle < 0 ? curve->before.mode : curve->after.mode;
    bool mirrored = mode == MK_EXTRAPOLATE_MIRROR && fmod(cycle, 2) != 0;
    if (cycle != 0 && mode == MK_EXTRAPOLATE_REPEAT && keys_differ(curve, 0, last) &&
        !collect_time(c, cycle < 0 ? start + period : start))
        return false;
    for (uint32_t key = 0; key <= last; key++) {
        double times[3];
        for (uint32_t i = 0, count = times_from_key(c->wanted, curve, key, times); i < count; i++) {
            double into = times[i] - curve->times[0];
            if (!collect_time(c, cycle == 0 ? times[i] : start + (mirrored ? period - into : into)))
                return false;
        }
    }
    return true;
}

static double cycles_allowed(mk_extrapolation rule)
{
    return rule.mode < MK_EXTRAPOLATE_REPEAT ? 0 : rule.repeats > 0 ? (double)rule.repeats : INFINITY;
}

static bool collect_curve(const collector *c, const mk_curve *curve)
{
    if (curve->key_count == 0)
        return true;
    double start = curve->times[0];
    double period = curve->times[curve->key_count - 1] - start;
    double first = period > 0 ? fmax(floor(-start / period) - 1, -cycles_allowed(curve->before)) : 0;
    double last = period > 0 ? fmin(ceil((c->duration - start) / period), cycles_allowed(curve->after)) : 0;
    if (last > first && !mk_within_limit(c->job, MK_LIMIT_FRAMES, (last - first) * curve->key_count))
        return false;
    for (uint64_t i = 0; (double)i <= last - first; i++) {
        if (!collect_cycle(c, curve, first + (double)i))
            return false;
    }
    return true;
}

static bool collect_clip(const collector *c, const mk_clip *clip)
{
    bool done = true;
    for (uint32_t i = 0; done && i < clip->tracks.count; i++)
        done = collect_curve(c, &clip->tracks.items[i].curve);
    for (uint32_t i = 0; done && i < clip->layers.count; i++)
        done = collect_curve(c, &clip->layers.items[i].weight_curve);
    for (uint32_t i = 0; done && i < clip->vertex_tracks.count; i++) {
        const mk_vertex_track *track = &clip->vertex_tracks.items[i];
        const double *times = track->frames->times;
        for (uint32_t f = 0; done && times && f < track->frames->frame_count; f++) {
            if (c->wanted == KEYS || (f > 0 && times[f] == times[f - 1]))
                done = collect_time(c, times[f] - track->time_offset);
        }
    }
    for (uint32_t i = 0; done && i < clip->visibility_tracks.count; i++) {
        const mk_visibility_track *track = &clip->visibility_tracks.items[i];
        for (uint32_t s = 0; done && s < track->switch_count; s++)
            done = collect_time(c, track->switches[s]);
    }
    mk_times_tidy(c->times);
    return done;
}

bool mk_clip_key_times(mk_job *job, mk_pool *pool, const mk_clip *clip, mk_times *times)
{
    return collect_clip(&(collector){job, pool, times, clip->duration, KEYS}, clip);
}

bool mk_clip_jump_times(mk_job *job, mk_pool *pool, const mk_clip *clip, mk_times *times)
{
    return collect_clip(&(collector){job, pool, times, clip->duration, JUMPS}, clip);
}

bool mk_clip_bezier_times(mk_job *job, mk_pool *pool, const mk_clip *clip, mk_times *times)
{
    return collect_clip(&(collector){job, pool, times, clip->duration, BEZIER_QUARTERS}, clip);
}

// The keys of one track of either kind.
typedef struct key_list {
    uint32_t count;
    const float *floats;
    const double *doubles;
    double offset;
} key_list;

static uint32_t key_list_count(const mk_clip *clip)
{
    return clip->tracks.count + clip->vertex_tracks.count;
}

static key_list key_list_at(const mk_clip *clip, uint32_t index)
{
    if (index < clip->tracks.count)
        return (key_list){.count = clip->tracks.items[index].curve.key_count,
                          .floats = clip->tracks.items[index].curve.times};
    const mk_vertex_track *track = &clip->vertex_tracks.items[index - clip->tracks.count];
    return (key_list){track->frames->times ? track->frames->frame_count : 0, NULL, track->frames->times,
                      track->time_offset};
}

static double key_time(key_list keys, uint32_t key)
{
    return keys.floats ? keys.floats[key] : keys.doubles ? keys.doubles[key] - keys.offset : 0;
}

// A lone key is a constant, and says nothing of when the motion starts unless no track has more.
double mk_clip_first_key(const mk_clip *clip)
{
    double first_of[2] = {INFINITY, INFINITY};
    for (uint32_t i = 0; i < key_list_count(clip); i++) {
        key_list keys = key_list_at(clip, i);
        if (keys.count > 0)
            first_of[keys.count > 1] = fmin(first_of[keys.count > 1], key_time(keys, 0));
    }
    return isfinite(first_of[1]) ? first_of[1] : isfinite(first_of[0]) ? first_of[0] : 0;
}

double mk_clip_last_key(const mk_clip *clip)
{
    double last = -INFINITY;
    for (uint32_t i = 0; i < key_list_count(clip); i++) {
        key_list keys = key_list_at(clip, i);
        if (keys.count > 0)
            last = fmax(last, key_time(keys, keys.count - 1));
    }
    return isfinite(last) ? last : 0;
}

static double shortest_gap(const mk_clip *clip)
{
    double shortest = INFINITY;
    for (uint32_t i = 0; i < key_list_count(clip); i++) {
        key_list keys = key_list_at(clip, i);
        for (uint32_t k = 1; k < keys.count; k++) {
            double gap = key_time(keys, k) - key_time(keys, k - 1);
            shortest = gap > 0 && gap < shortest ? gap : shortest;
        }
    }
    return shortest;
}

// Exporters drop keys that change nothing, so the keys need only lie on one grid.
static bool keys_lie_on_grid(const mk_clip *clip, double origin, double rate)
{
    for (uint32_t i = 0; i < key_list_count(clip); i++) {
        key_list keys = key_list_at(clip, i);
        for (uint32_t k = 0; keys.count > 1 && k < keys.count; k++) {
            double frame = (key_time(keys, k) - origin) * rate;
            if (fabs(frame - round(frame)) > 0.04)
                return false;
        }
    }
    return true;
}

double mk_clip_rate(const mk_clip *clip)
{
    if (clip->frame_rate > 0)
        return clip->frame_rate;
    double rough = 1 / shortest_gap(clip);
    if (rough < SLOWEST_RATE || rough > FASTEST_RATE)
        return DEFAULT_RATE;
    double first = mk_clip_first_key(clip);
    double span = mk_clip_last_key(clip) - first;
    double measured = round(span * rough) / span;
    const double candidates[] = {round(rough), round(measured), round(rough) / 1.001, round(rough) - 1,
                                 measured};
    for (size_t i = 0; i < MK_COUNT(candidates); i++) {
        if (keys_lie_on_grid(clip, first, candidates[i]))
            return candidates[i];
    }
    return DEFAULT_RATE;
}

double mk_scene_clip_frame_rate(const mk_scene *scene, uint32_t clip)
{
    return clip < mk_scene_clip_count(scene) ? mk_clip_rate(scene->clips.items[clip]) : 0;
}
