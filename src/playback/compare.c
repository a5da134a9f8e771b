// The bake is decoded as an engine would play it, and the source is posed, at the same times: every frame,
// between frames and, where the manifest promises an error at any time, at the source's keys. A first pass
// over a few of those times gives each vertex and each slot a signature, from which slot_match.h finds the
// slots that a vertex may stand for. The second pass keeps the worst error of every such pair over a clip,
// and a vertex's error is that of its best pair.
#include "playback/compare.h"

#include "bake/kinds/kind.h"
#include "bake/spans.h"
#include "base/parallel.h"
#include "playback/slot_match.h"

#include <string.h>

enum {
    SIGNATURE_TIMES = 48 // a clip
};

typedef struct sample_time {
    double time;
    bool on_frame;
} sample_time;

typedef MK_ARRAY(sample_time) sample_times;

// Of one vertex and one of its candidates.
typedef struct pair_errors {
    float error, frame_error, chord;
} pair_errors;

typedef struct worker_state {
    mk_sample_space *space;
    mk_surface truth;
    mk_vertex_buffers decoded;
    pair_errors *pairs;
    mk_box bounds, truth_bounds;
} worker_state;

typedef struct comparer {
    mk_job *job;
    mk_pool *pool;
    const mk_baked *baked;
    const mk_baked_vertices *mesh;
    const mk_bake_plan *source;
    mk_slot_matches matches;
    uint32_t clip;
    sample_times times;
    worker_state *workers;
    uint32_t worker_count;
} comparer;

// As often between frames as the manifest's error speaks for, and never at a jump.
static bool list_times(comparer *c)
{
    const mk_manifest *manifest = &c->baked->manifest;
    const mk_manifest_clip *clip = &manifest->clips[c->clip];
    bool any_time = manifest->kind->bounds_any_time || manifest->error_budget > 0;
    mk_breakpoints breakpoints;
    if (!mk_find_breakpoints(c->job, c->pool, c->source->scene, clip, &breakpoints))
        return false;
    c->times.count = 0;
    bool ok = true;
    for (uint32_t frame = 0, parts = any_time ? 3 : 2; ok && frame < clip->frame_count; frame++) {
        double from = mk_frame_time(clip, frame);
        ok = MK_PUSH(c->job, c->pool, &c->times, (sample_time){from, true});
        for (uint32_t part = 1; ok && frame + 1 < clip->frame_count && part < parts; part++) {
            double time = from + (mk_frame_time(clip, frame + 1) - from) * part / parts;
            ok = mk_is_near_jump(&breakpoints, time, MK_JUMP_BLUR) ||
                 MK_PUSH(c->job, c->pool, &c->times, (sample_time){time, false});
        }
    }
    for (uint32_t i = 0; ok && any_time && clip->frame_count > 1 && i < breakpoints.keys.count; i++) {
        double time = breakpoints.keys.items[i];
        ok = time <= 0 || time >= clip->duration || mk_is_near_jump(&breakpoints, time, MK_JUMP_BLUR) ||
             MK_PUSH(c->job, c->pool, &c->times, (sample_time){time, false});
    }
    return ok;
}

// Both in world space, root motion and all.
static void decode_and_sample(const comparer *c, worker_state *state, double time, bool normals)
{
    const mk_manifest_clip *clip = &c->baked->manifest.clips[c->clip];
    mk_vertex_buffers out = {state->decoded.positions, normals ? state->decoded.normals : NULL, NULL};
    mk_decode(c->baked, c->mesh, c->clip, time, out);
    state->bounds = mk_box_union(state->bounds, mk_box_of_points(out.positions, c->mesh->count));
    mk_affine travel = mk_decode_root_motion(c->baked, c->clip, time);
    for (uint32_t v = 0; clip->root_motion && v < c->mesh->count; v++) {
        out.positions[v] = mk_affine_point(&travel, out.positions[v]);
        if (normals)
            out.normals[v] = mk_affine_vector(&travel, out.normals[v]);
    }
    mk_surface truth = {.position = state->truth.position};
    if (normals)
        truth.normal = state->truth.normal;
    mk_sample(state->space, clip->source_clip, clip->start + time, &truth);
}

