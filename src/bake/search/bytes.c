// A bake's size falls about as a power of its error, so the two are close to a straight line in logarithms.
// The error that fills a number of bytes is found on that line by secants: beyond the last two answers until
// there is one on either side, and then between those. Four or five searches usually do.
#include "bake/search/bytes.h"

// Errors here are shares of the model's size. Below the finest, what floats round away is most of the error.
// The coarsest leaves nothing of a motion.
static const double FIRST_ERROR = 1e-3, FINEST_ERROR = 2e-6, COARSEST_ERROR = 100;
static const double AIM = 0.985, FULL = 0.96; // shares of the bytes
static const double USUAL_POWER = 0.5;        // blending's error falls with the square of the frames
static const double SHORTEST_STRIDE = 1.04, LONGEST_STRIDE = 16;

typedef struct answer {
    double error; // 0 if there is none yet
    double bytes; // may be infinite
} answer;

static double clamp(double value, double least, double most)
{
    return fmin(fmax(value, least), most);
}

static double power_between(answer a, answer b)
{
    return mk_log(a.bytes / b.bytes) / mk_log(b.error / a.error);
}

static double beyond(answer before, answer last, double aim)
{
    double power = before.error > 0 && isfinite(before.bytes + last.bytes)
                       ? clamp(power_between(before, last), 0.02, 2)
                       : USUAL_POWER;
    double stride =
        clamp(mk_pow(last.bytes / aim, (last.bytes > aim ? 1 : -1) / power), SHORTEST_STRIDE, LONGEST_STRIDE);
    return clamp(last.bytes > aim ? last.error * stride : last.error / stride, FINEST_ERROR, COARSEST_ERROR);
}

// Never very near either end, as sizes come in steps.
static double between(answer over, answer fits, double aim)
{
    double share = isfinite(over.bytes) ? mk_log(over.bytes / aim) / mk_log(over.bytes / fits.bytes) : 0.5;
    return over.error * mk_pow(fits.error / over.error, clamp(share, 0.15, 0.85));
}

// Searches of one plan under one error budget after another.
typedef struct sizer {
    mk_search search;
    double size;    // of the model
    mk_choice best; // the most exact that fits; it has no trial until one does
    mk_pool pool;   // which that lives in
} sizer;

static bool size_within(sizer *s, double error, uint64_t *bytes)
{
    mk_job *job = s->search.job;
    mk_pool pool = mk_pool_make(job);
    mk_bake_plan plan = *s->search.plan;
    plan.pool = &pool;
    mk_search search = s->search;
    search.plan = &plan;
    search.budget = error * s->size;
    mk_choice choice = {.budget = search.budget};
    // The test slots that earlier searches added are as telling in this one.
    bool ok = mk_subset_of(job, &pool, &plan, search.is_test_slot, &search.test_slots) &&
              mk_try_budget(&search, &choice, bytes);
    if (ok && choice.trial && mk_trial_frames(&search, choice.trial) > job->context.max_frames)
        *bytes = UINT64_MAX;
    if (ok && choice.trial && *bytes <= search.most_bytes &&
        (!s->best.trial || choice.trial->error < s->best.trial->error)) {
        mk_pool_free(&s->pool);
        mk_pool_absorb(&s->pool, &pool);
        s->best = choice;
    }
    mk_pool_free(&pool);
    return ok;
}

// Until a bake all but fills the bytes, or no smaller error will fit.
static bool close_in(sizer *s)
{
    double most = (double)s->search.most_bytes;
    answer over = {0}, fits = {0}, before = {0};
    for (double error = FIRST_ERROR;;) {
        uint64_t bytes;
        if (!size_within(s, error, &bytes))
            return false;
        answer last = {error, bytes == UINT64_MAX ? INFINITY : (double)bytes};
        *(bytes <= s->search.most_bytes ? &fits : &over) = last;
        bool enclosed = over.error > 0 && fits.error > 0;
        if (fits.bytes >= FULL * most || (enclosed && fits.error < SHORTEST_STRIDE * over.error))
            return true;
        error = enclosed ? between(over, fits, AIM * most) : beyond(before, last, AIM * most);
        if (error == last.error)
            return true;
        before = last;
    }
}

static bool fail_with_smallest(sizer *s)
{
    uint64_t most = s->search.most_bytes, bytes;
    s->search.most_bytes = UINT64_MAX;
    if (!size_within(s, COARSEST_ERROR, &bytes))
        return false;
    if (bytes == UINT64_MAX)
        return mk_bad_input(s->search.job, "no bake of any size can hold this motion; look for a huge scale "
                                           "or key in the model, or leave out --precision");
    return mk_bad_input(s->search.job,
                        "no bake fits in %.0f bytes; the smallest takes %.0f. Raise --max-bytes, or bake "
                        "less with --simplify, --no-normals or --clip",
                        (double)most, (double)bytes);
}

bool mk_choose_within_bytes(mk_job *job, const mk_bake_plan *plan, mk_choice *choice)
{
    sizer s = {.pool = mk_pool_make(job)};
    if (!mk_model_size(job, plan, &s.size))
        return false;
    // Any budget will do for a model that is a still point.
    s.size = s.size > 0 ? s.size : 1;
    if (!mk_search_begin(job, plan, s.size, &s.search))
        return false;
    s.search.most_bytes = plan->options->max_bytes;
    bool ok = close_in(&s) && (s.best.trial || fail_with_smallest(&s));
    mk_pool_absorb(plan->pool, &s.pool);
    *choice = s.best;
    return ok;
}
