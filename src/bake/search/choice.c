// With an error budget the search (search.c) chooses, and with one of bytes several do (bytes.c). Without
// one, frames and precision are as the options give them: the vertex design, the bone design or, in auto
// mode, the smaller of the two is taken, and one trial measures it. A plain vertex bake needs no trial, as it
// measures itself while it is written.
#include "bake/search/choice.h"

#include "bake/effects/effects.h"
#include "bake/kinds/bone/design.h"
#include "bake/kinds/bone/fitted.h"
#include "bake/kinds/none/none.h"
#include "bake/kinds/vertex/vertex.h"
#include "bake/search/bytes.h"
#include "bake/timeline.h"
#include "options/targets.h"

enum {
    ROUNDS_A_SPLIT = 3,
    FINAL_ROUNDS = 16, // of a fit with a given number of bones
    MOBILE_BYTES = 8 << 20,
};

// With no budget, a slot has a residue if the bones alone leave it this far off: a share of the model's size.
static const float PLAIN_MISFIT = 1e-4f, FLOAT_MISFIT = 1e-5f, PLAIN_DEGREES = 1;

bool mk_bake_needs_choice(const mk_bake_plan *plan)
{
    // The vertex baker does not know how root motion's track blends.
    return mk_wanted_mode(plan->options) != MK_MODE_VERTEX || mk_has_budget(plan->options) ||
           (plan->root_motion.correct && !plan->options->no_measure);
}

static bool fit_all_slots(mk_job *job, const mk_bake_plan *plan, const mk_baked_rig *own, mk_baked_rig *rig)
{
    mk_pool pool = mk_pool_make(job);
    bool *flags = MK_NEW(job, &pool, bool, plan->slots.count);
    for (uint32_t slot = 0; flags && slot < plan->slots.count; slot++)
        flags[slot] = true;
    mk_bone_fit fit;
    bool ok = flags && mk_fitting_begin(job, &pool, plan, own, flags, plan->options->bones, &fit) &&
              mk_fitter_grow(job, fit.fitter, plan->options->bones, ROUNDS_A_SPLIT) &&
              mk_fitter_improve(job, fit.fitter, FINAL_ROUNDS) && mk_fitted_rig(job, plan->pool, &fit, rig);
    mk_pool_free(&pool);
    return ok;
}

const mk_baked_rig *mk_first_rig(const mk_search *search)
{
    mk_job *job = search->job;
    const mk_bake_plan *plan = search->plan;
    mk_baked_rig own, *rig = MK_NEW(job, plan->pool, mk_baked_rig, 1);
    if (!rig || !mk_own_rig(job, plan->pool, plan, &own))
        return NULL;
    *rig = own;
    if (plan->options->bones > 0 && !fit_all_slots(job, plan, &own, rig))
        return NULL;
    return mk_survey_rig(job, plan->pool, plan, search->budget > 0 ? search->breakpoints : NULL, rig) ? rig
                                                                                                      : NULL;
}

static bool plain_bone_design(const mk_search *search, mk_precision precision, mk_design *design)
{
    const mk_bake_plan *plan = search->plan;
    const mk_baked_rig *rig = mk_first_rig(search);
    if (!rig)
        return false;
    float size = fmaxf(plan->size, mk_box_diagonal(mk_box_of_points(rig->binding.rest, plan->slots.count)) /
                                       mk_bake_unit(plan));
    mk_tolerance tolerance = {size * (precision == MK_PRECISION_FLOAT ? FLOAT_MISFIT : PLAIN_MISFIT),
                              PLAIN_DEGREES};
    bool lossy = plan->options->bones > 0;
    if (lossy)
        tolerance = (mk_tolerance){INFINITY, INFINITY};
    if (!mk_bone_design(search->job, plan->pool, plan, rig, precision, tolerance, 0, design))
        return false;
    for (uint32_t slot = 0; lossy && slot < plan->slots.count; slot++)
        design->bones.misfit = fmaxf(design->bones.misfit, rig->survey.misfits[slot]);
    return true;
}

static bool choose_without_budget(mk_search *search, mk_precision precision, mk_choice *choice)
{
    mk_job *job = search->job;
    const mk_bake_plan *plan = search->plan;
    mk_bake_mode mode = mk_wanted_mode(plan->options);
    mk_design vertex = {0}, bone = {0};
    if ((mode != MK_MODE_BONE && !mk_vertex_design(job, plan, precision, (mk_box){0}, &vertex)) ||
        (mode != MK_MODE_VERTEX && !plain_bone_design(search, precision, &bone)))
        return false;
    uint64_t frames = plan->frame_count;
    bool bones =
        mode == MK_MODE_BONE ||
        (mode == MK_MODE_AUTO && bone.table_bytes + frames * bone.frame_bytes < frames * vertex.frame_bytes);
    if (mode != MK_MODE_VERTEX && bone.stored_slots > plan->slots.count / 2)
        choice->hint =
            "bones do not move most of this model; --max-error fits bones to it, which may be far smaller";
    if (!bones && !plan->root_motion.correct)
        return true;
    mk_trial *trial = MK_NEW(job, plan->pool, mk_trial, 1);
    choice->trial = trial;
    if (!trial || !mk_trial_begin(search, bones ? &bone : &vertex, trial) ||
        !mk_within_limit(job, MK_LIMIT_OUTPUT_BYTES, 0.75 * (double)trial->bytes) ||
        !mk_trial_confirm(search, trial))
        return false;
    if (isfinite(trial->error))
        return true;
    return mk_bad_input(job,
                        "some vertex moves further than %s precision can hold; use --precision float, or "
                        "--scale or --unit if the model is not meant to be that large",
                        mk_precision_name(precision));
}

