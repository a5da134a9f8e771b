// The default scene's hierarchy, skins and instances.
#include "format/gltf/reader.h"
#include "format/names.h"
#include "scene/far.h"

#include <string.h>

typedef struct link {
    uint32_t parent;
    bool shown; // part of the default scene
    bool kept;  // that, or needed to pose one of its skins
} link;

typedef struct hierarchy {
    mk_gltf_reader *reader;
    uint32_t count;
    link *links;
    uint32_t *order; // depth first
    uint32_t *skins; // the scene's index for each of the file's, or MK_NONE
} hierarchy;

static uint32_t node_in(mk_gltf_reader *reader, const json_t *array, size_t at, const char *what)
{
    return mk_gltf_required(reader, json_array_get(array, at), what, MK_GLTF_NODES);
}

static const json_t *children_of(mk_gltf_reader *reader, uint32_t node)
{
    return json_object_get(mk_gltf_visit(reader, MK_GLTF_NODES, node), "children");
}

static bool find_parents(hierarchy *tree)
{
    for (uint32_t node = 0; node < tree->count; node++)
        tree->links[node].parent = MK_NONE;
    for (uint32_t node = 0; node < tree->count; node++) {
        const json_t *children = children_of(tree->reader, node);
        for (size_t i = 0; i < json_array_size(children); i++) {
            uint32_t child = node_in(tree->reader, children, i, "children");
            if (child == MK_NONE)
                return false;
            if (tree->links[child].parent != MK_NONE)
                return mk_bad_input(tree->reader->job, "its child %u is already a child of node %u", child,
                                    tree->links[child].parent);
            tree->links[child].parent = node;
        }
    }
    return true;
}

// The stack grows down from the end of `order`: every node is in at most one of the two.
static bool sort_depth_first(hierarchy *tree)
{
    uint32_t done = 0, top = tree->count;
    for (uint32_t node = tree->count; node-- > 0;)
        if (tree->links[node].parent == MK_NONE)
            tree->order[--top] = node;
    while (top < tree->count) {
        uint32_t node = tree->order[top++];
        tree->order[done++] = node;
        const json_t *children = children_of(tree->reader, node);
        for (size_t i = json_array_size(children); i-- > 0;)
            tree->order[--top] = node_in(tree->reader, children, i, "children");
    }
    mk_at(tree->reader->job, NULL, 0);
    return done == tree->count || mk_bad_input(tree->reader->job, "some nodes are their own ancestors");
}

static bool mark_default_scene(hierarchy *tree)
{
    mk_gltf_reader *reader = tree->reader;
    uint32_t scenes = mk_gltf_count(reader, MK_GLTF_SCENES);
    uint32_t chosen = scenes ? mk_gltf_index(reader, reader->root, "scene", MK_GLTF_SCENES) : MK_NONE;
    chosen = chosen == MK_NONE ? 0 : chosen;
    if (scenes > 1)
        mk_warn(reader->job, "choice-guessed", "of the file's %u scenes, only the default one (%u) is read",
                scenes, chosen);
    const json_t *roots = json_object_get(mk_gltf_visit(reader, MK_GLTF_SCENES, chosen), "nodes");
    for (size_t i = 0; i < json_array_size(roots); i++) {
        uint32_t root = node_in(reader, roots, i, "nodes");
        if (root == MK_NONE)
            return false;
        tree->links[root].shown = true;
    }
    for (uint32_t i = 0; i < tree->count; i++) {
        link *node = &tree->links[tree->order[i]];
        node->shown |= node->parent == MK_NONE ? scenes == 0 : tree->links[node->parent].shown;
    }
    return !mk_job_failed(reader->job);
}

static void keep_with_ancestors(hierarchy *tree, uint32_t node)
{
    for (; node != MK_NONE && !tree->links[node].kept; node = tree->links[node].parent)
        tree->links[node].kept = true;
}

static bool mark_needed(hierarchy *tree)
{
    mk_gltf_reader *reader = tree->reader;
    for (uint32_t node = 0; node < tree->count; node++) {
        if (!tree->links[node].shown)
            continue;
        keep_with_ancestors(tree, node);
        uint32_t skin =
            mk_gltf_index(reader, mk_gltf_visit(reader, MK_GLTF_NODES, node), "skin", MK_GLTF_SKINS);
        if (skin == MK_NONE || tree->skins[skin]) // here it only says that the skin was seen
            continue;
        tree->skins[skin] = 1;
        const json_t *joints = json_object_get(mk_gltf_visit(reader, MK_GLTF_SKINS, skin), "joints");
        for (size_t i = 0; i < json_array_size(joints); i++)
            keep_with_ancestors(tree, node_in(reader, joints, i, "joints"));
    }
    return !mk_job_failed(reader->job);
}

