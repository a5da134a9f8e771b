// The error bound. A clip is cut into short spans at its baked frames and the source's keys (spans.h), so
// that within one both move smoothly. The frames at either side are packed and unpacked as the writer and a
// decoder would, played as a shader would, and compared with the source at five evenly spaced times.
//
// Between two samples a smooth error rises above the straight line by at most an eighth of its second
// difference. So a slot's bound over a span is its largest sample, plus twice that much, plus what an
// engine's floats may add. Workers take runs of spans and only keep maxima, so a full measurement does not
// depend on their number.
#include "bake/measure.h"

#include "base/parallel.h"

enum {
    PARTS = 4, // of a span
    SPANS_A_TASK = 8,
};

// One frame, as a decoder reads it.
typedef struct stored_frame {
    uint32_t number;
    mk_bone_key *keys;
    mk_surface residue;
    mk_vec3 correction; // for root motion
} stored_frame;

// One slot's errors over the span so far.
typedef struct slot_history {
    mk_vec3 last, before;
    float peak, bend; // squared
} slot_history;

typedef struct worker_state {
    mk_residue_finder finder;
    stored_frame frames[2]; // an even and an odd one
    mk_planes entries;      // room for one frame of the bone texture
    mk_affine *bones;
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
    mk_affine to_gltf;
    mk_planes entries; // all of the clip's, rounded, where a frame depends on its neighbours; else none
    mk_spans spans;
    uint32_t items, next_item; // runs of spans, and the one that the workers begin with
    bool normals, residue;
    float bend_share;
    float rounding; // what floats alone may add
    worker_state *workers;
    atomic_bool given_up;
} measure_task;

static void round_in_place(const measure_task *task, uint32_t texture, mk_planes values, size_t count)
{
    const size_t most = 1 << 20;
    for (size_t first = 0; first < count; first += most) {
        mk_planes part = mk_planes_from(values, first);
        mk_round_trip(
            &task->request->design->set.textures[texture].packing, task->plan->kernels,
            &(mk_texels){.values = part, .decoded = part, .count = (uint32_t)MK_MIN(count - first, most)});
    }
}

static mk_vec3 sampled_correction(const mk_bake_plan *plan, const worker_state *state)
{
    return plan->correct
               ? plan->correct(plan->correct_argument, mk_sampled_pose(state->finder.space)).translation
               : mk_v3(0, 0, 0);
}

static void load_bones(const measure_task *task, worker_state *state, uint32_t number, mk_bone_key *keys)
{
    const mk_design *design = task->request->design;
    const mk_manifest_bones *bones = &design->bones;
    size_t count = (size_t)bones->count * bones->texels;
    mk_planes entries = state->entries;
    if (mk_bones_may_vanish(bones)) {
        entries = mk_planes_from(task->entries, number * count);
    } else {
        mk_pose_rig(&state->finder.poser, task->request->clip, mk_frame_time(task->request->frames, number));
        mk_encode_bones(design, state->finder.poser.bones, NULL, entries);
        round_in_place(task, design->set.count - 1, entries, count);
    }
    for (size_t bone = 0; bone < bones->count; bone++) {
        mk_vec3 values[MK_MOST_BONE_TEXELS] = {0};
        for (size_t i = 0; i < bones->texels; i++)
            values[i] = mk_planes_get(entries, bone * bones->texels + i);
        keys[bone] = mk_bone_key_decode(bones, values);
    }
}

static const stored_frame *load_frame(const measure_task *task, worker_state *state, uint32_t number)
{
    stored_frame *frame = &state->frames[number % 2];
    if (frame->number == number)
        return frame;
    const mk_measure_request *request = task->request;
    double time = mk_frame_time(request->frames, number);
    if (request->design->rig)
        load_bones(task, state, number, frame->keys);
    if (task->residue) {
        mk_find_residue(&state->finder, request->clip, time, &frame->residue);
        round_in_place(task, MK_BAKED_POSITION, frame->residue.position, request->subset->count);
        if (task->normals)
            round_in_place(task, MK_BAKED_NORMAL, frame->residue.normal, request->subset->count);
    } else if (task->plan->correct) {
        mk_sample_begin(state->finder.space, request->frames->source_clip, request->frames->start + time,
                        false);
    }
    frame->correction = sampled_correction(task->plan, state);
    frame->number = number;
    return frame;
}

static mk_vec3 mix_planes(mk_planes a, mk_planes b, uint32_t index, float blend)
{
    return mk_lerp(mk_planes_get(a, index), mk_planes_get(b, index), blend);
}

static void decode_vertices(const measure_task *task, worker_state *state, const mk_surface *a,
                            const mk_surface *b, float blend, bool normals)
{
    const mk_subset *subset = task->request->subset;
    for (uint32_t i = 0; i < subset->count; i++) {
        state->positions[i] = mk_add(mk_planes_get(task->plan->first.position, mk_subset_slot(subset, i)),
                                     mix_planes(a->position, b->position, i, blend));
        if (normals)
            state->normals[i] = mix_planes(a->normal, b->normal, i, blend);
    }
}