bool mk_model_size(mk_job *job, const mk_bake_plan *plan, double *size)
{
    mk_box reach = {0};
    if (plan->size == 0 && plan->slots.count > 0 && !mk_offset_range(job, plan, &reach))
        return false;
    *size = fmaxf(plan->size, mk_box_diagonal(reach));
    return true;
}

static bool budget_in_metres(mk_job *job, const mk_bake_plan *plan, double *budget)
{
    *budget = plan->options->max_error;
    if (!plan->options->max_error_is_percent || *budget == 0)
        return true;
    double size;
    if (!mk_model_size(job, plan, &size))
        return false;
    *budget *= (float)size / 100;
    return *budget > 0 ||
           mk_bad_input(job, "the model has no size to take a percentage of; give --max-error a length");
}

// A target that prefers PNGs does so because it alters EXRs, so a search keeps to them.
mk_precisions mk_precisions_to_try(const mk_bake_options *options)
{
    if (options->precision != MK_PRECISION_DEFAULT)
        return (mk_precisions){{options->precision}, 1};
    if (mk_is_quantised(mk_traits_of(options->target)->default_precision))
        return (mk_precisions){{MK_PRECISION_SPLIT16, MK_PRECISION_8BIT}, 2};
    return (mk_precisions){{MK_PRECISION_HALF, MK_PRECISION_SPLIT16, MK_PRECISION_8BIT, MK_PRECISION_FLOAT},
                           4};
}

static bool choose_within_error(mk_job *job, const mk_bake_plan *plan, mk_choice *choice)
{
    mk_search search;
    if (!budget_in_metres(job, plan, &choice->budget) || !mk_search_begin(job, plan, choice->budget, &search))
        return false;
    if (search.budget == 0)
        return choose_without_budget(&search, mk_precisions_to_try(plan->options).items[0], choice);
    uint64_t most = plan->options->max_bytes;
    return mk_search_bakes(&search, choice) &&
           (most == 0 || choice->trial->bytes <= most ||
            mk_bad_input(
                job, "the smallest bake within %.3g mm takes %.0f bytes; raise --max-bytes or --max-error",
                1000 * search.budget, (double)choice->trial->bytes));
}

static bool search_and_measure(mk_job *job, const mk_bake_plan *plan, mk_choice *choice)
{
    bool only_bytes = plan->options->max_bytes > 0 && plan->options->max_error == 0;
    if (!(only_bytes ? mk_choose_within_bytes(job, plan, choice) : choose_within_error(job, plan, choice)))
        return false;
    const mk_trial *trial = choice->trial;
    if (!trial)
        return true;
    // No number of bytes cures the drift of effects.
    if (only_bytes)
        choice->budget = fmax(choice->budget, mk_error_of_effects(plan, choice->budget));
    choice->design = trial->design;
    choice->clips = trial->clips;
    if (plan->options->mobile && trial->bytes > MOBILE_BYTES)
        mk_warn(job, "bake-large",
                "the textures take %.1f MB, which is much for a phone; --max-error, --simplify or fewer "
                "clips make them smaller",
                (double)trial->bytes / 1e6);
    return mk_within_limit(job, MK_LIMIT_FRAMES, (double)mk_total_frames(trial->clips, plan->clip_count));
}

mk_choice mk_plain_choice(const mk_bake_plan *plan)
{
    return (mk_choice){
        .design = {.kind = plan->slots.count > 0 ? mk_wanted_kind(plan->options) : &mk_no_slots_kind,
                   .precision = plan->options->precision},
        .clips = plan->clips};
}

bool mk_choose_bake(mk_job *job, const mk_bake_plan *plan, mk_choice *choice)
{
    mk_bake_plan with_steps;
    if (!mk_plan_with_steps(job, plan, &with_steps))
        return false;
    *choice = mk_plain_choice(&with_steps);
    if (plan->slots.count == 0)
        return budget_in_metres(job, plan, &choice->budget);
    if (plan->options->mode == MK_MODE_DEFAULT && mk_wanted_mode(plan->options) == MK_MODE_VERTEX &&
        !mk_is_foreign(choice->design.kind))
        choice->hint = mk_hint_at_bones(job, plan, choice->design.precision);
    return !mk_job_failed(job) &&
           (!mk_bake_needs_choice(plan) || search_and_measure(job, &with_steps, choice));
}
