// Materials, textures and images.
#include "format/gltf/writer.h"

#include "base/warning.h"

#include <string.h>

typedef struct image_kind {
    const char *suffix;
    const char *media_type;
    const char *extension; // NULL if glTF itself takes it
} image_kind;

static const image_kind image_kinds[] = {
    {".png", "image/png", NULL},
    {".jpg", "image/jpeg", NULL},
    {".webp", "image/webp", "EXT_texture_webp"},
    {".ktx2", "image/ktx2", "KHR_texture_basisu"},
};

typedef struct written_image {
    bool tried;
    const image_kind *kind; // NULL if it cannot be written
    uint32_t index;
    uint32_t textures[3][3][2]; // by wraps and filter: one more than the index
} written_image;

typedef struct material_writer {
    mk_gltf_writer *writer;
    written_image *images;
    const char **file_names; // for .gltf
} material_writer;

static void write_image(material_writer *materials, uint32_t index)
{
    mk_gltf_writer *writer = materials->writer;
    const mk_image *image = writer->scene->images.items[index];
    written_image *written = &materials->images[index];
    written->tried = true;
    const char *suffix = mk_image_extension(&(mk_image){.name = "", .file = image->file}); // names can lie
    for (size_t i = 0; i < MK_COUNT(image_kinds); i++)
        if (strcmp(suffix, image_kinds[i].suffix) == 0)
            written->kind = &image_kinds[i];
    if (!written->kind) {
        // The reader has warned of an absent one, and mk_convert_images of one that it could not read.
        if (!image->absent_path && image->file.size == 0)
            mk_warn_in(writer->job, "texture-dropped", image->model,
                       "the texture '%s' is left out: it is empty", image->name);
        return;
    }
    mk_buffer *out = mk_gltf_begin_item(writer, MK_GLTF_IMAGES, image->name, &written->index);
    mk_gltf_put_text(out, "mimeType", written->kind->media_type);
    if (materials->file_names)
        mk_gltf_put_uri(out, materials->file_names[index]);
    else
        mk_gltf_put_whole(out, "bufferView", mk_gltf_add_view(writer, image->file, MK_GLTF_PLAIN));
    mk_gltf_end(out, '}');
}

static uint32_t write_sampler(mk_gltf_writer *writer, const mk_texture *texture)
{
    static const uint32_t wraps[] = {[MK_WRAP_REPEAT] = MK_GLTF_REPEAT,
                                     [MK_WRAP_CLAMP] = MK_GLTF_CLAMP,
                                     [MK_WRAP_MIRROR] = MK_GLTF_MIRROR};
    uint32_t index;
    mk_buffer *out = mk_gltf_begin_item(writer, MK_GLTF_SAMPLERS, NULL, &index);
    mk_gltf_put_whole(out, "magFilter", texture->nearest ? MK_GLTF_NEAREST : MK_GLTF_LINEAR);
    mk_gltf_put_whole(out, "minFilter", texture->nearest ? MK_GLTF_NEAREST : MK_GLTF_TRILINEAR);
    mk_gltf_put_whole(out, "wrapS", wraps[texture->wrap_u]);
    mk_gltf_put_whole(out, "wrapT", wraps[texture->wrap_v]);
    mk_gltf_end(out, '}');
    return index;
}

static uint32_t write_texture(mk_gltf_writer *writer, const mk_texture *texture, const written_image *image)
{
    uint32_t index;
    mk_buffer *out = mk_gltf_begin_item(writer, MK_GLTF_TEXTURES, NULL, &index);
    mk_gltf_put_whole(out, "sampler", write_sampler(writer, texture));
    if (image->kind->extension) {
        mk_gltf_use_extension(writer, image->kind->extension, true);
        mk_appendf(out, ",\"extensions\":{\"%s\":{\"source\":%u}}", image->kind->extension, image->index);
    } else {
        mk_gltf_put_whole(out, "source", image->index);
    }
    mk_gltf_end(out, '}');
    return index;
}

// MK_NONE if there is nothing to show.
static uint32_t find_texture(material_writer *materials, const mk_texture *texture)
{
    if (texture->image == MK_NONE)
        return MK_NONE;
    written_image *image = &materials->images[texture->image];
    if (!image->tried)
        write_image(materials, texture->image);
    uint32_t *known = &image->textures[texture->wrap_u][texture->wrap_v][texture->nearest];
    if (image->kind && !*known)
        *known = write_texture(materials->writer, texture, image) + 1;
    return *known - 1;
}

static void put_transform(mk_gltf_writer *writer, mk_buffer *out, const mk_texture *texture)
{
    if (texture->scale.x == 1 && texture->scale.y == 1 && texture->rotation == 0 && texture->offset.x == 0 &&
        texture->offset.y == 0)
        return;
    mk_gltf_use_extension(writer, "KHR_texture_transform", false);
    mk_gltf_begin(out, "extensions", '{');
    mk_gltf_begin(out, "KHR_texture_transform", '{');
    mk_gltf_put_numbers(out, "offset", &texture->offset, 2);
    mk_gltf_put_number(out, "rotation", texture->rotation);
    mk_gltf_put_numbers(out, "scale", &texture->scale, 2);
    mk_append_text(out, "}}");
}

