#include "scene/clip.h"

#include "base/text.h"

#include <stdlib.h>
#include <string.h>

mk_transform mk_gimbal_reduce(const mk_gimbal *gimbal)
{
    const mk_vec3 *parts = gimbal->parts;
    mk_quat pre = mk_quat_from_euler(parts[MK_GIMBAL_PRE_ROTATION], MK_XYZ);
    mk_quat post = mk_quat_conjugate(mk_quat_from_euler(parts[MK_GIMBAL_POST_ROTATION], MK_XYZ));
    mk_quat own = mk_quat_from_euler(parts[MK_GIMBAL_ROTATION], gimbal->order);
    mk_quat rotation = mk_quat_normalise(mk_quat_mul(pre, mk_quat_mul(own, post)));

    // The translation is wherever the origin ends up.
    mk_vec3 origin =
        mk_sub(parts[MK_GIMBAL_SCALE_PIVOT], mk_mul(parts[MK_GIMBAL_SCALE], parts[MK_GIMBAL_SCALE_PIVOT]));
    origin = mk_add(origin, parts[MK_GIMBAL_SCALE_OFFSET]);
    origin = mk_rotate(rotation, mk_sub(origin, parts[MK_GIMBAL_ROTATION_PIVOT]));
    origin = mk_add(origin, mk_add(parts[MK_GIMBAL_ROTATION_PIVOT], parts[MK_GIMBAL_ROTATION_OFFSET]));
    return (mk_transform){.translation = mk_add(origin, parts[MK_GIMBAL_TRANSLATION]),
                          .rotation = rotation,
                          .scale = parts[MK_GIMBAL_SCALE]};
}

mk_clip *mk_clip_begin(mk_job *job, const char *name)
{
    mk_clip *clip = mk_shared_create(job, sizeof *clip);
    if (clip && (clip->name = mk_name_copy(job, &clip->shared.pool, name)))
        return clip;
    mk_clip_release(clip);
    return NULL;
}

mk_clip *mk_clip_derive(mk_job *job, const mk_clip *clip)
{
    mk_clip *derived = mk_clip_begin(job, clip->name);
    if (!derived)
        return NULL;
    derived->file = clip->file;
    derived->duration = clip->duration;
    derived->frame_rate = clip->frame_rate;
    derived->first_frame = clip->first_frame;
    derived->loop = clip->loop;
    mk_pool *pool = &derived->shared.pool;
    if (mk_shared_borrow(job, &derived->shared, &clip->shared) &&
        MK_EXTEND(job, pool, &derived->tracks, clip->tracks.items, clip->tracks.count) &&
        MK_EXTEND(job, pool, &derived->gimbals, clip->gimbals.items, clip->gimbals.count) &&
        MK_EXTEND(job, pool, &derived->layers, clip->layers.items, clip->layers.count) &&
        MK_EXTEND(job, pool, &derived->vertex_tracks, clip->vertex_tracks.items, clip->vertex_tracks.count) &&
        MK_EXTEND(job, pool, &derived->visibility_tracks, clip->visibility_tracks.items,
                  clip->visibility_tracks.count))
        return derived;
    mk_clip_release(derived);
    return NULL;
}

bool mk_clip_set_file(mk_job *job, mk_clip *clip, const char *path)
{
    return clip->file || !path || (clip->file = mk_format(job, &clip->shared.pool, "%s", path));
}

bool mk_clip_add_vertex_track(mk_job *job, mk_clip *clip, mk_vertex_track track)
{
    return mk_shared_borrow(job, &clip->shared, &track.frames->shared) &&
           MK_PUSH(job, &clip->shared.pool, &clip->vertex_tracks, track);
}

static bool all_finite(const float *values, size_t count)
{
    bool finite = true;
    for (size_t i = 0; values && i < count; i++)
        finite &= isfinite(values[i]) != 0;
    return finite;
}

