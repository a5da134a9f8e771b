#include "ops/resample.h"

#include "eval/keys.h"

#include <stdlib.h>
#include <string.h>

// The middle, and the two places where a cubic strays furthest from its chord.
static const double probes[] = {0.5, 0.2113248654, 0.7886751346};
// The probes can miss the very worst point, so they are held to less than the promise.
static const double probe_share = 0.8;

typedef struct key_list {
    MK_ARRAY(float) times;
    MK_ARRAY(float) values;
} key_list;

typedef struct sampler {
    mk_job *job;
    mk_pool *scratch;
    const mk_signal *signal;
    size_t width;
    double tolerance;
    float *first, *second; // scratch values
} sampler;

// The least time between two keys: enough for floats, and for sampling, to tell them apart.
static double instant(double time)
{
    return 16 * FLT_EPSILON * MK_MAX(time, 1);
}

static bool is_instant(double from, double to)
{
    return to - from < 2.5 * instant(to);
}

static float *sample(const sampler *from, double time, float *value)
{
    from->signal->sample(from->signal->state, time, value);
    return value;
}

static mk_quat as_quat(const float *value)
{
    return (mk_quat){value[0], value[1], value[2], value[3]};
}

static float *value_of(const sampler *from, const key_list *keys, size_t key)
{
    return keys->values.items + key * from->width;
}

static bool equal_values(const sampler *from, const float *a, const float *b)
{
    for (size_t i = 0; i < from->width; i++)
        if (a[i] != b[i])
            return false;
    return true;
}

// No number of keys gets under the rounding of the values themselves.
static bool strays(const sampler *from, double value, double wanted)
{
    return fabs(value - wanted) > MK_MAX(from->tolerance, 4 * FLT_EPSILON * fabs(wanted));
}

// Whether `wanted` lies off the blend of `a` and `b`.
static bool off_line(const sampler *from, const float *a, const float *b, double share, const float *wanted)
{
    if (from->signal->is_rotation) {
        mk_quat blend = mk_quat_slerp(as_quat(a), as_quat(b), (float)share);
        return mk_quat_angle_between(blend, as_quat(wanted)) > from->tolerance;
    }
    for (size_t i = 0; i < from->width; i++)
        if (strays(from, a[i] + ((double)b[i] - a[i]) * share, wanted[i]))
            return true;
    return false;
}

// A time that is not after the last key's is skipped.
static bool add_key(const sampler *from, key_list *keys, double when)
{
    float time = (float)when;
    uint32_t count = keys->times.count;
    if (count > 0 && time <= keys->times.items[count - 1])
        return true;
    if (!mk_within_limit(from->job, MK_LIMIT_FRAMES, count) ||
        !mk_within_limit(from->job, MK_LIMIT_OUTPUT_BYTES, 4.0 * count * (double)from->width) ||
        !MK_PUSH(from->job, from->scratch, &keys->times, time) ||
        !MK_RESERVE(from->job, from->scratch, &keys->values, from->width))
        return false;
    keys->values.count += (uint32_t)from->width;
    float *value = sample(from, time, value_of(from, keys, count));
    // Not every player takes the short way round by itself.
    if (from->signal->is_rotation && count > 0 && mk_quat_dot(as_quat(value - 4), as_quat(value)) < 0)
        for (size_t i = 0; i < 4; i++)
            value[i] = -value[i];
    return true;
}

static int compare_times(const void *a, const void *b)
{
    double left = *(const double *)a, right = *(const double *)b;
    return (left > right) - (left < right);
}

// The ends, the keys behind the signal, and the far side of each jump.
static bool add_seeds(const sampler *from, key_list *seeds)
{
    mk_job *job = from->job;
    const mk_clip *timing = from->signal->timing;
    mk_times times = {0}, jumps = {0};
    if (!mk_clip_key_times(job, from->scratch, timing, &times) ||
        !mk_clip_jump_times(job, from->scratch, timing, &jumps) ||
        !MK_RESERVE(job, from->scratch, &times, 3 * (size_t)jumps.count + 2))
        return false;
    times.items[times.count++] = 0;
    times.items[times.count++] = timing->duration;
    for (uint32_t i = 0; i < jumps.count; i++) {
        double at = jumps.items[i];
        times.items[times.count++] = at;
        sample(from, at, from->first);
        for (int side = -1; side <= 1; side += 2) {
            double beside = at + side * instant(at);
            if (beside > 0 && beside < timing->duration &&
                !equal_values(from, from->first, sample(from, beside, from->second)))
                times.items[times.count++] = beside;
        }
    }
    qsort(times.items, times.count, sizeof *times.items, compare_times);
    for (uint32_t i = 0; i < times.count; i++)
        if (!add_key(from, seeds, times.items[i]))
            return false;
    return true;
}

static double find_tolerance(const sampler *from, const key_list *seeds)
{
    double unit = from->signal->is_rotation ? 1 : from->signal->unit;
    if (unit == 0)
        for (uint32_t i = 0; i < seeds->values.count; i++)
            unit = MK_MAX(unit, fabsf(seeds->values.items[i]));
    return MK_RESAMPLE_ERROR * probe_share * (unit > 0 ? unit : 1);
}

static bool line_fits(const sampler *from, double start, const float *start_value, double end)
{
    if (is_instant(start, end))
        return true;
    sample(from, end, from->first);
    if (from->signal->is_rotation && mk_is_near_half_turn(start_value, from->first))
        return false;
    for (size_t i = 0; i < MK_COUNT(probes); i++) {
        sample(from, start + (end - start) * probes[i], from->second);
        if (off_line(from, start_value, from->first, probes[i], from->second))
            return false;
    }
    return true;
}

