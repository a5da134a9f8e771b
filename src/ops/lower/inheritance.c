// Scale inheritance becomes the plain matrix product.
//
// A uniform scale commutes with rotation, so under one a child needs at most a constant factor. Otherwise the
// parent is split into a helper that moves and turns, and below it the node itself, which only scales. The
// child hangs from the helper, and the scale that it should inherit is multiplied into its own translation
// and scale. Nothing is divided by an animated scale, so one that reaches zero stays exact.
#include "eval/curve.h"
#include "ops/lower/steps.h"

// A vector that a clip may animate.
typedef struct quantity {
    const mk_curve *curve; // NULL: it stays at `rest`
    mk_vec3 rest;
} quantity;

typedef struct node_plan {
    mk_node old;
    bool varies, uneven; // of its own scale, in any clip
    bool uneven_factor;
    bool on_helper;     // of its parent
    float compensation; // its factor, if it is not on a helper
    // In the clip at hand: what its scale is multiplied by, and the product.
    quantity factor, scale;
} node_plan;

typedef struct flattener {
    mk_lowerer *lowerer;
    uint32_t count;
    node_plan *plans; // these three by the old indices
    uint8_t *helpers;
    const uint32_t *map;
    bool has_shear; // inherited scale does not act on it, so no scale can be left to the matrix product
} flattener;

static bool are_even(const float *triples, uint32_t count)
{
    for (const float *v = triples; triples && v < triples + (size_t)count * 3; v += 3)
        if (fabsf(v[0] - v[1]) + fabsf(v[0] - v[2]) > 1e-5f * fabsf(v[0]))
            return false;
    return true;
}

static void survey_scales(flattener *flat)
{
    const mk_scene *scene = flat->lowerer->scene;
    for (uint32_t i = 0; i < flat->count; i++) {
        mk_vec3 scale = scene->nodes.items[i].rest.scale;
        flat->plans[i] = (node_plan){.old = scene->nodes.items[i],
                                     .uneven = !are_even((const float[]){scale.x, scale.y, scale.z}, 1),
                                     .compensation = 1};
        flat->has_shear |= !mk_equal(scene->nodes.items[i].rest.shear, mk_v3(0, 0, 0));
    }
    for (uint32_t i = 0; i < scene->clips.count; i++) {
        const mk_clip *clip = scene->clips.items[i];
        for (uint32_t k = 0; k < clip->tracks.count; k++) {
            flat->has_shear |= clip->tracks.items[k].channel == MK_CHANNEL_SHEAR;
            if (clip->tracks.items[k].channel != MK_CHANNEL_SCALE)
                continue;
            const mk_curve *curve = &clip->tracks.items[k].curve;
            node_plan *plan = &flat->plans[clip->tracks.items[k].target];
            plan->varies |= !mk_lower_curve_holds(curve, &plan->old.rest.scale);
            plan->uneven |= !are_even(curve->values, curve->key_count) ||
                            !are_even(curve->in_slopes, curve->key_count) ||
                            !are_even(curve->out_slopes, curve->key_count);
        }
    }
}

static void plan_node(flattener *flat, node_plan *plan)
{
    if (plan->old.parent == MK_NONE || plan->old.inheritance == MK_INHERIT_MATRIX)
        return;
    const node_plan *parent = &flat->plans[plan->old.parent];
    bool even = !flat->has_shear && !parent->uneven && !parent->uneven_factor;
    bool along = plan->old.inheritance == MK_INHERIT_ALONG_OWN_AXES;
    if (along && even)
        return;
    if (!along && even && !parent->varies && fabsf(parent->old.rest.scale.x) > 1e-12f) {
        plan->compensation = 1 / parent->old.rest.scale.x;
        return;
    }
    plan->on_helper = true;
    plan->uneven_factor = along || parent->uneven_factor;
    flat->helpers[plan->old.parent] = 1;
}

static void sample_product(void *state, double time, float *value)
{
    const mk_track *pair = state;
    float other[3];
    mk_curve_sample(&pair[0].curve, time, value);
    mk_curve_sample(&pair[1].curve, time, other);
    for (int i = 0; i < 3; i++)
        value[i] *= other[i];
}

static const float *scaled(mk_job *job, mk_pool *pool, const float *triples, uint32_t count, mk_vec3 factor)
{
    float *out = triples ? MK_NEW_RAW(job, pool, float, (size_t)count * 3) : NULL;
    for (size_t i = 0; out && i < (size_t)count * 3; i++)
        out[i] = triples[i] * mk_axis(factor, i % 3);
    return out;
}

