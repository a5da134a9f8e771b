#include "bake/compare.h"

#include "bake/pairing.h"
#include "bake/spans.h"
#include "base/parallel.h"

#include <string.h>

enum {
    SIGNED_MOMENTS = 48 // a clip
};

typedef struct moment {
    double time;
    bool on_frame;
} moment;

typedef MK_ARRAY(moment) moments;

// Of one vertex and one of its suitors.
typedef struct pair_errors {
    float error, frame_error, chord;
} pair_errors;

typedef struct viewer {
    mk_sample_space *space;
    mk_surface truth;
    mk_vertex_buffers decoded;
    pair_errors *pairs;
    mk_box bounds, truth_bounds;
} viewer;

typedef struct comparer {
    mk_job *job;
    mk_pool *pool;
    const mk_baked *baked;
    const mk_baked_vertices *mesh;
    const mk_bake_plan *source;
    mk_slot_matches pairing;
    uint32_t clip;
    moments moments;
    viewer *viewers;
    uint32_t viewer_count;
} comparer;

// As often between frames as the manifest's error speaks for, and never at a jump.
static bool list_moments(comparer *c)
{
    const mk_manifest *manifest = &c->baked->manifest;
    const mk_manifest_clip *clip = &manifest->clips[c->clip];
    bool any_time = manifest->mode == MK_MODE_BONE || manifest->error_budget > 0;
    mk_landmarks landmarks;
    if (!mk_find_landmarks(c->job, c->pool, c->source->scene, clip, &landmarks))
        return false;
    c->moments.count = 0;
    bool ok = true;
    for (uint32_t frame = 0, parts = any_time ? 3 : 2; ok && frame < clip->frame_count; frame++) {
        double from = mk_frame_time(clip, frame);
        ok = MK_PUSH(c->job, c->pool, &c->moments, (moment){from, true});
        for (uint32_t part = 1; ok && frame + 1 < clip->frame_count && part < parts; part++) {
            double time = from + (mk_frame_time(clip, frame + 1) - from) * part / parts;
            ok = mk_is_near_jump(&landmarks, time, MK_JUMP_BLUR) ||
                 MK_PUSH(c->job, c->pool, &c->moments, (moment){time, false});
        }
    }
    for (uint32_t i = 0; ok && any_time && clip->frame_count > 1 && i < landmarks.keys.count; i++) {
        double time = landmarks.keys.items[i];
        ok = time <= 0 || time >= clip->duration || mk_is_near_jump(&landmarks, time, MK_JUMP_BLUR) ||
             MK_PUSH(c->job, c->pool, &c->moments, (moment){time, false});
    }
    return ok;
}

// Both in world space, root motion and all.
static void look(const comparer *c, viewer *view, double time, bool normals)
{
    const mk_manifest_clip *clip = &c->baked->manifest.clips[c->clip];
    mk_vertex_buffers out = {view->decoded.positions, normals ? view->decoded.normals : NULL, NULL};
    mk_decode(c->baked, c->mesh, c->clip, time, out);
    view->bounds = mk_box_union(view->bounds, mk_box_of_points(out.positions, c->mesh->count));
    mk_affine travel = mk_decode_root_motion(c->baked, c->clip, time);
    for (uint32_t v = 0; clip->root_motion && v < c->mesh->count; v++) {
        out.positions[v] = mk_affine_point(&travel, out.positions[v]);
        if (normals)
            out.normals[v] = mk_affine_vector(&travel, out.normals[v]);
    }
    mk_surface truth = {.position = view->truth.position};
    if (normals)
        truth.normal = view->truth.normal;
    mk_sample(view->space, clip->source_clip, clip->start + time, &truth);
}

static bool signatures_init(const comparer *c, uint32_t count, mk_signatures *signatures)
{
    *signatures = (mk_signatures){count, NULL, MK_NEW(c->job, c->pool, mk_vec3, count),
                                  MK_NEW(c->job, c->pool, mk_vec3, count)};
    return signatures->places && signatures->normals;
}

static void sign(mk_signatures *signatures, uint32_t i, mk_vec3 place, mk_vec3 normal, float share)
{
    signatures->places[i] = mk_lerp(signatures->places[i], place, share);
    signatures->normals[i] = mk_lerp(signatures->normals[i], normal, share);
}