const char *mk_curve_fault(const mk_curve *curve)
{
    size_t floats = (size_t)curve->key_count * curve->width;
    if (curve->key_count == 0)
        return "it has no keys";
    for (uint32_t k = 0; k < curve->key_count; k++) {
        if (!isfinite(curve->times[k]) || (k > 0 && curve->times[k] < curve->times[k - 1]))
            return "its key times are not ascending numbers";
    }
    if (!all_finite(curve->values, floats))
        return "a key's value is not a number";
    if (!all_finite(curve->in_slopes, floats) || !all_finite(curve->out_slopes, floats) ||
        !all_finite(curve->in_weights, curve->key_count) || !all_finite(curve->out_weights, curve->key_count))
        return "a key's tangent is not a number";
    return NULL;
}

uint32_t mk_channel_width(mk_channel channel)
{
    return channel == MK_CHANNEL_MORPH ? 1 : channel == MK_CHANNEL_ROTATION ? 4 : 3;
}

static const char *track_fault(const mk_clip *clip, const mk_track *track)
{
    uint32_t width = mk_channel_width(track->channel);
    if ((uint32_t)track->component > width ||
        track->curve.width != (track->component == MK_WHOLE ? width : 1))
        return "its keys are the wrong width";
    if (track->layer >= MK_MAX(clip->layers.count, 1))
        return "its layer does not exist";
    if (track->channel == MK_CHANNEL_GIMBAL &&
        (track->target >= clip->gimbals.count || track->element >= MK_GIMBAL_PARTS))
        return "its gimbal does not exist";
    return mk_curve_fault(&track->curve);
}

static bool check_tables(mk_job *job, const mk_clip *clip)
{
    for (uint32_t i = 0; i < clip->tracks.count; i++) {
        const char *fault = track_fault(clip, &clip->tracks.items[i]);
        if (fault)
            return mk_bad_input(job, "clip '%s', track %u: %s", clip->name, i, fault);
    }
    for (uint32_t i = 0; i < clip->layers.count; i++) {
        const mk_layer *layer = &clip->layers.items[i];
        const mk_curve *curve = &layer->weight_curve;
        if (!isfinite(layer->weight) ||
            (curve->key_count > 0 && (curve->width != 1 || mk_curve_fault(curve))))
            return mk_bad_input(job, "clip '%s': the weight of layer %u is not a number", clip->name, i);
    }
    for (uint32_t i = 0; i < clip->gimbals.count; i++) {
        const mk_gimbal *gimbal = &clip->gimbals.items[i];
        bool valid = (unsigned)gimbal->order <= MK_ZYX;
        for (int part = 0; part < MK_GIMBAL_PARTS; part++)
            valid &= mk_is_finite(gimbal->parts[part]);
        if (!valid)
            return mk_bad_input(job, "clip '%s': the transform of node %u is not a number", clip->name,
                                gimbal->node);
    }
    return true;
}

typedef struct track_order {
    uint32_t keys[6];
} track_order;

static int compare_orders(const void *left, const void *right)
{
    const uint32_t *a = ((const track_order *)left)->keys;
    const uint32_t *b = ((const track_order *)right)->keys;
    for (int i = 0; i < 6; i++) {
        if (a[i] != b[i])
            return a[i] < b[i] ? -1 : 1;
    }
    return 0;
}

// Stable, so that of two tracks for one thing the later still wins.
static bool sort_tracks(mk_job *job, mk_clip *clip)
{
    uint32_t count = clip->tracks.count;
    mk_pool scratch = mk_pool_make(job);
    track_order *orders = MK_NEW_RAW(job, &scratch, track_order, count);
    const mk_track *unsorted = MK_COPY(job, &scratch, mk_track, clip->tracks.items, count);
    bool done = orders && unsorted;
    for (uint32_t i = 0; done && i < count; i++) {
        const mk_track *track = &unsorted[i];
        orders[i] =
            (track_order){{track->layer, track->channel, track->target, track->element, track->component, i}};
    }
    if (done)
        qsort(orders, count, sizeof *orders, compare_orders);
    for (uint32_t i = 0; done && i < count; i++)
        clip->tracks.items[i] = unsorted[orders[i].keys[5]];
    mk_pool_free(&scratch);
    return done;
}

