// Warnings that come before a bake's long work, while there is time to stop it.
#ifndef MK_PIPELINE_BAKE_ADVICE_H
#define MK_PIPELINE_BAKE_ADVICE_H

#include "bake/plan.h"

void mk_advise_on_options(mk_job *job, const mk_scene *scene, const mk_bake_options *options);
bool mk_advise_on_clips(mk_job *job, const mk_bake_plan *plan);
// For a manifest whose textures are laid out.
bool mk_advise_on_size(mk_job *job, const mk_manifest *manifest);

#endif
