// The search's rigs of fitted bones. One fit grows step by step, and only a step that might give the smallest
// bake becomes a rig, with its survey and its trials.
#include "bake/search/designs.h"

#include "bake/kinds/bone/fitted.h"

enum {
    ROUNDS_A_SPLIT = 2,
    ROUNDS_TO_POLISH = 4,
    MOST_FITTED_BONES = 256,
};

static uint32_t count_outliers(const mk_bone_fit *fit, double reach)
{
    const mk_fit_point *points = mk_fitter_points(fit->fitter);
    uint32_t count = 0;
    for (uint32_t p = 0; p < fit->subset.count; p++)
        count += points[p].error > reach * mk_bake_unit(fit->plan);
    return count;
}

// Whether bones in 8 bits have come so near to the budget that a closer fit might bring them within it.
static bool may_take_8_bits(const mk_design_search *s)
{
    for (const mk_trial *trial = s->trials.items; trial != MK_END(s->trials); trial++)
        if (trial->design.skinning && trial->design.precision == MK_PRECISION_8BIT &&
            trial->frame_error >= 0 && trial->frame_error < 1.25 * s->search->budget)
            return true;
    return false;
}

// By a guess at what that many bones and the residue of the outliers would take, at the best design's frames.
static bool may_be_smallest(const mk_design_search *s, const mk_bone_fit *fit, uint32_t bones,
                            uint32_t outliers)
{
    const mk_trial *best = mk_smallest_trial(s, true);
    double frames = best ? (double)mk_trial_frames(s->search, best) : fit->frames;
    double table = fmax(16.0 * fit->plan->slots.count + 8.0 * fit->subset.count,
                        best ? (double)best->design.table_bytes : 0);
    double frame = (may_take_8_bits(s) ? 8.0 : 16.0) * bones + 12.0 * outliers;
    // More bones may do with fewer frames, unless the misfit leaves blending enough of the budget already.
    uint32_t present = mk_fitter_bone_count(fit->fitter);
    bool is_close = present > 0 && bones > present && count_outliers(fit, 0.75 * s->search->budget) == 0;
    return table + frames / (is_close ? 1 : 1.5) * frame < (double)mk_bytes_of_interest(s);
}

// A fit that is far from the budget need only put its bones in the right places.
static bool grow(mk_job *job, const mk_bone_fit *fit, uint32_t bones, double reach)
{
    uint32_t points = fit->subset.count;
    bool is_far = count_outliers(fit, reach) > points / 2;
    return mk_fitter_grow(job, fit->fitter, bones, is_far ? 1 : ROUNDS_A_SPLIT) &&
           (count_outliers(fit, reach) > points / 8 || mk_fitter_improve(job, fit->fitter, ROUNDS_TO_POLISH));
}

static bool try_fitted_rig(mk_design_search *s, const mk_bone_fit *fit)
{
    mk_search *search = s->search;
    mk_pool *pool = search->plan->pool;
    mk_baked_rig *rig = MK_NEW(search->job, pool, mk_baked_rig, 1);
    return rig && mk_fitted_rig(search->job, pool, fit, rig) &&
           mk_survey_rig(search->job, pool, search->plan, search->breakpoints, rig) &&
           mk_add_test_slots(search, rig->survey.misfits, search->budget / 2) && mk_try_rig(s, rig);
}

static uint32_t more_bones(uint32_t bones)
{
    return MK_MIN(bones + MK_MAX(bones * 2 / 5, 1), MOST_FITTED_BONES);
}

// Adds bones by about half at a time, and tries each rig that might be the smallest so far.
static bool try_bone_counts(mk_design_search *s, mk_bone_fit *fit)
{
    mk_job *job = s->search->job;
    double reach = mk_misfit_tolerance(s->search, 0).metres;
    uint32_t points = fit->subset.count;
    bool last = false;
    for (uint32_t bones = 1; !last && may_be_smallest(s, fit, bones, 0); bones = more_bones(bones)) {
        if (!grow(job, fit, bones, reach))
            return false;
        uint32_t outliers = count_outliers(fit, reach), found = mk_fitter_bone_count(fit->fitter);
        // Errors fall no faster than the bones grow in number.
        bool hopeless = bones >= 16 && count_outliers(fit, reach * MOST_FITTED_BONES / bones) > points / 2;
        last = hopeless || count_outliers(fit, reach / 2) == 0 || found < bones || bones == MOST_FITTED_BONES;
        // While there is much residue, the next step will do better.
        bool worth_trying = last || outliers <= bones / 2 || !may_be_smallest(s, fit, more_bones(bones), 0);
        if (worth_trying && outliers <= points / 2 && may_be_smallest(s, fit, found, outliers) &&
            !try_fitted_rig(s, fit))
            return false;
    }
    return true;
}

bool mk_try_fitted_bones(mk_design_search *s, const mk_baked_rig *own)
{
    const mk_search *search = s->search;
    const mk_bake_plan *plan = search->plan;
    mk_pool pool = mk_pool_make(search->job);
    bool *flags = MK_NEW(search->job, &pool, bool, plan->slots.count);
    uint32_t misfits = flags ? mk_count_misfits(own, mk_misfit_tolerance(search, 1), flags) : 0;
    // Fitting takes seconds, so the residue must be a fair part of the bake.
    const mk_trial *best = mk_smallest_trial(s, true);
    uint64_t frames = best ? MK_MAX(mk_trial_frames(search, best), plan->frame_count) : 0;
    bool is_minor = best && 12.0 * misfits * (double)frames < 0.2 * (double)best->bytes;
    mk_bone_fit fit;
    bool ok = flags && (misfits < 8 || is_minor ||
                        (mk_fitting_begin(search->job, &pool, plan, own, flags, MOST_FITTED_BONES, &fit) &&
                         try_bone_counts(s, &fit)));
    mk_pool_free(&pool);
    return ok;
}
