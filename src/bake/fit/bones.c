// The bones' half of the fit. With the weights held, every frame is its own problem, so blocks of frames go
// to the workers. kernel/fit_bone_loops.h has the method.
#include "bake/fit/state.h"

#include "base/parallel.h"

// Bones also follow the surface's normals, as if these were this many mean errors long; but no longer than
// this share of the model, or a growing error would feed itself.
static const float NORMAL_LENGTH = 8, LONGEST_NORMAL = 0.01f;

static mk_vec3 centre_of(const mk_fit_state *fit, uint32_t bone)
{
    mk_vec3 centre = {0, 0, 0};
    float total = 0;
    for (uint32_t i = fit->member_starts[bone]; i < fit->member_starts[bone + 1]; i++) {
        mk_fit_member member = fit->members[i];
        total += member.weight;
        centre = mk_lerp(centre, fit->points[member.point].rest, member.weight / total);
    }
    return centre;
}

void mk_fit_list_members(mk_fit_state *fit)
{
    uint32_t *starts = fit->member_starts;
    memset(starts, 0, ((size_t)fit->bone_count + 2) * sizeof *starts);
    for (uint32_t p = 0; p < fit->point_count; p++)
        for (uint32_t i = 0; i < fit->points[p].count; i++)
            starts[fit->points[p].bones[i] + 2]++;
    for (uint32_t bone = 0; bone < fit->bone_count; bone++)
        starts[bone + 2] += starts[bone + 1];
    for (uint32_t p = 0; p < fit->point_count; p++) {
        const mk_fit_point *point = &fit->points[p];
        for (uint32_t i = 0; i < point->count; i++)
            fit->members[starts[point->bones[i] + 1]++] = (mk_fit_member){p, point->weights[i]};
    }
    for (uint32_t bone = 0; bone < fit->bone_count; bone++)
        fit->centres[bone] = centre_of(fit, bone);
}

typedef struct bone_task {
    const mk_fitter *fitter;
    uint32_t sweeps;
} bone_task;

static bool solve_block(void *argument, uint32_t block, uint32_t worker)
{
    const bone_task *task = argument;
    task->fitter->kernels->fit_bones(&task->fitter->fit, block, task->sweeps, &task->fitter->scratch[worker]);
    return true;
}

bool mk_fit_solve_bones(mk_job *job, mk_fitter *fitter, uint32_t sweeps)
{
    float normal_length =
        fminf(NORMAL_LENGTH * sqrtf(fitter->fit.mean_square), LONGEST_NORMAL * fitter->size);
    fitter->fit.normal_weight = normal_length * normal_length;
    bone_task task = {fitter, sweeps};
    return mk_parallel_for(job, NULL, fitter->fit.block_count, solve_block, &task);
}
