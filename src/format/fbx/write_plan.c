// Decides which model each instance goes on, and the bind pose.
//
// Our skins only say how to get from a mesh to each joint. FBX wants the place of the mesh and of every bone
// in one bind pose, and importers differ in what they do with a skinned mesh whose model is elsewhere. So
// that model is given a place that suits the bones, and stays there.
#include "format/fbx/writer.h"

#include "eval/pose.h"

#define SAME_PLACE 1e-4f

static void mark_bones(const mk_scene *scene, fbx_node_plan *nodes)
{
    for (uint32_t node = 0; node < scene->nodes.count; node++)
        nodes[node].is_bone = scene->nodes.items[node].is_bone;
    for (uint32_t i = 0; i < scene->skins.count; i++)
        for (uint32_t joint = 0; joint < scene->skins.items[i].joint_count; joint++)
            nodes[scene->skins.items[i].joints[joint]].is_bone = true;
    for (uint32_t node = 0; node < scene->nodes.count; node++) {
        uint32_t parent = scene->nodes.items[node].parent;
        uint32_t above = parent == MK_NONE ? MK_NONE : nodes[parent].top_bone;
        nodes[node].top_bone = above == MK_NONE && nodes[node].is_bone ? node : above;
    }
    for (uint32_t node = scene->nodes.count; node-- > 0;)
        if (scene->nodes.items[node].parent != MK_NONE)
            nodes[scene->nodes.items[node].parent].holds_bones |=
                nodes[node].is_bone || nodes[node].holds_bones;
}

static void mark_moving_nodes(const mk_scene *scene, fbx_node_plan *nodes)
{
    for (uint32_t c = 0; c < scene->clips.count; c++) {
        const mk_clip *clip = scene->clips.items[c];
        for (uint32_t i = 0; i < clip->tracks.count; i++)
            if (clip->tracks.items[i].channel <= MK_CHANNEL_SCALE)
                nodes[clip->tracks.items[i].target].moves = true;
    }
    for (uint32_t node = 0; node < scene->nodes.count; node++)
        if (scene->nodes.items[node].parent != MK_NONE)
            nodes[node].moves |= nodes[scene->nodes.items[node].parent].moves;
}

static bool same_size(const mk_affine *a, const mk_affine *b)
{
    float ratio = mk_affine_determinant(a) / mk_affine_determinant(b);
    return fabsf(ratio - 1) < 0.01f;
}

// Where the mesh must be for a joint to be where it was bound before or, failing that, where it rests.
// When the default pose is not the bind pose, the latter is off by that joint's pose, and a plainer place of
// the same size is the likelier.
static mk_affine choose_mesh_place(const fbx_writer *writer, const mk_pose *pose, const mk_skin *skin,
                                   const mk_affine *on_node)
{
    const fbx_node_plan *nodes = writer->nodes;
    uint32_t guide = 0;
    for (uint32_t joint = 1; joint < skin->joint_count; joint++) {
        uint32_t node = skin->joints[joint], best = skin->joints[guide];
        if (nodes[node].is_bound != nodes[best].is_bound ? nodes[node].is_bound : node < best)
            guide = joint;
    }
    const fbx_node_plan *plan = &nodes[skin->joints[guide]];
    const mk_affine *joint_place = plan->is_bound ? &plan->bind : &pose->worlds[skin->joints[guide]];
    mk_affine place = mk_affine_mul(joint_place, &skin->inverse_binds[guide]), inverse;
    if (!mk_affine_invert(&place, &inverse) || mk_affine_near(&place, &MK_AFFINE_IDENTITY, SAME_PLACE))
        return MK_AFFINE_IDENTITY;
    mk_affine difference = mk_affine_mul(&inverse, on_node);
    if (mk_affine_near(&difference, &MK_AFFINE_IDENTITY, SAME_PLACE) ||
        (!plan->is_bound && same_size(&place, on_node)))
        return *on_node;
    return !plan->is_bound && same_size(&place, &MK_AFFINE_IDENTITY) ? MK_AFFINE_IDENTITY : place;
}

