#include "kits/template.h"

#include "kits/embedded.h"

#include <string.h>

enum {
    MAX_IDENTIFIER = 40,
};

// The length of a character that some language would take for more than text, or 0.
static size_t special_character(const unsigned char *at, unsigned *code)
{
    if (at[0] < 0x20 || at[0] == 0x7f || at[0] == '<') {
        *code = at[0];
        return 1;
    }
    if (at[0] == 0xc2 && at[1] >= 0x80 && at[1] < 0xa0) {
        *code = at[1];
        return 2;
    }
    if ((at[0] == 0xe2 || at[0] == 0xef) && at[1] && at[2]) {
        *code = (at[0] & 0xfU) << 12 | (at[1] & 0x3fU) << 6 | (at[2] & 0x3fU);
        bool breaks_line = *code == 0x2028 || *code == 0x2029;
        return breaks_line || *code == 0xfeff || *code >= 0xfffe ? 3 : 0;
    }
    return 0;
}

static void append_string(mk_buffer *out, const char *text)
{
    while (*text) {
        unsigned code = 0;
        size_t length = special_character((const unsigned char *)text, &code);
        if (length > 0) {
            mk_appendf(out, "\\u%04x", code);
            text += length;
            continue;
        }
        if (*text == '"' || *text == '\\')
            mk_append_char(out, '\\');
        mk_append_char(out, *text++);
    }
}

static void append_html(mk_buffer *out, const char *text)
{
    for (; *text; text++) {
        if (strchr("&<>\"'", *text))
            mk_appendf(out, "&#%d;", *text);
        else
            mk_append_char(out, *text);
    }
}

void mk_append_escaped(mk_buffer *out, const char *text, mk_escape escape)
{
    if (!text)
        out->failed = true;
    else if (escape == MK_AS_STRING)
        append_string(out, text);
    else if (escape == MK_AS_HTML)
        append_html(out, text);
    else
        mk_append_text(out, text);
}

static const mk_template_field *field_at(const char *name, const mk_template_field *fields)
{
    for (; fields && fields->name; fields++) {
        size_t length = strlen(fields->name);
        if (strncmp(name, fields->name, length) == 0 && strncmp(name + length, "__", 2) == 0)
            return fields;
    }
    return NULL;
}

void mk_append_filled(mk_buffer *out, const char *text, const mk_template_field *fields)
{
    for (const char *mark = strstr(text, "__"); mark; mark = strstr(text, "__")) {
        const mk_template_field *field = field_at(mark + 2, fields);
        mk_append(out, text, (size_t)(mark - text) + (field ? 0 : 1));
        if (field)
            mk_append_escaped(out, field->text, field->escape);
        text = field ? mark + strlen(field->name) + 4 : mark + 1;
    }
    mk_append_text(out, text);
}

void mk_append_template(mk_buffer *out, const char *path, const mk_template_field *fields)
{
    mk_bytes file = mk_embedded_file(path);
    if (file.size == 0)
        out->failed = !mk_fail(out->job, MK_ERROR_UNSUPPORTED, "this build of meshkiln lacks %s", path);
    else
        mk_append_filled(out, file.data, fields);
}

uint64_t mk_stable_hash(uint64_t seed, const char *text)
{
    for (; *text; text++)
        seed = (seed ^ (unsigned char)*text) * 0x100000001b3;
    return seed;
}

static bool is_letter(char c)
{
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

const char *mk_identifier(mk_job *job, mk_pool *pool, const char *text)
{
    mk_buffer out = mk_buffer_make(job, pool);
    if (!is_letter(text[0]))
        mk_append_char(&out, 'M');
    bool lost = false;
    bool gap = false; // GLSL reserves names with two underscores in a row
    for (const char *at = text; *at; at++) {
        if (out.size >= MAX_IDENTIFIER || (unsigned char)*at >= 0x80) {
            lost = true;
        } else if (is_letter(*at) || (*at >= '0' && *at <= '9')) {
            mk_appendf(&out, gap ? "_%c" : "%c", *at);
            gap = false;
        } else {
            gap = true;
        }
    }
    if (lost)
        mk_appendf(&out, "_%08x", (uint32_t)mk_stable_hash(MK_STABLE_SEED, text));
    return mk_buffer_text(&out);
}