static mk_transform read_transform(mk_gltf_reader *reader, const json_t *json)
{
    mk_transform transform = mk_transform_identity();
    if (json_array_size(json_object_get(json, "matrix"))) {
        mk_mat4 matrix = {0};
        mk_gltf_numbers(reader, json, "matrix", matrix.m, 16);
        transform = mk_transform_from_matrix(&matrix);
    }
    mk_gltf_numbers(reader, json, "translation", &transform.translation, 3);
    mk_gltf_numbers(reader, json, "rotation", &transform.rotation, 4);
    mk_gltf_numbers(reader, json, "scale", &transform.scale, 3);
    transform.rotation = mk_quat_normalise(transform.rotation);
    return transform;
}

static mk_vec3 read_remainder(const json_t *json)
{
    const json_t *translation = json_object_get(json, "translation"),
                 *matrix = json_object_get(json, "matrix");
    double numbers[3];
    for (size_t i = 0; i < 3; i++)
        numbers[i] =
            json_number_value(translation ? json_array_get(translation, i) : json_array_get(matrix, 12 + i));
    return mk_remainder_of(numbers, 1);
}

static bool add_node(hierarchy *tree, uint32_t node)
{
    mk_gltf_reader *reader = tree->reader;
    reader->nodes[node].index = MK_NONE;
    if (!tree->links[node].kept)
        return true;
    const json_t *json = mk_gltf_visit(reader, MK_GLTF_NODES, node);
    // Meshes are selected by their node's name, so a node with none borrows its mesh's.
    const json_t *mesh =
        json_array_get(reader->tables[MK_GLTF_MESHES], mk_gltf_index(reader, json, "mesh", MK_GLTF_MESHES));
    const char *name = mk_gltf_text(json, "name", mk_gltf_text(mesh, "name", ""));
    if (!mk_check_name_length(reader->job, strlen(name)))
        return false;
    uint32_t parent = tree->links[node].parent;
    parent = parent == MK_NONE ? MK_NONE : reader->nodes[parent].index;
    uint32_t index =
        mk_scene_push_node(reader->job, reader->scene, name, parent, read_transform(reader, json));
    if (mk_job_failed(reader->job))
        return false;
    mk_node *nodes = reader->scene->nodes.items;
    nodes[index].remainder = read_remainder(json);
    nodes[index].hidden =
        json_is_false(json_object_get(mk_gltf_extension(json, "KHR_node_visibility"), "visible")) ||
        (parent != MK_NONE && nodes[parent].hidden);
    reader->nodes[node].index = index;
    return true;
}

static bool read_inverse_binds(mk_gltf_reader *reader, const json_t *json, uint32_t count, mk_affine *binds)
{
    const char *key = "inverseBindMatrices";
    const mk_mat4 *matrices = NULL;
    if (mk_gltf_is_empty_accessor(reader, json_object_get(json, key))) {
        mk_warn(reader->job, "data-malformed", "'%s' has no elements, and is left out", key);
    } else if (mk_gltf_index(reader, json, key, MK_GLTF_ACCESSORS) != MK_NONE) {
        uint32_t given;
        matrices =
            (mk_mat4 *)mk_gltf_read_floats(reader, reader->pool, json_object_get(json, key), key, 16, &given);
        if (matrices && given < count)
            return mk_bad_input(reader->job, "it has %u joints but %u inverse bind matrices", count, given);
    }
    for (uint32_t i = 0; i < count; i++)
        binds[i] = matrices ? mk_affine_from_mat4(&matrices[i]) : MK_AFFINE_IDENTITY;
    mk_free(reader->pool, matrices);
    return !mk_job_failed(reader->job);
}

// A skin with no mesh is kept too: in a file of clips it says which nodes are bones.
static bool add_skin(hierarchy *tree, uint32_t index)
{
    mk_gltf_reader *reader = tree->reader;
    const json_t *json = mk_gltf_visit(reader, MK_GLTF_SKINS, index),
                 *listed = json_object_get(json, "joints");
    uint32_t count = (uint32_t)json_array_size(listed);
    uint32_t *joints = MK_NEW_RAW(reader->job, reader->pool, uint32_t, count);
    mk_affine *binds = MK_NEW_RAW(reader->job, reader->pool, mk_affine, count);
    if (!joints || !binds)
        return false;
    tree->skins[index] = MK_NONE;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t node = node_in(reader, listed, i, "joints");
        if (node == MK_NONE)
            return false;
        joints[i] = reader->nodes[node].index;
        if (joints[i] == MK_NONE) // it belongs to another scene
            return true;
        reader->scene->nodes.items[joints[i]].is_bone = true;
    }
    mk_skin skin = {mk_gltf_text(json, "name", ""), count, joints, binds};
    if (count > 0 && read_inverse_binds(reader, json, count, binds))
        tree->skins[index] = mk_scene_push_skin(reader->job, reader->scene, &skin);
    return !mk_job_failed(reader->job);
}

// Where a node draws its mesh: once, or as EXT_mesh_gpu_instancing lists.
typedef struct placements {
    uint32_t count;
    const mk_vec3 *translations, *scales;
    const mk_quat *rotations;
} placements;

