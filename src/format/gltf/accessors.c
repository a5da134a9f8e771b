// Typed arrays over buffer views: strided, normalised and sparse.
#include "format/bytes.h"
#include "format/gltf/reader.h"

#include <string.h>

// Matrices of one and two bytes a component have padded columns, but nothing that we read uses them.
static uint32_t type_width(const char *type)
{
    static const struct {
        const char *name;
        uint32_t width;
    } types[] = {{"SCALAR", 1}, {"VEC2", 2}, {"VEC3", 3}, {"VEC4", 4},
                 {"MAT2", 4},   {"MAT3", 9}, {"MAT4", 16}};
    for (size_t i = 0; i < MK_COUNT(types); i++)
        if (strcmp(type, types[i].name) == 0)
            return types[i].width;
    return 0;
}

static size_t element_size(const mk_gltf_accessor *accessor)
{
    return (size_t)accessor->width * mk_gltf_component_size(accessor->component);
}

// Points `elements` at the data that `source` names by its bufferView and byteOffset.
static bool locate(mk_gltf_reader *reader, uint32_t index, const json_t *source, bool may_stride,
                   mk_gltf_accessor *elements)
{
    mk_job *job = reader->job;
    uint32_t view =
        mk_gltf_required(reader, json_object_get(source, "bufferView"), "bufferView", MK_GLTF_VIEWS);
    size_t offset = mk_gltf_whole(reader, source, "byteOffset", 0), size = element_size(elements);
    mk_bytes bytes;
    if (mk_job_failed(job) || !mk_gltf_view(reader, view, &bytes))
        return false;
    size_t stride = mk_gltf_whole(reader, mk_gltf_visit(reader, MK_GLTF_VIEWS, view), "byteStride", 0);
    elements->stride = may_stride && stride ? stride : size;
    mk_gltf_visit(reader, MK_GLTF_ACCESSORS, index);
    if (elements->stride < size)
        return mk_bad_input(job, "its elements have %zu bytes, but its view's stride is %zu", size, stride);
    double end = (double)offset;
    if (elements->count)
        end += (elements->count - 1.0) * (double)elements->stride + (double)size;
    if (end > (double)bytes.size)
        return mk_bad_input(job, "it ends at byte %.0f of buffer view %u, which has %zu", end, view,
                            bytes.size);
    elements->data = (const uint8_t *)bytes.data + offset;
    return !mk_job_failed(job);
}

static bool open_sparse(mk_gltf_reader *reader, uint32_t index, const json_t *sparse,
                        mk_gltf_accessor *accessor)
{
    mk_job *job = reader->job;
    const json_t *source = json_object_get(sparse, "indices");
    mk_gltf_accessor values = *accessor, indices = {.width = 1};
    indices.count = values.count = mk_gltf_whole(reader, sparse, "count", 0);
    indices.component = mk_gltf_whole(reader, source, "componentType", 0);
    if (indices.count == 0)
        return !mk_job_failed(job);
    if (!mk_gltf_component_size(indices.component) || indices.component == MK_GLTF_FLOAT)
        return mk_bad_input(job, "its sparse indices are not integers");
    if (!locate(reader, index, source, false, &indices) ||
        !locate(reader, index, json_object_get(sparse, "values"), false, &values) ||
        !mk_gltf_expand(reader, 4.0 * indices.count))
        return false;
    uint32_t *list = MK_NEW_RAW(job, reader->pool, uint32_t, indices.count);
    if (!list)
        return false;
    mk_gltf_copy_indices(&indices, list);
    for (uint32_t i = 0; i < indices.count; i++)
        if (list[i] >= accessor->count)
            return mk_bad_input(job, "a sparse index is %u, but it has %u elements", list[i],
                                accessor->count);
    accessor->sparse_count = indices.count;
    accessor->sparse_indices = list;
    accessor->sparse_values = values.data;
    accessor->sparse_stride = values.stride;
    return true;
}

// An accessor with no view is all zeros, which cost the file nothing. Real ones are as long as some array
// that the file does hold, so they are allowed only what deflate could have packed into it.
static bool check_zeros(mk_gltf_reader *reader, const mk_gltf_accessor *accessor)
{
    const double best_ratio = 1032;
    double held = (double)reader->request->contents.size + reader->stored_bytes;
    return 4.0 * accessor->count * accessor->width <= best_ratio * held ||
           mk_bad_input(reader->job, "it claims %u elements, but has no 'bufferView' that holds them",
                        accessor->count);
}

static bool describe(mk_gltf_reader *reader, uint32_t index, mk_gltf_accessor *accessor)
{
    const json_t *json = mk_gltf_visit(reader, MK_GLTF_ACCESSORS, index);
    *accessor = (mk_gltf_accessor){
        .count = mk_gltf_whole(reader, json, "count", MK_NONE),
        .width = type_width(mk_gltf_text(json, "type", "")),
        .component = mk_gltf_whole(reader, json, "componentType", 0),
        .normalised = json_is_true(json_object_get(json, "normalized")),
    };
    if (accessor->count == MK_NONE)
        return mk_bad_input(reader->job, "'count' is missing");
    if (!accessor->width)
        return mk_bad_input(reader->job, "'type' is missing or unknown");
    if (!mk_gltf_component_size(accessor->component))
        return mk_bad_input(reader->job, "'componentType' is missing or unknown");
    bool has_view = mk_gltf_index(reader, json, "bufferView", MK_GLTF_VIEWS) != MK_NONE;
    if (!(has_view ? locate(reader, index, json, true, accessor) : check_zeros(reader, accessor)))
        return false;
    return mk_gltf_expand(reader, 4.0 * accessor->count * accessor->width) &&
           open_sparse(reader, index, json_object_get(json, "sparse"), accessor);
}