static void bind_joints(fbx_writer *writer, const mk_skin *skin, const mk_affine *mesh_place)
{
    for (uint32_t joint = 0; joint < skin->joint_count; joint++) {
        fbx_node_plan *node = &writer->nodes[skin->joints[joint]];
        mk_affine to_mesh;
        if (!node->is_bound && mk_affine_invert(&skin->inverse_binds[joint], &to_mesh)) {
            node->bind = mk_affine_mul(mesh_place, &to_mesh);
            node->is_bound = true;
        }
    }
}

// Returns whether it can stay with its node.
static bool place_skinned(fbx_writer *writer, const mk_pose *pose, uint32_t index)
{
    const mk_instance *instance = &writer->scene->instances.items[index];
    const mk_skin *skin = &writer->scene->skins.items[instance->skin];
    mk_affine *place = &writer->instances[index].bind;
    mk_affine on_node = mk_pose_instance_matrix(pose, index), inverse;
    *place = choose_mesh_place(writer, pose, skin, &on_node);
    // Maya is said to move a skinned mesh with its node as well, so that must stay where it was bound.
    bool stays = !writer->nodes[instance->node].moves && mk_affine_near(place, &on_node, 0) &&
                 mk_affine_invert(&on_node, &inverse);
    if (!stays) {
        mk_transform held = mk_affine_to_transform(place);
        held.shear = mk_v3(0, 0, 0);
        *place = mk_affine_from_transform(&held);
    }
    bind_joints(writer, skin, place);
    return stays;
}

static void plan_instance(fbx_writer *writer, const mk_pose *pose, uint32_t index)
{
    const mk_instance *instance = &writer->scene->instances.items[index];
    fbx_node_plan *node = &writer->nodes[instance->node];
    fbx_instance_plan *plan = &writer->instances[index];
    if (mk_mesh_triangle_count(mk_instance_mesh(writer->scene, index)) == 0)
        return;
    bool skinned = fbx_is_skinned(writer->scene, index);
    bool taken = node->is_bone || node->holds_bones || node->has_mesh || node->lends_name;
    // Importers disagree on how a geometric transform and a skin combine.
    bool offset = skinned && !mk_affine_near(&instance->offset, &MK_AFFINE_IDENTITY, 0);
    plan->home = taken || offset ? FBX_UNDER_NODE : FBX_ON_NODE;
    if (skinned && !place_skinned(writer, pose, index))
        plan->home = FBX_AT_ROOT;
    plan->model = plan->home == FBX_ON_NODE ? node->model : fbx_new_id(writer);
    if (plan->home == FBX_ON_NODE) {
        node->has_mesh = true;
        node->instance = index;
    } else if (!node->is_bone && !node->has_mesh && !node->lends_name) {
        node->lends_name = true;
        node->instance = index;
    }
}

bool mk_fbx_plan(fbx_writer *writer)
{
    mk_job *job = writer->job;
    const mk_scene *scene = writer->scene;
    mk_pose pose;
    writer->nodes = MK_NEW(job, writer->pool, fbx_node_plan, scene->nodes.count);
    writer->instances = MK_NEW(job, writer->pool, fbx_instance_plan, scene->instances.count);
    writer->materials = MK_NEW(job, writer->pool, fbx_id, (size_t)scene->materials.count + 1);
    writer->videos = MK_NEW(job, writer->pool, fbx_id, scene->images.count);
    if (!writer->nodes || !writer->instances || !writer->materials || !writer->videos ||
        !mk_pose_init(job, writer->pool, &pose, scene))
        return false;
    for (uint32_t node = 0; node < scene->nodes.count; node++)
        writer->nodes[node].model = fbx_new_id(writer);
    mark_bones(scene, writer->nodes);
    mark_moving_nodes(scene, writer->nodes);
    for (uint32_t i = 0; i < scene->instances.count; i++)
        plan_instance(writer, &pose, i);

    for (uint32_t node = 0; node < scene->nodes.count; node++) {
        const mk_node *source = &scene->nodes.items[node];
        mk_affine local = mk_affine_from_transform(&source->rest);
        if (!writer->nodes[node].is_bound)
            writer->nodes[node].bind = source->parent == MK_NONE
                                           ? local
                                           : mk_affine_mul(&writer->nodes[source->parent].bind, &local);
    }
    return true;
}
