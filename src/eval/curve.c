#include "eval/curve.h"

// Key `key`'s floats in one of a curve's arrays; zeros if the array is absent.
static const float *at_key(const mk_curve *curve, const float *array, uint32_t key)
{
    static const float zeros[4] = {0};
    return array ? array + (size_t)key * curve->width : zeros;
}

static void copy_key(const mk_curve *curve, uint32_t key, float *value)
{
    const float *from = at_key(curve, curve->values, key);
    value[0] = from[0];
    if (curve->width >= 3)
        memcpy(value + 1, from + 1, 2 * sizeof *value);
    if (curve->width == 4)
        value[3] = from[3];
}

bool mk_segment_moves(const mk_curve *curve, uint32_t key)
{
    bool is_cubic = mk_curve_segment(curve, key) == MK_SEGMENT_CUBIC, moves = false;
    for (uint32_t i = 0; i < curve->width; i++)
        moves |= at_key(curve, curve->values, key)[i] != at_key(curve, curve->values, key + 1)[i] ||
                 (is_cubic && (at_key(curve, curve->out_slopes, key)[i] != 0 ||
                               at_key(curve, curve->in_slopes, key + 1)[i] != 0));
    return moves;
}

// The last key at or before `time`, or the first key.
static uint32_t key_before(const mk_curve *curve, double time)
{
    // Keys are mostly evenly spaced.
    uint32_t last = curve->key_count - 1;
    double guess = (time - curve->times[0]) * last / ((double)curve->times[last] - curve->times[0]);
    if (guess >= 0 && guess < last && curve->times[(uint32_t)guess] <= time &&
        time < curve->times[(uint32_t)guess + 1])
        return (uint32_t)guess;
    uint32_t low = 0;
    for (uint32_t count = curve->key_count; count > 1;) {
        uint32_t half = count / 2;
        low += curve->times[low + half] <= time ? half : 0;
        count -= half;
    }
    return low;
}

static double bezier(double a, double b, double c, double d, double s)
{
    double r = 1 - s;
    return r * r * (r * a + 3 * s * b) + s * s * (3 * r * c + s * d);
}

// The parameter at which a Bezier with these handles has covered `share` of its time. Time never runs
// backwards along it, so bisection always converges, even where a handle is flat.
static double parameter_at(double out_weight, double in_weight, double share)
{
    double low = 0;
    double high = 1;
    for (int step = 0; step < 32; step++) {
        double middle = (low + high) / 2;
        if (bezier(0, out_weight, 1 - in_weight, 1, middle) < share)
            low = middle;
        else
            high = middle;
    }
    return (low + high) / 2;
}

static double handle_weight(const float *weights, uint32_t key)
{
    bool plain = !weights || fabs(weights[key] - 1.0 / 3) < 1e-7;
    return plain ? 1.0 / 3 : fmin(fmax(weights[key], 0), 1);
}

double mk_bezier_time(const mk_curve *curve, uint32_t key, double parameter)
{
    double share = bezier(0, handle_weight(curve->out_weights, key),
                          1 - handle_weight(curve->in_weights, key + 1), 1, parameter);
    return curve->times[key] + share * ((double)curve->times[key + 1] - curve->times[key]);
}

static void sample_cubic(const mk_curve *curve, uint32_t key, double span, double share, float *value)
{
    double out_weight = handle_weight(curve->out_weights, key);
    double in_weight = handle_weight(curve->in_weights, key + 1);
    double s =
        out_weight == 1.0 / 3 && in_weight == 1.0 / 3 ? share : parameter_at(out_weight, in_weight, share);
    const float *from = at_key(curve, curve->values, key);
    const float *to = at_key(curve, curve->values, key + 1);
    const float *out_slope = at_key(curve, curve->out_slopes, key);
    const float *in_slope = at_key(curve, curve->in_slopes, key + 1);
    for (uint32_t i = 0; i < curve->width; i++)
        value[i] = (float)bezier(from[i], from[i] + out_slope[i] * span * out_weight,
                                 to[i] - in_slope[i] * span * in_weight, to[i], s);
}

