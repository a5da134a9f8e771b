// Shear becomes a chain of helpers that only turn and scale.
//
// A node's triangular matrix is a shear in each of up to three planes, times its scale. A shear in one plane
// is a turn, a stretch and another turn, all smooth in its amount, so animated shear resamples well. The
// chain is: a helper with the node's translation and rotation, one for each plane, and the node with its
// scale.
#include "eval/curve.h"
#include "ops/lower/steps.h"

#include <string.h>

enum {
    PLANES = 3
};

// Outermost first: axis `to` gains a share of axis `from`, by component `element` of the shear.
static const struct plane {
    unsigned to, from, element;
} planes[PLANES] = {{1, 2, 2}, {0, 2, 1}, {0, 1, 0}};

typedef struct sheared_node {
    mk_transform rest;
    bool shears[PLANES];
} sheared_node;

typedef struct unshearer {
    mk_lowerer *lowerer;
    uint32_t count;
    sheared_node *nodes; // these three by the old indices
    uint8_t *helpers;
    const uint32_t *map;
    // The signal: one channel of one link of one node's chain.
    const sheared_node *node;
    const mk_curve *scale, *shear;
    unsigned link;
    mk_channel channel;
} unshearer;

static mk_vec3 unit_axis(unsigned axis)
{
    return mk_v3(axis == 0 ? 1 : 0, axis == 1 ? 1 : 0, axis == 2 ? 1 : 0);
}

// Fills in a link for each plane in use, and last the node's own.
static void factorise(const sheared_node *node, mk_vec3 scale, mk_vec3 shear, mk_transform links[PLANES + 1])
{
    mk_quat owed = MK_QUAT_IDENTITY; // the second turn of the plane before
    mk_transform *link = links;
    for (unsigned i = 0; i < PLANES; i++) {
        if (!node->shears[i])
            continue;
        struct plane plane = planes[i];
        float divisor = mk_axis(scale, plane.from);
        double half = divisor != 0 ? mk_axis(shear, plane.element) / (2.0 * divisor) : 0;
        double lean = -mk_atan(half) / 2, mean = sqrt(1 + half * half);
        mk_vec3 normal = mk_cross(unit_axis(plane.to), unit_axis(plane.from));
        *link = mk_transform_identity();
        link->rotation = mk_quat_mul(owed, mk_quat_from_axis_angle(normal, (float)(lean + MK_PI / 4)));
        link->scale = mk_add_scaled(link->scale, unit_axis(plane.to), (float)(mean + half - 1));
        link->scale = mk_add_scaled(link->scale, unit_axis(plane.from), (float)(mean - half - 1));
        owed = mk_quat_from_axis_angle(normal, (float)(lean - MK_PI / 4));
        link++;
    }
    *link = (mk_transform){.rotation = owed, .scale = scale};
}

static void note_shear(sheared_node *node, const float *triples, uint32_t count)
{
    for (size_t key = 0; triples && key < count; key++)
        for (unsigned i = 0; i < PLANES; i++)
            node->shears[i] |= triples[key * 3 + planes[i].element] != 0;
}

static bool survey(unshearer *work)
{
    const mk_scene *scene = work->lowerer->scene;
    bool any = false;
    for (uint32_t i = 0; i < scene->clips.count; i++) {
        const mk_clip *clip = scene->clips.items[i];
        for (uint32_t k = 0; k < clip->tracks.count; k++) {
            const mk_track *track = &clip->tracks.items[k];
            if (track->channel != MK_CHANNEL_SHEAR)
                continue;
            note_shear(&work->nodes[track->target], track->curve.values, track->curve.key_count);
            note_shear(&work->nodes[track->target], track->curve.in_slopes, track->curve.key_count);
            note_shear(&work->nodes[track->target], track->curve.out_slopes, track->curve.key_count);
            any = true;
        }
    }
    for (uint32_t i = 0; i < work->count; i++) {
        sheared_node *node = &work->nodes[i];
        node->rest = scene->nodes.items[i].rest;
        note_shear(node, (const float[]){node->rest.shear.x, node->rest.shear.y, node->rest.shear.z}, 1);
        int used = node->shears[0] + node->shears[1] + node->shears[2];
        work->helpers[i] = (uint8_t)(used ? used + 1 : 0);
        any |= used > 0;
    }
    return any;
}