static float unit_range(float value)
{
    return value > 0 ? MK_MIN(value, 1.0f) : 0;
}

static void put_texture(material_writer *materials, uint32_t material, mk_texture_role role, const char *key)
{
    mk_gltf_writer *writer = materials->writer;
    mk_buffer *out = &writer->tables[MK_GLTF_MATERIALS];
    const mk_texture *texture = &writer->scene->materials.items[material].textures[role];
    uint32_t index = find_texture(materials, texture);
    if (index == MK_NONE)
        return;
    uint32_t uv_set = texture->uv_set < MK_GLTF_MAX_SETS ? texture->uv_set : 0;
    writer->uv_sets_needed[material] = MK_MAX(writer->uv_sets_needed[material], uv_set + 1);
    mk_gltf_begin(out, key, '{');
    mk_gltf_put_whole(out, "index", index);
    if (uv_set)
        mk_gltf_put_whole(out, "texCoord", uv_set);
    if (role == MK_TEXTURE_NORMAL && texture->strength != 1)
        mk_gltf_put_number(out, "scale", texture->strength);
    if (role == MK_TEXTURE_OCCLUSION && texture->strength != 1)
        mk_gltf_put_number(out, "strength", unit_range(texture->strength));
    put_transform(writer, out, texture);
    mk_gltf_end(out, '}');
}

// glTF's emissive colour stops at 1; an extension multiplies it.
static void put_glow(mk_gltf_writer *writer, mk_buffer *out, const mk_material *material, bool lost_map)
{
    // Without the map that masked its glow, the whole surface would shine.
    mk_vec3 glow = lost_map ? mk_v3(0, 0, 0) : material->emissive;
    float brightest = MK_MAX(glow.x, MK_MAX(glow.y, glow.z)), strength = MK_MAX(brightest, 1.0f);
    float factor[3] = {unit_range(glow.x / strength), unit_range(glow.y / strength),
                       unit_range(glow.z / strength)};
    if (brightest > 0)
        mk_gltf_put_numbers(out, "emissiveFactor", factor, 3);
    if (!material->unlit && strength == 1)
        return;
    const char *extension = material->unlit ? "KHR_materials_unlit" : "KHR_materials_emissive_strength";
    mk_gltf_use_extension(writer, extension, false);
    mk_gltf_begin(out, "extensions", '{');
    mk_gltf_begin(out, extension, '{');
    if (!material->unlit)
        mk_gltf_put_number(out, "emissiveStrength", strength);
    mk_append_text(out, "}}");
}

static void write_material(material_writer *materials, uint32_t index)
{
    const mk_material *material = &materials->writer->scene->materials.items[index];
    mk_buffer *out = mk_gltf_begin_item(materials->writer, MK_GLTF_MATERIALS, material->name, NULL);
    mk_vec4 base = material->base_color;
    float color[4] = {unit_range(base.x), unit_range(base.y), unit_range(base.z), unit_range(base.w)};
    mk_gltf_begin(out, "pbrMetallicRoughness", '{');
    mk_gltf_put_numbers(out, "baseColorFactor", color, 4);
    mk_gltf_put_number(out, "metallicFactor", unit_range(material->metallic));
    mk_gltf_put_number(out, "roughnessFactor", unit_range(material->roughness));
    put_texture(materials, index, MK_TEXTURE_BASE_COLOR, "baseColorTexture");
    put_texture(materials, index, MK_TEXTURE_METALLIC_ROUGHNESS, "metallicRoughnessTexture");
    mk_gltf_end(out, '}');
    put_texture(materials, index, MK_TEXTURE_NORMAL, "normalTexture");
    put_texture(materials, index, MK_TEXTURE_OCCLUSION, "occlusionTexture");
    put_texture(materials, index, MK_TEXTURE_EMISSIVE, "emissiveTexture");
    if (material->alpha_mode != MK_ALPHA_OPAQUE)
        mk_gltf_put_text(out, "alphaMode", material->alpha_mode == MK_ALPHA_MASK ? "MASK" : "BLEND");
    if (material->alpha_mode == MK_ALPHA_MASK)
        mk_gltf_put_number(out, "alphaCutoff", MK_MAX(material->alpha_cutoff, 0.0f));
    if (material->double_sided)
        mk_gltf_put_json(out, "doubleSided", "true");
    uint32_t glow_map = material->textures[MK_TEXTURE_EMISSIVE].image;
    put_glow(materials->writer, out, material, glow_map != MK_NONE && !materials->images[glow_map].kind);
    mk_gltf_end(out, '}');
}

bool mk_gltf_write_materials(mk_gltf_writer *writer)
{
    const mk_scene *scene = writer->scene;
    material_writer materials = {
        .writer = writer, .images = MK_NEW(writer->job, writer->pool, written_image, scene->images.count)};
    writer->uv_sets_needed = MK_NEW(writer->job, writer->pool, uint32_t, scene->materials.count);
    if (!writer->request->binary || writer->request->shared_images)
        materials.file_names = mk_write_images(writer->job, writer->pool, writer->request, scene);
    for (uint32_t i = 0; i < scene->materials.count && !mk_job_failed(writer->job); i++)
        write_material(&materials, i);
    return !mk_job_failed(writer->job);
}
