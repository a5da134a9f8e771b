// The bake is decoded as an engine would play it, and the source is posed, at the same times: every frame and
// halfway between frames. Where the manifest promises an error at any time, the source's keys and scattered
// times take the place of halfway: even samples, such as the baker's, can all miss a fast turn.
//
// A first pass over a few of those times gives each vertex and each slot a signature, from which slot_match.h
// finds the slots that a vertex may stand for. The second pass keeps the worst error of every such pair over
// a clip, and a vertex's error is that of its best pair.
#include "playback/compare.h"

#include "bake/kinds/kind.h"
#include "bake/spans.h"
#include "base/parallel.h"
#include "playback/slot_match.h"

#include <stdlib.h>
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
    float error, frame_error, normal_chord, tangent_chord;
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
    mk_pager *pager;
    const mk_baked *baked;
    const mk_baked_vertices *mesh;
    const mk_bake_plan *source;
    mk_slot_matches matches;
    uint32_t clip;
    sample_times times;  // ascending
    uint32_t first_time; // of those that the workers are given
    worker_state *workers;
    uint32_t worker_count;
} comparer;

// From 0 to 1, and never in step with any rate.
static double scattered(uint32_t index)
{
    return fmod(0.6180339887498949 * (index + 1.0), 1);
}

static bool add_time(comparer *c, const mk_breakpoints *breakpoints, double time)
{
    return time <= 0 || time >= c->baked->manifest.clips[c->clip].duration ||
           mk_is_near_jump(breakpoints, time, MK_JUMP_BLUR) ||
           MK_PUSH(c->job, c->pool, &c->times, (sample_time){time, false});
}

static int by_time(const void *one, const void *other)
{
    const sample_time *a = one, *b = other;
    return a->time != b->time ? (a->time > b->time) - (a->time < b->time) : a->on_frame - b->on_frame;
}

static bool list_times(comparer *c)
{
    const mk_manifest *manifest = &c->baked->manifest;
    const mk_manifest_clip *clip = &manifest->clips[c->clip];
    bool any_time =
        manifest->kind->bounds_any_time || manifest->error_budget > 0 || c->source->root_motion.correct;
    mk_breakpoints breakpoints;
    if (!mk_find_breakpoints(c->job, c->pool, c->source->scene, clip, &breakpoints))
        return false;
    c->times.count = 0;
    bool ok = true;
    for (uint32_t frame = 0, parts = any_time ? 2 : 1; ok && frame < clip->frame_count; frame++) {
        double from = mk_frame_time(clip, frame);
        ok = MK_PUSH(c->job, c->pool, &c->times, (sample_time){from, true});
        for (uint32_t part = 0; ok && frame + 1 < clip->frame_count && part < parts; part++) {
            double share = (part + (any_time ? scattered(2 * frame + part) : 0.5)) / parts;
            ok = add_time(c, &breakpoints, from + (mk_frame_time(clip, frame + 1) - from) * share);
        }
    }
    const double *keys = breakpoints.keys.items;
    for (uint32_t i = 0; ok && any_time && clip->frame_count > 1 && i < breakpoints.keys.count; i++)
        ok = add_time(c, &breakpoints, keys[i]) &&
             (i == 0 || add_time(c, &breakpoints, keys[i - 1] + (keys[i] - keys[i - 1]) * scattered(i)));
    if (ok && c->times.count > 0)
        qsort(c->times.items, c->times.count, sizeof *c->times.items, by_time);
    return ok;
}

// The frames that a time blends, counted over all clips.
static mk_cursor frames_at(const comparer *c, uint32_t time)
{
    const mk_manifest_clip *clip = &c->baked->manifest.clips[c->clip];
    mk_cursor cursor = mk_cursor_at(clip, c->times.items[time].time);
    return (mk_cursor){clip->first_frame + cursor.a, clip->first_frame + cursor.b, cursor.blend};
}

static bool hold_times(const comparer *c, uint32_t first, uint32_t last)
{
    return mk_hold_frames(c->job, c->pager, frames_at(c, first).a, frames_at(c, last).b);
}

