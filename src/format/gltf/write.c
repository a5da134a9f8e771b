// Writing .gltf and .glb: nodes, skins and the container. Lowering has left at most one instance on a node.
#include "base/path.h"
#include "base/text.h"
#include "format/gltf/gltf.h"
#include "format/gltf/writer.h"

typedef struct family {
    uint32_t first_child, next_sibling; // MK_NONE ends the list
    uint32_t instance;
    bool shows;  // it or a descendant is not hidden
    bool blinks; // a clip keys its visibility
} family;

// One for each node, and a last one whose children are the roots.
static family *find_families(mk_gltf_writer *writer)
{
    const mk_scene *scene = writer->scene;
    uint32_t count = scene->nodes.count;
    family *families = MK_NEW_RAW(writer->job, writer->pool, family, (size_t)count + 1);
    if (!families)
        return NULL;
    for (size_t i = 0; i <= count; i++)
        families[i] = (family){MK_NONE, MK_NONE, MK_NONE, false, false};
    for (uint32_t i = count; i-- > 0;) {
        family *parent = &families[MK_MIN(scene->nodes.items[i].parent, count)];
        families[i].next_sibling = parent->first_child;
        families[i].shows |= !scene->nodes.items[i].hidden;
        parent->first_child = i;
        parent->shows |= families[i].shows;
    }
    for (uint32_t i = 0; i < scene->instances.count; i++)
        if (writer->instance_meshes[i] != MK_NONE)
            families[scene->instances.items[i].node].instance = i;
    for (uint32_t c = 0; c < scene->clips.count; c++) {
        const mk_clip *clip = scene->clips.items[c];
        for (uint32_t t = 0; t < clip->visibility_tracks.count; t++)
            families[scene->instances.items[clip->visibility_tracks.items[t].instance].node].blinks = true;
    }
    return families;
}

static void put_children(mk_buffer *out, const char *key, const family *families, uint32_t node)
{
    if (families[node].first_child == MK_NONE)
        return;
    mk_gltf_begin(out, key, '[');
    for (uint32_t child = families[node].first_child; child != MK_NONE; child = families[child].next_sibling)
        mk_gltf_put_whole(out, NULL, child);
    mk_gltf_end(out, ']');
}

static void put_transform(mk_buffer *out, const mk_transform *rest)
{
    mk_quat rotation = mk_quat_normalise(rest->rotation);
    if (!mk_equal(rest->translation, mk_v3(0, 0, 0)))
        mk_gltf_put_numbers(out, "translation", &rest->translation, 3);
    if (rotation.x != 0 || rotation.y != 0 || rotation.z != 0)
        mk_gltf_put_numbers(out, "rotation", &rotation, 4);
    if (!mk_equal(rest->scale, mk_v3(1, 1, 1)))
        mk_gltf_put_numbers(out, "scale", &rest->scale, 3);
}

static void put_instance(const mk_gltf_writer *writer, mk_buffer *out, uint32_t index)
{
    const mk_instance *instance = &writer->scene->instances.items[index];
    uint32_t morph_count = mk_instance_mesh(writer->scene, index)->morph_count;
    mk_gltf_put_whole(out, "mesh", writer->instance_meshes[index]);
    if (instance->skin != MK_NONE)
        mk_gltf_put_whole(out, "skin", instance->skin);
    if (instance->morph_weights && morph_count)
        mk_gltf_put_numbers(out, "weights", instance->morph_weights, morph_count);
}

static bool write_nodes(mk_gltf_writer *writer)
{
    const family *families = find_families(writer);
    if (!families)
        return false;
    for (uint32_t i = 0; i < writer->scene->nodes.count; i++) {
        const mk_node *node = &writer->scene->nodes.items[i];
        mk_buffer *out = mk_gltf_begin_item(writer, MK_GLTF_NODES, node->name, NULL);
        put_children(out, "children", families, i);
        put_transform(out, &node->rest);
        if (families[i].instance != MK_NONE)
            put_instance(writer, out, families[i].instance);
        if (!families[i].shows || families[i].blinks) {
            mk_gltf_use_extension(writer, "KHR_node_visibility", false);
            mk_gltf_begin(out, "extensions", '{');
            mk_gltf_put_json(out, "KHR_node_visibility", families[i].shows ? "{}" : "{\"visible\":false}");
            mk_gltf_end(out, '}');
        }
        mk_gltf_end(out, '}');
    }
    mk_buffer *out = mk_gltf_begin_item(writer, MK_GLTF_SCENES, NULL, NULL);
    put_children(out, "nodes", families, writer->scene->nodes.count);
    mk_gltf_end(out, '}');
    return true;
}

static bool write_skins(mk_gltf_writer *writer)
{
    for (uint32_t i = 0; i < writer->scene->skins.count; i++) {
        const mk_skin *skin = &writer->scene->skins.items[i];
        mk_mat4 *matrices = MK_NEW_RAW(writer->job, writer->pool, mk_mat4, skin->joint_count);
        if (!matrices)
            return false;
        mk_buffer *out = mk_gltf_begin_item(writer, MK_GLTF_SKINS, skin->name, NULL);
        mk_gltf_begin(out, "joints", '[');
        for (uint32_t joint = 0; joint < skin->joint_count; joint++) {
            mk_gltf_put_whole(out, NULL, skin->joints[joint]);
            matrices[joint] = mk_affine_to_mat4(&skin->inverse_binds[joint]);
        }
        mk_gltf_end(out, ']');
        mk_gltf_array array = {.values = matrices, .count = skin->joint_count, .width = 16};
        mk_gltf_put_whole(out, "inverseBindMatrices", mk_gltf_add_floats(writer, array));
        mk_gltf_end(out, '}');
    }
    return true;
}

