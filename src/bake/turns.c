// Between two keys a curve is at most a cubic, which a few samples describe. A rotation is not: two Euler
// keys can hold a hundred turns, and samples a whole turn apart all show one pose. So the angle is read from
// the curves, where it does not wrap, and summed over a node's layers and its ancestors. A stretch in which
// any node may turn more than a right angle is halved until none does.
//
// A weighted Bezier is a cubic in its own parameter and not in time, so it is cut evenly in that.
#include "bake/turns.h"

#include "eval/curve.h"

static const double MOST_DEGREES = 90;
static const double SHORTEST = 64; // times a key's rounding
enum {
    CUBIC_PIECES = 4
};

// Degrees, for a node's curves; for a layer's weight, a plain number.
typedef struct swing {
    double change;  // along the whole way
    double largest; // from zero
} swing;

typedef struct turn_cutter {
    mk_job *job;
    mk_pool *pool;
    const mk_scene *scene;
    const mk_clip *source;
    double start; // of the baked clip, in the source
    swing *nodes;
    mk_times cuts;
} turn_cutter;

static double change_between(const float *a, const float *b, uint32_t width)
{
    double sum = 0;
    for (uint32_t i = 0; i < width; i++)
        sum += fabs((double)b[i] - a[i]);
    return sum;
}

// `from` and `to` are source times with no key between them.
static swing swing_of(const mk_curve *curve, double from, double to)
{
    static const float zeros[4] = {0};
    uint32_t pieces = curve->segments || curve->segment == MK_SEGMENT_CUBIC ? CUBIC_PIECES : 1;
    swing found = {0};
    float values[2][4];
    for (uint32_t i = 0; i <= pieces; i++) {
        mk_curve_sample(curve, from + (to - from) * i / pieces, values[i % 2]);
        found.change += i > 0 ? change_between(values[0], values[1], curve->width) : 0;
        found.largest = fmax(found.largest, change_between(zeros, values[i % 2], curve->width));
    }
    return found;
}

static bool is_angle(const mk_track *track)
{
    return track->channel == MK_CHANNEL_GIMBAL &&
           (track->element == MK_GIMBAL_ROTATION || track->element == MK_GIMBAL_PRE_ROTATION ||
            track->element == MK_GIMBAL_POST_ROTATION);
}

static void add_track_swings(const turn_cutter *c, double from, double to)
{
    const mk_clip *clip = c->source;
    memset(c->nodes, 0, c->scene->nodes.count * sizeof *c->nodes);
    for (uint32_t t = 0; t < clip->tracks.count; t++) {
        const mk_track *track = &clip->tracks.items[t];
        bool angle = is_angle(track);
        if (!angle && track->channel != MK_CHANNEL_ROTATION)
            continue;
        // A rotation is twice the arc that its quaternion travels.
        double degrees = angle ? 1 : 2 / MK_RADIANS_PER_DEGREE;
        const mk_gimbal *gimbal = angle ? &clip->gimbals.items[track->target] : NULL;
        swing own = swing_of(&track->curve, from, to),
              *node = &c->nodes[angle ? gimbal->node : track->target];
        node->change += degrees * own.change;
        node->largest += degrees * own.largest + (angle ? 2 * mk_length(gimbal->parts[track->element]) : 0);
    }
}

// No less than any node turns, in world space. A layer's weight scales its angles, and so turns them too.
static double most_degrees(const turn_cutter *c, double from, double to)
{
    swing weights = {.largest = 1};
    for (uint32_t i = 0; i < c->source->layers.count; i++) {
        const mk_layer *layer = &c->source->layers.items[i];
        swing own = layer->weight_curve.key_count > 0 ? swing_of(&layer->weight_curve, from, to)
                                                      : (swing){.largest = fabsf(layer->weight)};
        weights = (swing){weights.change + own.change, fmax(weights.largest, own.largest)};
    }
    add_track_swings(c, from, to);
    double most = 0;
    for (uint32_t i = 0; i < c->scene->nodes.count; i++) {
        uint32_t parent = c->scene->nodes.items[i].parent;
        swing *node = &c->nodes[i];
        node->change = node->change * weights.largest + node->largest * weights.change +
                       (parent == MK_NONE ? 0 : c->nodes[parent].change);
        most = fmax(most, node->change);
    }
    return most;
}

// In the baked clip's time.
static bool cut_stretch(turn_cutter *c, double from, double to)
{
    // Past either end of the source, its pose holds.
    double first = fmax(c->start + from, 0), last = fmin(c->start + to, c->source->duration);
    // Clear of the keys at both ends, where a curve may jump.
    double margin = 2 * mk_time_slack(fmax(last, 1));
    if (last - first < SHORTEST * margin || most_degrees(c, first + margin, last - margin) <= MOST_DEGREES)
        return true;
    double middle = (first + last) / 2 - c->start;
    return MK_PUSH(c->job, c->pool, &c->cuts, middle) &&
           mk_within_limit(c->job, MK_LIMIT_FRAMES, c->cuts.count) && cut_stretch(c, from, middle) &&
           cut_stretch(c, middle, to);
}

static bool cut(turn_cutter *c, const mk_manifest_clip *clip, mk_pool *pool, mk_times *keys)
{
    mk_times bends = {0};
    if (!c->nodes || !mk_clip_bezier_times(c->job, c->pool, c->source, &bends))
        return false;
    mk_keep_within_clip(&bends, clip);
    if (!MK_EXTEND(c->job, pool, keys, bends.items, bends.count))
        return false;
    mk_times_tidy(keys);
    for (uint32_t i = 0; i <= keys->count; i++)
        if (!cut_stretch(c, i > 0 ? keys->items[i - 1] : 0,
                         i < keys->count ? keys->items[i] : clip->duration) ||
            !mk_progress(c->job, "following the turns", (double)i / (keys->count + 1)))
            return false;
    if (!MK_EXTEND(c->job, pool, keys, c->cuts.items, c->cuts.count))
        return false;
    mk_times_tidy(keys);
    return true;
}

bool mk_cut_fast_motion(mk_job *job, mk_pool *pool, const mk_scene *scene, const mk_manifest_clip *clip,
                        mk_breakpoints *breakpoints)
{
    if (clip->source_clip == MK_NONE)
        return true;
    mk_pool scratch = mk_pool_make(job);
    turn_cutter c = {.job = job,
                     .pool = &scratch,
                     .scene = scene,
                     .source = scene->clips.items[clip->source_clip],
                     .start = clip->start,
                     .nodes = MK_NEW(job, &scratch, swing, scene->nodes.count)};
    bool ok = cut(&c, clip, pool, &breakpoints->keys);
    mk_pool_free(&scratch);
    return ok;
}
