// Meshes. glTF ties materials to a mesh and a scene ties them to an instance, so one of ours can become
// several of the file's, which share their accessors.
#include "base/hash.h"
#include "base/number.h"
#include "base/text.h"
#include "format/gltf/writer.h"

#include <stdlib.h>
#include <string.h>

enum {
    NAME_SIZE = 32
};

// A submesh's arrays, as JSON members that any number of primitives can repeat.
typedef struct geometry {
    const char *attributes;
    const char *weights; // for a skinned instance only
    const char *rest;    // NULL if the submesh is empty
} geometry;

typedef struct mesh_record {
    uint32_t uv_sets; // that its materials read
    bool skinned;     // by some instance
    bool draws;
    geometry *submeshes; // NULL until it is written
} mesh_record;

static void put_stream(mk_gltf_writer *writer, mk_buffer *out, const char *name, const mk_mesh *mesh,
                       const void *values, uint32_t width)
{
    mk_gltf_array array = {values, mesh->vertex_count, width, MK_GLTF_VERTICES, values == mesh->positions};
    mk_gltf_put_whole(out, name, mk_gltf_add_floats(writer, array));
}

static void put_tangents(mk_gltf_writer *writer, mk_buffer *out, const mk_mesh *mesh)
{
    mk_vec4 *unit = MK_NEW_RAW(writer->job, writer->pool, mk_vec4, mesh->vertex_count);
    if (!unit)
        return;
    for (uint32_t i = 0; i < mesh->vertex_count; i++) {
        mk_vec3 along = mk_normalise_or(mk_xyz(mesh->tangents[i]), mk_v3(1, 0, 0));
        unit[i] = (mk_vec4){along.x, along.y, along.z, mesh->tangents[i].w < 0 ? -1.0f : 1.0f};
    }
    put_stream(writer, out, "TANGENT", mesh, unit, 4);
    mk_free(writer->pool, unit);
}

static void put_colors(mk_gltf_writer *writer, mk_buffer *out, const char *name, const mk_mesh *mesh,
                       const float *values)
{
    size_t count = (size_t)mesh->vertex_count * 4;
    float *clamped = MK_NEW_RAW(writer->job, writer->pool, float, count);
    if (!clamped)
        return;
    bool changed = false;
    for (size_t i = 0; i < count; i++) {
        clamped[i] = mesh->is_pose ? values[i] : values[i] > 0 ? MK_MIN(values[i], 1.0f) : 0;
        changed |= fabsf(clamped[i] - values[i]) > 1e-3f;
    }
    if (changed)
        mk_warn(writer->job, "value-changed",
                "the colours of mesh '%s' were clamped to glTF's range of 0 to 1", mesh->name);
    put_stream(writer, out, name, mesh, clamped, 4);
    mk_free(writer->pool, clamped);
}

static const char *bare_name(const mk_attribute *attribute)
{
    return attribute->name ? attribute->name + (attribute->name[0] == '_') : "";
}

// glTF wants an underscore before a custom attribute's name, and no name twice.
static const char *custom_name(mk_gltf_writer *writer, const mk_mesh *mesh, uint32_t index)
{
    const char *name = bare_name(&mesh->attributes[index]);
    for (uint32_t i = 0; i < index; i++)
        if (mesh->attributes[i].kind == MK_ATTRIBUTE_CUSTOM &&
            strcmp(bare_name(&mesh->attributes[i]), name) == 0)
            return mk_format(writer->job, writer->pool, "_%s.%u", name, index);
    return mk_format(writer->job, writer->pool, "_%s", name);
}

