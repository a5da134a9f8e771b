// Meshes. The primitives' vertices are laid end to end, and each primitive becomes a submesh.
#include "base/number.h"
#include "base/text.h"
#include "format/gltf/primitive.h"

#include <string.h>

enum {
    MAX_CUSTOM = 64, // attributes of the file's own naming
    NAME_SIZE = 32,
};

typedef struct assembly {
    mk_gltf_reader *reader;
    mk_gltf_primitive *primitives;
    uint32_t count;
    mk_mesh *mesh;
    mk_pool *pool; // the mesh's
} assembly;

// Exporters often give every material's primitive the same vertices and only its own indices.
static bool same_vertices(const mk_gltf_primitive *a, const mk_gltf_primitive *b)
{
    const json_t *a_targets = json_object_get(a->json, "targets");
    const json_t *b_targets = json_object_get(b->json, "targets");
    return !a->draco_ids && !b->draco_ids && json_equal(a->attributes, b->attributes) &&
           (a_targets == b_targets || json_equal(a_targets, b_targets));
}

static bool lay_out(assembly *parts)
{
    mk_job *job = parts->reader->job;
    double vertices = 0, indices = 0;
    for (uint32_t i = 0; i < parts->count; i++) {
        mk_gltf_primitive *primitive = &parts->primitives[i];
        primitive->repeats_vertices = i > 0 && same_vertices(primitive - 1, primitive);
        primitive->first_vertex =
            primitive->repeats_vertices ? primitive[-1].first_vertex : (uint32_t)vertices;
        vertices += primitive->repeats_vertices ? 0 : primitive->vertex_count;
        indices += (double)mk_listed_count(primitive->topology, primitive->index_count);
        if (!mk_within_limit(job, MK_LIMIT_VERTICES, vertices))
            return false;
        if (vertices >= MK_NONE || indices >= MK_NONE)
            return mk_fail(job, MK_ERROR_LIMIT, "it is too large for 32-bit indices");
    }
    parts->mesh->vertex_count = (uint32_t)vertices;
    parts->mesh->index_count = (uint32_t)indices;
    return mk_gltf_expand(parts->reader, 4 * indices);
}

static bool join_primitives(assembly *parts)
{
    mk_job *job = parts->reader->job;
    mk_mesh *mesh = parts->mesh;
    mesh->positions = MK_NEW_RAW(job, parts->pool, mk_vec3, mesh->vertex_count);
    mesh->indices = MK_NEW_RAW(job, parts->pool, uint32_t, mesh->index_count);
    mesh->submeshes = MK_NEW(job, parts->pool, mk_submesh, parts->count);
    if (!mesh->positions || !mesh->indices || !mesh->submeshes)
        return false;
    mesh->submesh_count = parts->count;
    for (uint32_t i = 0, first = 0; i < parts->count; i++) {
        const mk_gltf_primitive *primitive = &parts->primitives[i];
        uint32_t listed = (uint32_t)mk_listed_count(primitive->topology, primitive->index_count);
        if (!primitive->repeats_vertices)
            mk_gltf_copy_floats(&primitive->positions, mesh->positions + primitive->first_vertex, 3);
        mk_list_indices(primitive->topology, primitive->indices, primitive->index_count,
                        primitive->first_vertex, mesh->indices + first);
        mesh->submeshes[i] = (mk_submesh){mk_listed_topology(primitive->topology), first, listed};
        first += listed;
    }
    return true;
}

// N for "PREFIXN"; else -1.
static int64_t set_number(const char *name, const char *prefix)
{
    size_t length = strlen(prefix);
    const char *end = name + strlen(name);
    int64_t number;
    if (strncmp(name, prefix, length) != 0 || mk_parse_integer(name + length, end, &number) != end)
        return -1;
    return number;
}

