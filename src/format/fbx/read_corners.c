// Layer elements: the values that a mesh has at its corners, however the file maps and indexes them.
#include "format/fbx/reader.h"

typedef struct corner_reader {
    fbx_reader *reader;
    mk_pool *pool;
    const fbx_record *mesh;
    mk_polygons *polygons;
    uint32_t corner_count;
    uint32_t *corner_edges; // made when first needed; MK_NONE for an edge that the file does not list
} corner_reader;

typedef struct element_kind {
    const char *element, *values, *indices;
    uint32_t width;
    bool is_direction;
} element_kind;

static const element_kind normal_kind = {"LayerElementNormal", "Normals", "NormalsIndex", 3, true};
static const element_kind tangent_kind = {"LayerElementTangent", "Tangents", "TangentsIndex", 3, true};
static const element_kind binormal_kind = {"LayerElementBinormal", "Binormals", "BinormalsIndex", 3, true};
static const element_kind uv_kind = {"LayerElementUV", "UV", "UVIndex", 2, false};
static const element_kind color_kind = {"LayerElementColor", "Colors", "ColorIndex", 4, false};
static const element_kind smoothing_kind = {"LayerElementSmoothing", "Smoothing", "SmoothingIndex", 1, false};

fbx_mapping mk_fbx_mapping(const fbx_record *element)
{
    static const struct {
        const char *name;
        fbx_mapping mapping;
    } mappings[] = {
        {"ByPolygonVertex", FBX_BY_CORNER}, {"ByVertice", FBX_BY_POINT}, {"ByVertex", FBX_BY_POINT},
        {"ByControlPoint", FBX_BY_POINT},   {"ByPolygon", FBX_BY_FACE},  {"ByEdge", FBX_BY_EDGE},
        {"AllSame", FBX_FOR_ALL},
    };
    fbx_text name = fbx_child_string(element, "MappingInformationType");
    for (size_t i = 0; i < MK_COUNT(mappings); i++)
        if (fbx_is(name, mappings[i].name))
            return mappings[i].mapping;
    return FBX_UNMAPPED;
}

// The file lists each edge once, by a corner that it starts at. Its twin in the next face has the same ends.
static bool find_edges(corner_reader *c)
{
    mk_job *job = c->reader->job;
    const mk_polygons *polygons = c->polygons;
    fbx_numbers *listed = &c->reader->numbers[2];
    uint64_t *ends = MK_NEW(job, c->pool, uint64_t, c->corner_count);
    c->corner_edges = MK_NEW_RAW(job, c->pool, uint32_t, c->corner_count);
    if (!ends || !c->corner_edges ||
        !mk_fbx_numbers(&c->reader->tree, mk_fbx_child(c->mesh, "Edges"), listed))
        return false;
    for (uint32_t face = 0; face < polygons->face_count; face++) {
        uint32_t first = polygons->face_starts[face], stop = polygons->face_starts[face + 1];
        for (uint32_t corner = first; corner < stop; corner++) {
            uint64_t a = polygons->corner_points[corner];
            uint64_t b = polygons->corner_points[corner + 1 < stop ? corner + 1 : first];
            ends[corner] = MK_MIN(a, b) << 32 | MK_MAX(a, b);
        }
    }
    const uint32_t *first_twins = mk_first_equal(job, c->pool, ends, c->corner_count, sizeof *ends);
    if (!first_twins)
        return false;
    memset(c->corner_edges, 0xff, c->corner_count * sizeof *c->corner_edges);
    for (uint32_t edge = 0; edge < listed->count; edge++) {
        uint32_t corner = fbx_index(listed->items[edge], c->corner_count);
        if (corner != MK_NONE)
            c->corner_edges[first_twins[corner]] = edge;
    }
    for (uint32_t corner = 0; corner < c->corner_count; corner++)
        c->corner_edges[corner] = c->corner_edges[first_twins[corner]];
    return true;
}

