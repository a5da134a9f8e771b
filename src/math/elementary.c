// Each function brings its argument into a short range about zero, where a Taylor series reaches a double's
// precision in about ten terms. Only operations that IEEE 754 defines exactly are used.
#include "math/elementary.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// Constants in parts, the leading ones short enough that their products with a small whole number are exact.
static const double half_pi[] = {0x1.921fb544p0, 0x1.0b4611a6p-34, 0x1.3198a2e037073p-69};
static const double log_two[] = {0x1.62e42feep-1, 0x1.a39ef35793c76p-33};

static inline double polynomial(double x, const double *terms, size_t count)
{
    double sum = terms[count - 1];
    for (size_t i = count - 1; i-- > 0;)
        sum = sum * x + terms[i];
    return sum;
}

#define POLYNOMIAL(x, terms) polynomial(x, terms, sizeof(terms) / sizeof(double))

static int32_t nearest_whole(double x)
{
    return (int32_t)(x + copysign(0.5, x));
}

static double sine_near_zero(double x)
{
    static const double terms[] = {
        -1 / 6.,        1 / 120.,        -1 / 5040.,          1 / 362880.,
        -1 / 39916800., 1 / 6227020800., -1 / 1307674368000., 1 / 355687428096000.};
    return x * (1 + x * x * POLYNOMIAL(x * x, terms));
}

static double cosine_near_zero(double x)
{
    static const double terms[] = {1,
                                   -1 / 2.,
                                   1 / 24.,
                                   -1 / 720.,
                                   1 / 40320.,
                                   -1 / 3628800.,
                                   1 / 479001600.,
                                   -1 / 87178291200.,
                                   1 / 20922789888000.};
    return POLYNOMIAL(x * x, terms);
}

// The sine of an angle so many right angles past `x`.
static double shifted_sine(double x, uint32_t quarters)
{
    if (!isfinite(x))
        return NAN;
    if (fabs(x) > 1e6)
        x = fmod(x, 2 * MK_PI);
    int32_t turns = nearest_whole(x * (2 / MK_PI));
    x = x - turns * half_pi[0] - turns * half_pi[1] - turns * half_pi[2];
    quarters += (uint32_t)turns;
    double value = quarters & 1 ? cosine_near_zero(x) : sine_near_zero(x);
    return quarters & 2 ? -value : value;
}

double mk_sin(double radians)
{
    return shifted_sine(radians, 0);
}

double mk_cos(double radians)
{
    return shifted_sine(radians, 1);
}

double mk_tan(double radians)
{
    return mk_sin(radians) / mk_cos(radians);
}

// For a slope from 0 to 1: the angle of the nearest eighth, and the small one from there.
static double angle_of_slope(double slope)
{
    static const double eighths[] = {0.0,
                                     0.12435499454676144,
                                     0.24497866312686414,
                                     0.35877067027057225,
                                     0.4636476090008061,
                                     0.5585993153435624,
                                     0.6435011087932844,
                                     0.7188299996216245,
                                     0.7853981633974483};
    static const double terms[] = {-1 / 3., 1 / 5., -1 / 7., 1 / 9., -1 / 11., 1 / 13.};
    int32_t i = nearest_whole(8 * slope);
    double x = (slope - i / 8.) / (1 + slope * (i / 8.));
    return eighths[i] + (x + x * x * x * POLYNOMIAL(x * x, terms));
}

double mk_atan2(double y, double x)
{
    if (isnan(x) || isnan(y))
        return NAN;
    double rise = fabs(y), run = fabs(x);
    double angle = rise == 0     ? 0
                   : rise == run ? MK_PI / 4
                   : rise < run  ? angle_of_slope(rise / run)
                                 : MK_PI / 2 - angle_of_slope(run / rise);
    return copysign(signbit(x) ? MK_PI - angle : angle, y);
}

double mk_atan(double x)
{
    return mk_atan2(x, 1);
}

double mk_asin(double x)
{
    return mk_atan2(x, sqrt((1 - x) * (1 + x)));
}

double mk_acos(double x)
{
    return mk_atan2(sqrt((1 - x) * (1 + x)), x);
}

double mk_exp(double x)
{
    static const double terms[] = {
        1,         1,          1 / 2.,      1 / 6.,       1 / 24.,       1 / 120.,       1 / 720.,
        1 / 5040., 1 / 40320., 1 / 362880., 1 / 3628800., 1 / 39916800., 1 / 479001600., 1 / 6227020800.};
    if (!(fabs(x) < 750))
        return x < 0 ? 0 : x * INFINITY;
    int32_t doublings = nearest_whole(x / log_two[0]);
    return ldexp(POLYNOMIAL(x - doublings * log_two[0] - doublings * log_two[1], terms), doublings);
}

double mk_log(double x)
{
    static const double terms[] = {1 / 3.,  1 / 5.,  1 / 7.,  1 / 9.,  1 / 11.,
                                   1 / 13., 1 / 15., 1 / 17., 1 / 19., 1 / 21.};
    if (!(x > 0 && x < INFINITY))
        return x == 0 ? -INFINITY : x > 0 ? x : NAN;
    int doublings;
    double fraction = frexp(x, &doublings);
    if (fraction * fraction < 0.5) {
        fraction *= 2;
        doublings--;
    }
    // log f = 2 atanh((f - 1) / (f + 1))
    double s = (fraction - 1) / (fraction + 1);
    return doublings * log_two[0] + (2 * (s + s * s * s * POLYNOMIAL(s * s, terms)) + doublings * log_two[1]);
}

double mk_pow(double base, double exponent)
{
    bool is_whole = exponent == floor(exponent);
    if (is_whole && fabs(exponent) <= 64) {
        double power = 1;
        for (int i = 0; i < fabs(exponent); i++)
            power *= base;
        return exponent < 0 ? 1 / power : power;
    }
    if (base < 0 && isfinite(base) && !is_whole)
        return NAN;
    double size = fabs(base) == 1 ? 1 : mk_exp(exponent * mk_log(fabs(base)));
    return fabs(fmod(exponent, 2)) == 1 ? copysign(size, base) : size;
}

double mk_cbrt(double x)
{
    if (x == 0 || !isfinite(x))
        return x;
    // One step of Newton's method wins back what the logarithm lost.
    double root = copysign(mk_exp(mk_log(fabs(x)) / 3), x);
    return root + (x / (root * root) - root) / 3;
}