// One attribute over all the primitives. What they lack, a colour's alpha included, is `filler`.
static float *read_stream(assembly *parts, const char *name, uint32_t least_width, uint32_t width,
                          float filler)
{
    mk_gltf_reader *reader = parts->reader;
    size_t size = (size_t)parts->mesh->vertex_count * width;
    float *values = MK_NEW_RAW(reader->job, parts->pool, float, size);
    for (uint32_t i = 0; values && i < parts->count; i++) {
        const mk_gltf_primitive *primitive = &parts->primitives[i];
        if (primitive->repeats_vertices)
            continue;
        float *out = values + (size_t)primitive->first_vertex * width;
        bool present = mk_gltf_has_attribute(primitive->attributes, name);
        mk_gltf_accessor accessor = {0};
        if (present ? !mk_gltf_open_attribute(reader, primitive, primitive->attributes, name, 0, &accessor)
                    : !mk_gltf_expand(reader, 4.0 * width * primitive->vertex_count))
            return NULL;
        if (accessor.width == 3 && width == 2 &&
            set_number(name, "TEXCOORD_") >= 0) // OBJ's third texture coordinate
            accessor.width = 2;
        if (present && (accessor.width < least_width || accessor.width > width) &&
            !mk_gltf_expect_width(reader, &accessor, name, width))
            return NULL;
        for (size_t k = 0; accessor.width < width && k < (size_t)primitive->vertex_count * width; k++)
            out[k] = filler;
        if (present)
            mk_gltf_copy_floats(&accessor, out, width);
    }
    return values;
}

typedef struct attribute_names {
    uint32_t uv_sets, color_sets, custom_count;
    const char *custom[MAX_CUSTOM];
    uint32_t custom_widths[MAX_CUSTOM];
} attribute_names;

static bool note_custom(mk_gltf_reader *reader, const mk_gltf_primitive *primitive, const char *name,
                        attribute_names *names)
{
    for (uint32_t i = 0; i < names->custom_count; i++)
        if (strcmp(names->custom[i], name) == 0)
            return true;
    mk_gltf_accessor accessor;
    if (!mk_gltf_open_attribute(reader, primitive, primitive->attributes, name, 0, &accessor))
        return false;
    if (accessor.width > 4 || names->custom_count == MAX_CUSTOM) {
        mk_warn(reader->job, "attribute-dropped",
                "attribute '%s' was dropped: a mesh keeps %d custom ones of up to 4 numbers", name,
                MAX_CUSTOM);
        return true;
    }
    names->custom[names->custom_count] = name;
    names->custom_widths[names->custom_count++] = accessor.width;
    return true;
}

static bool note_attribute(mk_gltf_reader *reader, const mk_gltf_primitive *primitive, const char *name,
                           attribute_names *names)
{
    int64_t uv = set_number(name, "TEXCOORD_"), color = set_number(name, "COLOR_");
    if (uv >= MK_GLTF_MAX_SETS || color >= MK_GLTF_MAX_SETS)
        mk_warn(reader->job, "attribute-dropped", "attribute '%s' was dropped: a mesh keeps %d sets", name,
                MK_GLTF_MAX_SETS);
    else if (uv >= 0)
        names->uv_sets = MK_MAX(names->uv_sets, (uint32_t)uv + 1);
    else if (color >= 0)
        names->color_sets = MK_MAX(names->color_sets, (uint32_t)color + 1);
    else if (strcmp(name, "POSITION") != 0 && strcmp(name, "NORMAL") != 0 && strcmp(name, "TANGENT") != 0 &&
             set_number(name, "JOINTS_") < 0 && set_number(name, "WEIGHTS_") < 0)
        return note_custom(reader, primitive, name, names);
    return true;
}

static bool collect_names(assembly *parts, attribute_names *names)
{
    for (uint32_t i = 0; i < parts->count; i++) {
        json_t *attributes = parts->primitives[i].attributes;
        for (void *at = json_object_iter(attributes); at; at = json_object_iter_next(attributes, at)) {
            const char *name = json_object_iter_key(at);
            if (mk_gltf_has_attribute(attributes, name) &&
                !note_attribute(parts->reader, &parts->primitives[i], name, names))
                return false;
        }
    }
    return true;
}

static bool add_attribute(assembly *parts, mk_attribute_kind kind, const char *name, uint32_t width)
{
    bool color = kind == MK_ATTRIBUTE_COLOR;
    mk_attribute attribute = {
        .kind = kind,
        .width = width,
        .name = mk_name_copy(parts->reader->job, parts->pool, kind == MK_ATTRIBUTE_CUSTOM ? name : ""),
        .values = read_stream(parts, name, color ? 3 : width, width, color ? 1 : 0),
    };
    parts->mesh->attributes[parts->mesh->attribute_count++] = attribute;
    return attribute.name && attribute.values;
}

