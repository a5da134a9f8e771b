// A bake from start to end. Each stage reads the results of those before it and gives one of its own:
//
//   settings -> scene -> plan -> choice -> textures -> meshes -> kit and preview -> manifest
//
// Whatever can be refused is, before the folder is touched.
#include "pipeline/bake.h"

#include "bake/effects/effects.h"
#include "bake/kinds/kind.h"
#include "bake/tracks.h"
#include "dress/facing.h"
#include "kits/target.h"
#include "ops/check.h"
#include "pipeline/bake_advice.h"
#include "pipeline/bake_manifest.h"
#include "pipeline/bake_report.h"
#include "pipeline/bake_scene.h"
#include "pipeline/bake_tint.h"
#include "pipeline/bake_warnings.h"
#include "pipeline/pieces_hint.h"

typedef struct bake {
    mk_job *job;
    mk_pool *pool;
    const mk_scene *source;
    const mk_bake_settings *settings;
    mk_scene *scene;
    mk_outfits outfits;
    mk_tinted_materials tinted;
    const mk_bake_plan *plan; // once the textures are written, with their frames and their order of slots
    mk_choice choice;
    mk_manifest manifest;
    mk_bake_site site;
    const float *slot_errors; // NULL unless they were measured
    mk_bake_meshes meshes;
    const char *preview;
    bool preview_alone;
} bake;

static bool prepare(bake *b, const mk_bake_options *given)
{
    mk_job *job = b->job;
    b->settings = mk_settle_bake(job, b->pool, b->source, given);
    b->scene = b->settings ? mk_copy_source(job, b->source) : NULL;
    if (!b->scene)
        return false;
    const mk_bake_options *options = &b->settings->options;
    // Whoever turned the model has chosen its facing.
    const mk_recipe *recipe = b->source->recipe;
    bool was_turned = recipe && !mk_equal(recipe->load.options.rotate_degrees, mk_v3(0, 0, 0));
    mk_advise_on_options(job, b->scene, options);
    if (!mk_warn_of_findings(job, b->scene) || !(was_turned || mk_warn_of_facing(job, b->scene)) ||
        !mk_prepare_scene(job, b->pool, b->scene, options, &b->outfits) ||
        !mk_find_tinted(job, b->pool, options, b->scene, &b->tinted) ||
        !(mk_is_foreign(b->settings->kind) || mk_target_adapt(job, options, b->scene)))
        return false;
    b->plan = mk_plan_bake(job, b->pool, b->settings, b->scene);
    return b->plan && mk_advise_on_clips(job, b->plan);
}

static bool lay_out(const bake *b, const mk_choice *choice, mk_manifest *manifest)
{
    mk_bake_plan plan = mk_plan_with_clips(b->plan, choice->clips);
    return mk_begin_manifest(b->job, b->settings, &plan, choice, manifest) &&
           choice->design.kind->plan(b->job, &plan, &choice->design, manifest) &&
           mk_target_check_layout(b->job, manifest);
}

// Once the frames are final.
static bool lay_out_effects(bake *b)
{
    mk_bake_plan plan = mk_plan_with_clips(b->plan, b->choice.clips);
    plan.effects = mk_effects_for_frames(b->job, &plan);
    b->plan = plan.effects ? MK_COPY(b->job, b->pool, mk_bake_plan, &plan, 1) : NULL;
    return b->plan && mk_plan_effects(b->job, b->plan, &b->manifest);
}

static bool choose(bake *b)
{
    // Where the options alone fix the size, too large a bake is refused before its clips are searched for
    // jumps.
    mk_choice plain = mk_plain_choice(b->plan);
    bool is_fixed = !mk_bake_needs_choice(b->plan);
    if (is_fixed && !(lay_out(b, &plain, &b->manifest) && mk_advise_on_size(b->job, &b->manifest)))
        return false;
    return mk_choose_bake(b->job, b->plan, &b->choice) && lay_out(b, &b->choice, &b->manifest) &&
           (!b->plan->effects || lay_out_effects(b)) &&
           (is_fixed || mk_advise_on_size(b->job, &b->manifest)) &&
           mk_record_tracks(b->job, b->plan, b->manifest.clips);
}

static const float *reorder_errors(const bake *b, const float *errors, const uint32_t *order)
{
    float *reordered = MK_NEW(b->job, b->pool, float, b->plan->slots.count);
    for (uint32_t slot = 0; reordered && slot < b->plan->slots.count; slot++)
        reordered[slot] = errors[order[slot]];
    return reordered;
}

static bool write_textures(bake *b)
{
    const mk_choice *choice = &b->choice;
    mk_bake_plan plan = mk_plan_with_clips(b->plan, choice->clips);
    bool measure = !plan.options->no_measure;
    // A trial has measured the design already, and more closely than a writer would.
    mk_written written = {.slot_errors = measure && choice->trial ? choice->trial->slot_errors : NULL};
    if (!choice->design.kind->write(b->job, b->site.output, &plan, &choice->design, measure && !choice->trial,
                                    &b->manifest, &written))
        return false;
    const uint32_t *order = written.slot_order;
    b->slot_errors =
        order && written.slot_errors ? reorder_errors(b, written.slot_errors, order) : written.slot_errors;
    b->plan =
        order ? mk_reorder_slots(b->job, &plan, order) : MK_COPY(b->job, b->pool, mk_bake_plan, &plan, 1);
    if (mk_job_failed(b->job) ||
        (plan.effects && !mk_write_effects(b->job, b->site.output, b->plan, &b->manifest)))
        return false;
    mk_warn_of_errors(b->job, &plan, choice, &b->manifest);
    return true;
}

