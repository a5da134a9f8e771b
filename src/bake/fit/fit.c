// The fit starts with one bone that carries every point, and grows by splitting. A bone's score sums the
// fourth powers of its points' errors, so that the worst points decide. The bones that score highest are
// split: a copy takes over the points around the worst one. Some rounds follow, each solving the bones
// (bones.c) and then the points (points.c), which pulls the copy away from its original. At most about a
// quarter more bones are added between rounds.
#include "bake/fit/state.h"

#include "base/parallel.h"

#include <string.h>

enum {
    SWEEPS_A_ROUND = 2,
    SWEEPS_TO_FOLLOW = 12,
};

static const char STAGE[] = "fitting bones";

// How much a bone has to gain from being split.
typedef struct mk_fit_split {
    double error;
    uint32_t worst_point;
} mk_fit_split;

// Zeroed, and each row on a cache line of its own.
static void *allocate_rows(mk_job *job, mk_pool *pool, size_t count, size_t size)
{
    char *bytes = mk_alloc(job, pool, count + 1, size);
    return bytes ? bytes + (-(uintptr_t)bytes & (MK_FIT_BLOCK * sizeof(float) - 1)) : NULL;
}

mk_fitter *mk_fitter_create(mk_job *job, mk_pool *pool, const mk_kernels *kernels, uint32_t point_count,
                            uint32_t frame_count, uint32_t most_bones)
{
    uint32_t blocks = (frame_count + MK_FIT_BLOCK - 1) / MK_FIT_BLOCK, workers = mk_worker_count(job, blocks);
    mk_fitter fitter = {
        .fit = {.point_count = point_count,
                .block_count = blocks,
                .points = MK_NEW(job, pool, mk_fit_point, point_count),
                .samples = allocate_rows(job, pool, (size_t)blocks * point_count, sizeof(mk_fit_sample)),
                .normals = allocate_rows(job, pool, (size_t)blocks * point_count, sizeof(mk_fit_vector)),
                .bones = allocate_rows(job, pool, (size_t)blocks * most_bones, sizeof(mk_fit_bone)),
                .member_starts = MK_NEW(job, pool, uint32_t, (size_t)most_bones + 2),
                .members = MK_NEW(job, pool, mk_fit_member, (size_t)point_count * MK_FIT_INFLUENCES),
                .centres = MK_NEW(job, pool, mk_vec3, most_bones)},
        .kernels = kernels,
        .frame_count = frame_count,
        .most_bones = most_bones,
        .squared_errors = MK_NEW(job, pool, float, point_count),
        .scratch = MK_NEW(job, pool, mk_fit_scratch, workers),
        .probes = MK_NEW(job, pool, float, (size_t)most_bones *mk_worker_count(job, point_count)),
        .splits = MK_NEW(job, pool, mk_fit_split, most_bones),
    };
    for (uint32_t w = 0; fitter.scratch && w < workers; w++)
        fitter.scratch[w] =
            (mk_fit_scratch){allocate_rows(job, pool, point_count, sizeof(mk_fit_vector)),
                             allocate_rows(job, pool, 3 * (size_t)most_bones, sizeof(mk_fit_vector))};
    return mk_job_failed(job) ? NULL : MK_COPY(job, pool, mk_fitter, &fitter, 1);
}

static mk_vec3 get_lane(const mk_fit_vector *vector, uint32_t lane)
{
    return mk_v3(vector->x[lane], vector->y[lane], vector->z[lane]);
}

static void set_lane(mk_fit_vector *vector, uint32_t lane, mk_vec3 value)
{
    vector->x[lane] = value.x;
    vector->y[lane] = value.y;
    vector->z[lane] = value.z;
}

static uint32_t place_count(const mk_fit_state *fit)
{
    return fit->block_count * MK_FIT_BLOCK;
}

