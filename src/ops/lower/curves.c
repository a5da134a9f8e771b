// Gimbals, layers and general curves become plain tracks.
//
// The evaluator itself does the sampling, on a scene of one node that stands in for each animated node in
// turn. A morph's weight is played as that node's X.
#include "eval/curve.h"
#include "eval/pose.h"
#include "ops/lower/steps.h"

#include <stdlib.h>
#include <string.h>

// A track, or a gimbal, under the node or morph that it drives.
typedef struct driver {
    uint32_t target;
    uint32_t morph; // MK_NONE for a node
    uint32_t index; // of a track, or of a gimbal counted on from the tracks
} driver;

typedef struct stand_in {
    mk_lowerer *lowerer;
    const float *lengths; // for each node, the model's size in the units of its translation
    mk_scene scene;
    mk_node node;
    mk_clip clip;
    const mk_clip *clips[1];
    mk_gimbal gimbal;
    mk_pose pose;
    mk_channel channel; // being sampled
} stand_in;

static float model_size(mk_lowerer *lowerer, const mk_pose *pose)
{
    const mk_scene *scene = pose->scene;
    mk_box meshes = mk_box_empty(), nodes = mk_box_empty();
    for (uint32_t i = 0; i < scene->instances.count; i++) {
        mk_affine *palette = MK_NEW_RAW(lowerer->job, lowerer->pool, mk_affine, mk_palette_size(scene, i));
        if (!palette)
            return 0;
        mk_pose_palette(pose, i, palette);
        meshes = mk_box_union(meshes, mk_affine_box(palette, mk_instance_mesh(scene, i)->bounds));
        mk_free(lowerer->pool, palette);
    }
    for (uint32_t i = 0; i < scene->nodes.count; i++)
        nodes = mk_box_include(nodes, pose->worlds[i].translation);
    return mk_box_diagonal(mk_box_is_empty(meshes) ? nodes : meshes);
}

// Where a length cannot be told, it is 0, and the curve's own values set the scale.
static const float *find_lengths(mk_lowerer *lowerer)
{
    const mk_scene *scene = lowerer->source;
    float *lengths = MK_NEW(lowerer->job, lowerer->pool, float, scene->nodes.count);
    mk_pose pose;
    if (!lengths || !mk_pose_init(lowerer->job, lowerer->pool, &pose, scene))
        return NULL;
    float size = model_size(lowerer, &pose);
    for (uint32_t i = 0; i < scene->nodes.count; i++) {
        uint32_t parent = scene->nodes.items[i].parent;
        mk_affine above = parent == MK_NONE ? MK_AFFINE_IDENTITY : pose.worlds[parent];
        float stretch = fmaxf(mk_length(above.x), fmaxf(mk_length(above.y), mk_length(above.z)));
        lengths[i] = stretch > 0 && isfinite(size / stretch) ? size / stretch : 0;
    }
    return mk_job_failed(lowerer->job) ? NULL : lengths;
}

// Whether a writer can take the track's keys as they are; if so, gives them.
static bool take_plain(const stand_in *actor, const mk_track *track, mk_curve *plain)
{
    const mk_curve *curve = &track->curve;
    const mk_clip *clip = &actor->clip;
    if (clip->layers.count > 1 || (clip->layers.count && clip->layers.items[0].mode != MK_LAYER_REPLACE) ||
        curve->key_count == 0 || curve->in_weights || curve->before.mode != MK_EXTRAPOLATE_HOLD ||
        curve->after.mode != MK_EXTRAPOLATE_HOLD || curve->times[0] < 0 ||
        curve->times[curve->key_count - 1] > (float)clip->duration)
        return false;
    mk_segment segment = mk_curve_segment(curve, 0);
    for (uint32_t key = 1; key < curve->key_count; key++)
        if (curve->times[key] <= curve->times[key - 1] || mk_curve_segment(curve, key - 1) != segment)
            return false;
    for (size_t key = 1; curve->width == 4 && segment == MK_SEGMENT_LINEAR && key < curve->key_count; key++)
        if (mk_is_near_half_turn(curve->values + 4 * (key - 1), curve->values + 4 * key))
            return false;
    *plain = *curve;
    plain->segment = segment;
    plain->segments = NULL;
    return segment == MK_SEGMENT_CUBIC ? actor->lowerer->can.cubic_keys : segment != MK_SEGMENT_STEP_NEXT;
}

// What one of a node's four channels drives.
static const void *part_of(const mk_transform *transform, mk_channel channel)
{
    const void *parts[] = {&transform->translation, &transform->rotation, &transform->scale,
                           &transform->shear};
    return parts[channel];
}

static void sample_stand_in(void *state, double time, float *value)
{
    stand_in *actor = state;
    mk_pose_sample_locals(&actor->pose, &actor->clip, time);
    mk_channel played = actor->channel == MK_CHANNEL_MORPH ? MK_CHANNEL_TRANSLATION : actor->channel;
    memcpy(value, part_of(actor->pose.locals, played), mk_channel_width(actor->channel) * sizeof *value);
}

static float unit_of(const stand_in *actor, uint32_t target)
{
    if (actor->channel == MK_CHANNEL_TRANSLATION)
        return actor->lengths[target];
    if (actor->channel == MK_CHANNEL_SHEAR)
        return mk_length(actor->node.rest.scale) / 2;
    return actor->channel == MK_CHANNEL_MORPH ? 1 : 0;
}

