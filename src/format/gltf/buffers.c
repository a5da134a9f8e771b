// From the file to bytes: the GLB container, URIs, buffers and their views.
#include "base/text.h"
#include "format/bytes.h"
#include "format/gltf/meshopt.h"
#include "format/gltf/reader.h"

#include <string.h>

static uint32_t word_at(mk_bytes bytes, size_t offset)
{
    return mk_little_32((const uint8_t *)bytes.data + offset);
}

static bool split_chunks(mk_gltf_reader *reader, mk_bytes file, mk_bytes *json)
{
    mk_job *job = reader->job;
    if (file.size < 20)
        return mk_bad_input(job, "the file is cut short within its GLB header");
    if (word_at(file, 4) != 2)
        return mk_fail(job, MK_ERROR_UNSUPPORTED, "this is GLB version %u; export it again as glTF 2.0",
                       word_at(file, 4));
    size_t end = MK_MIN(file.size, word_at(file, 8));
    *json = (mk_bytes){0};
    for (size_t at = 12; at + 8 <= end;) {
        mk_bytes chunk = {(const uint8_t *)file.data + at + 8, word_at(file, at)};
        uint32_t type = word_at(file, at + 4);
        mk_at(job, "byte", at);
        if (chunk.size > file.size - at - 8)
            return mk_bad_input(job, "the file is cut short: a chunk of %zu bytes has only %zu", chunk.size,
                                file.size - at - 8);
        if (type == MK_GLB_JSON && !json->data)
            *json = chunk;
        if (type == MK_GLB_BIN && !reader->binary_chunk.data)
            reader->binary_chunk = chunk;
        at += 8 + chunk.size;
    }
    mk_at(job, NULL, 0);
    // The padding should be spaces, but some exporters use zeros.
    while (json->size && ((const char *)json->data)[json->size - 1] == 0)
        json->size--;
    return json->data || mk_bad_input(job, "the GLB has no JSON chunk");
}

bool mk_gltf_open(mk_gltf_reader *reader)
{
    mk_bytes file = reader->request->contents, json = file;
    if (file.size >= 4 && word_at(file, 0) == MK_GLB_MAGIC && !split_chunks(reader, file, &json))
        return false;
    reader->root =
        mk_json_parse_foreign(reader->job, reader->pool, json, reader->request->options->text_encoding);
    return reader->root != NULL;
}

static int hex_digit(char c)
{
    if (c >= '0' && c <= '9')
        return c - '0';
    int letter = (c | 0x20) - 'a';
    return letter >= 0 && letter < 6 ? letter + 10 : -1;
}

// A percent sign that starts no escape stands for itself.
static bool unescape(mk_gltf_reader *reader, const char *text, mk_bytes *bytes)
{
    char *out = MK_NEW(reader->job, reader->pool, char, strlen(text) + 1);
    if (!out)
        return false;
    size_t size = 0;
    while (*text) {
        bool escape = text[0] == '%' && hex_digit(text[1]) >= 0 && hex_digit(text[2]) >= 0;
        out[size++] = (char)(escape ? hex_digit(text[1]) * 16 + hex_digit(text[2]) : text[0]);
        text += escape ? 3 : 1;
    }
    *bytes = (mk_bytes){out, size};
    return true;
}

bool mk_gltf_is_data_uri(const char *uri)
{
    return strncmp(uri, "data:", 5) == 0;
}

bool mk_gltf_decode_data_uri(mk_gltf_reader *reader, const char *uri, mk_bytes *bytes)
{
    const char *comma = strchr(uri, ',');
    if (!comma)
        return mk_bad_input(reader->job, "its data URI has no comma before the data");
    bool base64 = comma - uri >= 7 && memcmp(comma - 7, ";base64", 7) == 0;
    mk_bytes text = {comma + 1, strlen(comma + 1)};
    if (strchr(comma, '%') && !unescape(reader, comma + 1, &text))
        return false;
    *bytes = text;
    return !base64 || mk_decode_base64(reader->job, reader->pool, text.data, text.size, bytes);
}

