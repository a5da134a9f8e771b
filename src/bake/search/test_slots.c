// Begins a search, and keeps its test slots: the few on which frame counts are estimated.
#include "bake/search/trial.h"

#include "bake/effects/effects.h"
#include "bake/turns.h"

enum {
    EVEN_TEST_SLOTS = 192,
    TESTED_STRETCHES = 48, // each gives its eight outermost slots
    ADDED_TEST_SLOTS = 64, // at a time
};

// Slots that follow the same bones are neighbours, and the outermost of those stray furthest.
static void choose_test_slots(const mk_bake_plan *plan, bool *is_test_slot)
{
    uint64_t count = plan->slots.count;
    for (uint64_t i = 0; i < EVEN_TEST_SLOTS; i++)
        is_test_slot[i * count / EVEN_TEST_SLOTS] = true;
    for (uint64_t stretch = 0; stretch < TESTED_STRETCHES; stretch++) {
        for (unsigned corner = 0; corner < 8; corner++) {
            mk_vec3 outwards = mk_box_corner((mk_box){{-1, -1, -1}, {1, 1, 1}}, corner);
            uint64_t outermost = stretch * count / TESTED_STRETCHES;
            for (uint64_t slot = outermost; slot < (stretch + 1) * count / TESTED_STRETCHES; slot++)
                if (mk_dot(mk_sub(mk_planes_get(plan->first.position, slot),
                                  mk_planes_get(plan->first.position, outermost)),
                           outwards) > 0)
                    outermost = slot;
            is_test_slot[outermost] = true;
        }
    }
}

bool mk_search_begin(mk_job *job, const mk_bake_plan *plan, double budget, mk_search *search)
{
    const mk_bake_options *options = plan->options;
    mk_breakpoints *breakpoints = MK_NEW(job, plan->pool, mk_breakpoints, plan->clip_count);
    *search = (mk_search){.job = job,
                          .plan = plan,
                          .budget = budget,
                          .most_bytes = UINT64_MAX,
                          .fixed_frames = budget == 0 || options->frame_rate > 0 || options->frames ||
                                          options->skip ||
                                          (plan->effects && plan->effects->source->emitters.count > 0),
                          .breakpoints = breakpoints,
                          .worst_times = MK_NEW(job, plan->pool, double, plan->clip_count),
                          .is_test_slot = MK_NEW(job, plan->pool, bool, plan->slots.count)};
    if (!breakpoints || !search->worst_times || !search->is_test_slot)
        return false;
    for (uint32_t c = 0; c < plan->clip_count; c++)
        if (!mk_find_breakpoints(job, plan->pool, plan->scene, &plan->clips[c], &breakpoints[c]) ||
            !mk_cut_fast_motion(job, plan->pool, plan->scene, &plan->clips[c], &breakpoints[c]))
            return false;
    choose_test_slots(plan, search->is_test_slot);
    return mk_subset_of(job, plan->pool, plan, search->is_test_slot, &search->test_slots);
}

bool mk_add_test_slots(mk_search *search, const float *errors, double least)
{
    const mk_bake_plan *plan = search->plan;
    // The worst of each stretch of slots, so that they are not all neighbours.
    for (uint64_t group = 0; group < ADDED_TEST_SLOTS; group++) {
        uint64_t worst = group * plan->slots.count / ADDED_TEST_SLOTS;
        for (uint64_t slot = worst; slot < (group + 1) * plan->slots.count / ADDED_TEST_SLOTS; slot++)
            worst = errors[slot] > errors[worst] ? slot : worst;
        search->is_test_slot[worst] |= errors[worst] > least;
    }
    return mk_subset_of(search->job, plan->pool, plan, search->is_test_slot, &search->test_slots);
}
