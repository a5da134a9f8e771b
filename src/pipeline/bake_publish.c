// base/publish.c explains how a set of files is put in place. For a bake the main file is the manifest, and
// the earlier manifest of the same name lists the files that may be replaced or deleted. Any other file in
// the way is the user's, and stops the bake.
#include "pipeline/bake_publish.h"

#include "base/path.h"
#include "base/text.h"

#include <string.h>

// From the disk, where the output goes, even if the caller serves the models from elsewhere.
static bool read_earlier_manifest(mk_job *job, mk_pool *pool, const char *path, mk_bake_site *site)
{
    mk_context context = job->context;
    mk_source_list *files_read = job->files_read;
    job->context.open_file = NULL;
    job->context.close_file = NULL;
    job->files_read = NULL;
    mk_bytes text;
    bool is_manifest = true;
    bool ok = !mk_file_exists(job, path) ||
              (mk_read_file(job, pool, path, &text) &&
               mk_manifest_owned_files(job, pool, text, &is_manifest, &site->owned, &site->owned_count));
    job->context = context;
    job->files_read = files_read;
    if (ok && !is_manifest) {
        mk_job_enter_file(job, path);
        return mk_fail(job, MK_ERROR_IO,
                       "this file is in the way and is not a bake's manifest; move it, or give "
                       "another --name or folder");
    }
    return ok;
}

bool mk_open_bake_site(mk_job *job, const mk_bake_plan *plan, const char *folder, mk_bake_site *site)
{
    *site = (mk_bake_site){.folder = folder,
                           .manifest = mk_format(job, plan->pool, "%s.bake.json", plan->options->name)};
    if (!site->manifest)
        return false;
    const char *path = folder ? mk_path_join(job, plan->pool, folder, site->manifest) : NULL;
    if (folder && (!path || !read_earlier_manifest(job, plan->pool, path, site)))
        return false;
    site->output = mk_output_begin(job, folder, site->manifest);
    if (site->output)
        mk_output_reclaim(site->output, site->owned, site->owned_count);
    return site->output != NULL;
}

const char *mk_bake_file_name(mk_job *job, const mk_bake_plan *plan, const mk_bake_site *site,
                              const char *ending)
{
    const char *name = mk_format(job, plan->pool, "%s%s", plan->options->name, ending);
    if (!name || !site->folder)
        return name;
    const char *path = mk_path_join(job, plan->pool, site->folder, name);
    const char *real = path ? mk_real_path(job, plan->pool, path) : NULL;
    const mk_source_list *sources = &plan->scene->sources;
    for (uint32_t i = 0; real && i < sources->files.count; i++) {
        const char *source = mk_real_path(job, plan->pool, sources->files.items[i].absolute_path);
        if (source && strcmp(source, real) == 0)
            return mk_format(job, plan->pool, "%s.baked%s", plan->options->name, ending);
    }
    return mk_job_failed(job) ? NULL : name;
}

bool mk_stage_manifest(mk_job *job, mk_pool *pool, const mk_manifest *manifest, const mk_bake_site *site)
{
    mk_bytes text;
    return mk_manifest_write(job, pool, manifest, "", &text) &&
           mk_output_put(job, site->output, site->manifest, text);
}

// It plays from the staged files, and claims the earlier bake's too, so that after a kill the next run can
// still tell them from the user's own.
static bool write_interim(mk_job *job, const mk_bake_plan *plan, const mk_manifest *manifest,
                          const mk_bake_site *site, mk_bytes *text)
{
    mk_manifest interim = *manifest;
    const char **names =
        MK_NEW(job, plan->pool, const char *, (size_t)interim.file_count + site->owned_count);
    if (!names)
        return false;
    for (uint32_t i = 0; i < interim.file_count; i++)
        names[i] = interim.files[i];
    for (uint32_t i = 0; i < site->owned_count; i++)
        names[interim.file_count++] = site->owned[i];
    interim.files = names;
    return mk_manifest_write(job, plan->pool, &interim, mk_output_staging_prefix(site->output), text);
}

bool mk_publish_bake(mk_job *job, const mk_bake_plan *plan, const mk_manifest *manifest,
                     const mk_bake_site *site)
{
    mk_commit commit = {.inputs = plan->scene->sources.files.items,
                        .input_count = plan->scene->sources.files.count,
                        .keep_unlisted_files = true};
    return write_interim(job, plan, manifest, site, &commit.interim_main) &&
           mk_output_commit(job, site->output, &commit);
}
