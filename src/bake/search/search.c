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
#include "bake/search/designs.h"

#include "bake/extent.h"
#include "bake/kinds/vertex/vertex.h"

// The shares of the budget that the bones' own misfit may take. The rest is for frame rate and rounding.
static const float MISFIT_SHARES[] = {0.9f, 0.6f, 0.2f};
// Under a budget only positions decide who has a residue.
static const float ANY_ANGLE = 180;

mk_trial *mk_smallest_trial(const mk_design_search *s, bool tried)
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

uint64_t mk_bytes_to_beat(const mk_design_search *s)
{
    const mk_trial *best = mk_smallest_trial(s, true);
    return best ? best->bytes : UINT64_MAX;
}

uint64_t mk_bytes_of_interest(const mk_design_search *s)
{
    uint64_t most = s->search->most_bytes;
    return MK_MIN(mk_bytes_to_beat(s), most > UINT64_MAX / 8 ? UINT64_MAX : 4 * most);
}

// With some room, as the best may yet grow when it is confirmed.
static uint64_t bytes_worth_trying(const mk_design_search *s)
{
    uint64_t best = mk_bytes_of_interest(s);
    return best == UINT64_MAX ? best : best + best / 8;
}

// Then a finer precision would save next to no frames, as the worst rounding seldom meets the worst blending.
static bool rounds_little(const mk_search *search, const mk_trial *trial)
{
    return trial->frame_error < search->budget / 3;
}

// The trials from `first` on differ only in precision.
static bool is_needless(const mk_design_search *s, uint32_t first, mk_precision precision)
{
    for (uint32_t i = first; i < s->trials.count; i++) {
        const mk_trial *trial = &s->trials.items[i];
        if (trial->state == MK_TRIAL_ESTIMATED && rounds_little(s->search, trial) &&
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
static bool weigh_rival(const mk_design_search *s, const design_family *family, mk_precision precision,
                        mk_trial *trial)
{
    const mk_search *search = s->search;
    if (mk_trial_least_bytes(search, trial) > bytes_worth_trying(s))
        return true;
    if (!mk_trial_find_frame_error(search, trial))
        return false;
    if (rounds_little(search, trial))
        return true;
    mk_trial rival;
    if (!begin_trial(search, family, precision, &rival) || !mk_trial_find_frame_error(search, &rival))
        return false;
    if (rival.frame_error < trial->frame_error - search->budget / 20 ||
        (trial->frame_error > search->budget && rival.frame_error < trial->frame_error))
        *trial = rival;
    return true;
}

static bool try_precisions(mk_design_search *s, const design_family *family)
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
            !mk_trial_estimate(search, &trial, bytes_worth_trying(s), mk_smallest_trial(s, true)) ||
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

static bool try_vertex_mode(mk_design_search *s)
{
    const mk_search *search = s->search;
    const mk_bake_plan *plan = search->plan;
    design_family family = {0};
    return (search->fixed_frames ? mk_offset_range(search->job, plan, &family.offsets)
                                 : widest_offsets(search, &family.offsets)) &&
           try_precisions(s, &family);
}

mk_tolerance mk_misfit_tolerance(const mk_search *search, size_t level)
{
    return (mk_tolerance){MISFIT_SHARES[level] * (float)search->budget, ANY_ANGLE};
}

uint32_t mk_count_misfits(const mk_baked_rig *rig, mk_tolerance tolerance, bool *flags)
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

bool mk_try_rig(mk_design_search *s, const mk_baked_rig *rig)
{
    const mk_search *search = s->search;
    uint32_t last = MK_NONE;
    for (size_t level = 0; level < MK_COUNT(MISFIT_SHARES); level++) {
        mk_tolerance tolerance = mk_misfit_tolerance(search, level);
        uint32_t misfits = mk_count_misfits(rig, tolerance, NULL);
        uint64_t before = mk_bytes_to_beat(s);
        if (misfits != last && !try_precisions(s, &(design_family){.rig = rig, .tolerance = tolerance}))
            return false;
        // A larger residue is only worth it while it pays for itself in frames.
        if (level > 0 && misfits != last && before != UINT64_MAX && mk_bytes_to_beat(s) == before)
            break;
        last = misfits;
    }
    return true;
}

// The likeliest winners come first, as each leaves less to try for those after it.
static bool try_designs(mk_design_search *s)
{
    const mk_bake_options *options = s->search->plan->options;
    mk_bake_mode mode = mk_wanted_mode(options);
    if (mode == MK_MODE_VERTEX)
        return try_vertex_mode(s);
    const mk_baked_rig *rig = mk_first_rig(s->search);
    if (!rig)
        return false;
    bool bones_help =
        mk_count_misfits(rig, mk_misfit_tolerance(s->search, 0), NULL) < 0.9 * rig->binding.slot_count;
    return ((mode == MK_MODE_AUTO && !bones_help) || mk_try_rig(s, rig)) &&
           (mode != MK_MODE_AUTO || try_vertex_mode(s)) &&
           (options->bones > 0 || mk_try_fitted_bones(s, rig));
}

// A closer look only ever makes a trial larger, so a confirmed one is chosen once no other is clearly
// smaller.
static bool confirm_smallest(mk_design_search *s, mk_choice *choice)
{
    mk_search *search = s->search;
    for (;;) {
        mk_trial *best = mk_smallest_trial(s, false);
        if (!best || best->bytes > search->most_bytes ||
            (choice->trial && choice->trial->bytes <= best->bytes + best->bytes / 64))
            return true;
        // The test slots that made another trial grow will mostly do the same to this one, for far less work.
        if (choice->trial && best->state == MK_TRIAL_ESTIMATED &&
            best->test_slot_count < search->test_slots.count)
            best->state = MK_TRIAL_UNTRIED;
        if (!(best->state == MK_TRIAL_UNTRIED
                  ? mk_trial_estimate(search, best, bytes_worth_trying(s), mk_smallest_trial(s, true))
                  : mk_trial_confirm(search, best)))
            return false;
        if (best->state == MK_TRIAL_CONFIRMED && (!choice->trial || best->bytes < choice->trial->bytes))
            choice->trial = best;
    }
}

bool mk_search_bakes(mk_search *search, mk_choice *choice)
{
    mk_design_search s = {.search = search, .precisions = mk_precisions_to_try(search->plan->options)};
    return try_designs(&s) && confirm_smallest(&s, choice) &&
           (choice->trial ? mk_list_candidates(&s, choice) : mk_fail_with_best(&s));
}

bool mk_try_budget(mk_search *search, mk_choice *choice, uint64_t *bytes)
{
    mk_design_search s = {.search = search, .precisions = mk_precisions_to_try(search->plan->options)};
    if (!try_designs(&s) || !confirm_smallest(&s, choice))
        return false;
    *bytes = choice->trial ? choice->trial->bytes : mk_bytes_to_beat(&s);
    return !choice->trial || mk_list_candidates(&s, choice);
}
