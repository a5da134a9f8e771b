// Morphs as glTF has them: one shape each, and one set of keys for all those of an instance.
#include "base/text.h"
#include "eval/curve.h"
#include "eval/pose.h"
#include "ops/lower/steps.h"

#include <string.h>

typedef struct splitter {
    mk_lowerer *lowerer;
    uint32_t *
        *firsts; // for each mesh, where each morph's shapes begin among the new morphs; NULL if unchanged
    // The signal: one shape's share of one morph.
    const mk_morph *morph;
    const mk_shape *shape;
    const mk_curve *weight;
} splitter;

static float share_of(const mk_morph *morph, const mk_shape *shape, float weight)
{
    mk_shape_mix mix = mk_morph_mix(morph, weight);
    return (mix.shapes[0] == shape ? mix.weights[0] : 0) + (mix.shapes[1] == shape ? mix.weights[1] : 0);
}

static bool is_plain(const mk_morph *morph)
{
    return morph->shape_count == 1 && morph->shapes->at_weight == 1;
}

static bool find_firsts(splitter *split, uint32_t index)
{
    const mk_mesh *mesh = split->lowerer->scene->meshes.items[index];
    bool plain = true;
    for (uint32_t i = 0; i < mesh->morph_count; i++)
        plain &= is_plain(&mesh->morphs[i]);
    if (plain)
        return true;
    uint32_t *firsts =
        MK_NEW(split->lowerer->job, split->lowerer->pool, uint32_t, (size_t)mesh->morph_count + 1);
    for (uint32_t i = 0; firsts && i < mesh->morph_count; i++)
        firsts[i + 1] = firsts[i] + mesh->morphs[i].shape_count;
    split->firsts[index] = firsts;
    return firsts != NULL;
}

static void sample_share(void *state, double time, float *value)
{
    const splitter *split = state;
    float weight;
    mk_curve_sample(split->weight, time, &weight);
    *value = share_of(split->morph, split->shape, weight);
}

static bool split_track(splitter *split, const mk_track *track, uint32_t first, mk_clip *clip)
{
    split->morph = &mk_instance_mesh(split->lowerer->scene, track->target)->morphs[track->element];
    split->weight = &track->curve;
    mk_signal signal = {.sample = sample_share, .state = split, .width = 1, .unit = 1};
    for (uint32_t i = 0; i < split->morph->shape_count; i++) {
        mk_curve curve = track->curve;
        split->shape = &split->morph->shapes[i];
        if ((!is_plain(split->morph) && !mk_lower_resample(split->lowerer, clip, signal, track, 1, &curve)) ||
            !mk_lower_add_track(split->lowerer, clip, MK_CHANNEL_MORPH, track->target, first + i, curve))
            return false;
    }
    return true;
}

static bool split_tracks(void *state, uint32_t index, const mk_clip *old, mk_clip *clip)
{
    (void)index;
    splitter *split = state;
    const mk_instance *instances = split->lowerer->scene->instances.items;
    clip->tracks.count = 0;
    for (uint32_t i = 0; i < old->tracks.count; i++) {
        const mk_track *track = &old->tracks.items[i];
        const uint32_t *firsts =
            track->channel == MK_CHANNEL_MORPH ? split->firsts[instances[track->target].mesh] : NULL;
        if (!(firsts ? split_track(split, track, firsts[track->element], clip)
                     : MK_PUSH(split->lowerer->job, &clip->shared.pool, &clip->tracks, *track)))
            return false;
    }
    return true;
}

static bool split_weights(splitter *split, mk_instance *instance)
{
    mk_scene *scene = split->lowerer->scene;
    const mk_mesh *mesh = scene->meshes.items[instance->mesh];
    const uint32_t *firsts = split->firsts[instance->mesh];
    if (!firsts || !instance->morph_weights)
        return true;
    float *weights = MK_NEW(split->lowerer->job, &scene->pool, float, firsts[mesh->morph_count]);
    for (uint32_t i = 0; weights && i < mesh->morph_count; i++)
        for (uint32_t k = 0; k < mesh->morphs[i].shape_count; k++)
            weights[firsts[i] + k] =
                share_of(&mesh->morphs[i], &mesh->morphs[i].shapes[k], instance->morph_weights[i]);
    instance->morph_weights = weights;
    return weights != NULL;
}

// The last shape keeps the morph's name, and the others add their percentage.
static bool split_morph(mk_job *job, mk_pool *pool, const mk_morph *morph, mk_morph *plain)
{
    mk_shape *shapes = MK_NEW(job, pool, mk_shape, morph->shape_count);
    for (uint32_t i = 0; shapes && i < morph->shape_count; i++) {
        const mk_shape *shape = &morph->shapes[i];
        const char *name = i + 1 == morph->shape_count
                               ? morph->name
                               : mk_format(job, pool, "%s_%g", morph->name, shape->at_weight * 100.0);
        shapes[i] = *shape;
        shapes[i].at_weight = 1;
        plain[i] = (mk_morph){name, share_of(morph, shape, morph->weight), &shapes[i], 1};
    }
    return !mk_job_failed(job);
}

