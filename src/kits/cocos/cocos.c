// Cocos Creator 3.8. Its component makes the materials at run time, from those that Cocos imports with the
// GLB.
#include "base/number.h"
#include "base/path.h"
#include "base/text.h"
#include "kits/cocos/md5.h"
#include "kits/decoder_source.h"
#include "kits/kit.h"
#include "kits/materials.h"

#include <stdlib.h>

typedef struct uuid {
    char text[48];
} uuid;

static uuid uuid_of(const mk_kit *kit, const char *stem, const char *suffix)
{
    mk_guid guid = mk_kit_guid(kit, stem, suffix);
    uuid id;
    mk_print(id.text, sizeof id.text, "%.8s-%.4s-%.4s-%.4s-%s", guid.hex, guid.hex + 8, guid.hex + 12,
             guid.hex + 16, guid.hex + 20);
    return id;
}

// A prefab names a component by its script's UUID: five hex digits, and the rest in base64.
static uuid class_id_of(const mk_kit *kit, const char *stem, const char *suffix)
{
    static const char BASE64[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    mk_guid guid = mk_kit_guid(kit, stem, suffix);
    uuid id = {{0}};
    mk_print(id.text, sizeof id.text, "%.5s", guid.hex);
    for (size_t i = 0; i < 9; i++) {
        const char *hex = guid.hex + 5 + 3 * i;
        unsigned long bits = strtoul((const char[]){hex[0], hex[1], hex[2], 0}, NULL, 16);
        id.text[5 + 2 * i] = BASE64[bits >> 6];
        id.text[6 + 2 * i] = BASE64[bits & 63];
    }
    return id;
}

// The editor numbers a part of an asset with five digits of the MD5 of the part's name.
static void append_part(mk_buffer *list, const mk_kit *kit, const char *file, const char *part)
{
    mk_md5 md5 = mk_md5_of(part);
    mk_appendf(list, "%s\n      { \"__uuid__\": \"%s@%c%c%c%c%c\" }", list->size ? "," : "",
               uuid_of(kit, file, "").text, md5.hex[0], md5.hex[6], md5.hex[16], md5.hex[25], md5.hex[31]);
}

static bool put_meta(mk_job *job, mk_pool *pool, const mk_kit *kit, const char *stem, const char *suffix,
                     const char *importer, const char *version)
{
    uuid id = uuid_of(kit, stem, suffix);
    const mk_template_field fields[] = {{"UUID", id.text, MK_AS_CODE},
                                        {"IMPORTER", importer, MK_AS_CODE},
                                        {"IMPORTER_VERSION", version, MK_AS_CODE},
                                        {0}};
    return mk_kit_put(job, kit, mk_format(job, pool, "%s%s", stem, suffix), ".meta",
                      "engines/cocos/file.meta", fields);
}

// These two write the settings of the files, and return the references to them.
static const char *put_textures(mk_job *job, mk_pool *pool, const mk_kit *kit)
{
    mk_buffer list = mk_buffer_make(job, pool);
    mk_texture_bindings bindings = mk_list_bindings(kit->manifest);
    for (uint32_t i = 0; i < bindings.count; i++) {
        const char *file = bindings.items[i].file;
        uuid id = uuid_of(kit, file, "");
        const mk_template_field fields[] = {{"UUID", id.text, MK_AS_CODE}, {0}};
        if (!mk_kit_put(job, kit, file, ".meta", "engines/cocos/texture.meta", fields))
            return NULL;
        append_part(&list, kit, file, "texture");
    }
    return mk_buffer_text(&list);
}

static const char *put_models(mk_job *job, mk_pool *pool, const mk_kit *kit)
{
    mk_buffer list = mk_buffer_make(job, pool);
    uint32_t count = 0;
    const char **meshes = mk_kit_meshes(job, pool, kit->manifest, &count);
    for (uint32_t i = 0; meshes && i < count; i++) {
        const char *stem = mk_path_stem(job, pool, meshes[i]);
        const char *part = stem ? mk_format(job, pool, "%s.prefab", stem) : NULL;
        if (!part || !put_meta(job, pool, kit, meshes[i], "", "gltf", "2.3.8"))
            return NULL;
        append_part(&list, kit, meshes[i], part);
    }
    return meshes ? mk_buffer_text(&list) : NULL;
}

static bool put_prefab(mk_job *job, mk_pool *pool, const mk_kit *kit, const char *id)
{
    uuid class_id = class_id_of(kit, id, "Player.ts");
    uuid manifest = uuid_of(kit, kit->manifest_name, "");
    uuid effect = uuid_of(kit, id, ".effect");
    const char *textures = put_textures(job, pool, kit);
    const mk_template_field fields[] = {
        {"CLASS", class_id.text, MK_AS_CODE},
        {"MANIFEST_UUID", manifest.text, MK_AS_CODE},
        {"EFFECT", effect.text, MK_AS_CODE},
        {"TEXTURES", textures, MK_AS_CODE},
        {"MODELS", put_models(job, pool, kit), MK_AS_CODE},
        {0},
    };
    return mk_kit_put(job, kit, id, ".prefab", "engines/cocos/player.prefab", fields) &&
           put_meta(job, pool, kit, id, ".prefab", "prefab", "1.1.46") &&
           put_meta(job, pool, kit, kit->manifest_name, "", "json", "2.0.1");
}

static bool put_code(mk_job *job, mk_pool *pool, const mk_kit *kit, const char *id)
{
    // Cocos's compiler expands its macro clip(x) even at the end of a longer name.
    static const mk_dialect COCOS = {.fetch = "texelFetch(meshkiln___BINDING__, at.xy, 0).rgb",
                                     .clip_table = true,
                                     .clip_function = "meshkiln_clip_range"};
    static const struct {
        const char *suffix, *path, *importer, *version;
    } SOURCES[] = {
        {".effect", "engines/cocos/bake.effect", "effect", "1.7.1"},
        {"-vertex.chunk", "engines/cocos/vertex.chunk", "effect-header", "1.0.7"},
        {"-fragment.chunk", "engines/cocos/fragment.chunk", "effect-header", "1.0.7"},
        {"Player.ts", "engines/cocos/Player.ts", "typescript", "4.0.23"},
        {"Playback.ts", "engines/cocos/Playback.ts", "typescript", "4.0.23"},
        {"Materials.ts", "engines/cocos/Materials.ts", "typescript", "4.0.23"},
        {"Stage.ts", "engines/cocos/Stage.ts", "typescript", "4.0.23"},
    };
    const mk_manifest *manifest = kit->manifest;
    const char *sampler = "uniform highp sampler2D meshkiln___BINDING__;";
    const mk_template_field fields[] = {
        {"SAMPLERS", mk_for_each_binding(job, pool, manifest, sampler), MK_AS_CODE},
        {"DECODER", mk_decoder_source(job, pool, manifest, &COCOS), MK_AS_CODE},
        {"TEXTURE_NAMES", mk_for_each_binding(job, pool, manifest, "    \"meshkiln___BINDING__\","),
         MK_AS_CODE},
        {"HAS_TANGENTS", mk_manifest_has(manifest, MK_BAKED_TANGENT) ? "true" : "false", MK_AS_CODE},
        {0},
    };
    for (size_t i = 0; i < MK_COUNT(SOURCES); i++) {
        if (!mk_kit_put(job, kit, id, SOURCES[i].suffix, SOURCES[i].path, fields) ||
            !put_meta(job, pool, kit, id, SOURCES[i].suffix, SOURCES[i].importer, SOURCES[i].version))
            return false;
    }
    return true;
}

bool mk_write_cocos_kit(mk_job *job, mk_pool *pool, const mk_kit *given)
{
    mk_kit identified = *given;
    const mk_kit *kit = &identified;
    const char *id = mk_identify_kit(job, pool, &identified, "Player.ts");
    mk_warn_of_still_normal_maps(job, kit);
    return id && put_code(job, pool, kit, id) && put_prefab(job, pool, kit, id) &&
           mk_kit_put(job, kit, kit->name, ".README.md", "engines/cocos/README.md", NULL);
}
