// base/publish.c explains how a set of files is put in place; for a bake, the main file is the manifest.
// rebake.c decides what becomes of the files that are there already.
#include "pipeline/bake_publish.h"

#include "base/path.h"
#include "base/text.h"
#include "kits/kit.h"
#include "pipeline/rebake.h"

#include <string.h>

bool mk_open_bake_site(mk_job *job, const mk_bake_plan *plan, const char *folder, mk_bake_site *site)
{
    *site = (mk_bake_site){.folder = folder,
                           .manifest = mk_format(job, plan->pool, "%s.bake.json", plan->options->name),
                           .staged = MK_NEW(job, plan->pool, mk_file_records, 1)};
    if (!site->manifest || !site->staged)
        return false;
    mk_earlier_bake earlier = {0};
    const char *path = folder ? mk_path_join(job, plan->pool, folder, site->manifest) : NULL;
    if (folder && (!path || !mk_read_earlier_bake(job, plan->pool, path, &earlier)))
        return false;
    site->output = mk_output_begin(job, folder, site->manifest);
    if (site->output)
        mk_output_reclaim(site->output, earlier.names, earlier.name_count);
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
    return mk_record_staged_files(job, pool, site->output, site->staged) &&
           mk_manifest_write(job, pool, manifest, "", &text) &&
           mk_append_records(job, pool, site->staged, &text) &&
           mk_output_put(job, site->output, site->manifest, text);
}

// It plays from the staged files. After a kill, a file may be either bake's, so it has the records of both,
// and an empty one for a name that is new.
static bool write_interim(mk_job *job, mk_pool *pool, const mk_manifest *manifest, const mk_rebake *rebake,
                          mk_bytes *text)
{
    const mk_earlier_bake *earlier = rebake->earlier;
    mk_file_records records = {0};
    MK_ARRAY(const char *) names = {0};
    bool ok = MK_EXTEND(job, pool, &records, earlier->records.items, earlier->records.count) &&
              MK_EXTEND(job, pool, &names, earlier->names, earlier->name_count);
    for (uint32_t i = 0; ok && i < rebake->staged->count; i++) {
        const mk_file_record *staged = &rebake->staged->items[i];
        ok = MK_PUSH(job, pool, &records, *staged) &&
             (mk_has_record(&earlier->records, staged->name) ||
              (MK_PUSH(job, pool, &names, staged->name) &&
               MK_PUSH(job, pool, &records, (mk_file_record){.name = staged->name, .digest = ""})));
    }
    mk_manifest interim = *manifest;
    interim.files = names.items;
    interim.file_count = names.count;
    return ok && mk_manifest_write(job, pool, &interim, mk_output_staging_prefix(rebake->output), text) &&
           mk_append_records(job, pool, &records, text);
}

// Textures are staged first, then meshes, then the rest.
static uint32_t count_data_files(mk_job *job, mk_pool *pool, const mk_manifest *manifest,
                                 const mk_file_records *staged)
{
    uint32_t mesh_count = 0, count = 0;
    const char **meshes = mk_kit_meshes(job, pool, manifest, &mesh_count);
    for (uint32_t i = 0; meshes && i < staged->count; i++)
        for (uint32_t m = 0; m < mesh_count; m++)
            count = strcmp(staged->items[i].name, meshes[m]) == 0 ? i + 1 : count;
    return count;
}

// Make would bake again and again if the manifest stayed older than a source.
static bool is_up_to_date(const mk_commit *commit, const char *path, mk_bytes earlier, mk_bytes text)
{
    uint64_t modified = mk_os_path_status(path).modified;
    for (uint32_t i = 0; i < commit->input_count; i++)
        if (mk_os_path_status(commit->inputs[i].absolute_path).modified > modified)
            return false;
    return earlier.size == text.size && memcmp(earlier.data, text.data, text.size) == 0;
}

bool mk_publish_bake(mk_job *job, const mk_bake_plan *plan, const mk_manifest *manifest,
                     const mk_bake_site *site)
{
    mk_pool *pool = plan->pool;
    mk_commit commit = {.inputs = plan->scene->sources.files.items,
                        .input_count = plan->scene->sources.files.count};
    mk_earlier_bake earlier;
    mk_rebake rebake = {site->folder, site->manifest, site->output,
                        &earlier,     site->staged,   count_data_files(job, pool, manifest, site->staged)};
    const char *path = mk_path_join(job, pool, site->folder, site->manifest);
    mk_bytes text;
    bool changes = false;
    // Another run may have published while this one baked, so the earlier manifest is read again.
    if (mk_job_failed(job) || !mk_output_lock(job, site->output) ||
        !mk_read_earlier_bake(job, pool, path, &earlier) ||
        !mk_output_read(job, pool, site->output, site->manifest, &text) ||
        !mk_plan_rebake(job, pool, &rebake, &commit, &changes))
        return false;
    if (!changes && is_up_to_date(&commit, path, earlier.manifest, text))
        mk_output_leave_in_place(site->output, site->manifest);
    return (!changes || write_interim(job, pool, manifest, &rebake, &commit.interim_main)) &&
           mk_output_commit(job, site->output, &commit);
}
