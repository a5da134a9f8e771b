#include "format/usd/skeleton.h"

#include "format/usd/motion.h"

// Each name's value is its first place in the list.
static bool index_names(mk_usd_reader *r, const mk_usd_value *list, mk_names *names)
{
    if (!mk_usd_reader_spend(r, sizeof(mk_usd_joint) * (double)mk_usd_list_count(list)) ||
        !mk_names_init(r->job, &r->pool, names, mk_usd_list_count(list)))
        return false;
    for (uint32_t i = mk_usd_list_count(list); i-- > 0;) {
        if (!mk_check_name_length(r->job, strlen(mk_usd_text(&list->items[i]))))
            return false;
        *mk_names_slot(names, 0, mk_usd_text(&list->items[i])) = i;
    }
    return true;
}

// A joint's parent is the nearest one whose path its own starts with.
static bool name_joint(const mk_fetch *fetch, mk_usd_rig *rig, uint32_t index, const char *path)
{
    mk_usd_joint *joint = &rig->joints[index];
    char *above = MK_COPY(fetch->job, fetch->pool, char, path, strlen(path) + 1);
    *joint = (mk_usd_joint){strrchr(path, '/') ? strrchr(path, '/') + 1 : path,
                            MK_NONE,
                            MK_AFFINE_IDENTITY,
                            {.rest = mk_transform_identity()}};
    for (char *slash; above && joint->parent == MK_NONE && (slash = strrchr(above, '/'));) {
        *slash = '\0';
        joint->parent = mk_names_value(&rig->joint_paths, 0, above);
    }
    mk_free(fetch->pool, above);
    return above && (joint->parent == MK_NONE || joint->parent < index ||
                     mk_fetch_fault(fetch, "the joint '%s' is listed before its parent", path));
}

// NULL unless there is one for each joint.
static const float *fetch_matrices(mk_usd_reader *r, const mk_fetch *fetch, const mk_usd_prim *prim,
                                   const char *name, uint32_t joints)
{
    uint32_t count;
    const float *numbers = mk_fetch_floats(fetch, mk_usd_find(r->stage, prim, name), &count);
    return numbers && mk_usd_reader_spend(r, count) && count / 16 == joints ? numbers : NULL;
}

// Either pose stands in for the other.
static bool read_poses(mk_usd_reader *r, const mk_fetch *fetch, const mk_usd_prim *prim, mk_usd_rig *rig)
{
    const float *binds = fetch_matrices(r, fetch, prim, "bindTransforms", rig->joint_count);
    const float *rests = fetch_matrices(r, fetch, prim, "restTransforms", rig->joint_count);
    if (!binds && mk_usd_is_a(prim, "Skeleton") && !mk_job_failed(r->job))
        mk_warn(r->job, "data-malformed",
                "'%s' lacks a bind transform for each joint, so its rest pose is used", prim->path);
    for (size_t i = 0; (binds || rests) && i < rig->joint_count; i++) {
        mk_usd_joint *joint = &rig->joints[i];
        mk_affine from_parent =
            joint->parent == MK_NONE ? MK_AFFINE_IDENTITY : rig->joints[joint->parent].inverse_bind;
        mk_affine given = mk_usd_matrix((binds ? binds : rests) + 16 * i), inverse;
        mk_affine rest = rests ? mk_usd_matrix(rests + 16 * i) : mk_affine_mul(&from_parent, &given);
        (void)mk_affine_invert(&given, &inverse);
        joint->inverse_bind = binds ? inverse : mk_affine_mul(&inverse, &from_parent);
        joint->motion.rest = mk_affine_to_transform(&rest);
    }
    return !mk_job_failed(r->job);
}

static void *part_of(mk_transform *transform, mk_channel channel)
{
    void *parts[] = {&transform->translation, &transform->rotation, &transform->scale};
    return parts[channel];
}

// `joints` has the rig's joint for each of the animation's. In a stage with no clip, its pose is the rest.
static bool read_channel(mk_usd_reader *r, const mk_fetch *fetch, const mk_usd_attribute *attribute,
                         mk_channel channel, mk_usd_joint *const *joints, uint32_t count, bool sets_rest)
{
    uint32_t width = mk_channel_width(channel);
    float *rests = MK_NEW(r->job, fetch->pool, float, (size_t)count *width);
    for (size_t i = 0; rests && i < count; i++)
        if (joints[i])
            memcpy(rests + i * width, part_of(&joints[i]->motion.rest, channel), width * sizeof(float));
    mk_usd_table table;
    bool read = rests && mk_usd_tabulate(r->stage, fetch, attribute, rests, count * width, &table);
    for (uint32_t i = 0; read && i < count; i++) {
        if (!joints[i])
            continue;
        mk_curve *curve = &joints[i]->motion.curves[channel];
        if ((read = mk_usd_make_curve(r, &table, i * width, width, curve)) && sets_rest)
            memcpy(part_of(&joints[i]->motion.rest, channel), curve->values, width * sizeof(float));
    }
    return read;
}