static bool read_attributes(assembly *parts)
{
    attribute_names names = {0};
    if (!collect_names(parts, &names))
        return false;
    parts->mesh->attributes = MK_NEW(parts->reader->job, parts->pool, mk_attribute,
                                     names.uv_sets + names.color_sets + names.custom_count);
    bool ok = parts->mesh->attributes != NULL;
    char name[NAME_SIZE];
    for (uint32_t set = 0; ok && set < names.uv_sets; set++) {
        mk_print(name, sizeof name, "TEXCOORD_%u", set);
        ok = add_attribute(parts, MK_ATTRIBUTE_UV, name, 2);
    }
    for (uint32_t set = 0; ok && set < names.color_sets; set++) {
        mk_print(name, sizeof name, "COLOR_%u", set);
        ok = add_attribute(parts, MK_ATTRIBUTE_COLOR, name, 4);
    }
    for (uint32_t i = 0; ok && i < names.custom_count; i++)
        ok = add_attribute(parts, MK_ATTRIBUTE_CUSTOM, names.custom[i], names.custom_widths[i]);
    return ok;
}

static uint32_t count_weight_sets(const mk_gltf_primitive *primitive)
{
    for (uint32_t sets = 0;; sets++) {
        char name[NAME_SIZE];
        mk_print(name, sizeof name, "JOINTS_%u", sets);
        if (!mk_gltf_has_attribute(primitive->attributes, name))
            return sets;
    }
}

// All the sets of joints, or of weights, side by side.
static float *read_weight_sets(mk_gltf_reader *reader, const mk_gltf_primitive *primitive, const char *prefix,
                               uint32_t sets)
{
    mk_gltf_accessor *accessors = MK_NEW(reader->job, reader->pool, mk_gltf_accessor, sets);
    for (uint32_t set = 0; accessors && set < sets; set++) {
        char name[NAME_SIZE];
        mk_print(name, sizeof name, "%s%u", prefix, set);
        if (!mk_gltf_open_attribute(reader, primitive, primitive->attributes, name, 4, &accessors[set]))
            return NULL;
    }
    size_t size = (size_t)primitive->vertex_count * sets * 4;
    float *values = accessors ? MK_NEW_RAW(reader->job, reader->pool, float, size) : NULL;
    for (size_t set = 0; values && set < sets; set++)
        mk_gltf_copy_floats(&accessors[set], values + set * 4, sets * 4);
    return values;
}

typedef MK_ARRAY(mk_influence) influence_list;

static bool add_influences(assembly *parts, const mk_gltf_primitive *primitive, influence_list *list)
{
    mk_gltf_reader *reader = parts->reader;
    uint32_t sets = count_weight_sets(primitive);
    size_t width = (size_t)sets * 4;
    float *joints = read_weight_sets(reader, primitive, "JOINTS_", sets);
    float *weights = joints ? read_weight_sets(reader, primitive, "WEIGHTS_", sets) : NULL;
    if (!weights || !MK_RESERVE(reader->job, parts->pool, list, width * primitive->vertex_count + 1))
        return false;
    for (uint32_t vertex = 0; vertex < primitive->vertex_count; vertex++) {
        for (size_t i = vertex * width; i < (vertex + 1) * width; i++) {
            if (weights[i] == 0)
                continue;
            if (!(joints[i] >= 0 && joints[i] <= (float)(1 << 24)))
                return mk_bad_input(reader->job, "vertex %u of a primitive has the joint %g", vertex,
                                    joints[i]);
            list->items[list->count++] = (mk_influence){(uint32_t)joints[i], weights[i]};
        }
        parts->mesh->influence_starts[primitive->first_vertex + vertex + 1] = list->count;
    }
    mk_free(reader->pool, joints);
    mk_free(reader->pool, weights);
    return true;
}

static bool read_influences(assembly *parts)
{
    bool weighted = false;
    for (uint32_t i = 0; i < parts->count; i++)
        weighted |= mk_gltf_has_attribute(parts->primitives[i].attributes, "JOINTS_0");
    if (!weighted)
        return true;
    mk_mesh *mesh = parts->mesh;
    influence_list list = {0};
    mesh->influence_starts =
        MK_NEW(parts->reader->job, parts->pool, uint32_t, (size_t)mesh->vertex_count + 1);
    for (uint32_t i = 0; mesh->influence_starts && i < parts->count; i++)
        if (!parts->primitives[i].repeats_vertices && !add_influences(parts, &parts->primitives[i], &list))
            return false;
    mesh->influences = list.items;
    return mesh->influence_starts != NULL;
}

typedef enum shading {
    NO_NORMALS, // glTF ignores tangents that come without them
    NORMALS,
    NORMALS_AND_TANGENTS,
} shading;