static void put_attributes(mk_gltf_writer *writer, mk_buffer *out, const mk_mesh *mesh, uint32_t uv_sets)
{
    put_stream(writer, out, "POSITION", mesh, mesh->positions, 3);
    if (mesh->normals)
        put_stream(writer, out, "NORMAL", mesh, mesh->normals, 3);
    if (mesh->normals && mesh->tangents)
        put_tangents(writer, out, mesh);
    char name[NAME_SIZE];
    // A material may not read a UV set that is absent, so zeros stand in for one.
    for (uint32_t set = 0; set < MK_MAX(uv_sets, mk_mesh_attribute_sets(mesh, MK_ATTRIBUTE_UV)); set++) {
        const mk_attribute *uvs = mk_mesh_attribute(mesh, MK_ATTRIBUTE_UV, set);
        mk_print(name, sizeof name, "TEXCOORD_%u", set);
        put_stream(writer, out, name, mesh, uvs ? uvs->values : NULL, 2);
    }
    for (uint32_t i = 0, color_sets = 0; i < mesh->attribute_count; i++) {
        const mk_attribute *attribute = &mesh->attributes[i];
        if (attribute->kind == MK_ATTRIBUTE_COLOR) {
            mk_print(name, sizeof name, "COLOR_%u", color_sets++);
            put_colors(writer, out, name, mesh, attribute->values);
        } else if (attribute->kind == MK_ATTRIBUTE_CUSTOM) {
            put_stream(writer, out, custom_name(writer, mesh, i), mesh, attribute->values, attribute->width);
        }
    }
}

// Four of a vertex's influences. The heaviest absorbs the rounding, so that the floats sum to 1.
static void take_four(const mk_mesh *mesh, uint32_t vertex, uint32_t set, uint32_t *joints, float *weights)
{
    const mk_influence *influences = mesh->influences + mesh->influence_starts[vertex];
    uint32_t count = mesh->influence_starts[vertex + 1] - mesh->influence_starts[vertex];
    for (uint32_t i = 0, at = set * 4; i < 4; i++, at++) {
        joints[i] = at < count ? influences[at].joint : 0;
        weights[i] = at < count ? influences[at].weight : 0;
    }
    if (set > 0)
        return;
    double others = 0;
    for (uint32_t i = 1; i < count; i++)
        others += influences[i].weight;
    weights[0] = (float)(1 - others);
}

static void put_weights(mk_gltf_writer *writer, mk_buffer *out, const mk_mesh *mesh, uint32_t sets)
{
    uint32_t *joints = MK_NEW_RAW(writer->job, writer->pool, uint32_t, (size_t)mesh->vertex_count * 4);
    float *weights = MK_NEW_RAW(writer->job, writer->pool, float, (size_t)mesh->vertex_count * 4);
    for (uint32_t set = 0; joints && weights && set < sets && !mk_job_failed(writer->job); set++) {
        for (size_t vertex = 0; vertex < mesh->vertex_count; vertex++)
            take_four(mesh, (uint32_t)vertex, set, joints + vertex * 4, weights + vertex * 4);
        char name[NAME_SIZE];
        mk_gltf_array array = {joints, mesh->vertex_count, 4, MK_GLTF_VERTICES, false};
        mk_print(name, sizeof name, "JOINTS_%u", set);
        mk_gltf_put_whole(out, name, mk_gltf_add_integers(writer, array, UINT16_MAX));
        mk_print(name, sizeof name, "WEIGHTS_%u", set);
        put_stream(writer, out, name, mesh, weights, 4);
    }
    mk_free(writer->pool, joints);
    mk_free(writer->pool, weights);
}

// Importers expect every target of a mesh to have the same streams.
static void put_targets(mk_gltf_writer *writer, mk_buffer *out, const mk_mesh *mesh)
{
    static const mk_shape empty = {0};
    bool normals = false, tangents = false;
    for (uint32_t i = 0; i < mesh->morph_count; i++) {
        const mk_shape *shape = mesh->morphs[i].shape_count ? mesh->morphs[i].shapes : &empty;
        normals |= mesh->normals && shape->normals;
        tangents |= mesh->normals && mesh->tangents && shape->tangents;
    }
    uint32_t total = mesh->vertex_count;
    mk_gltf_begin(out, "targets", '[');
    for (uint32_t i = 0; i < mesh->morph_count; i++) {
        const mk_shape *shape = mesh->morphs[i].shape_count ? mesh->morphs[i].shapes : &empty;
        mk_gltf_begin(out, NULL, '{');
        mk_gltf_put_whole(out, "POSITION", mk_gltf_add_offsets(writer, shape, shape->positions, total));
        if (normals)
            mk_gltf_put_whole(out, "NORMAL", mk_gltf_add_offsets(writer, shape, shape->normals, total));
        if (tangents)
            mk_gltf_put_whole(out, "TANGENT", mk_gltf_add_offsets(writer, shape, shape->tangents, total));
        mk_gltf_end(out, '}');
    }
    mk_gltf_end(out, ']');
}

