#include "pipeline/bake_manifest.h"

#include "bake/kinds/kind.h"
#include "base/path.h"
#include "options/record.h"

bool mk_begin_manifest(mk_job *job, const mk_bake_settings *settings, const mk_bake_plan *plan,
                       const mk_choice *choice, mk_manifest *manifest)
{
    const mk_bake_options *options = &settings->options;
    *manifest =
        (mk_manifest){.kind = choice->design.kind,
                      .target = options->target,
                      .from_gltf = settings->from_gltf,
                      .flip_v = settings->flip_v,
                      .lookup_uv = options->lookup_uv,
                      .slots = plan->slots.count,
                      .clips = MK_COPY(job, plan->pool, mk_manifest_clip, choice->clips, plan->clip_count),
                      .clip_count = plan->clip_count,
                      .error_budget = choice->budget,
                      .root_motion = options->root_motion,
                      .sockets = options->sockets,
                      .socket_count = options->socket_count};
    for (uint32_t c = 0; manifest->clips && options->no_measure && c < plan->clip_count; c++)
        manifest->clips[c].max_error = manifest->clips[c].normal_error = -1;
    return manifest->clips != NULL;
}

bool mk_list_sources(mk_job *job, const mk_bake_plan *plan, const mk_scene *source, const char *folder,
                     mk_manifest *manifest)
{
    folder = folder ? folder : ".";
    uint32_t count = plan->scene->sources.files.count;
    mk_source_file *files = MK_COPY(job, plan->pool, mk_source_file, plan->scene->sources.files.items, count);
    for (uint32_t i = 0; files && i < count; i++)
        files[i].path = mk_relative_path(job, plan->pool, folder, files[i].absolute_path);
    if (mk_job_failed(job))
        return false;
    manifest->sources = files;
    manifest->source_count = count;
    manifest->source_options = mk_write_option_record(job, plan->pool, source, plan->options, folder);
    return manifest->source_options != NULL;
}

// Each instance's slots.
static bool list_parts(mk_job *job, const mk_bake_plan *plan, mk_manifest *manifest)
{
    const mk_scene *scene = plan->scene;
    const mk_slots *slots = &plan->slots;
    uint32_t *next_run = MK_NEW(job, plan->pool, uint32_t, scene->instances.count);
    mk_slot_run *runs = MK_NEW(job, plan->pool, mk_slot_run, slots->span_count);
    mk_manifest_part *parts = MK_NEW(job, plan->pool, mk_manifest_part, slots->span_count);
    if (!next_run || !runs || !parts)
        return false;
    for (uint32_t s = 0; s < slots->span_count; s++)
        next_run[slots->spans[s].instance]++;
    uint32_t part_count = 0;
    for (uint32_t i = 0, used = 0; i < scene->instances.count; i++) {
        uint32_t count = next_run[i];
        if (count > 0)
            parts[part_count++] = (mk_manifest_part){mk_instance_name(scene, i), runs + used, count};
        next_run[i] = used;
        used += count;
    }
    for (uint32_t s = 0; s < slots->span_count; s++)
        runs[next_run[slots->spans[s].instance]++] =
            (mk_slot_run){slots->spans[s].first, slots->spans[s].count};
    manifest->parts = parts;
    manifest->part_count = part_count;
    return true;
}

bool mk_list_meshes(mk_job *job, const mk_bake_plan *plan, const mk_bake_meshes *meshes,
                    mk_manifest *manifest)
{
    manifest->mesh = meshes->variants[0].mesh;
    manifest->lods = meshes->variants[0].lods;
    manifest->lod_count = meshes->variants[0].lod_count;
    manifest->variants = meshes->variants;
    manifest->variant_count = plan->options->variant_count;
    return mk_is_foreign(manifest->kind) || list_parts(job, plan, manifest);
}

bool mk_list_files(mk_job *job, mk_pool *pool, const mk_output *output, mk_manifest *manifest)
{
    uint32_t count = mk_output_count(output);
    const char **names = MK_NEW(job, pool, const char *, count);
    for (uint32_t i = 0; names && i < count; i++)
        names[i] = mk_output_name(output, i);
    manifest->files = names;
    manifest->file_count = count;
    return names != NULL;
}
