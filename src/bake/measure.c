// The error bound. A clip is cut into short spans at its baked frames and the source's keys (spans.h), so
// that within one both move smoothly. The design's kind packs and unpacks the frames at either side as its
// writer and a decoder would, and plays them as a shader would. That is compared with the source at five
// evenly spaced times.
//
// Between two samples a smooth error rises above the straight line by at most an eighth of its second
// difference. So a slot's bound over a span is its largest sample, plus twice that much, plus what an
// engine's floats may add. Workers take runs of spans and only keep maxima, so a full measurement does not
// depend on their number.
#include "bake/measure.h"

#include "bake/extent.h"
#include "bake/kinds/kind.h"
#include "base/parallel.h"

enum {
    SPANS_A_TASK = 16,
};

typedef struct worker_state {
    const mk_replay *replay;
    uint32_t frames[2];     // the even and the odd one that it has stored
    mk_transform travel[2]; // the root motion at those
    mk_surface decoded;     // in canonical space
    mk_span_misses misses;
    float *slot_errors;
    float error;
    float normal_chord; // squared
    double worst_time;
    mk_extent bounds;
} worker_state;

typedef struct measure_task {
    const mk_bake_plan *plan;
    const mk_measure_request *request;
    const mk_kind_measure *kind;
    mk_spans spans;
    uint32_t items; // runs of spans
    uint32_t parts; // of a span
    bool normals;
    float bend_share;
    float rounding; // what floats alone may add
    worker_state *workers;
    atomic_bool given_up;
} measure_task;

static mk_affine sampled_correction(const mk_bake_plan *plan, const worker_state *state)
{
    return plan->root_motion.correct(plan->root_motion.argument, mk_sampled_pose(state->replay->space));
}

static void store_frame(const measure_task *task, worker_state *state, uint32_t frame)
{
    if (state->frames[frame % 2] == frame)
        return;
    task->kind->store(state->replay, frame);
    state->frames[frame % 2] = frame;
    if (task->plan->root_motion.correct) {
        mk_affine correction = sampled_correction(task->plan, state), put_back;
        mk_affine_invert(&correction, &put_back);
        state->travel[frame % 2] = mk_affine_to_transform(&put_back);
    }
}

// The source is sampled in place. So what was decoded goes out by the blended track and back by the true
// correction, which leaves the track's own error in it.
static void add_track_error(const measure_task *task, worker_state *state, mk_cursor cursor,
                            const mk_surface *decoded)
{
    mk_transform blended = mk_track_at(state->travel, (mk_cursor){cursor.a % 2, cursor.b % 2, cursor.blend});
    mk_affine out = mk_affine_from_transform(&blended), back = sampled_correction(task->plan, state);
    mk_affine error = mk_affine_mul(&back, &out);
    for (uint32_t i = 0; i < task->request->subset->count; i++) {
        mk_planes_set(decoded->position, i, mk_affine_point(&error, mk_planes_get(decoded->position, i)));
        if (decoded->normal.axis[0])
            mk_planes_set(decoded->normal, i, mk_affine_vector(&error, mk_planes_get(decoded->normal, i)));
    }
}

static float compare(const measure_task *task, worker_state *state, uint32_t part)
{
    const mk_kernels *kernels = task->plan->kernels;
    float square = 0;
    for (mk_tile tile; mk_sample_next(state->replay->space, &tile);) {
        mk_surface decoded = mk_surface_from(&state->decoded, tile.first);
        square = fmaxf(square, kernels->find_misses(decoded.position, tile.surface.position, tile.count,
                                                    mk_planes_from(state->misses.samples[part], tile.first)));
        if (tile.surface.normal.axis[0])
            state->normal_chord = fmaxf(
                state->normal_chord, kernels->widest_chord(decoded.normal, tile.surface.normal, tile.count));
    }
    return sqrtf(square);
}