// Both in world space, root motion and all.
static void decode_and_sample(const comparer *c, worker_state *state, double time, bool directions)
{
    const mk_manifest_clip *clip = &c->baked->manifest.clips[c->clip];
    mk_vertex_buffers out =
        directions ? state->decoded : (mk_vertex_buffers){.positions = state->decoded.positions};
    mk_decode(c->baked, c->mesh, c->clip, time, out);
    state->bounds = mk_box_union(state->bounds, mk_box_of_points(out.positions, c->mesh->count));
    mk_add_root_motion(c->baked, c->clip, time, c->mesh->count, out);
    mk_sample(state->space, clip->source_clip, clip->start + time,
              directions ? &state->truth : &(mk_surface){.position = state->truth.position});
}

static bool signatures_init(const comparer *c, uint32_t count, mk_signatures *signatures)
{
    *signatures = (mk_signatures){count, NULL, MK_NEW(c->job, c->pool, mk_vec3, count),
                                  MK_NEW(c->job, c->pool, mk_vec3, count)};
    return signatures->places && signatures->directions;
}

// Slots that differ in either direction differ in this mixture of the two.
static void add_to_signature(mk_signatures *signatures, uint32_t i, mk_vec3 place, mk_vec3 normal,
                             mk_vec3 tangent, float share)
{
    signatures->places[i] = mk_lerp(signatures->places[i], place, share);
    signatures->directions[i] =
        mk_lerp(signatures->directions[i], mk_add_scaled(normal, tangent, 0.6f), share);
}

static void add_to_signatures(const worker_state *state, float share, mk_signatures *baked,
                              mk_signatures *source)
{
    const mk_vec3 none = {0, 0, 0};
    const mk_vertex_buffers *decoded = &state->decoded;
    for (uint32_t v = 0; v < baked->count; v++)
        add_to_signature(baked, v, decoded->positions[v], decoded->normals ? decoded->normals[v] : none,
                         decoded->tangents ? mk_xyz(decoded->tangents[v]) : none, share);
    for (uint32_t s = 0; s < source->count; s++)
        add_to_signature(source, s, mk_planes_get(state->truth.position, s),
                         decoded->normals ? mk_planes_get(state->truth.normal, s) : none,
                         decoded->tangents ? mk_planes_get(state->truth.tangent, s) : none, share);
}

