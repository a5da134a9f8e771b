// Unreal 5. Its assets are binary and tied to a version, so an editor script makes them from these files.
#include "base/json.h"
#include "base/text.h"
#include "kits/decoder_source.h"
#include "kits/kit.h"
#include "kits/materials.h"

static json_t *describe_images(const mk_kit_material *material)
{
    json_t *images = json_object();
    for (mk_texture_role role = 0; role < MK_TEXTURE_ROLES; role++) {
        const char *file = material->images[role];
        if (file && json_object_set_new(images, mk_role_name(role), json_string(file)) != 0) {
            json_decref(images);
            return NULL;
        }
    }
    return images;
}

static json_t *describe_material(const mk_kit *kit, const mk_kit_material *material)
{
    static const char *const ALPHA_MODES[] = {"opaque", "mask", "blend"};
    const mk_material *source = material->source;
    const mk_texture *place = material->placement;
    const float color[] = {source->base_color.x, source->base_color.y, source->base_color.z,
                           source->base_color.w};
    const float emissive[] = {source->emissive.x, source->emissive.y, source->emissive.z};
    const float scale[] = {place->scale.x, place->scale.y};
    const float offset[] = {place->offset.x, place->offset.y};
    return json_pack("{ss so so so so so ss so sb sb sb so so so}", "name", source->name, "color",
                     mk_json_floats(color, 4), "emissive", mk_json_floats(emissive, 3), "metallic",
                     mk_json_float(source->metallic), "roughness", mk_json_float(source->roughness),
                     "normal_strength", mk_json_float(source->textures[MK_TEXTURE_NORMAL].strength), "alpha",
                     ALPHA_MODES[source->alpha_mode], "alpha_cutoff", mk_json_float(source->alpha_cutoff),
                     "double_sided", source->double_sided, "unlit", source->unlit, "tinted",
                     mk_is_tinted(kit->manifest, source->name), "uv_scale", mk_json_floats(scale, 2),
                     "uv_offset", mk_json_floats(offset, 2), "images", describe_images(material));
}

// What the script needs beyond the manifest.
static json_t *describe_kit(const mk_kit *kit, const mk_kit_material *materials)
{
    json_t *root = json_pack("{s[] s[]}", "textures", "materials");
    int failed = !root;
    mk_texture_bindings bindings = mk_list_bindings(kit->manifest);
    for (uint32_t i = 0; !failed && i < bindings.count; i++) {
        const mk_texture_binding *binding = &bindings.items[i];
        failed = json_array_append_new(json_object_get(root, "textures"),
                                       json_pack("{ss ss ss}", "name", binding->name, "file", binding->file,
                                                 "precision", mk_precision_name(binding->precision)));
    }
    for (uint32_t i = 0; !failed && i < kit->scene->materials.count; i++)
        failed =
            json_array_append_new(json_object_get(root, "materials"), describe_material(kit, &materials[i]));
    if (!failed)
        return root;
    json_decref(root);
    return NULL;
}

static bool put_description(mk_job *job, mk_pool *pool, const mk_kit *kit, const char *id)
{
    const mk_kit_material *materials = mk_kit_materials(job, pool, kit);
    const char *name = materials ? mk_format(job, pool, "%s.unreal.json", id) : NULL;
    if (!name)
        return false;
    mk_buffer text = mk_buffer_make(job, pool);
    json_t *root = describe_kit(kit, materials);
    bool ok = mk_json_append(&text, root, JSON_INDENT(2) | JSON_REAL_PRECISION(9));
    json_decref(root);
    return ok && mk_output_put(job, kit->output, name, mk_buffer_bytes(&text));
}

static bool put_shader(mk_job *job, mk_pool *pool, const mk_kit *kit, const char *id)
{
    static const mk_dialect UNREAL = {
        .hlsl = true, .fetch = "__BINDING___image.Load(int3(at.xy, 0)).rgb", .clip_table = true};
    const mk_manifest *manifest = kit->manifest;
    const char *assignment = "bake.__BINDING___image = __BINDING___map;";
    const mk_template_field fields[] = {
        {"MEMBERS", mk_for_each_binding(job, pool, manifest, "Texture2D __BINDING___image;"), MK_AS_CODE},
        {"DECODER", mk_decoder_source(job, pool, manifest, &UNREAL), MK_AS_CODE},
        {"ASSIGNMENTS", mk_for_each_binding(job, pool, manifest, assignment), MK_AS_CODE},
        {0},
    };
    return mk_kit_put(job, kit, id, ".hlsl", "engines/unreal/vertex.hlsl", fields);
}

bool mk_write_unreal_kit(mk_job *job, mk_pool *pool, const mk_kit *given)
{
    mk_kit identified = *given;
    const mk_kit *kit = &identified;
    const char *id = mk_identify_kit(job, pool, &identified, ".unreal.json");
    return id && put_description(job, pool, kit, id) && put_shader(job, pool, kit, id) &&
           mk_kit_put(job, kit, mk_format(job, pool, "import_%s", id), ".py", "engines/unreal/import_bake.py",
                      NULL) &&
           mk_kit_put(job, kit, id, "_materials.py", "engines/unreal/materials.py", NULL) &&
           mk_kit_put(job, kit, kit->name, ".README.md", "engines/unreal/README.md", NULL);
}
