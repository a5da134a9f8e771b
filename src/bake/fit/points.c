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
    CANDIDATES = MK_FIT_CANDIDATES,
    POINTS_A_TASK = 64,
};

// With weights that sum to one, a point's squared error is the quadratic form of its weights in `gram`.
typedef struct candidates {
    uint32_t count;
    uint32_t bones[CANDIDATES];
    mk_fit_gram gram;
} candidates;

typedef struct blend {
    uint32_t count;
    uint32_t members[MK_FIT_INFLUENCES + 1]; // of the candidates
    double weights[MK_FIT_INFLUENCES + 1];
    double error;
} blend;

// The point's own bones first, then those that would carry it best alone, at other frames each round.
static void choose_candidates(const mk_fitter *fitter, uint32_t index, float *probes, candidates *found)
{
    const mk_fit_point *point = &fitter->fit.points[index];
    float errors[CANDIDATES] = {0};
    fitter->kernels->fit_probe(&fitter->fit, index, fitter->round % fitter->fit.block_count, probes);
    for (found->count = 0; found->count < point->count; found->count++) {
        found->bones[found->count] = point->bones[found->count];
        probes[point->bones[found->count]] = INFINITY;
    }
    for (uint32_t bone = 0; bone < fitter->fit.bone_count; bone++) {
        float error = probes[bone];
        if (!(error < (found->count == CANDIDATES ? errors[CANDIDATES - 1] : INFINITY)))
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
    fitter->kernels->fit_gram(&fitter->fit, index, found->bones, found->count, found->gram);
    // Keeps the form definite under rounding, and where bones move alike.
    for (uint32_t i = 0; i < found->count; i++)
        found->gram[i][i] = found->gram[i][i] * (1 + 1e-5f) + 1e-30f;
}

// The best weights of any sign: in proportion to the solution of gram * x = 1.
static void solve_unbounded(const candidates *found, blend *mix)
{
    double rows[MK_FIT_INFLUENCES + 1][MK_FIT_INFLUENCES + 1], *x = mix->weights, total = 0;
    uint32_t n = mix->count;
    for (uint32_t i = 0; i < n; i++) {
        x[i] = 1;
        for (uint32_t j = i; j < n; j++)
            rows[i][j] = found->gram[mix->members[i]][mix->members[j]];
    }
    // The matrix stays symmetric, so only its upper half is kept up; and the diagonal ends up inverted.
    for (uint32_t i = 0; i < n; i++) {
        rows[i][i] = 1 / rows[i][i];
        for (uint32_t below = i + 1; below < n; below++) {
            double factor = rows[i][below] * rows[i][i];
            for (uint32_t j = below; j < n; j++)
                rows[below][j] -= factor * rows[i][j];
            x[below] -= factor * x[i];
        }
    }
    for (uint32_t i = n; i-- > 0;) {
        for (uint32_t j = i + 1; j < n; j++)
            x[i] -= rows[i][j] * x[j];
        x[i] *= rows[i][i];
        total += x[i];
    }
    mix->error = 1 / total;
    for (uint32_t i = 0; i < n; i++)
        x[i] *= mix->error;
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

// Whether the error falls as some weight moves to another candidate.
static bool can_help(const candidates *found, const blend *mix, uint32_t other)
{
    double slope = 0;
    for (uint32_t i = 0; i < mix->count; i++)
        slope += found->gram[other][mix->members[i]] * mix->weights[i];
    return slope < mix->error;
}

static void solve_weights(mk_fitter *fitter, uint32_t index, float *probes)
{
    mk_fit_point *point = &fitter->fit.points[index];
    candidates found = {0};
    choose_candidates(fitter, index, probes, &found);
    fill_gram(fitter, index, &found);
    blend best = solve_blend(&found, (blend){.count = point->count, .members = {0, 1, 2, 3}});
    for (uint32_t other = point->count; other < found.count; other++) {
        if (!can_help(&found, &best, other))
            continue;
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

// A blend of rotations never stretches, so moving by the mean residual, carried back, never overshoots.
static void solve_rest(mk_fitter *fitter, uint32_t index)
{
    mk_fit_point *point = &fitter->fit.points[index];
    mk_fit_sums sums = fitter->kernels->fit_rest(&fitter->fit, index);
    point->rest = mk_add_scaled(point->rest, sums.residual, 1 / sums.importance);
    point->normal = mk_normalise_or(sums.normal, point->normal);
    point->error = sqrtf(sums.largest_square);
    fitter->squared_errors[index] = sums.square / (float)(fitter->fit.block_count * MK_FIT_BLOCK);
}

static bool solve_some(void *argument, uint32_t item, uint32_t worker)
{
    mk_fitter *fitter = argument;
    for (uint32_t p = item * POINTS_A_TASK; p < MK_MIN((item + 1) * POINTS_A_TASK, fitter->fit.point_count);
         p++) {
        solve_weights(fitter, p, fitter->probes + (size_t)worker * fitter->most_bones);
        solve_rest(fitter, p);
    }
    return true;
}

bool mk_fit_solve_points(mk_job *job, mk_fitter *fitter)
{
    uint32_t tasks = (fitter->fit.point_count + POINTS_A_TASK - 1) / POINTS_A_TASK;
    if (!mk_parallel_for(job, NULL, tasks, solve_some, fitter))
        return false;
    fitter->round++;
    double sum = 0;
    for (uint32_t p = 0; p < fitter->fit.point_count; p++)
        sum += fitter->squared_errors[p];
    fitter->fit.mean_square = (float)(sum / fitter->fit.point_count);
    return true;
}
