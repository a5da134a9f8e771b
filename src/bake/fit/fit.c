// The fit starts with one bone that carries every point, and grows by splitting. A bone's score sums the
// fourth powers of its points' errors, so that the worst points decide. The bones that score highest are
// split: a copy takes over the points around the worst one. A few rounds follow, each solving the bones
// (bones.c) and then the points (points.c), which pulls the copy away from its original. At most about a
// quarter more bones are added between rounds.
#include "bake/fit/state.h"

#include "base/parallel.h"

#include <string.h>

enum {
    ROUNDS_A_SPLIT = 3,
    SWEEPS_A_ROUND = 2,
    SWEEPS_TO_FOLLOW = 12,
};

static const char STAGE[] = "fitting bones";

// How much a bone has to gain from being split.
typedef struct mk_fit_split {
    double error;
    uint32_t worst_point;
} mk_fit_split;

mk_fitter *mk_fitter_create(mk_job *job, mk_pool *pool, uint32_t point_count, uint32_t frame_count,
                            uint32_t most_bones)
{
    uint32_t blocks = (frame_count + MK_FIT_LANES - 1) / MK_FIT_LANES;
    mk_fitter fitter = {
        .point_count = point_count,
        .frame_count = frame_count,
        .block_count = blocks,
        .most_bones = most_bones,
        .points = MK_NEW(job, pool, mk_fit_point, point_count),
        .samples = MK_NEW(job, pool, mk_fit_sample, (size_t)blocks * point_count),
        .bones = MK_NEW(job, pool, mk_fit_bone, (size_t)blocks * most_bones),
        .squared_errors = MK_NEW(job, pool, float, point_count),
        .member_starts = MK_NEW(job, pool, uint32_t, (size_t)most_bones + 2),
        .members = MK_NEW(job, pool, mk_fit_member, (size_t)point_count * MK_FIT_INFLUENCES),
        .centres = MK_NEW(job, pool, mk_vec3, most_bones),
        .residuals = MK_NEW(job, pool, mk_lanes3, (size_t)point_count * mk_worker_count(job, blocks)),
        .splits = MK_NEW(job, pool, mk_fit_split, most_bones),
    };
    return mk_job_failed(job) ? NULL : MK_COPY(job, pool, mk_fitter, &fitter, 1);
}

void mk_fitter_set(mk_fitter *fitter, uint32_t frame, uint32_t point, mk_vec3 position, mk_vec3 normal)
{
    mk_fit_sample *sample = mk_fit_sample_at(fitter, frame / MK_FIT_LANES, point);
    uint32_t first = frame % MK_FIT_LANES, end = frame + 1 == fitter->frame_count ? MK_FIT_LANES : first + 1;
    for (uint32_t lane = first; lane < end; lane++) {
        mk_set_lane(&sample->position, lane, position);
        mk_set_lane(&sample->normal, lane, normal);
        mk_store_lane(&sample->importance, lane, 1);
    }
}

static bool run_round(mk_job *job, mk_fitter *fitter)
{
    mk_fit_list_members(fitter);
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
    fitter->bone_count = 1;
    for (uint32_t frame = 0; frame < fitter->block_count * MK_FIT_LANES; frame++)
        mk_fit_set_bone(mk_fit_bone_at(fitter, frame / MK_FIT_LANES, 0), frame % MK_FIT_LANES,
                        (mk_rigid){.rotation = MK_QUAT_IDENTITY});
    mk_box bounds = mk_box_empty();
    for (uint32_t p = 0; p < fitter->point_count; p++) {
        const mk_fit_sample *sample = mk_fit_sample_at(fitter, 0, p);
        bounds = mk_box_include(bounds, mk_lane(&sample->position, 0));
        fitter->points[p] = (mk_fit_point){.rest = mk_lane(&sample->position, 0),
                                           .normal = mk_lane(&sample->normal, 0),
                                           .count = 1,
                                           .weights = {1}};
    }
    fitter->size = mk_box_diagonal(bounds);
    return mk_fitter_improve(job, fitter, 4);
}

