// Where a bake's files are staged, and their move into place.
#ifndef MK_PIPELINE_BAKE_PUBLISH_H
#define MK_PIPELINE_BAKE_PUBLISH_H

#include "bake/plan.h"
#include "pipeline/bake_record.h"

// Where a bake goes.
typedef struct mk_bake_site {
    const char *folder; // NULL for memory
    const char *manifest;
    mk_file_records *staged; // filled in with the manifest
    mk_output *output;       // the caller ends it
} mk_bake_site;

// Fails if a file that is not a bake's manifest has the manifest's name.
bool mk_open_bake_site(mk_job *job, const mk_bake_plan *plan, const char *folder, mk_bake_site *site);
// NAME + `ending`; but where the model itself lies under that name, NAME.baked + `ending`.
const char *mk_bake_file_name(mk_job *job, const mk_bake_plan *plan, const mk_bake_site *site,
                              const char *ending);
bool mk_stage_manifest(mk_job *job, mk_pool *pool, const mk_manifest *manifest, const mk_bake_site *site);
// To the folder.
bool mk_publish_bake(mk_job *job, const mk_bake_plan *plan, const mk_manifest *manifest,
                     const mk_bake_site *site);

#endif
