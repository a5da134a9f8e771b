// A skin has a cluster for each bone: the points that it weighs on, and how the two stood when bound.
#include "format/fbx/reader.h"

typedef MK_ARRAY(mk_point_weight) weight_list;

// `*found` is false, and the matrix the identity, if the cluster has none.
static bool read_matrix(fbx_reader *reader, const fbx_record *record, mk_affine *matrix, bool *found)
{
    fbx_numbers *numbers = &reader->numbers[0];
    *matrix = MK_AFFINE_IDENTITY;
    *found = record != NULL;
    if (!record)
        return true;
    if (!mk_fbx_numbers(&reader->tree, record, numbers))
        return false;
    if (numbers->count != 16)
        return mk_bad_input(reader->job, "a matrix has %u numbers, not 16", numbers->count);
    const double *m = numbers->items;
    *matrix =
        (mk_affine){fbx_vec3(m, 1), fbx_vec3(m + 4, 1), fbx_vec3(m + 8, 1), fbx_vec3(m + 12, reader->metres)};
    return mk_affine_is_finite(matrix) || mk_bad_input(reader->job, "a matrix is not finite");
}

// `Transform` takes the mesh's node to the bone, and `TransformLink` the bone to the world.
static bool read_binding(fbx_reader *reader, const fbx_record *cluster, fbx_geometry *geometry)
{
    mk_affine to_bone, bone;
    bool has_to_bone, has_bone;
    if (!read_matrix(reader, mk_fbx_child(cluster, "Transform"), &to_bone, &has_to_bone) ||
        !read_matrix(reader, mk_fbx_child(cluster, "TransformLink"), &bone, &has_bone))
        return false;
    if (!has_to_bone)
        mk_affine_invert(&bone, &to_bone);
    return MK_PUSH(reader->job, reader->pool, &geometry->inverse_binds, to_bone);
}

static bool read_weights(fbx_reader *reader, mk_pool *pool, const fbx_record *cluster, uint32_t joint,
                         const mk_polygons *polygons, weight_list *list)
{
    fbx_numbers *points = &reader->numbers[0], *weights = &reader->numbers[1];
    if (!mk_fbx_numbers(&reader->tree, mk_fbx_child(cluster, "Indexes"), points) ||
        !mk_fbx_numbers(&reader->tree, mk_fbx_child(cluster, "Weights"), weights))
        return false;
    if (points->count != weights->count)
        return mk_bad_input(reader->job, "a cluster of '%s' has %u vertices but %u weights", polygons->name,
                            points->count, weights->count);
    for (uint32_t i = 0; i < points->count; i++) {
        mk_point_weight weight = {fbx_index(points->items[i], polygons->point_count), joint,
                                  (float)weights->items[i]};
        if (weight.point != MK_NONE && weight.weight >= 0 && isfinite(weight.weight)) {
            if (!MK_PUSH(reader->job, pool, list, weight))
                return false;
        } else if (mk_fbx_notice(reader, FBX_NOTICE_STRAY_WEIGHT)) {
            mk_warn(reader->job, "reference-broken",
                    "skin weights of '%s' that are negative or name no vertex are dropped", polygons->name);
        }
    }
    return true;
}

static bool read_clusters(fbx_reader *reader, mk_pool *pool, const fbx_object *skin, fbx_geometry *geometry,
                          mk_polygons *polygons)
{
    weight_list weights = {0};
    FBX_EACH_SOURCE (link, skin, FBX_DEFORMER, "Cluster") {
        const fbx_record *cluster = link->source->record;
        const fbx_object *bone = fbx_first_source(link->source, FBX_MODEL, NULL);
        if (!mk_fbx_visit_object(&reader->tree, link->source))
            return false;
        if (!bone) {
            if (mk_fbx_notice(reader, FBX_NOTICE_BONELESS_CLUSTER))
                mk_warn(reader->job, "reference-broken",
                        "'%s' is weighted to a bone that is not in the file; those weights are dropped",
                        polygons->name);
            continue;
        }
        if (fbx_is(fbx_child_string(cluster, "Mode"), "Additive") &&
            mk_fbx_notice(reader, FBX_NOTICE_ADDITIVE_CLUSTER))
            mk_warn(reader->job, "skinning-changed",
                    "the additive skin weights of '%s' are read as ordinary ones", polygons->name);
        if (!read_weights(reader, pool, cluster, geometry->joints.count, polygons, &weights) ||
            !read_binding(reader, cluster, geometry) ||
            !MK_PUSH(reader->job, reader->pool, &geometry->joints, bone->index))
            return false;
    }
    polygons->weights = weights.items;
    polygons->weight_count = weights.count;
    return true;
}

