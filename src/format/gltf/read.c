// Reading .gltf, .glb, .vrm and .vrma.
#include "format/gltf/gltf.h"
#include "format/gltf/reader.h"

#include <string.h>

static const char *const read_extensions[] = {
    "EXT_mesh_gpu_instancing",
    "EXT_meshopt_compression",
    "EXT_texture_avif",
    "EXT_texture_webp",
    "KHR_animation_pointer",
    "KHR_draco_mesh_compression",
    "KHR_materials_emissive_strength",
    "KHR_materials_pbrSpecularGlossiness",
    "KHR_materials_transmission",
    "KHR_materials_unlit",
    "KHR_mesh_quantization",
    "KHR_meshopt_compression",
    "KHR_node_visibility",
    "KHR_texture_basisu",
    "KHR_texture_transform",
    "VRMC_vrm_animation",
    NULL,
};

// These are known to move no vertex, so a file is usable even if it says that it requires them.
static const char *const shading_extensions[] = {
    "KHR_lights_punctual",       "KHR_materials_anisotropy",
    "KHR_materials_clearcoat",   "KHR_materials_diffuse_transmission",
    "KHR_materials_dispersion",  "KHR_materials_ior",
    "KHR_materials_iridescence", "KHR_materials_sheen",
    "KHR_materials_specular",    "KHR_materials_variants",
    "KHR_materials_volume",      NULL,
};

static const char *const avatar_extensions[] = {"VRM", "VRMC_vrm", NULL};

static bool is_among(const char *name, const char *const *names)
{
    while (*names && strcmp(name, *names) != 0)
        names++;
    return *names != NULL;
}

static bool check_extensions(mk_gltf_reader *reader)
{
    const json_t *required = json_object_get(reader->root, "extensionsRequired");
    for (size_t i = 0; i < json_array_size(required); i++) {
        const char *name = json_string_value(json_array_get(required, i));
        if (name && !is_among(name, read_extensions) && !is_among(name, shading_extensions))
            return mk_fail(
                reader->job, MK_ERROR_UNSUPPORTED,
                "the file requires the extension %s, which meshkiln does not read; export without it", name);
    }
    const json_t *used = json_object_get(reader->root, "extensionsUsed");
    mk_buffer ignored = mk_buffer_make(reader->job, reader->pool);
    for (size_t i = 0; i < json_array_size(used); i++) {
        const char *name = json_string_value(json_array_get(used, i));
        if (name && !is_among(name, read_extensions))
            mk_appendf(&ignored, "%s%s%s", ignored.size ? ", " : "", name,
                       is_among(name, avatar_extensions) ? " (but for its humanoid bones)" : "");
    }
    if (json_array_size(json_object_get(reader->root, "cameras")))
        mk_appendf(&ignored, "%scameras", ignored.size ? ", " : "");
    if (ignored.size && !ignored.failed)
        mk_warn(reader->job, "content-unknown", "not read: %s", ignored.data);
    return !ignored.failed;
}

static bool check_version(mk_gltf_reader *reader)
{
    const json_t *asset = json_object_get(reader->root, "asset");
    if (!json_is_object(asset))
        return mk_bad_input(reader->job, "this is not a glTF file: it has no 'asset'");
    const char *version = mk_gltf_text(asset, "version", "2.0");
    if (version[0] == '2' && (version[1] == '.' || version[1] == 0)) {
        version = mk_gltf_text(asset, "minVersion", "2.0");
        if (strcmp(version, "2.0") == 0)
            return true;
    }
    return mk_fail(reader->job, MK_ERROR_UNSUPPORTED, "this is glTF %s; export it again as glTF 2.0",
                   version);
}

static bool read_document(mk_gltf_reader *reader)
{
    mk_job *job = reader->job;
    if (!check_version(reader) || !check_extensions(reader) || !mk_gltf_find_tables(reader))
        return false;
    reader->buffers = MK_NEW(job, reader->pool, mk_bytes, mk_gltf_count(reader, MK_GLTF_BUFFERS));
    reader->views = MK_NEW(job, reader->pool, mk_bytes, mk_gltf_count(reader, MK_GLTF_VIEWS));
    reader->meshes = MK_NEW(job, reader->pool, mk_gltf_mesh, mk_gltf_count(reader, MK_GLTF_MESHES));
    reader->nodes = MK_NEW(job, reader->pool, mk_gltf_node, mk_gltf_count(reader, MK_GLTF_NODES));
    return !mk_job_failed(job) && mk_gltf_read_materials(reader) && mk_gltf_read_nodes(reader) &&
           mk_gltf_read_humanoid(reader) && mk_gltf_read_clips(reader);
}

bool mk_read_gltf(mk_job *job, const mk_read_request *request, mk_scene *scene)
{
    mk_pool pool = mk_pool_make(job);
    mk_gltf_reader reader = {.job = job, .pool = &pool, .request = request, .scene = scene};
    bool ok = mk_gltf_open(&reader) && read_document(&reader);
    mk_at(job, NULL, 0);
    json_decref(reader.root);
    mk_pool_free(&pool);
    return ok && !mk_job_failed(job);
}