const char *mk_gltf_uri_path(mk_gltf_reader *reader, const char *uri)
{
    mk_bytes path;
    if (!strchr(uri, '%'))
        return uri;
    // Some exporters do not escape at all, so "50%25.png" may be the file's real name.
    const char *escaped = NULL, *literal = NULL;
    const mk_asset_scope *scope = &reader->request->assets;
    if (!unescape(reader, uri, &path) ||
        !mk_find_asset(reader->job, reader->pool, scope, path.data, &escaped) ||
        (!escaped && !mk_find_asset(reader->job, reader->pool, scope, uri, &literal)))
        return NULL;
    return literal ? uri : path.data;
}

static bool load_buffer_file(mk_gltf_reader *reader, const char *uri, mk_bytes *bytes)
{
    const char *reference = mk_gltf_uri_path(reader, uri), *path;
    if (!reference || !mk_find_asset(reader->job, reader->pool, &reader->request->assets, reference, &path))
        return false;
    if (!path)
        return mk_fail(
            reader->job, MK_ERROR_IO,
            "'%s' is not in the model's folder; put it there, or name its folder with --asset-root",
            reference);
    if (!mk_read_file(reader->job, reader->pool, path, bytes))
        return false;
    reader->stored_bytes += (double)bytes->size;
    return mk_gltf_expand(reader, (double)bytes->size);
}

static bool load_buffer(mk_gltf_reader *reader, uint32_t index)
{
    mk_bytes *bytes = &reader->buffers[index];
    if (bytes->data)
        return true;
    const char *uri = mk_gltf_text(mk_gltf_visit(reader, MK_GLTF_BUFFERS, index), "uri", NULL);
    if (uri && *uri)
        return mk_gltf_is_data_uri(uri) ? mk_gltf_decode_data_uri(reader, uri, bytes)
                                        : load_buffer_file(reader, uri, bytes);
    if (index != 0 || !reader->binary_chunk.data)
        return mk_bad_input(reader->job, "it has no 'uri', and is not the binary chunk of a GLB");
    *bytes = reader->binary_chunk;
    return true;
}

// `range` is a view, or the compressed twin of one.
static bool slice_buffer(mk_gltf_reader *reader, uint32_t view, const json_t *range, mk_bytes *bytes)
{
    uint32_t buffer = mk_gltf_required(reader, json_object_get(range, "buffer"), "buffer", MK_GLTF_BUFFERS);
    size_t offset = mk_gltf_whole(reader, range, "byteOffset", 0);
    size_t size = mk_gltf_whole(reader, range, "byteLength", 0);
    if (mk_job_failed(reader->job) || !load_buffer(reader, buffer))
        return false;
    mk_gltf_visit(reader, MK_GLTF_VIEWS, view);
    mk_bytes whole = reader->buffers[buffer];
    if (offset > whole.size || size > whole.size - offset)
        return mk_bad_input(reader->job, "it ends at byte %zu of buffer %u, which has %zu", offset + size,
                            buffer, whole.size);
    *bytes = (mk_bytes){(const uint8_t *)whole.data + offset, size};
    return true;
}

static bool decompress_view(mk_gltf_reader *reader, uint32_t view, const json_t *extension, mk_bytes *bytes)
{
    mk_meshopt_stream stream = {
        .mode = mk_gltf_text(extension, "mode", ""),
        .filter = mk_gltf_text(extension, "filter", "NONE"),
        .count = mk_gltf_whole(reader, extension, "count", 0),
        .stride = mk_gltf_whole(reader, extension, "byteStride", 0),
    };
    return slice_buffer(reader, view, extension, &stream.packed) &&
           mk_gltf_expand(reader, (double)stream.count * stream.stride) &&
           mk_meshopt_decode(reader->job, reader->pool, &stream, bytes);
}

bool mk_gltf_view(mk_gltf_reader *reader, uint32_t index, mk_bytes *bytes)
{
    mk_bytes *loaded = &reader->views[index];
    const json_t *view = mk_gltf_visit(reader, MK_GLTF_VIEWS, index);
    if (!loaded->data) {
        const json_t *packed = mk_gltf_extension(view, "KHR_meshopt_compression");
        if (!packed)
            packed = mk_gltf_extension(view, "EXT_meshopt_compression");
        if (!(packed ? decompress_view(reader, index, packed, loaded)
                     : slice_buffer(reader, index, view, loaded)))
            return false;
    }
    *bytes = *loaded;
    return true;
}
