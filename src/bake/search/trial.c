// Each clip's frame count is found alone. Error does not fall steadily with it: frames that land on the
// source's keys do far better than a few more that do not. So fractions and multiples of the clip's own rate
// are tried first, and then the count is bracketed and bisected to within 1/64. Most counts fail, so each
// measurement starts at the time where the last did worst, and stops at the first error over the budget.
#include "bake/search/trial.h"

#include "bake/effects/effects.h"
#include "bake/kinds/vertex/vertex.h"
#include "bake/timeline.h"

#include <string.h>

enum {
    ROUNDING_FRAMES = 384, // over all clips, at which the error on frames is estimated
    // A step freezes everything between two frames, which is always harmless at this rate: see MK_JUMP_BLUR.
    HIGHEST_RATE = 2048,
    MOST_BONE_ENTRIES = 1 << 24, // in one clip
    MOST_ALIGNED = 8,            // multiples and fractions of a clip's own rate that are tried
    BEST_ERROR_FRAMES = 1 << 15,
};

uint64_t mk_trial_frames(const mk_search *search, const mk_trial *trial)
{
    return mk_total_frames(trial->clips, search->plan->clip_count);
}

static void count_bytes(const mk_search *search, mk_trial *trial)
{
    mk_effects_cost effects = mk_cost_of_effects(search->plan, search->budget);
    trial->bytes = trial->design.table_bytes + effects.once +
                   mk_trial_frames(search, trial) * (trial->design.frame_bytes + effects.each_frame);
}

uint64_t mk_trial_least_bytes(const mk_search *search, const mk_trial *trial)
{
    uint64_t frames = 0;
    for (uint32_t c = 0; c < search->plan->clip_count; c++)
        frames += MK_MIN(trial->clips[c].frame_count, search->fixed_frames ? UINT32_MAX : 2);
    return trial->design.table_bytes + frames * trial->design.frame_bytes;
}

bool mk_trial_begin(const mk_search *search, const mk_design *design, mk_trial *trial)
{
    const mk_bake_plan *plan = search->plan;
    *trial = (mk_trial){
        .design = *design,
        .frame_error = -1,
        .clips = MK_COPY(search->job, search->plan->pool, mk_manifest_clip, plan->clips, plan->clip_count)};
    if (!trial->clips)
        return false;
    count_bytes(search, trial);
    return true;
}

// One clip of one trial. Its frames are counted here by the gaps between them.
typedef struct clip_search {
    const mk_search *search;
    const mk_design *design;
    uint32_t index;
    mk_measure_depth depth;
    uint32_t own_gaps, most_gaps;
    mk_manifest_clip best; // the fewest frames that have passed
    bool found;
} clip_search;

static clip_search begin_clip(const mk_search *search, const mk_design *design, uint32_t index)
{
    const mk_manifest_clip *clip = &search->plan->clips[index];
    clip_search s = {.search = search, .design = design, .index = index, .own_gaps = clip->frame_count - 1};
    double most = fmin(clip->duration * HIGHEST_RATE, (double)search->job->context.max_frames - 1);
    most = fmin(most, (double)MOST_BONE_ENTRIES / MK_MAX(design->bones.count * design->bones.texels, 1));
    s.most_gaps = search->fixed_frames ? s.own_gaps : (uint32_t)fmax(most, s.own_gaps);
    return s;
}

static bool with_gaps(const clip_search *s, uint32_t gaps, mk_manifest_clip *clip)
{
    const mk_search *search = s->search;
    *clip = search->plan->clips[s->index];
    if (gaps == s->own_gaps)
        return true;
    clip->frame_count = gaps + 1;
    return search->breakpoints[s->index].jumps.count == 0 ||
           mk_find_steps(search->job, search->plan, clip, false);
}

static bool measure_test_slots(const mk_search *search, mk_measure_request request, double *error)
{
    mk_measurement found = {0};
    request.subset = &search->test_slots;
    request.first_time = search->worst_times[request.clip];
    bool ok = mk_measure(search->job, search->plan, &request, &found);
    search->worst_times[request.clip] = found.worst_time;
    *error = fmax(*error, found.error);
    return ok;
}

