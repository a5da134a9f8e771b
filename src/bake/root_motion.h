// Finding what carries a model about, so that its travel and turning can be taken out of the textures.
#ifndef MK_BAKE_ROOT_MOTION_H
#define MK_BAKE_ROOT_MOTION_H

#include "bake/plan.h"

// None unless the options ask for it. Of the plan it needs no more than the clips and slots.
bool mk_find_root_motion(mk_job *job, const mk_bake_plan *plan, mk_root_motion *found);

#endif
