// The points' half of the fit: each chooses its bones, weights and rest position, with the bones held.
//
// A point's candidates are its present bones and those that would carry it best alone. For any few of them,
// the best weights that sum to one come from a small linear system. The other candidates are added one at a
// time; the lightest bone is dropped while there are too many, or one has a negative or negligible weight;
// and the change is kept if the error falls. The rest position then moves by the mean residual. Points that
// move alike choose alike, so seams stay shut.
#include "bake/fit/state.h"

#include "base/parallel.h"

enum {
    CANDIDATES = 8,
    PROBED_BLOCKS = 3, // in which every bone is tried
    POINTS_A_TASK = 64,
};

// With weights that sum to one, a point's squared error is the quadratic form of its weights in `gram`.
typedef struct candidates {
    uint32_t count;
    uint32_t bones[CANDIDATES];
    double gram[CANDIDATES][CANDIDATES];
} candidates;

typedef struct blend {
    uint32_t count;
    uint32_t members[MK_FIT_INFLUENCES + 1]; // of the candidates
    double weights[MK_FIT_INFLUENCES + 1];
    double error;
} blend;

static float error_alone(const mk_fitter *fitter, uint32_t index, uint32_t bone)
{
    mk_lanes sum = {0};
    for (uint32_t i = 0; i < MK_MIN(fitter->block_count, (uint32_t)PROBED_BLOCKS); i++) {
        uint32_t block = fitter->block_count - 1 - i * MK_MAX(fitter->block_count / PROBED_BLOCKS, 1);
        mk_lanes3 moved = mk_fit_move(mk_fit_bone_at(fitter, block, bone), fitter->points[index].rest);
        mk_lanes3 miss = mk_lanes_sub(moved, mk_fit_sample_at(fitter, block, index)->position);
        sum += mk_lanes_dot(miss, miss);
    }
    return mk_lanes_sum(sum);
}

// The point's own bones first, then those that would carry it best alone.
static void choose_candidates(const mk_fitter *fitter, uint32_t index, candidates *found)
{
    const mk_fit_point *point = &fitter->points[index];
    float errors[CANDIDATES] = {0};
    for (found->count = 0; found->count < point->count; found->count++)
        found->bones[found->count] = point->bones[found->count];
    for (uint32_t bone = 0; bone < fitter->bone_count; bone++) {
        bool own = false;
        for (uint32_t i = 0; i < point->count; i++)
            own |= point->bones[i] == bone;
        float error = error_alone(fitter, index, bone);
        if (own || (found->count == CANDIDATES && !(error < errors[CANDIDATES - 1])))
            continue;
        uint32_t at = found->count < CANDIDATES ? found->count++ : CANDIDATES - 1;
        for (; at > point->count && errors[at - 1] > error; at--) {
            errors[at] = errors[at - 1];
            found->bones[at] = found->bones[at - 1];
        }
        errors[at] = error;
        found->bones[at] = bone;
    }
}

static void fill_gram(const mk_fitter *fitter, uint32_t index, candidates *found)
{
    mk_lanes sums[CANDIDATES][CANDIDATES] = {0};
    for (uint32_t block = 0; block < fitter->block_count; block++) {
        const mk_fit_sample *sample = mk_fit_sample_at(fitter, block, index);
        mk_lanes3 misses[CANDIDATES];
        for (uint32_t i = 0; i < found->count; i++) {
            const mk_fit_bone *bone = mk_fit_bone_at(fitter, block, found->bones[i]);
            misses[i] = mk_lanes_sub(mk_fit_move(bone, fitter->points[index].rest), sample->position);
            mk_lanes3 weighted = mk_lanes_scale(misses[i], sample->importance);
            for (uint32_t j = 0; j <= i; j++)
                sums[i][j] += mk_lanes_dot(weighted, misses[j]);
        }
    }
    for (uint32_t i = 0; i < found->count; i++) {
        for (uint32_t j = 0; j <= i; j++)
            found->gram[i][j] = found->gram[j][i] = mk_lanes_sum(sums[i][j]);
        // Keeps the form definite under rounding, and where bones move alike.
        found->gram[i][i] = found->gram[i][i] * (1 + 1e-5) + 1e-30;
    }
}

// The best weights of any sign: in proportion to the solution of gram * x = 1.
static void solve_unbounded(const candidates *found, blend *mix)
{
    double rows[MK_FIT_INFLUENCES + 1][MK_FIT_INFLUENCES + 1], *x = mix->weights, total = 0;
    uint32_t n = mix->count;
    for (uint32_t i = 0; i < n; i++) {
        x[i] = 1;
        for (uint32_t j = 0; j < n; j++)
            rows[i][j] = found->gram[mix->members[i]][mix->members[j]];
    }
    for (uint32_t i = 0; i < n; i++)
        for (uint32_t below = i + 1; below < n; below++) {
            double factor = rows[below][i] / rows[i][i];
            for (uint32_t j = i + 1; j < n; j++)
                rows[below][j] -= factor * rows[i][j];
            x[below] -= factor * x[i];
        }
    for (uint32_t i = n; i-- > 0;) {
        for (uint32_t j = i + 1; j < n; j++)
            x[i] -= rows[i][j] * x[j];
        x[i] /= rows[i][i];
        total += x[i];
    }
    for (uint32_t i = 0; i < n; i++)
        x[i] /= total;
    mix->error = 1 / total;
}

