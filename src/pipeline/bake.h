// Baking, for the rest of the library.
#ifndef MK_PIPELINE_BAKE_H
#define MK_PIPELINE_BAKE_H

#include "base/job.h"

#include <meshkiln/bake.h>

// To `folder`, or without one to `files`. `report` may be NULL.
void mk_run_bake(mk_job *job, const mk_scene *scene, const mk_bake_options *options, const char *folder,
                 mk_files **files, mk_bake_report **report);
// To `files`, of which only the preview will be kept, so that it speaks of no others.
void mk_bake_for_preview(mk_job *job, const mk_scene *scene, const mk_bake_options *options, mk_files **files,
                         mk_bake_report **report);
// The texture bytes that the bake would have, without making its textures.
bool mk_weigh_bake(mk_job *job, const mk_scene *scene, const mk_bake_options *options, uint64_t *bytes);

#endif