static void decode_bones(const measure_task *task, worker_state *state, const stored_frame *a,
                         const stored_frame *b, float blend, bool normals)
{
    const mk_design *design = task->request->design;
    const mk_binding *binding = &design->binding;
    const mk_subset *subset = task->request->subset;
    float least_volume =
        mk_bones_may_vanish(&design->bones) ? 1e-3f * fabsf(mk_affine_determinant(&task->to_gltf)) : 0;
    for (uint32_t bone = 0; bone < binding->bone_count; bone++) {
        mk_affine matrix = mk_bone_between(&a->keys[bone], &b->keys[bone], blend, binding->pivots[bone]);
        state->bones[bone] = mk_affine_mul(&task->to_gltf, &matrix);
    }
    for (uint32_t i = 0; i < subset->count; i++) {
        uint32_t slot = mk_subset_slot(subset, i);
        bool residue = design->has_residue[slot];
        mk_affine matrix = mk_binding_matrix(binding, slot, state->bones);
        mk_vec3 rest = binding->rest[slot];
        if (residue)
            rest = mk_add(rest, mix_planes(a->residue.position, b->residue.position, i, blend));
        state->positions[i] = mk_affine_point(&matrix, rest);
        if (!normals)
            continue;
        mk_affine for_normals = mk_affine_for_normals(&matrix);
        mk_vec3 normal =
            residue ? mix_planes(a->residue.normal, b->residue.normal, i, blend) : binding->normals[slot];
        bool vanished = least_volume > 0 && fabsf(mk_affine_determinant(&matrix)) < least_volume;
        state->normals[i] = vanished ? mk_v3(0, 0, 0) : mk_affine_vector(&for_normals, normal);
    }
}

// `track_error` is that of the root motion.
static void compare_tile(worker_state *state, const mk_tile *tile, uint32_t part, mk_vec3 track_error)
{
    for (uint32_t i = 0; i < tile->count; i++) {
        slot_history *history = &state->histories[tile->first + i];
        mk_vec3 miss = mk_add(
            mk_sub(state->positions[tile->first + i], mk_planes_get(tile->surface.position, i)), track_error);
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
    const stored_frame *a = load_frame(task, state, pair.a), *b = load_frame(task, state, pair.b);
    bool normals = task->normals && part % 2 == 0;
    if (request->design->rig)
        decode_bones(task, state, a, b, blend, normals);
    else
        decode_vertices(task, state, &a->residue, &b->residue, blend, normals);
    if (request->depth != MK_MEASURE_POSITIONS)
        state->bounds =
            mk_box_union(state->bounds, mk_box_of_points(state->positions, request->subset->count));
    if (request->depth == MK_MEASURE_BOUNDS)
        return;
    mk_sample_begin(state->finder.space, request->frames->source_clip, request->frames->start + time,
                    normals);
    mk_vec3 track_error =
        mk_sub(sampled_correction(task->plan, state), mk_lerp(a->correction, b->correction, blend));
    for (mk_tile tile; mk_sample_next(state->finder.space, &tile);)
        compare_tile(state, &tile, part, track_error);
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

static bool worker_init(mk_job *job, mk_pool *pool, const measure_task *task, worker_state *state)
{
    const mk_measure_request *request = task->request;
    uint32_t count = request->subset->count, bones = request->design->bones.count;
    for (size_t i = 0; i < 2; i++) {
        state->frames[i] = (stored_frame){.number = MK_NONE, .keys = MK_NEW(job, pool, mk_bone_key, bones)};
        if (task->residue &&
            !mk_surface_init(job, pool, &state->frames[i].residue, count, task->normals, false))
            return false;
    }
    state->bones = MK_NEW(job, pool, mk_affine, bones);
    state->positions = MK_NEW(job, pool, mk_vec3, count);
    state->normals = MK_NEW(job, pool, mk_vec3, task->normals ? count : 0);
    state->histories = MK_NEW(job, pool, slot_history, count);
    state->slot_errors = MK_NEW(job, pool, float, count);
    state->bounds = mk_box_empty();
    return !mk_job_failed(job) &&
           mk_planes_init(job, pool, &state->entries, (size_t)bones * request->design->bones.texels) &&
           mk_residue_finder_init(job, pool, task->plan, request->design, request->subset, &state->finder);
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
    result->bounds = mk_affine_box(&task->plan->manifest.from_gltf, result->bounds);
    result->normal_error = task->normals ? 2 * asin(fmin(chord / 2, 1)) / MK_RADIANS_PER_DEGREE : -1;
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
    const mk_design *design = request->design;
    if (!mk_list_spans(job, pool, request->frames, request->breakpoints, &task->spans))
        return false;
    if (mk_bones_may_vanish(&design->bones)) {
        if (!mk_design_bone_entries(job, pool, task->plan, design, request->clip, request->frames,
                                    &task->entries))
            return false;
        round_in_place(task, design->set.count - 1, task->entries,
                       (size_t)design->bones.count * design->bones.texels * request->frames->frame_count);
    }
    task->items = (task->spans.count + SPANS_A_TASK - 1) / SPANS_A_TASK;
    uint32_t worker_count = mk_worker_count(job, task->items);
    task->workers = MK_NEW(job, pool, worker_state, worker_count);
    for (uint32_t w = 0; task->workers && w < worker_count; w++)
        if (!worker_init(job, pool, task, &task->workers[w]))
            return false;
    if (!task->workers || !measure_all(job, task))
        return false;
    sum_up(task, worker_count, result);
    return true;
}

bool mk_measure(mk_job *job, const mk_bake_plan *plan, const mk_measure_request *request,
                mk_measurement *result)
{
    measure_task task = {.plan = plan,
                         .request = request,
                         .normals = request->depth == MK_MEASURE_ALL && !plan->options.no_normals,
                         .residue = request->design->residue_slots > 0,
                         .bend_share = bend_share(plan->scene),
                         .rounding = float_rounding(plan)};
    mk_affine_invert(&plan->manifest.from_gltf, &task.to_gltf);
    mk_pool pool = mk_pool_make(job);
    bool ok = run(job, &pool, &task, result);
    mk_pool_free(&pool);
    return ok;
}
