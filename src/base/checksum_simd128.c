#include "base/checksum_simd128.h"

#if defined(__wasm_simd128__)

#include <wasm_simd128.h>

typedef uint32_t words __attribute__((vector_size(16)));

enum {
    VECTOR = sizeof(words),
    FOLD_SPAN = 300,
    RING = 512,
    ADLER_MODULUS = 65521,
    ADLER_VECTORS = 256, // between reductions, so that no lane overflows
};

static inline words take_vector(mk_bytes *bytes)
{
    const uint8_t *start = bytes->data;
    *bytes = (mk_bytes){start + VECTOR, bytes->size - VECTOR};
    return (words)wasm_v128_load(start);
}

static inline words folded_into(const words *ring, size_t i)
{
    return ring[(i - 145) % RING] ^ ring[(i - 183) % RING] ^ ring[(i - 211) % RING] ^
           ring[(i - FOLD_SPAN) % RING];
}

// There is no carry-less multiply here. But CRC-32's polynomial divides x^300 + x^155 + x^117 + x^89 + 1, and
// so also its 128th power, in which each step is a whole vector. Thus a vector can be taken out of the
// message, and added to four later ones instead (Russell, "Chorba", 2024). Only the last 300 then need the
// tables.
uint32_t mk_crc32_simd128(uint32_t crc, mk_bytes *bytes)
{
    const size_t count = bytes->size / VECTOR;
    if (count < 2 * FOLD_SPAN)
        return crc;
    mk_bytes rest = *bytes;
    words ring[RING] = {take_vector(&rest) ^ (words){~crc}};
    size_t i = 1;
    for (; i < count - FOLD_SPAN; i++)
        ring[i % RING] = take_vector(&rest) ^ folded_into(ring, i);
    words last[FOLD_SPAN];
    for (size_t k = 0; k < FOLD_SPAN; k++, i++) {
        last[k] = take_vector(&rest) ^ folded_into(ring, i);
        ring[i % RING] = (words){0};
    }
    *bytes = rest;
    return mk_crc32(~0U, (mk_bytes){last, sizeof last}); // too short to come back here
}

static inline uint64_t total(words lanes)
{
    return (uint64_t)lanes[0] + lanes[1] + lanes[2] + lanes[3];
}

// The high sum counts each byte once for itself and once for each that follows: those of its own vector
// through `weighted`, and those of later vectors through `earlier`.
uint32_t mk_adler32_simd128(uint32_t adler, mk_bytes *bytes)
{
    const v128_t first_weights = wasm_i16x8_const(16, 15, 14, 13, 12, 11, 10, 9);
    const v128_t last_weights = wasm_i16x8_const(8, 7, 6, 5, 4, 3, 2, 1);
    mk_bytes rest = *bytes;
    uint64_t low = adler & 0xffff, high = adler >> 16;
    while (rest.size >= VECTOR) {
        const size_t count = rest.size / VECTOR < ADLER_VECTORS ? rest.size / VECTOR : ADLER_VECTORS;
        words sums = {0}, earlier = {0}, weighted = {0};
        for (size_t i = 0; i < count; i++) {
            const v128_t vector = (v128_t)take_vector(&rest);
            const v128_t first = wasm_u16x8_extend_low_u8x16(vector);
            const v128_t last = wasm_u16x8_extend_high_u8x16(vector);
            earlier += sums;
            sums += (words)wasm_i32x4_extadd_pairwise_i16x8(wasm_i16x8_add(first, last));
            weighted += (words)wasm_i32x4_dot_i16x8(first, first_weights) +
                        (words)wasm_i32x4_dot_i16x8(last, last_weights);
        }
        high = (high + VECTOR * (count * low + total(earlier)) + total(weighted)) % ADLER_MODULUS;
        low = (low + total(sums)) % ADLER_MODULUS;
    }
    *bytes = rest;
    return (uint32_t)(high << 16 | low);
}

#endif
