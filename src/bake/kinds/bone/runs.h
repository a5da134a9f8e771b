// Some of a binding's slots, ready to be skinned many times.
#ifndef MK_BAKE_KINDS_BONE_RUNS_H
#define MK_BAKE_KINDS_BONE_RUNS_H

#include "bake/kinds/bone/binding.h"
#include "bake/subset.h"

typedef struct mk_slot_skinner {
    const mk_binding *binding;
    const mk_subset *subset;
    mk_surface rest;
    const mk_skin_run *runs; // NULL if they would be too short to pay
    size_t run_count;
} mk_slot_skinner;

bool mk_slot_skinner_init(mk_job *job, mk_pool *pool, const mk_binding *binding, const mk_subset *subset,
                          bool normals, mk_slot_skinner *skinner);
// Positions, and normals of any length if `out` has them. `bones` has room for one more than the binding's.
void mk_skin_slots(const mk_slot_skinner *skinner, const mk_kernels *kernels, const mk_affine *bones,
                   const mk_surface *in, const mk_surface *out);

#endif
