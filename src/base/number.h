// Numbers as text, the same in every locale.
#ifndef MK_BASE_NUMBER_H
#define MK_BASE_NUMBER_H

#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

// Each parses a number at the very start of [text, end) and returns where it stops, or NULL if there is
// none. Doubles take "1", "+.5", "1.", "1e-3", "nan" and "inf".
const char *mk_parse_double(const char *text, const char *end, double *value);
// NULL also on overflow.
const char *mk_parse_integer(const char *text, const char *end, int64_t *value);

enum {
    MK_FLOAT_TEXT_SIZE = 64
};
// Few digits that read back as the same float, with no exponent. Returns the length.
size_t mk_float_text(char text[MK_FLOAT_TEXT_SIZE], float value);

// vsnprintf and snprintf in the C locale.
int mk_vprint(char *text, size_t size, const char *format, va_list arguments);
__attribute__((format(printf, 3, 4))) int mk_print(char *text, size_t size, const char *format, ...);

#endif