static bool sign_clips(comparer *c, mk_signatures *ours, mk_signatures *theirs)
{
    viewer *view = &c->viewers[0];
    const mk_vec3 none = {0, 0, 0};
    bool normals = view->decoded.normals != NULL;
    double total = 0;
    for (uint32_t seen = 0; c->clip < c->baked->manifest.clip_count; c->clip++) {
        if (!list_moments(c) ||
            !mk_progress(c->job, "pairing vertices", (double)c->clip / c->baked->manifest.clip_count))
            return false;
        uint64_t count = MK_MIN(c->moments.count, SIGNED_MOMENTS);
        for (uint64_t i = 0; i < count; i++) {
            // Uneven weights, so that opposite motions do not cancel.
            double weight = 0.1 + fmod(0.618034 * ++seen, 1);
            total += weight;
            look(c, view, c->moments.items[i * c->moments.count / count].time, normals);
            for (uint32_t v = 0; v < ours->count; v++)
                sign(ours, v, view->decoded.positions[v], normals ? view->decoded.normals[v] : none,
                     (float)(weight / total));
            for (uint32_t s = 0; s < theirs->count; s++)
                sign(theirs, s, mk_planes_get(view->truth.position, s),
                     normals ? mk_planes_get(view->truth.normal, s) : none, (float)(weight / total));
        }
    }
    return true;
}

static bool pair_up(comparer *c)
{
    mk_signatures ours, theirs;
    mk_vec3 *our_first = MK_NEW(c->job, c->pool, mk_vec3, c->mesh->count);
    mk_vec3 *their_first = MK_NEW(c->job, c->pool, mk_vec3, c->source->slots.count);
    if (!our_first || !their_first || !signatures_init(c, c->mesh->count, &ours) ||
        !signatures_init(c, c->source->slots.count, &theirs) || !sign_clips(c, &ours, &theirs))
        return false;
    mk_affine travel = mk_decode_root_motion(c->baked, 0, 0);
    for (uint32_t v = 0; v < ours.count; v++)
        our_first[v] = mk_affine_point(&travel, c->mesh->positions[v]);
    for (uint32_t s = 0; s < theirs.count; s++)
        their_first[s] = mk_planes_get(c->source->first.position, s);
    ours.first = our_first;
    theirs.first = their_first;
    float size = mk_box_diagonal(mk_box_of_points(theirs.places, theirs.count));
    float reach = 2e-6f * (c->source->size + mk_length(their_first[0])) + 1e-9f;
    return mk_pair_vertices(c->job, c->pool, &ours, &theirs, reach, size, &c->pairing);
}

static bool compare_moment(void *argument, uint32_t item, uint32_t worker)
{
    const comparer *c = argument;
    viewer *view = &c->viewers[worker];
    moment now = c->moments.items[item];
    bool normals = now.on_frame && view->decoded.normals;
    look(c, view, now.time, normals);
    for (uint32_t v = 0; v < c->mesh->count; v++) {
        for (uint32_t i = c->pairing.starts[v]; i < c->pairing.starts[v + 1]; i++) {
            pair_errors *pair = &view->pairs[i];
            mk_vec3 truth = mk_planes_get(view->truth.position, c->pairing.suitors[i]);
            float error = mk_distance(view->decoded.positions[v], truth);
            error = error <= FLT_MAX ? error : INFINITY;
            view->truth_bounds = mk_box_include(view->truth_bounds, truth);
            pair->error = MK_MAX(pair->error, error);
            pair->frame_error = MK_MAX(pair->frame_error, now.on_frame ? error : 0);
            if (normals)
                pair->chord =
                    fmaxf(pair->chord, mk_distance(view->decoded.normals[v],
                                                   mk_planes_get(view->truth.normal, c->pairing.suitors[i])));
        }
    }
    return true;
}

