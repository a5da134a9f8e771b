// What a build leaves in each bake's folder, so that the next one can tell whether to bake it again.
#ifndef MK_PROJECT_RECORD_H
#define MK_PROJECT_RECORD_H

#include "bake/manifest.h"
#include "project/budget.h"
#include "project/project.h"

typedef struct mk_build_record {
    double model_size;
    // For a bake that shares the project's budget.
    int step;
    mk_size_curve sizes;
} mk_build_record;

// Where one bake of a project goes.
typedef struct mk_build_site {
    const mk_project_bake *bake;
    const char *folder, *manifest; // paths
} mk_build_site;

// True, with the record and the manifest, if the folder holds the whole bake that these settings and these
// sources gave. It is no error if it does not.
bool mk_find_current_bake(mk_job *job, mk_pool *pool, const mk_build_site *site, mk_build_record *record,
                          mk_manifest *manifest);
// Of the bake that is in the folder, whose manifest it reads. A record that is already there is not touched.
bool mk_record_bake(mk_job *job, mk_pool *pool, const mk_build_site *site, const mk_build_record *record,
                    mk_manifest *manifest);

#endif
