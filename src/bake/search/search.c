// The search for the smallest bake within an error budget.
//
// A design fixes the mode, the rig, the precision and which slots have a residue; a trial (trial.h) then
// finds the fewest frames that it needs. Designs are tried likeliest first: the scene's own rig, with up to
// three sizes of residue; vertex mode; and rigs with ever more fitted bones. Each is estimated cheaply, and
// abandoned once it is clearly larger than the best so far.
//
// Estimates can only be too small. So the smallest trial is confirmed on every slot, which may make it grow,
// and this repeats until no trial is clearly smaller than a confirmed one. The result is small but not proven
// least; its error is always measured in full.
#include "bake/search/choice.h"

#include "bake/extent.h"
#include "bake/kinds/bone/design.h"
#include "bake/kinds/bone/fitted.h"
#include "bake/kinds/vertex/vertex.h"
#include "base/text.h"

enum {
    ROUNDS_A_STEP = 8,
    MOST_FITTED_BONES = 256,
};

// The shares of the budget that the bones' own misfit may take. The rest is for frame rate and rounding.
static const float MISFIT_SHARES[] = {0.9f, 0.6f, 0.2f};
// Under a budget only positions decide who has a residue.
static const float ANY_ANGLE = 180;

typedef struct design_search {
    mk_search *search;
    mk_precisions precisions;
    MK_ARRAY(mk_trial) trials;
} design_search;

// With `tried`, only among those that are known or thought to fit. NULL if there is none.
static mk_trial *smallest(const design_search *s, bool tried)
{
    mk_trial *best = NULL;
    for (uint32_t i = 0; i < s->trials.count; i++) {
        mk_trial *trial = &s->trials.items[i];
        if (trial->state != MK_TRIAL_UNFIT && !(tried && trial->state == MK_TRIAL_UNTRIED) &&
            (!best || trial->bytes < best->bytes))
            best = trial;
    }
    return best;
}

static uint64_t bytes_to_beat(const design_search *s)
{
    const mk_trial *best = smallest(s, true);
    return best ? best->bytes : UINT64_MAX;
}

// Past the most bytes, a size still tells how far off the budget is; but far past them it is not worth
// finding.
static uint64_t bytes_of_interest(const design_search *s)
{
    uint64_t most = s->search->most_bytes;
    return MK_MIN(bytes_to_beat(s), most > UINT64_MAX / 8 ? UINT64_MAX : 4 * most);
}

// With some room, as the best may yet grow when it is confirmed.
static uint64_t bytes_worth_trying(const design_search *s)
{
    uint64_t best = bytes_of_interest(s);
    return best == UINT64_MAX ? best : best + best / 8;
}

// Where rounding takes little of the budget, a finer precision would save next to no frames. The trials from
// `first` on differ only in precision.
static bool is_needless(const design_search *s, uint32_t first, mk_precision precision)
{
    for (uint32_t i = first; i < s->trials.count; i++) {
        const mk_trial *trial = &s->trials.items[i];
        if (trial->state == MK_TRIAL_ESTIMATED && trial->frame_error < s->search->budget / 5 &&
            mk_texel_bytes(trial->design.precision) <= mk_texel_bytes(precision))
            return true;
    }
    return false;
}

// Vertex mode with no rig.
typedef struct design_family {
    const mk_baked_rig *rig;
    mk_tolerance tolerance;
    mk_box offsets;
} design_family;

static bool begin_trial(const mk_search *search, const design_family *family, mk_precision precision,
                        mk_trial *trial)
{
    const mk_bake_plan *plan = search->plan;
    mk_design design;
    return (family->rig ? mk_bone_design(search->job, plan->pool, plan, family->rig, precision,
                                         family->tolerance, search->budget, &design)
                        : mk_vertex_design(search->job, plan, precision, family->offsets, &design)) &&
           mk_trial_begin(search, &design, trial);
}

