// Changes to a scene's tables that renumber things.
#include "base/text.h"
#include "scene/scene.h"

static uint32_t shifted(uint32_t index, uint32_t by)
{
    return index == MK_NONE ? MK_NONE : index + by;
}

static uint32_t *shifted_copy(mk_job *job, mk_pool *pool, const uint32_t *indices, uint32_t count,
                              uint32_t by)
{
    uint32_t *copy = MK_NEW_RAW(job, pool, uint32_t, count);
    for (uint32_t i = 0; copy && i < count; i++)
        copy[i] = shifted(indices ? indices[i] : i, by);
    return copy;
}

// How many of each thing a scene held before another was appended.
typedef struct bases {
    uint32_t node, instance, mesh, skin, material;
} bases;

bool mk_scene_add_materials(mk_job *job, mk_scene *scene, const mk_scene *other)
{
    uint32_t first_image = scene->images.count;
    for (uint32_t i = 0; i < other->images.count; i++) {
        if (!MK_PUSH(job, &scene->pool, &scene->images, other->images.items[i]))
            return false;
        mk_shared_retain(&other->images.items[i]->shared);
    }
    for (uint32_t i = 0; i < other->materials.count; i++) {
        mk_material material = other->materials.items[i];
        for (int role = 0; role < MK_TEXTURE_ROLES; role++)
            material.textures[role].image = shifted(material.textures[role].image, first_image);
        if (mk_scene_push_material(job, scene, &material) == MK_NONE)
            return false;
    }
    return true;
}

static bool append_skeleton(mk_job *job, mk_scene *scene, const mk_scene *other, bases base)
{
    for (uint32_t i = 0; i < other->nodes.count; i++) {
        mk_node node = other->nodes.items[i];
        node.name = mk_name_copy(job, &scene->pool, node.name);
        node.parent = shifted(node.parent, base.node);
        if (!node.name || !MK_PUSH(job, &scene->pool, &scene->nodes, node))
            return false;
    }
    for (uint32_t i = 0; i < other->skins.count; i++) {
        mk_skin skin = other->skins.items[i];
        skin.joints = shifted_copy(job, &scene->pool, skin.joints, skin.joint_count, base.node);
        if (!skin.joints || mk_scene_push_skin(job, scene, &skin) == MK_NONE)
            return false;
        mk_free(&scene->pool, skin.joints);
    }
    return true;
}

// Where one of `other`'s sources is among the scene's, which has taken them.
static uint32_t find_source(const mk_scene *scene, const mk_scene *other, uint32_t source)
{
    for (uint32_t i = 0; source < other->sources.files.count && i < scene->sources.files.count; i++)
        if (strcmp(scene->sources.files.items[i].path, other->sources.files.items[source].path) == 0)
            return i;
    return 0;
}

static bool append_instances(mk_job *job, mk_scene *scene, const mk_scene *other, bases base)
{
    for (uint32_t i = 0; i < other->meshes.count; i++) {
        if (mk_scene_push_mesh(job, scene, mk_mesh_retain(other->meshes.items[i])) == MK_NONE)
            return false;
    }
    mk_pool *pool = &scene->pool;
    for (uint32_t i = 0; i < other->instances.count; i++) {
        mk_instance instance = other->instances.items[i];
        const mk_mesh *mesh = other->meshes.items[instance.mesh];
        instance.node += base.node;
        instance.mesh += base.mesh;
        instance.skin = shifted(instance.skin, base.skin);
        instance.source = find_source(scene, other, instance.source);
        if (instance.materials)
            instance.materials =
                shifted_copy(job, pool, instance.materials, mesh->submesh_count, base.material);
        if (instance.morph_weights)
            instance.morph_weights = MK_COPY(job, pool, float, instance.morph_weights, mesh->morph_count);
        if (mk_job_failed(job) || !MK_PUSH(job, pool, &scene->instances, instance))
            return false;
    }
    return true;
}

static bool append_clips(mk_job *job, mk_scene *scene, const mk_scene *other, bases base)
{
    mk_pool scratch = mk_pool_make(job);
    const uint32_t *node_map = shifted_copy(job, &scratch, NULL, other->nodes.count, base.node);
    const uint32_t *instance_map = shifted_copy(job, &scratch, NULL, other->instances.count, base.instance);
    bool done = node_map && instance_map;
    for (uint32_t i = 0; done && i < other->clips.count; i++) {
        const mk_clip *clip = other->clips.items[i];
        if (base.node == 0 && base.instance == 0) {
            mk_shared_retain(&clip->shared);
        } else {
            mk_clip *moved = mk_clip_remap(job, clip, node_map, instance_map);
            if (moved)
                mk_clip_set_file(job, moved, mk_scene_main_file(other));
            clip = mk_clip_finished(job, moved);
        }
        done = mk_scene_push_clip(job, scene, clip) != MK_NONE;
    }
    mk_pool_free(&scratch);
    return done;
}

