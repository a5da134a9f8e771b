// Instances and skins as stricter formats want them. What a format lacks becomes an extra node.
#include "base/text.h"
#include "ops/lower/steps.h"

#include <string.h>

uint32_t mk_lower_add_node(mk_lowerer *lowerer, uint32_t like, const char *suffix, uint32_t parent,
                           mk_transform rest)
{
    mk_scene *scene = lowerer->scene;
    mk_node node = scene->nodes.items[like];
    node.name = mk_format(lowerer->job, &scene->pool, "%s%s", node.name, suffix);
    node.parent = parent;
    node.rest = rest;
    bool ok = node.name && mk_lower_spend(lowerer, (double)(sizeof node + strlen(node.name))) &&
              MK_PUSH(lowerer->job, &scene->pool, &scene->nodes, node);
    return ok ? scene->nodes.count - 1 : MK_NONE;
}

static uint32_t count_unweighted(const mk_mesh *mesh)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < mesh->vertex_count; i++)
        count += mesh->influence_starts[i] == mesh->influence_starts[i + 1];
    return count;
}

static bool weigh_the_rest(mk_job *job, const mk_mesh *old, uint32_t joint, mk_mesh *mesh)
{
    size_t total = (size_t)old->influence_starts[old->vertex_count] + count_unweighted(old);
    uint32_t *starts = MK_NEW(job, &mesh->shared.pool, uint32_t, (size_t)old->vertex_count + 1);
    mk_influence *influences = MK_NEW_RAW(job, &mesh->shared.pool, mk_influence, total);
    if (!starts || !influences)
        return false;
    for (uint32_t i = 0; i < old->vertex_count; i++) {
        uint32_t count = old->influence_starts[i + 1] - old->influence_starts[i];
        influences[starts[i]] = (mk_influence){joint, 1};
        memcpy(influences + starts[i], old->influences + old->influence_starts[i],
               count * sizeof *influences);
        starts[i + 1] = starts[i] + MK_MAX(count, 1u);
    }
    mesh->influence_starts = starts;
    mesh->influences = influences;
    return mk_mesh_finish(job, mesh);
}

// Vertices with no weight follow the instance's node, so they get a joint that does.
static bool lower_unweighted(mk_lowerer *lowerer, mk_instance *instance)
{
    mk_job *job = lowerer->job;
    mk_scene *scene = lowerer->scene;
    const mk_mesh *old = scene->meshes.items[instance->mesh];
    if (old->max_influences == 0)
        instance->skin = MK_NONE;
    if (instance->skin == MK_NONE || count_unweighted(old) == 0)
        return true;
    mk_skin skin = scene->skins.items[instance->skin];
    uint32_t added = skin.joint_count++;
    uint32_t *joints = MK_NEW_RAW(job, &scene->pool, uint32_t, skin.joint_count);
    mk_affine *binds = MK_NEW_RAW(job, &scene->pool, mk_affine, skin.joint_count);
    if (!joints || !binds || !mk_lower_spend(lowerer, 64.0 * ((double)old->vertex_count + added)))
        return false;
    skin.joints = memcpy(joints, skin.joints, added * sizeof *joints);
    skin.inverse_binds = memcpy(binds, skin.inverse_binds, added * sizeof *binds);
    joints[added] =
        mk_lower_add_node(lowerer, instance->node, "_unweighted", instance->node, mk_transform_identity());
    binds[added] = instance->offset;
    instance->skin = scene->skins.count;
    mk_mesh *mesh = mk_mesh_derive(job, old);
    instance->mesh = mk_scene_push_mesh(job, scene, mesh);
    return mesh && !mk_job_failed(job) && MK_PUSH(job, &scene->pool, &scene->skins, skin) &&
           weigh_the_rest(job, old, added, mesh);
}

// An instance that its node cannot carry moves to a child of the same name, so selections still find it.
// Of several, none stays behind: three.js would play its morph weights on the others below it.
static bool lower_offsets(mk_lowerer *lowerer)
{
    mk_scene *scene = lowerer->scene;
    uint32_t *carried = MK_NEW(lowerer->job, lowerer->pool, uint32_t, scene->nodes.count);
    for (uint32_t i = 0; carried && i < scene->instances.count; i++)
        carried[scene->instances.items[i].node]++;
    for (uint32_t i = 0; carried && i < scene->instances.count; i++) {
        mk_instance *instance = &scene->instances.items[i];
        if (instance->skin != MK_NONE && !lowerer->can.loose_skins) // every vertex has a joint by now
            instance->offset = MK_AFFINE_IDENTITY;
        mk_transform offset = mk_affine_to_transform(&instance->offset);
        bool fits =
            lowerer->can.instance_offsets
                ? lowerer->can.shear || mk_equal(offset.shear, mk_v3(0, 0, 0))
                : carried[instance->node] == 1 && mk_affine_near(&instance->offset, &MK_AFFINE_IDENTITY, 0);
        if (fits)
            continue;
        instance->node = mk_lower_add_node(lowerer, instance->node, "", instance->node, offset);
        instance->offset = MK_AFFINE_IDENTITY;
        if (instance->node == MK_NONE)
            return false;
        scene->nodes.items[instance->node].is_bone = false;
    }
    return carried != NULL;
}

// `listed_by` holds, for each node, one more than the last skin that listed it.
static bool make_joints_distinct(mk_lowerer *lowerer, uint32_t index, uint32_t *listed_by)
{
    mk_skin *skin = &lowerer->scene->skins.items[index];
    uint32_t *joints =
        MK_COPY(lowerer->job, &lowerer->scene->pool, uint32_t, skin->joints, skin->joint_count);
    if (!joints)
        return false;
    for (uint32_t i = 0; i < skin->joint_count; i++) {
        uint32_t node = joints[i];
        if (listed_by[node] == index + 1)
            joints[i] = mk_lower_add_node(lowerer, node, "_twin", node, mk_transform_identity());
        listed_by[node] = index + 1;
    }
    skin->joints = joints;
    return !mk_job_failed(lowerer->job);
}

static bool tighten_skins(mk_lowerer *lowerer)
{
    mk_scene *scene = lowerer->scene;
    uint32_t *listed_by = MK_NEW(lowerer->job, lowerer->pool, uint32_t, scene->nodes.count);
    uint32_t *roots = MK_NEW(lowerer->job, lowerer->pool, uint32_t, scene->nodes.count);
    if (!listed_by || !roots)
        return false;
    for (uint32_t i = 0; i < scene->nodes.count; i++)
        roots[i] = scene->nodes.items[i].parent == MK_NONE ? i : roots[scene->nodes.items[i].parent];
    bool several_roots = false;
    for (uint32_t i = 0; i < scene->skins.count; i++) {
        const mk_skin *skin = &scene->skins.items[i];
        for (uint32_t joint = 1; joint < skin->joint_count; joint++)
            several_roots |= roots[skin->joints[joint]] != roots[skin->joints[0]];
        if (!make_joints_distinct(lowerer, i, listed_by))
            return false;
    }
    return !several_roots || mk_scene_insert_root(lowerer->job, scene, "Root", mk_transform_identity());
}

bool mk_lower_instances(mk_lowerer *lowerer)
{
    bool loose = lowerer->can.loose_skins;
    for (uint32_t i = 0; !loose && i < lowerer->scene->instances.count; i++)
        if (!lower_unweighted(lowerer, &lowerer->scene->instances.items[i]))
            return false;
    return lower_offsets(lowerer) && (loose || tighten_skins(lowerer));
}
