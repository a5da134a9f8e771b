// Morph targets: dense and per primitive in the file, sparse and per mesh in the scene.
#include "base/text.h"
#include "format/gltf/primitive.h"

#include <string.h>

enum {
    STREAMS = 3
};

static const char *const stream_names[STREAMS] = {"POSITION", "NORMAL", "TANGENT"};

typedef struct morph_reader {
    mk_gltf_reader *reader;
    const mk_gltf_primitive *primitives;
    uint32_t count;
    mk_mesh *mesh;
    mk_vec3 *offsets[STREAMS]; // scratch, for each vertex; NULL if the mesh lacks the stream
    uint32_t *moved;           // scratch
    bool dropped_streams;
} morph_reader;

// Fills in the scratch offsets of one stream, and says whether any primitive has it.
static bool read_offsets(morph_reader *morphs, uint32_t morph, int stream, bool *present)
{
    *present = false;
    for (uint32_t i = 0; morphs->offsets[stream] && i < morphs->count; i++) {
        const mk_gltf_primitive *primitive = &morphs->primitives[i];
        const json_t *target = json_array_get(json_object_get(primitive->json, "targets"), morph);
        mk_vec3 *out = morphs->offsets[stream] + primitive->first_vertex;
        mk_gltf_accessor accessor;
        morphs->dropped_streams |=
            json_object_get(target, "TEXCOORD_0") || json_object_get(target, "COLOR_0");
        if (primitive->repeats_vertices)
            continue;
        if (!mk_gltf_has_attribute(target, stream_names[stream])) {
            memset(out, 0, primitive->vertex_count * sizeof *out);
            continue;
        }
        if (!mk_gltf_open_attribute(morphs->reader, primitive, target, stream_names[stream], 3, &accessor))
            return false;
        mk_gltf_copy_floats(&accessor, out, 3);
        *present = true;
    }
    return true;
}

static const mk_vec3 *keep_moved(morph_reader *morphs, int stream, uint32_t count)
{
    mk_vec3 *kept = MK_NEW_RAW(morphs->reader->job, &morphs->mesh->shared.pool, mk_vec3, count);
    for (uint32_t i = 0; kept && i < count; i++)
        kept[i] = morphs->offsets[stream][morphs->moved[i]];
    return kept;
}

static bool read_shape(morph_reader *morphs, uint32_t morph, mk_shape *shape)
{
    mk_job *job = morphs->reader->job;
    bool present[STREAMS];
    for (int stream = 0; stream < STREAMS; stream++)
        if (!read_offsets(morphs, morph, stream, &present[stream]))
            return false;
    uint32_t count = 0;
    for (uint32_t vertex = 0; vertex < morphs->mesh->vertex_count; vertex++) {
        bool moves = false;
        for (int stream = 0; stream < STREAMS; stream++)
            moves |= present[stream] && !mk_equal(morphs->offsets[stream][vertex], mk_v3(0, 0, 0));
        if (moves)
            morphs->moved[count++] = vertex;
    }
    *shape = (mk_shape){
        .at_weight = 1,
        .count = count,
        .vertices = MK_COPY(job, &morphs->mesh->shared.pool, uint32_t, morphs->moved, count),
        .positions = keep_moved(morphs, 0, count),
        .normals = present[1] ? keep_moved(morphs, 1, count) : NULL,
        .tangents = present[2] ? keep_moved(morphs, 2, count) : NULL,
    };
    return !mk_job_failed(job);
}

// glTF has no names for targets. By custom they are in the mesh's extras or, in VRM, the first primitive's.
static const json_t *find_names(const json_t *mesh)
{
    const json_t *first = json_array_get(json_object_get(mesh, "primitives"), 0);
    const json_t *names = json_object_get(json_object_get(mesh, "extras"), "targetNames");
    return names ? names : json_object_get(json_object_get(first, "extras"), "targetNames");
}

static bool read_all(morph_reader *morphs, const json_t *json, uint32_t count)
{
    mk_job *job = morphs->reader->job;
    mk_mesh *mesh = morphs->mesh;
    mk_shape *shapes = MK_NEW(job, &mesh->shared.pool, mk_shape, count);
    mesh->morphs = MK_NEW(job, &mesh->shared.pool, mk_morph, count);
    if (!shapes || !mesh->morphs)
        return false;
    mesh->morph_count = count;
    const json_t *names = find_names(json), *weights = json_object_get(json, "weights");
    for (uint32_t i = 0; i < count; i++) {
        mesh->morphs[i] = (mk_morph){
            .name = mk_name_copy(job, &mesh->shared.pool, json_string_value(json_array_get(names, i))),
            .weight = (float)json_number_value(json_array_get(weights, i)),
            .shapes = &shapes[i],
            .shape_count = 1,
        };
        if (!read_shape(morphs, i, &shapes[i]))
            return false;
    }
    if (morphs->dropped_streams)
        mk_warn(job, "morph-dropped",
                "its morph targets change UVs or colours; only positions, normals and tangents are kept");
    return true;
}

bool mk_gltf_read_morphs(mk_gltf_reader *reader, const json_t *json, const mk_gltf_primitive *primitives,
                         uint32_t count, mk_mesh *mesh)
{
    size_t morph_count = 0;
    for (uint32_t i = 0; i < count; i++)
        morph_count = MK_MAX(morph_count, json_array_size(json_object_get(primitives[i].json, "targets")));
    if (morph_count == 0)
        return true;
    // Even an empty target costs a pass over the vertices and the primitives.
    if (!mk_gltf_expand(reader, (double)morph_count * (mesh->vertex_count + 64.0 * count)))
        return false;
    mk_job *job = reader->job;
    mk_pool scratch = mk_pool_make(job);
    morph_reader morphs = {.reader = reader, .primitives = primitives, .count = count, .mesh = mesh};
    const bool has_stream[STREAMS] = {true, mesh->normals != NULL, mesh->tangents != NULL};
    morphs.moved = MK_NEW_RAW(job, &scratch, uint32_t, mesh->vertex_count);
    for (int stream = 0; stream < STREAMS; stream++)
        if (has_stream[stream])
            morphs.offsets[stream] = MK_NEW_RAW(job, &scratch, mk_vec3, mesh->vertex_count);
    bool ok = morphs.moved && morphs.offsets[0] && !mk_job_failed(job) &&
              read_all(&morphs, json, (uint32_t)morph_count);
    mk_pool_free(&scratch);
    return ok;
}
