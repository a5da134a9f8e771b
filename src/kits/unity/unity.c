// Unity. Every type and shader property carries the bake's name, so that a project can hold many bakes.
#include "kits/unity/unity.h"

#include "base/number.h"
#include "base/text.h"
#include "kits/decoder_source.h"

// Unity gives the root GameObject of every model this number.
#define MODEL_ROOT "919132149155446097"

bool mk_unity_put_meta(const mk_unity_kit *unity, const char *stem, const char *suffix, const char *path,
                       const mk_template_field *fields)
{
    mk_guid guid = mk_kit_guid(unity->kit, stem, suffix);
    mk_template_field all[9] = {{"GUID", guid.hex, MK_AS_CODE}};
    for (size_t i = 0; fields && fields[i].name; i++)
        all[1 + i] = fields[i];
    const char *file = mk_format(unity->job, unity->pool, "%s%s", stem, suffix);
    return mk_kit_put(unity->job, unity->kit, file, ".meta", path, all);
}

// A file that Unity's default settings suit.
static bool put_plain(const mk_unity_kit *unity, const char *suffix, const char *path,
                      const mk_template_field *fields)
{
    return mk_kit_put(unity->job, unity->kit, unity->id, suffix, path, fields) &&
           mk_unity_put_meta(unity, unity->id, suffix, "engines/unity/file.meta", NULL);
}

// A line for each texture, with its shader property between `before` and `after`.
static const char *list_properties(const mk_unity_kit *unity, const char *before, const char *after)
{
    const char *pattern = mk_format(unity->job, unity->pool, "%s_%s___BINDING__%s", before, unity->id, after);
    return mk_for_each_binding(unity->job, unity->pool, unity->kit->manifest, pattern);
}

static bool put_code(const mk_unity_kit *unity)
{
    static const char *const SOURCES[] = {
        "Decode.hlsl", "Character.hlsl", "Surface.hlsl", "Universal.hlsl", "BuiltIn.hlsl",
        "Bake.cs",     "Playhead.cs",    "Playback.cs",  "ShaderClock.cs", "Sleepers.cs",
        "Player.cs",   "Crowd.cs",       "CrowdBatch.cs"};
    const mk_kit *kit = unity->kit;
    const mk_dialect dialect = {
        .hlsl = true,
        .clip_table = true,
        .fetch = mk_format(unity->job, unity->pool, "meshkiln_load(_%s___BINDING__, at)", unity->id)};
    const char lookup_uv[] = {(char)('0' + kit->manifest->lookup_uv), 0};
    const mk_template_field fields[] = {
        {"DECODER", mk_decoder_source(unity->job, unity->pool, kit->manifest, &dialect), MK_AS_CODE},
        {"TEXTURES", list_properties(unity, "Texture2D<float4> ", ";"), MK_AS_CODE},
        {"TEXTURE_NAMES", list_properties(unity, "            \"", "\","), MK_AS_CODE},
        {"PROPERTIES",
         list_properties(unity, "        [HideInInspector] ", " (\"Baked\", 2D) = \"black\" {}"), MK_AS_CODE},
        {"LOOKUP_UV", lookup_uv, MK_AS_CODE},
        {0},
    };
    for (size_t i = 0; i < MK_COUNT(SOURCES); i++) {
        char path[64];
        mk_print(path, sizeof path, "engines/unity/%s", SOURCES[i]);
        if (!put_plain(unity, SOURCES[i], path, fields))
            return false;
    }
    return put_plain(unity, ".shader", "engines/unity/Bake.shader", fields) &&
           mk_kit_put(unity->job, kit, kit->name, ".README.md", "engines/unity/README.md", fields);
}

// Writes the settings of the meshes, and returns the references to them.
static const char *put_models(const mk_unity_kit *unity)
{
    const mk_template_field fields[] = {{"MATERIALS", mk_unity_put_materials(unity), MK_AS_CODE}, {0}};
    mk_buffer list = mk_buffer_make(unity->job, unity->pool);
    uint32_t count = 0;
    const char **meshes = mk_kit_meshes(unity->job, unity->pool, unity->kit->manifest, &count);
    for (uint32_t i = 0; meshes && i < count; i++) {
        if (!mk_unity_put_meta(unity, meshes[i], "", "engines/unity/model.meta", fields))
            return NULL;
        mk_appendf(&list, "%s  - {fileID: " MODEL_ROOT ", guid: %s, type: 3}", i ? "\n" : "",
                   mk_kit_guid(unity->kit, meshes[i], "").hex);
    }
    return meshes ? mk_buffer_text(&list) : NULL;
}

static bool put_bake_asset(const mk_unity_kit *unity)
{
    const mk_kit *kit = unity->kit;
    mk_buffer textures = mk_buffer_make(unity->job, unity->pool);
    mk_texture_bindings bindings = mk_list_bindings(kit->manifest);
    for (uint32_t i = 0; i < bindings.count; i++)
        mk_appendf(&textures, "%s  - {fileID: 2800000, guid: %s, type: 3}", i ? "\n" : "",
                   mk_kit_guid(kit, bindings.items[i].file, "").hex);
    mk_guid script = mk_kit_guid(kit, unity->id, "Bake.cs");
    mk_guid manifest = mk_kit_guid(kit, kit->manifest_name, "");
    const mk_template_field fields[] = {
        {"SCRIPT", script.hex, MK_AS_CODE},
        {"MANIFEST_GUID", manifest.hex, MK_AS_CODE},
        {"TEXTURES", mk_buffer_text(&textures), MK_AS_CODE},
        {"MODELS", put_models(unity), MK_AS_CODE},
        {0},
    };
    const mk_template_field main_object[] = {{"MAIN_OBJECT", "11400000", MK_AS_CODE}, {0}};
    return mk_kit_put(unity->job, kit, unity->id, ".asset", "engines/unity/bake.asset", fields) &&
           mk_unity_put_meta(unity, unity->id, ".asset", "engines/unity/native.meta", main_object) &&
           mk_unity_put_meta(unity, kit->manifest_name, "", "engines/unity/file.meta", NULL);
}

static bool put_prefab(const mk_unity_kit *unity, const char *suffix, const char *path,
                       const char *script_suffix)
{
    mk_guid script = mk_kit_guid(unity->kit, unity->id, script_suffix);
    mk_guid bake = mk_kit_guid(unity->kit, unity->id, ".asset");
    const mk_template_field fields[] = {
        {"SCRIPT", script.hex, MK_AS_CODE}, {"BAKE", bake.hex, MK_AS_CODE}, {0}};
    return put_plain(unity, suffix, path, fields);
}

bool mk_write_unity_kit(mk_job *job, mk_pool *pool, const mk_kit *kit)
{
    mk_kit identified = *kit;
    const mk_unity_kit unity = {job, pool, &identified, mk_identify_kit(job, pool, &identified, "Bake.cs")};
    return unity.id && put_code(&unity) && put_bake_asset(&unity) &&
           put_prefab(&unity, ".prefab", "engines/unity/player.prefab", "Player.cs") &&
           put_prefab(&unity, "Crowd.prefab", "engines/unity/crowd.prefab", "Crowd.cs");
}