static bool write_kit_and_preview(bake *b)
{
    const mk_bake_options *options = &b->settings->options;
    if (!mk_write_kit(b->job, &(mk_kit){b->site.output, options->name, b->site.manifest, &b->manifest,
                                        b->scene, options->kit_number, NULL}))
        return false;
    if (options->no_preview)
        return true;
    b->preview = mk_bake_file_name(b->job, b->plan, &b->site, ".html");
    mk_preview preview = {options->name,     &b->manifest,           b->source,
                          b->slot_errors,    b->meshes.staged.items, b->meshes.staged.count,
                          &b->meshes.images, b->preview_alone};
    return b->preview && mk_preview_write(b->job, b->site.output, b->preview, &preview);
}

static bool stage_files(bake *b, const char *folder)
{
    mk_job *job = b->job;
    mk_manifest *manifest = &b->manifest;
    return mk_open_bake_site(job, b->plan, folder, &b->site) &&
           mk_list_sources(job, b->plan, b->source, folder, manifest) && write_textures(b) &&
           mk_write_bake_meshes(job, b->plan, manifest, &b->outfits, &b->site, &b->meshes) &&
           mk_list_meshes(job, b->plan, &b->meshes, manifest) &&
           mk_list_tinted(job, b->pool, b->plan->options, b->scene, &b->tinted, manifest) &&
           (mk_is_foreign(manifest->kind) || write_kit_and_preview(b)) &&
           mk_list_files(job, b->pool, b->site.output, manifest) &&
           mk_stage_manifest(job, b->pool, manifest, &b->site);
}

static mk_bake_report *make_report(const bake *b)
{
    mk_bake_notes notes = {b->scene, &b->choice, mk_instance_mesh(b->meshes.staged.items[0].scene, 0),
                           b->preview, b->plan->size};
    return mk_make_bake_report(b->job, &b->manifest, &b->site, &notes);
}

bool mk_weigh_bake(mk_job *job, const mk_scene *scene, const mk_bake_options *options, uint64_t *bytes)
{
    mk_pool pool = mk_pool_make(job);
    bake b = {.job = job, .pool = &pool, .source = scene};
    mk_job_enter_file(job, mk_scene_main_file(scene));
    bool ok = prepare(&b, options) && choose(&b);
    *bytes = b.manifest.texture_bytes;
    mk_scene_destroy(b.scene);
    mk_pool_free(&pool);
    return ok;
}

static void run(mk_job *job, const mk_scene *scene, const mk_bake_options *options, const char *folder,
                bool preview_alone, mk_files **files, mk_bake_report **report)
{
    mk_pool pool = mk_pool_make(job);
    bake b = {.job = job, .pool = &pool, .source = scene, .preview_alone = preview_alone};
    mk_job_enter_file(job, mk_scene_main_file(scene));
    bool ok = prepare(&b, options) && choose(&b) && mk_hint_at_pieces(job, b.plan, &b.manifest, &b.choice) &&
              stage_files(&b, folder);
    // The report comes first, so that nothing can fail once the files are in place.
    mk_bake_report *made = ok ? make_report(&b) : NULL;
    ok = made && mk_progress(job, "writing", 1);
    if (ok && folder) {
        ok = mk_publish_bake(job, b.plan, &b.manifest, &b.site);
    } else if (ok) {
        *files = mk_output_take_files(job, b.site.output);
        ok = *files != NULL;
    }
    if (ok && report)
        *report = made;
    else
        mk_bake_report_destroy(made);
    mk_output_end(b.site.output);
    mk_bake_meshes_end(&b.meshes);
    mk_scene_destroy(b.scene);
    mk_pool_free(&pool);
}

void mk_run_bake(mk_job *job, const mk_scene *scene, const mk_bake_options *options, const char *folder,
                 mk_files **files, mk_bake_report **report)
{
    run(job, scene, options, folder, false, files, report);
}

void mk_bake_for_preview(mk_job *job, const mk_scene *scene, const mk_bake_options *options, mk_files **files,
                         mk_bake_report **report)
{
    run(job, scene, options, NULL, true, files, report);
}

mk_status mk_bake(const mk_context *context, const mk_scene *scene, const char *folder,
                  const mk_bake_options *options, mk_bake_report **report, mk_error *error)
{
    mk_job job;
    if (report)
        *report = NULL;
    if (mk_job_begin(&job, context) && MK_GIVEN(&job, scene) &&
        ((folder && folder[0]) || mk_bad_argument(&job, "folder", "must not be empty")))
        mk_run_bake(&job, scene, options, folder, NULL, report);
    return mk_job_end(&job, error);
}

mk_status mk_bake_memory(const mk_context *context, const mk_scene *scene, const mk_bake_options *options,
                         mk_files **files, mk_bake_report **report, mk_error *error)
{
    mk_job job;
    if (files)
        *files = NULL;
    if (report)
        *report = NULL;
    if (mk_job_begin(&job, context) && MK_GIVEN(&job, scene) && MK_GIVEN(&job, files))
        mk_run_bake(&job, scene, options, NULL, files, report);
    return mk_job_end(&job, error);
}