bool mk_scene_add_sources(mk_job *job, mk_scene *scene, const mk_scene *other)
{
    for (uint32_t i = 0; i < other->sources.files.count; i++) {
        if (!mk_source_list_add(job, &scene->sources, other->sources.files.items[i]))
            return false;
    }
    return true;
}

bool mk_scene_append(mk_job *job, mk_scene *scene, const mk_scene *other)
{
    bases base = {scene->nodes.count, scene->instances.count, scene->meshes.count, scene->skins.count,
                  scene->materials.count};
    return mk_scene_add_sources(job, scene, other) && mk_scene_add_materials(job, scene, other) &&
           append_skeleton(job, scene, other, base) && append_instances(job, scene, other, base) &&
           append_clips(job, scene, other, base);
}

mk_scene *mk_scene_clone(mk_job *job, const mk_scene *scene)
{
    mk_scene *clone = mk_scene_begin(job);
    if (!clone)
        return NULL;
    clone->recipe = scene->recipe;
    if (scene->recipe)
        mk_shared_retain(&scene->recipe->shared);
    clone->edited = scene->edited;
    clone->file_scale = scene->file_scale;
    clone->is_capture = scene->is_capture;
    clone->file_axes_in_root = scene->file_axes_in_root;
    if (mk_scene_append(job, clone, scene) &&
        (!scene->title || (clone->title = mk_name_copy(job, &clone->pool, scene->title))) &&
        (!scene->bone_map || (clone->bone_map = mk_format(job, &clone->pool, "%s", scene->bone_map))))
        return clone;
    mk_scene_destroy(clone);
    return NULL;
}

static bool remap_clips(mk_job *job, mk_scene *scene, const uint32_t *node_map, const uint32_t *instance_map)
{
    for (uint32_t i = 0; i < scene->clips.count; i++) {
        mk_clip *clip = mk_clip_remap(job, scene->clips.items[i], node_map, instance_map);
        if (!mk_scene_replace_clip(scene, i, mk_clip_finished(job, clip)))
            return false;
    }
    return true;
}

bool mk_scene_keep_instances(mk_job *job, mk_scene *scene, const bool *keep)
{
    uint32_t *map = MK_NEW_RAW(job, &scene->pool, uint32_t, scene->instances.count);
    if (!map)
        return false;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < scene->instances.count; i++) {
        map[i] = keep[i] ? kept : MK_NONE;
        if (keep[i])
            scene->instances.items[kept++] = scene->instances.items[i];
    }
    bool done = kept == scene->instances.count || remap_clips(job, scene, NULL, map);
    scene->instances.count = kept;
    mk_free(&scene->pool, map);
    return done;
}

// A map starts as MK_NONE throughout; `mark` what is in use, then `compact` the table to number it.
static uint32_t *unmarked(mk_job *job, mk_pool *pool, uint32_t count)
{
    uint32_t *map = MK_NEW_RAW(job, pool, uint32_t, count);
    return map ? memset(map, 0xFF, count * sizeof *map) : NULL;
}

static void mark(uint32_t *map, uint32_t index)
{
    if (index != MK_NONE)
        map[index] = 0;
}

static uint32_t renumbered(const uint32_t *map, uint32_t index)
{
    return index == MK_NONE ? MK_NONE : map[index];
}

static void compact(void *items, uint32_t *count, size_t size, uint32_t *map)
{
    uint32_t kept = 0;
    for (uint32_t i = 0; i < *count; i++) {
        if (map[i] != MK_NONE) {
            memmove((char *)items + kept * size, (char *)items + i * size, size);
            map[i] = kept++;
        }
    }
    *count = kept;
}

static bool drop_unused_geometry(mk_job *job, mk_pool *scratch, mk_scene *scene)
{
    uint32_t *meshes = unmarked(job, scratch, scene->meshes.count);
    uint32_t *skins = unmarked(job, scratch, scene->skins.count);
    if (!meshes || !skins)
        return false;
    for (uint32_t i = 0; i < scene->instances.count; i++) {
        mark(meshes, scene->instances.items[i].mesh);
        mark(skins, scene->instances.items[i].skin);
    }
    for (uint32_t i = 0; i < scene->meshes.count; i++) {
        if (meshes[i] == MK_NONE)
            mk_shared_release(&scene->meshes.items[i]->shared);
    }
    compact(scene->meshes.items, &scene->meshes.count, sizeof(const mk_mesh *), meshes);
    compact(scene->skins.items, &scene->skins.count, sizeof(mk_skin), skins);
    for (uint32_t i = 0; i < scene->instances.count; i++) {
        mk_instance *instance = &scene->instances.items[i];
        instance->mesh = renumbered(meshes, instance->mesh);
        instance->skin = renumbered(skins, instance->skin);
    }
    return true;
}

