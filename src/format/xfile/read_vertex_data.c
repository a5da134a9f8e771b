// DeclData and FVFData hold a vertex buffer as 32-bit words; floats are there as their bit patterns.
#include "format/xfile/reader.h"

#include "format/bytes.h"
#include "scene/smoothing.h"

enum {
    MOST_ELEMENTS = 64,
    UNUSED_USAGE = 255
};

typedef struct element {
    uint32_t type, usage, usage_index;
    uint32_t offset; // in words
} element;

typedef struct layout {
    element elements[MOST_ELEMENTS];
    uint32_t count, stride;
} layout;

typedef enum component_kind {
    FLOATING,
    UNSIGNED,
    SIGNED
} component_kind;

// D3DDECLTYPE, in its order.
static const struct element_type {
    uint8_t components, bits;
    component_kind kind;
    float divisor;
} TYPES[] = {
    {1, 32, FLOATING, 1},     {2, 32, FLOATING, 1},   {3, 32, FLOATING, 1},   {4, 32, FLOATING, 1},
    {4, 8, UNSIGNED, 255},    {4, 8, UNSIGNED, 1},    {2, 16, SIGNED, 1},     {4, 16, SIGNED, 1},
    {4, 8, UNSIGNED, 255},    {2, 16, SIGNED, 32767}, {4, 16, SIGNED, 32767}, {2, 16, UNSIGNED, 65535},
    {4, 16, UNSIGNED, 65535}, {3, 10, UNSIGNED, 1},   {3, 10, SIGNED, 511},   {2, 16, FLOATING, 1},
    {4, 16, FLOATING, 1},     {0, 0, FLOATING, 1},
};

static void add_element(layout *to, uint32_t type, uint32_t usage, uint32_t usage_index)
{
    to->elements[to->count++] = (element){type, usage, usage_index, to->stride};
    to->stride += (TYPES[type].components * TYPES[type].bits + 31u) / 32;
}

static bool take_declaration(mk_x_numbers *numbers, layout *result)
{
    uint32_t count = 0;
    if (!mk_x_take_count(numbers, 4, &count))
        return false;
    if (count > MOST_ELEMENTS)
        return mk_bad_input(numbers->job, "this DeclData has %u elements; Direct3D allows %d", count,
                            MOST_ELEMENTS);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t type = 0, method = 0, usage = 0, usage_index = 0;
        if (!mk_x_take_index(numbers, &type) || !mk_x_take_index(numbers, &method) ||
            !mk_x_take_index(numbers, &usage) || !mk_x_take_index(numbers, &usage_index))
            return false;
        if (type >= MK_COUNT(TYPES))
            return mk_bad_input(numbers->job, "%u is not a vertex element type", type);
        add_element(result, type, TYPES[type].components ? usage : UNUSED_USAGE, usage_index);
    }
    return true;
}

// The flags of a flexible vertex format, as a declaration.
static bool take_flags(mk_x_numbers *numbers, const mk_x_mesh *mesh, layout *result)
{
    enum {
        POSITION = 0x0e,
        WITH_W = 0x4000,
        NORMAL = 0x10,
        POINT_SIZE = 0x20,
        DIFFUSE = 0x40,
        SPECULAR = 0x80
    };
    static const uint8_t position_words[] = {0, 3, 4, 4, 5, 6, 7, 8};
    static const uint8_t uv_types[] = {MK_X_FLOAT2, MK_X_FLOAT3, MK_X_FLOAT4, 0};
    uint32_t flags = 0;
    if (!mk_x_take_index(numbers, &flags))
        return false;
    result->stride = position_words[(flags & POSITION) >> 1] + ((flags & WITH_W) != 0);
    if (flags & NORMAL)
        add_element(result, MK_X_FLOAT3, MK_X_USAGE_NORMAL, 0);
    result->stride += (flags & POINT_SIZE) != 0;
    if (flags & DIFFUSE)
        add_element(result, MK_X_D3DCOLOR, MK_X_USAGE_COLOR, 0);
    result->stride += (flags & SPECULAR) != 0;
    for (uint32_t set = 0; set < MK_MIN(flags >> 8 & 15, 8); set++)
        add_element(result, uv_types[flags >> (16 + 2 * set) & 3], MK_X_USAGE_UV, set + mesh->has_uvs);
    return true;
}

static float component_of(const double *words, uint32_t type, uint32_t component)
{
    const struct element_type *t = &TYPES[type];
    if (type == MK_X_D3DCOLOR && component < 3)
        component = 2 - component; // blue comes first
    // Some exporters print a word as signed.
    double word = words[component * t->bits / 32];
    uint32_t bits = fabs(word) <= UINT32_MAX ? (uint32_t)(int64_t)word : 0;
    if (t->bits == 32)
        return isfinite(mk_float_of_bits(bits)) ? mk_float_of_bits(bits) : 0;
    uint32_t range = 1u << t->bits;
    bits = bits >> (component * t->bits % 32) & (range - 1);
    if (t->kind == FLOATING)
        return mk_float_of_half((uint16_t)bits);
    return ((float)bits - (t->kind == SIGNED && bits >= range / 2 ? (float)range : 0)) / t->divisor;
}

