// Skins with only the joints that carry weight. The others stay in the scene, as nodes.
#include "base/hash.h"
#include "dress/dress.h"

static uint32_t influence_count(const mk_mesh *mesh)
{
    return mesh->influence_starts ? mesh->influence_starts[mesh->vertex_count] : 0;
}

// `renumbered` comes in as a flag for each joint, and leaves as the new numbers of those that were set.
static bool trim_skin(mk_job *job, mk_scene *scene, mk_skin *skin, uint32_t *renumbered)
{
    uint32_t *joints = MK_NEW(job, &scene->pool, uint32_t, skin->joint_count), count = 0;
    mk_affine *inverse_binds = MK_NEW(job, &scene->pool, mk_affine, skin->joint_count);
    if (!joints || !inverse_binds)
        return false;
    for (uint32_t j = 0; j < skin->joint_count; j++) {
        scene->nodes.items[skin->joints[j]].is_bone = true;
        if (!renumbered[j])
            continue;
        joints[count] = skin->joints[j];
        inverse_binds[count] = skin->inverse_binds[j];
        renumbered[j] = count++;
    }
    *skin = (mk_skin){skin->name, count, joints, inverse_binds};
    return true;
}

static uint32_t renumber_mesh(mk_job *job, mk_scene *scene, uint32_t index, const uint32_t *renumbered)
{
    const mk_mesh *original = scene->meshes.items[index];
    uint32_t count = influence_count(original);
    if (count == 0 || renumbered[original->joint_count - 1] == original->joint_count - 1)
        return index;
    mk_mesh *mesh = mk_mesh_derive(job, original);
    index = mk_scene_push_mesh(job, scene, mesh);
    if (index == MK_NONE ||
        !(mesh->influences = MK_COPY(job, &mesh->shared.pool, mk_influence, original->influences, count)))
        return MK_NONE;
    for (uint32_t i = 0; i < count; i++)
        mesh->influences[i].joint = renumbered[mesh->influences[i].joint];
    return mk_mesh_finish(job, mesh) ? index : MK_NONE;
}

// For each instance, the first that has the same mesh and skin.
static const uint32_t *first_alike(mk_job *job, mk_pool *pool, const mk_scene *scene)
{
    uint64_t *keys = MK_NEW(job, pool, uint64_t, scene->instances.count);
    for (uint32_t i = 0; keys && i < scene->instances.count; i++)
        keys[i] = (uint64_t)scene->instances.items[i].mesh << 32 | scene->instances.items[i].skin;
    return keys ? mk_first_equal(job, pool, keys, scene->instances.count, sizeof *keys) : NULL;
}

static bool trim(mk_job *job, mk_pool *pool, mk_scene *scene)
{
    mk_instance *instances = scene->instances.items;
    uint32_t **renumbered = MK_NEW(job, pool, uint32_t *, scene->skins.count);
    const uint32_t *first = first_alike(job, pool, scene);
    if (!renumbered || !first)
        return false;
    for (uint32_t s = 0; s < scene->skins.count; s++)
        if (!(renumbered[s] = MK_NEW(job, pool, uint32_t, scene->skins.items[s].joint_count)))
            return false;
    for (uint32_t i = 0; i < scene->instances.count; i++) {
        const mk_mesh *mesh = mk_instance_mesh(scene, i);
        if (influence_count(mesh) == 0)
            instances[i].skin = MK_NONE;
        for (uint32_t k = 0; first[i] == i && instances[i].skin != MK_NONE && k < influence_count(mesh); k++)
            renumbered[instances[i].skin][mesh->influences[k].joint] = 1;
    }
    for (uint32_t s = 0; s < scene->skins.count; s++)
        if (!trim_skin(job, scene, &scene->skins.items[s], renumbered[s]))
            return false;
    for (uint32_t i = 0; i < scene->instances.count; i++) {
        if (instances[i].skin == MK_NONE)
            continue;
        instances[i].mesh = first[i] < i
                                ? instances[first[i]].mesh
                                : renumber_mesh(job, scene, instances[i].mesh, renumbered[instances[i].skin]);
        if (instances[i].mesh == MK_NONE)
            return false;
    }
    return mk_scene_drop_unused(job, scene);
}

bool mk_trim_skins(mk_job *job, mk_scene *scene)
{
    mk_pool pool = mk_pool_make(job);
    bool trimmed = trim(job, &pool, scene);
    mk_pool_free(&pool);
    return trimmed;
}
