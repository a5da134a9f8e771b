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

#include "bake/kinds/kind.h"
#include "base/parallel.h"

enum {
    PARTS = 4, // of a span
    SPANS_A_TASK = 8,
};

// One slot's errors over the span so far.
typedef struct slot_history {
    mk_vec3 last, before;
    float peak, bend; // squared
} slot_history;

typedef struct worker_state {
    const mk_replay *replay;
    uint32_t frames[2];           // the even and the odd one that it has stored
    mk_transform travel[2];       // the root motion at those
    mk_vec3 *positions, *normals; // decoded, in canonical space
    slot_history *histories;
    float *slot_errors;
    float error;
    float normal_chord; // squared
    double worst_time;
    mk_box bounds;
} worker_state;

typedef struct measure_task {
    const mk_bake_plan *plan;
    const mk_measure_request *request;
    const mk_kind_measure *kind;
    mk_spans spans;
    uint32_t items, next_item; // runs of spans, and the one that the workers begin with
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
static void add_track_error(const measure_task *task, worker_state *state, mk_cursor cursor, bool normals)
{
    mk_transform blended = mk_track_at(state->travel, (mk_cursor){cursor.a % 2, cursor.b % 2, cursor.blend});
    mk_affine out = mk_affine_from_transform(&blended), back = sampled_correction(task->plan, state);
    mk_affine error = mk_affine_mul(&back, &out);
    for (uint32_t i = 0; i < task->request->subset->count; i++) {
        state->positions[i] = mk_affine_point(&error, state->positions[i]);
        if (normals)
            state->normals[i] = mk_affine_vector(&error, state->normals[i]);
    }
}

static void compare_tile(worker_state *state, const mk_tile *tile, uint32_t part)
{
    for (uint32_t i = 0; i < tile->count; i++) {
        slot_history *history = &state->histories[tile->first + i];
        mk_vec3 miss = mk_sub(state->positions[tile->first + i], mk_planes_get(tile->surface.position, i));
        mk_vec3 bend = mk_add_scaled(mk_add(miss, history->before), history->last, -2);
        float square = mk_dot(miss, miss), bend_square = mk_dot(bend, bend);
        square = square <= FLT_MAX ? square : INFINITY;
        *history =
            (slot_history){miss, history->last, part == 0 || square > history->peak ? square : history->peak,
                           part < 2 ? 0 : MK_MAX(bend_square, history->bend)};
    }
    float chord = state->normal_chord;
    for (uint32_t i = 0; tile->surface.normal.axis[0] && i < tile->count; i++) {
        mk_vec3 truth = mk_planes_get(tile->surface.normal, i);
        mk_vec3 miss = mk_sub(mk_normalise_or(state->normals[tile->first + i], truth), truth);
        chord = MK_MAX(mk_dot(miss, miss), chord);
    }
    state->normal_chord = chord;
}

static void sample_span(const measure_task *task, worker_state *state, mk_span span, uint32_t part)
{
    const mk_measure_request *request = task->request;
    double time = span.from + (span.to - span.from) * part / PARTS;
    // At a span's ends, rounding could give the cursor a neighbouring pair of frames.
    mk_cursor pair = mk_cursor_at(request->frames, (span.from + span.to) / 2),
              now = mk_cursor_at(request->frames, time);
    float blend = now.a == pair.a ? now.blend : (float)(now.a > pair.a);
    store_frame(task, state, pair.a);
    store_frame(task, state, pair.b);
    bool normals = task->normals && part % 2 == 0;
    task->kind->play(state->replay, (mk_cursor){pair.a, pair.b, blend}, state->positions,
                     normals ? state->normals : NULL);
    if (request->depth != MK_MEASURE_POSITIONS)
        state->bounds =
            mk_box_union(state->bounds, mk_box_of_points(state->positions, request->subset->count));
    if (request->depth == MK_MEASURE_BOUNDS)
        return;
    mk_sample_begin(state->replay->space, request->frames->source_clip, request->frames->start + time,
                    normals);
    if (task->plan->root_motion.correct)
        add_track_error(task, state, (mk_cursor){pair.a, pair.b, blend}, normals);
    for (mk_tile tile; mk_sample_next(state->replay->space, &tile);)
        compare_tile(state, &tile, part);
}

// If it `continues` the span before, that one's last sample is its first.
static void measure_span(const measure_task *task, worker_state *state, mk_span span, bool continues)
{
    bool only_bounds = task->request->depth == MK_MEASURE_BOUNDS;
    uint32_t stride = only_bounds ? 2 : 1;
    for (uint32_t part = continues ? stride : 0; part <= (span.to > span.from ? PARTS : 0); part += stride)
        sample_span(task, state, span, part);
    float worst = 0;
    for (uint32_t i = 0; !only_bounds && i < task->request->subset->count; i++) {
        slot_history *history = &state->histories[i];
        float error = sqrtf(history->peak) + sqrtf(history->bend) * task->bend_share + task->rounding;
        state->slot_errors[i] = MK_MAX(error, state->slot_errors[i]);
        worst = MK_MAX(error, worst);
        history->peak = mk_dot(history->last, history->last);
    }
    if (worst > state->error) {
        state->error = worst;
        state->worst_time = (span.from + span.to) / 2;
    }
}

static bool measure_some(void *argument, uint32_t item, uint32_t worker)
{
    measure_task *task = argument;
    worker_state *state = &task->workers[worker];
    const mk_span *spans = task->spans.items;
    uint32_t first = (task->next_item + item) % task->items * SPANS_A_TASK;
    uint32_t end = MK_MIN(first + SPANS_A_TASK, task->spans.count);
    for (uint32_t i = first; i < end && !atomic_load(&task->given_up); i++) {
        bool continues =
            i > first && spans[i - 1].to == spans[i].from && task->request->frames->step_count == 0;
        measure_span(task, state, spans[i], continues);
        if (task->request->give_up > 0 && state->error > task->request->give_up)
            atomic_store(&task->given_up, true);
    }
    return true;
}

// Most of a search's requests fail, and where the last one did: those need not start a thread.
static bool measure_all(mk_job *job, measure_task *task)
{
    const mk_measure_request *request = task->request;
    const char *stage = request->depth == MK_MEASURE_POSITIONS ? "searching" : "measuring";
    if (request->give_up == 0 || task->items == 0)
        return mk_parallel_for(job, stage, task->items, measure_some, task);
    uint32_t span = 0;
    while (span + 1 < task->spans.count && task->spans.items[span].to < request->first_time)
        span++;
    task->next_item = span / SPANS_A_TASK;
    measure_some(task, 0, 0);
    task->next_item++;
    return mk_parallel_for(job, stage, atomic_load(&task->given_up) ? 0 : task->items - 1, measure_some,
                           task);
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
                          .space = mk_sample_space_create(job, pool, request->subset->sampler)};
    for (size_t i = 0; request->design->stored_slots > 0 && i < 2; i++)
        if (!mk_surface_init(job, pool, &replay->stored[i], count, task->normals, false))
            return false;
    *state = (worker_state){.replay = replay,
                            .frames = {MK_NONE, MK_NONE},
                            .positions = MK_NEW(job, pool, mk_vec3, count),
                            .normals = MK_NEW(job, pool, mk_vec3, task->normals ? count : 0),
                            .histories = MK_NEW(job, pool, slot_history, count),
                            .slot_errors = MK_NEW(job, pool, float, count),
                            .bounds = mk_box_empty()};
    return !mk_job_failed(job);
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
        result->bounds = mk_box_union(result->bounds, state->bounds);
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
    measure_task task = {.plan = plan,
                         .request = request,
                         .normals = request->depth == MK_MEASURE_ALL && !plan->options->no_normals,
                         .kind = request->design->kind->measure,
                         .bend_share = bend_share(plan->scene),
                         .rounding = float_rounding(plan)};
    mk_pool pool = mk_pool_make(job);
    bool ok = run(job, &pool, &task, result);
    mk_pool_free(&pool);
    return ok;
}
