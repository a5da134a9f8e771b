// `meshkiln info --json`. Items refer to each other by index, and to nothing by null.
#include "info.h"

static json_t *index_json(uint32_t index)
{
    return index == MK_NONE ? json_null() : json_integer(index);
}

static json_t *matrix_json(mk_mat4 matrix)
{
    json_t *list = json_array();
    for (int i = 0; i < 16; i++)
        json_array_append_new(list, cli_json_number(matrix.m[i]));
    return list;
}

static json_t *node_json(const cli_survey *survey, uint32_t node)
{
    json_t *object = json_pack("{so so}", "name", cli_json_text(mk_scene_node_name(survey->scene, node)),
                               "parent", index_json(mk_scene_node_parent(survey->scene, node)));
    if (survey->player) {
        mk_transform local = mk_player_local_transform(survey->player, node);
        json_object_set_new(object, "local", matrix_json(mk_transform_to_matrix(&local)));
        json_object_set_new(object, "world", matrix_json(mk_player_world_matrix(survey->player, node)));
    }
    return object;
}

static json_t *instance_json(const cli_survey *survey, uint32_t instance)
{
    const mk_scene *scene = survey->scene;
    uint32_t mesh = mk_scene_instance_mesh(scene, instance);
    uint32_t submesh_count;
    mk_mesh_submeshes(mk_scene_mesh(scene, mesh), &submesh_count);
    json_t *materials = json_array();
    for (uint32_t s = 0; s < submesh_count; s++)
        json_array_append_new(materials, index_json(mk_scene_instance_material(scene, instance, s)));
    json_t *changes = json_array();
    const char *words[CLI_MOST_CHANGES];
    for (uint32_t i = 0, count = cli_name_changes(survey, instance, words); i < count; i++)
        json_array_append_new(changes, json_string(words[i]));
    return json_pack("{so so so so so}", "node", index_json(mk_scene_instance_node(scene, instance)), "mesh",
                     index_json(mesh), "skin", index_json(mk_scene_instance_skin(scene, instance)),
                     "materials", materials, "changes", changes);
}

static json_t *mesh_json(const cli_survey *survey, uint32_t index)
{
    const mk_mesh *mesh = mk_scene_mesh(survey->scene, index);
    json_t *morphs = json_array();
    for (uint32_t m = 0; m < mk_mesh_morph_count(mesh); m++)
        json_array_append_new(morphs, cli_json_text(cli_morph_name(mesh, m)));
    uint32_t uv_sets = 0;
    while (mk_mesh_attribute(mesh, MK_ATTRIBUTE_UV, uv_sets))
        uv_sets++;
    return json_pack("{so so so so so so so}", "name", cli_json_text(mk_mesh_name(mesh)), "vertices",
                     json_integer(mk_mesh_vertex_count(mesh)), "triangles",
                     json_integer(cli_triangle_count(mesh)), "uv_sets", json_integer(uv_sets), "influences",
                     json_integer(cli_most_influences(mesh)), "morphs", morphs, "bounds",
                     cli_json_box(mk_mesh_bounds(mesh)));
}

static json_t *skin_json(const cli_survey *survey, uint32_t skin)
{
    uint32_t count;
    const uint32_t *nodes = mk_scene_skin_joints(survey->scene, skin, &count);
    json_t *joints = json_array();
    for (uint32_t j = 0; j < count; j++)
        json_array_append_new(joints, json_integer(nodes[j]));
    return json_pack("{so so}", "name", cli_json_text(mk_scene_skin_name(survey->scene, skin)), "joints",
                     joints);
}

static json_t *material_json(const cli_survey *survey, uint32_t index)
{
    const mk_material *material = mk_scene_material(survey->scene, index);
    json_t *images = json_array();
    for (int role = 0; role < MK_TEXTURE_ROLES; role++) {
        if (material->textures[role].image != MK_NONE)
            json_array_append_new(
                images, cli_json_text(mk_scene_image_name(survey->scene, material->textures[role].image)));
    }
    return json_pack("{so so}", "name", cli_json_text(material->name), "images", images);
}

static json_t *clip_json(const cli_survey *survey, uint32_t clip)
{
    const mk_scene *scene = survey->scene;
    return json_pack("{so sf sf}", "name", cli_json_text(mk_scene_clip_name(scene, clip)), "duration",
                     mk_scene_clip_duration(scene, clip), "fps", mk_scene_clip_frame_rate(scene, clip));
}

json_t *cli_survey_json(const cli_survey *survey)
{
    static const struct {
        const char *key;
        uint32_t (*count)(const mk_scene *scene);
        json_t *(*item)(const cli_survey *survey, uint32_t index);
    } tables[] = {
        {"nodes", mk_scene_node_count, node_json},
        {"instances", mk_scene_instance_count, instance_json},
        {"meshes", mk_scene_mesh_count, mesh_json},
        {"skins", mk_scene_skin_count, skin_json},
        {"materials", mk_scene_material_count, material_json},
        {"clips", mk_scene_clip_count, clip_json},
    };
    json_t *document = json_pack("{sI sI so}", "vertices", (json_int_t)survey->vertices, "triangles",
                                 (json_int_t)survey->triangles, "bounds", cli_json_box(survey->bounds));
    for (size_t t = 0; t < sizeof tables / sizeof tables[0]; t++) {
        json_t *list = json_array();
        for (uint32_t i = 0; i < tables[t].count(survey->scene); i++)
            json_array_append_new(list, tables[t].item(survey, i));
        json_object_set_new(document, tables[t].key, list);
    }
    return document;
}
