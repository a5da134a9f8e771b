#include "ops/lower/lower.h"

#include "base/text.h"
#include "eval/keys.h"
#include "ops/lower/steps.h"

#include <stdlib.h>
#include <string.h>

static const mk_abilities abilities[] = {
    [MK_LOWER_FOR_GLTF] = {.cubic_keys = true, .morphs = true, .visibility = true},
    [MK_LOWER_FOR_FBX] = {.cubic_keys = true,
                          .instance_offsets = true,
                          .loose_skins = true,
                          .morphs = true,
                          .derived_normals = true,
                          .in_betweens = true,
                          .separate_morph_keys = true,
                          .dual_quaternions = true,
                          .visibility = true},
    [MK_LOWER_FOR_XFILE] = {.shear = true, .instance_offsets = true, .loose_skins = true},
};

bool mk_lower_edit_clips(mk_lowerer *lowerer, mk_clip_edit *edit, void *state)
{
    mk_scene *scene = lowerer->scene;
    for (uint32_t i = 0; i < scene->clips.count; i++) {
        const mk_clip *old = scene->clips.items[i];
        mk_clip *clip = mk_clip_derive(lowerer->job, old);
        if (!clip || !edit(state, i, old, clip) || !mk_clip_finish(lowerer->job, clip)) {
            mk_clip_release(clip);
            return false;
        }
        if (!mk_scene_replace_clip(scene, i, clip) ||
            !mk_progress(lowerer->job, "resampling", (i + 1.0) / scene->clips.count))
            return false;
    }
    return true;
}

bool mk_lower_spend(mk_lowerer *lowerer, double bytes)
{
    lowerer->made_bytes += bytes;
    return mk_within_limit(lowerer->job, MK_LIMIT_INFLATED_BYTES, lowerer->made_bytes);
}

bool mk_lower_add_track(mk_lowerer *lowerer, mk_clip *clip, mk_channel channel, uint32_t target,
                        uint32_t element, mk_curve curve)
{
    mk_track track = {.channel = channel, .target = target, .element = element, .curve = curve};
    return mk_lower_spend(lowerer, sizeof track) &&
           MK_PUSH(lowerer->job, &clip->shared.pool, &clip->tracks, track);
}

static int compare_tracks(const void *a, const void *b)
{
    const mk_track *left = a, *right = b;
    if (left->channel != right->channel)
        return left->channel < right->channel ? -1 : 1;
    if (left->target != right->target)
        return left->target < right->target ? -1 : 1;
    return (left->element > right->element) - (left->element < right->element);
}

const mk_curve *mk_lower_find_curve(const mk_clip *clip, mk_channel channel, uint32_t target,
                                    uint32_t element)
{
    if (clip->tracks.count == 0)
        return NULL;
    mk_track wanted = {.channel = channel, .target = target, .element = element};
    const mk_track *found =
        bsearch(&wanted, clip->tracks.items, clip->tracks.count, sizeof wanted, compare_tracks);
    return found ? &found->curve : NULL;
}

bool mk_lower_resample(mk_lowerer *lowerer, mk_clip *clip, mk_signal signal, const mk_track *inputs,
                       uint32_t input_count, mk_curve *curve)
{
    mk_clip timing = {.name = clip->name, .duration = clip->duration, .layers = clip->layers};
    timing.tracks.items = (mk_track *)inputs;
    timing.tracks.count = input_count;
    signal.timing = &timing;
    signal.allow_cubic = lowerer->can.cubic_keys;
    return mk_resample(lowerer->job, &clip->shared.pool, &signal, curve) &&
           mk_lower_spend(lowerer, 4.0 * curve->key_count * (curve->width + 1));
}

bool mk_lower_curve_holds(const mk_curve *curve, const void *value)
{
    const float rounding = 8 * FLT_EPSILON;
    float held[4], largest = 0;
    memcpy(held, value, curve->width * sizeof *held);
    for (uint32_t i = 0; i < curve->width; i++)
        largest = MK_MAX(largest, fabsf(held[i]));
    if (curve->width == 4 && held[0] * curve->values[0] + held[1] * curve->values[1] +
                                     held[2] * curve->values[2] + held[3] * curve->values[3] <
                                 0)
        for (uint32_t i = 0; i < 4; i++) // the same rotation
            held[i] = -held[i];
    for (size_t i = 0; i < (size_t)curve->key_count * curve->width; i++)
        if (fabsf(curve->values[i] - held[i % curve->width]) > rounding * largest ||
            (curve->in_slopes && curve->in_slopes[i] != 0) ||
            (curve->out_slopes && curve->out_slopes[i] != 0))
            return false;
    return true;
}