// Of two precisions of one size, the later is taken only if it rounds clearly less.
static bool weigh_rival(const design_search *s, const design_family *family, mk_precision precision,
                        mk_trial *trial)
{
    const mk_search *search = s->search;
    if (mk_trial_least_bytes(search, trial) > bytes_worth_trying(s))
        return true;
    if (!mk_trial_find_frame_error(search, trial))
        return false;
    if (trial->frame_error < search->budget / 5)
        return true;
    mk_trial rival;
    if (!begin_trial(search, family, precision, &rival) || !mk_trial_find_frame_error(search, &rival))
        return false;
    if (rival.frame_error < trial->frame_error - search->budget / 20 ||
        (trial->frame_error > search->budget && rival.frame_error < trial->frame_error))
        *trial = rival;
    return true;
}

static bool try_precisions(design_search *s, const design_family *family)
{
    const mk_search *search = s->search;
    const mk_precision *precisions = s->precisions.items;
    for (uint32_t i = 0, first = s->trials.count; i < s->precisions.count; i++) {
        if (is_needless(s, first, precisions[i]))
            continue;
        // With its frames fixed, a design passes or fails by a hair, and costs little to try.
        bool has_rival = !search->fixed_frames && i + 1 < s->precisions.count &&
                         mk_texel_bytes(precisions[i + 1]) == mk_texel_bytes(precisions[i]);
        mk_trial trial;
        if (!begin_trial(search, family, precisions[i], &trial) ||
            (has_rival && !weigh_rival(s, family, precisions[++i], &trial)) ||
            !mk_trial_estimate(search, &trial, bytes_worth_trying(s), smallest(s, true)) ||
            !MK_PUSH(search->job, search->plan->pool, &s->trials, trial))
            return false;
    }
    return true;
}

// The range that offsets could have at any frame rate. Confirming a design gives it that of its own frames.
static bool widest_offsets(const mk_search *search, mk_box *range)
{
    const mk_bake_plan *plan = search->plan;
    mk_pool pool = mk_pool_make(search->job);
    mk_sample_space *space = mk_sample_space_create(search->job, &pool, plan->sampler);
    mk_extent extent = mk_extent_empty();
    mk_times times = {0};
    bool ok = space != NULL;
    for (uint32_t c = 0; ok && c < plan->clip_count; c++) {
        const mk_manifest_clip *clip = &plan->clips[c];
        ok = mk_list_span_times(search->job, &pool, clip, &search->breakpoints[c], &times);
        for (uint32_t i = 0; ok && i < times.count; i++) {
            mk_sample_begin(space, clip->source_clip, clip->start + times.items[i], false);
            for (mk_tile tile; mk_sample_next(space, &tile);)
                mk_extent_include(&extent, plan->kernels, tile.surface.position,
                                  mk_planes_from(plan->first.position, tile.first), tile.count);
            ok = (mk_extent_is_finite(&extent) || mk_fail_not_finite(search->job, clip)) &&
                 mk_progress(search->job, "finding the range", (double)i / times.count);
        }
    }
    mk_pool_free(&pool);
    mk_box seen = mk_extent_box(&extent);
    mk_vec3 margin = mk_scale(mk_sub(seen.max, seen.min), 0.03f);
    *range = (mk_box){mk_sub(seen.min, margin), mk_add(seen.max, margin)};
    return ok;
}

static bool try_vertex_mode(design_search *s)
{
    const mk_search *search = s->search;
    const mk_bake_plan *plan = search->plan;
    design_family family = {0};
    return (search->fixed_frames ? mk_offset_range(search->job, plan, &family.offsets)
                                 : widest_offsets(search, &family.offsets)) &&
           try_precisions(s, &family);
}

static mk_tolerance tolerance_for(const mk_search *search, size_t share)
{
    return (mk_tolerance){MISFIT_SHARES[share] * (float)search->budget, ANY_ANGLE};
}

