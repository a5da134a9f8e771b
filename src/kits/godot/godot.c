// Godot 4. Its scripts make the materials at run time, from those that Godot imports with the GLB.
#include "base/path.h"
#include "base/text.h"
#include "kits/decoder_source.h"
#include "kits/kit.h"
#include "kits/materials.h"

#include <string.h>

// Each is engines/godot/NAME.gd, and becomes ID_NAME.gd.
static const char *const SCRIPTS[] = {"crowd", "character", "socket", "player", "member",     "playhead",
                                      "stage", "grid",      "bake",   "table",  "frame_stamp"};

static const char *truth(bool value)
{
    return value ? "true" : "false";
}

static bool has_steps(const mk_manifest *manifest)
{
    for (uint32_t i = 0; i < manifest->clip_count; i++) {
        if (manifest->clips[i].step_count > 0)
            return true;
    }
    return false;
}

static bool put_shader(mk_job *job, mk_pool *pool, const mk_kit *kit, const char *id)
{
    static const mk_dialect GODOT = {.fetch = "texelFetch(meshkiln___BINDING__, at.xy, 0).rgb"};
    static const char *const UV_SETS[] = {"UV",         "UV2",        "CUSTOM0.xy",
                                          "CUSTOM0.zw", "CUSTOM1.xy", "CUSTOM1.zw"};
    const char *sampler = "uniform highp sampler2D meshkiln___BINDING__ : filter_nearest, repeat_disable;";
    const mk_template_field fields[] = {
        {"SAMPLERS", mk_for_each_binding(job, pool, kit->manifest, sampler), MK_AS_CODE},
        {"DECODER", mk_decoder_source(job, pool, kit->manifest, &GODOT), MK_AS_CODE},
        {"LOOKUP", UV_SETS[kit->manifest->lookup_uv], MK_AS_CODE},
        {"HAS_STEPS", truth(has_steps(kit->manifest)), MK_AS_CODE},
        {"HAS_EFFECTS", truth(mk_has_effects(&kit->manifest->effects)), MK_AS_CODE},
        {0},
    };
    return mk_kit_put(job, kit, id, ".gdshaderinc", "engines/godot/bake.gdshaderinc", fields) &&
           mk_kit_put(job, kit, id, ".gdshader", "engines/godot/bake.gdshader", NULL);
}

static bool put_scripts(mk_job *job, mk_pool *pool, const mk_kit *kit, const char *id)
{
    const mk_template_field fields[] = {
        {"HAS_TANGENTS", truth(mk_manifest_has(kit->manifest, MK_BAKED_TANGENT)), MK_AS_CODE},
        {"TEXTURES", mk_for_each_binding(job, pool, kit->manifest, "\t\"meshkiln___BINDING__\","),
         MK_AS_CODE},
        {0},
    };
    for (size_t i = 0; i < MK_COUNT(SCRIPTS); i++) {
        const char *suffix = mk_format(job, pool, "_%s.gd", SCRIPTS[i]);
        const char *path = mk_format(job, pool, "engines/godot/%s.gd", SCRIPTS[i]);
        if (!suffix || !path || !mk_kit_put(job, kit, id, suffix, path, fields))
            return false;
    }
    return true;
}

// An export follows only what scenes refer to, and not what scripts load.
typedef struct needs {
    mk_buffer resources, references;
} needs;

static void need(needs *list, const char *type, const char *file)
{
    // Not a number, which would name another file in a scene that has been edited and is merged with this.
    const char *id = file ? mk_format(list->resources.job, list->resources.pool, "%08x",
                                      (uint32_t)mk_stable_hash(MK_STABLE_SEED, file))
                          : NULL;
    const mk_template_field fields[] = {
        {"TYPE", type, MK_AS_CODE}, {"FILE", file, MK_AS_STRING}, {"KEY", id, MK_AS_CODE}, {0}};
    mk_append_text(&list->resources, list->resources.size ? "\n" : "");
    mk_append_filled(&list->resources, "[ext_resource type=\"__TYPE__\" path=\"__FILE__\" id=\"__KEY__\"]",
                     fields);
    mk_append_text(&list->references, list->references.size ? ", " : "");
    mk_append_filled(&list->references, "ExtResource(\"__KEY__\")", fields);
}