static bool lower_channel(stand_in *actor, driver owner, mk_channel channel, mk_clip *clip)
{
    bool is_morph = channel == MK_CHANNEL_MORPH, has_gimbal = actor->clip.gimbals.count > 0;
    mk_channel played = is_morph ? MK_CHANNEL_TRANSLATION : channel;
    const mk_track *tracks = actor->clip.tracks.items, *found = NULL;
    uint32_t count = 0;
    for (uint32_t i = 0; i < actor->clip.tracks.count; i++) {
        if (tracks[i].channel == played) {
            found = &tracks[i];
            count++;
        }
    }
    if (!found && !has_gimbal)
        return true;
    mk_curve curve;
    if (has_gimbal || count > 1 || found->curve.width != mk_channel_width(channel) ||
        !take_plain(actor, found, &curve)) {
        actor->channel = channel;
        mk_signal signal = {.sample = sample_stand_in,
                            .state = actor,
                            .width = mk_channel_width(channel),
                            .is_rotation = channel == MK_CHANNEL_ROTATION,
                            .unit = unit_of(actor, owner.target)};
        if (!mk_lower_resample(actor->lowerer, clip, signal, tracks, actor->clip.tracks.count, &curve))
            return false;
        if (mk_lower_curve_holds(&curve, part_of(&actor->node.rest, played)))
            return true;
    }
    return mk_lower_add_track(actor->lowerer, clip, channel, owner.target, is_morph ? owner.morph : 0, curve);
}

// `drivers` are all those of one node or morph.
static bool lower_owner(stand_in *actor, const mk_clip *old, const driver *drivers, uint32_t count,
                        mk_clip *clip)
{
    driver owner = drivers[0];
    bool is_morph = owner.morph != MK_NONE;
    const mk_scene *scene = actor->lowerer->source;
    actor->node.rest = is_morph ? mk_transform_identity() : scene->nodes.items[owner.target].rest;
    if (is_morph)
        actor->node.rest.translation.x = mk_lower_morph_weight(scene, owner.target, owner.morph);
    actor->clip.tracks.count = actor->clip.gimbals.count = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (drivers[i].index >= old->tracks.count) {
            actor->gimbal = old->gimbals.items[drivers[i].index - old->tracks.count];
            actor->gimbal.node = 0;
            actor->clip.gimbals.count = 1;
            continue;
        }
        mk_track track = old->tracks.items[drivers[i].index];
        track.target = 0;
        if (is_morph)
            track = (mk_track){MK_CHANNEL_TRANSLATION, 0, 0, MK_X, track.layer, track.curve};
        actor->clip.tracks.items[actor->clip.tracks.count++] = track;
    }
    if (is_morph)
        return lower_channel(actor, owner, MK_CHANNEL_MORPH, clip);
    for (int channel = MK_CHANNEL_TRANSLATION; channel <= MK_CHANNEL_SHEAR; channel++)
        if (!lower_channel(actor, owner, channel, clip))
            return false;
    return true;
}

static int compare_drivers(const void *a, const void *b)
{
    const driver *left = a, *right = b;
    if (left->target != right->target)
        return left->target < right->target ? -1 : 1;
    if (left->morph != right->morph)
        return left->morph < right->morph ? -1 : 1;
    return (left->index > right->index) - (left->index < right->index);
}

static void list_drivers(const mk_clip *clip, driver *drivers)
{
    uint32_t count = 0;
    for (; count < clip->tracks.count; count++) {
        const mk_track *track = &clip->tracks.items[count];
        uint32_t target =
            track->channel == MK_CHANNEL_GIMBAL ? clip->gimbals.items[track->target].node : track->target;
        drivers[count] =
            (driver){target, track->channel == MK_CHANNEL_MORPH ? track->element : MK_NONE, count};
    }
    for (uint32_t i = 0; i < clip->gimbals.count; i++, count++)
        drivers[count] = (driver){clip->gimbals.items[i].node, MK_NONE, count};
    qsort(drivers, count, sizeof *drivers, compare_drivers);
}

static bool lower_clip(void *state, uint32_t index, const mk_clip *old, mk_clip *clip)
{
    (void)index;
    stand_in *actor = state;
    mk_lowerer *lowerer = actor->lowerer;
    uint32_t count = old->tracks.count + old->gimbals.count;
    driver *drivers = MK_NEW_RAW(lowerer->job, lowerer->pool, driver, count);
    actor->clip.tracks.items = MK_NEW_RAW(lowerer->job, lowerer->pool, mk_track, count);
    if (!drivers || !actor->clip.tracks.items)
        return false;
    actor->clip.duration = old->duration;
    actor->clip.layers = old->layers;
    list_drivers(old, drivers);
    clip->tracks.count = 0;
    for (uint32_t first = 0, end = 0; first < count; first = end) {
        while (end < count && drivers[end].target == drivers[first].target &&
               drivers[end].morph == drivers[first].morph)
            end++;
        if (!lower_owner(actor, old, drivers + first, end - first, clip))
            return false;
    }
    clip->gimbals.count = clip->layers.count = 0;
    mk_free(lowerer->pool, drivers);
    mk_free(lowerer->pool, actor->clip.tracks.items);
    return true;
}

bool mk_lower_curves(mk_lowerer *lowerer)
{
    if (lowerer->scene->clips.count == 0)
        return true;
    stand_in actor = {
        .lowerer = lowerer,
        .lengths = find_lengths(lowerer),
        .scene = {.nodes = {&actor.node, 1, 1}, .clips = {actor.clips, 1, 1}},
        .node = {.name = "", .parent = MK_NONE, .rest = mk_transform_identity()},
        .clip = {.name = "", .gimbals = {&actor.gimbal, 1, 1}},
        .clips = {&actor.clip},
    };
    return actor.lengths && mk_pose_init(lowerer->job, lowerer->pool, &actor.pose, &actor.scene) &&
           mk_lower_edit_clips(lowerer, lower_clip, &actor);
}
