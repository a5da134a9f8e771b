// Project files: many bakes with shared settings and one byte budget, each made again only when it must be.
// docs/projects.md describes the file.
//
// Ownership: the caller destroys the report and the files that it is given. Views point into the report and
// live as long as it does.
// Threads: a build runs several bakes at once, so any of the context's callbacks may run on several threads.
// Two builds must not write to one folder.
#ifndef MESHKILN_PROJECT_H
#define MESHKILN_PROJECT_H

#include "options.h"

MK_BEGIN_DECLARATIONS

typedef struct mk_build_options {
    size_t size;
    bool force;   // bake even what is up to date
    bool dry_run; // only read the project file
} mk_build_options;

typedef enum mk_build_outcome {
    MK_BUILD_NOT_RUN,
    MK_BUILD_BAKED,
    MK_BUILD_UP_TO_DATE,
    MK_BUILD_FAILED,
} mk_build_outcome;

// One bake of a project. The library makes these structs, and later releases may add fields at their ends.
typedef struct mk_built {
    const char *name;
    // What `meshkiln bake` would take in the project file's folder, but for -o; up to a NULL.
    const char *const *arguments;
    mk_build_outcome outcome;
    const mk_error *error; // if it failed

    // If it was baked or is up to date.
    const char *manifest; // a path
    mk_bake_mode mode;
    uint32_t frames;
    uint64_t texture_bytes;
    double max_error;  // metres; negative if it was not measured
    double model_size; // metres
} mk_built;

typedef struct mk_build_report {
    uint64_t max_bytes;     // the budget of all the bakes together; 0 if there is none
    uint64_t texture_bytes; // of them all
    uint32_t failures;
} mk_build_report;

// Puts each bake in a folder of its own name within `folder`. A bake that fails stops no other, unless they
// share a budget, and does not fail the call: the report tells of it.
MK_API mk_status mk_build(const mk_context *context, const char *project_path, const char *folder,
                          const mk_build_options *options, mk_build_report **report, mk_error *error);
// NULL past the last.
MK_API const mk_built *mk_build_report_bake(const mk_build_report *report, uint32_t index);
MK_API void mk_build_report_destroy(mk_build_report *report);

// Adds a bake of these models, with whatever has been set in `settings`, to a project file, which is created
// if need be. It takes the place of an earlier bake of the same name and models.
MK_API mk_status mk_project_add(const mk_context *context, const char *project_path,
                                const char *const *models, uint32_t model_count, const mk_settings *settings,
                                mk_error *error);

// One file: the JSON Schema of project files, for editors.
MK_API mk_status mk_project_schema(const mk_context *context, mk_files **files, mk_error *error);

MK_END_DECLARATIONS

#endif
