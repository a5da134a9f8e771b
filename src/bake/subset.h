// Some of a plan's slots, in any order, with a sampler for just those.
#ifndef MK_BAKE_SUBSET_H
#define MK_BAKE_SUBSET_H

#include "bake/plan.h"

typedef struct mk_subset {
    uint32_t count;
    const uint32_t *slots; // NULL if it is all of them, in order
    const mk_sampler *sampler;
} mk_subset;

static inline mk_subset mk_all_slots(const mk_bake_plan *plan)
{
    return (mk_subset){plan->slots.count, NULL, plan->sampler};
}

static inline uint32_t mk_subset_slot(const mk_subset *subset, uint32_t index)
{
    return subset->slots ? subset->slots[index] : index;
}

// The slots whose flag is set, in order.
bool mk_subset_of(mk_job *job, mk_pool *pool, const mk_bake_plan *plan, const bool *flags, mk_subset *subset);

// A plan whose slot i is slot order[i] of this one.
const mk_bake_plan *mk_reorder_slots(mk_job *job, const mk_bake_plan *plan, const uint32_t *order);

#endif