static bool renumber_nodes(mk_lowerer *lowerer, const uint32_t *map)
{
    mk_job *job = lowerer->job;
    mk_scene *scene = lowerer->scene;
    for (uint32_t i = 0; i < scene->instances.count; i++)
        scene->instances.items[i].node = map[scene->instances.items[i].node];
    for (uint32_t i = 0; i < scene->skins.count; i++) {
        mk_skin *skin = &scene->skins.items[i];
        uint32_t *joints = MK_NEW_RAW(job, &scene->pool, uint32_t, skin->joint_count);
        if (!joints)
            return false;
        for (uint32_t joint = 0; joint < skin->joint_count; joint++)
            joints[joint] = map[skin->joints[joint]];
        skin->joints = joints;
    }
    for (uint32_t i = 0; i < scene->clips.count; i++) {
        mk_clip *clip = mk_clip_remap(job, scene->clips.items[i], map, NULL);
        if (!mk_scene_replace_clip(scene, i, clip) || !mk_clip_finish(job, clip))
            return false;
    }
    return true;
}

const uint32_t *mk_lower_insert_helpers(mk_lowerer *lowerer, const uint8_t *helpers, const char *role)
{
    mk_job *job = lowerer->job;
    mk_scene *scene = lowerer->scene;
    uint32_t count = scene->nodes.count;
    const mk_node *old = MK_COPY(job, lowerer->pool, mk_node, scene->nodes.items, count);
    uint32_t *map = MK_NEW_RAW(job, lowerer->pool, uint32_t, count);
    if (!old || !map)
        return NULL;
    scene->nodes.count = 0;
    for (uint32_t i = 0; i < count; i++) {
        mk_node node = old[i];
        node.parent = node.parent == MK_NONE ? MK_NONE : map[node.parent];
        for (unsigned k = 0; k < helpers[i]; k++) {
            mk_node helper = node;
            helper.name = mk_format(job, &scene->pool, "%s_%s%.0u", node.name, role, k);
            helper.rest = mk_transform_identity();
            node.parent = scene->nodes.count;
            if (!helper.name || !MK_PUSH(job, &scene->pool, &scene->nodes, helper))
                return NULL;
        }
        map[i] = scene->nodes.count;
        if (!MK_PUSH(job, &scene->pool, &scene->nodes, node))
            return NULL;
    }
    return renumber_nodes(lowerer, map) ? map : NULL;
}

// A bake samples at the rate of a clip's evenly spaced keys, so that is declared once they are moved.
static bool declare_rate(void *state, uint32_t index, const mk_clip *old, mk_clip *clip)
{
    const mk_lowerer *lowerer = state;
    double rate = mk_clip_rate(lowerer->source->clips.items[index]);
    if (mk_clip_rate(old) != rate)
        clip->frame_rate = rate;
    return true;
}

static bool run_steps(mk_lowerer *lowerer)
{
    mk_abilities can = lowerer->can;
    const struct {
        bool (*run)(mk_lowerer *lowerer);
        bool needed;
    } steps[] = {
        {mk_lower_curves, true},
        {mk_lower_morph_normals, can.morphs && !can.derived_normals},
        {mk_lower_deformers, can.morphs},
        {mk_lower_in_betweens, can.morphs && !can.in_betweens},
        {mk_lower_inheritance, true},
        {mk_lower_instances, true},
        {mk_lower_shear, !can.shear},
        {mk_lower_morph_keys, can.morphs && !can.separate_morph_keys},
        {mk_lower_visibility, can.visibility},
    };
    for (size_t i = 0; i < MK_COUNT(steps); i++)
        if (steps[i].needed && !steps[i].run(lowerer))
            return false;
    return mk_lower_edit_clips(lowerer, declare_rate, lowerer);
}

mk_scene *mk_lower(mk_job *job, const mk_scene *scene, mk_lowering lowering)
{
    mk_pool pool = mk_pool_make(job);
    mk_scene *source = mk_without_effects(job, scene, abilities[lowering]);
    mk_lowerer lowerer = {
        job, &pool, abilities[lowering], source, source ? mk_scene_clone(job, source) : NULL, 0};
    bool ok = lowerer.scene && run_steps(&lowerer);
    mk_scene_destroy(source);
    mk_pool_free(&pool);
    return mk_scene_if(ok, lowerer.scene);
}