bool mk_gltf_open_accessor(mk_gltf_reader *reader, const json_t *index, const char *what,
                           mk_gltf_accessor *accessor)
{
    const char *kind = reader->job->place_kind;
    uint64_t number = reader->job->place_number;
    uint32_t found = mk_gltf_required(reader, index, what, MK_GLTF_ACCESSORS);
    if (found == MK_NONE || !describe(reader, found, accessor))
        return false;
    mk_at(reader->job, kind, number);
    return true;
}

bool mk_gltf_is_empty_accessor(const mk_gltf_reader *reader, const json_t *index)
{
    double number = json_is_number(index) ? json_number_value(index) : -1;
    if (number < 0 || number >= mk_gltf_count(reader, MK_GLTF_ACCESSORS))
        return false;
    const json_t *count =
        json_object_get(json_array_get(reader->tables[MK_GLTF_ACCESSORS], (size_t)number), "count");
    return json_is_number(count) && json_number_value(count) == 0;
}

bool mk_gltf_expect_width(mk_gltf_reader *reader, const mk_gltf_accessor *accessor, const char *what,
                          uint32_t width)
{
    return accessor->width == width ||
           mk_bad_input(reader->job, "'%s' has %u numbers an element, not %u", what, accessor->width, width);
}

// `one` is the integer that stands for 1.0. The most negative integer is -1.0 too.
#define CONVERT_INTEGERS(type, one)                                                                          \
    for (uint32_t i = 0; i < accessor->width; i++) {                                                         \
        type raw;                                                                                            \
        memcpy(&raw, element + i * sizeof raw, sizeof raw);                                                  \
        out[i] = accessor->normalised ? MK_MAX((float)raw / (float)(one), -1.0f) : (float)raw;               \
    }

static inline void convert_element(const mk_gltf_accessor *accessor, const uint8_t *element, float *out)
{
    switch (accessor->component) {
    case MK_GLTF_FLOAT:
        for (uint32_t i = 0; i < accessor->width; i++)
            memcpy(&out[i], element + i * sizeof(float), sizeof(float));
        break;
    case MK_GLTF_INT8:
        CONVERT_INTEGERS(int8_t, INT8_MAX)
        break;
    case MK_GLTF_UINT8:
        CONVERT_INTEGERS(uint8_t, UINT8_MAX)
        break;
    case MK_GLTF_INT16:
        CONVERT_INTEGERS(int16_t, INT16_MAX)
        break;
    case MK_GLTF_UINT16:
        CONVERT_INTEGERS(uint16_t, UINT16_MAX)
        break;
    case MK_GLTF_INT32:
        CONVERT_INTEGERS(int32_t, INT32_MAX)
        break;
    case MK_GLTF_UINT32:
        CONVERT_INTEGERS(uint32_t, UINT32_MAX)
        break;
    }
}

void mk_gltf_copy_floats(const mk_gltf_accessor *accessor, void *floats, uint32_t pitch)
{
    float *out = floats;
    size_t size = element_size(accessor);
    if (!accessor->data) {
        for (size_t i = 0; i < accessor->count; i++)
            memset(out + i * pitch, 0, accessor->width * sizeof(float));
    } else if (accessor->component == MK_GLTF_FLOAT && accessor->stride == size && pitch == accessor->width) {
        memcpy(out, accessor->data, accessor->count * size);
    } else {
        for (size_t i = 0; i < accessor->count; i++)
            convert_element(accessor, accessor->data + i * accessor->stride, out + i * pitch);
    }
    for (size_t i = 0; i < accessor->sparse_count; i++)
        convert_element(accessor, accessor->sparse_values + i * accessor->sparse_stride,
                        out + (size_t)accessor->sparse_indices[i] * pitch);
}

static inline uint32_t index_at(const uint8_t *bytes, size_t size)
{
    return size == 2 ? mk_little_16(bytes) : size == 4 ? mk_little_32(bytes) : bytes[0];
}

void mk_gltf_copy_indices(const mk_gltf_accessor *accessor, uint32_t *indices)
{
    size_t size = element_size(accessor);
    for (size_t i = 0; i < accessor->count; i++)
        indices[i] = accessor->data ? index_at(accessor->data + i * accessor->stride, size) : 0;
    for (size_t i = 0; i < accessor->sparse_count; i++)
        indices[accessor->sparse_indices[i]] = index_at(accessor->sparse_values + i * size, size);
}

float *mk_gltf_read_floats(mk_gltf_reader *reader, mk_pool *pool, const json_t *index, const char *what,
                           uint32_t width, uint32_t *count)
{
    mk_gltf_accessor accessor;
    if (!mk_gltf_open_accessor(reader, index, what, &accessor) ||
        !mk_gltf_expect_width(reader, &accessor, what, width))
        return NULL;
    float *floats = MK_NEW_RAW(reader->job, pool, float, (size_t)accessor.count *width);
    if (floats)
        mk_gltf_copy_floats(&accessor, floats, width);
    *count = accessor.count;
    return floats;
}
