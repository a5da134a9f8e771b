// Names, numbers and file references, as the reader wants them.
#include "format/fbx/reader.h"

#include "base/text.h"
#include "format/legacy_text.h"

bool mk_fbx_notice(fbx_reader *reader, fbx_notice notice)
{
    bool first = !(reader->noticed & 1u << notice);
    reader->noticed |= 1u << notice;
    return first;
}

// ASCII files escape what would end a string or a line.
static void unescape(char *name)
{
    static const char *const escapes[][2] = {{"&quot;", "\""}, {"&cr;", "\r"}, {"&lf;", "\n"}};
    char *to = name;
    for (const char *from = name; *from;) {
        size_t i = *from == '&' ? 0 : MK_COUNT(escapes);
        while (i < MK_COUNT(escapes) && strncmp(from, escapes[i][0], strlen(escapes[i][0])) != 0)
            i++;
        *to++ = *(i < MK_COUNT(escapes) ? escapes[i][1] : from);
        from += i < MK_COUNT(escapes) ? strlen(escapes[i][0]) : 1;
    }
    *to = 0;
}

const char *mk_fbx_name(fbx_reader *reader, fbx_text text)
{
    mk_bytes bytes = {text.data, text.size};
    const char *encoding = reader->request->options->text_encoding;
    if (!mk_fbx_spend(&reader->tree, (double)text.size))
        return NULL;
    if (reader->tree.binary && encoding &&
        !mk_decode_text(reader->job, reader->pool, bytes, encoding, &bytes))
        return NULL;
    if (!reader->warned_of_encoding && !mk_is_utf8(bytes)) {
        const char *raw = mk_raw_name(reader->job, reader->pool, bytes.data, bytes.size);
        if (!raw || !mk_check_encoding(reader->job, reader->pool, raw, &reader->warned_of_encoding))
            return NULL;
    }
    char *name = mk_name_copy_n(reader->job, reader->pool, bytes.data, bytes.size);
    if (name && !reader->tree.binary)
        unescape(name);
    return name;
}

double mk_fbx_scalar(const fbx_reader *reader, const fbx_object *object, const char *property,
                     double fallback)
{
    return fbx_component(mk_fbx_property(&reader->graph, object, property), 0, fallback);
}

mk_vec3 mk_fbx_vector(const fbx_reader *reader, const fbx_object *object, const char *property,
                      double fallback, double scale)
{
    const fbx_record *record = mk_fbx_property(&reader->graph, object, property);
    double numbers[3];
    for (uint32_t i = 0; i < 3; i++)
        numbers[i] = fbx_component(record, i, fallback);
    return fbx_vec3(numbers, scale);
}

fbx_text mk_fbx_text(const fbx_reader *reader, const fbx_object *object, const char *property)
{
    return fbx_property_string(mk_fbx_property(&reader->graph, object, property));
}

bool mk_fbx_find_file(fbx_reader *reader, fbx_text relative, fbx_text absolute, const char **path)
{
    const fbx_text references[] = {relative, absolute};
    *path = NULL;
    for (size_t i = 0; i < MK_COUNT(references) && !*path; i++) {
        if (references[i].size == 0)
            continue;
        const char *reference = mk_fbx_name(reader, references[i]);
        if (!reference ||
            !mk_find_asset(reader->job, reader->pool, &reader->request->assets, reference, path))
            return false;
    }
    return true;
}