static const void *read_placement_array(mk_gltf_reader *reader, const json_t *attributes, const char *name,
                                        uint32_t width, placements *places)
{
    const json_t *index = json_object_get(attributes, name);
    uint32_t count;
    const float *values =
        index ? mk_gltf_read_floats(reader, reader->pool, index, name, width, &count) : NULL;
    if (!values)
        return NULL;
    if (places->count != MK_NONE && places->count != count)
        (void)mk_bad_input(reader->job, "'%s' has %u instances, not %u", name, count, places->count);
    places->count = count;
    return values;
}

static bool read_placements(mk_gltf_reader *reader, const json_t *json, placements *places)
{
    const json_t *attributes =
        json_object_get(mk_gltf_extension(json, "EXT_mesh_gpu_instancing"), "attributes");
    places->count = MK_NONE;
    places->translations = read_placement_array(reader, attributes, "TRANSLATION", 3, places);
    places->rotations = read_placement_array(reader, attributes, "ROTATION", 4, places);
    places->scales = read_placement_array(reader, attributes, "SCALE", 3, places);
    if (places->count == MK_NONE)
        places->count = 1;
    return !mk_job_failed(reader->job);
}

static mk_affine placement(const placements *places, uint32_t index)
{
    mk_transform transform = mk_transform_identity();
    if (places->translations)
        transform.translation = places->translations[index];
    if (places->rotations)
        transform.rotation = mk_quat_normalise(places->rotations[index]);
    if (places->scales)
        transform.scale = places->scales[index];
    return mk_affine_from_transform(&transform);
}

static bool add_part(mk_gltf_reader *reader, const json_t *json, uint32_t node, uint32_t skin,
                     mk_gltf_part part, const placements *places)
{
    mk_scene *scene = reader->scene;
    const mk_mesh *mesh = scene->meshes.items[part.mesh];
    if (!mk_within_limit(reader->job, MK_LIMIT_INSTANCES, (double)scene->instances.count + places->count) ||
        !mk_gltf_expand(reader, 4.0 * mesh->morph_count * places->count))
        return false;
    const json_t *given = json_object_get(json, "weights");
    float *weights =
        json_array_size(given) ? MK_NEW(reader->job, &scene->pool, float, mesh->morph_count) : NULL;
    for (uint32_t i = 0; weights && i < mesh->morph_count; i++)
        weights[i] = (float)json_number_value(json_array_get(given, i));
    for (uint32_t i = 0; i < places->count; i++) {
        uint32_t index = mk_scene_push_instance(reader->job, scene, node, part.mesh);
        if (index == MK_NONE)
            return false;
        mk_instance *instance = &scene->instances.items[index];
        instance->skin = mesh->influence_starts ? skin : MK_NONE;
        instance->offset = placement(places, i);
        instance->materials = part.materials;
        instance->morph_weights = weights;
    }
    return !mk_job_failed(reader->job);
}

static bool add_instances(hierarchy *tree, uint32_t node)
{
    mk_gltf_reader *reader = tree->reader;
    const json_t *json = mk_gltf_visit(reader, MK_GLTF_NODES, node);
    uint32_t index = tree->links[node].shown ? mk_gltf_index(reader, json, "mesh", MK_GLTF_MESHES) : MK_NONE;
    if (index == MK_NONE)
        return true;
    uint32_t skin = mk_gltf_index(reader, json, "skin", MK_GLTF_SKINS);
    skin = skin == MK_NONE ? MK_NONE : tree->skins[skin];
    const mk_gltf_mesh *mesh = mk_gltf_read_mesh(reader, index);
    placements places;
    if (!mesh || !read_placements(reader, mk_gltf_visit(reader, MK_GLTF_NODES, node), &places))
        return false;
    mk_gltf_node *added = &reader->nodes[node];
    added->first_instance = reader->scene->instances.count;
    for (uint32_t i = 0; i < mesh->part_count; i++)
        if (!add_part(reader, json, added->index, skin, mesh->parts[i], &places))
            return false;
    added->instance_count = reader->scene->instances.count - added->first_instance;
    return mk_progress(reader->job, "reading", (double)added->index / reader->scene->nodes.count);
}

bool mk_gltf_read_nodes(mk_gltf_reader *reader)
{
    mk_job *job = reader->job;
    uint32_t count = mk_gltf_count(reader, MK_GLTF_NODES), skins = mk_gltf_count(reader, MK_GLTF_SKINS);
    mk_at(job, NULL, 0);
    hierarchy tree = {reader, count, MK_NEW(job, reader->pool, link, count),
                      MK_NEW(job, reader->pool, uint32_t, count), MK_NEW(job, reader->pool, uint32_t, skins)};
    bool ok = tree.links && tree.order && tree.skins && mk_within_limit(job, MK_LIMIT_INSTANCES, count) &&
              find_parents(&tree) && sort_depth_first(&tree) && mark_default_scene(&tree) &&
              mark_needed(&tree);
    for (uint32_t i = 0; ok && i < count; i++)
        ok = add_node(&tree, tree.order[i]);
    for (uint32_t i = 0; ok && i < skins; i++)
        ok = add_skin(&tree, i);
    for (uint32_t i = 0; ok && i < count; i++)
        ok = add_instances(&tree, tree.order[i]);
    return ok;
}
