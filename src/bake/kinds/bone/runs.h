// Some of a binding's slots, laid out for the skinning kernel.
#ifndef MK_BAKE_KINDS_BONE_RUNS_H
#define MK_BAKE_KINDS_BONE_RUNS_H

#include "bake/kinds/bone/binding.h"
#include "bake/subset.h"

// With the slots' rest positions as its input, and their normals if asked. The caller gives it a palette and
// an output.
bool mk_binding_skin_task(mk_job *job, mk_pool *pool, const mk_binding *binding, const mk_subset *subset,
                          bool normals, mk_skin_task *task);

#endif