static bool read_dual_quaternion_shares(fbx_reader *reader, mk_pool *pool, const fbx_record *skin,
                                        mk_polygons *polygons)
{
    fbx_text type = fbx_child_string(skin, "SkinningType");
    bool everywhere = fbx_is(type, "DualQuaternion");
    if (!everywhere && !fbx_is(type, "Blend"))
        return true;
    float *shares = MK_NEW(reader->job, pool, float, polygons->point_count);
    if (!shares)
        return false;
    polygons->dual_quaternion_shares = shares;
    if (everywhere) {
        for (uint32_t point = 0; point < polygons->point_count; point++)
            shares[point] = 1;
        return true;
    }

    fbx_numbers *points = &reader->numbers[0], *weights = &reader->numbers[1];
    if (!mk_fbx_numbers(&reader->tree, mk_fbx_child(skin, "Indexes"), points) ||
        !mk_fbx_numbers(&reader->tree, mk_fbx_child(skin, "BlendWeights"), weights))
        return false;
    for (uint32_t i = 0; i < weights->count; i++) {
        uint32_t point = fbx_index(i < points->count ? points->items[i] : i, polygons->point_count);
        if (point != MK_NONE)
            shares[point] = (float)fmin(fmax(weights->items[i], 0), 1);
    }
    return true;
}

bool mk_fbx_read_skin(fbx_reader *reader, mk_pool *pool, fbx_geometry *geometry, mk_polygons *polygons)
{
    FBX_EACH_SOURCE (link, geometry->object, FBX_DEFORMER, "Skin") {
        const fbx_object *skin = link->source;
        if (!mk_fbx_visit_object(&reader->tree, skin))
            return false;
        if (geometry->joints.count > 0) {
            mk_warn(reader->job, "skinning-changed", "'%s' has more than one skin; only the first is used",
                    polygons->name);
            break;
        }
        if (!read_clusters(reader, pool, skin, geometry, polygons) ||
            (geometry->joints.count > 0 &&
             !read_dual_quaternion_shares(reader, pool, skin->record, polygons)))
            return false;
    }
    return true;
}

// The geometric transform comes before the binding, so instances that differ in it need skins of their own.
static bool push_skin(fbx_reader *reader, fbx_geometry *geometry, const mk_affine *offset)
{
    uint32_t count = geometry->joints.count;
    if (!mk_fbx_spend(&reader->tree, (double)count * sizeof(mk_affine)))
        return false;
    mk_affine *inverse_binds = MK_NEW_RAW(reader->job, reader->pool, mk_affine, count);
    if (!inverse_binds)
        return false;
    for (uint32_t joint = 0; joint < count; joint++)
        inverse_binds[joint] = mk_affine_mul(&geometry->inverse_binds.items[joint], offset);
    mk_skin skin = {.name = reader->scene->meshes.items[geometry->mesh]->name,
                    .joint_count = count,
                    .joints = geometry->joints.items,
                    .inverse_binds = inverse_binds};
    geometry->skin = mk_scene_push_skin(reader->job, reader->scene, &skin);
    geometry->skin_offset = *offset;
    mk_free(reader->pool, inverse_binds);
    return geometry->skin != MK_NONE;
}

// The bones alone place a skinned mesh, wherever its own node has gone since binding.
bool mk_fbx_bind_instance(fbx_reader *reader, fbx_geometry *geometry, mk_instance *instance)
{
    if (geometry->joints.count == 0)
        return true;
    bool reusable = geometry->skin != MK_NONE && mk_affine_near(&geometry->skin_offset, &instance->offset, 0);
    if (!reusable && !push_skin(reader, geometry, &instance->offset))
        return false;
    instance->skin = geometry->skin;
    return true;
}
