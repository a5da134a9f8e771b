// JSON text, buffer views and accessors.
#include "format/gltf/writer.h"

#include <string.h>

static void put_string(mk_buffer *out, const char *text)
{
    mk_append_char(out, '"');
    for (; *text; text++) {
        if (*text == '"' || *text == '\\' || (unsigned char)*text < ' ')
            mk_appendf(out, "\\u%04x", (unsigned)*text);
        else
            mk_append_char(out, *text);
    }
    mk_append_char(out, '"');
}

static void put_key(mk_buffer *out, const char *key)
{
    if (out->size && out->data[out->size - 1] != '{' && out->data[out->size - 1] != '[')
        mk_append_char(out, ',');
    if (key) {
        put_string(out, key);
        mk_append_char(out, ':');
    }
}

void mk_gltf_begin(mk_buffer *out, const char *key, char bracket)
{
    put_key(out, key);
    mk_append_char(out, bracket);
}

void mk_gltf_end(mk_buffer *out, char bracket)
{
    mk_append_char(out, bracket);
}

void mk_gltf_put_whole(mk_buffer *out, const char *key, uint64_t value)
{
    put_key(out, key);
    mk_append_unsigned(out, value);
}

void mk_gltf_put_number(mk_buffer *out, const char *key, float value)
{
    put_key(out, key);
    mk_append_float(out, isfinite(value) ? value : 0);
    if (isfinite(value) && fabsf(value) >= 1e15f) // else parsers take it for an integer, which overflows
        mk_append_text(out, ".0");
}

void mk_gltf_put_numbers(mk_buffer *out, const char *key, const void *floats, size_t count)
{
    mk_gltf_begin(out, key, '[');
    for (size_t i = 0; i < count; i++) {
        float value;
        memcpy(&value, (const char *)floats + i * sizeof value, sizeof value);
        mk_gltf_put_number(out, NULL, value);
    }
    mk_gltf_end(out, ']');
}

void mk_gltf_put_text(mk_buffer *out, const char *key, const char *text)
{
    put_key(out, key);
    put_string(out, text ? text : "");
}

void mk_gltf_put_json(mk_buffer *out, const char *key, const char *json)
{
    put_key(out, key);
    mk_append_text(out, json);
}

void mk_gltf_put_uri(mk_buffer *out, const char *name)
{
    mk_gltf_begin(out, "uri", '"');
    for (; *name; name++) {
        bool letter = (*name | 0x20) >= 'a' && (*name | 0x20) <= 'z';
        if (letter || strchr("0123456789-._~", *name))
            mk_append_char(out, *name);
        else
            mk_appendf(out, "%%%02X", (unsigned char)*name);
    }
    mk_gltf_end(out, '"');
}

mk_buffer *mk_gltf_begin_item(mk_gltf_writer *writer, mk_gltf_table table, const char *name, uint32_t *index)
{
    mk_buffer *out = &writer->tables[table];
    if (index)
        *index = writer->counts[table];
    writer->counts[table]++;
    mk_gltf_begin(out, NULL, '{');
    if (name && *name)
        mk_gltf_put_text(out, "name", name);
    return out;
}

void mk_gltf_use_extension(mk_gltf_writer *writer, const char *name, bool required)
{
    for (uint32_t i = 0; i < writer->extension_count; i++)
        if (strcmp(writer->extensions[i].name, name) == 0)
            return;
    writer->extensions[writer->extension_count].name = name;
    writer->extensions[writer->extension_count++].required = required;
}

// Room for a new view, valid until the next; NULL on failure.
static void *reserve_view(mk_gltf_writer *writer, size_t size, mk_gltf_usage usage, uint32_t *index)
{
    mk_buffer_align(&writer->binary, 4, 0);
    mk_buffer *out = mk_gltf_begin_item(writer, MK_GLTF_VIEWS, NULL, index);
    mk_gltf_put_whole(out, "buffer", 0);
    mk_gltf_put_whole(out, "byteOffset", writer->binary.size);
    mk_gltf_put_whole(out, "byteLength", size);
    if (usage != MK_GLTF_PLAIN)
        mk_gltf_put_whole(out, "target", usage);
    mk_gltf_end(out, '}');
    if (!mk_within_limit(writer->job, MK_LIMIT_OUTPUT_BYTES, (double)writer->binary.size + (double)size))
        return NULL;
    return mk_buffer_extend(&writer->binary, size);
}

uint32_t mk_gltf_add_view(mk_gltf_writer *writer, mk_bytes bytes, mk_gltf_usage usage)
{
    uint32_t view;
    void *room = reserve_view(writer, bytes.size, usage, &view);
    if (room)
        memcpy(room, bytes.data, bytes.size);
    return view;
}

static mk_buffer *begin_accessor(mk_gltf_writer *writer, mk_gltf_array array, mk_gltf_component component,
                                 uint32_t *index)
{
    static const char *const types[] = {
        [1] = "SCALAR", [2] = "VEC2", [3] = "VEC3", [4] = "VEC4", [16] = "MAT4"};
    mk_buffer *out = mk_gltf_begin_item(writer, MK_GLTF_ACCESSORS, NULL, index);
    mk_gltf_put_whole(out, "componentType", component);
    mk_gltf_put_whole(out, "count", array.count);
    mk_gltf_put_text(out, "type", types[array.width]);
    return out;
}

// glTF forbids NaN and infinity.
static void make_finite(mk_gltf_writer *writer, float *values, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (!isfinite(values[i])) {
            values[i] = 0;
            writer->replaced_nan = true;
        }
    }
}

