// The bones' half of the fit: each in turn takes the rigid transform that best explains what the others
// leave.
//
// With the weights held, every frame is its own problem, so blocks of frames go to the workers. For one bone,
// each of its points asks to be moved by its residual. The best rotation is the one nearest to the weighted
// covariance of those wanted places with the rest positions (the Procrustes problem), and the translation
// then makes their centroids meet. The residuals are updated before the next bone, as in Gauss-Seidel
// iteration.
#include "bake/fit/state.h"

#include "base/parallel.h"
#include "math/polar.h"

#include <string.h>

// Neighbouring bones share their points, so plain steps creep. Overshooting gets there in fewer.
static const float OVERSHOOT = 1.5f;
// Bones also follow the surface's normals, as if these were this many mean errors long; but no longer than
// this share of the model, or a growing error would feed itself.
static const float NORMAL_LENGTH = 8, LONGEST_NORMAL = 0.01f;

void mk_fit_set_bone(mk_fit_bone *bone, uint32_t lane, mk_rigid transform)
{
    bone->rotations[lane] = transform.rotation;
    mk_set_lane(&bone->x, lane, mk_rotate(transform.rotation, mk_v3(1, 0, 0)));
    mk_set_lane(&bone->y, lane, mk_rotate(transform.rotation, mk_v3(0, 1, 0)));
    mk_set_lane(&bone->z, lane, mk_rotate(transform.rotation, mk_v3(0, 0, 1)));
    mk_set_lane(&bone->translation, lane, transform.translation);
}

static mk_vec3 centre_of(const mk_fitter *fitter, uint32_t bone)
{
    mk_vec3 centre = {0, 0, 0};
    float total = 0;
    for (uint32_t i = fitter->member_starts[bone]; i < fitter->member_starts[bone + 1]; i++) {
        mk_fit_member member = fitter->members[i];
        total += member.weight;
        centre = mk_lerp(centre, fitter->points[member.point].rest, member.weight / total);
    }
    return centre;
}

void mk_fit_list_members(mk_fitter *fitter)
{
    uint32_t *starts = fitter->member_starts;
    memset(starts, 0, ((size_t)fitter->bone_count + 2) * sizeof *starts);
    for (uint32_t p = 0; p < fitter->point_count; p++)
        for (uint32_t i = 0; i < fitter->points[p].count; i++)
            starts[fitter->points[p].bones[i] + 2]++;
    for (uint32_t bone = 0; bone < fitter->bone_count; bone++)
        starts[bone + 2] += starts[bone + 1];
    for (uint32_t p = 0; p < fitter->point_count; p++) {
        const mk_fit_point *point = &fitter->points[p];
        for (uint32_t i = 0; i < point->count; i++)
            fitter->members[starts[point->bones[i] + 1]++] = (mk_fit_member){p, point->weights[i]};
    }
    for (uint32_t bone = 0; bone < fitter->bone_count; bone++)
        fitter->centres[bone] = centre_of(fitter, bone);
}

// Weighted sums over a bone's members: of their rest offsets from its centre, of the offsets from its moved
// centre that they ask of it, and of the products of the two.
typedef struct moments {
    mk_lanes mass;
    mk_lanes3 rest, wanted;
    mk_lanes3 x, y, z;
} moments;

static inline void add_product(moments *sums, mk_lanes3 wanted, mk_vec3 rest)
{
    sums->x = mk_lanes_add_scaled(sums->x, wanted, rest.x);
    sums->y = mk_lanes_add_scaled(sums->y, wanted, rest.y);
    sums->z = mk_lanes_add_scaled(sums->z, wanted, rest.z);
}

static moments gather(const mk_fitter *fitter, uint32_t block, uint32_t index, const mk_lanes3 *residuals)
{
    const mk_fit_bone *bone = mk_fit_bone_at(fitter, block, index);
    float normal_length = fminf(NORMAL_LENGTH * sqrtf(fitter->mean_square), LONGEST_NORMAL * fitter->size);
    float normal_weight = normal_length * normal_length;
    moments sums = {0};
    for (uint32_t i = fitter->member_starts[index]; i < fitter->member_starts[index + 1]; i++) {
        mk_fit_member member = fitter->members[i];
        const mk_fit_point *point = &fitter->points[member.point];
        const mk_fit_sample *sample = mk_fit_sample_at(fitter, block, member.point);
        mk_vec3 rest = mk_sub(point->rest, fitter->centres[index]), share = mk_scale(rest, member.weight);
        mk_lanes weight = sample->importance * member.weight;
        mk_lanes3 step = mk_lanes_scale(residuals[member.point], mk_lanes_of(OVERSHOOT));
        mk_lanes3 wanted = mk_lanes_scale(mk_fit_turn(bone, step, share), weight);
        sums.mass += weight * member.weight;
        sums.rest = (mk_lanes3){sums.rest.x + weight * share.x, sums.rest.y + weight * share.y,
                                sums.rest.z + weight * share.z};
        sums.wanted = mk_lanes_add_scaled(sums.wanted, wanted, 1);
        add_product(&sums, wanted, rest);
        add_product(&sums, sample->normal, mk_scale(point->normal, member.weight * normal_weight));
    }
    return sums;
}

