#ifndef MK_PIPELINE_REBAKE_H
#define MK_PIPELINE_REBAKE_H

#include "pipeline/bake_record.h"

typedef struct mk_rebake {
    const char *folder, *manifest_name;
    mk_output *output; // locked
    const mk_earlier_bake *earlier;
    const mk_file_records *staged;
    uint32_t data_count; // the first of those are textures and meshes, which must be just as they were baked
} mk_rebake;

// Decides what becomes of each file in the folder, telling the output and adding to the commit's lists.
// `*changes` is whether any but the manifest is written or removed.
bool mk_plan_rebake(mk_job *job, mk_pool *pool, const mk_rebake *rebake, mk_commit *commit, bool *changes);

#endif
