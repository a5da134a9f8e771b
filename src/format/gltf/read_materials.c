// Materials, with the textures, samplers and images that they use.
#include "format/gltf/reader.h"

#include "format/maps.h"

#include <string.h>

typedef struct material_reader {
    mk_gltf_reader *reader;
    uint32_t *images; // for each of the file's, one more than its index in the scene; 0 until it is loaded
} material_reader;

static uint32_t load_image(mk_gltf_reader *reader, uint32_t index)
{
    const json_t *json = mk_gltf_visit(reader, MK_GLTF_IMAGES, index);
    const char *uri = mk_gltf_text(json, "uri", "");
    uint32_t view = mk_gltf_index(reader, json, "bufferView", MK_GLTF_VIEWS);
    mk_bytes file = {0};
    if (view != MK_NONE) {
        if (!mk_gltf_view(reader, view, &file) || !mk_gltf_expand(reader, (double)file.size))
            return MK_NONE;
    } else if (mk_gltf_is_data_uri(uri)) {
        if (!mk_gltf_decode_data_uri(reader, uri, &file))
            return MK_NONE;
    } else if (*uri) {
        const char *path = mk_gltf_uri_path(reader, uri);
        return path ? mk_load_image(reader->job, reader->request, reader->scene, path) : MK_NONE;
    } else {
        mk_warn(reader->job, "data-malformed", "the image has neither a URI nor a buffer view");
    }
    const char *name = mk_gltf_text(json, "name", "");
    for (const char *at = name; *at; at++)
        if (*at == '/' || *at == '\\')
            name = at + 1;
    return mk_scene_push_image(reader->job, reader->scene, name, file);
}

// The plain source is a PNG or JPEG, which more programs read than the extensions' formats.
static uint32_t find_source(mk_gltf_reader *reader, const json_t *texture)
{
    static const char *const extensions[] = {"EXT_texture_webp", "EXT_texture_avif", "KHR_texture_basisu"};
    uint32_t source = mk_gltf_index(reader, texture, "source", MK_GLTF_IMAGES);
    for (size_t i = 0; source == MK_NONE && i < MK_COUNT(extensions); i++)
        source = mk_gltf_index(reader, mk_gltf_extension(texture, extensions[i]), "source", MK_GLTF_IMAGES);
    return source;
}

static mk_wrap read_wrap(mk_gltf_reader *reader, const json_t *sampler, const char *key)
{
    uint32_t wrap = mk_gltf_whole(reader, sampler, key, MK_GLTF_REPEAT);
    return wrap == MK_GLTF_CLAMP ? MK_WRAP_CLAMP : wrap == MK_GLTF_MIRROR ? MK_WRAP_MIRROR : MK_WRAP_REPEAT;
}

static void read_texture(material_reader *materials, uint32_t material, const json_t *info,
                         mk_texture *texture)
{
    mk_gltf_reader *reader = materials->reader;
    uint32_t index = mk_gltf_index(reader, info, "index", MK_GLTF_TEXTURES);
    if (index == MK_NONE)
        return;
    const json_t *transform = mk_gltf_extension(info, "KHR_texture_transform");
    texture->uv_set =
        mk_gltf_whole(reader, transform, "texCoord", mk_gltf_whole(reader, info, "texCoord", 0));
    texture->strength = mk_gltf_number(reader, info, "scale", mk_gltf_number(reader, info, "strength", 1));
    texture->rotation = mk_gltf_number(reader, transform, "rotation", 0);
    mk_gltf_numbers(reader, transform, "offset", &texture->offset, 2);
    mk_gltf_numbers(reader, transform, "scale", &texture->scale, 2);

    const json_t *json = mk_gltf_visit(reader, MK_GLTF_TEXTURES, index);
    uint32_t source = find_source(reader, json);
    uint32_t sampler_index = mk_gltf_index(reader, json, "sampler", MK_GLTF_SAMPLERS);
    if (sampler_index != MK_NONE) {
        const json_t *sampler = mk_gltf_visit(reader, MK_GLTF_SAMPLERS, sampler_index);
        texture->wrap_u = read_wrap(reader, sampler, "wrapS");
        texture->wrap_v = read_wrap(reader, sampler, "wrapT");
        texture->nearest = mk_gltf_whole(reader, sampler, "magFilter", 0) == MK_GLTF_NEAREST;
    }
    if (source != MK_NONE && !mk_job_failed(reader->job)) {
        if (!materials->images[source])
            materials->images[source] = load_image(reader, source) + 1;
        texture->image = materials->images[source] - 1;
    }
    mk_gltf_visit(reader, MK_GLTF_MATERIALS, material);
}