void mk_fitter_set(mk_fitter *fitter, uint32_t frame, uint32_t point, mk_vec3 position, mk_vec3 normal)
{
    mk_fit_state *fit = &fitter->fit;
    for (uint32_t place = frame; place < place_count(fit); place += fitter->frame_count) {
        size_t at = mk_fit_sample_index(fit, place % fit->block_count, point);
        uint32_t lane = place / fit->block_count;
        set_lane(&fit->samples[at].position, lane, position);
        set_lane(&fit->normals[at], lane, normal);
        fit->samples[at].importance[lane] = 1;
    }
}

static void set_bone(const mk_fit_state *fit, uint32_t place, uint32_t index, mk_rigid transform)
{
    mk_fit_bone *bone = mk_fit_bone_at(fit, place % fit->block_count, index);
    uint32_t lane = place / fit->block_count;
    mk_quat q = transform.rotation;
    set_lane(&bone->columns[0], lane, mk_rotate(q, mk_v3(1, 0, 0)));
    set_lane(&bone->columns[1], lane, mk_rotate(q, mk_v3(0, 1, 0)));
    set_lane(&bone->columns[2], lane, mk_rotate(q, mk_v3(0, 0, 1)));
    set_lane(&bone->translation, lane, transform.translation);
    set_lane(&bone->axis, lane, mk_v3(q.x, q.y, q.z));
    bone->w[lane] = q.w;
}

static bool run_round(mk_job *job, mk_fitter *fitter)
{
    mk_fit_list_members(&fitter->fit);
    return mk_fit_solve_bones(job, fitter, SWEEPS_A_ROUND) && mk_fit_solve_points(job, fitter);
}

bool mk_fitter_improve(mk_job *job, mk_fitter *fitter, uint32_t rounds)
{
    for (uint32_t round = 0; round < rounds; round++)
        if (!mk_progress(job, STAGE, (double)round / rounds) || !run_round(job, fitter))
            return false;
    return true;
}

// One bone that carries every point, from where it is in the first frame.
static bool start(mk_job *job, mk_fitter *fitter)
{
    mk_fit_state *fit = &fitter->fit;
    fit->bone_count = 1;
    for (uint32_t place = 0; place < place_count(fit); place++)
        set_bone(fit, place, 0, (mk_rigid){.rotation = MK_QUAT_IDENTITY});
    mk_box bounds = mk_box_empty();
    for (uint32_t p = 0; p < fit->point_count; p++) {
        fit->points[p] = (mk_fit_point){.rest = get_lane(&fit->samples[p].position, 0),
                                        .normal = get_lane(&fit->normals[p], 0),
                                        .count = 1,
                                        .weights = {1}};
        bounds = mk_box_include(bounds, fit->points[p].rest);
    }
    fitter->size = mk_box_diagonal(bounds);
    return mk_fitter_improve(job, fitter, 4);
}

static void score_bones(mk_fitter *fitter)
{
    for (uint32_t bone = 0; bone < fitter->fit.bone_count; bone++) {
        mk_fit_split *split = &fitter->splits[bone];
        float worst = 0;
        *split = (mk_fit_split){0, 0};
        for (uint32_t i = fitter->fit.member_starts[bone]; i < fitter->fit.member_starts[bone + 1]; i++) {
            mk_fit_member member = fitter->fit.members[i];
            float error = fitter->fit.points[member.point].error, share = member.weight * error;
            split->error += (double)share * error * error * error;
            if (share > worst) {
                worst = share;
                split->worst_point = member.point;
            }
        }
    }
}

// A new bone starts as a copy, and takes the members that are nearer to the worst one than to the centre.
static void split_bone(mk_fitter *fitter, uint32_t bone)
{
    uint32_t added = fitter->fit.bone_count++;
    memcpy(mk_fit_bone_at(&fitter->fit, 0, added), mk_fit_bone_at(&fitter->fit, 0, bone),
           fitter->fit.block_count * sizeof(mk_fit_bone));
    mk_vec3 seed = fitter->fit.points[fitter->splits[bone].worst_point].rest,
            centre = fitter->fit.centres[bone];
    for (uint32_t i = fitter->fit.member_starts[bone]; i < fitter->fit.member_starts[bone + 1]; i++) {
        mk_fit_point *point = &fitter->fit.points[fitter->fit.members[i].point];
        if (mk_distance(point->rest, seed) > mk_distance(point->rest, centre))
            continue;
        for (uint32_t k = 0; k < point->count; k++)
            if (point->bones[k] == bone)
                point->bones[k] = added;
    }
    fitter->splits[bone].error = 0;
}

