#include "support/testing.h"

#include "math/polar.h"

static void any_matrix_splits_and_joins_again(void **state)
{
    (void)state;
    uint64_t seed = 1;
    for (int i = 0; i < 2000; i++) {
        mk_affine m = {random_vec3(&seed, 2), random_vec3(&seed, 2), random_vec3(&seed, 2), {0, 0, 0}};
        if (i % 4 == 1)
            m.z = mk_sub(m.x, m.y);
        if (i % 8 == 2)
            m.y = m.z = mk_v3(0, 0, 0);
        mk_polar polar = mk_polar_split(&m, random_rotation(&seed));
        mk_affine joined = mk_polar_join(&polar);
        assert_true(mk_affine_near(&joined, &m, 2e-4f));
    }
}

static void a_mirror_keeps_the_previous_rotation(void **state)
{
    (void)state;
    uint64_t seed = 2;
    const mk_vec3 scales[] = {{-1, 1, 1}, {1, -3, 1}, {1, 1, 0}, {0, 0, 0}, {-1, -1, -1}};
    for (size_t i = 0; i < 100; i++) {
        mk_transform given = {.rotation = random_rotation(&seed), .scale = scales[i % 5]};
        mk_affine m = mk_affine_from_transform(&given);
        mk_polar polar = mk_polar_split(&m, given.rotation);
        assert_near(mk_quat_angle_between(polar.rotation, given.rotation), 0, 0.1);
        assert_vec3_near(polar.diagonal, given.scale, 0.02);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_matrix_splits_and_joins_again),
        cmocka_unit_test(a_mirror_keeps_the_previous_rotation),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
