#include "kits/materials.h"

#include "base/hash.h"
#include "base/text.h"
#include "base/warning.h"
#include "kits/decoder_source.h"
#include "kits/kit.h"

#include <string.h>

static bool give_default_material(mk_job *job, mk_scene *scene)
{
    uint32_t fallback = MK_NONE;
    for (uint32_t i = 0; i < scene->instances.count; i++) {
        uint32_t count = mk_instance_mesh(scene, i)->submesh_count;
        uint32_t *materials = MK_NEW(job, &scene->pool, uint32_t, count);
        if (!materials)
            return false;
        for (uint32_t submesh = 0; submesh < count; submesh++) {
            uint32_t own = mk_instance_material(&scene->instances.items[i], submesh);
            if (own == MK_NONE && fallback == MK_NONE) {
                mk_material plain = mk_default_material();
                plain.name = "Default";
                fallback = mk_scene_push_material(job, scene, &plain);
                if (fallback == MK_NONE)
                    return false;
            }
            materials[submesh] = own == MK_NONE ? fallback : own;
        }
        scene->instances.items[i].materials = materials;
    }
    return true;
}

typedef struct name_query {
    const char **folded;
    const char *wanted;
} name_query;

static bool same_name(const void *query, uint32_t index)
{
    const name_query *names = query;
    return strcmp(names->folded[index], names->wanted) == 0;
}

// Names become file names too, so they must differ by more than case.
static bool make_names_unique(mk_job *job, mk_pool *pool, mk_scene *scene)
{
    mk_hash_table taken;
    name_query query = {MK_NEW(job, pool, const char *, scene->materials.count), NULL};
    if (!query.folded || !mk_hash_table_init(job, pool, &taken, scene->materials.count))
        return false;
    for (uint32_t i = 0; i < scene->materials.count; i++) {
        mk_material *material = &scene->materials.items[i];
        bool named = material->name && material->name[0];
        const char *name = mk_identifier(job, &scene->pool, named ? material->name : "Material");
        for (;;) {
            query.wanted = query.folded[i] = name ? mk_fold_name(job, pool, name) : NULL;
            if (!query.wanted)
                return false;
            uint64_t hash = mk_hash(0, query.wanted, strlen(query.wanted));
            if (mk_hash_intern(&taken, hash, same_name, &query, i) == i)
                break;
            name = mk_format(job, &scene->pool, "%s_%u", name, i);
        }
        material->name = name;
    }
    return true;
}

bool mk_name_materials(mk_job *job, mk_scene *scene)
{
    mk_pool pool = mk_pool_make(job);
    bool ok = give_default_material(job, scene) && make_names_unique(job, &pool, scene);
    mk_pool_free(&pool);
    return ok;
}

bool mk_reduce_materials(mk_job *job, mk_scene *scene)
{
    for (uint32_t i = 0; i < scene->materials.count; i++) {
        mk_material plain = mk_default_material();
        plain.name = scene->materials.items[i].name;
        plain.base_color = scene->materials.items[i].base_color;
        scene->materials.items[i] = plain;
    }
    return mk_scene_drop_unused(job, scene);
}

const char *mk_role_name(mk_texture_role role)
{
    static const char *const NAMES[] = {"color", "metallic-roughness", "normal", "occlusion", "emissive"};
    return NAMES[role];
}

bool mk_is_tinted(const mk_manifest *manifest, const char *material)
{
    for (uint32_t i = 0; i < manifest->tinted_count; i++) {
        if (strcmp(manifest->tinted[i], material) == 0)
            return true;
    }
    return !manifest->tinted;
}

void mk_warn_of_still_normal_maps(mk_job *job, const mk_kit *kit)
{
    for (uint32_t i = 0; i < kit->scene->materials.count; i++) {
        bool mapped = kit->scene->materials.items[i].textures[MK_TEXTURE_NORMAL].image != MK_NONE;
        if (mapped && !mk_manifest_has(kit->manifest, MK_BAKED_TANGENT)) {
            mk_warn(job, "texture-dropped",
                    "the kit leaves out the normal maps: they need moving tangents; add --tangents");
            return;
        }
    }
}

static bool same_placement(const mk_texture *a, const mk_texture *b)
{
    return a->scale.x == b->scale.x && a->scale.y == b->scale.y && a->offset.x == b->offset.x &&
           a->offset.y == b->offset.y;
}

// Why the kit cannot show a texture, or NULL.
static const char *obstacle(const mk_kit *kit, const mk_kit_material *material, mk_texture_role role)
{
    const mk_texture *texture = &material->source->textures[role];
    const char *extension = mk_image_extension(kit->scene->images.items[texture->image]);
    if (role == MK_TEXTURE_NORMAL && !mk_manifest_has(kit->manifest, MK_BAKED_TANGENT))
        return "it needs moving tangents; add --tangents";
    if (texture->uv_set != 0)
        return "it does not use the first UV set";
    if (texture->rotation != 0 || (material->placement && !same_placement(material->placement, texture)))
        return "its UVs are rotated, or placed unlike the other textures'";
    if (mk_equal_ignoring_case(extension, ".webp") || mk_equal_ignoring_case(extension, ".ktx2"))
        return "the engine does not import its image format";
    return NULL;
}

// A copy for each role, because an engine's import settings go with the file and differ by role.
static bool stage_images(mk_job *job, mk_pool *pool, const mk_kit *kit, mk_kit_material *material)
{
    for (mk_texture_role role = 0; role < MK_TEXTURE_ROLES; role++) {
        const mk_texture *texture = &material->source->textures[role];
        const mk_image *image = texture->image == MK_NONE ? NULL : kit->scene->images.items[texture->image];
        if (!image || image->file.size == 0)
            continue;
        const char *why = obstacle(kit, material, role);
        if (why) {
            mk_warn_in(job, "texture-dropped", image->model,
                       "the kit's material '%s' leaves out its %s texture: %s", material->source->name,
                       mk_role_name(role), why);
            continue;
        }
        const char *name = mk_format(job, pool, "%s.%s%u%s", kit->name, mk_role_name(role), texture->image,
                                     mk_image_extension(image));
        if (!name || !(mk_kit_has_file(kit, name) || mk_output_put(job, kit->output, name, image->file)))
            return false;
        material->images[role] = name;
        material->placement = material->placement ? material->placement : texture;
    }
    return true;
}

// Without the map that masked its glow, the whole surface would shine.
static bool put_out_glow(mk_job *job, mk_pool *pool, mk_kit_material *material)
{
    mk_material *dark = MK_COPY(job, pool, mk_material, material->source, 1);
    if (dark)
        dark->emissive = mk_v3(0, 0, 0);
    material->source = dark;
    return dark != NULL;
}

const mk_kit_material *mk_kit_materials(mk_job *job, mk_pool *pool, const mk_kit *kit)
{
    static const mk_texture IN_PLACE = {.scale = {1, 1}};
    mk_kit_material *materials = MK_NEW(job, pool, mk_kit_material, kit->scene->materials.count);
    for (uint32_t i = 0; materials && i < kit->scene->materials.count; i++) {
        materials[i].source = &kit->scene->materials.items[i];
        if (!stage_images(job, pool, kit, &materials[i]))
            return NULL;
        if (!materials[i].placement)
            materials[i].placement = &IN_PLACE;
        if (materials[i].source->textures[MK_TEXTURE_EMISSIVE].image != MK_NONE &&
            !materials[i].images[MK_TEXTURE_EMISSIVE] && !put_out_glow(job, pool, &materials[i]))
            return NULL;
    }
    return materials;
}
