// Indices are decoded by meshoptimizer. Attributes are decoded here: the packaged release knows neither
// version 1 of their codec nor the colour filter, and its other filters round by instruction set.
#include "format/gltf/meshopt.h"

#include <math.h>
#include <meshoptimizer.h>
#include <string.h>

enum {
    GROUP = 16,         // deltas that share a bit width
    BLOCK_BYTES = 8192, // a block holds as many elements as fit in this,
    BLOCK_MOST = 256,   // up to this many
    MAX_STRIDE = 256,
    BEST_RATIO = 1024, // one control byte can stand for four planes of a full block
};

typedef struct cursor {
    const uint8_t *at, *end;
} cursor;

static const uint8_t *take(cursor *in, size_t size)
{
    if ((size_t)(in->end - in->at) < size)
        return NULL;
    in->at += size;
    return in->at - size;
}

static unsigned two_bits(const uint8_t *bytes, size_t index)
{
    return bytes[index / 4] >> (index % 4 * 2) & 3;
}

// A packed delta of all ones says that the real one follows the group as a whole byte.
static bool unpack_group(cursor *in, unsigned bits, uint8_t *deltas)
{
    const uint8_t *packed = take(in, GROUP * bits / 8);
    if (!packed)
        return false;
    if (bits == 0 || bits == 8) {
        for (unsigned i = 0; i < GROUP; i++)
            deltas[i] = bits ? packed[i] : 0;
        return true;
    }
    unsigned ones = (1u << bits) - 1;
    for (unsigned i = 0; i < GROUP; i++) {
        unsigned shift = bits == 1 ? i % 8 : 8 - bits - i * bits % 8;
        deltas[i] = (uint8_t)(packed[i * bits / 8] >> shift & ones);
        if (deltas[i] != ones)
            continue;
        if (in->at == in->end)
            return false;
        deltas[i] = *in->at++;
    }
    return true;
}

// How a plane is stored. Version 1 picks one of the first four; version 0 always uses the last.
typedef enum plane_coding {
    NARROW_GROUPS,
    WIDE_GROUPS,
    ALL_ZERO,
    VERBATIM,
    EVEN_GROUPS,
} plane_coding;

// A plane is the deltas of one byte of every element in a block.
static bool unpack_plane(cursor *in, plane_coding coding, size_t count, uint8_t *deltas)
{
    static const uint8_t widths[][4] = {
        [NARROW_GROUPS] = {0, 1, 2, 4}, [WIDE_GROUPS] = {1, 2, 4, 8}, [EVEN_GROUPS] = {0, 2, 4, 8}};
    if (coding == ALL_ZERO) {
        memset(deltas, 0, count);
        return true;
    }
    size_t groups = (count + GROUP - 1) / GROUP;
    const uint8_t *head = take(in, coding == VERBATIM ? count : (groups + 3) / 4);
    if (!head)
        return false;
    if (coding == VERBATIM) {
        memcpy(deltas, head, count);
        return true;
    }
    for (size_t group = 0; group < groups; group++)
        if (!unpack_group(in, widths[coding][two_bits(head, group)], deltas + group * GROUP))
            return false;
    return true;
}

// Adds zigzag-coded deltas lane by lane, with no carry between lanes.
static uint32_t add_lanes(uint32_t previous, uint32_t deltas, unsigned lane_bits)
{
    uint32_t sum = 0, mask = (1u << lane_bits) - 1;
    for (unsigned shift = 0; shift < 32; shift += lane_bits) {
        uint32_t zigzag = deltas >> shift & mask;
        sum |= (((previous >> shift) + ((zigzag >> 1) ^ (0 - (zigzag & 1)))) & mask) << shift;
    }
    return sum;
}

// A channel is four bytes of an element. Its mode byte says how a word follows from the one before.
static uint32_t next_word(uint32_t previous, uint32_t deltas, uint8_t mode)
{
    if ((mode & 3) < 2)
        return add_lanes(previous, deltas, mode & 1 ? 16 : 8);
    unsigned turn = mode >> 4;
    return previous ^ (deltas >> turn | deltas << ((32 - turn) & 31));
}