static bool split_mesh(splitter *split, uint32_t index)
{
    mk_job *job = split->lowerer->job;
    const mk_mesh *old = split->lowerer->scene->meshes.items[index];
    const uint32_t *firsts = split->firsts[index];
    mk_mesh *mesh = mk_mesh_derive(job, old);
    if (!mesh)
        return false;
    mesh->morph_count = firsts[old->morph_count];
    mesh->morphs = MK_NEW(job, &mesh->shared.pool, mk_morph, mesh->morph_count);
    bool ok = mesh->morphs != NULL;
    for (uint32_t i = 0; ok && i < old->morph_count; i++)
        ok = split_morph(job, &mesh->shared.pool, &old->morphs[i], mesh->morphs + firsts[i]);
    ok = ok && mk_mesh_finish(job, mesh);
    return mk_scene_replace_mesh(split->lowerer->scene, index, mesh) && ok;
}

bool mk_lower_in_betweens(mk_lowerer *lowerer)
{
    mk_scene *scene = lowerer->scene;
    splitter split = {.lowerer = lowerer,
                      .firsts = MK_NEW(lowerer->job, lowerer->pool, uint32_t *, scene->meshes.count)};
    bool ok = split.firsts != NULL, any = false;
    for (uint32_t i = 0; ok && i < scene->meshes.count; i++) {
        ok = find_firsts(&split, i);
        any |= split.firsts[i] != NULL;
    }
    if (!ok || !any)
        return ok;
    ok = mk_lower_edit_clips(lowerer, split_tracks, &split);
    for (uint32_t i = 0; ok && i < scene->instances.count; i++)
        ok = split_weights(&split, &scene->instances.items[i]);
    for (uint32_t i = 0; ok && i < scene->meshes.count; i++)
        ok = !split.firsts[i] || split_mesh(&split, i);
    return ok;
}

typedef struct track_run {
    mk_track *tracks;
    uint32_t count;
} track_run;

static void sample_run(void *state, double time, float *value)
{
    const track_run *run = state;
    for (uint32_t i = 0; i < run->count; i++)
        mk_curve_sample(&run->tracks[i].curve, time, &value[i]);
}

static bool share_keys(track_run run)
{
    const mk_curve *first = &run.tracks->curve;
    for (uint32_t i = 1; i < run.count; i++) {
        const mk_curve *curve = &run.tracks[i].curve;
        if (curve->segment != first->segment || curve->key_count != first->key_count ||
            memcmp(curve->times, first->times, first->key_count * sizeof(float)) != 0)
            return false;
    }
    return true;
}

static const float *column_of(mk_job *job, mk_pool *pool, const mk_curve *wide, const float *rows,
                              uint32_t column)
{
    float *values = rows ? MK_NEW_RAW(job, pool, float, wide->key_count) : NULL;
    for (size_t key = 0; values && key < wide->key_count; key++)
        values[key] = rows[key * wide->width + column];
    return values;
}

static bool align_run(mk_lowerer *lowerer, mk_clip *clip, track_run run)
{
    mk_signal signal = {.sample = sample_run, .state = &run, .width = run.count, .unit = 1};
    mk_curve wide;
    if (!mk_lower_resample(lowerer, clip, signal, run.tracks, run.count, &wide))
        return false;
    mk_pool *pool = &clip->shared.pool;
    for (uint32_t i = 0; i < run.count; i++) {
        mk_curve *curve = &run.tracks[i].curve;
        *curve = wide;
        curve->width = 1;
        curve->values = column_of(lowerer->job, pool, &wide, wide.values, i);
        curve->in_slopes = column_of(lowerer->job, pool, &wide, wide.in_slopes, i);
        curve->out_slopes = column_of(lowerer->job, pool, &wide, wide.out_slopes, i);
    }
    mk_free(pool, wide.values);
    return !mk_job_failed(lowerer->job);
}

static bool align_clip(void *state, uint32_t index, const mk_clip *old, mk_clip *clip)
{
    (void)index;
    (void)old;
    mk_track *tracks = clip->tracks.items;
    for (uint32_t first = 0, end = 0; first < clip->tracks.count; first = end) {
        while (end < clip->tracks.count && tracks[end].channel == tracks[first].channel &&
               tracks[end].target == tracks[first].target)
            end++;
        track_run run = {tracks + first, end - first};
        if (!share_keys(run) && !align_run(state, clip, run))
            return false;
    }
    return true;
}

bool mk_lower_morph_keys(mk_lowerer *lowerer)
{
    return mk_lower_edit_clips(lowerer, align_clip, lowerer);
}
