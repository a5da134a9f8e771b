// Godot 4. Its script makes the materials at run time, from those that Godot imports with the GLB.
#include "kits/decoder_source.h"
#include "kits/kit.h"
#include "kits/materials.h"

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
        {0},
    };
    return mk_kit_put(job, kit, id, ".gdshader", "engines/godot/bake.gdshader", fields);
}

static bool put_scene(mk_job *job, mk_pool *pool, const mk_kit *kit, const char *id)
{
    const char *resource = "[ext_resource type=\"Texture2D\" path=\"__FILE__\" id=\"__BINDING__\"]";
    const char *parameter = "shader_parameter/meshkiln___BINDING__ = ExtResource(\"__BINDING__\")";
    const mk_template_field fields[] = {
        {"RESOURCES", mk_for_each_binding(job, pool, kit->manifest, resource), MK_AS_CODE},
        {"PARAMETERS", mk_for_each_binding(job, pool, kit->manifest, parameter), MK_AS_CODE},
        {"HAS_TANGENTS", mk_manifest_has(kit->manifest, MK_BAKED_TANGENT) ? "true" : "false", MK_AS_CODE},
        {0},
    };
    return mk_kit_put(job, kit, id, ".tscn", "engines/godot/crowd.tscn", fields) &&
           mk_kit_put(job, kit, id, "_crowd.gd", "engines/godot/crowd.gd", fields) &&
           mk_kit_put(job, kit, id, "_member.gd", "engines/godot/member.gd", NULL);
}

static bool put_import_settings(mk_job *job, mk_pool *pool, const mk_kit *kit)
{
    mk_texture_bindings bindings = mk_list_bindings(kit->manifest);
    for (uint32_t i = 0; i < bindings.count; i++) {
        if (!mk_kit_put(job, kit, bindings.items[i].file, ".import", "engines/godot/texture.import", NULL))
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
    return id && put_shader(job, pool, kit, id) && put_scene(job, pool, kit, id) &&
           put_import_settings(job, pool, kit) &&
           mk_kit_put(job, kit, kit->name, ".README.md", "engines/godot/README.md", NULL);
}