static bool find_signatures(comparer *c, mk_signatures *baked, mk_signatures *source)
{
    double total = 0;
    for (uint32_t seen = 0; c->clip < c->baked->manifest.clip_count; c->clip++) {
        if (!list_times(c) ||
            !mk_progress(c->job, "pairing vertices", (double)c->clip / c->baked->manifest.clip_count))
            return false;
        uint64_t count = MK_MIN(c->times.count, SIGNATURE_TIMES);
        for (uint64_t i = 0; i < count; i++) {
            uint32_t time = (uint32_t)(i * c->times.count / count);
            if (!hold_times(c, time, time))
                return false;
            // Uneven weights, so that opposite motions do not cancel.
            double weight = 0.1 + scattered(seen++);
            total += weight;
            decode_and_sample(c, c->workers, c->times.items[time].time, true);
            add_to_signatures(c->workers, (float)(weight / total), baked, source);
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

// Bones alone turn a tangent as best they can, and nothing says how well. It is exact in the first frame.
static bool has_exact_tangent(const comparer *c, uint32_t vertex, double time)
{
    const mk_manifest_bones *bones = &c->baked->manifest.bones;
    return bones->count == 0 || c->mesh->slots[vertex] < bones->residue_slots || (c->clip == 0 && time == 0);
}

static pair_errors worse_of(pair_errors a, pair_errors b)
{
    return (pair_errors){MK_MAX(b.error, a.error), MK_MAX(b.frame_error, a.frame_error),
                         MK_MAX(b.normal_chord, a.normal_chord), MK_MAX(b.tangent_chord, a.tangent_chord)};
}

static bool compare_at_time(void *argument, uint32_t item, uint32_t worker)
{
    const comparer *c = argument;
    worker_state *state = &c->workers[worker];
    const mk_vertex_buffers *decoded = &state->decoded;
    sample_time now = c->times.items[c->first_time + item];
    decode_and_sample(c, state, now.time, now.on_frame);
    for (uint32_t v = 0; v < c->mesh->count; v++) {
        for (uint32_t i = c->matches.starts[v]; i < c->matches.starts[v + 1]; i++) {
            uint32_t slot = c->matches.candidates[i];
            mk_vec3 truth = mk_planes_get(state->truth.position, slot);
            float error = mk_distance(decoded->positions[v], truth);
            pair_errors seen = {.error = error <= FLT_MAX ? error : INFINITY};
            seen.frame_error = now.on_frame ? seen.error : 0;
            if (now.on_frame && decoded->normals)
                seen.normal_chord =
                    mk_distance(decoded->normals[v], mk_planes_get(state->truth.normal, slot));
            if (now.on_frame && decoded->tangents && has_exact_tangent(c, v, now.time))
                seen.tangent_chord =
                    mk_distance(mk_xyz(decoded->tangents[v]), mk_planes_get(state->truth.tangent, slot));
            state->pairs[i] = worse_of(state->pairs[i], seen);
            state->truth_bounds = mk_box_include(state->truth_bounds, truth);
        }
    }
    return true;
}

// A page at a time, so that a bake need not fit in memory.
static bool compare_at_all_times(comparer *c)
{
    uint32_t each = c->baked->manifest.frames_per_page;
    for (uint32_t first = 0, end = 0; first < c->times.count; first = end) {
        while (end < c->times.count && frames_at(c, end).a / each == frames_at(c, first).a / each)
            end++;
        c->first_time = first;
        if (!hold_times(c, first, end - 1) ||
            !mk_parallel_for(c->job, "comparing", end - first, compare_at_time, c))
            return false;
    }
    return true;
}

static double degrees_of(float chord)
{
    return 2 * mk_asin(chord / 2.0) / MK_RADIANS_PER_DEGREE;
}

// A vertex is as good as its best candidate.
static void add_vertex_errors(const comparer *c, uint32_t vertex, mk_comparison *result)
{
    pair_errors best = {INFINITY, INFINITY, 2, 2};
    for (uint32_t i = c->matches.starts[vertex]; i < c->matches.starts[vertex + 1]; i++) {
        pair_errors worst = {0};
        for (uint32_t w = 0; w < c->worker_count; w++)
            worst = worse_of(worst, c->workers[w].pairs[i]);
        best = (pair_errors){fminf(best.error, worst.error), fminf(best.frame_error, worst.frame_error),
                             fminf(best.normal_chord, worst.normal_chord),
                             fminf(best.tangent_chord, worst.tangent_chord)};
    }
    result->error = fmax(result->error, best.error);
    result->frame_error = fmax(result->frame_error, best.frame_error);
    result->normal_error = fmax(result->normal_error, degrees_of(best.normal_chord));
    result->tangent_error = fmax(result->tangent_error, degrees_of(best.tangent_chord));
}

static double distance_outside(const mk_baked *baked, uint32_t clip, mk_box seen)
{
    mk_box stated = mk_affine_box(&baked->to_gltf, baked->manifest.clips[clip].bounds);
    mk_box both = mk_box_union(stated, seen);
    return fmaxf(mk_distance(both.min, stated.min), mk_distance(both.max, stated.max));
}

static double reach_of(mk_box box)
{
    return mk_box_is_empty(box) ? 0 : mk_length(mk_box_centre(box)) + mk_box_diagonal(box);
}

static bool compare_clip(comparer *c, mk_comparison *result)
{
    for (worker_state *state = c->workers; state < c->workers + c->worker_count; state++) {
        memset(state->pairs, 0, c->matches.starts[c->mesh->count] * sizeof *state->pairs);
        state->bounds = state->truth_bounds = mk_box_empty();
    }
    if (!list_times(c) || !compare_at_all_times(c))
        return false;
    for (uint32_t v = 0; v < c->mesh->count; v++)
        if (c->matches.starts[v + 1] > c->matches.starts[v])
            add_vertex_errors(c, v, result);
    for (const worker_state *state = c->workers; state < c->workers + c->worker_count; state++) {
        result->outside = fmax(result->outside, distance_outside(c->baked, c->clip, state->bounds));
        result->reach = fmax(result->reach, reach_of(state->truth_bounds));
    }
    return true;
}

static bool worker_init(const comparer *c, worker_state *state)
{
    const mk_manifest *manifest = &c->baked->manifest;
    bool normals = mk_manifest_has(manifest, MK_BAKED_NORMAL) && !c->source->options->no_normals;
    bool tangents = mk_manifest_has(manifest, MK_BAKED_TANGENT) && c->source->options->tangents;
    state->space = mk_sample_space_create(c->job, c->pool, c->source->sampler);
    state->decoded.positions = MK_NEW(c->job, c->pool, mk_vec3, c->mesh->count);
    state->decoded.normals = normals ? MK_NEW(c->job, c->pool, mk_vec3, c->mesh->count) : NULL;
    state->decoded.tangents = tangents ? MK_NEW(c->job, c->pool, mk_vec4, c->mesh->count) : NULL;
    return !mk_job_failed(c->job) && mk_surface_init(c->job, c->pool, &state->truth, c->source->slots.count,
                                                     normals || tangents, tangents);
}

static bool compare(comparer *c, mk_comparison *clips, bool *unmatched)
{
    c->workers = MK_NEW(c->job, c->pool, worker_state, c->worker_count);
    bool ok = c->workers != NULL;
    for (uint32_t w = 0; ok && w < c->worker_count; w++)
        ok = worker_init(c, &c->workers[w]);
    if (!ok || !match_vertices(c))
        return false;
    for (uint32_t v = 0; v < c->mesh->count; v++)
        unmatched[v] = c->matches.starts[v + 1] == c->matches.starts[v];
    for (uint32_t w = 0; w < c->worker_count; w++)
        c->workers[w].pairs = MK_NEW(c->job, c->pool, pair_errors, c->matches.starts[c->mesh->count]);
    ok = !mk_job_failed(c->job);
    for (c->clip = 0; ok && c->clip < c->baked->manifest.clip_count; c->clip++)
        ok = compare_clip(c, &clips[c->clip]);
    return ok;
}

bool mk_compare_mesh(mk_job *job, mk_pager *pager, const mk_baked_vertices *mesh, const mk_bake_plan *source,
                     mk_comparison *clips, bool *unmatched)
{
    mk_pool pool = mk_pool_make(job);
    comparer c = {.job = job,
                  .pool = &pool,
                  .pager = pager,
                  .baked = pager->baked,
                  .mesh = mesh,
                  .source = source,
                  .worker_count = mk_worker_count(job, UINT32_MAX)};
    bool ok = compare(&c, clips, unmatched);
    mk_pool_free(&pool);
    return ok;
}

bool mk_compare_bounds(mk_job *job, mk_pager *pager, const mk_baked_vertices *mesh, mk_comparison *clips)
{
    const mk_baked *baked = pager->baked;
    mk_pool pool = mk_pool_make(job);
    mk_vec3 *positions = MK_NEW(job, &pool, mk_vec3, mesh->count);
    for (uint32_t c = 0; !mk_job_failed(job) && c < baked->manifest.clip_count; c++) {
        const mk_manifest_clip *clip = &baked->manifest.clips[c];
        mk_box seen = mk_box_empty();
        for (uint32_t frame = 0; frame < clip->frame_count; frame++) {
            double time = mk_frame_time(clip, frame);
            mk_cursor cursor = mk_cursor_at(clip, time);
            if (!mk_hold_frames(job, pager, clip->first_frame + cursor.a, clip->first_frame + cursor.b))
                break;
            mk_decode(baked, mesh, c, time, (mk_vertex_buffers){.positions = positions});
            seen = mk_box_union(seen, mk_box_of_points(positions, mesh->count));
        }
        clips[c] = (mk_comparison){.outside = distance_outside(baked, c, seen), .reach = reach_of(seen)};
    }
    mk_pool_free(&pool);
    return !mk_job_failed(job);
}
