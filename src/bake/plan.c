#include "bake/plan.h"

#include "bake/attributes.h"
#include "bake/effects/effects.h"
#include "bake/extent.h"
#include "bake/facing.h"
#include "bake/root_motion.h"
#include "bake/timeline.h"

// `open_clips` is NULL if the frames are final, and otherwise the plan's own.
static bool find_effects(mk_job *job, mk_scene *scene, mk_manifest_clip *open_clips, mk_bake_plan *plan)
{
    mk_effect_source *source =
        mk_take_effects(job, plan->pool, scene, plan->options, plan->clips, plan->clip_count);
    if (!source || source->list_count == 0)
        return source != NULL;
    mk_effects *effects = mk_survey_effects(job, plan, source);
    plan->effects = effects =
        effects && open_clips ? mk_thin_effects(job, plan, open_clips, effects) : effects;
    if (!effects)
        return false;
    mk_guess_width(job, effects, source);
    return mk_blend_fading_parts(job, effects, source, scene);
}

static bool assign_slots(mk_job *job, mk_bake_plan *plan)
{
    if (!mk_assign_slots(job, plan->pool, plan->scene, !plan->options->no_normals, plan->options->tangents,
                         &plan->slots))
        return false;
    double count = plan->slots.count;
    for (uint32_t run = 0; plan->effects && run < plan->effects->source->materials.count; run++)
        count += mk_run_slots(plan->effects, run);
    if (count == 0)
        return mk_bad_input(
            job, "there are no triangles to bake%s",
            plan->scene->clips.count > 0 ? "; to use its clips on a model, give it to --clips-from" : "");
    const uint32_t exact_in_half = 2049 * MK_LOOKUP_BASE;
    if (count > exact_in_half)
        mk_warn(job, "lookup-precision",
                "with over %u slots the lookup needs full-precision UVs in the engine", exact_in_half);
    return mk_within_limit(job, MK_LIMIT_VERTICES, count);
}

// NaN if some vertex is not finite. Leaves the pose in the plan's `first`.
static float size_at(const mk_bake_plan *plan, mk_sample_space *space, uint32_t clip, double time)
{
    mk_extent extent = mk_extent_empty();
    if (plan->slots.count == 0)
        return 0;
    mk_sample(space, clip, time, &plan->first);
    mk_extent_include(&extent, plan->kernels, plan->first.position, (mk_planes){0}, plan->slots.count);
    float size = mk_box_diagonal(mk_extent_box(&extent));
    return mk_extent_is_finite(&extent) && isfinite(size) ? size : NAN;
}

const mk_sampler *mk_plan_sampler(mk_job *job, mk_pool *pool, const mk_bake_plan *plan, const mk_slots *slots)
{
    mk_sampler_def def = {plan->scene,
                          slots,
                          plan->kernels,
                          !plan->options->no_normals,
                          plan->options->tangents,
                          plan->root_motion.correct,
                          plan->root_motion.argument};
    return mk_sampler_create(job, pool, &def);
}

static bool begin_sampling(mk_job *job, mk_bake_plan *plan)
{
    plan->sampler = mk_plan_sampler(job, plan->pool, plan, &plan->slots);
    if (!plan->sampler || !mk_surface_init(job, plan->pool, &plan->first, plan->slots.count, false, false))
        return false;
    mk_pool scratch = mk_pool_make(job);
    mk_sample_space *space = mk_sample_space_create(job, &scratch, plan->sampler);
    const mk_manifest_clip *clip = &plan->clips[0];
    if (space) {
        // A model that grows from nothing is as large as it is at rest.
        float at_rest = size_at(plan, space, MK_NONE, 0);
        float at_first = size_at(plan, space, clip->source_clip, clip->start);
        plan->size = at_first < at_rest / 1000 ? at_rest : at_first;
        if (plan->effects && plan->effects->size > plan->size)
            plan->size = plan->effects->size;
    }
    mk_pool_free(&scratch);
    return space && (!isnan(plan->size) || mk_fail_not_finite(job, clip));
}

static mk_bake_plan *make_plan(mk_job *job, mk_pool *pool, const mk_bake_settings *settings, mk_scene *scene,
                               const mk_manifest_clip *clips, uint32_t clip_count,
                               mk_manifest_clip *open_clips)
{
    mk_bake_plan *plan = MK_NEW(job, pool, mk_bake_plan, 1);
    if (!plan)
        return NULL;
    *plan = (mk_bake_plan){.pool = pool,
                           .options = &settings->options,
                           .kernels = settings->kernels,
                           .from_gltf = settings->from_gltf,
                           .scene = scene,
                           .clips = clips,
                           .clip_count = clip_count,
                           .frame_count = mk_total_frames(clips, clip_count)};
    bool ok = mk_complete_meshes(job, pool, scene, plan->options) &&
              find_effects(job, scene, open_clips, plan) && assign_slots(job, plan) &&
              mk_find_root_motion(job, plan, &plan->root_motion) && begin_sampling(job, plan);
    return ok ? plan : NULL;
}

const mk_bake_plan *mk_plan_bake(mk_job *job, mk_pool *pool, const mk_bake_settings *settings,
                                 mk_scene *scene)
{
    uint32_t count = 0;
    mk_manifest_clip *clips = mk_cut_clips(job, pool, scene, &settings->options, &count);
    const mk_bake_plan *plan = clips ? make_plan(job, pool, settings, scene, clips, count, clips) : NULL;
    return plan && mk_find_loops(job, plan, clips) && mk_warn_of_turned_parts(job, plan) ? plan : NULL;
}

const mk_bake_plan *mk_plan_again(mk_job *job, mk_pool *pool, const mk_bake_settings *settings,
                                  mk_scene *scene, const mk_manifest *manifest)
{
    return make_plan(job, pool, settings, scene, manifest->clips, manifest->clip_count, NULL);
}

mk_bake_plan mk_plan_with_clips(const mk_bake_plan *plan, const mk_manifest_clip *clips)
{
    mk_bake_plan changed = *plan;
    changed.clips = clips;
    changed.frame_count = mk_total_frames(clips, plan->clip_count);
    return changed;
}

const mk_bake_plan *mk_plan_with_slots(mk_job *job, const mk_bake_plan *plan, const mk_slots *slots)
{
    mk_bake_plan *changed = MK_COPY(job, plan->pool, mk_bake_plan, plan, 1);
    if (!changed)
        return NULL;
    changed->slots = *slots;
    return begin_sampling(job, changed) ? changed : NULL;
}

bool mk_fail_not_finite(mk_job *job, const mk_manifest_clip *clip)
{
    return mk_bad_input(job,
                        "in clip '%s' some vertex is too far away for a number to hold; look for a huge "
                        "scale or key in the model",
                        clip->name);
}
