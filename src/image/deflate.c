// The format is RFC 1951's.
#include "image/deflate.h"

#include <string.h>

enum {
    END_OF_BLOCK = 256,
    LONGEST_RUN = 258,
    LENGTH_SYMBOLS = 19, // the alphabet in which a header gives its code's lengths
    LONGEST_LENGTH_CODE = 7,
    SAMPLE_BYTES = 128,
    SAMPLE_STRIDE = 2039, // a prime, so that the samples do not follow the rows
};

static inline void put_bits(mk_bit_writer *writer, uint64_t bits, uint32_t count)
{
    writer->pending |= bits << writer->pending_bits;
    writer->pending_bits += count;
    memcpy(writer->at, &writer->pending, sizeof writer->pending);
    writer->at += writer->pending_bits / 8;
    writer->pending >>= writer->pending_bits & ~7U;
    writer->pending_bits %= 8;
}

// How many bytes from `at` on repeat the one before it; 0 if fewer than eight do. At least eight are left.
static inline size_t run_at(const uint8_t *at, size_t left)
{
    if (memcmp(at, at - 1, 8) != 0)
        return 0;
    size_t most = left < LONGEST_RUN ? left : LONGEST_RUN;
    size_t length = 8;
    while (length + 8 <= most && memcmp(at + length, at + length - 1, 8) == 0)
        length += 8;
    while (length < most && at[length] == at[-1])
        length++;
    return length;
}

typedef struct run_token {
    uint32_t symbol, extra, extra_bits;
} run_token;

static inline run_token token_for(size_t length)
{
    if (length == LONGEST_RUN)
        return (run_token){MK_DEFLATE_SYMBOLS - 1, 0, 0};
    uint32_t past = (uint32_t)length - 3;
    uint32_t extra_bits = 29 - (uint32_t)__builtin_clz(past);
    return (run_token){END_OF_BLOCK + 1 + 4 * extra_bits + (past >> extra_bits),
                       past & ((1U << extra_bits) - 1), extra_bits};
}

void mk_deflate_sample(mk_symbol_counts *counts, const uint8_t *bytes, size_t size)
{
    for (size_t start = 1; start < size; start += SAMPLE_STRIDE) {
        for (size_t i = start; i < start + SAMPLE_BYTES && i + 8 <= size;) {
            size_t run = run_at(bytes + i, size - i);
            if (run > 0)
                counts->of[token_for(run).symbol]++;
            for (size_t k = 0; run == 0 && k < 8; k++)
                counts->of[bytes[i + k]]++;
            i += run > 0 ? run : 8;
        }
    }
}

// Huffman's method, on weights in ascending order. Returns the greatest depth, which is the first leaf's.
static uint32_t find_depths(const uint64_t *leaves, size_t count, uint8_t *depths)
{
    uint64_t weights[2 * MK_DEFLATE_SYMBOLS] = {0};
    uint16_t parents[2 * MK_DEFLATE_SYMBOLS] = {0};
    uint8_t node_depths[2 * MK_DEFLATE_SYMBOLS] = {0};
    memcpy(weights, leaves, count * sizeof *leaves);
    size_t leaf = 0;
    size_t branch = count;
    for (size_t made = count; made < 2 * count - 1; made++) {
        for (size_t side = 0; side < 2; side++) {
            bool take_leaf = leaf < count && (branch == made || weights[leaf] <= weights[branch]);
            size_t child = take_leaf ? leaf++ : branch++;
            weights[made] += weights[child];
            parents[child] = (uint16_t)made;
        }
    }
    for (size_t node = 2 * count - 2; node-- > 0;)
        node_depths[node] = (uint8_t)(node_depths[parents[node]] + 1);
    memcpy(depths, node_depths, count);
    return depths[0];
}

// Every symbol gets a code. Rare ones are made to seem commoner until none is too long.
static void find_lengths(const uint32_t *counts, size_t count, uint32_t longest, uint8_t *lengths)
{
    uint16_t order[MK_DEFLATE_SYMBOLS];
    uint64_t total = 0;
    for (size_t symbol = 0; symbol < count; symbol++) {
        size_t at = symbol;
        for (; at > 0 && counts[order[at - 1]] > counts[symbol]; at--)
            order[at] = order[at - 1];
        order[at] = (uint16_t)symbol;
        total += counts[symbol];
    }
    uint64_t weights[MK_DEFLATE_SYMBOLS];
    uint8_t depths[MK_DEFLATE_SYMBOLS];
    uint64_t least = (total >> longest) + 1;
    do {
        for (size_t i = 0; i < count; i++)
            weights[i] = counts[order[i]] > least ? counts[order[i]] : least;
        least *= 2;
    } while (find_depths(weights, count, depths) > longest);
    for (size_t i = 0; i < count; i++)
        lengths[order[i]] = depths[i];
}

