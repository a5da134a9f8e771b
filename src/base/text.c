#include "base/text.h"

#include "base/buffer.h"
#include "platform/platform.h"

#include <stdlib.h>
#include <string.h>
#include <utf8proc.h>

static const char replacement[] = "\xEF\xBF\xBD"; // U+FFFD

char *mk_name_copy(mk_job *job, mk_pool *pool, const char *text)
{
    return mk_name_copy_n(job, pool, text, text ? strlen(text) : 0);
}

// With no `out`, only measures.
static size_t copy_as_utf8(const char *text, size_t length, char *out)
{
    size_t written = 0;
    for (size_t at = 0; at < length && text[at];) {
        utf8proc_int32_t character;
        utf8proc_ssize_t size = utf8proc_iterate((const utf8proc_uint8_t *)text + at,
                                                 (utf8proc_ssize_t)(length - at), &character);
        size_t out_size = size > 0 ? (size_t)size : sizeof replacement - 1;
        if (out)
            memcpy(out + written, size > 0 ? text + at : replacement, out_size);
        written += out_size;
        at += size > 0 ? (size_t)size : 1;
    }
    return written;
}

char *mk_name_copy_n(mk_job *job, mk_pool *pool, const char *text, size_t length)
{
    char *copy = MK_NEW(job, pool, char, copy_as_utf8(text, length, NULL) + 1);
    if (copy)
        copy_as_utf8(text, length, copy);
    return copy;
}

const char *mk_path_to_text(mk_job *job, mk_pool *pool, const char *path)
{
    mk_buffer text = mk_buffer_make(job, pool);
    while (*path) {
        utf8proc_int32_t character;
        utf8proc_ssize_t size = utf8proc_iterate((const utf8proc_uint8_t *)path, -1, &character);
        if (size > 0 && character != 0xFFFD) {
            mk_append(&text, path, (size_t)size);
            path += size;
        } else {
            mk_appendf(&text, "%s%02X", replacement, (unsigned char)*path++);
        }
    }
    return mk_buffer_text(&text);
}

const char *mk_path_from_text(mk_job *job, mk_pool *pool, const char *text)
{
    const size_t mark = sizeof replacement - 1;
    mk_buffer path = mk_buffer_make(job, pool);
    while (*text) {
        if (strncmp(text, replacement, mark) == 0 && strspn(text + mark, "0123456789ABCDEF") >= 2 &&
            text[mark] >= '8') {
            mk_append_char(&path, (char)strtoul((char[]){text[mark], text[mark + 1], 0}, NULL, 16));
            text += mark + 2;
        } else {
            mk_append_char(&path, *text++);
        }
    }
    return mk_buffer_text(&path);
}

bool mk_is_utf8(mk_bytes text)
{
    const utf8proc_uint8_t *bytes = text.data;
    utf8proc_ssize_t size = 1;
    for (size_t at = 0; at < text.size && size > 0; at += (size_t)size) {
        utf8proc_int32_t character;
        size = bytes[at] < 0x80
                   ? 1
                   : utf8proc_iterate(bytes + at, (utf8proc_ssize_t)(text.size - at), &character);
    }
    return size > 0;
}

char *mk_format(mk_job *job, mk_pool *pool, const char *format, ...)
{
    mk_buffer buffer = mk_buffer_make(job, pool);
    va_list arguments;
    va_start(arguments, format);
    mk_append_formatted(&buffer, format, arguments);
    va_end(arguments);
    return buffer.failed ? NULL : buffer.data;
}

static bool convert_text(mk_job *job, mk_pool *pool, mk_bytes raw, const char *encoding, mk_bytes *text)
{
    char *converted = mk_alloc(job, pool, raw.size + 1, 4);
    if (!converted)
        return false;
    size_t used;
    size_t written;
    if (!mk_os_to_utf8(encoding, raw, &used, converted, &written))
        return mk_fail(job, MK_ERROR_ARGUMENT,
                       "unknown text encoding '%s'; try a name such as CP1252, Shift-JIS or UTF-16",
                       encoding);
    if (used < raw.size) {
        mk_at(job, "byte", used);
        return mk_bad_input(job, "the text is not %s; name its encoding with --text-encoding", encoding);
    }
    *text = (mk_bytes){converted, written};
    return true;
}