static void rebuild_node(unshearer *work, uint32_t index)
{
    const sheared_node *node = &work->nodes[index];
    mk_node *chain = &work->lowerer->scene->nodes.items[work->map[index] - work->helpers[index]];
    mk_transform links[PLANES + 1] = {0};
    factorise(node, node->rest.scale, node->rest.shear, links);
    chain[0].rest.translation = node->rest.translation;
    chain[0].rest.rotation = node->rest.rotation;
    for (unsigned i = 0; i < work->helpers[index]; i++)
        chain[i + 1].rest = links[i];
}

static mk_vec3 value_at(const mk_curve *curve, double time, mk_vec3 rest)
{
    float value[3] = {rest.x, rest.y, rest.z};
    if (curve)
        mk_curve_sample(curve, time, value);
    return mk_v3(value[0], value[1], value[2]);
}

static void sample_link(void *state, double time, float *value)
{
    const unshearer *work = state;
    mk_transform links[PLANES + 1] = {0};
    factorise(work->node, value_at(work->scale, time, work->node->rest.scale),
              value_at(work->shear, time, work->node->rest.shear), links);
    if (work->channel == MK_CHANNEL_ROTATION)
        memcpy(value, &links[work->link].rotation, sizeof(mk_quat));
    else
        memcpy(value, &links[work->link].scale, sizeof(mk_vec3));
}

static bool add_link_track(unshearer *work, mk_clip *clip, uint32_t target, mk_channel channel)
{
    mk_track inputs[2] = {{.curve = *(work->scale ? work->scale : work->shear)},
                          {.curve = *(work->shear ? work->shear : work->scale)}};
    bool turns = channel == MK_CHANNEL_ROTATION;
    mk_signal signal = {.sample = sample_link, .state = work, .width = turns ? 4 : 3, .is_rotation = turns};
    mk_curve curve;
    work->channel = channel;
    return mk_lower_resample(work->lowerer, clip, signal, inputs, 2, &curve) &&
           mk_lower_add_track(work->lowerer, clip, channel, target, 0, curve);
}

static bool animate_chain(unshearer *work, uint32_t index, const mk_clip *old, mk_clip *clip)
{
    uint32_t node = work->map[index], mover = node - work->helpers[index];
    for (int channel = MK_CHANNEL_TRANSLATION; channel <= MK_CHANNEL_SCALE; channel++) {
        const mk_curve *curve = mk_lower_find_curve(old, channel, node, 0);
        uint32_t target = channel == MK_CHANNEL_SCALE ? node : mover;
        if (curve && !mk_lower_add_track(work->lowerer, clip, channel, target, 0, *curve))
            return false;
    }
    work->node = &work->nodes[index];
    work->scale = mk_lower_find_curve(old, MK_CHANNEL_SCALE, node, 0);
    work->shear = mk_lower_find_curve(old, MK_CHANNEL_SHEAR, node, 0);
    for (uint32_t target = mover + 1; target <= node && (work->scale || work->shear); target++) {
        work->link = target - mover - 1;
        if (!add_link_track(work, clip, target, MK_CHANNEL_ROTATION) ||
            (target < node && !add_link_track(work, clip, target, MK_CHANNEL_SCALE)))
            return false;
    }
    return true;
}

static bool rebuild_clip(void *state, uint32_t index, const mk_clip *old, mk_clip *clip)
{
    (void)index;
    unshearer *work = state;
    clip->tracks.count = 0;
    for (uint32_t i = 0; i < old->tracks.count; i++)
        if (old->tracks.items[i].channel == MK_CHANNEL_MORPH)
            clip->tracks.items[clip->tracks.count++] = old->tracks.items[i];
    for (uint32_t i = 0; i < work->count; i++)
        if (!animate_chain(work, i, old, clip))
            return false;
    return true;
}

bool mk_lower_shear(mk_lowerer *lowerer)
{
    unshearer work = {.lowerer = lowerer, .count = lowerer->scene->nodes.count};
    work.nodes = MK_NEW(lowerer->job, lowerer->pool, sheared_node, work.count);
    work.helpers = MK_NEW(lowerer->job, lowerer->pool, uint8_t, work.count);
    if (!work.nodes || !work.helpers)
        return false;
    if (!survey(&work))
        return true;
    work.map = mk_lower_insert_helpers(lowerer, work.helpers, "shear");
    if (!work.map)
        return false;
    for (uint32_t i = 0; i < work.count; i++)
        if (work.helpers[i])
            rebuild_node(&work, i);
    return mk_lower_edit_clips(lowerer, rebuild_clip, &work);
}