// Leaves the element's values in numbers[0], and gives each corner's index among them, or MK_NONE.
// `*indices` is NULL for an element that is absent or empty.
static bool read_element(corner_reader *c, const fbx_record *element, const element_kind *kind,
                         uint32_t **indices)
{
    fbx_reader *reader = c->reader;
    fbx_numbers *values = &reader->numbers[0], *stored = &reader->numbers[1];
    fbx_mapping mapping = mk_fbx_mapping(element);
    bool direct = fbx_is(fbx_child_string(element, "ReferenceInformationType"), "Direct");
    *indices = NULL;
    if (!mk_fbx_numbers(&reader->tree, mk_fbx_child(element, kind->values), values) ||
        !mk_fbx_numbers(&reader->tree, direct ? NULL : mk_fbx_child(element, kind->indices), stored))
        return false;
    if (values->count < kind->width || mapping == FBX_UNMAPPED)
        return true;
    if (!mk_fbx_spend(&reader->tree, (double)c->corner_count * (kind->width + 1) * sizeof(float)) ||
        (mapping == FBX_BY_EDGE && !c->corner_edges && !find_edges(c)))
        return false;
    *indices = MK_NEW_RAW(reader->job, c->pool, uint32_t, c->corner_count);
    if (!*indices)
        return false;

    uint32_t count = values->count / kind->width;
    if (mapping == FBX_BY_FACE && (stored->count > 0 ? stored->count : count) == c->corner_count)
        mapping = FBX_BY_CORNER; // some exporters misname it
    bool stray = false;
    for (uint32_t corner = 0, face = 0; corner < c->corner_count; corner++) {
        face += corner == c->polygons->face_starts[face + 1];
        uint32_t at =
            mapping == FBX_BY_EDGE ? c->corner_edges[corner] : fbx_mapped(mapping, c->polygons, face, corner);
        double index = stored->count == 0 ? at : at < stored->count ? stored->items[at] : count;
        stray |= index >= count && at != MK_NONE; // -1 is how a file says "none"
        (*indices)[corner] = fbx_index(index, count);
    }
    if (stray && mk_fbx_notice(reader, FBX_NOTICE_STRAY_ATTRIBUTE))
        mk_warn(reader->job, "reference-broken",
                "some corners of '%s' refer to %s that it lacks, and get none", c->polygons->name,
                kind->values);
    return true;
}

static bool is_usable(const float *value, const element_kind *kind)
{
    float size = 0;
    for (uint32_t i = 0; i < kind->width; i++)
        size += fabsf(value[i]);
    return isfinite(size) && (size > 0 || !kind->is_direction);
}

static bool read_stream(corner_reader *c, const fbx_record *element, const element_kind *kind,
                        mk_corner_stream *stream)
{
    uint32_t *indices;
    *stream = (mk_corner_stream){0};
    if (!read_element(c, element, kind, &indices))
        return false;
    if (!indices)
        return true;
    const fbx_numbers *numbers = &c->reader->numbers[0];
    float *values = MK_NEW(c->reader->job, c->pool, float, numbers->count);
    if (!values)
        return false;
    for (uint32_t i = 0; i < numbers->count; i++) // V runs upwards in FBX
        values[i] = (float)(kind == &uv_kind && i % 2 ? 1 - numbers->items[i] : numbers->items[i]);
    for (uint32_t corner = 0; corner < c->corner_count; corner++)
        if (indices[corner] != MK_NONE && !is_usable(&values[(size_t)indices[corner] * kind->width], kind))
            indices[corner] = MK_NONE;
    *stream = (mk_corner_stream){values, numbers->count / kind->width, indices};
    return true;
}

static bool read_first_stream(corner_reader *c, const element_kind *kind, mk_corner_stream *stream)
{
    return read_stream(c, mk_fbx_child(c->mesh, kind->element), kind, stream);
}

static bool direction_at(const mk_corner_stream *stream, uint32_t corner, mk_vec3 *direction)
{
    if (!stream->values || stream->indices[corner] == MK_NONE)
        return false;
    memcpy(direction, &stream->values[3 * (size_t)stream->indices[corner]], sizeof *direction);
    return true;
}