bool mk_decode_text(mk_job *job, mk_pool *pool, mk_bytes raw, const char *encoding, mk_bytes *text)
{
    *text = raw;
    if (encoding && !convert_text(job, pool, raw, encoding, text))
        return false;
    if (text->size >= 3 && memcmp(text->data, "\xEF\xBB\xBF", 3) == 0)
        *text = (mk_bytes){(const char *)text->data + 3, text->size - 3};
    return true;
}

static int base64_digit(char c)
{
    if (c >= 'A' && c <= 'Z')
        return c - 'A';
    if (c >= 'a' && c <= 'z')
        return c - 'a' + 26;
    if (c >= '0' && c <= '9')
        return c - '0' + 52;
    return c == '+' || c == '-' ? 62 : c == '/' || c == '_' ? 63 : -1;
}

bool mk_decode_base64(mk_job *job, mk_pool *pool, const char *text, size_t length, mk_bytes *bytes)
{
    uint8_t *out = MK_NEW(job, pool, uint8_t, length / 4 * 3 + 3);
    if (!out)
        return false;
    size_t size = 0;
    uint32_t bits = 0;
    unsigned bit_count = 0;
    for (size_t i = 0; i < length; i++) {
        int digit = base64_digit(text[i]);
        if (digit >= 0) {
            bits = (bits << 6 | (uint32_t)digit) & 0xFFFF;
            bit_count += 6;
        } else if (text[i] == '=') {
            bit_count = 0;
        } else if (!text[i] || !strchr(" \t\r\n", text[i])) {
            return mk_bad_input(job, "character %zu of the base64 data is not base64", i);
        }
        if (bit_count >= 8) {
            bit_count -= 8;
            out[size++] = (uint8_t)(bits >> bit_count);
        }
    }
    *bytes = (mk_bytes){out, size};
    return true;
}

char *mk_fold_name(mk_job *job, mk_pool *pool, const char *name)
{
    const utf8proc_option_t options =
        UTF8PROC_NULLTERM | UTF8PROC_STABLE | UTF8PROC_COMPOSE | UTF8PROC_COMPAT | UTF8PROC_CASEFOLD;
    const utf8proc_uint8_t *text = (const utf8proc_uint8_t *)name;
    utf8proc_ssize_t length = utf8proc_decompose(text, 0, NULL, 0, options);
    if (length < 0)
        return mk_name_copy(job, pool, name);
    utf8proc_int32_t *characters = MK_NEW(job, pool, utf8proc_int32_t, (size_t)length + 1);
    if (characters)
        utf8proc_reencode(characters, utf8proc_decompose(text, 0, characters, length, options), options);
    return (char *)characters;
}

bool mk_equal_ignoring_case(const char *a, const char *b)
{
    while (*a && mk_lower_case(*a) == mk_lower_case(*b)) {
        a++;
        b++;
    }
    return *a == *b;
}

bool mk_ends_with_ignoring_case(const char *text, const char *suffix)
{
    size_t length = strlen(text);
    size_t suffix_length = strlen(suffix);
    return length >= suffix_length && mk_equal_ignoring_case(text + length - suffix_length, suffix);
}

bool mk_contains(mk_bytes text, const char *part)
{
    const char *start = text.data;
    size_t length = strlen(part);
    for (size_t from = 0; from + length <= text.size;) {
        const char *found = memchr(start + from, part[0], text.size - length - from + 1);
        if (!found || memcmp(found, part, length) == 0)
            return found != NULL;
        from = (size_t)(found - start) + 1;
    }
    return false;
}

void mk_drop_partial_character(char *text)
{
    size_t end = strlen(text);
    size_t start = end;
    while (start > 0 && ((unsigned char)text[start - 1] & 0xC0) == 0x80)
        start--;
    unsigned char lead = start > 0 ? (unsigned char)text[start - 1] : 0;
    size_t followers = lead >= 0xF0 ? 3 : lead >= 0xE0 ? 2 : lead >= 0xC0 ? 1 : 0;
    if (end - start < followers)
        text[start - 1] = 0;
}