// For scalars and 3-vectors.
static void put_bounds(mk_buffer *out, const float *values, mk_gltf_array array, bool with_zero)
{
    float least[3] = {0}, greatest[3] = {0};
    for (size_t axis = 0; axis < MK_MIN(array.width, 3u); axis++) {
        float low = with_zero ? 0 : values[axis], high = low;
        for (size_t i = axis; i < (size_t)array.count * array.width; i += array.width) {
            low = MK_MIN(low, values[i]);
            high = MK_MAX(high, values[i]);
        }
        least[axis] = low;
        greatest[axis] = high;
    }
    mk_gltf_put_numbers(out, "min", least, array.width);
    mk_gltf_put_numbers(out, "max", greatest, array.width);
}

// The floats are those just stored in `view`.
static uint32_t describe_floats(mk_gltf_writer *writer, mk_gltf_array array, uint32_t view, float *stored)
{
    uint32_t index;
    make_finite(writer, stored, (size_t)array.count * array.width);
    mk_buffer *out = begin_accessor(writer, array, MK_GLTF_FLOAT, &index);
    mk_gltf_put_whole(out, "bufferView", view);
    if (array.bounded)
        put_bounds(out, stored, array, false);
    mk_gltf_end(out, '}');
    return index;
}

uint32_t mk_gltf_add_floats(mk_gltf_writer *writer, mk_gltf_array array)
{
    uint32_t view;
    size_t size = (size_t)array.count * array.width * sizeof(float);
    float *stored = reserve_view(writer, size, array.usage, &view);
    if (!stored)
        return 0;
    if (array.values)
        memcpy(stored, array.values, size);
    else
        memset(stored, 0, size);
    return describe_floats(writer, array, view, stored);
}

// Bytes are legal too, but Direct3D and several engines have no 8-bit indices.
static mk_gltf_component store_integers(mk_gltf_writer *writer, mk_gltf_array array, uint32_t largest,
                                        uint32_t *view)
{
    size_t count = (size_t)array.count * array.width;
    if (largest > UINT16_MAX) {
        *view = mk_gltf_add_view(writer, (mk_bytes){array.values, count * sizeof(uint32_t)}, array.usage);
        return MK_GLTF_UINT32;
    }
    const uint32_t *values = array.values;
    uint16_t *stored = reserve_view(writer, count * sizeof *stored, array.usage, view);
    for (size_t i = 0; stored && i < count; i++)
        stored[i] = (uint16_t)values[i];
    return MK_GLTF_UINT16;
}

uint32_t mk_gltf_add_integers(mk_gltf_writer *writer, mk_gltf_array array, uint32_t largest)
{
    uint32_t view, index;
    mk_buffer *out = begin_accessor(writer, array, store_integers(writer, array, largest, &view), &index);
    mk_gltf_put_whole(out, "bufferView", view);
    mk_gltf_end(out, '}');
    return index;
}

uint32_t mk_gltf_add_flags(mk_gltf_writer *writer, const float *flags, uint32_t count)
{
    uint32_t view = 0, index;
    uint8_t *stored = reserve_view(writer, count, MK_GLTF_PLAIN, &view);
    for (uint32_t i = 0; stored && i < count; i++)
        stored[i] = flags[i] != 0;
    mk_buffer *out =
        begin_accessor(writer, (mk_gltf_array){.count = count, .width = 1}, MK_GLTF_UINT8, &index);
    mk_gltf_put_whole(out, "bufferView", view);
    mk_gltf_end(out, '}');
    return index;
}

static uint32_t add_sparse(mk_gltf_writer *writer, const uint32_t *vertices, const mk_vec3 *offsets,
                           uint32_t count, uint32_t total)
{
    uint32_t indices_view, values_view, index;
    mk_gltf_array indices = {.values = vertices, .count = count, .width = 1};
    mk_gltf_component component = store_integers(writer, indices, total, &indices_view);
    float *stored = reserve_view(writer, count * sizeof *offsets, MK_GLTF_PLAIN, &values_view);
    if (!stored)
        return 0;
    memcpy(stored, offsets, count * sizeof *offsets);
    make_finite(writer, stored, (size_t)count * 3);
    mk_buffer *out =
        begin_accessor(writer, (mk_gltf_array){.count = total, .width = 3}, MK_GLTF_FLOAT, &index);
    put_bounds(out, stored, (mk_gltf_array){.count = count, .width = 3}, count < total);
    mk_appendf(out,
               ",\"sparse\":{\"count\":%u,\"indices\":{\"bufferView\":%u,\"componentType\":%u},"
               "\"values\":{\"bufferView\":%u}}}",
               count, indices_view, (unsigned)component, values_view);
    return index;
}

uint32_t mk_gltf_add_offsets(mk_gltf_writer *writer, const mk_shape *shape, const mk_vec3 *offsets,
                             uint32_t total)
{
    // An accessor with no data at all is legal, but several importers fail on one.
    if (!offsets || shape->count == 0)
        return add_sparse(writer, &(uint32_t){0}, &(mk_vec3){0, 0, 0}, 1, total);
    if (shape->count <= total / 2)
        return add_sparse(writer, shape->vertices, offsets, shape->count, total);
    uint32_t view;
    mk_vec3 *stored = reserve_view(writer, total * sizeof *stored, MK_GLTF_VERTICES, &view);
    if (!stored)
        return 0;
    memset(stored, 0, total * sizeof *stored);
    for (uint32_t i = 0; i < shape->count; i++)
        stored[shape->vertices[i]] = offsets[i];
    return describe_floats(writer, (mk_gltf_array){.count = total, .width = 3, .bounded = true}, view,
                           (float *)stored);
}