// Unless every corner has a whole frame, there are no tangents, and whoever needs them computes them.
static bool read_tangents(corner_reader *c)
{
    mk_corner_stream tangents, binormals;
    if (!read_first_stream(c, &tangent_kind, &tangents) || !read_first_stream(c, &binormal_kind, &binormals))
        return false;
    if (!tangents.values)
        return true;
    mk_vec4 *frames = MK_NEW_RAW(c->reader->job, c->pool, mk_vec4, c->corner_count);
    if (!frames)
        return false;
    for (uint32_t corner = 0; corner < c->corner_count; corner++) {
        mk_vec3 n, t, b;
        if (!direction_at(&c->polygons->normals, corner, &n) || !direction_at(&tangents, corner, &t) ||
            !direction_at(&binormals, corner, &b))
            return true;
        t = mk_normalise(t);
        frames[corner] = (mk_vec4){t.x, t.y, t.z, mk_dot(mk_cross(n, t), b) < 0 ? -1.0f : 1.0f};
    }
    c->polygons->tangents = (mk_corner_stream){(const float *)frames, c->corner_count, NULL};
    return true;
}

// 3ds Max gives each face a mask of smoothing groups; Maya says of each edge whether it is soft.
static bool read_smoothing(corner_reader *c)
{
    const fbx_record *element = mk_fbx_child(c->mesh, smoothing_kind.element);
    mk_polygons *polygons = c->polygons;
    uint32_t *indices;
    if (!read_element(c, element, &smoothing_kind, &indices))
        return false;
    if (!indices)
        return true;
    const double *values = c->reader->numbers[0].items;
    if (mk_fbx_mapping(element) == FBX_BY_EDGE) {
        bool *hard = MK_NEW_RAW(c->reader->job, c->pool, bool, c->corner_count);
        for (uint32_t corner = 0; hard && corner < c->corner_count; corner++)
            hard[corner] = indices[corner] == MK_NONE || values[indices[corner]] == 0;
        polygons->hard_edges = hard;
        return hard != NULL;
    }
    uint32_t *masks = MK_NEW_RAW(c->reader->job, c->pool, uint32_t, polygons->face_count);
    for (uint32_t face = 0; masks && face < polygons->face_count; face++) {
        uint32_t index = indices[polygons->face_starts[face]];
        masks[face] = index == MK_NONE ? 0 : fbx_bits(values[index]);
    }
    polygons->face_smoothing_masks = masks;
    return masks != NULL;
}

static bool read_attributes(corner_reader *c)
{
    MK_ARRAY(mk_corner_attribute) attributes = {0};
    for (const fbx_record *element = c->mesh->children; element; element = element->next) {
        bool is_uv = fbx_named(element, uv_kind.element);
        if (!is_uv && !fbx_named(element, color_kind.element))
            continue;
        const element_kind *kind = is_uv ? &uv_kind : &color_kind;
        mk_corner_attribute attribute = {.kind = is_uv ? MK_ATTRIBUTE_UV : MK_ATTRIBUTE_COLOR,
                                         .width = kind->width,
                                         .name = mk_fbx_name(c->reader, fbx_child_string(element, "Name"))};
        if (!attribute.name || !read_stream(c, element, kind, &attribute.stream))
            return false;
        if (attribute.stream.values && !MK_PUSH(c->reader->job, c->pool, &attributes, attribute))
            return false;
    }
    c->polygons->attributes = attributes.items;
    c->polygons->attribute_count = attributes.count;
    return true;
}

static bool lacks_some(const mk_corner_stream *stream, uint32_t corner_count)
{
    for (uint32_t corner = 0; stream->values && corner < corner_count; corner++)
        if (stream->indices[corner] == MK_NONE)
            return true;
    return !stream->values;
}

bool mk_fbx_read_corners(fbx_reader *reader, mk_pool *pool, const fbx_record *mesh, mk_polygons *polygons)
{
    corner_reader c = {reader, pool, mesh, polygons, polygons->face_starts[polygons->face_count], NULL};
    if (!read_first_stream(&c, &normal_kind, &polygons->normals) || !read_attributes(&c))
        return false;
    return lacks_some(&polygons->normals, c.corner_count) ? read_smoothing(&c) : read_tangents(&c);
}