static shading shading_of(const json_t *attributes)
{
    if (!mk_gltf_has_attribute(attributes, "NORMAL"))
        return NO_NORMALS;
    return mk_gltf_has_attribute(attributes, "TANGENT") ? NORMALS_AND_TANGENTS : NORMALS;
}

static bool assemble(assembly *parts, const json_t *json, shading kind)
{
    mk_mesh *mesh = parts->mesh;
    if (!lay_out(parts) || !join_primitives(parts))
        return false;
    if (kind >= NORMALS)
        mesh->normals = (mk_vec3 *)read_stream(parts, "NORMAL", 3, 3, 0);
    if (kind == NORMALS_AND_TANGENTS)
        mesh->tangents = (mk_vec4 *)read_stream(parts, "TANGENT", 3, 4, 1);
    return !mk_job_failed(parts->reader->job) && read_attributes(parts) && read_influences(parts) &&
           mk_gltf_read_morphs(parts->reader, json, parts->primitives, parts->count, mesh) &&
           mk_mesh_finish(parts->reader->job, mesh);
}

// Makes a mesh of the primitives of one kind, if there are any.
static bool read_part(assembly parts, const json_t *json, shading kind, mk_gltf_mesh *loaded)
{
    mk_gltf_reader *reader = parts.reader;
    const json_t *primitives = json_object_get(json, "primitives");
    for (size_t i = 0; i < json_array_size(primitives); i++) {
        const json_t *primitive = json_array_get(primitives, i);
        const json_t *attributes = json_object_get(primitive, "attributes");
        if (shading_of(attributes) != kind)
            continue;
        if (!mk_gltf_has_attribute(attributes, "POSITION"))
            mk_warn(reader->job, "mesh-empty", "primitive %zu has no positions and was dropped", i);
        else if (!mk_gltf_open_primitive(reader, primitive, &parts.primitives[parts.count++]))
            return false;
    }
    if (parts.count == 0)
        return true;
    uint32_t *materials = MK_NEW(reader->job, &reader->scene->pool, uint32_t, parts.count);
    parts.mesh = materials ? mk_mesh_begin(reader->job, mk_gltf_text(json, "name", "")) : NULL;
    uint32_t index = mk_scene_push_mesh(reader->job, reader->scene, parts.mesh);
    if (!parts.mesh || index == MK_NONE)
        return false;
    for (uint32_t i = 0; i < parts.count; i++)
        materials[i] = parts.primitives[i].material;
    loaded->parts[loaded->part_count++] = (mk_gltf_part){index, materials};
    parts.pool = &parts.mesh->shared.pool;
    return assemble(&parts, json, kind);
}

static void drop_empty_attributes(mk_gltf_reader *reader, json_t *attributes)
{
    for (void *at = json_object_iter(attributes); at; at = json_object_iter_next(attributes, at)) {
        if (mk_gltf_is_empty_accessor(reader, json_object_iter_value(at))) {
            mk_warn(reader->job, "data-malformed", "'%s' has no elements, and is left out",
                    json_object_iter_key(at));
            json_object_iter_set_new(attributes, at, json_null());
        }
    }
}

// A Draco stream has counts of its own.
static void drop_empty_streams(mk_gltf_reader *reader, const json_t *primitive)
{
    if (!mk_gltf_extension(primitive, "KHR_draco_mesh_compression"))
        drop_empty_attributes(reader, json_object_get(primitive, "attributes"));
    const json_t *targets = json_object_get(primitive, "targets");
    for (size_t i = 0; i < json_array_size(targets); i++)
        drop_empty_attributes(reader, json_array_get(targets, i));
}

const mk_gltf_mesh *mk_gltf_read_mesh(mk_gltf_reader *reader, uint32_t index)
{
    mk_gltf_mesh *mesh = &reader->meshes[index];
    if (mesh->loaded)
        return mesh;
    const json_t *json = mk_gltf_visit(reader, MK_GLTF_MESHES, index);
    size_t count = json_array_size(json_object_get(json, "primitives"));
    for (size_t i = 0; i < count; i++)
        drop_empty_streams(reader, json_array_get(json_object_get(json, "primitives"), i));
    assembly parts = {.reader = reader,
                      .primitives = MK_NEW(reader->job, reader->pool, mk_gltf_primitive, count)};
    mesh->loaded = parts.primitives && read_part(parts, json, NORMALS_AND_TANGENTS, mesh) &&
                   read_part(parts, json, NORMALS, mesh) && read_part(parts, json, NO_NORMALS, mesh);
    mk_free(reader->pool, parts.primitives);
    return mesh->loaded ? mesh : NULL;
}
