// Skins, blend shapes and the bind pose.
#include "format/fbx/writer.h"

// The points that one joint weighs on.
typedef struct cluster {
    MK_ARRAY(uint32_t) points;
    MK_ARRAY(double) weights;
} cluster;

static void put_matrix(fbx_emitter *out, const char *name, const mk_affine *m)
{
    double numbers[16] = {[15] = 1};
    fbx_store_vec3(numbers, m->x, 1);
    fbx_store_vec3(numbers + 4, m->y, 1);
    fbx_store_vec3(numbers + 8, m->z, 1);
    fbx_store_vec3(numbers + 12, m->translation, FBX_UNITS_PER_METRE);
    mk_fbx_put_array(out, name, 'd', numbers, MK_COUNT(numbers));
}

static bool add_weight(mk_job *job, mk_pool *pool, cluster *to, uint32_t point, float weight)
{
    return MK_PUSH(job, pool, &to->points, point) && MK_PUSH(job, pool, &to->weights, weight);
}

// One for each joint, and a last one for the points that have no weights.
static cluster *gather_clusters(mk_job *job, mk_pool *pool, const mk_mesh *mesh, const fbx_points *points,
                                uint32_t joint_count)
{
    cluster *clusters = MK_NEW(job, pool, cluster, (size_t)joint_count + 1);
    for (uint32_t point = 0; clusters && point < points->count; point++) {
        uint32_t count;
        const mk_influence *influences = mk_mesh_influences(mesh, points->first_vertex[point], &count);
        for (uint32_t i = 0; i < count; i++)
            if (!add_weight(job, pool, &clusters[influences[i].joint], point, influences[i].weight))
                return NULL;
        if (count == 0 && !add_weight(job, pool, &clusters[joint_count], point, 1))
            return NULL;
    }
    return clusters;
}

// Blender makes the node above a tree of bones an armature, and needs to be told where that was bound.
static mk_affine armature_place(const fbx_writer *writer, uint32_t bone)
{
    uint32_t top = writer->nodes[bone].top_bone;
    uint32_t armature = top == MK_NONE ? MK_NONE : writer->scene->nodes.items[top].parent;
    return armature == MK_NONE ? MK_AFFINE_IDENTITY : writer->nodes[armature].bind;
}

static void write_cluster(fbx_writer *writer, const fbx_instance_plan *plan, fbx_id skin, uint32_t node,
                          const mk_affine *inverse_bind, const cluster *weights)
{
    fbx_emitter *out = writer->out;
    mk_affine to_mesh;
    mk_affine_invert(inverse_bind, &to_mesh);
    mk_affine bone = mk_affine_mul(&plan->bind, &to_mesh);
    mk_affine armature = armature_place(writer, node);

    fbx_id id = fbx_new_id(writer);
    const char *name = mk_fbx_label(writer, writer->scene->nodes.items[node].name, "Node", node);
    mk_fbx_open_object(writer, FBX_WRITE_SUBDEFORMER, id, name, "Cluster");
    mk_fbx_put_int(out, "Version", 100);
    if (weights->points.count > 0) {
        mk_fbx_put_array(out, "Indexes", 'i', weights->points.items, weights->points.count);
        mk_fbx_put_array(out, "Weights", 'd', weights->weights.items, weights->weights.count);
    }
    put_matrix(out, "Transform", inverse_bind);
    put_matrix(out, "TransformLink", &bone);
    put_matrix(out, "TransformAssociateModel", &armature);
    mk_fbx_close(out);
    mk_fbx_connect(writer, id, skin, NULL);
    mk_fbx_connect(writer, writer->nodes[node].model, id, NULL);
}

static bool put_skinning_type(fbx_writer *writer, mk_pool *pool, const mk_mesh *mesh,
                              const fbx_points *points)
{
    cluster shares = {0};
    bool any = false, all = true;
    for (uint32_t point = 0; mesh->dual_quaternion_shares && point < points->count; point++) {
        float share = mesh->dual_quaternion_shares[points->first_vertex[point]];
        any |= share > 0;
        all &= share == 1;
        if (!add_weight(writer->job, pool, &shares, point, share))
            return false;
    }
    mk_fbx_put_string(writer->out, "SkinningType", !any ? "Linear" : all ? "DualQuaternion" : "Blend");
    if (any && !all) {
        mk_fbx_put_array(writer->out, "Indexes", 'i', shares.points.items, shares.points.count);
        mk_fbx_put_array(writer->out, "BlendWeights", 'd', shares.weights.items, shares.weights.count);
    }
    return true;
}

