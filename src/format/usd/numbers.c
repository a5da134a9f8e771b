#include "format/usd/numbers.h"

#include "base/number.h"
#include "format/bytes.h"
#include "format/usd/crate_numbers.h"
#include "format/usd/scanner.h"

#include <float.h>

static void put_integer(void *out, mk_usd_form form, size_t index, uint64_t value)
{
    if (form == MK_USD_AS_FLOATS)
        ((float *)out)[index] = (float)(int64_t)value;
    else if (form == MK_USD_AS_DOUBLES)
        ((double *)out)[index] = (double)(int64_t)value;
    else if (form == MK_USD_AS_INDICES)
        ((uint32_t *)out)[index] = (uint32_t)MK_MIN(value, MK_NONE);
    else
        ((uint64_t *)out)[index] = value;
}

static void put_real(void *out, mk_usd_form form, size_t index, double value)
{
    if (form == MK_USD_AS_FLOATS)
        ((float *)out)[index] = fabs(value) <= FLT_MAX ? (float)value : NAN;
    else if (form == MK_USD_AS_DOUBLES)
        ((double *)out)[index] = value;
    else
        put_integer(out, form, index, fabs(value) < 0x1p62 ? (uint64_t)(int64_t)value : UINT64_MAX);
}

// So that text gives the very numbers that a crate of it would.
static double rounded(double value, mk_usd_element element)
{
    if (element == MK_USD_HALF && isfinite(value)) {
        int exponent;
        (void)frexp(value, &exponent);
        exponent = MK_MAX(exponent, -13) - 11;
        return ldexp(rint(ldexp(value, -exponent)), exponent);
    }
    return element == MK_USD_FLOAT && fabs(value) <= FLT_MAX ? (float)value : value;
}

// NULL if it is none.
static const char *parse_number(const char *at, const char *end, const mk_usd_value *value, mk_usd_form form,
                                void *out, size_t index)
{
    int64_t whole;
    double real = 0;
    const char *stop = value->element < MK_USD_HALF ? mk_parse_integer(at, end, &whole) : NULL;
    if (stop && (stop == end || mk_usd_parts_numbers(*stop))) {
        put_integer(out, form, index, (uint64_t)whole);
        return stop;
    }
    if ((stop = mk_usd_after(at, "true")))
        real = 1;
    else if (!(stop = mk_usd_after(at, "false")))
        stop = mk_parse_double(at, end, &real);
    put_real(out, form, index, rounded(real, value->element));
    return stop && (stop == end || mk_usd_parts_numbers(*stop)) ? stop : NULL;
}

static bool parse_text(mk_job *job, mk_pool *pool, mk_usd_datum datum, mk_usd_form form, void *out)
{
    const mk_usd_value *value = datum.value;
    char *text = mk_within_limit(job, MK_LIMIT_INFLATED_BYTES, (double)value->size)
                     ? MK_NEW_RAW(job, pool, char, (size_t)value->size + 1)
                     : NULL;
    if (!text || !mk_usd_read(job, datum.layer, value->at, text, (size_t)value->size))
        return false;
    text[value->size] = '\0';
    const char *at = text, *end = text + value->size;
    bool turns = value->is_quaternion && value->count % 4 == 0; // text has w first
    for (size_t i = 0; i < value->count; i++) {
        while (mk_usd_parts_numbers(*at))
            at += *at == '#' ? strcspn(at, "\n") : 1;
        const char *stop = parse_number(at, end, value, form, out, turns ? i / 4 * 4 + (i + 3) % 4 : i);
        if (!stop)
            return mk_usd_damaged(job, datum.layer, "byte %llu: a number is expected",
                                  (unsigned long long)(value->at + (size_t)(at - text)));
        at = stop;
    }
    mk_free(pool, text);
    return true;
}

static void convert(const mk_usd_stored *stored, mk_usd_form form, void *out)
{
    const uint8_t *bytes = stored->bytes;
    for (size_t i = 0, count = stored->count; i < count; i++) {
        switch (stored->element) {
        case MK_USD_INT:
            put_integer(out, form, i, (uint64_t)(int32_t)mk_little_32(bytes + 4 * i));
            break;
        case MK_USD_UINT:
            put_integer(out, form, i, mk_little_32(bytes + 4 * i));
            break;
        case MK_USD_INT64:
        case MK_USD_UINT64:
            put_integer(out, form, i, mk_little_64(bytes + 8 * i));
            break;
        case MK_USD_HALF:
            put_real(out, form, i, mk_float_of_half(mk_little_16(bytes + 2 * i)));
            break;
        case MK_USD_FLOAT:
            put_real(out, form, i, mk_float_of_bits(mk_little_32(bytes + 4 * i)));
            break;
        case MK_USD_DOUBLE:
            put_real(out, form, i, mk_double_of_bits(mk_little_64(bytes + 8 * i)));
            break;
        default:
            put_integer(out, form, i, bytes[i]);
        }
    }
}

void *mk_usd_numbers(mk_job *job, mk_pool *pool, mk_usd_datum datum, mk_usd_form form, uint32_t *count)
{
    size_t size = form == MK_USD_AS_FLOATS || form == MK_USD_AS_INDICES ? 4 : 8;
    *count = 0;
    if (!mk_usd_is(datum.value, MK_USD_NUMBERS))
        return mk_alloc(job, pool, 0, size);
    bool is_text = datum.layer->crate_version == 0;
    mk_usd_stored stored = {.count = datum.value->count};
    if (!is_text && !mk_usd_crate_numbers(job, pool, datum.layer, datum.value, &stored))
        return NULL;
    void *out = mk_within_limit(job, MK_LIMIT_INFLATED_BYTES, (double)size * stored.count)
                    ? mk_alloc_raw(job, pool, stored.count, size)
                    : NULL;
    if (!out || (is_text && !parse_text(job, pool, datum, form, out)))
        return NULL;
    if (!is_text)
        convert(&stored, form, out);
    mk_free(pool, stored.bytes);
    *count = stored.count;
    return out;
}

bool mk_usd_count(mk_job *job, mk_usd_datum datum, uint32_t *count)
{
    bool has_numbers = mk_usd_is(datum.value, MK_USD_NUMBERS);
    *count = has_numbers ? datum.value->count : 0;
    return !has_numbers || datum.layer->crate_version == 0 ||
           mk_usd_crate_count(job, datum.layer, datum.value, count);
}

double mk_usd_number(mk_job *job, mk_usd_datum datum, double otherwise)
{
    if (!datum.value)
        return otherwise;
    mk_pool pool = mk_pool_make(job);
    uint32_t count;
    const double *numbers = mk_usd_numbers(job, &pool, datum, MK_USD_AS_DOUBLES, &count);
    double number = numbers && count > 0 && isfinite(numbers[0]) ? numbers[0] : otherwise;
    mk_pool_free(&pool);
    return number;
}