// Returns the longest miss.
static float sample_span(const measure_task *task, worker_state *state, mk_span span, uint32_t part)
{
    const mk_measure_request *request = task->request;
    double time = span.from + (span.to - span.from) * part / task->parts;
    // At a span's ends, rounding could give the cursor a neighbouring pair of frames.
    mk_cursor pair = mk_cursor_at(request->frames, (span.from + span.to) / 2),
              now = mk_cursor_at(request->frames, time);
    float blend = now.a == pair.a ? now.blend : (float)(now.a > pair.a);
    store_frame(task, state, pair.a);
    store_frame(task, state, pair.b);
    bool normals = task->normals && part % 2 == 0;
    mk_surface decoded = normals ? state->decoded : (mk_surface){.position = state->decoded.position};
    task->kind->play(state->replay, (mk_cursor){pair.a, pair.b, blend}, &decoded);
    if (request->depth > MK_MEASURE_POSITIONS)
        mk_extent_include(&state->bounds, task->plan->kernels, decoded.position, (mk_planes){0},
                          request->subset->count);
    if (request->depth == MK_MEASURE_BOUNDS)
        return 0;
    mk_sample_begin(state->replay->space, request->frames->source_clip, request->frames->start + time,
                    normals);
    if (task->plan->root_motion.correct)
        add_track_error(task, state, (mk_cursor){pair.a, pair.b, blend}, &decoded);
    return compare(task, state, part);
}

static bool is_too_large(const measure_task *task, float error)
{
    return task->request->give_up > 0 && error > task->request->give_up;
}

// If it `continues` the span before, that one's last sample is its first. Returns its bound, or a lesser
// error that is already too large.
static float bound_span(const measure_task *task, worker_state *state, mk_span span, bool continues)
{
    mk_planes *samples = state->misses.samples, last = samples[task->parts];
    samples[task->parts] = samples[0];
    samples[0] = last;
    state->misses.count = span.to > span.from ? task->parts + 1 : 1;
    for (uint32_t part = continues; part < state->misses.count; part++) {
        float miss = sample_span(task, state, span, part);
        if (is_too_large(task, miss))
            return miss;
    }
    if (task->request->depth == MK_MEASURE_BOUNDS)
        return 0;
    return task->plan->kernels->bound_span(&state->misses, task->request->subset->count, state->slot_errors);
}

static void measure_spans(measure_task *task, worker_state *state, uint32_t first, uint32_t end)
{
    const mk_span *spans = task->spans.items;
    for (uint32_t i = first; i < end && !atomic_load(&task->given_up); i++) {
        bool continues = i > first && spans[i - 1].from < spans[i - 1].to &&
                         spans[i - 1].to == spans[i].from && task->request->frames->step_count == 0;
        float error = bound_span(task, state, spans[i], continues);
        if (error > state->error) {
            state->error = error;
            state->worst_time = (spans[i].from + spans[i].to) / 2;
        }
        if (is_too_large(task, error))
            atomic_store(&task->given_up, true);
    }
}

static bool measure_some(void *argument, uint32_t item, uint32_t worker)
{
    measure_task *task = argument;
    uint32_t first = item * SPANS_A_TASK;
    measure_spans(task, &task->workers[worker], first, MK_MIN(first + SPANS_A_TASK, task->spans.count));
    return true;
}

// Most of a search's requests fail, and near where the last one did: those need not start a thread.
static bool measure_all(mk_job *job, measure_task *task)
{
    const mk_measure_request *request = task->request;
    uint32_t span = 0, count = task->spans.count;
    while (span + 1 < count && task->spans.items[span].to < request->first_time)
        span++;
    if (request->give_up > 0)
        measure_spans(task, task->workers, span - MK_MIN(span, 1), MK_MIN(span + 2, count));
    return mk_parallel_for(job, request->depth <= MK_MEASURE_POSITIONS ? "searching" : "measuring",
                           atomic_load(&task->given_up) ? 0 : task->items, measure_some, task);
}

static bool worker_init(mk_job *job, mk_pool *pool, const measure_task *task, mk_replay *replay,
                        worker_state *state)
{
    const mk_measure_request *request = task->request;
    uint32_t count = request->subset->count;
    *replay = (mk_replay){.plan = task->plan,
                          .design = request->design,
                          .subset = request->subset,
                          .clip = request->clip,
                          .frames = request->frames,
                          .normals = task->normals,
                          .space = mk_sample_space_create(job, pool, request->subset->sampler)};
    for (size_t i = 0; request->design->stored_slots > 0 && i < 2; i++)
        if (!mk_surface_init(job, pool, &replay->stored[i], count, task->normals, false))
            return false;
    *state = (worker_state){.replay = replay,
                            .frames = {MK_NONE, MK_NONE},
                            .misses = {.bend_share = task->bend_share, .rounding = task->rounding},
                            .slot_errors = MK_NEW(job, pool, float, (size_t)count + MK_KERNEL_SLACK),
                            .bounds = mk_extent_empty()};
    for (size_t i = 0; i < MK_SPAN_SAMPLES; i++)
        if (!mk_planes_init(job, pool, &state->misses.samples[i], count))
            return false;
    return mk_surface_init(job, pool, &state->decoded, count, task->normals, false) && !mk_job_failed(job);
}

