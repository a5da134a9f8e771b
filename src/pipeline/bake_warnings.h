// Warnings of a bake that is too far from its source, once it has been measured.
#ifndef MK_PIPELINE_BAKE_WARNINGS_H
#define MK_PIPELINE_BAKE_WARNINGS_H

#include "bake/search/choice.h"

void mk_warn_of_errors(mk_job *job, const mk_bake_plan *plan, const mk_choice *choice,
                       const mk_manifest *manifest);

#endif
