// Lambert and Phong materials, and the colours and maps of Maya's and 3ds Max's physical ones.
#include "format/fbx/reader.h"

#include "format/maps.h"

typedef MK_ARRAY(fbx_object *) object_list;

// Maps that a scene's material has no role for.
enum {
    BUMP_MAP = MK_TEXTURE_ROLES,
    OPACITY_MAP,
    TRANSMISSION_MAP,
    MAPS,
};

static const struct {
    const char *property;
    unsigned role;
} texture_roles[] = {
    {"DiffuseColor", MK_TEXTURE_BASE_COLOR},
    {"Maya|baseColor", MK_TEXTURE_BASE_COLOR},
    {"Maya|TEX_color_map", MK_TEXTURE_BASE_COLOR},
    {"3dsMax|Parameters|base_color_map", MK_TEXTURE_BASE_COLOR},
    {"3dsMax|main|base_color_map", MK_TEXTURE_BASE_COLOR},
    {"NormalMap", MK_TEXTURE_NORMAL},
    {"Maya|TEX_normal_map", MK_TEXTURE_NORMAL},
    {"3dsMax|main|norm_map", MK_TEXTURE_NORMAL},
    {"EmissiveColor", MK_TEXTURE_EMISSIVE},
    {"Maya|emissionColor", MK_TEXTURE_EMISSIVE},
    {"Maya|TEX_emissive_map", MK_TEXTURE_EMISSIVE},
    {"3dsMax|Parameters|emit_color_map", MK_TEXTURE_EMISSIVE},
    {"3dsMax|main|emit_color_map", MK_TEXTURE_EMISSIVE},
    {"Maya|TEX_ao_map", MK_TEXTURE_OCCLUSION},
    {"3dsMax|main|ao_map", MK_TEXTURE_OCCLUSION},
    {"Bump", BUMP_MAP},
    {"Maya|normalCamera", BUMP_MAP},
    {"3dsMax|Parameters|bump_map", BUMP_MAP},
    {"TransparentColor", OPACITY_MAP},
    {"TransparencyFactor", OPACITY_MAP},
    {"Maya|opacity", OPACITY_MAP},
    {"3dsMax|Parameters|cutout_map", OPACITY_MAP},
    {"3dsMax|main|opacity_map", OPACITY_MAP},
    {"Maya|transmission", TRANSMISSION_MAP},
    {"3dsMax|Parameters|transparency_map", TRANSMISSION_MAP},
};

static float within_one(double value)
{
    return (float)fmin(fmax(value, 0), 1);
}

// The first of the properties that the material itself has, or NULL. The list ends with NULL.
static const fbx_record *first_of(const fbx_reader *reader, const fbx_object *object,
                                  const char *const *names)
{
    const fbx_record *property = NULL;
    for (; *names && !property; names++)
        property = mk_fbx_own_property(&reader->graph, object, fbx_literal(*names));
    return property;
}

#define FIRST_OF(reader, object, ...) first_of(reader, object, (const char *const[]){__VA_ARGS__, NULL})

static mk_vec3 color_of(const fbx_record *property, double fallback, double factor)
{
    return mk_v3(within_one(fbx_component(property, 0, fallback) * factor),
                 within_one(fbx_component(property, 1, fallback) * factor),
                 within_one(fbx_component(property, 2, fallback) * factor));
}

// Programs disagree on which of the transparency's colour and factor matters, but most also state the
// opacity.
static float read_opacity(const fbx_reader *reader, const fbx_object *object)
{
    bool factor_alone =
        FIRST_OF(reader, object, "TransparencyFactor") && !FIRST_OF(reader, object, "TransparentColor");
    mk_vec3 through =
        color_of(factor_alone ? NULL : mk_fbx_property(&reader->graph, object, "TransparentColor"),
                 factor_alone, mk_fbx_scalar(reader, object, "TransparencyFactor", 0));
    double opacity = 1 - (through.x + through.y + through.z) / 3;
    return within_one(fbx_component(FIRST_OF(reader, object, "Opacity"), 0, opacity > 0 ? opacity : 1));
}

// A texture replaces a colour in FBX, where ours multiplies it. Its factor stays.
static void read_colors(const fbx_reader *reader, const fbx_object *object, mk_material *material)
{
    const fbx_graph *graph = &reader->graph;
    const fbx_record *base = FIRST_OF(reader, object, "Maya|baseColor", "Maya|base_color",
                                      "3dsMax|Parameters|base_color", "3dsMax|main|basecolor");
    double factor = base ? 1 : mk_fbx_scalar(reader, object, "DiffuseFactor", 1);
    if (!base)
        base = mk_fbx_property(graph, object, "DiffuseColor");
    bool tints = reader->author == FBX_BY_MESHKILN;
    bool replaced = !tints && material->textures[MK_TEXTURE_BASE_COLOR].image != MK_NONE;
    mk_vec3 color = replaced ? color_of(NULL, 1, factor) : color_of(base, 0.8, factor);
    material->base_color = (mk_vec4){color.x, color.y, color.z, read_opacity(reader, object)};
    if (material->base_color.w < 1)
        material->alpha_mode = MK_ALPHA_BLEND;

    replaced = !tints && material->textures[MK_TEXTURE_EMISSIVE].image != MK_NONE;
    material->emissive = color_of(replaced ? NULL : mk_fbx_property(graph, object, "EmissiveColor"), replaced,
                                  mk_fbx_scalar(reader, object, "EmissiveFactor", 1));
}