// Beside a .gltf, the binary data is a file of its own.
static bool write_buffer(mk_gltf_writer *writer)
{
    mk_job *job = writer->job;
    mk_buffer_align(&writer->binary, 4, 0);
    if (mk_job_failed(job) || writer->binary.size == 0)
        return !mk_job_failed(job);
    mk_buffer *out = mk_gltf_begin_item(writer, MK_GLTF_BUFFERS, NULL, NULL);
    mk_gltf_put_whole(out, "byteLength", writer->binary.size);
    if (!writer->request->binary) {
        const char *name = mk_path_stem(job, writer->pool, writer->request->name);
        name = name ? mk_format(job, writer->pool, "%s.bin", name) : NULL;
        name = name
                   ? mk_output_put_asset(job, writer->request->output, name, mk_buffer_bytes(&writer->binary))
                   : NULL;
        if (!name)
            return false;
        mk_gltf_put_uri(out, name);
    }
    mk_gltf_end(out, '}');
    return true;
}

static void put_extensions(const mk_gltf_writer *writer, mk_buffer *out, const char *key, bool only_required)
{
    bool begun = false;
    for (uint32_t i = 0; i < writer->extension_count; i++) {
        if (only_required && !writer->extensions[i].required)
            continue;
        if (!begun)
            mk_gltf_begin(out, key, '[');
        begun = true;
        mk_gltf_put_text(out, NULL, writer->extensions[i].name);
    }
    if (begun)
        mk_gltf_end(out, ']');
}

static void join_tables(const mk_gltf_writer *writer, mk_buffer *out)
{
    mk_append_text(out,
                   "{\"asset\":{\"version\":\"2.0\",\"generator\":\"meshkiln " MK_VERSION "\"},\"scene\":0");
    put_extensions(writer, out, "extensionsUsed", false);
    put_extensions(writer, out, "extensionsRequired", true);
    for (int table = 0; table < MK_GLTF_TABLES; table++) {
        if (writer->counts[table] == 0) // glTF allows no empty array
            continue;
        mk_appendf(out, ",\n\"%s\":[", mk_gltf_table_key(table));
        mk_append(out, writer->tables[table].data, writer->tables[table].size);
        mk_gltf_end(out, ']');
    }
    mk_append_text(out, "}\n");
    mk_buffer_align(out, 4, ' ');
}

static bool write_glb(mk_gltf_writer *writer, mk_bytes json)
{
    mk_job *job = writer->job;
    size_t binary_size = writer->binary.size, size = 20 + json.size + (binary_size ? 8 + binary_size : 0);
    if (size > UINT32_MAX)
        return mk_fail(job, MK_ERROR_LIMIT, "a GLB cannot exceed 4 GB; write a .gltf instead");
    const uint32_t header[] = {MK_GLB_MAGIC, 2, (uint32_t)size, (uint32_t)json.size, MK_GLB_JSON};
    const uint32_t binary_header[] = {(uint32_t)binary_size, MK_GLB_BIN};
    const mk_bytes pieces[] = {{header, sizeof header},
                               json,
                               {binary_header, sizeof binary_header},
                               mk_buffer_bytes(&writer->binary)};
    mk_stream *stream = mk_output_open(job, writer->request->output, writer->request->name);
    for (size_t i = 0, offset = 0; stream && i < MK_COUNT(pieces) && offset < size;
         offset += pieces[i++].size)
        if (!mk_stream_write(job, stream, offset, pieces[i]))
            return false;
    return stream && mk_stream_close(job, stream);
}

static bool write_document(mk_gltf_writer *writer)
{
    if (!mk_gltf_write_materials(writer) || !mk_gltf_write_meshes(writer) || !write_nodes(writer) ||
        !write_skins(writer) || !mk_gltf_write_clips(writer) || !write_buffer(writer) ||
        mk_job_failed(writer->job))
        return false;
    if (writer->replaced_nan)
        mk_warn(writer->job, "value-changed", "values that are not finite numbers were written as 0");
    mk_buffer json = mk_buffer_make(writer->job, writer->pool);
    join_tables(writer, &json);
    if (json.failed)
        return false;
    const mk_write_request *request = writer->request;
    return request->binary
               ? write_glb(writer, mk_buffer_bytes(&json))
               : mk_output_put(writer->job, request->output, request->name, mk_buffer_bytes(&json));
}

bool mk_write_gltf(mk_job *job, const mk_write_request *request, const mk_scene *scene)
{
    mk_pool pool = mk_pool_make(job);
    mk_gltf_writer writer = {.job = job, .pool = &pool, .request = request, .scene = scene};
    writer.binary = mk_buffer_make(job, &pool);
    for (int table = 0; table < MK_GLTF_TABLES; table++)
        writer.tables[table] = mk_buffer_make(job, &pool);
    bool ok = write_document(&writer);
    mk_pool_free(&pool);
    return ok;
}