static void sum_up(const measure_task *task, uint32_t worker_count, mk_measurement *result)
{
    const mk_measure_request *request = task->request;
    float chord = 0;
    *result = (mk_measurement){.bounds = mk_box_empty()};
    for (const worker_state *state = task->workers; state < task->workers + worker_count; state++) {
        if (state->error > result->error ||
            (state->error == result->error && state->worst_time < result->worst_time))
            result->worst_time = state->worst_time;
        result->error = fmax(result->error, state->error);
        result->bounds = mk_box_union(result->bounds, mk_extent_box(&state->bounds));
        chord = fmaxf(chord, sqrtf(state->normal_chord));
        for (uint32_t i = 0; request->slot_errors && i < request->subset->count; i++)
            request->slot_errors[i] = fmaxf(request->slot_errors[i], state->slot_errors[i]);
    }
    result->bounds = mk_affine_box(&task->plan->from_gltf, result->bounds);
    result->normal_error = task->normals ? 2 * mk_asin(fmin(chord / 2, 1)) / MK_RADIANS_PER_DEGREE : -1;
}

// Engines and mesh files round positions to floats a few times more than we do here.
static float float_rounding(const mk_bake_plan *plan)
{
    return 4 * FLT_EPSILON * (plan->size + mk_length(mk_planes_get(plan->first.position, 0)));
}

// In-between shapes turn corners where there is no key, and a corner can hide a whole second difference.
static float bend_share(const mk_scene *scene)
{
    for (uint32_t i = 0; i < scene->meshes.count; i++)
        for (uint32_t m = 0; m < scene->meshes.items[i]->morph_count; m++)
            if (scene->meshes.items[i]->morphs[m].shape_count > 1)
                return 1;
    return 0.25f;
}

static bool run(mk_job *job, mk_pool *pool, measure_task *task, mk_measurement *result)
{
    const mk_measure_request *request = task->request;
    if (!mk_list_spans(job, pool, request->frames, request->breakpoints, &task->spans))
        return false;
    task->items = (task->spans.count + SPANS_A_TASK - 1) / SPANS_A_TASK;
    uint32_t worker_count = mk_worker_count(job, task->items);
    task->workers = MK_NEW(job, pool, worker_state, worker_count);
    mk_replay *replays = MK_NEW(job, pool, mk_replay, worker_count);
    bool ok = task->workers && replays;
    for (uint32_t w = 0; ok && w < worker_count; w++)
        ok = worker_init(job, pool, task, &replays[w], &task->workers[w]);
    if (!ok || (task->kind->begin && !task->kind->begin(job, pool, replays, worker_count)) ||
        !measure_all(job, task))
        return false;
    sum_up(task, worker_count, result);
    return true;
}

bool mk_measure(mk_job *job, const mk_bake_plan *plan, const mk_measure_request *request,
                mk_measurement *result)
{
    bool halved = request->depth == MK_MEASURE_ROUGHLY || request->depth == MK_MEASURE_BOUNDS;
    measure_task task = {.plan = plan,
                         .request = request,
                         .normals = request->depth == MK_MEASURE_ALL && !plan->options->no_normals,
                         .kind = request->design->kind->measure,
                         .parts = halved ? MK_SPAN_SAMPLES / 2 : MK_SPAN_SAMPLES - 1,
                         // Samples twice as far apart have four times the second difference.
                         .bend_share = bend_share(plan->scene) / (halved ? 4 : 1),
                         .rounding = float_rounding(plan)};
    mk_pool pool = mk_pool_make(job);
    bool ok = run(job, &pool, &task, result);
    mk_pool_free(&pool);
    return ok;
}