static bool signatures_init(const comparer *c, uint32_t count, mk_signatures *signatures)
{
    *signatures = (mk_signatures){count, NULL, MK_NEW(c->job, c->pool, mk_vec3, count),
                                  MK_NEW(c->job, c->pool, mk_vec3, count)};
    return signatures->places && signatures->normals;
}

static void add_to_signature(mk_signatures *signatures, uint32_t i, mk_vec3 place, mk_vec3 normal,
                             float share)
{
    signatures->places[i] = mk_lerp(signatures->places[i], place, share);
    signatures->normals[i] = mk_lerp(signatures->normals[i], normal, share);
}

static bool find_signatures(comparer *c, mk_signatures *baked, mk_signatures *source)
{
    worker_state *state = &c->workers[0];
    const mk_vec3 none = {0, 0, 0};
    bool normals = state->decoded.normals != NULL;
    double total = 0;
    for (uint32_t seen = 0; c->clip < c->baked->manifest.clip_count; c->clip++) {
        if (!list_times(c) ||
            !mk_progress(c->job, "pairing vertices", (double)c->clip / c->baked->manifest.clip_count))
            return false;
        uint64_t count = MK_MIN(c->times.count, SIGNATURE_TIMES);
        for (uint64_t i = 0; i < count; i++) {
            // Uneven weights, so that opposite motions do not cancel.
            double weight = 0.1 + fmod(0.618034 * ++seen, 1);
            total += weight;
            decode_and_sample(c, state, c->times.items[i * c->times.count / count].time, normals);
            for (uint32_t v = 0; v < baked->count; v++)
                add_to_signature(baked, v, state->decoded.positions[v],
                                 normals ? state->decoded.normals[v] : none, (float)(weight / total));
            for (uint32_t s = 0; s < source->count; s++)
                add_to_signature(source, s, mk_planes_get(state->truth.position, s),
                                 normals ? mk_planes_get(state->truth.normal, s) : none,
                                 (float)(weight / total));
        }
    }
    return true;
}

static bool match_vertices(comparer *c)
{
    mk_signatures baked, source;
    mk_vec3 *baked_first = MK_NEW(c->job, c->pool, mk_vec3, c->mesh->count);
    mk_vec3 *source_first = MK_NEW(c->job, c->pool, mk_vec3, c->source->slots.count);
    if (!baked_first || !source_first || !signatures_init(c, c->mesh->count, &baked) ||
        !signatures_init(c, c->source->slots.count, &source) || !find_signatures(c, &baked, &source))
        return false;
    mk_affine travel = mk_decode_root_motion(c->baked, 0, 0);
    for (uint32_t v = 0; v < baked.count; v++)
        baked_first[v] = mk_affine_point(&travel, c->mesh->positions[v]);
    for (uint32_t s = 0; s < source.count; s++)
        source_first[s] = mk_planes_get(c->source->first.position, s);
    baked.first = baked_first;
    source.first = source_first;
    float size = mk_box_diagonal(mk_box_of_points(source.places, source.count));
    float reach = 2e-6f * (c->source->size + mk_length(source_first[0])) + 1e-9f;
    return mk_match_slots(c->job, c->pool, &baked, &source, reach, size, &c->matches);
}

static bool compare_at_time(void *argument, uint32_t item, uint32_t worker)
{
    const comparer *c = argument;
    worker_state *state = &c->workers[worker];
    sample_time now = c->times.items[item];
    bool normals = now.on_frame && state->decoded.normals;
    decode_and_sample(c, state, now.time, normals);
    for (uint32_t v = 0; v < c->mesh->count; v++) {
        for (uint32_t i = c->matches.starts[v]; i < c->matches.starts[v + 1]; i++) {
            pair_errors *pair = &state->pairs[i];
            mk_vec3 truth = mk_planes_get(state->truth.position, c->matches.candidates[i]);
            float error = mk_distance(state->decoded.positions[v], truth);
            error = error <= FLT_MAX ? error : INFINITY;
            state->truth_bounds = mk_box_include(state->truth_bounds, truth);
            pair->error = MK_MAX(pair->error, error);
            pair->frame_error = MK_MAX(pair->frame_error, now.on_frame ? error : 0);
            if (normals)
                pair->chord = fmaxf(
                    pair->chord, mk_distance(state->decoded.normals[v],
                                             mk_planes_get(state->truth.normal, c->matches.candidates[i])));
        }
    }
    return true;
}

