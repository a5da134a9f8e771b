#include "format/usd/crate_numbers.h"

#include "format/bytes.h"

#include <lz4.h>

enum {
    FIRST_MATRIX = 13,
    FIRST_QUATERNION = 16,
    FIRST_VECTOR = 19,
    LAST_VECTOR = 30,
    TIME_CODE = 56,
    SHORTEST_PACKED = 16,
    LZ4_MOST_RATIO = 255,
};

static const uint8_t ELEMENT_BYTES[] = {0, 1, 1, 4, 4, 8, 8, 2, 4, 8};

static bool damaged(const mk_crate_cursor *cursor, const char *what)
{
    return mk_usd_damaged(cursor->job, cursor->layer, "byte %llu: %s", (unsigned long long)cursor->at, what);
}

static uint64_t little(const uint8_t *bytes, size_t size)
{
    uint64_t value = 0;
    while (size > 0)
        value = value << 8 | bytes[--size];
    return value;
}

static void put_little(uint8_t *bytes, size_t size, uint64_t value)
{
    for (size_t i = 0; i < size; i++)
        bytes[i] = (uint8_t)(value >> 8 * i);
}

uint64_t mk_crate_integer(mk_crate_cursor *cursor, size_t size)
{
    uint8_t bytes[8];
    if (mk_job_failed(cursor->job) || !mk_usd_read(cursor->job, cursor->layer, cursor->at, bytes, size))
        return 0;
    cursor->at += size;
    return little(bytes, size);
}

uint8_t *mk_crate_bytes(mk_crate_cursor *cursor, uint64_t count, size_t size)
{
    if (mk_job_failed(cursor->job) ||
        (count > cursor->layer->range.size / size &&
         !damaged(cursor, "data runs past the end of the file")) ||
        !mk_within_limit(cursor->job, MK_LIMIT_INFLATED_BYTES, (double)count * (double)size))
        return NULL;
    uint8_t *bytes = mk_alloc_raw(cursor->job, cursor->pool, (size_t)count, size);
    if (!bytes || !mk_usd_read(cursor->job, cursor->layer, cursor->at, bytes, (size_t)count * size))
        return NULL;
    cursor->at += count * size;
    return bytes;
}

uint64_t mk_crate_array_count(mk_crate_cursor *cursor)
{
    cursor->at += cursor->layer->crate_version < 5 ? 4 : 0; // a rank, which was always 1
    return mk_crate_integer(cursor, cursor->layer->crate_version < 7 ? 4 : 8);
}

// The first byte counts the blocks, each after its size; or it is 0, for one block with none.
static bool unpack_blocks(const uint8_t *from, size_t left, uint8_t *to, uint64_t *size)
{
    if (left-- == 0)
        return false;
    unsigned blocks = *from++;
    uint64_t made = 0;
    for (unsigned i = 0; i < MK_MAX(blocks, 1); i++) {
        size_t head = blocks ? 4 : 0;
        size_t length = blocks && left >= head ? mk_little_32(from) : left;
        if (left < head || length > left - head || length > INT32_MAX)
            return false;
        int got = LZ4_decompress_safe((const char *)from + head, (char *)to + made, (int)length,
                                      (int)MK_MIN(*size - made, LZ4_MAX_INPUT_SIZE));
        if (got < 0)
            return false;
        made += (unsigned)got;
        from += head + length;
        left -= head + length;
    }
    *size = made;
    return true;
}

uint8_t *mk_crate_unpack(mk_crate_cursor *cursor, uint64_t packed, uint64_t *size)
{
    uint8_t *from = mk_crate_bytes(cursor, packed, 1);
    *size = MK_MIN(*size, packed * LZ4_MOST_RATIO);
    uint8_t *to = from && mk_within_limit(cursor->job, MK_LIMIT_INFLATED_BYTES, (double)*size)
                      ? MK_NEW_RAW(cursor->job, cursor->pool, uint8_t, (size_t)*size + 1)
                      : NULL;
    if (!to || !(unpack_blocks(from, (size_t)packed, to, size) || damaged(cursor, "packed data is damaged")))
        return NULL;
    to[*size] = 0;
    mk_free(cursor->pool, from);
    return to;
}