static bool put_scenes(mk_job *job, mk_pool *pool, const mk_kit *kit, const char *id)
{
    needs list = {mk_buffer_make(job, pool), mk_buffer_make(job, pool)};
    need(&list, "ShaderInclude", mk_format(job, pool, "%s.gdshaderinc", id));
    for (size_t i = 1; i < MK_COUNT(SCRIPTS); i++) // the first is the scene's own
        need(&list, "Script", mk_format(job, pool, "%s_%s.gd", id, SCRIPTS[i]));
    uint32_t count = 0;
    const char **meshes = mk_kit_meshes(job, pool, kit->manifest, &count);
    for (uint32_t i = 0; meshes && i < count; i++)
        need(&list, "PackedScene", meshes[i]);

    const char *resource = "[ext_resource type=\"Texture2D\" path=\"__FILE__\" id=\"__BINDING__\"]";
    const char *parameter = "shader_parameter/meshkiln___BINDING__ = ExtResource(\"__BINDING__\")";
    const mk_template_field fields[] = {
        {"RESOURCES", mk_for_each_binding(job, pool, kit->manifest, resource), MK_AS_CODE},
        {"PARAMETERS", mk_for_each_binding(job, pool, kit->manifest, parameter), MK_AS_CODE},
        {"NEEDED_RESOURCES", mk_buffer_text(&list.resources), MK_AS_CODE},
        {"NEEDS", mk_buffer_text(&list.references), MK_AS_CODE},
        {0},
    };
    return mk_kit_put(job, kit, id, ".tscn", "engines/godot/crowd.tscn", fields) &&
           mk_kit_put(job, kit, id, "_character.tscn", "engines/godot/character.tscn", NULL);
}

// The manifest names its sources by this machine's folders, so a game ships a copy without them.
static bool put_manifest(mk_job *job, mk_pool *pool, const mk_kit *kit)
{
    mk_manifest shipped = *kit->manifest;
    shipped.source_count = shipped.file_count = 0;
    shipped.source_options = NULL;
    const char *name = mk_format(job, pool, "%s.godot.json", kit->name);
    mk_bytes text;
    return name && mk_manifest_write(job, pool, &shipped, "", &text) &&
           mk_output_put(job, kit->output, name, text) &&
           mk_kit_put(job, kit, kit->manifest_name, ".import", "engines/godot/manifest.import", NULL);
}

static bool is_baked_texture(const mk_texture_bindings *bindings, const char *file)
{
    for (uint32_t i = 0; i < bindings->count; i++) {
        if (strcmp(bindings->items[i].file, file) == 0)
            return true;
    }
    return false;
}

// Godot gives mipmaps to a picture beside the meshes only once its editor has drawn it.
static bool is_picture(const char *file)
{
    const char *extension = mk_path_extension(file);
    return mk_equal_ignoring_case(extension, ".png") || mk_equal_ignoring_case(extension, ".jpg") ||
           mk_equal_ignoring_case(extension, ".webp");
}

static bool put_import_settings(mk_job *job, mk_pool *pool, const mk_kit *kit)
{
    mk_texture_bindings bindings = mk_list_bindings(kit->manifest);
    for (uint32_t i = 0, staged = mk_output_count(kit->output); i < staged; i++) {
        const char *file = mk_output_name(kit->output, i);
        bool baked = is_baked_texture(&bindings, file);
        const char *settings = baked ? "engines/godot/texture.import" : "engines/godot/picture.import";
        if ((baked || is_picture(file)) && !mk_kit_put(job, kit, file, ".import", settings, NULL))
            return false;
    }
    uint32_t count = 0;
    const char **meshes = mk_kit_meshes(job, pool, kit->manifest, &count);
    for (uint32_t i = 0; meshes && i < count; i++) {
        if (!mk_kit_put(job, kit, meshes[i], ".import", "engines/godot/model.import", NULL))
            return false;
    }
    return meshes != NULL;
}

bool mk_write_godot_kit(mk_job *job, mk_pool *pool, const mk_kit *kit)
{
    const char *id = mk_identifier(job, pool, kit->name);
    mk_warn_of_still_normal_maps(job, kit);
    return id && put_shader(job, pool, kit, id) && put_scripts(job, pool, kit, id) &&
           put_scenes(job, pool, kit, id) && put_manifest(job, pool, kit) &&
           put_import_settings(job, pool, kit) &&
           mk_kit_put(job, kit, kit->name, ".README.md", "engines/godot/README.md", NULL);
}