// The canonical code, with each word reversed, since deflate sends them highest bit first.
static void assign_words(const uint8_t *lengths, size_t count, uint16_t *words)
{
    uint32_t next = 0;
    for (uint32_t length = 1; length <= MK_DEFLATE_LONGEST_CODE; length++, next *= 2) {
        for (size_t symbol = 0; symbol < count; symbol++) {
            if (lengths[symbol] != length)
                continue;
            words[symbol] = 0;
            for (uint32_t bit = 0; bit < length; bit++)
                words[symbol] |= (uint16_t)((next >> bit & 1) << (length - 1 - bit));
            next++;
        }
    }
}

static void write_header(mk_deflate_code *code, const uint8_t *symbol_lengths)
{
    static const uint8_t sending_order[LENGTH_SYMBOLS] = {16, 17, 18, 0, 8,  7, 9,  6, 10, 5,
                                                          11, 4,  12, 3, 13, 2, 14, 1, 15};
    // Only distance 1 is used, but some readers want a whole code, so there are two of one bit.
    uint32_t counts[LENGTH_SYMBOLS] = {[1] = 2};
    for (size_t symbol = 0; symbol < MK_DEFLATE_SYMBOLS; symbol++)
        counts[symbol_lengths[symbol]]++;
    uint8_t lengths[LENGTH_SYMBOLS];
    uint16_t words[LENGTH_SYMBOLS] = {0};
    find_lengths(counts, LENGTH_SYMBOLS, LONGEST_LENGTH_CODE, lengths);
    assign_words(lengths, LENGTH_SYMBOLS, words);

    mk_bit_writer writer = {.at = code->header};
    put_bits(&writer, 4, 3); // not the last block; a code of its own
    put_bits(&writer, MK_DEFLATE_SYMBOLS - 257, 5);
    put_bits(&writer, 2 - 1, 5);
    put_bits(&writer, LENGTH_SYMBOLS - 4, 4);
    for (size_t i = 0; i < LENGTH_SYMBOLS; i++)
        put_bits(&writer, lengths[sending_order[i]], 3);
    for (size_t symbol = 0; symbol < MK_DEFLATE_SYMBOLS + 2; symbol++) {
        size_t length = symbol < MK_DEFLATE_SYMBOLS ? symbol_lengths[symbol] : 1;
        put_bits(&writer, words[length], lengths[length]);
    }
    code->header_bits = (uint32_t)(writer.at - code->header) * 8 + writer.pending_bits;
}

void mk_deflate_make_code(const mk_symbol_counts *counts, mk_deflate_code *code)
{
    uint8_t lengths[MK_DEFLATE_SYMBOLS];
    uint16_t words[MK_DEFLATE_SYMBOLS] = {0};
    find_lengths(counts->of, MK_DEFLATE_SYMBOLS, MK_DEFLATE_LONGEST_CODE, lengths);
    assign_words(lengths, MK_DEFLATE_SYMBOLS, words);
    for (size_t symbol = 0; symbol < MK_DEFLATE_SYMBOLS; symbol++)
        code->entries[symbol] = (uint32_t)words[symbol] << 8 | lengths[symbol];
    write_header(code, lengths);
}

static inline void put_symbol(mk_bit_writer *writer, const mk_deflate_code *code, size_t symbol)
{
    put_bits(writer, code->entries[symbol] >> 8, code->entries[symbol] & 0xff);
}

// Four codes fit beside the seven bits that may be pending.
static inline void put_four(mk_bit_writer *writer, const mk_deflate_code *code, const uint8_t *bytes)
{
    uint64_t bits = 0;
    uint64_t sum = 0;
#pragma GCC unroll 4
    for (size_t i = 4; i-- > 0;) {
        uint64_t entry = code->entries[bytes[i]];
        bits = bits << (entry & 63) | entry >> 8; // the processor's shift masks so anyway
        sum += entry;
    }
    put_bits(writer, bits, sum & 0xff);
}

void mk_deflate_block(mk_bit_writer *writer, const mk_deflate_code *code, const uint8_t *bytes, size_t size)
{
    mk_bit_writer out = *writer; // a copy that can stay in registers
    for (uint32_t bit = 0; bit < code->header_bits; bit += 8)
        put_bits(&out, code->header[bit / 8], code->header_bits - bit < 8 ? code->header_bits - bit : 8);
    size_t i = 0;
    if (size > 0)
        put_symbol(&out, code, bytes[i++]);
    while (i + 8 <= size) {
        size_t run = run_at(bytes + i, size - i);
        if (run > 0) {
            run_token token = token_for(run);
            put_symbol(&out, code, token.symbol);
            put_bits(&out, token.extra, token.extra_bits + 1); // and a zero for distance 1
            i += run;
        } else {
            put_four(&out, code, bytes + i);
            put_four(&out, code, bytes + i + 4);
            i += 8;
        }
    }
    while (i < size)
        put_symbol(&out, code, bytes[i++]);
    put_symbol(&out, code, END_OF_BLOCK);
    *writer = out;
}

uint8_t *mk_deflate_finish(mk_bit_writer *writer, bool last)
{
    put_bits(writer, last, 3);
    put_bits(writer, 0, (8 - writer->pending_bits) % 8);
    put_bits(writer, 0xffff0000U, 32);
    return writer->at;
}