// Stable too, as the first of two for one instance wins.
static bool sort_vertex_tracks(mk_job *job, mk_clip *clip)
{
    uint32_t count = clip->vertex_tracks.count;
    if (count < 2)
        return true;
    mk_pool scratch = mk_pool_make(job);
    track_order *orders = MK_NEW_RAW(job, &scratch, track_order, count);
    const mk_vertex_track *unsorted =
        MK_COPY(job, &scratch, mk_vertex_track, clip->vertex_tracks.items, count);
    bool done = orders && unsorted;
    for (uint32_t i = 0; done && i < count; i++)
        orders[i] = (track_order){{unsorted[i].instance, i}};
    if (done)
        qsort(orders, count, sizeof *orders, compare_orders);
    for (uint32_t i = 0; done && i < count; i++)
        clip->vertex_tracks.items[i] = unsorted[orders[i].keys[1]];
    mk_pool_free(&scratch);
    return done;
}

bool mk_clip_finish(mk_job *job, mk_clip *clip)
{
    if (!(clip->duration >= 0 && clip->duration <= FLT_MAX))
        return mk_bad_input(job, "clip '%s' lasts %g seconds", clip->name, clip->duration);
    if (!(clip->frame_rate >= 0 && clip->frame_rate <= FLT_MAX) || !isfinite(clip->first_frame))
        return mk_bad_input(job, "clip '%s' has %g frames a second", clip->name, clip->frame_rate);
    return check_tables(job, clip) && sort_tracks(job, clip) && sort_vertex_tracks(job, clip);
}

mk_clip *mk_clip_finished(mk_job *job, mk_clip *clip)
{
    if (clip && !mk_job_failed(job) && mk_clip_finish(job, clip))
        return clip;
    mk_clip_release(clip);
    return NULL;
}

static uint32_t mapped(const uint32_t *map, uint32_t index)
{
    return map && index != MK_NONE ? map[index] : index;
}

mk_clip *mk_clip_remap(mk_job *job, const mk_clip *clip, const uint32_t *node_map,
                       const uint32_t *instance_map)
{
    mk_clip *out = mk_clip_derive(job, clip);
    uint32_t *gimbal_map = out ? MK_NEW(job, &out->shared.pool, uint32_t, clip->gimbals.count) : NULL;
    if (!gimbal_map) {
        mk_clip_release(out);
        return NULL;
    }
    out->gimbals.count = out->tracks.count = out->vertex_tracks.count = out->visibility_tracks.count = 0;
    for (uint32_t i = 0; i < clip->gimbals.count; i++) {
        mk_gimbal gimbal = clip->gimbals.items[i];
        gimbal.node = mapped(node_map, gimbal.node);
        gimbal_map[i] = gimbal.node == MK_NONE ? MK_NONE : out->gimbals.count;
        if (gimbal.node != MK_NONE)
            out->gimbals.items[out->gimbals.count++] = gimbal;
    }
    for (uint32_t i = 0; i < clip->tracks.count; i++) {
        mk_track track = clip->tracks.items[i];
        const uint32_t *map = track.channel == MK_CHANNEL_GIMBAL  ? gimbal_map
                              : track.channel == MK_CHANNEL_MORPH ? instance_map
                                                                  : node_map;
        track.target = mapped(map, track.target);
        if (track.target != MK_NONE)
            out->tracks.items[out->tracks.count++] = track;
    }
    for (uint32_t i = 0; i < clip->vertex_tracks.count; i++) {
        mk_vertex_track track = clip->vertex_tracks.items[i];
        track.instance = mapped(instance_map, track.instance);
        track.space_node = track.final ? mapped(node_map, track.space_node) : MK_NONE;
        if (track.instance != MK_NONE)
            out->vertex_tracks.items[out->vertex_tracks.count++] = track;
    }
    for (uint32_t i = 0; i < clip->visibility_tracks.count; i++) {
        mk_visibility_track track = clip->visibility_tracks.items[i];
        track.instance = mapped(instance_map, track.instance);
        if (track.instance != MK_NONE)
            out->visibility_tracks.items[out->visibility_tracks.count++] = track;
    }
    mk_free(&out->shared.pool, gimbal_map);
    return out;
}
