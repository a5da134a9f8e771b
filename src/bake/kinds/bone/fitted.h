// Rigs in which fitted bones take over some slots from the scene's own.
#ifndef MK_BAKE_KINDS_BONE_FITTED_H
#define MK_BAKE_KINDS_BONE_FITTED_H

#include "bake/kinds/bone/rig.h"

typedef struct mk_bone_fit {
    const mk_bake_plan *plan;
    const mk_baked_rig *base;
    const bool *flags; // for each slot, whether it is fitted
    mk_subset subset;
    mk_fitter *fitter;              // grow and improve this
    uint32_t frames, learnt_frames; // of all the plan's clips; and how many of them, evenly spread, it has
} mk_bone_fit;

bool mk_fitting_begin(mk_job *job, mk_pool *pool, const mk_bake_plan *plan, const mk_baked_rig *base,
                      const bool *flags, uint32_t most_bones, mk_bone_fit *fitting);
// The rig as the fitter now stands, without the bones that nothing follows. Not yet surveyed.
bool mk_fitted_rig(mk_job *job, mk_pool *pool, const mk_bone_fit *fitting, mk_baked_rig *rig);

#endif