static void read_factors(mk_gltf_reader *reader, const json_t *json, mk_material *material)
{
    const json_t *pbr = json_object_get(json, "pbrMetallicRoughness");
    mk_gltf_numbers(reader, pbr, "baseColorFactor", &material->base_color, 4);
    material->metallic = mk_gltf_number(reader, pbr, "metallicFactor", 1);
    material->roughness = mk_gltf_number(reader, pbr, "roughnessFactor", 1);

    const json_t *strength = mk_gltf_extension(json, "KHR_materials_emissive_strength");
    mk_gltf_numbers(reader, json, "emissiveFactor", &material->emissive, 3);
    material->emissive =
        mk_scale(material->emissive, mk_gltf_number(reader, strength, "emissiveStrength", 1));

    const char *alpha = mk_gltf_text(json, "alphaMode", "");
    material->alpha_mode = strcmp(alpha, "MASK") == 0    ? MK_ALPHA_MASK
                           : strcmp(alpha, "BLEND") == 0 ? MK_ALPHA_BLEND
                                                         : MK_ALPHA_OPAQUE;
    material->alpha_cutoff = mk_gltf_number(reader, json, "alphaCutoff", 0.5f);
    material->double_sided = json_is_true(json_object_get(json, "doubleSided"));
    material->unlit = mk_gltf_extension(json, "KHR_materials_unlit") != NULL;
}

static void read_gloss(material_reader *materials, uint32_t index, const json_t *json, mk_material *material)
{
    mk_gltf_reader *reader = materials->reader;
    mk_gloss gloss = {.glossiness = mk_gltf_number(reader, json, "glossinessFactor", 1),
                      .map = mk_no_texture()};
    read_texture(materials, index, json_object_get(json, "specularGlossinessTexture"), &gloss.map);
    // The default is white, a mirror that hides the diffuse colour. With no map, no file means that.
    if (gloss.map.image != MK_NONE)
        gloss.specular = mk_v3(1, 1, 1);
    mk_gltf_numbers(reader, json, "specularFactor", &gloss.specular, 3);
    material->base_color = mk_default_material().base_color;
    mk_gltf_numbers(reader, json, "diffuseFactor", &material->base_color, 4);
    if (!mk_job_failed(reader->job) &&
        mk_apply_gloss(reader->job, reader->request, reader->scene, &gloss, material))
        mk_warn(reader->job, "material-changed",
                "a specular-glossiness material becomes the nearest metallic-roughness one");
}

static void read_transmission(material_reader *materials, uint32_t index, const json_t *json,
                              mk_material *material)
{
    mk_gltf_reader *reader = materials->reader;
    float transmission = mk_gltf_number(reader, json, "transmissionFactor", 0);
    mk_texture map = mk_no_texture();
    read_texture(materials, index, json_object_get(json, "transmissionTexture"), &map);
    if (!mk_job_failed(reader->job))
        mk_apply_transmission(reader->job, reader->request, reader->scene, &map, transmission, material);
}

static bool read_material(material_reader *materials, uint32_t index)
{
    mk_gltf_reader *reader = materials->reader;
    const json_t *json = mk_gltf_visit(reader, MK_GLTF_MATERIALS, index);
    const json_t *pbr = json_object_get(json, "pbrMetallicRoughness");
    const json_t *textures[MK_TEXTURE_ROLES] = {
        [MK_TEXTURE_BASE_COLOR] = json_object_get(pbr, "baseColorTexture"),
        [MK_TEXTURE_METALLIC_ROUGHNESS] = json_object_get(pbr, "metallicRoughnessTexture"),
        [MK_TEXTURE_NORMAL] = json_object_get(json, "normalTexture"),
        [MK_TEXTURE_OCCLUSION] = json_object_get(json, "occlusionTexture"),
        [MK_TEXTURE_EMISSIVE] = json_object_get(json, "emissiveTexture"),
    };
    mk_material material = mk_default_material();
    material.name = mk_gltf_text(json, "name", "");
    read_factors(reader, json, &material);

    // A file may also have the author's own conversion, but often has only a stub of one.
    const json_t *glossy = mk_gltf_extension(json, "KHR_materials_pbrSpecularGlossiness");
    if (textures[MK_TEXTURE_BASE_COLOR] ||
        (json_object_get(pbr, "baseColorFactor") && !json_object_get(glossy, "diffuseTexture")))
        glossy = NULL;
    if (glossy) {
        textures[MK_TEXTURE_BASE_COLOR] = json_object_get(glossy, "diffuseTexture");
        textures[MK_TEXTURE_METALLIC_ROUGHNESS] = NULL;
    }
    for (int role = 0; role < MK_TEXTURE_ROLES; role++)
        read_texture(materials, index, textures[role], &material.textures[role]);
    if (glossy)
        read_gloss(materials, index, glossy, &material);
    read_transmission(materials, index, mk_gltf_extension(json, "KHR_materials_transmission"), &material);
    return !mk_job_failed(reader->job) &&
           mk_scene_push_material(reader->job, reader->scene, &material) != MK_NONE;
}

bool mk_gltf_read_materials(mk_gltf_reader *reader)
{
    material_reader materials = {
        reader, MK_NEW(reader->job, reader->pool, uint32_t, mk_gltf_count(reader, MK_GLTF_IMAGES))};
    for (uint32_t i = 0; materials.images && i < mk_gltf_count(reader, MK_GLTF_MATERIALS); i++)
        if (!read_material(&materials, i))
            return false;
    return materials.images != NULL;
}