// `vertices` is the mesh, or the part of it that the indices count in.
static geometry write_geometry(mk_gltf_writer *writer, const mesh_record *record, const mk_mesh *vertices,
                               const uint32_t *indices, mk_submesh submesh, uint32_t weight_sets)
{
    mk_buffer attributes = mk_buffer_make(writer->job, writer->pool), weights = attributes, rest = attributes;
    put_attributes(writer, &attributes, vertices, record->uv_sets);
    if (record->skinned)
        put_weights(writer, &weights, vertices, weight_sets);
    // The count stands for the largest index because 65535 itself would restart the primitive.
    mk_gltf_array array = {indices, submesh.count, 1, MK_GLTF_INDICES, false};
    mk_gltf_put_whole(&rest, "indices", mk_gltf_add_integers(writer, array, vertices->vertex_count));
    if (submesh.topology != MK_TRIANGLES)
        mk_gltf_put_whole(&rest, "mode", submesh.topology == MK_LINES);
    if (vertices->morph_count)
        put_targets(writer, &rest, vertices);
    return (geometry){attributes.data, weights.data, rest.data};
}

static int compare_indices(const void *a, const void *b)
{
    uint32_t left = *(const uint32_t *)a, right = *(const uint32_t *)b;
    return (left > right) - (left < right);
}

// Importers copy a primitive's whole arrays, so each gets only the vertices that it uses, in their order.
// `places` has a zero for each of the mesh's vertices, and is left that way.
static mk_mesh *extract(mk_job *job, const mk_mesh *mesh, mk_submesh submesh, uint32_t *places)
{
    mk_pool scratch = mk_pool_make(job);
    const uint32_t *indices = mesh->indices + submesh.first;
    uint32_t *used = MK_NEW_RAW(job, &scratch, uint32_t, submesh.count), count = 0;
    if (!used)
        return NULL;
    bool ascending = true;
    for (uint32_t i = 0; i < submesh.count; i++) {
        if (places[indices[i]])
            continue;
        places[indices[i]] = 1;
        ascending &= count == 0 || used[count - 1] < indices[i];
        used[count++] = indices[i];
    }
    if (!ascending)
        qsort(used, count, sizeof *used, compare_indices);
    for (uint32_t i = 0; i < count; i++)
        places[used[i]] = i;
    mk_mesh *part = mk_mesh_gather(job, mesh, used, count);
    if (part)
        part->indices = MK_NEW_RAW(job, &part->shared.pool, uint32_t, submesh.count);
    for (uint32_t i = 0; part && part->indices && i < submesh.count; i++)
        part->indices[i] = places[indices[i]];
    for (uint32_t i = 0; i < count; i++)
        places[used[i]] = 0;
    mk_pool_free(&scratch);
    return part;
}

static bool write_submeshes(mk_gltf_writer *writer, const mk_mesh *mesh, mesh_record *record)
{
    mk_job *job = writer->job;
    if (record->skinned && mesh->joint_count > UINT16_MAX + 1)
        return mk_fail(job, MK_ERROR_UNSUPPORTED, "mesh '%s' uses more joints than glTF's 65536", mesh->name);
    bool whole = mesh->submesh_count == 1;
    uint32_t *places = MK_NEW(job, writer->pool, uint32_t, whole ? 0 : mesh->vertex_count);
    record->submeshes = MK_NEW(job, writer->pool, geometry, mesh->submesh_count);
    if (!places || !record->submeshes)
        return false;
    uint32_t weight_sets = (mesh->max_influences + 3) / 4;
    for (uint32_t i = 0; i < mesh->submesh_count && mk_progress(job, "writing", 0); i++) {
        mk_submesh submesh = mesh->submeshes[i];
        if (submesh.count == 0)
            continue;
        record->draws = true;
        mk_mesh *part = whole ? NULL : extract(job, mesh, submesh, places);
        if (!mk_job_failed(job))
            record->submeshes[i] =
                write_geometry(writer, record, part ? part : mesh,
                               part ? part->indices : mesh->indices + submesh.first, submesh, weight_sets);
        mk_mesh_release(part);
    }
    mk_free(writer->pool, places);
    return !mk_job_failed(job);
}