// Sets `flags`, if given, for those slots.
static uint32_t count_misfits(const mk_baked_rig *rig, mk_tolerance tolerance, bool *flags)
{
    uint32_t count = 0;
    for (uint32_t slot = 0; slot < rig->binding.slot_count; slot++) {
        bool misfit = mk_needs_residue(rig, slot, tolerance);
        count += misfit;
        if (flags)
            flags[slot] = misfit;
    }
    return count;
}

static bool try_rig(design_search *s, const mk_baked_rig *rig)
{
    const mk_search *search = s->search;
    uint32_t last = MK_NONE;
    for (size_t share = 0; share < MK_COUNT(MISFIT_SHARES); share++) {
        mk_tolerance tolerance = tolerance_for(search, share);
        uint32_t misfits = count_misfits(rig, tolerance, NULL);
        uint64_t before = bytes_to_beat(s);
        if (misfits != last && !try_precisions(s, &(design_family){.rig = rig, .tolerance = tolerance}))
            return false;
        // A larger residue is only worth it while it pays for itself in frames.
        if (share > 0 && misfits != last && before != UINT64_MAX && bytes_to_beat(s) == before)
            break;
        last = misfits;
    }
    return true;
}

static uint32_t count_outliers(const mk_bone_fit *fit, double reach)
{
    const mk_fit_point *points = mk_fitter_points(fit->fitter);
    uint32_t count = 0;
    for (uint32_t p = 0; p < fit->subset.count; p++)
        count += points[p].error > reach * mk_bake_unit(fit->plan);
    return count;
}

// Whether bones in 8 bits have come so near to the budget that a closer fit might bring them within it.
static bool may_take_8_bits(const design_search *s)
{
    for (const mk_trial *trial = s->trials.items; trial < s->trials.items + s->trials.count; trial++)
        if (trial->design.skinning && trial->design.precision == MK_PRECISION_8BIT &&
            trial->frame_error >= 0 && trial->frame_error < 1.25 * s->search->budget)
            return true;
    return false;
}

// By a guess at what that many bones and the residue of the outliers would take, at the best design's frames.
static bool may_be_smallest(const design_search *s, const mk_bone_fit *fit, uint32_t bones, uint32_t outliers)
{
    const mk_trial *best = smallest(s, true);
    double frames = best ? (double)mk_trial_frames(s->search, best) : fit->frames;
    double table = fmax(16.0 * fit->plan->slots.count + 8.0 * fit->subset.count,
                        best ? (double)best->design.table_bytes : 0);
    double frame = (may_take_8_bits(s) ? 8.0 : 16.0) * bones + 12.0 * outliers;
    return table + frames * frame < 1.2 * (double)bytes_of_interest(s);
}

static bool try_fitted_rig(design_search *s, const mk_bone_fit *fit)
{
    mk_search *search = s->search;
    mk_pool *pool = search->plan->pool;
    mk_baked_rig *rig = MK_NEW(search->job, pool, mk_baked_rig, 1);
    return rig && mk_fitted_rig(search->job, pool, fit, rig) &&
           mk_survey_rig(search->job, pool, search->plan, search->breakpoints, rig) &&
           mk_add_test_slots(search, rig->survey.misfits, search->budget / 2) && try_rig(s, rig);
}

static uint32_t more_bones(uint32_t bones)
{
    return MK_MIN(bones + MK_MAX(bones * 2 / 5, 1), MOST_FITTED_BONES);
}