// Whether that many are enough. False also on an error, which the job then holds.
static bool try_gaps(clip_search *s, uint32_t gaps)
{
    const mk_search *search = s->search;
    mk_manifest_clip clip;
    double error = 0;
    mk_measure_request request = {.design = s->design,
                                  .clip = s->index,
                                  .frames = &clip,
                                  .breakpoints = &search->breakpoints[s->index],
                                  .depth = s->depth,
                                  .give_up = search->budget};
    if (mk_job_failed(search->job) || !with_gaps(s, gaps, &clip) ||
        !measure_test_slots(search, request, &error) || error > search->budget)
        return false;
    s->best = clip;
    s->best.max_error = error;
    s->found = true;
    return true;
}

// More frames are not always better: those that fall on the source's keys do far better than their
// neighbours. They are tried from the fewest up, as a failure costs little. Returns the most that failed.
static uint32_t try_aligned(clip_search *s, uint32_t too_few)
{
    uint64_t own = s->own_gaps;
    for (uint32_t i = 1; i < 2 * MOST_ALIGNED && !s->found; i++) {
        uint64_t divisor = i < MOST_ALIGNED ? MOST_ALIGNED + 1 - i : 1;
        uint64_t gaps = i < MOST_ALIGNED ? own / divisor : own * (i + 1 - MOST_ALIGNED);
        if (own % divisor == 0 && gaps > too_few && gaps <= s->most_gaps && !try_gaps(s, (uint32_t)gaps))
            too_few = (uint32_t)gaps;
    }
    return too_few;
}

// Strides away from a first guess, ever further, until it has too few frames on one side and enough on the
// other; and then bisects. With no `guess` it only doubles and bisects.
static void find_frames(clip_search *s, uint32_t least, uint32_t guess)
{
    if (s->search->fixed_frames || s->own_gaps == 0) {
        try_gaps(s, s->own_gaps);
        return;
    }
    // Colour and visibility have no error to tell when frames are too few.
    least = s->search->plan->effects ? MK_MAX(least, s->own_gaps) : least;
    int64_t too_few = try_aligned(s, least - 1);
    int64_t enough = s->found ? s->best.frame_count - 1 : (int64_t)s->most_gaps + 1;
    int64_t next = s->found ? (too_few + enough) / 2 : 2 * too_few, stride = next;
    bool is_guessed = guess > too_few && guess <= enough;
    if (is_guessed) {
        next = guess;
        stride = 1 + guess / 32;
    }
    for (; enough > too_few + 1 + (s->found ? enough / 64 : 0) && !mk_job_failed(s->search->job);
         stride *= 2) {
        next = MK_MAX(MK_MIN(next, enough - 1), too_few + 1);
        *(try_gaps(s, (uint32_t)next) ? &enough : &too_few) = next;
        stride = MK_MIN(MK_MAX(stride, 1), (int64_t)UINT32_MAX);
        int64_t middle = (too_few + enough) / 2;
        if (!s->found)
            next = too_few + stride;
        else
            next = is_guessed && too_few >= guess ? MK_MIN(too_few + stride, middle)
                                                  : MK_MAX(enough - stride, middle);
    }
}

bool mk_trial_find_frame_error(const mk_search *search, mk_trial *trial)
{
    const mk_bake_plan *plan = search->plan;
    if (trial->frame_error >= 0)
        return true;
    uint64_t stride = (plan->frame_count + ROUNDING_FRAMES - 1) / ROUNDING_FRAMES;
    for (uint32_t c = 0; c < plan->clip_count; c++) {
        mk_manifest_clip clip = plan->clips[c];
        clip.frame_count = (uint32_t)((clip.frame_count - 1 + stride - 1) / stride) + 1;
        clip.step_count = 0;
        mk_measurement found;
        mk_measure_request request = {
            .design = &trial->design, .subset = &search->test_slots, .clip = c, .frames = &clip};
        if (!mk_measure(search->job, plan, &request, &found))
            return false;
        trial->frame_error = fmax(trial->frame_error, found.error);
    }
    return true;
}