// Drops the lightest member until few enough are left, all of some weight.
static blend solve_blend(const candidates *found, blend mix)
{
    for (;;) {
        solve_unbounded(found, &mix);
        uint32_t lightest = 0;
        for (uint32_t i = 1; i < mix.count; i++)
            if (!(mix.weights[i] >= mix.weights[lightest]))
                lightest = i;
        if (mix.count == 1)
            mix.weights[0] = 1;
        if (mix.count <= 1 || (mix.count <= MK_FIT_INFLUENCES && mix.weights[lightest] > 1e-3))
            return mix;
        mix.members[lightest] = mix.members[--mix.count];
    }
}

static void solve_weights(mk_fitter *fitter, uint32_t index)
{
    mk_fit_point *point = &fitter->points[index];
    candidates found = {0};
    choose_candidates(fitter, index, &found);
    fill_gram(fitter, index, &found);
    blend best = solve_blend(&found, (blend){.count = point->count, .members = {0, 1, 2, 3}});
    for (uint32_t other = point->count; other < found.count; other++) {
        blend mix = best;
        mix.members[mix.count++] = other;
        mix = solve_blend(&found, mix);
        if (mix.error < best.error)
            best = mix;
    }
    point->count = best.count;
    for (uint32_t i = 0; i < best.count; i++) {
        point->bones[i] = found.bones[best.members[i]];
        point->weights[i] = (float)best.weights[i];
    }
}

static mk_fit_bone blend_bones(const mk_fitter *fitter, uint32_t block, const mk_fit_point *point)
{
    mk_fit_bone sum = {0};
    for (uint32_t i = 0; i < point->count; i++) {
        const mk_fit_bone *bone = mk_fit_bone_at(fitter, block, point->bones[i]);
        sum.x = mk_lanes_add_scaled(sum.x, bone->x, point->weights[i]);
        sum.y = mk_lanes_add_scaled(sum.y, bone->y, point->weights[i]);
        sum.z = mk_lanes_add_scaled(sum.z, bone->z, point->weights[i]);
        sum.translation = mk_lanes_add_scaled(sum.translation, bone->translation, point->weights[i]);
    }
    return sum;
}

// The transposed matrix times v, summed over the lanes.
static mk_vec3 carry_back(const mk_fit_bone *bone, mk_lanes3 v)
{
    return mk_v3(mk_lanes_sum(mk_lanes_dot(bone->x, v)), mk_lanes_sum(mk_lanes_dot(bone->y, v)),
                 mk_lanes_sum(mk_lanes_dot(bone->z, v)));
}

// A blend of rotations never stretches, so moving by the mean residual, carried back, never overshoots.
static void solve_rest(mk_fitter *fitter, uint32_t index)
{
    mk_fit_point *point = &fitter->points[index];
    mk_vec3 shift = {0, 0, 0}, normal = {0, 0, 0};
    float total = 0, sum = 0, worst = 0;
    for (uint32_t block = 0; block < fitter->block_count; block++) {
        const mk_fit_sample *sample = mk_fit_sample_at(fitter, block, index);
        mk_fit_bone bone = blend_bones(fitter, block, point);
        mk_lanes3 residual = mk_lanes_sub(sample->position, mk_fit_move(&bone, point->rest));
        shift = mk_add(shift, carry_back(&bone, mk_lanes_scale(residual, sample->importance)));
        normal = mk_add(normal, carry_back(&bone, sample->normal));
        total += mk_lanes_sum(sample->importance);
        mk_lanes square = mk_lanes_dot(residual, residual);
        sum += mk_lanes_sum(square);
        for (uint32_t lane = 0; lane < MK_FIT_LANES; lane++)
            worst = MK_MAX(worst, square[lane]);
    }
    point->rest = mk_add_scaled(point->rest, shift, 1 / total);
    point->normal = mk_normalise_or(normal, point->normal);
    point->error = sqrtf(worst);
    fitter->squared_errors[index] = sum / (float)(fitter->block_count * MK_FIT_LANES);
}

static bool solve_some(void *argument, uint32_t item, uint32_t worker)
{
    (void)worker;
    mk_fitter *fitter = argument;
    for (uint32_t p = item * POINTS_A_TASK; p < MK_MIN((item + 1) * POINTS_A_TASK, fitter->point_count);
         p++) {
        solve_weights(fitter, p);
        solve_rest(fitter, p);
    }
    return true;
}

bool mk_fit_solve_points(mk_job *job, mk_fitter *fitter)
{
    uint32_t tasks = (fitter->point_count + POINTS_A_TASK - 1) / POINTS_A_TASK;
    if (!mk_parallel_for(job, NULL, tasks, solve_some, fitter))
        return false;
    double sum = 0;
    for (uint32_t p = 0; p < fitter->point_count; p++)
        sum += fitter->squared_errors[p];
    fitter->mean_square = (float)(sum / fitter->point_count);
    return true;
}
