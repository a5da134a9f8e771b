#include "kits/unity/unity.h"

#include "base/text.h"
#include "kits/decoder_source.h"
#include "kits/materials.h"

#include <math.h>

static const char *digit(unsigned value)
{
    static const char *const DIGITS[] = {"0", "1", "2"};
    return DIGITS[value];
}

// `texture` is NULL for the bake's data, which is neither filtered nor compressed.
static bool put_texture_meta(const mk_unity_kit *unity, const char *file, const mk_texture *texture,
                             bool srgb, const char *format)
{
    // TextureWrapMode counts as mk_wrap does.
    const mk_template_field fields[] = {
        {"PICTURE", digit(texture != NULL), MK_AS_CODE},
        {"SRGB", digit(srgb), MK_AS_CODE},
        {"FILTER", digit(texture && !texture->nearest), MK_AS_CODE},
        {"WRAP_U", digit(texture ? texture->wrap_u : MK_WRAP_CLAMP), MK_AS_CODE},
        {"WRAP_V", digit(texture ? texture->wrap_v : MK_WRAP_CLAMP), MK_AS_CODE},
        {"FORMAT", format, MK_AS_CODE},
        {0},
    };
    return mk_unity_put_meta(unity, file, "", "engines/unity/texture.meta", fields);
}

static bool put_data_metas(const mk_unity_kit *unity)
{
    bool has_exr = false;
    mk_texture_bindings bindings = mk_list_bindings(unity->kit->manifest);
    for (uint32_t i = 0; i < bindings.count; i++) {
        // TextureImporterFormat's RGBAHalf, RGBAFloat and RGBA32.
        mk_precision precision = bindings.items[i].precision;
        const char *format = precision == MK_PRECISION_HALF    ? "17"
                             : precision == MK_PRECISION_FLOAT ? "20"
                                                               : "4";
        has_exr |= precision == MK_PRECISION_HALF || precision == MK_PRECISION_FLOAT;
        if (!put_texture_meta(unity, bindings.items[i].file, NULL, false, format))
            return false;
    }
    if (has_exr)
        mk_warn(unity->job, "engine-setting",
                "Unity may alter EXR textures unless the project's colour space is Linear; "
                "--precision split16 suits any project");
    return true;
}

static bool put_image_metas(const mk_unity_kit *unity, const mk_kit_material *material)
{
    for (mk_texture_role role = 0; role < MK_TEXTURE_ROLES; role++) {
        const char *file = material->images[role];
        if (!file)
            continue;
        const char *meta = mk_format(unity->job, unity->pool, "%s.meta", file);
        bool srgb = role == MK_TEXTURE_BASE_COLOR || role == MK_TEXTURE_EMISSIVE;
        if (!meta || !(mk_kit_has_file(unity->kit, meta) ||
                       put_texture_meta(unity, file, &material->source->textures[role], srgb, "-1")))
            return false;
    }
    return true;
}

// The rest of an entry of m_TexEnvs. V runs upwards in Unity.
static void append_texture(mk_buffer *yaml, const mk_kit *kit, const char *file, const mk_texture *placement)
{
    if (file)
        mk_appendf(yaml, "        m_Texture: {fileID: 2800000, guid: %s, type: 3}\n",
                   mk_kit_guid(kit, file, "").hex);
    else
        mk_append_text(yaml, "        m_Texture: {fileID: 0}\n");
    mk_vec2 scale = placement ? placement->scale : (mk_vec2){1, 1};
    mk_vec2 offset = placement ? placement->offset : (mk_vec2){0, 0};
    mk_appendf(yaml, "        m_Scale: {x: %g, y: %g}\n        m_Offset: {x: %g, y: %g}\n", scale.x, scale.y,
               offset.x, 1 - scale.y - offset.y);
}

static void append_textures(mk_buffer *yaml, const mk_unity_kit *unity, const mk_kit_material *material)
{
    static const char *const MAPS[] = {"Base", "MetallicRoughness", "Normal", "Occlusion", "Emissive"};
    mk_append_text(yaml, "    m_TexEnvs:\n");
    for (mk_texture_role role = 0; role < MK_TEXTURE_ROLES; role++) {
        mk_appendf(yaml, "    - _%sMap:\n", MAPS[role]);
        append_texture(yaml, unity->kit, material->images[role], material->placement);
    }
    mk_texture_bindings bindings = mk_list_bindings(unity->kit->manifest);
    for (uint32_t i = 0; i < bindings.count; i++) {
        mk_appendf(yaml, "    - _%s_%s:\n", unity->id, bindings.items[i].name);
        append_texture(yaml, unity->kit, bindings.items[i].file, NULL);
    }
}

