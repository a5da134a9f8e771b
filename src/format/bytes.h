// Numbers in files, in either byte order and at any alignment.
#ifndef MK_FORMAT_BYTES_H
#define MK_FORMAT_BYTES_H

#include <math.h>
#include <stdint.h>
#include <string.h>

static inline uint16_t mk_little_16(const uint8_t *at)
{
    return (uint16_t)(at[0] | at[1] << 8);
}

static inline uint32_t mk_little_32(const uint8_t *at)
{
    return mk_little_16(at) | (uint32_t)mk_little_16(at + 2) << 16;
}

static inline uint64_t mk_little_64(const uint8_t *at)
{
    return mk_little_32(at) | (uint64_t)mk_little_32(at + 4) << 32;
}

static inline uint32_t mk_big_32(const uint8_t *at)
{
    return (uint32_t)at[0] << 24 | (uint32_t)at[1] << 16 | (uint32_t)at[2] << 8 | at[3];
}

static inline uint64_t mk_big_64(const uint8_t *at)
{
    return (uint64_t)mk_big_32(at) << 32 | mk_big_32(at + 4);
}

static inline float mk_float_of_bits(uint32_t bits)
{
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static inline float mk_float_of_half(uint16_t bits)
{
    int exponent = bits >> 10 & 31, fraction = bits & 1023;
    float size = exponent == 31
                     ? INFINITY
                     : ldexpf((float)(exponent ? fraction + 1024 : fraction), (exponent ? exponent : 1) - 25);
    return bits & 0x8000 ? -size : size;
}

static inline double mk_double_of_bits(uint64_t bits)
{
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static inline uint32_t mk_bits_of_float(float value)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

#endif
