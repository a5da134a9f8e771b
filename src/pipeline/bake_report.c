#include "pipeline/bake_report.h"

#include "bake/kinds/kind.h"
#include "bake/layout.h"
#include "base/text.h"

#include <string.h>

typedef struct full_report {
    mk_bake_report summary;
    mk_pool pool;
    MK_ARRAY(mk_baked_clip) clips;
    MK_ARRAY(mk_baked_lod) lods;
    MK_ARRAY(mk_baked_file) files;
    MK_ARRAY(mk_bake_candidate) candidates;
    MK_ARRAY(const char *) sources;
} full_report;

// Byte for byte, as a path need not be UTF-8.
static const char *keep(mk_job *job, full_report *report, const char *text)
{
    return text ? MK_COPY(job, &report->pool, char, text, strlen(text) + 1) : NULL;
}

static void describe_textures(const mk_manifest *manifest, mk_bake_report *summary)
{
    const mk_manifest_bones *bones = &manifest->bones;
    bool bones_are_larger =
        (uint64_t)bones->width * bones->rows_per_frame > (uint64_t)manifest->width * manifest->rows_per_frame;
    mk_texture_kind largest = bones_are_larger ? MK_BAKED_BONE : MK_BAKED_POSITION;
    summary->precision = manifest->textures[manifest->kind->main_texture].precision;
    summary->bones = bones->count;
    summary->width = mk_texture_width(manifest, largest);
    summary->pages = mk_page_count(manifest);
    for (uint32_t page = 0; page < summary->pages; page++) {
        uint32_t rows = mk_page_frames(manifest, page) * mk_texture_rows(manifest, largest);
        summary->height = MK_MAX(summary->height, rows);
    }
}

// Where the effects table is most of the bake.
static void describe_effects(const mk_manifest *manifest, mk_bake_report *summary)
{
    const mk_effects_layout *effects = &manifest->effects;
    if (mk_effects_gpu_bytes(manifest) <= manifest->texture_bytes / 2)
        return;
    summary->width = effects->width;
    summary->height = effects->rows_per_page;
    summary->pages = manifest->textures[MK_BAKED_EFFECTS].page_count;
    uint32_t texels = MK_MAX(effects->parts[MK_EFFECT_REMESH].fields[MK_FIELD_POSITION].texels,
                             effects->parts[MK_EFFECT_SPRITE].fields[MK_FIELD_POSITION].texels);
    if (manifest->slots == 0)
        summary->precision = texels == 3   ? MK_PRECISION_FLOAT
                             : texels == 2 ? MK_PRECISION_SPLIT16
                                           : MK_PRECISION_8BIT;
}

static void list_contents(mk_job *job, const mk_manifest *manifest, const mk_scene *scene,
                          const mk_output *output, full_report *report)
{
    bool ok = true;
    for (uint32_t i = 0; ok && i < manifest->clip_count; i++) {
        const mk_manifest_clip *clip = &manifest->clips[i];
        report->summary.max_error = MK_MAX(report->summary.max_error, clip->max_error);
        mk_baked_clip shown = mk_public_clip(clip);
        shown.name = keep(job, report, clip->name);
        ok = MK_PUSH(job, &report->pool, &report->clips, shown);
    }
    for (uint32_t i = 0; ok && i < mk_output_count(output); i++) {
        report->summary.file_bytes += mk_output_size(output, i);
        ok =
            MK_PUSH(job, &report->pool, &report->files,
                    (mk_baked_file){keep(job, report, mk_output_name(output, i)), mk_output_size(output, i)});
    }
    const mk_source_list *sources = &scene->sources;
    for (uint32_t i = 0; ok && i < sources->files.count; i++)
        ok = MK_PUSH(job, &report->pool, &report->sources, keep(job, report, sources->files.items[i].path));
}

static void list_lods(mk_job *job, const mk_manifest *manifest, full_report *report)
{
    const mk_manifest_variant only = {.lods = manifest->lods, .lod_count = manifest->lod_count};
    for (uint32_t v = 0; v < MK_MAX(manifest->variant_count, 1); v++) {
        const mk_manifest_variant *variant = manifest->variant_count > 0 ? &manifest->variants[v] : &only;
        for (uint32_t i = 0; i < variant->lod_count; i++) {
            const mk_manifest_lod *lod = &variant->lods[i];
            mk_baked_lod shown = {keep(job, report, variant->name), keep(job, report, lod->mesh), i + 1,
                                  lod->triangles, lod->error};
            if (!MK_PUSH(job, &report->pool, &report->lods, shown))
                return;
        }
    }
}

mk_bake_report *mk_make_bake_report(mk_job *job, const mk_manifest *manifest, const mk_bake_site *site,
                                    const mk_bake_notes *notes)
{
    mk_pool pool = mk_pool_make(job);
    full_report *report = MK_NEW(job, &pool, full_report, 1);
    if (!report)
        return NULL;
    report->pool = pool;
    report->summary =
        (mk_bake_report){.manifest = keep(job, report, site->manifest),
                         .preview = keep(job, report, notes->preview),
                         .mode = mk_manifest_mode(manifest),
                         .vertices = notes->mesh->vertex_count,
                         .triangles = mk_mesh_triangle_count(notes->mesh),
                         .slots = manifest->slots + mk_effect_slots(&manifest->effects),
                         .frames = (uint32_t)mk_total_frames(manifest->clips, manifest->clip_count),
                         .texture_bytes = manifest->texture_bytes,
                         .max_error = -1,
                         .hint = keep(job, report, notes->choice->hint),
                         .model_size = notes->model_size};
    describe_textures(manifest, &report->summary);
    describe_effects(manifest, &report->summary);
    list_contents(job, manifest, notes->scene, site->output, report);
    list_lods(job, manifest, report);
    for (uint32_t i = 0; i < notes->choice->candidate_count; i++)
        if (!MK_PUSH(job, &report->pool, &report->candidates, notes->choice->candidates[i]))
            break;
    if (!mk_job_failed(job))
        return &report->summary;
    mk_pool_free(&report->pool);
    return NULL;
}

const mk_baked_clip *mk_bake_report_clip(const mk_bake_report *report, uint32_t index)
{
    const full_report *full = (const full_report *)report;
    return full && index < full->clips.count ? &full->clips.items[index] : NULL;
}

const mk_baked_lod *mk_bake_report_lod(const mk_bake_report *report, uint32_t index)
{
    const full_report *full = (const full_report *)report;
    return full && index < full->lods.count ? &full->lods.items[index] : NULL;
}

const mk_baked_file *mk_bake_report_file(const mk_bake_report *report, uint32_t index)
{
    const full_report *full = (const full_report *)report;
    return full && index < full->files.count ? &full->files.items[index] : NULL;
}

const mk_bake_candidate *mk_bake_report_candidate(const mk_bake_report *report, uint32_t index)
{
    const full_report *full = (const full_report *)report;
    return full && index < full->candidates.count ? &full->candidates.items[index] : NULL;
}

const char *mk_bake_report_source(const mk_bake_report *report, uint32_t index)
{
    const full_report *full = (const full_report *)report;
    return full && index < full->sources.count ? full->sources.items[index] : NULL;
}

void mk_bake_report_destroy(mk_bake_report *report)
{
    if (report)
        mk_pool_free(&((full_report *)report)->pool);
}