static void sample_linear(const mk_curve *curve, uint32_t key, double share, float *value)
{
    const float *a = at_key(curve, curve->values, key);
    const float *b = at_key(curve, curve->values, key + 1);
    if (curve->width == 4) {
        mk_quat q =
            mk_quat_slerp((mk_quat){a[0], a[1], a[2], a[3]}, (mk_quat){b[0], b[1], b[2], b[3]}, (float)share);
        memcpy(value, &q, sizeof q);
        return;
    }
    for (uint32_t i = 0; i < curve->width; i++)
        value[i] = (float)(a[i] + ((double)b[i] - a[i]) * share);
}

static void sample_between_keys(const mk_curve *curve, double time, double slack, float *value)
{
    uint32_t key = key_before(curve, time + slack);
    mk_segment segment = mk_curve_segment(curve, key);
    double elapsed = time - curve->times[key];
    if (key + 1 == curve->key_count || elapsed <= slack || segment == MK_SEGMENT_STEP) {
        copy_key(curve, key, value);
        return;
    }
    double span = (double)curve->times[key + 1] - curve->times[key];
    if (segment == MK_SEGMENT_STEP_NEXT)
        copy_key(curve, key + 1, value);
    else if (segment == MK_SEGMENT_CUBIC)
        sample_cubic(curve, key, span, elapsed / span, value);
    else
        sample_linear(curve, key, elapsed / span, value);
}

// `beyond` is negative before the first key.
static void continue_slope(const mk_curve *curve, double beyond, float *value)
{
    uint32_t end = beyond < 0 ? 0 : curve->key_count - 1;
    uint32_t key = beyond < 0 ? 0 : end - 1;
    mk_segment segment = mk_curve_segment(curve, key);
    double span = (double)curve->times[key + 1] - curve->times[key];
    const float *from = at_key(curve, curve->values, key);
    const float *to = at_key(curve, curve->values, key + 1);
    const float *slopes = at_key(curve, beyond < 0 ? curve->out_slopes : curve->in_slopes, end);
    copy_key(curve, end, value);
    for (uint32_t i = 0; i < curve->width; i++) {
        if (segment == MK_SEGMENT_CUBIC)
            value[i] += (float)(slopes[i] * beyond);
        else if (segment == MK_SEGMENT_LINEAR && span > 0)
            value[i] += (float)(((double)to[i] - from[i]) / span * beyond);
    }
}

static void continue_cycles(const mk_curve *curve, mk_extrapolation rule, double beyond, double slack,
                            float *value)
{
    uint32_t last = curve->key_count - 1;
    double period = (double)curve->times[last] - curve->times[0];
    double distance = rule.repeats > 0 ? fmin(fabs(beyond), rule.repeats * period) : fabs(beyond);
    // A cycle owns its far end, so that the last one can hold it.
    double cycle = fmax(ceil((distance - slack) / period), 1);
    double into = fmin(fmax(distance - (cycle - 1) * period, 0), period);
    bool mirrored = rule.mode == MK_EXTRAPOLATE_MIRROR && fmod(cycle, 2) == 1;
    bool from_first_key = (beyond > 0) != mirrored;
    sample_between_keys(curve, from_first_key ? curve->times[0] + into : curve->times[last] - into, slack,
                        value);
    for (uint32_t i = 0; rule.mode == MK_EXTRAPOLATE_ACCUMULATE && i < curve->width; i++)
        value[i] +=
            (float)(copysign(cycle, beyond) * (at_key(curve, curve->values, last)[i] - curve->values[i]));
}

void mk_curve_sample(const mk_curve *curve, double time, float *value)
{
    double slack = mk_time_slack(time);
    double first = curve->times[0];
    double last = curve->times[curve->key_count - 1];
    double beyond = time < first - slack ? time - first : time > last + slack ? time - last : 0;
    mk_extrapolation rule = beyond < 0 ? curve->before : curve->after;
    if (beyond == 0 || rule.mode == MK_EXTRAPOLATE_HOLD || first == last)
        sample_between_keys(curve, time, slack, value);
    else if (rule.mode == MK_EXTRAPOLATE_SLOPE)
        continue_slope(curve, beyond, value);
    else
        continue_cycles(curve, rule, beyond, slack, value);

    if (curve->width == 4) {
        mk_quat q = mk_quat_normalise((mk_quat){value[0], value[1], value[2], value[3]});
        memcpy(value, &q, sizeof q);
    }
}