static void put_morph_defaults(mk_buffer *out, const mk_mesh *mesh)
{
    mk_gltf_begin(out, "weights", '[');
    for (uint32_t i = 0; i < mesh->morph_count; i++)
        mk_gltf_put_number(out, NULL, mesh->morphs[i].weight);
    mk_gltf_end(out, ']');
    mk_gltf_begin(out, "extras", '{');
    mk_gltf_begin(out, "targetNames", '[');
    for (uint32_t i = 0; i < mesh->morph_count; i++) {
        // Importers key targets by name, so blank ones would collide.
        const char *name = mesh->morphs[i].name;
        char numbered[NAME_SIZE];
        mk_print(numbered, sizeof numbered, "morph_%u", i);
        mk_gltf_put_text(out, NULL, name && *name ? name : numbered);
    }
    mk_append_text(out, "]}");
}

static uint32_t write_mesh(mk_gltf_writer *writer, const mk_instance *instance, const mesh_record *record)
{
    const mk_mesh *mesh = writer->scene->meshes.items[instance->mesh];
    uint32_t index;
    mk_buffer *out = mk_gltf_begin_item(writer, MK_GLTF_MESHES, mesh->name, &index);
    mk_gltf_begin(out, "primitives", '[');
    for (uint32_t i = 0; i < mesh->submesh_count; i++) {
        const geometry *submesh = &record->submeshes[i];
        if (!submesh->rest)
            continue;
        mk_gltf_begin(out, NULL, '{');
        mk_gltf_begin(out, "attributes", '{');
        mk_gltf_put_json(out, NULL, submesh->attributes);
        if (instance->skin != MK_NONE)
            mk_gltf_put_json(out, NULL, submesh->weights);
        mk_gltf_end(out, '}');
        mk_gltf_put_json(out, NULL, submesh->rest);
        if (mk_instance_material(instance, i) != MK_NONE)
            mk_gltf_put_whole(out, "material", mk_instance_material(instance, i));
        mk_gltf_end(out, '}');
    }
    mk_gltf_end(out, ']');
    if (mesh->morph_count)
        put_morph_defaults(out, mesh);
    mk_gltf_end(out, '}');
    return index;
}

// What decides whether two instances can name one of the file's meshes.
typedef struct look {
    uint64_t materials; // a hash
    uint32_t mesh;
    uint32_t skinned;
} look;

static look survey_instance(const mk_gltf_writer *writer, const mk_instance *instance, mesh_record *record)
{
    look seen = {0, instance->mesh, instance->skin != MK_NONE};
    record->skinned |= seen.skinned;
    for (uint32_t i = 0; i < writer->scene->meshes.items[instance->mesh]->submesh_count; i++) {
        uint32_t material = mk_instance_material(instance, i);
        seen.materials = mk_hash(seen.materials, &material, sizeof material);
        if (material != MK_NONE)
            record->uv_sets = MK_MAX(record->uv_sets, writer->uv_sets_needed[material]);
    }
    return seen;
}

bool mk_gltf_write_meshes(mk_gltf_writer *writer)
{
    mk_job *job = writer->job;
    const mk_scene *scene = writer->scene;
    uint32_t count = scene->instances.count;
    mesh_record *records = MK_NEW(job, writer->pool, mesh_record, scene->meshes.count);
    look *looks = MK_NEW(job, writer->pool, look, count);
    writer->instance_meshes = MK_NEW(job, writer->pool, uint32_t, count);
    if (!records || !looks || !writer->instance_meshes)
        return false;
    for (uint32_t i = 0; i < count; i++)
        looks[i] =
            survey_instance(writer, &scene->instances.items[i], &records[scene->instances.items[i].mesh]);
    const uint32_t *first_alike = mk_first_equal(job, writer->pool, looks, count, sizeof *looks);
    for (uint32_t i = 0; first_alike && i < count; i++) {
        const mk_instance *instance = &scene->instances.items[i];
        mesh_record *record = &records[instance->mesh];
        if (!record->submeshes && !write_submeshes(writer, mk_instance_mesh(scene, i), record))
            return false;
        writer->instance_meshes[i] = !record->draws        ? MK_NONE
                                     : first_alike[i] == i ? write_mesh(writer, instance, record)
                                                           : writer->instance_meshes[first_alike[i]];
    }
    return !mk_job_failed(job);
}