static bool drop_unused_materials(mk_job *job, mk_pool *scratch, mk_scene *scene)
{
    uint32_t *map = unmarked(job, scratch, scene->materials.count);
    if (!map)
        return false;
    for (uint32_t i = 0; i < scene->instances.count; i++) {
        for (uint32_t s = 0; s < mk_instance_mesh(scene, i)->submesh_count; s++)
            mark(map, mk_instance_material(&scene->instances.items[i], s));
    }
    compact(scene->materials.items, &scene->materials.count, sizeof(mk_material), map);
    for (uint32_t i = 0; i < scene->instances.count; i++) {
        mk_instance *instance = &scene->instances.items[i];
        uint32_t count = mk_instance_mesh(scene, i)->submesh_count;
        // Instances may share one list, so each gets a new one.
        uint32_t *materials = instance->materials ? MK_NEW_RAW(job, &scene->pool, uint32_t, count) : NULL;
        for (uint32_t s = 0; materials && s < count; s++)
            materials[s] = renumbered(map, instance->materials[s]);
        instance->materials = materials;
    }
    return !mk_job_failed(job);
}

bool mk_scene_drop_unused_images(mk_job *job, mk_pool *scratch, mk_scene *scene)
{
    uint32_t *map = unmarked(job, scratch, scene->images.count);
    if (!map)
        return false;
    for (uint32_t i = 0; i < scene->materials.count; i++) {
        for (int role = 0; role < MK_TEXTURE_ROLES; role++)
            mark(map, scene->materials.items[i].textures[role].image);
    }
    for (uint32_t i = 0; i < scene->images.count; i++) {
        if (map[i] == MK_NONE)
            mk_shared_release(&scene->images.items[i]->shared);
    }
    compact(scene->images.items, &scene->images.count, sizeof(const mk_image *), map);
    for (uint32_t i = 0; i < scene->materials.count; i++) {
        mk_texture *textures = scene->materials.items[i].textures;
        for (int role = 0; role < MK_TEXTURE_ROLES; role++)
            textures[role].image = renumbered(map, textures[role].image);
    }
    return true;
}

bool mk_scene_merge_images(mk_job *job, mk_pool *scratch, mk_scene *scene)
{
    uint32_t *first = MK_NEW(job, scratch, uint32_t, scene->images.count);
    if (!first)
        return false;
    for (uint32_t i = 0; i < scene->images.count; i++) {
        mk_bytes file = scene->images.items[i]->file;
        for (first[i] = file.size > 0 ? 0 : i; first[i] < i; first[i]++) {
            mk_bytes earlier = scene->images.items[first[i]]->file;
            if (earlier.size == file.size && memcmp(earlier.data, file.data, file.size) == 0)
                break;
        }
    }
    for (uint32_t i = 0; i < scene->materials.count; i++) {
        mk_texture *textures = scene->materials.items[i].textures;
        for (int role = 0; role < MK_TEXTURE_ROLES; role++)
            textures[role].image = renumbered(first, textures[role].image);
    }
    return mk_scene_drop_unused_images(job, scratch, scene);
}

bool mk_scene_drop_unused(mk_job *job, mk_scene *scene)
{
    mk_pool scratch = mk_pool_make(job);
    bool done = drop_unused_geometry(job, &scratch, scene) && drop_unused_materials(job, &scratch, scene) &&
                mk_scene_drop_unused_images(job, &scratch, scene);
    mk_pool_free(&scratch);
    return done;
}

// What was in world space is now in the new root's.
static bool remap_clips_under_root(mk_job *job, mk_scene *scene, const uint32_t *node_map)
{
    for (uint32_t i = 0; i < scene->clips.count; i++) {
        mk_clip *clip = mk_clip_remap(job, scene->clips.items[i], node_map, NULL);
        for (uint32_t t = 0; clip && t < clip->vertex_tracks.count; t++) {
            mk_vertex_track *track = &clip->vertex_tracks.items[t];
            track->space_node = track->final && track->space_node == MK_NONE ? 0 : track->space_node;
        }
        if (!mk_scene_replace_clip(scene, i, mk_clip_finished(job, clip)))
            return false;
    }
    return true;
}

bool mk_scene_insert_root(mk_job *job, mk_scene *scene, const char *name, mk_transform rest)
{
    uint32_t count = scene->nodes.count;
    const uint32_t *node_map = shifted_copy(job, &scene->pool, NULL, count, 1);
    if (!node_map || mk_scene_push_node(job, scene, name, MK_NONE, rest) == MK_NONE)
        return false;
    mk_node *nodes = scene->nodes.items;
    mk_node root = nodes[count];
    for (uint32_t i = count; i > 0; i--) {
        nodes[i] = nodes[i - 1];
        if (nodes[i].parent == MK_NONE)
            nodes[i].inheritance = MK_INHERIT_MATRIX;
        nodes[i].parent = nodes[i].parent == MK_NONE ? 0 : nodes[i].parent + 1;
    }
    nodes[0] = root;
    for (uint32_t i = 0; i < scene->skins.count; i++) {
        mk_skin *skin = &scene->skins.items[i];
        skin->joints = shifted_copy(job, &scene->pool, skin->joints, skin->joint_count, 1);
    }
    for (uint32_t i = 0; i < scene->instances.count; i++)
        scene->instances.items[i].node++;
    return !mk_job_failed(job) && remap_clips_under_root(job, scene, node_map);
}
