// What a bake tells its caller.
#ifndef MK_PIPELINE_BAKE_REPORT_H
#define MK_PIPELINE_BAKE_REPORT_H

#include "pipeline/bake_publish.h"

// What the stages learn that the manifest does not hold.
typedef struct mk_bake_notes {
    const char *preview, *hint;
    uint32_t vertices, triangles;
    const mk_bake_candidate *candidates;
    uint32_t candidate_count;
} mk_bake_notes;

// Once every file is staged. It keeps nothing of its arguments.
mk_bake_report *mk_make_bake_report(mk_job *job, const mk_bake_plan *plan, const mk_bake_site *site,
                                    const mk_bake_notes *notes);

#endif
