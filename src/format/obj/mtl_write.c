#include "format/obj/mtl.h"

#include "format/phong.h"

static void append_numbers(mk_buffer *text, const char *keyword, const float *values, int count)
{
    mk_append_text(text, keyword);
    for (int i = 0; i < count; i++) {
        mk_append_char(text, ' ');
        mk_append_float(text, values[i]);
    }
}

static void append_property(mk_buffer *text, const char *keyword, const float *values, int count)
{
    append_numbers(text, keyword, values, count);
    mk_append_char(text, '\n');
}

static void append_map(mk_buffer *text, const char *keyword, const mk_texture *texture, bool is_bump,
                       const char *const *image_names)
{
    if (texture->image == MK_NONE)
        return;
    mk_append_text(text, keyword);
    mk_vec2 scale = texture->scale, offset = texture->offset;
    if (scale.x != 1 || scale.y != 1 || offset.x != 0 || offset.y != 0) {
        append_numbers(text, " -s", (float[]){scale.x, scale.y, 1}, 3);
        append_numbers(text, " -o", (float[]){offset.x, mk_mtl_flip_offset(offset.y, scale.y), 0}, 3);
    }
    if (texture->wrap_u == MK_WRAP_CLAMP && texture->wrap_v == MK_WRAP_CLAMP)
        mk_append_text(text, " -clamp on");
    if (is_bump && texture->strength != 1)
        append_numbers(text, " -bm", &texture->strength, 1);
    const char *name = image_names[texture->image];
    mk_appendf(text, " %s%s\n", name[0] == '-' ? "./" : "", name); // or it would be read as an option
}

static void warn_of_losses(mk_job *job, const char *name, const mk_material *material)
{
    const mk_texture *textures = material->textures;
    if (textures[MK_TEXTURE_METALLIC_ROUGHNESS].image != MK_NONE ||
        textures[MK_TEXTURE_OCCLUSION].image != MK_NONE)
        mk_warn(job, "texture-dropped",
                "material '%s': MTL has no place for metallic-roughness and occlusion maps", name);
    for (int role = 0; role < MK_TEXTURE_ROLES; role++) {
        if (textures[role].image != MK_NONE && (textures[role].rotation != 0 || textures[role].uv_set != 0)) {
            mk_warn(job, "material-changed",
                    "material '%s': MTL cannot rotate a texture or give it another UV set", name);
            return;
        }
    }
}

void mk_mtl_append(mk_buffer *text, const char *name, const mk_material *material,
                   const char *const *image_names)
{
    mk_vec4 color = material->base_color;
    mk_vec3 glow = material->emissive;
    mk_appendf(text, "\nnewmtl %s\n", name);
    append_property(text, "Kd", (float[]){color.x, color.y, color.z}, 3);
    append_property(text, "Ke", (float[]){glow.x, glow.y, glow.z}, 3);
    append_property(text, "Ns", (float[]){mk_shininess(material->roughness)}, 1);
    append_property(text, "d", (float[]){material->alpha_mode == MK_ALPHA_OPAQUE ? 1 : color.w}, 1);
    append_property(text, "Pr", &material->roughness, 1);
    append_property(text, "Pm", &material->metallic, 1);
    mk_append_text(text, material->unlit ? "illum 0\n" : "illum 2\n");

    const mk_texture *textures = material->textures;
    append_map(text, "map_Kd", &textures[MK_TEXTURE_BASE_COLOR], false, image_names);
    if (material->alpha_mode != MK_ALPHA_OPAQUE)
        append_map(text, "map_d", &textures[MK_TEXTURE_BASE_COLOR], false, image_names);
    append_map(text, "map_Ke", &textures[MK_TEXTURE_EMISSIVE], false, image_names);
    // Blender looks for a normal map under the first keyword, and assimp under the second.
    append_map(text, "map_Bump", &textures[MK_TEXTURE_NORMAL], true, image_names);
    append_map(text, "norm", &textures[MK_TEXTURE_NORMAL], false, image_names);
    warn_of_losses(text->job, name, material);
}
