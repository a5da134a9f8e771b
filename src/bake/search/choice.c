// With an error budget the search (search.c) chooses. Without one, frames and precision are as the options
// give them: the vertex design, the bone design or, in auto mode, the smaller of the two is taken, and one
// trial measures it. A plain vertex bake needs no trial, as it measures itself while it is written.
#include "bake/search/choice.h"

#include "bake/bone/fitted.h"
#include "bake/bone/write.h"
#include "bake/timeline.h"
#include "bake/vertex.h"
#include "base/text.h"

#include <string.h>

enum {
    FINAL_ROUNDS = 16,    // of a fit with a given number of bones
    VISIBLE_DEGREES = 20, // of error in a normal
    HINT_RATIO = 5,
    HINT_BYTES = 1 << 20,
    MOBILE_BYTES = 8 << 20,
};

// With no budget, a slot has a residue if the bones alone leave it this far off: a share of the model's size.
static const float PLAIN_MISFIT = 1e-4f, FLOAT_MISFIT = 1e-5f, PLAIN_DEGREES = 1;

mk_bake_mode mk_wanted_mode(const mk_bake_options *options)
{
    if (options->mode != MK_MODE_DEFAULT)
        return options->mode;
    if (options->mobile || options->variant_count > 0 || options->bones > 0)
        return MK_MODE_BONE;
    return options->max_error > 0 ? MK_MODE_AUTO : MK_MODE_VERTEX;
}

bool mk_bake_needs_choice(const mk_bake_plan *plan)
{
    // The vertex baker does not know how root motion's track blends.
    return mk_wanted_mode(&plan->options) != MK_MODE_VERTEX || plan->options.max_error > 0 ||
           (plan->correct && !plan->options.no_measure);
}

static bool fit_all_slots(mk_job *job, const mk_bake_plan *plan, const mk_baked_rig *own, mk_baked_rig *rig)
{
    mk_pool pool = mk_pool_make(job);
    bool *flags = MK_NEW(job, &pool, bool, plan->slots.count);
    for (uint32_t slot = 0; flags && slot < plan->slots.count; slot++)
        flags[slot] = true;
    mk_bone_fit fit;
    bool ok = flags && mk_fitting_begin(job, &pool, plan, own, flags, plan->options.bones, &fit) &&
              mk_fitter_grow(job, fit.fitter, plan->options.bones) &&
              mk_fitter_improve(job, fit.fitter, FINAL_ROUNDS) && mk_fitted_rig(job, plan->pool, &fit, rig);
    mk_pool_free(&pool);
    return ok;
}

const mk_baked_rig *mk_first_rig(const mk_search *search)
{
    mk_job *job = search->job;
    const mk_bake_plan *plan = search->plan;
    mk_baked_rig own, *rig = MK_NEW(job, plan->pool, mk_baked_rig, 1);
    if (!rig || !mk_own_rig(job, plan->pool, plan, &own))
        return NULL;
    *rig = own;
    if (plan->options.bones > 0 && !fit_all_slots(job, plan, &own, rig))
        return NULL;
    return mk_survey_rig(job, plan->pool, plan, search->budget > 0 ? search->breakpoints : NULL, rig) ? rig
                                                                                                      : NULL;
}

static bool plain_bone_design(const mk_search *search, mk_precision precision, mk_design *design)
{
    const mk_bake_plan *plan = search->plan;
    const mk_baked_rig *rig = mk_first_rig(search);
    if (!rig)
        return false;
    float size = fmaxf(plan->size, mk_box_diagonal(mk_box_of_points(rig->binding.rest, plan->slots.count)) /
                                       mk_bake_unit(plan));
    mk_tolerance tolerance = {size * (precision == MK_PRECISION_FLOAT ? FLOAT_MISFIT : PLAIN_MISFIT),
                              PLAIN_DEGREES};
    bool lossy = plan->options.bones > 0;
    if (lossy)
        tolerance = (mk_tolerance){INFINITY, INFINITY};
    if (!mk_bone_design(search->job, plan->pool, plan, rig, precision, tolerance, 0, design))
        return false;
    for (uint32_t slot = 0; lossy && slot < plan->slots.count; slot++)
        design->bones.misfit = fmaxf(design->bones.misfit, rig->survey.misfits[slot]);
    return true;
}