static bool animate_joints(mk_usd_reader *r, const mk_fetch *fetch, const mk_usd_prim *animation,
                           bool sets_rest, mk_usd_rig *rig)
{
    static const char *const names[] = {"translations", "rotations", "scales"};
    static const float zeros[3];
    const mk_usd_value *paths = mk_usd_get(r->stage, animation, "joints").value;
    uint32_t count = mk_usd_list_count(paths);
    mk_usd_joint **joints =
        mk_usd_reader_spend(r, 64.0 * count) ? MK_NEW(r->job, fetch->pool, mk_usd_joint *, count) : NULL;
    for (uint32_t i = 0; joints && i < count; i++) {
        uint32_t joint = mk_names_value(&rig->joint_paths, 0, mk_usd_text(&paths->items[i]));
        joints[i] = joint == MK_NONE ? NULL : &rig->joints[joint];
        if (joints[i] && !mk_equal(joints[i]->motion.rest.shear, mk_v3(0, 0, 0)))
            joints[i]->motion.curves[MK_CHANNEL_SHEAR] =
                (mk_curve){.width = 3, .key_count = 1, .times = zeros, .values = zeros};
    }
    bool read = joints != NULL;
    for (mk_channel channel = 0; read && count > 0 && channel <= MK_CHANNEL_SCALE; channel++)
        read = read_channel(r, fetch, mk_usd_find(r->stage, animation, names[channel]), channel, joints,
                            count, sets_rest);
    return read;
}

static bool animate_shapes(mk_usd_reader *r, const mk_fetch *fetch, const mk_usd_prim *animation,
                           mk_usd_rig *rig)
{
    const mk_usd_value *names = animation ? mk_usd_get(r->stage, animation, "blendShapes").value : NULL;
    uint32_t count = mk_usd_list_count(names);
    if (!index_names(r, names, &rig->shape_names) || count == 0)
        return !mk_job_failed(r->job);
    const float *zeros = MK_NEW(r->job, fetch->pool, float, count);
    mk_usd_table table;
    bool read = zeros && (rig->shape_weights = MK_NEW(r->job, &r->pool, mk_curve, count)) &&
                mk_usd_tabulate(r->stage, fetch, mk_usd_find(r->stage, animation, "blendShapeWeights"), zeros,
                                count, &table);
    for (uint32_t i = 0; read && i < count; i++)
        read = mk_usd_make_curve(r, &table, i, 1, &rig->shape_weights[i]);
    return read;
}

static mk_usd_rig *read_rig(mk_usd_reader *r, mk_usd_prim *prim)
{
    mk_pool pool = mk_pool_make(r->job);
    mk_fetch fetch = mk_usd_fetch(r->stage, &pool, prim);
    const mk_usd_value *paths = mk_usd_get(r->stage, prim, "joints").value;
    mk_usd_rig *rig = MK_NEW(r->job, &r->pool, mk_usd_rig, 1);
    bool read = rig && index_names(r, paths, &rig->joint_paths) &&
                (rig->joints = MK_NEW(r->job, &r->pool, mk_usd_joint, mk_usd_list_count(paths)));
    for (; read && rig->joint_count < mk_usd_list_count(paths); rig->joint_count++)
        read = name_joint(&fetch, rig, rig->joint_count, mk_usd_text(&paths->items[rig->joint_count]));
    read = read && read_poses(r, &fetch, prim, rig);
    const mk_usd_prim *animation = mk_usd_is_a(prim, "Skeleton")
                                       ? mk_usd_inherited_target(r->stage, prim, "skel:animationSource")
                                       : prim;
    fetch.object = animation ? animation->path : "";
    read = read && animate_shapes(r, &fetch, animation, rig) &&
           (!animation ||
            animate_joints(r, &fetch, animation, animation == prim || !r->stage->files.is_animated, rig));
    mk_pool_free(&pool);
    return read ? rig : NULL;
}

bool mk_usd_place_skeleton(mk_usd_reader *r, mk_usd_prim *skeleton, uint32_t node)
{
    mk_usd_made *made = mk_usd_made_of(r, skeleton);
    if (!made || (!made->rig && !(made->rig = read_rig(r, skeleton))))
        return false;
    mk_usd_rig *rig = made->rig;
    rig->first_node = r->scene->nodes.count;
    for (const mk_usd_joint *joint = rig->joints; joint < rig->joints + rig->joint_count; joint++) {
        uint32_t added =
            mk_usd_add_node(r, joint->name, joint->parent == MK_NONE ? node : rig->first_node + joint->parent,
                            &joint->motion);
        if (added == MK_NONE)
            return false;
        r->scene->nodes.items[added].is_bone = true;
    }
    return true;
}
