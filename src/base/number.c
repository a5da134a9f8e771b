#include "base/number.h"

#include "platform/platform.h"

#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

enum {
    LARGEST_EXACT_POWER = 22
};

static const double powers_of_ten[LARGEST_EXACT_POWER + 1] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                                              1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                                              1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};

// Correctly rounded for small exponents, and far finer than a float for the rest.
static double times_power_of_ten(double value, int exponent)
{
    for (; exponent > LARGEST_EXACT_POWER; exponent -= LARGEST_EXACT_POWER)
        value *= powers_of_ten[LARGEST_EXACT_POWER];
    for (; exponent < -LARGEST_EXACT_POWER; exponent += LARGEST_EXACT_POWER)
        value /= powers_of_ten[LARGEST_EXACT_POWER];
    return exponent < 0 ? value / powers_of_ten[-exponent] : value * powers_of_ten[exponent];
}

static bool is_digit(const char *text, const char *end)
{
    return text < end && *text >= '0' && *text <= '9';
}

static const char *skip_sign(const char *text, const char *end, bool *negative)
{
    *negative = text < end && *text == '-';
    return text < end && (*text == '-' || *text == '+') ? text + 1 : text;
}

static const char *skip_word(const char *text, const char *end, const char *lower_case)
{
    for (; *lower_case; text++, lower_case++) {
        if (text == end || (*text | 0x20) != *lower_case)
            return NULL;
    }
    return text;
}

static const char *parse_special(const char *text, const char *end, bool negative, double *value)
{
    const char *stop = skip_word(text, end, "infinity");
    stop = stop ? stop : skip_word(text, end, "inf");
    *value = !stop ? NAN : negative ? -INFINITY : INFINITY;
    return stop ? stop : skip_word(text, end, "nan");
}

// An "e" with no digits after it is not part of the number.
static const char *parse_exponent(const char *text, const char *end, int64_t *exponent)
{
    if (text == end || (*text | 0x20) != 'e')
        return text;
    bool negative;
    const char *at = skip_sign(text + 1, end, &negative);
    if (!is_digit(at, end))
        return text;
    int64_t written = 0;
    for (; is_digit(at, end); at++)
        written = written < 100000 ? written * 10 + (*at - '0') : written;
    *exponent += negative ? -written : written;
    return at;
}

const char *mk_parse_double(const char *text, const char *end, double *value)
{
    const uint64_t full = UINT64_MAX / 10 - 9;
    bool negative;
    const char *at = skip_sign(text, end, &negative);
    if (!is_digit(at, end) && !(at < end && *at == '.' && is_digit(at + 1, end)))
        return parse_special(at, end, negative, value);

    uint64_t digits = 0;
    int64_t exponent = 0;
    for (; is_digit(at, end); at++) {
        if (digits < full)
            digits = digits * 10 + (uint64_t)(*at - '0');
        else
            exponent++;
    }
    if (at < end && *at == '.') {
        for (at++; is_digit(at, end); at++) {
            if (digits < full) {
                digits = digits * 10 + (uint64_t)(*at - '0');
                exponent--;
            }
        }
    }
    at = parse_exponent(at, end, &exponent);
    double size = times_power_of_ten((double)digits, exponent > 400    ? 400
                                                     : exponent < -400 ? -400
                                                                       : (int)exponent);
    *value = negative ? -size : size;
    return at;
}

const char *mk_parse_integer(const char *text, const char *end, int64_t *value)
{
    bool negative;
    const char *at = skip_sign(text, end, &negative);
    if (!is_digit(at, end))
        return NULL;
    int64_t sum = 0;
    for (; is_digit(at, end); at++) {
        int digit = *at - '0';
        if (__builtin_mul_overflow(sum, 10, &sum) ||
            __builtin_add_overflow(sum, negative ? -digit : digit, &sum))
            return NULL;
    }
    *value = sum;
    return at;
}

// Finds digits * 10^exponent that rounds to `size`. Nine digits always do.
static uint64_t shortest_digits(float size, int *exponent)
{
    int leading = (int)floor(ilogbf(size) * 0.30102999566398120);
    leading += size >= times_power_of_ten(1, leading + 1);
    double digits = 0;
    for (int count = 6; count <= 9; count++) {
        *exponent = leading + 1 - count;
        digits = (double)(uint64_t)(times_power_of_ten(size, -*exponent) + 0.5);
        if ((float)times_power_of_ten(digits, *exponent) == size)
            break;
    }
    uint64_t whole = (uint64_t)digits;
    for (; whole % 10 == 0; whole /= 10)
        ++*exponent;
    return whole;
}

size_t mk_float_text(char text[MK_FLOAT_TEXT_SIZE], float value)
{
    if (value == 0 || !isfinite(value)) {
        const char *word = value == 0 ? "0" : isnan(value) ? "nan" : value < 0 ? "-inf" : "inf";
        memcpy(text, word, strlen(word) + 1);
        return strlen(word);
    }
    int exponent;
    uint64_t digits = shortest_digits(fabsf(value), &exponent);
    char backwards[MK_FLOAT_TEXT_SIZE];
    size_t length = 0;
    for (int place = exponent < 0 ? exponent : 0; digits > 0 || place <= 0; place++) {
        if (place == 0 && length > 0)
            backwards[length++] = '.';
        backwards[length++] = (char)('0' + (place >= exponent ? digits % 10 : 0));
        digits /= place >= exponent ? 10 : 1;
    }
    if (value < 0)
        backwards[length++] = '-';
    for (size_t i = 0; i < length; i++)
        text[i] = backwards[length - 1 - i];
    text[length] = 0;
    return length;
}

int mk_vprint(char *text, size_t size, const char *format, va_list arguments)
{
    void *locale = mk_os_use_c_locale();
    int length = vsnprintf(text, size, format, arguments);
    mk_os_restore_locale(locale);
    return length;
}

int mk_print(char *text, size_t size, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int length = mk_vprint(text, size, format, arguments);
    va_end(arguments);
    return length;
}
