#include "format/legacy_text.h"

#include "base/number.h"
#include "base/text.h"

#include <math.h>
#include <string.h>

static bool starts_with(const char *text, const char *end, const char *prefix)
{
    size_t length = strlen(prefix);
    return (size_t)(end - text) >= length && memcmp(text, prefix, length) == 0;
}

const char *mk_parse_printed_double(const char *text, const char *end, double *value)
{
    const char *stop = mk_parse_double(text, end, value);
    if (!stop || stop == end)
        return stop;
    if (*stop == '(' && isnan(*value)) {
        const char *close = memchr(stop, ')', (size_t)MK_MIN(end - stop, 8));
        return close ? close + 1 : stop;
    }
    if (*stop != '#' || stop[-1] != '.')
        return stop;
    *value = starts_with(stop, end, "#INF") ? *value * INFINITY : NAN;
    for (stop++; stop < end && ((*stop >= 'A' && *stop <= 'Z') || (*stop >= '0' && *stop <= '9'));)
        stop++;
    return starts_with(stop, end, "e+000") ? stop + 5 : stop;
}

char *mk_raw_name(mk_job *job, mk_pool *pool, const char *text, size_t length)
{
    char *copy = mk_alloc(job, pool, length + 1, 1);
    if (copy && length)
        memcpy(copy, text, length);
    return copy;
}

bool mk_check_encoding(mk_job *job, mk_pool *pool, const char *name, bool *warned)
{
    if (*warned || mk_is_utf8((mk_bytes){name, strlen(name)}))
        return true;
    const char *valid = mk_name_copy(job, pool, name);
    if (valid)
        mk_warn(job, "text-encoding",
                "'%s' is not UTF-8; name the file's encoding with --text-encoding, such as CP932 or CP1252",
                valid);
    *warned = true;
    return valid != NULL;
}
