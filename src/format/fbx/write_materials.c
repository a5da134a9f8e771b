// Phong materials, with roughness and metalness where Blender keeps them, and textures in files beside.
#include "format/fbx/writer.h"

static const char *const texture_properties[MK_TEXTURE_ROLES] = {
    [MK_TEXTURE_BASE_COLOR] = "DiffuseColor",
    [MK_TEXTURE_NORMAL] = "NormalMap",
    [MK_TEXTURE_EMISSIVE] = "EmissiveColor",
};

static fbx_id write_video(fbx_writer *writer, uint32_t image)
{
    const char *file = writer->image_files[image];
    if (writer->videos[image])
        return writer->videos[image];
    writer->videos[image] = fbx_new_id(writer);
    mk_fbx_open_object(writer, FBX_WRITE_VIDEO, writer->videos[image], file, "Clip");
    mk_fbx_put_string(writer->out, "Type", "Clip");
    mk_fbx_put_int(writer->out, "UseMipMap", 0);
    mk_fbx_put_string(writer->out, "Filename", file);
    mk_fbx_put_string(writer->out, "RelativeFilename", file);
    mk_fbx_close(writer->out);
    return writer->videos[image];
}

// With V upwards, our origin is the point (0, 1).
static void put_placement(fbx_emitter *out, const mk_texture *texture)
{
    mk_vec3 offset = {texture->offset.x + mk_sinf(texture->rotation) * texture->scale.y,
                      1 - texture->offset.y - mk_cosf(texture->rotation) * texture->scale.y, 0};
    mk_fbx_put_vector(out, "Translation", FBX_TYPE_VECTOR, offset, 1);
    mk_fbx_put_vector(out, "Rotation", FBX_TYPE_VECTOR, mk_v3(0, 0, texture->rotation),
                      1 / MK_RADIANS_PER_DEGREE);
    mk_fbx_put_vector(out, "Scaling", FBX_TYPE_VECTOR, mk_v3(texture->scale.x, texture->scale.y, 1), 1);
    mk_fbx_put_scalar(out, "WrapModeU", FBX_TYPE_ENUM, texture->wrap_u == MK_WRAP_CLAMP);
    mk_fbx_put_scalar(out, "WrapModeV", FBX_TYPE_ENUM, texture->wrap_v == MK_WRAP_CLAMP);
}

static fbx_id write_texture(fbx_writer *writer, const mk_texture *texture, const mk_mesh *mesh)
{
    fbx_emitter *out = writer->out;
    const char *file = writer->image_files[texture->image];
    fbx_id video = write_video(writer, texture->image), id = fbx_new_id(writer);
    mk_fbx_open_object(writer, FBX_WRITE_TEXTURE, id, file, "");
    mk_fbx_put_string(out, "Type", "TextureVideoClip");
    mk_fbx_put_int(out, "Version", 202);
    mk_fbx_open(out, "Properties70");
    mk_fbx_put_text(out, "UVSet", mk_fbx_set_name(writer, mesh, MK_ATTRIBUTE_UV, texture->uv_set));
    mk_fbx_put_scalar(out, "UseMaterial", FBX_TYPE_BOOL, 1);
    put_placement(out, texture);
    mk_fbx_close(out);
    mk_fbx_put_string(out, "FileName", file);
    mk_fbx_put_string(out, "RelativeFilename", file);
    mk_fbx_close(out);
    mk_fbx_connect(writer, video, id, NULL);
    return id;
}

static void write_textures(fbx_writer *writer, const mk_material *material, fbx_id id, const mk_mesh *mesh)
{
    for (unsigned role = 0; role < MK_TEXTURE_ROLES; role++) {
        if (material->textures[role].image == MK_NONE || !texture_properties[role])
            continue;
        fbx_id texture = write_texture(writer, &material->textures[role], mesh);
        mk_fbx_connect(writer, texture, id, texture_properties[role]);
        if (role == MK_TEXTURE_BASE_COLOR && material->alpha_mode != MK_ALPHA_OPAQUE)
            mk_fbx_connect(writer, texture, id, "TransparentColor");
    }
}