// Adds bones by about half at a time, and tries each rig that might be the smallest so far.
static bool try_bone_counts(design_search *s, mk_bone_fit *fit)
{
    mk_job *job = s->search->job;
    double reach = MISFIT_SHARES[0] * s->search->budget;
    uint32_t points = fit->subset.count;
    bool last = false;
    for (uint32_t bones = 1; !last && may_be_smallest(s, fit, bones, 0); bones = more_bones(bones)) {
        // Only a fit that is near the budget is worth polishing.
        if (!mk_fitter_grow(job, fit->fitter, bones) ||
            (count_outliers(fit, reach) <= points / 8 && !mk_fitter_improve(job, fit->fitter, ROUNDS_A_STEP)))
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

static bool try_fitted_bones(design_search *s, const mk_baked_rig *own)
{
    const mk_search *search = s->search;
    const mk_bake_plan *plan = search->plan;
    mk_pool pool = mk_pool_make(search->job);
    bool *flags = MK_NEW(search->job, &pool, bool, plan->slots.count);
    uint32_t misfits = flags ? count_misfits(own, tolerance_for(search, 1), flags) : 0;
    // Fitting takes seconds, so the residue must be a fair part of the bake.
    double residue_bytes = 12.0 * misfits * (double)plan->frame_count;
    mk_bone_fit fit;
    bool ok =
        flags && (misfits < 8 || (smallest(s, true) && residue_bytes < 0.2 * (double)bytes_to_beat(s)) ||
                  (mk_fitting_begin(search->job, &pool, plan, own, flags, MOST_FITTED_BONES, &fit) &&
                   try_bone_counts(s, &fit)));
    mk_pool_free(&pool);
    return ok;
}

// The likeliest winners come first, as each leaves less to try for those after it.
static bool try_designs(design_search *s)
{
    const mk_bake_options *options = s->search->plan->options;
    mk_bake_mode mode = mk_wanted_mode(options);
    if (mode == MK_MODE_VERTEX)
        return try_vertex_mode(s);
    const mk_baked_rig *rig = mk_first_rig(s->search);
    if (!rig)
        return false;
    bool bones_help = count_misfits(rig, tolerance_for(s->search, 0), NULL) < 0.9 * rig->binding.slot_count;
    return ((mode == MK_MODE_AUTO && !bones_help) || try_rig(s, rig)) &&
           (mode != MK_MODE_AUTO || try_vertex_mode(s)) && (options->bones > 0 || try_fitted_bones(s, rig));
}

static const char *cause_of(const mk_search *search, const mk_trial *trial, const mk_best_error *least)
{
    if (trial->frame_error > least->error / 2 || least->clip.duration == 0)
        return search->plan->options->bones > 0
                   ? "the fitted bones and rounding leave that much at any frame rate"
                   : "rounding leaves that much at any frame rate";
    return mk_format(search->job, search->plan->pool,
                     "at %.3f s, clip '%s' moves too abruptly for %.0f frames a second", least->time,
                     least->clip.name, (least->clip.frame_count - 1) / least->clip.duration);
}

static bool fail_with_best(const design_search *s)
{
    const mk_search *search = s->search;
    const mk_trial *best = NULL;
    for (uint32_t i = 0; i < s->trials.count; i++) {
        const mk_trial *trial = &s->trials.items[i];
        if (!best ||
            (search->fixed_frames ? trial->error < best->error : trial->frame_error < best->frame_error))
            best = trial;
    }
    mk_best_error least = {0};
    if (!best || !mk_trial_best_error(search, best, &least))
        return false;
    if (least.limited && best->frame_error <= search->budget)
        return mk_fail(search->job, MK_ERROR_LIMIT,
                       "to stay within %.3g mm, clip '%s' needs more than the limit of %.0f frames; "
                       "--limit-frames raises it, or raise --max-error",
                       1000 * search->budget, least.clip.name, (double)search->job->context.max_frames);
    const char *cause = cause_of(search, best, &least);
    if (!cause)
        return false;
    const mk_bake_options *options = search->plan->options;
    return mk_bad_input(search->job,
                        "no bake stays within %.3g mm; the best possible is about %.3g mm (%s mode, %s): %s. "
                        "Raise --max-error%s%s%s",
                        1000 * search->budget, 1000 * least.error, best->design.kind->name,
                        mk_precision_name(best->design.precision), cause,
                        search->fixed_frames ? ", or leave the frame rate to the search" : "",
                        options->precision ? ", or leave out --precision" : "",
                        mk_wanted_mode(options) != MK_MODE_AUTO ? ", or use --mode auto" : "");
}

// Designs that differ only in their residue would look alike, so only the best of them is listed.
static void add_candidate(mk_bake_candidate *list, uint32_t *count, mk_bake_candidate added)
{
    for (mk_bake_candidate *other = list; other < list + *count; other++) {
        if (other->mode != added.mode || other->precision != added.precision || other->bones != added.bones)
            continue;
        bool better = added.fits != other->fits ? added.fits : added.texture_bytes < other->texture_bytes;
        if (added.chosen || (better && !other->chosen))
            *other = added;
        return;
    }
    list[(*count)++] = added;
}

static bool list_candidates(const design_search *s, mk_choice *choice)
{
    mk_bake_candidate *list =
        MK_NEW(s->search->job, s->search->plan->pool, mk_bake_candidate, s->trials.count);
    for (uint32_t i = 0; list && i < s->trials.count; i++) {
        mk_trial *trial = &s->trials.items[i];
        // The plain vertex bake is always listed, for comparison.
        bool plain =
            trial->design.kind == &mk_vertex_kind && trial->design.precision == s->precisions.items[0];
        if (plain && trial->state == MK_TRIAL_UNTRIED && !mk_trial_rule_out(s->search, trial))
            return false;
        if (trial->state == MK_TRIAL_UNTRIED || !isfinite(trial->error))
            continue;
        add_candidate(list, &choice->candidate_count,
                      (mk_bake_candidate){.mode = trial->design.kind->mode,
                                          .precision = trial->design.precision,
                                          .bones = trial->design.bones.count,
                                          .frames = (uint32_t)mk_trial_frames(s->search, trial),
                                          .texture_bytes = trial->bytes,
                                          .max_error = trial->error,
                                          .fits = trial->state != MK_TRIAL_UNFIT ||
                                                  (plain && trial->error <= s->search->budget),
                                          .chosen = trial == choice->trial});
    }
    choice->candidates = list;
    return list != NULL;
}

// A closer look only ever makes a trial larger, so a confirmed one is chosen once no other is clearly
// smaller.
static bool confirm_smallest(design_search *s, mk_choice *choice)
{
    mk_search *search = s->search;
    for (;;) {
        mk_trial *best = smallest(s, false);
        if (!best || best->bytes > search->most_bytes ||
            (choice->trial && choice->trial->bytes <= best->bytes + best->bytes / 64))
            return true;
        // The test slots that made another trial grow will mostly do the same to this one, for far less work.
        if (choice->trial && best->state == MK_TRIAL_ESTIMATED &&
            best->test_slot_count < search->test_slots.count)
            best->state = MK_TRIAL_UNTRIED;
        if (!(best->state == MK_TRIAL_UNTRIED
                  ? mk_trial_estimate(search, best, bytes_worth_trying(s), smallest(s, true))
                  : mk_trial_confirm(search, best)))
            return false;
        if (best->state == MK_TRIAL_CONFIRMED && (!choice->trial || best->bytes < choice->trial->bytes))
            choice->trial = best;
    }
}

bool mk_search_bakes(mk_search *search, mk_choice *choice)
{
    design_search s = {.search = search, .precisions = mk_precisions_to_try(search->plan->options)};
    return try_designs(&s) && confirm_smallest(&s, choice) &&
           (choice->trial ? list_candidates(&s, choice) : fail_with_best(&s));
}

bool mk_try_budget(mk_search *search, mk_choice *choice, uint64_t *bytes)
{
    design_search s = {.search = search, .precisions = mk_precisions_to_try(search->plan->options)};
    if (!try_designs(&s) || !confirm_smallest(&s, choice))
        return false;
    *bytes = choice->trial ? choice->trial->bytes : bytes_to_beat(&s);
    return !choice->trial || list_candidates(&s, choice);
}