// Each is the one before plus a step. The commonest step comes first; then two bits for each, which say that
// it takes that, or one of a quarter, half or all of its size; then those.
static bool add_up_steps(const uint8_t *steps, size_t length, size_t count, size_t size, uint8_t *out)
{
    uint64_t common = little(steps, size), value = 0;
    size_t at = size + (count + 3) / 4;
    for (size_t i = 0; i < count; i++) {
        unsigned code = steps[size + i / 4] >> i % 4 * 2 & 3;
        size_t width = code ? size >> (3 - code) : 0;
        if (width > length - at)
            return false;
        uint64_t sign = width ? UINT64_C(1) << (8 * width - 1) : 0;
        value += width ? (little(steps + at, width) ^ sign) - sign : common;
        at += width;
        put_little(out + i * size, size, value);
    }
    return true;
}

uint8_t *mk_crate_integers(mk_crate_cursor *cursor, uint64_t count, size_t size)
{
    if (!mk_within_limit(cursor->job, MK_LIMIT_INFLATED_BYTES, (double)count * (double)size) ||
        (count >= MK_NONE && !damaged(cursor, "an array is too long")))
        return NULL;
    uint64_t least = size + (count + 3) / 4, length = least + count * size;
    uint8_t *steps = mk_crate_unpack(cursor, mk_crate_integer(cursor, 8), &length);
    if (!steps || (count > 0 && length < least && !damaged(cursor, "packed integers are cut short")))
        return NULL;
    uint8_t *out = mk_alloc_raw(cursor->job, cursor->pool, (size_t)count, size);
    if (!out || (count > 0 && !add_up_steps(steps, (size_t)length, (size_t)count, size, out) &&
                 !damaged(cursor, "packed integers are cut short")))
        return NULL;
    mk_free(cursor->pool, steps);
    return out;
}

bool mk_crate_describe_numbers(uint64_t word, mk_usd_value *value)
{
    static const uint8_t elements[] = {MK_USD_DOUBLE, MK_USD_FLOAT, MK_USD_HALF, MK_USD_INT};
    unsigned type = MK_CRATE_TYPE(word);
    mk_usd_value made = {.kind = MK_USD_NUMBERS, .element = MK_USD_DOUBLE, .width = 1, .at = word};
    if (type >= MK_USD_BOOL && type <= MK_USD_DOUBLE) {
        made.element = (uint8_t)type;
    } else if (type >= FIRST_MATRIX && type < FIRST_QUATERNION) {
        made.width = (uint8_t)((type - FIRST_MATRIX + 2) * (type - FIRST_MATRIX + 2));
    } else if (type >= FIRST_QUATERNION && type < FIRST_VECTOR) {
        made.element = elements[type - FIRST_QUATERNION];
        made.width = 4;
        made.is_quaternion = true;
    } else if (type >= FIRST_VECTOR && type <= LAST_VECTOR) {
        made.element = elements[(type - FIRST_VECTOR) % 4];
        made.width = (uint8_t)((type - FIRST_VECTOR) / 4 + 2);
    } else if (type != TIME_CODE && type != MK_CRATE_DOUBLE_VECTOR) {
        return false;
    }
    *value = made;
    return true;
}