static void append_numbers(mk_buffer *yaml, const mk_kit *kit, const mk_material *material)
{
    enum {
        CULL_OFF = 0,
        CULL_BACK = 2,
        BLEND_ZERO = 0,
        BLEND_ONE = 1,
        BLEND_ALPHA = 5,
        BLEND_ONE_MINUS_ALPHA = 10,
    };
    bool blended = material->alpha_mode == MK_ALPHA_BLEND;
    mk_appendf(yaml, "    m_Floats:\n    - _Metallic: %g\n    - _Roughness: %g\n    - _NormalStrength: %g\n",
               material->metallic, material->roughness, material->textures[MK_TEXTURE_NORMAL].strength);
    mk_appendf(yaml, "    - _AlphaClip: %d\n    - _Cutoff: %g\n    - _Cull: %d\n",
               material->alpha_mode == MK_ALPHA_MASK, material->alpha_cutoff,
               material->double_sided ? CULL_OFF : CULL_BACK);
    mk_appendf(yaml, "    - _SrcBlend: %d\n    - _DstBlend: %d\n    - _ZWrite: %d\n",
               blended ? BLEND_ALPHA : BLEND_ONE, blended ? BLEND_ONE_MINUS_ALPHA : BLEND_ZERO, !blended);
    mk_appendf(yaml, "    - _Unlit: %d\n    - _Tinted: %d\n", material->unlit,
               mk_is_tinted(kit->manifest, material->name));
}

static double to_srgb(double linear)
{
    return linear <= 0.0031308 ? 12.92 * linear : 1.055 * mk_pow(linear, 1 / 2.4) - 0.055;
}

static void append_color(mk_buffer *yaml, const char *name, mk_vec4 linear)
{
    mk_appendf(yaml, "\n    - %s: {r: %.5f, g: %.5f, b: %.5f, a: %g}", name, to_srgb(linear.x),
               to_srgb(linear.y), to_srgb(linear.z), linear.w);
}

static bool put_material(const mk_unity_kit *unity, const mk_kit_material *material, const char *file)
{
    static const char *const QUEUES[] = {"2000", "2450", "3000"};
    const mk_material *source = material->source;
    mk_buffer yaml = mk_buffer_make(unity->job, unity->pool);
    append_textures(&yaml, unity, material);
    append_numbers(&yaml, unity->kit, source);
    mk_append_text(&yaml, "    m_Colors:");
    append_color(&yaml, "_BaseColor", source->base_color);
    append_color(&yaml, "_EmissiveColor",
                 (mk_vec4){source->emissive.x, source->emissive.y, source->emissive.z, 1});

    mk_guid shader = mk_kit_guid(unity->kit, unity->id, ".shader");
    const mk_template_field fields[] = {
        {"MATERIAL", source->name, MK_AS_CODE},
        {"SHADER", shader.hex, MK_AS_CODE},
        {"KEYWORDS", source->alpha_mode == MK_ALPHA_MASK ? "_ALPHATEST_ON" : "", MK_AS_CODE},
        {"QUEUE", QUEUES[source->alpha_mode], MK_AS_CODE},
        {"PROPERTIES", mk_buffer_text(&yaml), MK_AS_CODE},
        {0},
    };
    const mk_template_field main_object[] = {{"MAIN_OBJECT", "2100000", MK_AS_CODE}, {0}};
    return mk_kit_put(unity->job, unity->kit, file, "", "engines/unity/material.mat", fields) &&
           mk_unity_put_meta(unity, file, "", "engines/unity/native.meta", main_object) &&
           put_image_metas(unity, material);
}

const char *mk_unity_put_materials(const mk_unity_kit *unity)
{
    const mk_kit_material *materials = mk_kit_materials(unity->job, unity->pool, unity->kit);
    if (!materials || !put_data_metas(unity))
        return NULL;
    mk_buffer remaps = mk_buffer_make(unity->job, unity->pool);
    for (uint32_t i = 0; i < unity->kit->scene->materials.count; i++) {
        const char *name = materials[i].source->name;
        const char *file = mk_format(unity->job, unity->pool, "%s.%s.mat", unity->id, name);
        if (!file || !put_material(unity, &materials[i], file))
            return NULL;
        mk_appendf(&remaps,
                   "%s  - first:\n      type: UnityEngine:Material\n      assembly: UnityEngine.CoreModule\n"
                   "      name: %s\n    second: {fileID: 2100000, guid: %s, type: 2}",
                   i ? "\n" : "", name, mk_kit_guid(unity->kit, file, "").hex);
    }
    return mk_buffer_text(&remaps);
}