// False if no bone has any error left.
static bool split_worst(mk_fitter *fitter, uint32_t wanted)
{
    uint32_t before = fitter->fit.bone_count;
    mk_fit_list_members(&fitter->fit);
    score_bones(fitter);
    while (fitter->fit.bone_count < wanted) {
        uint32_t worst = 0;
        for (uint32_t bone = 1; bone < before; bone++)
            if (fitter->splits[bone].error > fitter->splits[worst].error)
                worst = bone;
        if (!(fitter->splits[worst].error > 0))
            break;
        split_bone(fitter, worst);
    }
    return fitter->fit.bone_count > before;
}

bool mk_fitter_grow(mk_job *job, mk_fitter *fitter, uint32_t bone_count, uint32_t rounds)
{
    if (!fitter->fit.bone_count && !start(job, fitter))
        return false;
    bone_count = MK_MIN(bone_count, fitter->most_bones);
    while (fitter->fit.bone_count < bone_count) {
        // A few at a time, so that bones go where the error still is once their neighbours have settled.
        uint32_t step = fitter->fit.bone_count + 1 + fitter->fit.bone_count / 4;
        if (!split_worst(fitter, MK_MIN(step, bone_count)))
            break;
        if (!mk_fitter_improve(job, fitter, rounds))
            return false;
    }
    return true;
}

uint32_t mk_fitter_bone_count(const mk_fitter *fitter)
{
    return fitter->fit.bone_count;
}

const mk_fit_point *mk_fitter_points(const mk_fitter *fitter)
{
    return fitter->fit.points;
}

mk_rigid mk_fitter_bone(const mk_fitter *fitter, uint32_t frame, uint32_t bone)
{
    const mk_fit_state *fit = &fitter->fit;
    const mk_fit_bone *found = mk_fit_bone_at(fit, frame % fit->block_count, bone);
    uint32_t lane = frame / fit->block_count;
    mk_vec3 axis = get_lane(&found->axis, lane);
    return (mk_rigid){{axis.x, axis.y, axis.z, found->w[lane]}, get_lane(&found->translation, lane)};
}

// About its centre, and between the frames at either side of `frame`.
static mk_rigid bone_between(const mk_fitter *fitter, double frame, uint32_t bone, mk_vec3 centre)
{
    uint32_t before = (uint32_t)frame;
    float share = (float)(frame - before);
    mk_rigid a = mk_fitter_bone(fitter, before, bone);
    mk_rigid b = mk_fitter_bone(fitter, MK_MIN(before + 1, fitter->frame_count - 1), bone);
    mk_quat rotation = mk_quat_slerp(a.rotation, b.rotation, share);
    mk_vec3 place = mk_lerp(mk_add(mk_rotate(a.rotation, centre), a.translation),
                            mk_add(mk_rotate(b.rotation, centre), b.translation), share);
    return (mk_rigid){rotation, mk_sub(place, mk_rotate(rotation, centre))};
}

bool mk_fitter_follow(mk_job *job, mk_fitter *other, const mk_fitter *learnt, const double *similar)
{
    mk_fit_state *fit = &other->fit;
    other->size = learnt->size;
    fit->bone_count = learnt->fit.bone_count;
    fit->mean_square = learnt->fit.mean_square;
    memcpy(fit->points, learnt->fit.points, fit->point_count * sizeof *fit->points);
    mk_fit_list_members(fit);
    for (uint32_t place = 0; place < place_count(fit); place++)
        for (uint32_t bone = 0; bone < fit->bone_count; bone++)
            set_bone(fit, place, bone,
                     bone_between(learnt, similar[place % other->frame_count], bone, fit->centres[bone]));
    return mk_fit_solve_bones(job, other, SWEEPS_TO_FOLLOW);
}