// A vertex is as good as its best candidate.
static void add_vertex_errors(const comparer *c, uint32_t vertex, mk_comparison *result)
{
    pair_errors best = {INFINITY, INFINITY, 2};
    for (uint32_t i = c->matches.starts[vertex]; i < c->matches.starts[vertex + 1]; i++) {
        pair_errors worst = {0};
        for (uint32_t w = 0; w < c->worker_count; w++) {
            const pair_errors *seen = &c->workers[w].pairs[i];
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
    for (worker_state *state = c->workers; state < c->workers + c->worker_count; state++) {
        memset(state->pairs, 0, c->matches.starts[c->mesh->count] * sizeof *state->pairs);
        state->bounds = state->truth_bounds = mk_box_empty();
    }
    if (!list_times(c) || !mk_parallel_for(c->job, "comparing", c->times.count, compare_at_time, c))
        return false;
    for (uint32_t v = 0; v < c->mesh->count; v++)
        if (c->matches.starts[v + 1] > c->matches.starts[v])
            add_vertex_errors(c, v, result);
    mk_box stated = mk_affine_box(&c->baked->to_gltf, c->baked->manifest.clips[c->clip].bounds);
    for (const worker_state *state = c->workers; state < c->workers + c->worker_count; state++) {
        mk_box both = mk_box_union(stated, state->bounds), truth = state->truth_bounds;
        result->outside = fmax(result->outside,
                               fmaxf(mk_distance(both.min, stated.min), mk_distance(both.max, stated.max)));
        if (!mk_box_is_empty(truth))
            result->reach = fmax(result->reach, mk_length(mk_box_centre(truth)) + mk_box_diagonal(truth));
    }
    return true;
}

static bool worker_init(const comparer *c, worker_state *state)
{
    bool normals = mk_manifest_has(&c->baked->manifest, MK_BAKED_NORMAL);
    state->space = mk_sample_space_create(c->job, c->pool, c->source->sampler);
    state->decoded.positions = MK_NEW(c->job, c->pool, mk_vec3, c->mesh->count);
    state->decoded.normals = normals ? MK_NEW(c->job, c->pool, mk_vec3, c->mesh->count) : NULL;
    return !mk_job_failed(c->job) &&
           mk_surface_init(c->job, c->pool, &state->truth, c->source->slots.count, normals, false);
}

static bool compare(comparer *c, mk_comparison *clips, uint32_t *unmatched)
{
    c->workers = MK_NEW(c->job, c->pool, worker_state, c->worker_count);
    bool ok = c->workers != NULL;
    for (uint32_t w = 0; ok && w < c->worker_count; w++)
        ok = worker_init(c, &c->workers[w]);
    if (!ok || !match_vertices(c))
        return false;
    for (uint32_t v = 0; v < c->mesh->count; v++)
        *unmatched += c->matches.starts[v + 1] == c->matches.starts[v];
    for (uint32_t w = 0; w < c->worker_count; w++)
        c->workers[w].pairs = MK_NEW(c->job, c->pool, pair_errors, c->matches.starts[c->mesh->count]);
    ok = !mk_job_failed(c->job);
    for (c->clip = 0; ok && c->clip < c->baked->manifest.clip_count; c->clip++)
        ok = compare_clip(c, &clips[c->clip]);
    return ok;
}

bool mk_compare_mesh(mk_job *job, const mk_baked *baked, const mk_baked_vertices *mesh,
                     const mk_bake_plan *source, mk_comparison *clips, uint32_t *unmatched)
{
    mk_pool pool = mk_pool_make(job);
    comparer c = {.job = job,
                  .pool = &pool,
                  .baked = baked,
                  .mesh = mesh,
                  .source = source,
                  .worker_count = mk_worker_count(job, UINT32_MAX)};
    bool ok = compare(&c, clips, unmatched);
    mk_pool_free(&pool);
    return ok;
}