static void score_bones(mk_fitter *fitter)
{
    for (uint32_t bone = 0; bone < fitter->bone_count; bone++) {
        mk_fit_split *split = &fitter->splits[bone];
        float worst = 0;
        *split = (mk_fit_split){0, 0};
        for (uint32_t i = fitter->member_starts[bone]; i < fitter->member_starts[bone + 1]; i++) {
            mk_fit_member member = fitter->members[i];
            float error = fitter->points[member.point].error, share = member.weight * error;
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
    uint32_t added = fitter->bone_count++;
    memcpy(mk_fit_bone_at(fitter, 0, added), mk_fit_bone_at(fitter, 0, bone),
           fitter->block_count * sizeof(mk_fit_bone));
    mk_vec3 seed = fitter->points[fitter->splits[bone].worst_point].rest, centre = fitter->centres[bone];
    for (uint32_t i = fitter->member_starts[bone]; i < fitter->member_starts[bone + 1]; i++) {
        mk_fit_point *point = &fitter->points[fitter->members[i].point];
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
    uint32_t before = fitter->bone_count;
    mk_fit_list_members(fitter);
    score_bones(fitter);
    while (fitter->bone_count < wanted) {
        uint32_t worst = 0;
        for (uint32_t bone = 1; bone < before; bone++)
            if (fitter->splits[bone].error > fitter->splits[worst].error)
                worst = bone;
        if (!(fitter->splits[worst].error > 0))
            break;
        split_bone(fitter, worst);
    }
    return fitter->bone_count > before;
}

bool mk_fitter_grow(mk_job *job, mk_fitter *fitter, uint32_t bone_count)
{
    if (!fitter->bone_count && !start(job, fitter))
        return false;
    bone_count = MK_MIN(bone_count, fitter->most_bones);
    while (fitter->bone_count < bone_count) {
        // A few at a time, so that bones go where the error still is once their neighbours have settled.
        uint32_t step = fitter->bone_count + 1 + fitter->bone_count / 4;
        if (!split_worst(fitter, MK_MIN(step, bone_count)))
            break;
        if (!mk_fitter_improve(job, fitter, ROUNDS_A_SPLIT))
            return false;
    }
    return true;
}

uint32_t mk_fitter_bone_count(const mk_fitter *fitter)
{
    return fitter->bone_count;
}

const mk_fit_point *mk_fitter_points(const mk_fitter *fitter)
{
    return fitter->points;
}

mk_rigid mk_fitter_bone(const mk_fitter *fitter, uint32_t frame, uint32_t bone)
{
    const mk_fit_bone *block = mk_fit_bone_at(fitter, frame / MK_FIT_LANES, bone);
    return (mk_rigid){block->rotations[frame % MK_FIT_LANES],
                      mk_lane(&block->translation, frame % MK_FIT_LANES)};
}

bool mk_fitter_follow(mk_job *job, mk_fitter *other, const mk_fitter *learnt, const uint32_t *similar)
{
    other->bone_count = learnt->bone_count;
    other->size = learnt->size;
    other->mean_square = learnt->mean_square;
    memcpy(other->points, learnt->points, learnt->point_count * sizeof *learnt->points);
    for (uint32_t frame = 0; frame < other->block_count * MK_FIT_LANES; frame++)
        for (uint32_t bone = 0; bone < other->bone_count; bone++)
            mk_fit_set_bone(mk_fit_bone_at(other, frame / MK_FIT_LANES, bone), frame % MK_FIT_LANES,
                            mk_fitter_bone(learnt, similar[MK_MIN(frame, other->frame_count - 1)], bone));
    mk_fit_list_members(other);
    return mk_fit_solve_bones(job, other, SWEEPS_TO_FOLLOW);
}