static bool choose_without_budget(mk_search *search, mk_precision precision, mk_choice *choice)
{
    mk_job *job = search->job;
    const mk_bake_plan *plan = search->plan;
    mk_bake_mode mode = mk_wanted_mode(&plan->options);
    mk_design vertex = {0}, bone = {0};
    if ((mode != MK_MODE_BONE && !mk_vertex_design(job, plan, precision, (mk_box){0}, &vertex)) ||
        (mode != MK_MODE_VERTEX && !plain_bone_design(search, precision, &bone)))
        return false;
    uint64_t frames = mk_total_frames(&plan->manifest);
    bool bones =
        mode == MK_MODE_BONE ||
        (mode == MK_MODE_AUTO && bone.table_bytes + frames * bone.frame_bytes < frames * vertex.frame_bytes);
    if (mode != MK_MODE_VERTEX && bone.residue_slots > plan->slots.count / 2)
        choice->hint =
            "bones do not move most of this model; --max-error fits bones to it, which may be far smaller";
    if (!bones && !plan->correct)
        return true;
    mk_trial *trial = MK_NEW(job, plan->pool, mk_trial, 1);
    choice->trial = trial;
    if (!trial || !mk_trial_begin(search, bones ? &bone : &vertex, trial) ||
        !mk_within_limit(job, MK_LIMIT_OUTPUT_BYTES, 0.75 * (double)trial->bytes) ||
        !mk_trial_confirm(search, trial))
        return false;
    if (isfinite(trial->error))
        return true;
    return mk_bad_input(job,
                        "some vertex moves further than %s precision can hold; use --precision float, or "
                        "--scale or --unit if the model is not meant to be that large",
                        mk_precision_name(precision));
}

// From the meshes alone, so that a plain bake pays nothing for it.
static const char *hint_at_bones(mk_job *job, const mk_bake_plan *plan, mk_precision precision)
{
    const mk_instance_traits *traits = mk_find_instance_traits(job, plan->pool, plan->scene);
    double slot_bytes = mk_texel_bytes(precision) + mk_texel_bytes(mk_direction_precision(precision)) *
                                                        (!plan->options.no_normals + plan->options.tangents);
    double frames = (double)mk_total_frames(&plan->manifest),
           vertex_bytes = frames * slot_bytes * plan->slots.count;
    double joints = 0, table = 0, residue = 0;
    for (uint32_t s = 0; traits && s < plan->slots.span_count; s++) {
        const mk_slot_span *span = &plan->slots.spans[s];
        const mk_mesh *mesh = mk_instance_mesh(plan->scene, span->instance);
        double moved = mesh->dual_quaternion_shares || traits[span->instance].vertex_tracks ? span->count : 0;
        for (uint32_t m = 0; m < mesh->morph_count; m++)
            for (uint32_t shape = 0; shape < mesh->morphs[m].shape_count; shape++)
                moved = fmax(moved, mesh->morphs[m].shapes[shape].count);
        residue += fmin(moved, span->count);
        joints += MK_MAX(mesh->joint_count, 1);
        table += 4.0 * span->count * (3 + MK_MIN(MK_MAX(mesh->max_influences, 1), 4));
    }
    double bone_bytes =
        table + frames * (2 * mk_texel_bytes(precision) * fmin(joints, plan->scene->nodes.count) +
                          slot_bytes * residue);
    if (!traits || vertex_bytes < HINT_BYTES)
        return NULL;
    if (vertex_bytes >= HINT_RATIO * bone_bytes)
        return mk_format(job, plan->pool, "--mode bone would be about %.0f times smaller",
                         vertex_bytes / bone_bytes);
    if (residue > plan->slots.count / 2.0 && vertex_bytes >= HINT_RATIO * table)
        return "--max-error (10mm, say) would fit bones to this, which may be far smaller";
    return NULL;
}

