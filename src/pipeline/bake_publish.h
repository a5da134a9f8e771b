// The last step of a bake: its manifest, and the move of all its files into place.
#ifndef MK_PIPELINE_BAKE_PUBLISH_H
#define MK_PIPELINE_BAKE_PUBLISH_H

#include "bake/plan.h"
#include "base/output.h"

// Where a bake goes.
typedef struct mk_bake_site {
    const char *folder; // NULL for memory
    const char *manifest;
    const char *const *owned; // the files of the earlier bake of this name
    uint32_t owned_count;
    mk_output *output; // the caller ends it
} mk_bake_site;

// Fails if a file that is not a bake's manifest has the manifest's name.
bool mk_open_bake_site(mk_job *job, const mk_bake_plan *plan, const char *folder, mk_bake_site *site);
// NAME + `ending`; but where the model itself lies under that name, NAME.baked + `ending`.
const char *mk_bake_file_name(mk_job *job, const mk_bake_plan *plan, const mk_bake_site *site,
                              const char *ending);
// Sets the manifest's `source`.
bool mk_record_bake_sources(mk_job *job, mk_bake_plan *plan, const mk_scene *source,
                            const mk_bake_site *site);
// Stages the manifest, which lists whatever else is staged.
bool mk_stage_manifest(mk_job *job, mk_bake_plan *plan, const mk_bake_site *site);
// To the folder.
bool mk_publish_bake(mk_job *job, const mk_bake_plan *plan, const mk_bake_site *site);

#endif
