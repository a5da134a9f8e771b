// A project file, read and checked.
#ifndef MK_PROJECT_PROJECT_H
#define MK_PROJECT_PROJECT_H

#include "base/json.h"
#include "options/settings.h"

typedef struct mk_project_bake {
    const char *name; // a safe file name, which no other bake has
    const char **models;
    uint32_t model_count;
    mk_settings *settings;
    const char *const *arguments; // the same as a command line, up to a NULL
    bool shares_budget;
    uint32_t index; // in the file's list
} mk_project_bake;

typedef struct mk_project {
    const char *path;
    mk_bytes text;
    json_t *json;
    uint64_t max_bytes; // 0 if there is no budget for all the bakes together
    MK_ARRAY(mk_project_bake) bakes;
} mk_project;

// End the project even if this fails.
bool mk_read_project(mk_job *job, mk_pool *pool, const char *path, mk_project *project);
void mk_project_end(mk_project *project);

uint32_t mk_bake_line(const mk_project *project, const mk_project_bake *bake);

// What a bake is called. `given` may be NULL.
const char *mk_project_bake_name(mk_job *job, mk_pool *pool, const char *given, const char *model);

#endif