// A first frame that is scaled to nothing has no size, so a percentage is of all that the clips reach.
static bool budget_in_metres(mk_job *job, const mk_bake_plan *plan, double *budget)
{
    *budget = plan->options.max_error;
    if (!plan->options.max_error_is_percent || *budget == 0)
        return true;
    mk_box reach = {0};
    if (plan->size == 0 && !mk_offset_range(job, plan, &reach))
        return false;
    *budget *= fmaxf(plan->size, mk_box_diagonal(reach)) / 100;
    return *budget > 0 ||
           mk_bad_input(job, "the model has no size to take a percentage of; give --max-error a length");
}

static void warn_of_normals(mk_job *job, const mk_bake_plan *plan, const mk_trial *trial)
{
    const mk_baked_rig *rig = trial->design.rig;
    const mk_manifest_clip *worst = trial->clips;
    for (uint32_t c = 1; c < plan->manifest.clip_count; c++)
        worst = trial->clips[c].normal_error > worst->normal_error ? &trial->clips[c] : worst;
    if (!rig || rig->binding.bone_count == rig->own_count || worst->normal_error < VISIBLE_DEGREES)
        return;
    mk_warn(job, "normals-inexact",
            "fitted bones turn some normals up to %.0f degrees from the source's, in clip '%s'; if the "
            "lighting shows it, use --mode bone without %s, or --mode vertex",
            worst->normal_error, worst->name,
            plan->options.bones == 0      ? "--max-error"
            : plan->options.max_error > 0 ? "--bones and --max-error"
                                          : "--bones");
}

bool mk_choose_bake(mk_job *job, mk_bake_plan *plan, const mk_precisions *precisions, mk_choice *choice)
{
    mk_manifest *manifest = &plan->manifest;
    *choice = (mk_choice){0};
    if (plan->options.mode == MK_MODE_DEFAULT && mk_wanted_mode(&plan->options) == MK_MODE_VERTEX &&
        plan->options.layout == MK_LAYOUT_MESHKILN)
        choice->hint = hint_at_bones(job, plan, precisions->items[0]);
    if (mk_job_failed(job) || !mk_bake_needs_choice(plan))
        return !mk_job_failed(job);
    mk_search search;
    if (!budget_in_metres(job, plan, &manifest->error_budget) ||
        !mk_search_begin(job, plan, manifest->error_budget, &search) ||
        !(search.budget > 0 ? mk_search_bakes(&search, precisions, choice)
                            : choose_without_budget(&search, precisions->items[0], choice)))
        return false;
    if (!choice->trial)
        return true;
    plan->options.precision = choice->trial->design.precision;
    memcpy(manifest->clips, choice->trial->clips, manifest->clip_count * sizeof *manifest->clips);
    warn_of_normals(job, plan, choice->trial);
    if (plan->options.mobile && choice->trial->bytes > MOBILE_BYTES)
        mk_warn(job, "bake-large",
                "the textures take %.1f MB, which is much for a phone; --max-error, --simplify or fewer "
                "clips make them smaller",
                (double)choice->trial->bytes / 1e6);
    return mk_within_limit(job, MK_LIMIT_FRAMES, (double)mk_total_frames(manifest));
}

bool mk_plan_choice(mk_job *job, mk_bake_plan *plan, const mk_choice *choice)
{
    if (choice->trial && choice->trial->design.rig)
        return mk_plan_bone_bake(job, plan, &choice->trial->design);
    return mk_plan_vertex_bake(job, plan);
}

bool mk_write_choice(mk_job *job, mk_output *output, mk_bake_plan *plan, const mk_choice *choice)
{
    const mk_trial *trial = choice->trial;
    if (!trial)
        return mk_write_vertex_bake(job, output, plan);
    bool measured = !plan->options.no_measure;
    plan->slot_errors = measured ? trial->slot_errors : NULL;
    // The trial has measured it already, and more closely.
    plan->options.no_measure = true;
    bool ok = trial->design.rig ? mk_write_bone_bake(job, output, plan, &trial->design)
                                : mk_write_vertex_bake(job, output, plan);
    plan->options.no_measure = !measured;
    for (uint32_t c = 0; c < plan->manifest.clip_count; c++) {
        plan->manifest.clips[c].max_error = measured ? trial->clips[c].max_error : -1;
        plan->manifest.clips[c].normal_error = measured ? trial->clips[c].normal_error : -1;
    }
    return ok;
}