// Blender's way of putting roughness and metalness into a Phong material is also our writer's.
static void read_finish(const fbx_reader *reader, const fbx_object *object, mk_material *material)
{
    double shininess = fbx_component(FIRST_OF(reader, object, "ShininessExponent", "Shininess"), 0, 0);
    const fbx_record *roughness = FIRST_OF(reader, object, "Maya|specularRoughness", "Maya|roughness",
                                           "3dsMax|Parameters|roughness", "3dsMax|main|roughness");
    material->roughness = within_one(fbx_component(roughness, 0, 1 - sqrt(fmax(shininess, 0)) / 10));
    const fbx_record *metallic = FIRST_OF(reader, object, "Maya|metalness", "Maya|metallic",
                                          "3dsMax|Parameters|metalness", "3dsMax|main|metalness");
    if (reader->has_metalness)
        metallic = FIRST_OF(reader, object, "ReflectionFactor");
    material->metallic = within_one(fbx_component(metallic, 0, 0));
}

static bool is_texture(const fbx_object *object)
{
    return object->kind == FBX_TEXTURE || object->kind == FBX_LAYERED_TEXTURE;
}

static bool read_map(fbx_reader *reader, const fbx_link *link, const mk_mesh *mesh, mk_material *material,
                     mk_texture maps[MAPS])
{
    for (size_t i = 0; i < MK_COUNT(texture_roles); i++) {
        if (!fbx_is(link->property, texture_roles[i].property))
            continue;
        if (texture_roles[i].role == OPACITY_MAP)
            material->alpha_mode = MK_ALPHA_BLEND;
        mk_texture *texture = &maps[texture_roles[i].role];
        return texture->image != MK_NONE || mk_fbx_read_texture(reader, link->source, mesh, texture);
    }
    const char *property = mk_fbx_name(reader, link->property);
    if (property && mk_fbx_notice(reader, FBX_NOTICE_OTHER_MAP))
        mk_warn(reader->job, "texture-dropped",
                "only colour, opacity, normal, emission and occlusion textures are kept, so others such as "
                "the %s of "
                "'%s' are dropped",
                property, material->name);
    return property != NULL;
}

static bool apply_other_maps(fbx_reader *reader, const fbx_object *object, const mk_texture maps[MAPS],
                             mk_material *material)
{
    mk_job *job = reader->job;
    const mk_read_request *request = reader->request;
    bool cut_out = maps[OPACITY_MAP].image != MK_NONE;
    // As with colours, the map replaces the value.
    if (cut_out && material->base_color.w == 0 && reader->author != FBX_BY_MESHKILN)
        material->base_color.w = 1;
    // Exporters also put a physical material's transmission in its Phong opacity.
    const fbx_record *clear = FIRST_OF(reader, object, "Maya|transmission", "3dsMax|Parameters|transparency");
    float transmission = maps[TRANSMISSION_MAP].image != MK_NONE ? 1 : within_one(fbx_component(clear, 0, 0));
    if (transmission > 0)
        material->base_color.w = 1;
    return mk_apply_bump_map(job, request, reader->scene, &maps[BUMP_MAP], material) &&
           (!cut_out || mk_apply_opacity_map(job, request, reader->scene, &maps[OPACITY_MAP], material)) &&
           mk_apply_transmission(job, request, reader->scene, &maps[TRANSMISSION_MAP], transmission,
                                 material);
}

// The mesh is the first that uses it, and says which UV set a name means.
static bool read_material(fbx_reader *reader, fbx_object *object, const mk_mesh *mesh)
{
    mk_material material = mk_default_material();
    material.name = mk_fbx_name(reader, object->name);
    if (!material.name || !mk_fbx_visit_object(&reader->tree, object))
        return false;
    mk_texture maps[MAPS];
    for (unsigned i = 0; i < MAPS; i++)
        maps[i] = mk_no_texture();
    for (const fbx_link *link = object->sources; link; link = link->next_source)
        if (is_texture(link->source) && !read_map(reader, link, mesh, &material, maps))
            return false;
    memcpy(material.textures, maps, sizeof material.textures);
    read_colors(reader, object, &material);
    read_finish(reader, object, &material);
    if (!apply_other_maps(reader, object, maps, &material))
        return false;
    object->index = mk_scene_push_material(reader->job, reader->scene, &material);
    return object->index != MK_NONE;
}