bool mk_trial_rule_out(const mk_search *search, mk_trial *trial)
{
    const mk_bake_plan *plan = search->plan;
    memcpy(trial->clips, plan->clips, plan->clip_count * sizeof *trial->clips);
    trial->state = MK_TRIAL_UNFIT;
    count_bytes(search, trial);
    trial->error = fmax(trial->frame_error, 0);
    bool settled = trial->error > search->budget && !search->fixed_frames;
    for (uint32_t c = 0; !settled && c < plan->clip_count; c++) {
        mk_measure_request request = {.design = &trial->design,
                                      .clip = c,
                                      .frames = &plan->clips[c],
                                      .breakpoints = &search->breakpoints[c]};
        if (mk_job_failed(search->job) || !measure_test_slots(search, request, &trial->error))
            return false;
    }
    return !mk_job_failed(search->job);
}

bool mk_trial_estimate(const mk_search *search, mk_trial *trial, uint64_t most_bytes, const mk_trial *similar)
{
    uint32_t count = search->plan->clip_count;
    trial->error = 0;
    for (uint32_t c = 0; !search->fixed_frames && c < count; c++)
        trial->clips[c].frame_count = MK_MIN(trial->clips[c].frame_count, 2);
    count_bytes(search, trial);
    if (trial->bytes > most_bytes)
        return true;
    if (!mk_trial_find_frame_error(search, trial))
        return false;
    if (trial->frame_error > search->budget)
        return mk_trial_rule_out(search, trial);
    for (uint32_t c = 0; c < count; c++) {
        clip_search s = begin_clip(search, &trial->design, c);
        uint64_t affordable = 1 + (most_bytes - trial->bytes) / trial->design.frame_bytes;
        bool limited = !search->fixed_frames && affordable < s.most_gaps;
        s.most_gaps = limited ? (uint32_t)affordable : s.most_gaps;
        find_frames(&s, 1, similar ? similar->clips[c].frame_count - 1 : 0);
        if (!s.found && limited) {
            trial->bytes = most_bytes + 1;
            return !mk_job_failed(search->job);
        }
        if (!s.found)
            return mk_trial_rule_out(search, trial);
        trial->clips[c] = s.best;
        trial->error = fmax(trial->error, s.best.max_error);
        count_bytes(search, trial);
    }
    trial->state = MK_TRIAL_ESTIMATED;
    trial->test_slot_count = search->test_slots.count;
    return !mk_job_failed(search->job);
}

// The vertex baker takes the range of quantised offsets from the frames that it bakes.
static bool update_range(const mk_search *search, mk_trial *trial, bool *changed)
{
    *changed = false;
    if (trial->design.kind != &mk_vertex_kind || !mk_is_quantised(trial->design.precision))
        return true;
    mk_bake_plan plan = mk_plan_with_clips(search->plan, trial->clips);
    mk_packing before = trial->design.set.textures[0].packing;
    mk_box range;
    if (!mk_offset_range(search->job, &plan, &range) ||
        !mk_vertex_design(search->job, &plan, trial->design.precision, range, &trial->design))
        return false;
    const mk_packing *after = &trial->design.set.textures[0].packing;
    *changed = !mk_equal(before.scale, after->scale) || !mk_equal(before.bias, after->bias);
    return true;
}

