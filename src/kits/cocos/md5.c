#include "kits/cocos/md5.h"

#include "math/elementary.h"

#include <stdint.h>
#include <string.h>

// The text, a single set bit, zeros, and in the last eight bytes its length in bits.
static uint32_t padded_byte(const char *text, size_t length, size_t padded, size_t at)
{
    if (at >= padded - 8)
        return (uint8_t)((uint64_t)length * 8 >> 8 * (at - (padded - 8)));
    return at < length ? (uint8_t)text[at] : at == length ? 0x80 : 0;
}

static void digest_block(uint32_t state[4], const uint32_t words[16])
{
    static const int SHIFTS[4][4] = {{7, 12, 17, 22}, {5, 9, 14, 20}, {4, 11, 16, 23}, {6, 10, 15, 21}};
    uint32_t v[4] = {state[0], state[1], state[2], state[3]};
    for (int i = 0; i < 64; i++) {
        const uint32_t mixes[4] = {(v[1] & v[2]) | (~v[1] & v[3]), (v[3] & v[1]) | (~v[3] & v[2]),
                                   v[1] ^ v[2] ^ v[3], v[2] ^ (v[1] | ~v[3])};
        const int picks[4] = {i, 5 * i + 1, 3 * i + 5, 7 * i};
        uint32_t sine = (uint32_t)(fabs(mk_sin(i + 1)) * 4294967296.0);
        uint32_t sum = v[0] + mixes[i / 16] + sine + words[picks[i / 16] % 16];
        int shift = SHIFTS[i / 16][i % 4];
        const uint32_t next[4] = {v[3], v[1] + (sum << shift | sum >> (32 - shift)), v[1], v[2]};
        memcpy(v, next, sizeof v);
    }
    for (int i = 0; i < 4; i++)
        state[i] += v[i];
}

mk_md5 mk_md5_of(const char *text)
{
    uint32_t state[4] = {0x67452301, 0xefcdab89, 0x98badcfe, 0x10325476};
    size_t length = strlen(text);
    size_t padded = (length + 8) / 64 * 64 + 64;
    for (size_t start = 0; start < padded; start += 64) {
        uint32_t words[16] = {0};
        for (size_t i = 0; i < 64; i++)
            words[i / 4] |= padded_byte(text, length, padded, start + i) << 8 * (i % 4);
        digest_block(state, words);
    }
    mk_md5 digest = {{0}};
    for (int i = 0; i < 32; i++)
        digest.hex[i] = "0123456789abcdef"[state[i / 8] >> 4 * ((i % 8) ^ 1) & 15];
    return digest;
}
