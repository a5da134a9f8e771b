// A bake from start to end: plan, textures, mesh, engine files, preview, manifest.
#include "bake/facing.h"
#include "bake/search/choice.h"
#include "bake/timeline.h"
#include "bake/tracks.h"
#include "base/text.h"
#include "kits/foreign.h"
#include "kits/preview/preview.h"
#include "kits/target.h"
#include "load/save.h"
#include "ops/check.h"
#include "pipeline/bake_report.h"
#include "pipeline/crowd.h"

typedef struct bake {
    mk_job *job;
    const mk_scene *source;
    mk_bake_plan plan;
    mk_outfits outfits;
    mk_choice choice;
    mk_bake_site site;
    mk_bake_notes notes;
    MK_ARRAY(mk_preview_mesh) meshes; // their scenes are the bake's to destroy
} bake;

static bool suit_target(bake *b)
{
    mk_bake_plan *plan = &b->plan;
    if (!mk_target_check_options(b->job, &plan->options))
        return false;
    const mk_target_traits *target = mk_traits_of(plan->options.target);
    plan->manifest.from_gltf = target->from_gltf;
    plan->manifest.flip_v = target->flip_v;
    if (plan->options.precision == MK_PRECISION_DEFAULT && plan->options.max_error == 0)
        plan->options.precision = target->default_precision;
    return mk_prepare_crowd(b->job, plan, &b->outfits) &&
           mk_target_adapt(b->job, &plan->options, plan->scene);
}

static bool plan_frames(bake *b)
{
    mk_job *job = b->job;
    mk_bake_plan *plan = &b->plan;
    return mk_plan_clips(job, plan) && mk_plan_slots(job, plan) && mk_plan_root_motion(job, plan) &&
           mk_plan_sampling(job, plan) && mk_find_loops(job, plan) && mk_warn_of_turned_parts(job, plan);
}

// A target that prefers PNGs does so because it alters EXRs, so a search keeps to them.
static mk_precisions precisions_to_try(const mk_bake_options *options)
{
    if (options->precision != MK_PRECISION_DEFAULT)
        return (mk_precisions){{options->precision}, 1};
    if (mk_is_quantised(mk_traits_of(options->target)->default_precision))
        return (mk_precisions){{MK_PRECISION_SPLIT16, MK_PRECISION_8BIT}, 2};
    return (mk_precisions){{MK_PRECISION_HALF, MK_PRECISION_SPLIT16, MK_PRECISION_8BIT, MK_PRECISION_FLOAT},
                           4};
}

static bool lay_out(bake *b)
{
    return mk_plan_choice(b->job, &b->plan, &b->choice) && mk_target_check_layout(b->job, &b->plan.manifest);
}

// Whatever can be refused is, before the folder is touched.
static bool plan_textures(bake *b)
{
    mk_job *job = b->job;
    mk_bake_plan *plan = &b->plan;
    bool open = mk_bake_needs_choice(plan);
    if (!open && !lay_out(b))
        return false;
    for (uint32_t c = 0; c < plan->manifest.clip_count; c++)
        if (!mk_find_steps(job, plan, &plan->manifest.clips[c], false))
            return false;
    mk_precisions precisions = precisions_to_try(&plan->options);
    if (!mk_choose_bake(job, plan, &precisions, &b->choice) || (open && !lay_out(b)))
        return false;
    b->notes.hint = b->choice.hint;
    b->notes.candidates = b->choice.candidates;
    b->notes.candidate_count = b->choice.candidate_count;
    return mk_record_tracks(job, plan);
}

static const char *write_mesh(void *argument, const char *ending, mk_scene *scene)
{
    bake *b = argument;
    mk_bake_plan *plan = &b->plan;
    ending =
        mk_format(b->job, plan->pool, "%s%s", ending, mk_traits_of(plan->options.target)->mesh_extension);
    const char *name = ending ? mk_bake_file_name(b->job, plan, &b->site, ending) : NULL;
    if (!scene || !name || !MK_PUSH(b->job, plan->pool, &b->meshes, (mk_preview_mesh){name, scene})) {
        mk_scene_destroy(scene);
        return NULL;
    }
    mk_scene *saved = mk_target_mesh(b->job, &plan->options, scene);
    bool ok = saved && mk_write_model(b->job, b->site.output, name, saved, NULL);
    mk_scene_destroy(saved);
    return ok ? name : NULL;
}

