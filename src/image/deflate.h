// Deflate with no search: Huffman codes, and runs of one byte.
//
// Filtered animation data has few repeats for a search to find, so this comes close to libdeflate's level 1
// in size at several times its speed. It can also leave a stream open, which PNG bands need. One code is made
// from a sample and serves many blocks.
#ifndef MK_IMAGE_DEFLATE_H
#define MK_IMAGE_DEFLATE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    MK_DEFLATE_SYMBOLS = 286, // 256 bytes, the end of a block, and 29 lengths
    MK_DEFLATE_LONGEST_CODE = 14,
    MK_DEFLATE_HEADER_BYTES = 272,
};

// Start from zero.
typedef struct mk_symbol_counts {
    uint32_t of[MK_DEFLATE_SYMBOLS];
} mk_symbol_counts;

// Counts a part of the bytes, spread over all of them.
void mk_deflate_sample(mk_symbol_counts *counts, const uint8_t *bytes, size_t size);

// It can write any bytes, whatever the sample held.
typedef struct mk_deflate_code {
    uint32_t entries[MK_DEFLATE_SYMBOLS]; // a word above a byte with its length, so that one load gets both
    uint8_t header[MK_DEFLATE_HEADER_BYTES];
    uint32_t header_bits;
} mk_deflate_code;

void mk_deflate_make_code(const mk_symbol_counts *counts, mk_deflate_code *code);

// Start with only `at` set.
typedef struct mk_bit_writer {
    uint8_t *at;
    uint64_t pending;
    uint32_t pending_bits;
} mk_bit_writer;

// The room that a block of `size` bytes may take, with the finish after it.
static inline size_t mk_deflate_bound(size_t size)
{
    return size / 8 * MK_DEFLATE_LONGEST_CODE + MK_DEFLATE_HEADER_BYTES + 48;
}

void mk_deflate_block(mk_bit_writer *writer, const mk_deflate_code *code, const uint8_t *bytes, size_t size);
// Ends on a whole byte, with an empty stored block that is the stream's `last` or not. Returns the end.
uint8_t *mk_deflate_finish(mk_bit_writer *writer, bool last);

#endif
