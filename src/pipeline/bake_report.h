// What a bake tells its caller.
#ifndef MK_PIPELINE_BAKE_REPORT_H
#define MK_PIPELINE_BAKE_REPORT_H

#include "bake/search/choice.h"
#include "pipeline/bake_publish.h"

// What the stages learn that the manifest does not hold.
typedef struct mk_bake_notes {
    const mk_scene *scene; // that was baked
    const mk_choice *choice;
    const mk_mesh *mesh; // the main one
    const char *preview; // its file, or NULL
    double model_size;
} mk_bake_notes;

// Once every file is staged. It keeps nothing of its arguments.
mk_bake_report *mk_make_bake_report(mk_job *job, const mk_manifest *manifest, const mk_bake_site *site,
                                    const mk_bake_notes *notes);

#endif