static mk_rigid best_transform(const moments *sums, const mk_fit_bone *bone, mk_vec3 centre, uint32_t lane)
{
    mk_vec3 rest = mk_scale(mk_lane(&sums->rest, lane), 1 / sums->mass[lane]);
    mk_vec3 wanted = mk_lane(&sums->wanted, lane);
    mk_affine covariance = {.x = mk_add_scaled(mk_lane(&sums->x, lane), wanted, -rest.x),
                            .y = mk_add_scaled(mk_lane(&sums->y, lane), wanted, -rest.y),
                            .z = mk_add_scaled(mk_lane(&sums->z, lane), wanted, -rest.z)};
    mk_quat rotation = mk_nearest_rotation(&covariance, bone->rotations[lane]);
    mk_lanes3 moved = mk_fit_move(bone, centre);
    mk_vec3 place = mk_add_scaled(mk_lane(&moved, lane), wanted, 1 / sums->mass[lane]);
    return (mk_rigid){rotation, mk_sub(place, mk_rotate(rotation, mk_add(centre, rest)))};
}

static void solve_bone(mk_fitter *fitter, uint32_t block, uint32_t index, mk_lanes3 *residuals)
{
    mk_fit_bone *bone = mk_fit_bone_at(fitter, block, index);
    const mk_fit_bone before = *bone;
    moments sums = gather(fitter, block, index, residuals);
    for (uint32_t lane = 0; lane < MK_FIT_LANES; lane++)
        if (sums.mass[lane] > 1e-6f)
            mk_fit_set_bone(bone, lane, best_transform(&sums, &before, fitter->centres[index], lane));
    const mk_fit_bone change = {.x = mk_lanes_sub(bone->x, before.x),
                                .y = mk_lanes_sub(bone->y, before.y),
                                .z = mk_lanes_sub(bone->z, before.z),
                                .translation = mk_lanes_sub(bone->translation, before.translation)};
    for (uint32_t i = fitter->member_starts[index]; i < fitter->member_starts[index + 1]; i++) {
        mk_fit_member member = fitter->members[i];
        mk_lanes3 moved = mk_fit_move(&change, fitter->points[member.point].rest);
        residuals[member.point] = mk_lanes_add_scaled(residuals[member.point], moved, -member.weight);
    }
}

// Samples far above the mean error come to count for more; gradually, or they would take turns at being
// worst.
static void reweigh(const mk_fitter *fitter, mk_fit_sample *sample, mk_lanes3 residual)
{
    if (!(fitter->mean_square > FLT_MIN))
        return;
    mk_lanes square = mk_lanes_dot(residual, residual);
    mk_lanes excess = square / (square * 0.1f + 4 * fitter->mean_square);
    sample->importance += (1 + 2 * excess * excess - sample->importance) * 0.2f;
}

typedef struct bone_task {
    mk_fitter *fitter;
    uint32_t sweeps;
} bone_task;

static bool solve_block(void *argument, uint32_t block, uint32_t worker)
{
    const bone_task *task = argument;
    mk_fitter *fitter = task->fitter;
    mk_lanes3 *residuals = fitter->residuals + (size_t)worker * fitter->point_count;
    for (uint32_t p = 0; p < fitter->point_count; p++)
        residuals[p] = mk_fit_residual(fitter, block, p);
    for (uint32_t sweep = 0; sweep < task->sweeps; sweep++) {
        for (uint32_t bone = 0; bone < fitter->bone_count; bone++)
            solve_bone(fitter, block, bone, residuals);
        for (uint32_t p = 0; p < fitter->point_count; p++)
            reweigh(fitter, mk_fit_sample_at(fitter, block, p), residuals[p]);
    }
    return true;
}

bool mk_fit_solve_bones(mk_job *job, mk_fitter *fitter, uint32_t sweeps)
{
    bone_task task = {fitter, sweeps};
    return mk_parallel_for(job, NULL, fitter->block_count, solve_block, &task);
}