// `clip` may be NULL if neither has a curve. A failure is left in the job.
static quantity multiply(mk_lowerer *lowerer, mk_clip *clip, quantity a, quantity b)
{
    quantity product = {a.curve ? a.curve : b.curve, mk_mul(a.rest, b.rest)};
    mk_vec3 constant = a.curve ? b.rest : a.rest;
    bool both = a.curve && b.curve;
    if (!product.curve || (!both && mk_equal(constant, mk_v3(1, 1, 1))))
        return product;
    mk_job *job = lowerer->job;
    mk_curve *curve = MK_COPY(job, lowerer->pool, mk_curve, product.curve, 1);
    if (curve && both) {
        mk_track pair[2] = {{.curve = *a.curve}, {.curve = *b.curve}};
        mk_lower_resample(lowerer, clip, (mk_signal){.sample = sample_product, .state = pair, .width = 3},
                          pair, 2, curve);
    } else if (curve && mk_lower_spend(lowerer, 36.0 * curve->key_count)) {
        curve->values = scaled(job, &clip->shared.pool, curve->values, curve->key_count, constant);
        curve->in_slopes = scaled(job, &clip->shared.pool, curve->in_slopes, curve->key_count, constant);
        curve->out_slopes = scaled(job, &clip->shared.pool, curve->out_slopes, curve->key_count, constant);
    }
    product.curve = mk_job_failed(job) ? NULL : curve;
    return product;
}

// Works out a node's scale and returns its translation. With no clips, that is at rest.
static quantity solve(flattener *flat, uint32_t node, const mk_clip *old, mk_clip *clip)
{
    node_plan *plan = &flat->plans[node];
    quantity translation = {NULL, plan->old.rest.translation}, scale = {NULL, plan->old.rest.scale};
    if (old) {
        translation.curve = mk_lower_find_curve(old, MK_CHANNEL_TRANSLATION, flat->map[node], 0);
        scale.curve = mk_lower_find_curve(old, MK_CHANNEL_SCALE, flat->map[node], 0);
    }
    plan->factor = (quantity){NULL, mk_scale(mk_v3(1, 1, 1), plan->compensation)};
    if (plan->on_helper) {
        const node_plan *parent = &flat->plans[plan->old.parent];
        plan->factor = plan->old.inheritance == MK_INHERIT_ALONG_OWN_AXES ? parent->scale : parent->factor;
        translation = multiply(flat->lowerer, clip, parent->scale, translation);
    }
    plan->scale = multiply(flat->lowerer, clip, plan->factor, scale);
    return translation;
}

static void rebuild_node(flattener *flat, uint32_t index)
{
    const node_plan *plan = &flat->plans[index];
    mk_node *node = &flat->lowerer->scene->nodes.items[flat->map[index]],
            *mover = node - flat->helpers[index];
    node->rest.translation = mk_v3(0, 0, 0);
    node->rest.rotation = MK_QUAT_IDENTITY;
    mover->rest.translation = solve(flat, index, NULL, NULL).rest;
    mover->rest.rotation = plan->old.rest.rotation;
    node->rest.scale = plan->scale.rest;
    node->inheritance = mover->inheritance = MK_INHERIT_MATRIX;
    if (plan->on_helper)
        mover->parent = flat->map[plan->old.parent] - 1;
}

static bool rebuild_clip(void *state, uint32_t index, const mk_clip *old, mk_clip *clip)
{
    (void)index;
    flattener *flat = state;
    mk_lowerer *lowerer = flat->lowerer;
    clip->tracks.count = 0;
    for (uint32_t i = 0; i < old->tracks.count; i++)
        if (old->tracks.items[i].channel > MK_CHANNEL_SCALE)
            clip->tracks.items[clip->tracks.count++] = old->tracks.items[i];
    for (uint32_t i = 0; i < flat->count && !mk_job_failed(lowerer->job); i++) {
        uint32_t node = flat->map[i], mover = node - flat->helpers[i];
        const mk_curve *translation = solve(flat, i, old, clip).curve, *scale = flat->plans[i].scale.curve;
        const mk_curve *rotation = mk_lower_find_curve(old, MK_CHANNEL_ROTATION, node, 0);
        if (translation)
            mk_lower_add_track(lowerer, clip, MK_CHANNEL_TRANSLATION, mover, 0, *translation);
        if (rotation)
            mk_lower_add_track(lowerer, clip, MK_CHANNEL_ROTATION, mover, 0, *rotation);
        if (scale)
            mk_lower_add_track(lowerer, clip, MK_CHANNEL_SCALE, node, 0, *scale);
    }
    return !mk_job_failed(lowerer->job);
}

bool mk_lower_inheritance(mk_lowerer *lowerer)
{
    flattener flat = {.lowerer = lowerer, .count = lowerer->scene->nodes.count};
    bool needed = false;
    for (uint32_t i = 0; i < flat.count; i++)
        needed |= lowerer->scene->nodes.items[i].inheritance != MK_INHERIT_MATRIX;
    if (!needed)
        return true;
    flat.plans = MK_NEW(lowerer->job, lowerer->pool, node_plan, flat.count);
    flat.helpers = MK_NEW(lowerer->job, lowerer->pool, uint8_t, flat.count);
    if (!flat.plans || !flat.helpers)
        return false;
    survey_scales(&flat);
    for (uint32_t i = 0; i < flat.count; i++)
        plan_node(&flat, &flat.plans[i]);
    flat.map = mk_lower_insert_helpers(lowerer, flat.helpers, "unscaled");
    if (!flat.map)
        return false;
    for (uint32_t i = 0; i < flat.count; i++)
        rebuild_node(&flat, i);
    return mk_lower_edit_clips(lowerer, rebuild_clip, &flat);
}