bool mk_fbx_write_skin(fbx_writer *writer, mk_pool *pool, uint32_t index, const fbx_points *points,
                       fbx_id geometry)
{
    if (!fbx_is_skinned(writer->scene, index))
        return true;
    const mk_instance *instance = &writer->scene->instances.items[index];
    const mk_skin *skin = &writer->scene->skins.items[instance->skin];
    const mk_mesh *mesh = mk_instance_mesh(writer->scene, index);
    const fbx_instance_plan *plan = &writer->instances[index];
    const cluster *clusters = gather_clusters(writer->job, pool, mesh, points, skin->joint_count);
    fbx_id id = fbx_new_id(writer);
    mk_fbx_open_object(writer, FBX_WRITE_DEFORMER, id,
                       mk_fbx_label(writer, skin->name, "Skin", instance->skin), "Skin");
    mk_fbx_put_int(writer->out, "Version", 101);
    mk_fbx_put_real(writer->out, "Link_DeformAcuracy", 50);
    if (!clusters || !put_skinning_type(writer, pool, mesh, points))
        return false;
    mk_fbx_close(writer->out);
    mk_fbx_connect(writer, id, geometry, NULL);

    // A cluster with no weights only says where its bone was bound, which once is enough.
    for (uint32_t joint = 0; joint < skin->joint_count; joint++) {
        fbx_node_plan *bone = &writer->nodes[skin->joints[joint]];
        if (clusters[joint].points.count > 0 || !bone->has_cluster)
            write_cluster(writer, plan, id, skin->joints[joint], &skin->inverse_binds[joint],
                          &clusters[joint]);
        bone->has_cluster = true;
    }
    // Points with no weights follow the node, which this model has left.
    if (plan->home == FBX_AT_ROOT && clusters[skin->joint_count].points.count > 0)
        write_cluster(writer, plan, id, instance->node, &instance->offset, &clusters[skin->joint_count]);
    return true;
}

static bool write_shape(fbx_writer *writer, mk_pool *pool, const mk_shape *shape, const fbx_points *points,
                        const char *name, fbx_id channel)
{
    size_t room = MK_MAX(shape->count, 1);
    uint32_t *indices = MK_NEW(writer->job, pool, uint32_t, room);
    double *offsets = MK_NEW(writer->job, pool, double, 6 * room);
    if (!indices || !offsets)
        return false;
    double *normals = offsets + 3 * room;
    // A point has one normal offset for all of its corners. With none, importers work out their own.
    bool has_normals = shape->normals && points->are_vertices;
    size_t count = 0;
    for (uint32_t i = 0; i < shape->count; i++) {
        uint32_t point = points->of_vertex[shape->vertices[i]];
        if (points->first_vertex[point] != shape->vertices[i])
            continue;
        fbx_store_vec3(&offsets[3 * count], shape->positions[i], FBX_UNITS_PER_METRE);
        fbx_store_vec3(&normals[3 * count], has_normals ? shape->normals[i] : mk_v3(0, 0, 0), 1);
        indices[count++] = point;
    }
    count = MK_MAX(count, 1); // importers refuse an empty shape, so it moves point 0 by nothing

    fbx_id id = fbx_new_id(writer);
    mk_fbx_open_object(writer, FBX_WRITE_GEOMETRY, id, name, "Shape");
    mk_fbx_put_int(writer->out, "Version", 100);
    mk_fbx_put_array(writer->out, "Indexes", 'i', indices, count);
    mk_fbx_put_array(writer->out, "Vertices", 'd', offsets, 3 * count);
    mk_fbx_put_array(writer->out, "Normals", 'd', normals, 3 * count);
    mk_fbx_close(writer->out);
    mk_fbx_connect(writer, id, channel, NULL);
    mk_free(pool, offsets);
    mk_free(pool, indices);
    return true;
}