static bool write_meshes(bake *b)
{
    mk_bake_plan *plan = &b->plan;
    if (plan->options.layout != MK_LAYOUT_MESHKILN) {
        plan->manifest.mesh = write_mesh(b, mk_foreign_mesh_ending(plan), mk_foreign_mesh(b->job, plan));
        if (!plan->manifest.mesh)
            return false;
    } else if (!mk_plan_parts(b->job, plan) ||
               !mk_write_crowd_meshes(b->job, plan, &b->outfits, write_mesh, b)) {
        return false;
    }
    const mk_mesh *mesh = mk_instance_mesh(b->meshes.items[0].scene, 0);
    b->notes.vertices = mesh->vertex_count;
    b->notes.triangles = mk_mesh_triangle_count(mesh);
    return true;
}

static bool write_kit(const bake *b)
{
    const mk_bake_plan *plan = &b->plan;
    return mk_write_kit(b->job, &(mk_kit){b->site.output, plan->options.name, b->site.manifest,
                                          &plan->manifest, plan->scene});
}

static bool write_preview(bake *b)
{
    const mk_bake_plan *plan = &b->plan;
    if (plan->options.no_preview)
        return true;
    b->notes.preview = mk_bake_file_name(b->job, plan, &b->site, ".html");
    mk_preview preview = {plan->options.name, &plan->manifest, b->source,
                          plan->slot_errors,  b->meshes.items, b->meshes.count};
    return b->notes.preview && mk_preview_write(b->job, b->site.output, b->notes.preview, &preview);
}

// Another tool's layout comes with no kit and no preview.
static bool stage_foreign_files(bake *b, const char *folder)
{
    mk_job *job = b->job;
    mk_bake_plan *plan = &b->plan;
    return mk_foreign_options(job, &plan->options) && mk_prepare_crowd(job, plan, &b->outfits) &&
           plan_frames(b) && mk_foreign_plan(job, plan) && mk_open_bake_site(job, plan, folder, &b->site) &&
           mk_record_bake_sources(job, plan, b->source, &b->site) &&
           mk_foreign_write(job, b->site.output, plan) && write_meshes(b) &&
           mk_stage_manifest(job, plan, &b->site);
}

static bool stage_files(bake *b, const char *folder)
{
    mk_job *job = b->job;
    mk_bake_plan *plan = &b->plan;
    if (!mk_warn_of_findings(job, plan->scene))
        return false;
    if (plan->options.layout != MK_LAYOUT_MESHKILN)
        return stage_foreign_files(b, folder);
    return suit_target(b) && plan_frames(b) && plan_textures(b) &&
           mk_open_bake_site(job, plan, folder, &b->site) &&
           mk_record_bake_sources(job, plan, b->source, &b->site) &&
           mk_write_choice(job, b->site.output, plan, &b->choice) && write_meshes(b) && write_kit(b) &&
           write_preview(b) && mk_stage_manifest(job, plan, &b->site);
}

// To `folder`, or without one to `files`.
static void run_bake(mk_job *job, const mk_scene *scene, const mk_bake_options *options, const char *folder,
                     mk_files **files, mk_bake_report **report)
{
    mk_pool pool = mk_pool_make(job);
    bake b = {.job = job, .source = scene};
    mk_job_enter_file(job, mk_scene_main_file(scene));
    bool ok = mk_plan_begin(job, &pool, scene, options, &b.plan) && stage_files(&b, folder);
    // The report comes first, so that nothing can fail once the files are in place.
    mk_bake_report *made = ok ? mk_make_bake_report(job, &b.plan, &b.site, &b.notes) : NULL;
    ok = made && mk_progress(job, "writing", 1);
    if (ok && folder) {
        ok = mk_publish_bake(job, &b.plan, &b.site);
    } else if (ok) {
        *files = mk_output_take_files(job, b.site.output);
        ok = *files != NULL;
    }
    if (ok && report)
        *report = made;
    else
        mk_bake_report_destroy(made);
    mk_output_end(b.site.output);
    for (uint32_t i = 0; i < b.meshes.count; i++)
        mk_scene_destroy((mk_scene *)b.meshes.items[i].scene);
    mk_plan_end(&b.plan);
    mk_pool_free(&pool);
}

mk_status mk_bake(const mk_context *context, const mk_scene *scene, const char *folder,
                  const mk_bake_options *options, mk_bake_report **report, mk_error *error)
{
    mk_job job;
    if (report)
        *report = NULL;
    if (mk_job_begin(&job, context) && MK_GIVEN(&job, scene) &&
        ((folder && folder[0]) || mk_bad_argument(&job, "folder", "must not be empty")))
        run_bake(&job, scene, options, folder, NULL, report);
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
        run_bake(&job, scene, options, NULL, files, report);
    return mk_job_end(&job, error);
}