// Adds keys after the last, up to one at `end`, halving each span until a line fits it.
static bool add_lines(const sampler *from, key_list *keys, float end)
{
    float pending[32] = {end};
    for (size_t count = 1; count > 0;) {
        uint32_t last = keys->times.count - 1;
        float start = keys->times.items[last], next = pending[count - 1];
        if (count < MK_COUNT(pending) && !line_fits(from, start, value_of(from, keys, last), next)) {
            pending[count++] = start + (next - start) / 2;
            continue;
        }
        if (!add_key(from, keys, next) ||
            (last % 4096 == 4095 &&
             !mk_progress(from->job, "resampling", next / from->signal->timing->duration)))
            return false;
        count--;
    }
    return true;
}

// The slopes at the ends of the cubic through four even samples of a span. False if it does not fit.
static bool fit_cubic(const sampler *from, const key_list *keys, uint32_t key, float *leaving,
                      float *arriving)
{
    double start = keys->times.items[key], span = keys->times.items[key + 1] - start;
    if (is_instant(start, start + span))
        return true;
    const float *a = value_of(from, keys, key), *d = value_of(from, keys, key + 1);
    const float *b = sample(from, start + span / 3, from->first);
    const float *c = sample(from, start + span * 2 / 3, from->second);
    for (size_t i = 0; i < from->width; i++) {
        leaving[i] = (float)((-11.0 * a[i] + 18.0 * b[i] - 9.0 * c[i] + 2.0 * d[i]) / (2 * span));
        arriving[i] = (float)((-2.0 * a[i] + 9.0 * b[i] - 18.0 * c[i] + 11.0 * d[i]) / (2 * span));
    }
    static const double checks[] = {0.12, 0.5, 0.88};
    for (size_t check = 0; check < MK_COUNT(checks); check++) {
        double t = checks[check], u = 1 - t;
        const float *wanted = sample(from, start + span * t, from->first);
        for (size_t i = 0; i < from->width; i++) {
            double value = a[i] + ((double)d[i] - a[i]) * t * t * (3 - 2 * t) +
                           span * t * u * (leaving[i] * u - arriving[i] * t);
            if (!isfinite((float)value) || strays(from, value, wanted[i]))
                return false;
        }
    }
    return true;
}

// Gives `curve` slopes if cubics between the seeds fit.
static bool try_cubics(const sampler *from, mk_pool *pool, const key_list *seeds, mk_curve *curve)
{
    float *in = MK_NEW(from->job, pool, float, seeds->values.count);
    float *out = MK_NEW(from->job, pool, float, seeds->values.count);
    bool fits = in && out;
    for (uint32_t key = 0; fits && key + 1 < seeds->times.count; key++)
        fits = fit_cubic(from, seeds, key, out + key * from->width, in + (key + 1) * from->width);
    if (!fits) {
        mk_free(pool, in);
        mk_free(pool, out);
        return false;
    }
    curve->segment = MK_SEGMENT_CUBIC;
    curve->in_slopes = in;
    curve->out_slopes = out;
    return true;
}

static bool only_jumps(const sampler *from, const key_list *keys)
{
    bool jumps = false;
    for (uint32_t key = 1; key < keys->times.count; key++) {
        if (equal_values(from, value_of(from, keys, key - 1), value_of(from, keys, key)))
            continue;
        if (!is_instant(keys->times.items[key - 1], keys->times.items[key]))
            return false;
        jumps = true;
    }
    return jumps;
}

// Removes the keys that change nothing.
static void drop_repeats(const sampler *from, key_list *keys, bool stepped)
{
    uint32_t kept = 1, count = keys->times.count;
    for (uint32_t key = 1; key < count; key++) {
        const float *value = value_of(from, keys, key);
        if (equal_values(from, value, value_of(from, keys, kept - 1)) &&
            (stepped || key + 1 == count || equal_values(from, value, value + from->width)))
            continue;
        keys->times.items[kept] = keys->times.items[key];
        memmove(value_of(from, keys, kept++), value, from->width * sizeof *value);
    }
    keys->times.count = kept;
}

static bool fit(sampler *from, mk_pool *pool, mk_curve *curve)
{
    key_list seeds = {0}, lines = {0};
    if (!add_seeds(from, &seeds) || !add_key(from, &lines, 0))
        return false;
    from->tolerance = find_tolerance(from, &seeds);
    for (uint32_t i = 1; i < seeds.times.count; i++)
        if (!add_lines(from, &lines, seeds.times.items[i]))
            return false;
    *curve = (mk_curve){.width = from->signal->width};
    const key_list *keys = &seeds;
    if (lines.times.count == seeds.times.count || !from->signal->allow_cubic || from->signal->is_rotation ||
        !try_cubics(from, pool, &seeds, curve)) {
        curve->segment = only_jumps(from, &lines) ? MK_SEGMENT_STEP : MK_SEGMENT_LINEAR;
        drop_repeats(from, &lines, curve->segment == MK_SEGMENT_STEP);
        keys = &lines;
    }
    curve->key_count = keys->times.count;
    curve->times = MK_COPY(from->job, pool, float, keys->times.items, curve->key_count);
    curve->values = MK_COPY(from->job, pool, float, keys->values.items, curve->key_count * from->width);
    return !mk_job_failed(from->job);
}

bool mk_resample(mk_job *job, mk_pool *pool, const mk_signal *signal, mk_curve *curve)
{
    mk_pool scratch = mk_pool_make(job);
    sampler from = {.job = job, .scratch = &scratch, .signal = signal, .width = signal->width};
    from.first = MK_NEW(job, &scratch, float, from.width);
    from.second = MK_NEW(job, &scratch, float, from.width);
    bool ok = from.first && from.second && fit(&from, pool, curve);
    mk_pool_free(&scratch);
    return ok;
}