static bool write_channel(fbx_writer *writer, mk_pool *pool, uint32_t instance, uint32_t index,
                          const fbx_points *points)
{
    const mk_morph *morph = &mk_instance_mesh(writer->scene, instance)->morphs[index];
    const char *name = mk_fbx_label(writer, morph->name, "Morph", index);
    fbx_id id = writer->instances[instance].channels[index];
    double percent = 100.0 * fbx_morph_weight(writer->scene, instance, index);
    double *percentages = MK_NEW_RAW(writer->job, pool, double, morph->shape_count);
    if (!percentages)
        return false;
    for (uint32_t i = 0; i < morph->shape_count; i++) {
        percentages[i] = 100.0 * morph->shapes[i].at_weight;
        const char *shape_name = i + 1 == morph->shape_count ? name : mk_fbx_label(writer, NULL, name, i);
        if (!write_shape(writer, pool, &morph->shapes[i], points, shape_name, id))
            return false;
    }
    fbx_emitter *out = writer->out;
    mk_fbx_open_object(writer, FBX_WRITE_SUBDEFORMER, id, name, "BlendShapeChannel");
    mk_fbx_put_int(out, "Version", 100);
    mk_fbx_open(out, "Properties70");
    mk_fbx_put_scalar(out, "DeformPercent", FBX_TYPE_NUMBER, percent);
    mk_fbx_close(out);
    mk_fbx_put_real(out, "DeformPercent", percent);
    mk_fbx_put_array(out, "FullWeights", 'd', percentages, morph->shape_count);
    mk_fbx_close(out);
    return true;
}

bool mk_fbx_write_morphs(fbx_writer *writer, mk_pool *pool, uint32_t instance, const fbx_points *points,
                         fbx_id geometry)
{
    const mk_mesh *mesh = mk_instance_mesh(writer->scene, instance);
    if (mesh->morph_count == 0)
        return true;
    fbx_id *channels = MK_NEW(writer->job, writer->pool, fbx_id, mesh->morph_count);
    if (!channels)
        return false;
    writer->instances[instance].channels = channels;
    fbx_id id = fbx_new_id(writer);
    mk_fbx_open_object(writer, FBX_WRITE_DEFORMER, id, mk_fbx_label(writer, NULL, "Morphs", instance),
                       "BlendShape");
    mk_fbx_put_int(writer->out, "Version", 100);
    mk_fbx_close(writer->out);
    mk_fbx_connect(writer, id, geometry, NULL);
    for (uint32_t morph = 0; morph < mesh->morph_count; morph++) {
        channels[morph] = fbx_new_id(writer);
        mk_fbx_connect(writer, channels[morph], id, NULL);
        if (!write_channel(writer, pool, instance, morph, points))
            return false;
    }
    return true;
}

static void put_pose_node(fbx_emitter *out, fbx_id model, const mk_affine *place)
{
    mk_fbx_open(out, "PoseNode");
    mk_fbx_open(out, "Node");
    mk_fbx_add_long(out, model);
    mk_fbx_close(out);
    put_matrix(out, "Matrix", place);
    mk_fbx_close(out);
}

static bool is_skinned_model(const fbx_writer *writer, uint32_t instance)
{
    return writer->instances[instance].home != FBX_NOWHERE && fbx_is_skinned(writer->scene, instance);
}

// It lists every node, as a bind pose is valid only with all the ancestors of its bones.
void mk_fbx_write_bind_pose(fbx_writer *writer)
{
    const mk_scene *scene = writer->scene;
    uint32_t skinned = 0, own_models = 0;
    for (uint32_t i = 0; i < scene->instances.count; i++) {
        skinned += is_skinned_model(writer, i);
        own_models += is_skinned_model(writer, i) && writer->instances[i].home != FBX_ON_NODE;
    }
    if (skinned == 0)
        return;
    mk_fbx_open_object(writer, FBX_WRITE_POSE, fbx_new_id(writer), "BindPose", "BindPose");
    mk_fbx_put_string(writer->out, "Type", "BindPose");
    mk_fbx_put_int(writer->out, "Version", 100);
    mk_fbx_put_int(writer->out, "NbPoseNodes", (int32_t)(scene->nodes.count + own_models));
    for (uint32_t node = 0; node < scene->nodes.count; node++) {
        const fbx_node_plan *plan = &writer->nodes[node];
        bool holds_skin = plan->has_mesh && is_skinned_model(writer, plan->instance);
        put_pose_node(writer->out, plan->model,
                      holds_skin ? &writer->instances[plan->instance].bind : &plan->bind);
    }
    for (uint32_t i = 0; i < scene->instances.count; i++)
        if (is_skinned_model(writer, i) && writer->instances[i].home != FBX_ON_NODE)
            put_pose_node(writer->out, writer->instances[i].model, &writer->instances[i].bind);
    mk_fbx_close(writer->out);
}