// `modes` is NULL in version 0. `previous` is the element before the block.
static bool decode_block(cursor *in, const uint8_t *modes, const uint8_t *previous, size_t count,
                         size_t stride, uint8_t *out)
{
    const uint8_t *codings = take(in, modes ? stride / 4 : 0);
    if (!codings)
        return false;
    for (size_t byte = 0; byte < stride; byte += 4) {
        uint8_t planes[4][BLOCK_MOST], mode = modes ? modes[byte / 4] : 0;
        for (size_t i = 0; i < 4; i++)
            if (!unpack_plane(in, modes ? two_bits(codings, byte + i) : EVEN_GROUPS, count, planes[i]))
                return false;
        if ((mode & 3) == 3)
            return false;
        uint32_t word;
        memcpy(&word, previous + byte, sizeof word);
        for (size_t i = 0; i < count; i++) {
            uint32_t deltas = planes[0][i] | (uint32_t)planes[1][i] << 8 | (uint32_t)planes[2][i] << 16 |
                              (uint32_t)planes[3][i] << 24;
            word = next_word(word, deltas, mode);
            memcpy(out + i * stride + byte, &word, sizeof word);
        }
    }
    return true;
}

// The stream ends with the element that the first deltas start from and, in version 1, the channels' modes.
static bool decode_attributes(const mk_meshopt_stream *stream, uint8_t *out)
{
    const uint8_t *bytes = stream->packed.data;
    size_t size = stream->packed.size, stride = stream->stride;
    if (size == 0 || (bytes[0] != 0xA0 && bytes[0] != 0xA1))
        return false;
    bool has_modes = bytes[0] == 0xA1;
    size_t tail = has_modes ? stride + stride / 4 : stride, least_tail = has_modes ? 24 : 32;
    if (size <= MK_MAX(tail, least_tail))
        return false;
    cursor in = {bytes + 1, bytes + size - MK_MAX(tail, least_tail)};
    const uint8_t *previous = bytes + size - tail, *modes = has_modes ? previous + stride : NULL;
    size_t block = MK_MIN(BLOCK_BYTES / stride / GROUP * GROUP, (size_t)BLOCK_MOST);
    for (size_t first = 0; first < stream->count; first += block) {
        size_t count = MK_MIN(block, stream->count - first);
        if (!decode_block(&in, modes, previous, count, stride, out + first * stride))
            return false;
        previous = out + (first + count - 1) * stride;
    }
    return in.at == in.end;
}

// Each of these turns four signed integers of `bits` bits into four others.
typedef void filter(const int32_t in[4], unsigned bits, double out[4]);

static void octahedral_filter(const int32_t in[4], unsigned bits, double out[4])
{
    double x = in[0], y = in[1], z = in[2] - fabs(x) - fabs(y);
    if (z < 0) { // the lower half of the sphere is folded into the square's corners
        x += x < 0 ? -z : z;
        y += y < 0 ? -z : z;
    }
    double length = sqrt(x * x + y * y + z * z), scale = length > 0 ? ((1 << (bits - 1)) - 1) / length : 0;
    out[0] = x * scale;
    out[1] = y * scale;
    out[2] = z * scale;
    out[3] = in[3];
}

// The largest component is left out; the last integer holds its index and the others' scale.
static void quaternion_filter(const int32_t in[4], unsigned bits, double out[4])
{
    unsigned largest = (unsigned)in[3] & 3;
    double one = (1 << (bits - 1)) - 1, rest = 1;
    for (unsigned i = 0; i < 3; i++) {
        double component = in[i] * sqrt(0.5) / (in[3] | 3);
        rest -= component * component;
        out[(largest + 1 + i) % 4] = component * one;
    }
    out[largest] = sqrt(MK_MAX(rest, 0)) * one;
}

// YCoCg, and alpha under a set bit that marks the precision.
static void color_filter(const int32_t in[4], unsigned bits, double out[4])
{
    int32_t full = (1 << bits) - 1, luma = in[0] & full, marked = in[3] & full, one = 1;
    while (one < marked)
        one = one * 2 + 1;
    int32_t alpha = marked & one >> 1;
    double scale = (double)full / one;
    out[0] = (luma + in[1] - in[2]) * scale;
    out[1] = (luma + in[2]) * scale;
    out[2] = (luma - in[1] - in[2]) * scale;
    out[3] = (alpha * 2 + alpha % 2) * scale;
}