// `width` floats for each point. Components that the type lacks are 0, and 1 for the fourth.
static float *unpack(mk_x_reader *r, const mk_x_mesh *mesh, const double *words, uint32_t stride,
                     element from, uint32_t width)
{
    float *values = mk_alloc_raw(r->job, mesh->scratch, mesh->polygons.point_count, width * sizeof(float));
    for (size_t point = 0; values && point < mesh->polygons.point_count; point++)
        for (uint32_t i = 0; i < width; i++)
            values[point * width + i] = i < TYPES[from.type].components
                                            ? component_of(words + point * stride + from.offset, from.type, i)
                                            : (float)(i == 3);
    return values;
}

static bool read_element(mk_x_reader *r, mk_x_mesh *mesh, const double *words, uint32_t stride, element from)
{
    mk_polygons *p = &mesh->polygons;
    bool first = from.usage_index == 0;
    if (from.usage == MK_X_USAGE_UV)
        return (first && mesh->has_uvs) ||
               mk_x_add_attribute(r, mesh, MK_ATTRIBUTE_UV, unpack(r, mesh, words, stride, from, 2));
    if (from.usage == MK_X_USAGE_COLOR)
        return (first && mesh->has_colors) ||
               mk_x_add_attribute(r, mesh, MK_ATTRIBUTE_COLOR, unpack(r, mesh, words, stride, from, 4));
    if (!first || (from.usage != MK_X_USAGE_NORMAL && from.usage != MK_X_USAGE_TANGENT &&
                   from.usage != MK_X_USAGE_BINORMAL))
        return true;
    mk_vec3 *vectors = (mk_vec3 *)unpack(r, mesh, words, stride, from, 3);
    for (uint32_t i = 0; vectors && i < p->point_count; i++)
        vectors[i] = mk_x_vector(vectors[i]);
    if (from.usage != MK_X_USAGE_NORMAL)
        *(from.usage == MK_X_USAGE_TANGENT ? &mesh->tangents : &mesh->binormals) = vectors;
    else if (!p->normals.values)
        p->normals = (mk_corner_stream){(const float *)vectors, p->point_count, p->corner_points};
    return vectors != NULL;
}

bool mk_x_read_vertex_data(mk_x_reader *r, uint32_t object, mk_x_mesh *mesh)
{
    const mk_polygons *p = &mesh->polygons;
    mk_x_numbers numbers = mk_x_numbers_of(r, object);
    layout vertex = {0};
    uint32_t word_count = 0;
    bool declared = mk_x_object_at(r, object)->kind == MK_X_DECL_DATA;
    if (!(declared ? take_declaration(&numbers, &vertex) : take_flags(&numbers, mesh, &vertex)) ||
        !mk_x_take_count(&numbers, 1, &word_count))
        return false;
    if (word_count != (uint64_t)vertex.stride * p->point_count) {
        mk_warn(r->job, "data-malformed",
                "the %s of mesh '%s' has %u words, not %u for each of %u vertices, and is left out",
                numbers.template_name, p->name, word_count, vertex.stride, p->point_count);
        return true;
    }
    // Sets are numbered by their usage index, whatever order they are declared in.
    for (uint32_t usage_index = 0; usage_index < 16; usage_index++)
        for (uint32_t i = 0; i < vertex.count; i++)
            if (vertex.elements[i].usage_index == usage_index &&
                !read_element(r, mesh, numbers.at, vertex.stride, vertex.elements[i]))
                return false;
    return true;
}

// A binormal points along V, which runs down the image; a scene's bitangent points up it. Without binormals
// the sign is unknown, and tangents are better computed.
bool mk_x_finish_tangents(mk_x_reader *r, mk_x_mesh *mesh)
{
    mk_polygons *p = &mesh->polygons;
    if (!mesh->tangents || !mesh->binormals)
        return true;
    uint32_t count = mk_corner_count(p);
    mk_vec4 *tangents = MK_NEW_RAW(r->job, mesh->scratch, mk_vec4, count);
    mk_corner_stream normals;
    if (!tangents || !mk_complete_normals(r->job, mesh->scratch, p, &normals))
        return false;
    for (uint32_t c = 0; c < count; c++) {
        const float *n = mk_corner_value(&normals, 3, c);
        mk_vec3 t = mk_normalise_or(mesh->tangents[p->corner_points[c]], mk_v3(1, 0, 0));
        float along = mk_dot(mk_cross(mk_v3(n[0], n[1], n[2]), t), mesh->binormals[p->corner_points[c]]);
        tangents[c] = (mk_vec4){t.x, t.y, t.z, along > 0 ? -1.0f : 1.0f};
    }
    p->tangents = (mk_corner_stream){(const float *)tangents, count, NULL};
    return true;
}
