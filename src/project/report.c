// The public call that builds a project, and its report.
#include "project/build.h"

typedef struct full_report {
    mk_build_report summary;
    mk_pool pool; // which has the project's names too
    mk_built *bakes;
    uint32_t count;
} full_report;

static bool run(mk_job *job, const mk_project *project, const char *folder, const mk_build_options *options,
                full_report *report)
{
    report->count = project->bakes.count;
    report->bakes = MK_NEW(job, &report->pool, mk_built, report->count);
    for (uint32_t i = 0; report->bakes && i < report->count; i++) {
        const mk_project_bake *bake = &project->bakes.items[i];
        report->bakes[i] = (mk_built){.name = bake->name, .arguments = bake->arguments, .max_error = -1};
    }
    if (!report->bakes || !(options->dry_run || mk_build_project(job, &report->pool, project, folder,
                                                                 options->force, report->bakes)))
        return false;
    report->summary.max_bytes = project->max_bytes;
    for (const mk_built *built = report->bakes; built < report->bakes + report->count; built++) {
        report->summary.texture_bytes += built->texture_bytes;
        report->summary.failures += built->outcome == MK_BUILD_FAILED;
    }
    return true;
}

mk_status mk_build(const mk_context *context, const char *project_path, const char *folder,
                   const mk_build_options *options, mk_build_report **report, mk_error *error)
{
    mk_job job;
    mk_build_options ours;
    if (report)
        *report = NULL;
    if (!mk_job_begin(&job, context) || !MK_GIVEN(&job, project_path) || !MK_GIVEN(&job, report) ||
        !MK_READ_OPTIONS(&job, mk_build_options, &ours, options) ||
        !(ours.dry_run || (folder && folder[0]) || mk_bad_argument(&job, "folder", "must not be empty")))
        return mk_job_end(&job, error);
    mk_pool pool = mk_pool_make(&job);
    full_report *made = MK_NEW(&job, &pool, full_report, 1);
    if (!made)
        return mk_job_end(&job, error);
    made->pool = pool;
    mk_project project;
    bool ok = mk_read_project(&job, &made->pool, project_path, &project) &&
              run(&job, &project, folder, &ours, made);
    mk_project_end(&project);
    if (ok)
        *report = &made->summary;
    else
        mk_pool_free(&made->pool);
    return mk_job_end(&job, error);
}

const mk_built *mk_build_report_bake(const mk_build_report *report, uint32_t index)
{
    const full_report *full = (const full_report *)report;
    return full && index < full->count ? &full->bakes[index] : NULL;
}

void mk_build_report_destroy(mk_build_report *report)
{
    if (report)
        mk_pool_free(&((full_report *)report)->pool);
}
