// Trigonometry, logarithms and powers that give the same bits on every platform, which the C libraries' do
// not. Each is within a few units of a double's last place, so the float forms are all but correctly rounded.
// sqrt, fmod, floor, ldexp and their like are exact, and stay the C library's.
#ifndef MK_MATH_ELEMENTARY_H
#define MK_MATH_ELEMENTARY_H

#include <math.h>

#define MK_PI 3.14159265358979323846

// Past a million radians, the error is that of a change in the argument's last place.
double mk_sin(double radians);
double mk_cos(double radians);
double mk_tan(double radians);
double mk_asin(double x);
double mk_acos(double x);
double mk_atan(double x);
double mk_atan2(double y, double x);
double mk_exp(double x);
double mk_log(double x);
// Its error grows with the logarithm of the result. Whole powers that a double can hold are exact.
double mk_pow(double base, double exponent);
double mk_cbrt(double x);

// The squares must not overflow.
static inline double mk_hypot(double x, double y)
{
    return sqrt(x * x + y * y);
}

#define mk_sinf(x) ((float)mk_sin(x))
#define mk_cosf(x) ((float)mk_cos(x))
#define mk_tanf(x) ((float)mk_tan(x))
#define mk_asinf(x) ((float)mk_asin(x))
#define mk_acosf(x) ((float)mk_acos(x))
#define mk_atanf(x) ((float)mk_atan(x))
#define mk_expf(x) ((float)mk_exp(x))
#define mk_logf(x) ((float)mk_log(x))
#define mk_cbrtf(x) ((float)mk_cbrt(x))
#define mk_atan2f(x, y) ((float)mk_atan2(x, y))
#define mk_powf(x, y) ((float)mk_pow(x, y))
#define mk_hypotf(x, y) ((float)mk_hypot(x, y))

#endif
