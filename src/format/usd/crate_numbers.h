// The numbers of a crate, USD's binary form, and the ways in which it packs them. Any thread may read them.
#ifndef MK_FORMAT_USD_CRATE_NUMBERS_H
#define MK_FORMAT_USD_CRATE_NUMBERS_H

#include "format/usd/layer.h"

// A value's word has these flags, a type, and a payload, which is its offset unless it is inline.
#define MK_CRATE_ARRAY (UINT64_C(1) << 63)
#define MK_CRATE_INLINE (UINT64_C(1) << 62)
#define MK_CRATE_PACKED (UINT64_C(1) << 61)
#define MK_CRATE_ARRAY_EDIT (UINT64_C(1) << 60)
#define MK_CRATE_TYPE(word) ((uint8_t)((word) >> 48))
#define MK_CRATE_PAYLOAD(word) ((word) & ((UINT64_C(1) << 48) - 1))

enum {
    MK_CRATE_DOUBLE_VECTOR = 48
};

// A place in a crate. After a failure, which is in the job, it gives zeros and NULL.
typedef struct mk_crate_cursor {
    mk_job *job;
    mk_pool *pool;
    const mk_usd_layer *layer;
    uint64_t at;
} mk_crate_cursor;

// Of up to 8 bytes.
uint64_t mk_crate_integer(mk_crate_cursor *cursor, size_t size);
uint8_t *mk_crate_bytes(mk_crate_cursor *cursor, uint64_t count, size_t size);
// An array's count, whose width depends on the version.
uint64_t mk_crate_array_count(mk_crate_cursor *cursor);
// LZ4 blocks of `packed` bytes that make at most `*size`, which becomes what they made. A NUL follows.
uint8_t *mk_crate_unpack(mk_crate_cursor *cursor, uint64_t packed, uint64_t *size);
// Packed integers of 4 or 8 bytes, little-endian as plain ones are.
uint8_t *mk_crate_integers(mk_crate_cursor *cursor, uint64_t count, size_t size);

// False if the word's type is not one of numbers.
bool mk_crate_describe_numbers(uint64_t word, mk_usd_value *value);

// Unpacked, but still little-endian and of the file's type.
typedef struct mk_usd_stored {
    uint8_t *bytes;
    mk_usd_element element;
    uint32_t count;
} mk_usd_stored;

bool mk_usd_crate_numbers(mk_job *job, mk_pool *pool, const mk_usd_layer *layer, const mk_usd_value *value,
                          mk_usd_stored *stored);
bool mk_usd_crate_count(mk_job *job, const mk_usd_layer *layer, const mk_usd_value *value, uint32_t *count);

#endif
