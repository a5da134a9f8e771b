#include "kits/template.h"

#include "kits/embedded.h"

#include <string.h>

enum {
    MAX_IDENTIFIER = 40,
};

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
