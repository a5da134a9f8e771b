#include "support/testing.h"

#include "bake/fit/fit.h"

enum {
    SIDE = 6,
    POINTS = SIDE * SIDE,
    FRAMES = 37,
};

// A flat sheet, whose covariance is as near to a mirror as to a rotation. Frames 1 to 3 are exact half turns,
// where the match has no slope. With a `bend` it is not rigid.
static const mk_fitter *fit_sheet(mk_pool *pool, const mk_kernels *kernels, float bend, uint32_t bones)
{
    static const mk_quat first_turns[] = {{0, 0, 0, 1}, {1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}};
    mk_job job;
    assert_true(mk_job_begin(&job, NULL));
    *pool = mk_pool_make(&job);
    mk_fitter *fitter = mk_fitter_create(&job, pool, kernels, POINTS, FRAMES, bones);
    assert_non_null(fitter);
    uint64_t seed = 1;
    for (uint32_t frame = 0; frame < FRAMES; frame++) {
        mk_quat turn = frame < MK_COUNT(first_turns) ? first_turns[frame] : random_rotation(&seed);
        mk_vec3 shift = random_vec3(&seed, 3);
        float sag = bend * random_between(&seed, -1, 1);
        for (uint32_t row = 0, p = 0; row < SIDE; row++) {
            for (uint32_t column = 0; column < SIDE; column++, p++) {
                mk_vec3 point = mk_v3((float)column / 2, (float)row / 4, sag * (float)(column * column));
                mk_fitter_set(fitter, frame, p, mk_add(mk_rotate(turn, point), shift), mk_v3(0, 0, 0));
            }
        }
    }
    assert_true(mk_fitter_grow(&job, fitter, bones, 3) && mk_fitter_improve(&job, fitter, 8));
    return fitter;
}

static float worst_error(const mk_fitter *fitter)
{
    float worst = 0;
    for (uint32_t p = 0; p < POINTS; p++)
        worst = MK_MAX(worst, mk_fitter_points(fitter)[p].error);
    return worst;
}

static void one_bone_follows_any_rigid_turn(void **state)
{
    (void)state;
    mk_pool pool;
    assert_near(worst_error(fit_sheet(&pool, mk_kernels_best(), 0, 1)), 0, 1e-3);
    mk_pool_free(&pool);
}

static void every_instruction_set_fits_the_same_bones(void **state)
{
    (void)state;
    const uint32_t bones = MK_FIT_CANDIDATES + 2;
    mk_pool first_pool, pool;
    const mk_fitter *first = fit_sheet(&first_pool, mk_kernels_at(0), 0.02f, bones);
    assert_true(worst_error(first) < worst_error(fit_sheet(&pool, mk_kernels_best(), 0.02f, 1)) / 5);
    mk_pool_free(&pool);
    for (size_t i = 1; mk_kernels_at(i); i++) {
        const mk_fitter *other = fit_sheet(&pool, mk_kernels_at(i), 0.02f, bones);
        assert_memory_equal(mk_fitter_points(other), mk_fitter_points(first), POINTS * sizeof(mk_fit_point));
        mk_pool_free(&pool);
    }
    mk_pool_free(&first_pool);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_bone_follows_any_rigid_turn),
        cmocka_unit_test(every_instruction_set_fits_the_same_bones),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
