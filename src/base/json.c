#include "base/json.h"

#include "base/number.h"
#include "base/text.h"
#include "base/warning.h"
#include "platform/platform.h"

#include <math.h>

// For what editors and shells on Windows do.
static const char *remedy_for(const json_error_t *problem)
{
    if (json_error_code(problem) == json_error_invalid_utf8)
        return "; save the file as UTF-8";
    return strstr(problem->text, "invalid escape") ? "; write each backslash twice" : "";
}

static json_t *parse(mk_job *job, mk_bytes text, size_t flags)
{
    if (!mk_decode_text(job, NULL, text, NULL, &text))
        return NULL;
    json_error_t problem;
    void *locale = mk_os_use_c_locale();
    json_t *value = json_loadb(text.data ? text.data : "", text.size, JSON_ALLOW_NUL | flags, &problem);
    mk_os_restore_locale(locale);
    if (!value) {
        char place[64];
        mk_print(place, sizeof place, "line %d, column %d", problem.line, problem.column);
        (void)mk_fail_at(job, MK_ERROR_INPUT, place, "not valid JSON: %s%s", problem.text,
                         remedy_for(&problem));
    }
    return value;
}

json_t *mk_json_parse(mk_job *job, mk_bytes text)
{
    return parse(job, text, 0);
}

json_t *mk_json_parse_typed(mk_job *job, mk_bytes text)
{
    return parse(job, text, JSON_REJECT_DUPLICATES);
}

json_t *mk_json_parse_foreign(mk_job *job, mk_pool *pool, mk_bytes text, const char *encoding)
{
    if (mk_is_utf8(text))
        return parse(job, text, JSON_DECODE_INT_AS_REAL);
    if (!mk_decode_text(job, pool, text, encoding, &text))
        return NULL;
    const char *valid = mk_name_copy_n(job, pool, text.data, text.size);
    json_t *value = valid ? parse(job, (mk_bytes){valid, strlen(valid)}, JSON_DECODE_INT_AS_REAL) : NULL;
    if (encoding)
        mk_silence_subject(job, "option-ignored", "--text-encoding");
    if (value && !encoding)
        mk_warn(
            job, "text-encoding",
            "some text is not UTF-8; name the file's encoding with --text-encoding, such as CP932 or CP1252");
    return value;
}

static int append_chunk(const char *chunk, size_t size, void *argument)
{
    mk_buffer *buffer = argument;
    mk_append(buffer, chunk, size);
    return buffer->failed ? -1 : 0;
}

bool mk_json_append(mk_buffer *buffer, const json_t *value, size_t flags)
{
    void *locale = mk_os_use_c_locale();
    if (!value || json_dump_callback(value, append_chunk, buffer, flags | JSON_ENCODE_ANY) != 0)
        buffer->failed = true;
    mk_os_restore_locale(locale);
    return !buffer->failed || mk_fail(buffer->job, MK_ERROR_MEMORY, "out of memory while writing JSON");
}

json_t *mk_json_float(float value)
{
    char text[MK_FLOAT_TEXT_SIZE];
    double shortest = 0;
    if (isfinite(value))
        mk_parse_double(text, text + mk_float_text(text, value), &shortest);
    return json_real(shortest);
}

json_t *mk_json_floats(const float *values, size_t count)
{
    json_t *array = json_array();
    for (size_t i = 0; i < count; i++) {
        if (json_array_append_new(array, mk_json_float(values[i])) != 0) {
            json_decref(array);
            return NULL;
        }
    }
    return array;
}