// What fits in four bytes is there as it is, and a wider number as its narrow kind. A vector, or the
// diagonal of a matrix, is there as signed bytes.
static bool read_inline(mk_crate_cursor *cursor, const mk_usd_value *value, mk_usd_stored *stored)
{
    unsigned type = MK_CRATE_TYPE(value->at);
    stored->bytes = mk_alloc(cursor->job, cursor->pool, value->width, 4);
    if (!stored->bytes)
        return false;
    if (value->width == 1 || value->width * ELEMENT_BYTES[value->element] <= 4) {
        stored->element = value->element == MK_USD_DOUBLE   ? MK_USD_FLOAT
                          : value->element == MK_USD_INT64  ? MK_USD_INT
                          : value->element == MK_USD_UINT64 ? MK_USD_UINT
                                                            : value->element;
        put_little(stored->bytes, 4, value->at);
        return true;
    }
    bool is_matrix = type >= FIRST_MATRIX && type < FIRST_QUATERNION;
    size_t count = is_matrix ? type - FIRST_MATRIX + 2 : value->width, stride = is_matrix ? count + 1 : 1;
    stored->element = MK_USD_INT;
    for (size_t i = 0; i < count; i++)
        put_little(stored->bytes + 4 * i * stride, 4, (uint64_t)(int8_t)(value->at >> 8 * i));
    return true;
}

// Reals are packed only if they are all whole, or if few of them differ.
static uint8_t *unpack_reals(mk_crate_cursor *cursor, mk_usd_stored *stored)
{
    size_t size = ELEMENT_BYTES[stored->element];
    uint64_t way = mk_crate_integer(cursor, 1);
    if (way == 'i') {
        stored->element = MK_USD_INT;
        return mk_crate_integers(cursor, stored->count, 4);
    }
    if (way != 't' && !damaged(cursor, "numbers are packed in an unknown way"))
        return NULL;
    uint64_t distinct = mk_crate_integer(cursor, 4);
    uint8_t *table = mk_crate_bytes(cursor, distinct, size);
    uint8_t *picks = table ? mk_crate_integers(cursor, stored->count, 4) : NULL;
    uint8_t *out = picks ? mk_alloc_raw(cursor->job, cursor->pool, stored->count, size) : NULL;
    for (size_t i = 0; out && i < stored->count; i++) {
        size_t pick = mk_little_32(picks + 4 * i);
        if (pick >= distinct && !damaged(cursor, "a packed number is not in its table"))
            return NULL;
        memcpy(out + i * size, table + pick * size, size);
    }
    mk_free(cursor->pool, table);
    mk_free(cursor->pool, picks);
    return out;
}

static bool read_count(mk_crate_cursor *cursor, const mk_usd_value *value, uint32_t *count)
{
    uint64_t items = 1;
    if (value->at & MK_CRATE_ARRAY)
        items = cursor->at == 0 ? 0 : mk_crate_array_count(cursor);
    else if (MK_CRATE_TYPE(value->at) == MK_CRATE_DOUBLE_VECTOR)
        items = mk_crate_integer(cursor, 8);
    *count = (uint32_t)(items * value->width);
    return (items < MK_NONE / value->width || damaged(cursor, "an array is too long")) &&
           !mk_job_failed(cursor->job);
}

bool mk_usd_crate_count(mk_job *job, const mk_usd_layer *layer, const mk_usd_value *value, uint32_t *count)
{
    return read_count(&(mk_crate_cursor){job, NULL, layer, MK_CRATE_PAYLOAD(value->at)}, value, count);
}

bool mk_usd_crate_numbers(mk_job *job, mk_pool *pool, const mk_usd_layer *layer, const mk_usd_value *value,
                          mk_usd_stored *stored)
{
    mk_crate_cursor cursor = {job, pool, layer, MK_CRATE_PAYLOAD(value->at)};
    *stored = (mk_usd_stored){.element = value->element};
    if (!read_count(&cursor, value, &stored->count))
        return false;
    size_t size = ELEMENT_BYTES[value->element];
    if (value->at & MK_CRATE_INLINE && !(value->at & MK_CRATE_ARRAY) && stored->count == value->width)
        return read_inline(&cursor, value, stored);
    if (!(value->at & MK_CRATE_PACKED) || stored->count < SHORTEST_PACKED || value->element < MK_USD_INT)
        stored->bytes = mk_crate_bytes(&cursor, stored->count, size);
    else if (value->element < MK_USD_HALF)
        stored->bytes = mk_crate_integers(&cursor, stored->count, size);
    else
        stored->bytes = unpack_reals(&cursor, stored);
    return stored->bytes != NULL;
}