// Measures a clip on every slot, and gives it more frames until it passes. `errors` is room for the slots'.
static bool confirm_clip(mk_search *search, mk_trial *trial, uint32_t index, float *errors, bool *raised)
{
    const mk_bake_plan *plan = search->plan;
    mk_manifest_clip *clip = &trial->clips[index];
    mk_subset all = mk_all_slots(plan);
    bool skip = search->budget == 0 && plan->options->no_measure;
    mk_measure_request request = {.design = &trial->design,
                                  .subset = &all,
                                  .clip = index,
                                  .frames = clip,
                                  .breakpoints = &search->breakpoints[index],
                                  .depth = skip ? MK_MEASURE_BOUNDS : MK_MEASURE_ALL,
                                  .slot_errors = errors};
    // Slow normals wait until the positions have passed.
    if (search->budget > 0 && mk_has_slow_normals(plan->sampler))
        request.depth = MK_MEASURE_POSITIONS;
    for (uint32_t failures = 0;;) {
        mk_measurement found;
        memset(errors, 0, all.count * sizeof *errors);
        if (!mk_measure(search->job, plan, &request, &found))
            return false;
        clip->max_error = found.error;
        clip->normal_error = found.normal_error;
        clip->bounds = found.bounds;
        if (search->budget == 0 || found.error <= search->budget) {
            if (request.depth != MK_MEASURE_POSITIONS)
                break;
            request.depth = MK_MEASURE_ALL;
            continue;
        }
        search->worst_times[index] = found.worst_time;
        clip_search s = begin_clip(search, &trial->design, index);
        s.depth = MK_MEASURE_POSITIONS;
        if (!mk_add_test_slots(search, errors, 0.9 * search->budget))
            return false;
        if (!search->fixed_frames && s.own_gaps > 0)
            find_frames(&s, clip->frame_count + clip->frame_count / 16 * failures++, clip->frame_count);
        if (!s.found)
            return mk_trial_rule_out(search, trial);
        *clip = s.best;
        *raised = true;
    }
    for (uint32_t slot = 0; slot < all.count; slot++)
        trial->slot_errors[slot] = fmaxf(trial->slot_errors[slot], errors[slot]);
    trial->error = fmax(trial->error, clip->max_error);
    return true;
}

bool mk_trial_confirm(mk_search *search, mk_trial *trial)
{
    const mk_bake_plan *plan = search->plan;
    float *errors = MK_NEW(search->job, plan->pool, float, plan->slots.count);
    trial->slot_errors = MK_NEW(search->job, plan->pool, float, plan->slots.count);
    bool again = false;
    if (!errors || !trial->slot_errors || !update_range(search, trial, &again))
        return false;
    do {
        bool raised = false;
        trial->error = 0;
        memset(trial->slot_errors, 0, plan->slots.count * sizeof *errors);
        for (uint32_t c = 0; c < plan->clip_count; c++) {
            if (!confirm_clip(search, trial, c, errors, &raised))
                return false;
            if (trial->state == MK_TRIAL_UNFIT)
                return true;
        }
        again = false;
        if (raised && !update_range(search, trial, &again))
            return false;
    } while (again);
    trial->state = MK_TRIAL_CONFIRMED;
    count_bytes(search, trial);
    return true;
}

bool mk_trial_best_error(const mk_search *search, const mk_trial *trial, mk_best_error *best)
{
    const mk_bake_plan *plan = search->plan;
    uint64_t affordable = BEST_ERROR_FRAMES / plan->frame_count;
    mk_subset all = mk_all_slots(search->plan);
    for (uint32_t c = 0; c < plan->clip_count; c++) {
        clip_search s = begin_clip(search, &trial->design, c);
        uint64_t times = 1;
        while (2 * times <= affordable && 2 * times * s.own_gaps <= s.most_gaps)
            times *= 2;
        mk_manifest_clip clip;
        mk_measurement found;
        mk_measure_request request = {.design = &trial->design,
                                      .subset = times > 1 ? &search->test_slots : &all,
                                      .clip = c,
                                      .frames = &clip,
                                      .breakpoints = &search->breakpoints[c],
                                      .depth = MK_MEASURE_POSITIONS};
        if (!with_gaps(&s, (uint32_t)(times * s.own_gaps), &clip) ||
            !mk_measure(search->job, search->plan, &request, &found))
            return false;
        if (c == 0 || found.error > best->error)
            *best = (mk_best_error){found.error, found.worst_time, clip,
                                    !search->fixed_frames &&
                                        s.most_gaps + UINT64_C(1) >= search->job->context.max_frames};
    }
    return true;
}