// A vertex is as good as its best suitor.
static void judge_vertex(const comparer *c, uint32_t vertex, mk_comparison *result)
{
    pair_errors best = {INFINITY, INFINITY, 2};
    for (uint32_t i = c->pairing.starts[vertex]; i < c->pairing.starts[vertex + 1]; i++) {
        pair_errors worst = {0};
        for (uint32_t w = 0; w < c->viewer_count; w++) {
            const pair_errors *seen = &c->viewers[w].pairs[i];
            worst =
                (pair_errors){fmaxf(worst.error, seen->error), fmaxf(worst.frame_error, seen->frame_error),
                              fmaxf(worst.chord, seen->chord)};
        }
        best = (pair_errors){fminf(best.error, worst.error), fminf(best.frame_error, worst.frame_error),
                             fminf(best.chord, worst.chord)};
    }
    result->error = fmax(result->error, best.error);
    result->frame_error = fmax(result->frame_error, best.frame_error);
    result->normal_error = fmax(result->normal_error, 2 * asin(best.chord / 2.0) / MK_RADIANS_PER_DEGREE);
}

static bool compare_clip(comparer *c, mk_comparison *result)
{
    for (viewer *view = c->viewers; view < c->viewers + c->viewer_count; view++) {
        memset(view->pairs, 0, c->pairing.starts[c->mesh->count] * sizeof *view->pairs);
        view->bounds = view->truth_bounds = mk_box_empty();
    }
    if (!list_moments(c) || !mk_parallel_for(c->job, "comparing", c->moments.count, compare_moment, c))
        return false;
    for (uint32_t v = 0; v < c->mesh->count; v++)
        if (c->pairing.starts[v + 1] > c->pairing.starts[v])
            judge_vertex(c, v, result);
    mk_box stated = mk_affine_box(&c->baked->to_gltf, c->baked->manifest.clips[c->clip].bounds);
    for (const viewer *view = c->viewers; view < c->viewers + c->viewer_count; view++) {
        mk_box both = mk_box_union(stated, view->bounds), truth = view->truth_bounds;
        result->outside = fmax(result->outside,
                               fmaxf(mk_distance(both.min, stated.min), mk_distance(both.max, stated.max)));
        if (!mk_box_is_empty(truth))
            result->reach = fmax(result->reach, mk_length(mk_box_centre(truth)) + mk_box_diagonal(truth));
    }
    return true;
}

static bool viewer_init(const comparer *c, viewer *view)
{
    bool normals = mk_baked_has(c->baked, MK_BAKED_NORMAL);
    view->space = mk_sample_space_create(c->job, c->pool, c->source->sampler);
    view->decoded.positions = MK_NEW(c->job, c->pool, mk_vec3, c->mesh->count);
    view->decoded.normals = normals ? MK_NEW(c->job, c->pool, mk_vec3, c->mesh->count) : NULL;
    return !mk_job_failed(c->job) &&
           mk_surface_init(c->job, c->pool, &view->truth, c->source->slots.count, normals, false);
}

static bool compare(comparer *c, mk_comparison *clips, uint32_t *strays)
{
    c->viewers = MK_NEW(c->job, c->pool, viewer, c->viewer_count);
    bool ok = c->viewers != NULL;
    for (uint32_t w = 0; ok && w < c->viewer_count; w++)
        ok = viewer_init(c, &c->viewers[w]);
    if (!ok || !pair_up(c))
        return false;
    for (uint32_t v = 0; v < c->mesh->count; v++)
        *strays += c->pairing.starts[v + 1] == c->pairing.starts[v];
    for (uint32_t w = 0; w < c->viewer_count; w++)
        c->viewers[w].pairs = MK_NEW(c->job, c->pool, pair_errors, c->pairing.starts[c->mesh->count]);
    ok = !mk_job_failed(c->job);
    for (c->clip = 0; ok && c->clip < c->baked->manifest.clip_count; c->clip++)
        ok = compare_clip(c, &clips[c->clip]);
    return ok;
}

bool mk_compare_mesh(mk_job *job, const mk_baked *baked, const mk_baked_vertices *mesh,
                     const mk_bake_plan *source, mk_comparison *clips, uint32_t *strays)
{
    mk_pool pool = mk_pool_make(job);
    comparer c = {.job = job,
                  .pool = &pool,
                  .baked = baked,
                  .mesh = mesh,
                  .source = source,
                  .viewer_count = mk_worker_count(job, UINT32_MAX)};
    bool ok = compare(&c, clips, strays);
    mk_pool_free(&pool);
    return ok;
}
