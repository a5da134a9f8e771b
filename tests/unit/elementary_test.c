#include "math/elementary.h"
#include "support/testing.h"

#include <float.h>

static double random_double(uint64_t *seed, double low, double high)
{
    return low +
           (high - low) * (random_below(seed, 1 << 26) + random_below(seed, 1 << 26) * 0x1p-26) * 0x1p-26;
}

static void assert_within_places(double got, double wanted, double places)
{
    if (isfinite(wanted) && wanted != 0)
        assert_near(got, wanted, places * fmax(DBL_EPSILON * fabs(wanted), DBL_TRUE_MIN));
    else
        assert_true(isnan(wanted) ? isnan(got) : got == wanted && !signbit(got) == !signbit(wanted));
}

static void compare_with_the_c_library(double x, double y)
{
    if (!isfinite(x) || fabs(x) < 1e6) {
        assert_within_places(mk_sin(x) + 0.0, sin(x) + 0.0, 2);
        assert_within_places(mk_cos(x), cos(x), 2);
        assert_within_places(mk_tan(x) + 0.0, tan(x) + 0.0, 4);
    }
    assert_within_places(mk_asin(x), asin(x), 4);
    assert_within_places(mk_acos(x), acos(x), 4);
    assert_within_places(mk_atan(x), atan(x), 3);
    assert_within_places(mk_atan2(y, x), atan2(y, x), 3);
    assert_within_places(mk_exp(x), exp(x), 2);
    assert_within_places(mk_log(x), log(x), 3);
    assert_within_places(mk_cbrt(x), cbrt(x), 4);
    assert_within_places(mk_pow(x, y), pow(x, y), 8 + 3 * fmin(fabs(log(fabs(pow(x, y)))), 750));
}

static void ordinary_arguments_agree_with_the_c_library(void **state)
{
    (void)state;
    uint64_t seed = 1;
    for (int i = 0; i < 100000; i++) {
        double reach = ldexp(1, i % 50 - 25);
        compare_with_the_c_library(random_double(&seed, -reach, reach), random_double(&seed, -5, 5));
    }
}

static void special_arguments_agree_with_the_c_library(void **state)
{
    (void)state;
    const double values[] = {0, 1, 0.5, 2, 3, MK_PI, MK_PI / 2, 1e-300, 709, 745, 1e300, INFINITY, NAN};
    const size_t count = sizeof values / sizeof *values;
    for (size_t i = 0; i < 2 * count; i++)
        for (size_t k = 0; k < 2 * count; k++)
            compare_with_the_c_library(i % 2 ? -values[i / 2] : values[i / 2],
                                       k % 2 ? -values[k / 2] : values[k / 2]);
}

static void huge_angles_lose_only_their_last_place(void **state)
{
    (void)state;
    for (int power = 20; power < 1000; power++) {
        double x = ldexp(1.2345, power);
        assert_near(mk_sin(x), sin(x), fmin(x * DBL_EPSILON, 2));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ordinary_arguments_agree_with_the_c_library),
        cmocka_unit_test(special_arguments_agree_with_the_c_library),
        cmocka_unit_test(huge_angles_lose_only_their_last_place),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
