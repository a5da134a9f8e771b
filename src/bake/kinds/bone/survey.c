// A survey poses the rig at each time of interest, and keeps extremes: the ranges that the bone texture and
// the residue must hold, and each slot's misfit. Only slots that more than their bones may move are compared
// with the source. Workers keep their own maxima, so the result does not depend on their number.
#include "bake/kinds/bone/rig.h"

#include "base/parallel.h"

typedef struct surveyor {
    mk_poser poser;
    mk_sample_space *space;
    mk_survey seen; // with misfits for the soft slots only
} surveyor;

typedef struct survey_task {
    mk_job *job;
    mk_subset soft;
    surveyor *workers;
    bool normals;
    uint32_t clip;
    mk_times times;
} survey_task;

static float largest_part(mk_vec3 v)
{
    return fmaxf(fabsf(v.x), fmaxf(fabsf(v.y), fabsf(v.z)));
}

static void survey_bone(const mk_affine *bone, mk_vec3 pivot, mk_survey *seen)
{
    seen->places = mk_box_include(seen->places, mk_affine_point(bone, pivot));
    if (mk_affine_determinant(bone) > 1e-6f) {
        mk_polar polar = mk_polar_split(bone, MK_QUAT_IDENTITY);
        seen->stretch = fmaxf(seen->stretch, largest_part(mk_sub(polar.diagonal, mk_v3(1, 1, 1))));
        seen->shear = fmaxf(seen->shear, largest_part(polar.shear));
        return;
    }
    // How this splits depends on the frame before, so allow for any way.
    float longest = fmaxf(mk_length(bone->x), fmaxf(mk_length(bone->y), mk_length(bone->z)));
    seen->stretch = fmaxf(seen->stretch, 1 + longest);
    seen->shear = fmaxf(seen->shear, longest);
}

static void survey_tile(surveyor *own, const mk_subset *soft, const mk_tile *tile)
{
    const mk_bake_plan *plan = own->poser.plan;
    const mk_binding *binding = &own->poser.rig->binding;
    float unit = mk_bake_unit(plan);
    for (uint32_t i = 0; i < tile->count; i++) {
        uint32_t at = tile->first + i, slot = mk_subset_slot(soft, at);
        mk_affine matrix = mk_binding_matrix(binding, slot, own->poser.bones);
        mk_vec3 wanted = mk_in_bake_space(plan, tile->surface.position, i), rest = binding->rest[slot];
        float misfit = mk_distance(mk_affine_point(&matrix, rest), wanted) / unit;
        own->seen.misfits[at] = MK_MAX(own->seen.misfits[at], misfit);
        own->seen.residues = mk_box_include(own->seen.residues, mk_residue_for(&matrix, rest, wanted));
        if (!tile->surface.normal.axis[0])
            continue;
        mk_vec3 normal = binding->normals[slot];
        mk_vec3 needed = mk_rest_normal_for(&matrix, mk_in_bake_space(plan, tile->surface.normal, i), normal);
        own->seen.normal_misfits[at] = MK_MAX(own->seen.normal_misfits[at], 1 - mk_dot(normal, needed));
    }
}

static bool survey_moment(void *argument, uint32_t item, uint32_t worker)
{
    const survey_task *task = argument;
    surveyor *own = &task->workers[worker];
    const mk_binding *binding = &own->poser.rig->binding;
    const mk_manifest_clip *clip = &own->poser.plan->clips[task->clip];
    mk_pose_rig(&own->poser, task->clip, task->times.items[item]);
    for (uint32_t bone = 0; bone < binding->bone_count; bone++) {
        if (!mk_affine_is_finite(&own->poser.bones[bone]))
            return mk_fail_not_finite(task->job, clip);
        survey_bone(&own->poser.bones[bone], binding->pivots[bone], &own->seen);
    }
    if (task->soft.count == 0)
        return true;
    mk_sample_begin(own->space, clip->source_clip, clip->start + task->times.items[item], task->normals);
    for (mk_tile tile; mk_sample_next(own->space, &tile);)
        survey_tile(own, &task->soft, &tile);
    return true;
}

static bool begin_survey(mk_job *job, mk_pool *pool, uint32_t slots, mk_survey *survey)
{
    *survey = (mk_survey){.places = mk_box_empty(),
                          .misfits = MK_NEW(job, pool, float, slots),
                          .normal_misfits = MK_NEW(job, pool, float, slots)};
    return survey->misfits && survey->normal_misfits;
}

static void merge(mk_survey *all, const mk_survey *seen, const mk_subset *soft)
{
    all->places = mk_box_union(all->places, seen->places);
    all->residues = mk_box_union(all->residues, seen->residues);
    all->stretch = fmaxf(all->stretch, seen->stretch);
    all->shear = fmaxf(all->shear, seen->shear);
    for (uint32_t i = 0; i < soft->count; i++) {
        uint32_t slot = mk_subset_slot(soft, i);
        all->misfits[slot] = fmaxf(all->misfits[slot], seen->misfits[i]);
        all->normal_misfits[slot] = fmaxf(all->normal_misfits[slot], seen->normal_misfits[i]);
    }
}

static bool survey_clips(mk_job *job, mk_pool *scratch, const mk_bake_plan *plan,
                         const mk_breakpoints *breakpoints, mk_baked_rig *rig)
{
    uint32_t count = mk_worker_count(job, UINT32_MAX);
    survey_task task = {
        .job = job, .normals = !breakpoints, .workers = MK_NEW(job, scratch, surveyor, count)};
    if (!task.workers || !mk_subset_of(job, scratch, plan, rig->soft, &task.soft))
        return false;
    for (uint32_t w = 0; w < count; w++) {
        surveyor *own = &task.workers[w];
        own->space = mk_sample_space_create(job, scratch, task.soft.sampler);
        if (!own->space || !mk_poser_init(job, scratch, plan, rig, &own->poser) ||
            !begin_survey(job, scratch, task.soft.count, &own->seen))
            return false;
    }
    for (; task.clip < plan->clip_count; task.clip++)
        if (!mk_list_span_times(job, scratch, &plan->clips[task.clip],
                                breakpoints ? &breakpoints[task.clip] : NULL, &task.times) ||
            !mk_parallel_for(job, "following the bones", task.times.count, survey_moment, &task))
            return false;
    for (uint32_t w = 0; w < count; w++)
        merge(&rig->survey, &task.workers[w].seen, &task.soft);
    return true;
}

bool mk_survey_rig(mk_job *job, mk_pool *pool, const mk_bake_plan *plan, const mk_breakpoints *breakpoints,
                   mk_baked_rig *rig)
{
    mk_pool scratch = mk_pool_make(job);
    bool ok = begin_survey(job, pool, plan->slots.count, &rig->survey) &&
              survey_clips(job, &scratch, plan, breakpoints, rig);
    mk_pool_free(&scratch);
    return ok;
}