// The first texture that a submesh's first face has in a layer element; NULL if it has none.
static const fbx_object *texture_of_face(fbx_mapping mapping, const fbx_numbers *ids,
                                         const object_list *textures, uint32_t face)
{
    uint32_t at = mapping == FBX_BY_FACE ? face : 0;
    uint32_t id = at < ids->count ? fbx_index(ids->items[at], textures->count) : MK_NONE;
    return id == MK_NONE ? NULL : textures->items[id];
}

static bool put_texture(fbx_reader *reader, const fbx_object *object, mk_texture_role role,
                        const mk_mesh *mesh, uint32_t *index)
{
    if (*index == MK_NONE) {
        mk_material plain = mk_default_material();
        plain.name = mk_fbx_name(reader, object->name);
        *index = plain.name ? mk_scene_push_material(reader->job, reader->scene, &plain) : MK_NONE;
        if (*index == MK_NONE)
            return false;
    }
    mk_material *material = &reader->scene->materials.items[*index];
    if (material->textures[role].image != MK_NONE)
        return true;
    if (role == MK_TEXTURE_BASE_COLOR)
        material->base_color = (mk_vec4){1, 1, 1, material->base_color.w};
    else if (role == MK_TEXTURE_EMISSIVE)
        material->emissive = mk_v3(1, 1, 1);
    return mk_fbx_read_texture(reader, object, mesh, &material->textures[role]);
}

// Version 6100 connects textures to the model, and gives them to faces as it does materials.
static bool read_face_textures(fbx_reader *reader, const fbx_geometry *geometry, const object_list *textures,
                               uint32_t *materials)
{
    static const char *const elements[MK_TEXTURE_ROLES] = {
        [MK_TEXTURE_BASE_COLOR] = "LayerElementTexture",
        [MK_TEXTURE_NORMAL] = "LayerElementNormalMapTextures",
        [MK_TEXTURE_EMISSIVE] = "LayerElementEmissiveTextures",
    };
    const mk_mesh *mesh = reader->scene->meshes.items[geometry->mesh];
    fbx_numbers *ids = &reader->numbers[0];
    for (unsigned role = 0; role < MK_TEXTURE_ROLES; role++) {
        const fbx_record *element =
            elements[role] ? mk_fbx_child(geometry->object->record, elements[role]) : NULL;
        if (!mk_fbx_numbers(&reader->tree, mk_fbx_child(element, "TextureId"), ids))
            return false;
        fbx_mapping mapping = mk_fbx_mapping(element);
        for (uint32_t i = 0; i < geometry->submeshes.count; i++) {
            const fbx_object *texture =
                texture_of_face(mapping, ids, textures, geometry->submeshes.items[i].first_face);
            if (texture && !put_texture(reader, texture, (mk_texture_role)role, mesh, &materials[i]))
                return false;
        }
    }
    return true;
}

static bool list_sources(fbx_reader *reader, const fbx_object *model, object_list *slots,
                         object_list *textures)
{
    for (const fbx_link *link = model->sources; link; link = link->next_source) {
        object_list *list = link->source->kind == FBX_MATERIAL ? slots
                            : is_texture(link->source)         ? textures
                                                               : NULL;
        if (list && link->property.size == 0 && !MK_PUSH(reader->job, reader->pool, list, link->source))
            return false;
    }
    return true;
}

bool mk_fbx_read_materials(fbx_reader *reader, const fbx_geometry *geometry, const fbx_object *model,
                           mk_instance *instance)
{
    const mk_mesh *mesh = reader->scene->meshes.items[geometry->mesh];
    object_list slots = {0}, textures = {0};
    if (!list_sources(reader, model, &slots, &textures))
        return false;
    if (slots.count == 0 && textures.count == 0)
        return true;
    if (!mk_fbx_spend(&reader->tree, (double)mesh->submesh_count * sizeof(uint32_t)))
        return false;
    uint32_t *materials = MK_NEW_RAW(reader->job, &reader->scene->pool, uint32_t, mesh->submesh_count);
    if (!materials)
        return false;
    memset(materials, 0xff, mesh->submesh_count * sizeof *materials);
    for (uint32_t i = 0; slots.count > 0 && i < geometry->submeshes.count; i++) {
        uint32_t slot = geometry->submeshes.items[i].material_slot;
        fbx_object *material = slots.items[slot < slots.count ? slot : 0];
        if (material->index == MK_NONE && !read_material(reader, material, mesh))
            return false;
        materials[i] = material->index;
    }
    instance->materials = materials;
    return textures.count == 0 || read_face_textures(reader, geometry, &textures, materials);
}