static void run_filter(filter *apply, void *data, size_t count, size_t stride)
{
    uint8_t *narrow = data;
    uint16_t *wide = data;
    unsigned bits = (unsigned)stride * 2;
    int32_t sign = 1 << (bits - 1);
    for (size_t first = 0; first < count * 4; first += 4) {
        int32_t in[4];
        double out[4];
        for (size_t i = 0; i < 4; i++)
            in[i] = ((bits == 8 ? narrow[first + i] : wide[first + i]) ^ sign) - sign;
        apply(in, bits, out);
        for (size_t i = 0; i < 4; i++) {
            if (bits == 8)
                narrow[first + i] = (uint8_t)llround(out[i]);
            else
                wide[first + i] = (uint16_t)llround(out[i]);
        }
    }
}

// A signed 8-bit exponent over a signed 24-bit mantissa.
static void exponential_filter(uint8_t *data, size_t size)
{
    for (size_t at = 0; at < size; at += 4) {
        uint32_t word;
        memcpy(&word, data + at, sizeof word);
        int32_t mantissa = (int32_t)((word & 0xFFFFFF) ^ 0x800000) - 0x800000;
        float value = ldexpf((float)mantissa, (int)((word >> 24) ^ 0x80) - 0x80);
        memcpy(data + at, &value, sizeof value);
    }
}

static bool apply_filter(mk_job *job, const mk_meshopt_stream *stream, uint8_t *data)
{
    const char *name = stream->filter;
    size_t stride = stream->stride;
    if (strcmp(name, "EXPONENTIAL") == 0)
        exponential_filter(data, stream->count * stride);
    else if (strcmp(name, "OCTAHEDRAL") == 0 && stride <= 8)
        run_filter(octahedral_filter, data, stream->count, stride);
    else if (strcmp(name, "COLOR") == 0 && stride <= 8)
        run_filter(color_filter, data, stream->count, stride);
    else if (strcmp(name, "QUATERNION") == 0 && stride == 8)
        run_filter(quaternion_filter, data, stream->count, stride);
    else if (strcmp(name, "NONE") != 0)
        return mk_bad_input(job, "meshopt has no filter '%s' for a stride of %zu", name, stride);
    return true;
}

bool mk_meshopt_decode(mk_job *job, mk_pool *pool, const mk_meshopt_stream *stream, mk_bytes *decoded)
{
    size_t count = stream->count, stride = stream->stride, size = stream->packed.size;
    bool index_sized = stride == 2 || stride == 4;
    bool attributes =
        strcmp(stream->mode, "ATTRIBUTES") == 0 && stride && stride % 4 == 0 && stride <= MAX_STRIDE;
    bool triangles = strcmp(stream->mode, "TRIANGLES") == 0 && index_sized && count % 3 == 0;
    bool sequence = strcmp(stream->mode, "INDICES") == 0 && index_sized;
    if (!attributes && !triangles && !sequence)
        return mk_bad_input(job, "meshopt has no mode '%s' for %zu elements of %zu bytes", stream->mode,
                            count, stride);
    if (count * stride / BEST_RATIO > size)
        return mk_bad_input(job, "%zu bytes of meshopt data cannot hold %zu elements", size, count);
    uint8_t *out = mk_alloc_raw(job, pool, count, stride);
    if (!out)
        return false;
    *decoded = (mk_bytes){out, count * stride};
    const uint8_t *packed = stream->packed.data;
    bool whole = attributes  ? decode_attributes(stream, out)
                 : triangles ? meshopt_decodeIndexBuffer(out, count, stride, packed, size) == 0
                             : meshopt_decodeIndexSequence(out, count, stride, packed, size) == 0;
    if (!whole)
        return mk_bad_input(job, "its meshopt data is damaged, or of a version after 1");
    return !attributes || apply_filter(job, stream, out);
}
