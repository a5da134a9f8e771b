// What a search tells its user: the candidates, or why there is none.
#include "bake/search/designs.h"

#include "bake/kinds/vertex/vertex.h"
#include "base/text.h"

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

bool mk_fail_with_best(const mk_design_search *s)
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

bool mk_list_candidates(const mk_design_search *s, mk_choice *choice)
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