static void warn_of_losses(mk_job *job, const mk_material *material, const char *name)
{
    bool has_other_maps = false, mirrors = false;
    for (unsigned role = 0; role < MK_TEXTURE_ROLES; role++) {
        const mk_texture *texture = &material->textures[role];
        has_other_maps |= texture->image != MK_NONE && !texture_properties[role];
        mirrors |= texture->image != MK_NONE &&
                   (texture->wrap_u == MK_WRAP_MIRROR || texture->wrap_v == MK_WRAP_MIRROR);
    }
    if (has_other_maps)
        mk_warn(job, "texture-dropped",
                "FBX has no place for the metallic-roughness and occlusion textures of '%s'", name);
    if (mirrors)
        mk_warn(job, "material-changed", "FBX cannot mirror the textures of '%s'; they repeat", name);
    if (material->unlit || material->alpha_mode == MK_ALPHA_MASK)
        mk_warn(job, "material-changed", "FBX cannot say that '%s' is %s", name,
                material->unlit ? "unlit" : "cut out, not blended");
}

static void put_surface(fbx_emitter *out, const mk_material *material)
{
    double opacity = material->alpha_mode == MK_ALPHA_OPAQUE ? 1 : material->base_color.w;
    double gloss = 10 * (1.0 - material->roughness);
    mk_fbx_put_vector(out, "DiffuseColor", FBX_TYPE_COLOR, mk_xyz(material->base_color), 1);
    mk_fbx_put_scalar(out, "DiffuseFactor", FBX_TYPE_NUMBER, 1);
    mk_fbx_put_vector(out, "EmissiveColor", FBX_TYPE_COLOR, material->emissive, 1);
    mk_fbx_put_scalar(out, "EmissiveFactor", FBX_TYPE_NUMBER, 1);
    mk_fbx_put_vector(out, "TransparentColor", FBX_TYPE_COLOR, mk_v3(1, 1, 1), opacity < 1);
    mk_fbx_put_scalar(out, "TransparencyFactor", FBX_TYPE_NUMBER, 1 - opacity);
    mk_fbx_put_scalar(out, "Opacity", FBX_TYPE_DOUBLE, opacity);
    mk_fbx_put_scalar(out, "SpecularFactor", FBX_TYPE_NUMBER, 0.25);
    mk_fbx_put_scalar(out, "Shininess", FBX_TYPE_DOUBLE, gloss * gloss);
    mk_fbx_put_scalar(out, "ShininessExponent", FBX_TYPE_NUMBER, gloss * gloss);
    mk_fbx_put_scalar(out, "ReflectionFactor", FBX_TYPE_NUMBER, material->metallic);
}

fbx_id mk_fbx_write_material(fbx_writer *writer, uint32_t index, const mk_mesh *mesh)
{
    fbx_id *id = &writer->materials[index == MK_NONE ? writer->scene->materials.count : index];
    if (*id)
        return *id;
    *id = fbx_new_id(writer);
    mk_material material = index == MK_NONE ? mk_default_material() : writer->scene->materials.items[index];
    const char *name = index == MK_NONE ? "Default" : mk_fbx_label(writer, material.name, "Material", index);
    mk_fbx_open_object(writer, FBX_WRITE_MATERIAL, *id, name, "");
    mk_fbx_put_int(writer->out, "Version", 102);
    mk_fbx_put_string(writer->out, "ShadingModel", "phong");
    mk_fbx_put_int(writer->out, "MultiLayer", 0);
    mk_fbx_open(writer->out, "Properties70");
    put_surface(writer->out, &material);
    mk_fbx_close(writer->out);
    mk_fbx_close(writer->out);
    write_textures(writer, &material, *id, mesh);
    warn_of_losses(writer->job, &material, name);
    return *id;
}
