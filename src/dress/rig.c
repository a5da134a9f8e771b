#include "dress/rig.h"

#include "eval/pose.h"

// Pairing compares every bone with every other.
enum {
    MAX_BONES = 10000
};

static void link_bones(mk_rig *rig)
{
    rig->first_root = MK_NONE;
    for (uint32_t i = 0; i < rig->count; i++)
        rig->bones[i].first_child = MK_NONE;
    for (uint32_t i = rig->count; i-- > 0;) {
        mk_bone *bone = &rig->bones[i];
        uint32_t *first = bone->parent == MK_NONE ? &rig->first_root : &rig->bones[bone->parent].first_child;
        bone->next_sibling = *first;
        *first = i;
        bone->subtree++;
        if (bone->parent != MK_NONE)
            rig->bones[bone->parent].subtree += bone->subtree;
    }
    // Parents come first, so each has its own place by the time that it hands out its children's.
    for (uint32_t parent = MK_NONE; parent == MK_NONE || parent < rig->count; parent++) {
        uint32_t order = parent == MK_NONE ? 0 : rig->bones[parent].order + 1;
        for (uint32_t i = mk_first_child(rig, parent); i != MK_NONE; i = rig->bones[i].next_sibling) {
            rig->bones[i].order = order;
            order += rig->bones[i].subtree;
        }
    }
}

static void add_skeletal(mk_rig *rig, uint32_t index)
{
    mk_bone *bone = &rig->bones[index];
    if (bone->skeletal || bone->is_stray)
        return;
    bone->skeletal = true;
    bone->number = rig->skeletal_count;
    rig->numbered[rig->skeletal_count++] = index;
}

static void mark_joints(mk_rig *rig, uint32_t instance_count)
{
    const mk_scene *scene = rig->scene;
    for (uint32_t i = 0; i < instance_count; i++) {
        if (scene->instances.items[i].skin == MK_NONE)
            continue;
        const mk_skin *skin = &scene->skins.items[scene->instances.items[i].skin];
        for (uint32_t j = 0; j < skin->joint_count; j++) {
            add_skeletal(rig, skin->joints[j]);
            rig->bones[skin->joints[j]].is_joint = true;
        }
        const mk_mesh *mesh = mk_instance_mesh(scene, i);
        uint32_t count = mesh->influence_starts ? mesh->influence_starts[mesh->vertex_count] : 0;
        for (uint32_t k = 0; k < count; k++)
            rig->bones[skin->joints[mesh->influences[k].joint]].weighted = true;
    }
    rig->joint_count = rig->skeletal_count;
    for (uint32_t i = rig->count; i-- > 0;) {
        mk_bone *bone = &rig->bones[i];
        bone->carries_weight |= bone->weighted;
        if (bone->carries_weight && bone->parent != MK_NONE)
            rig->bones[bone->parent].carries_weight = true;
    }
}

static void take_in_descendants(mk_rig *rig)
{
    for (uint32_t i = 0; i < rig->count; i++) {
        const mk_bone *bone = &rig->bones[i];
        if (bone->parent != MK_NONE && rig->bones[bone->parent].skeletal && !bone->only_holds_mesh)
            add_skeletal(rig, i);
    }
}

// Files list as joints only some of their bones, or none. The skeleton starts at a joint, or where the tree
// above the joints forks.
static void mark_other_bones(mk_rig *rig)
{
    for (uint32_t i = 0; i < rig->scene->instances.count; i++) {
        uint32_t node = rig->scene->instances.items[i].node;
        if (node < rig->count)
            rig->bones[node].only_holds_mesh = rig->bones[node].subtree == 1 && rig->joint_count > 0;
    }
    for (uint32_t i = 0; i < rig->count; i++) {
        const mk_bone *bone = &rig->bones[i];
        uint32_t limbs = 0;
        for (uint32_t child = bone->first_child; child != MK_NONE; child = rig->bones[child].next_sibling)
            limbs += !rig->bones[child].only_holds_mesh;
        if (rig->joint_count == 0 || rig->scene->nodes.items[i].is_bone ||
            (bone->carries_weight && limbs > 1 && bone->parent != MK_NONE))
            add_skeletal(rig, i);
    }
    take_in_descendants(rig);
}

static bool has_inverse(const mk_affine *m)
{
    mk_affine inverse;
    return mk_affine_invert(m, &inverse);
}

// Whether `a` is `b` but for a move within `reach` and a turn or stretch within `slack`.
static bool close_to(const mk_affine *a, const mk_affine *b, float slack, float reach)
{
    mk_affine change = mk_affine_over(a, b), identity = MK_AFFINE_IDENTITY;
    float moved = mk_length(change.translation);
    change.translation = identity.translation;
    return has_inverse(b) && moved <= reach && mk_affine_near(&change, &identity, slack) &&
           fabsf(mk_affine_size(&change) - 1) <= slack / 4;
}

// Meshes are modelled square to the axes, so a slight tilt is the sway of the joint at `pivot`.
static mk_affine squared(const mk_affine *space, mk_vec3 pivot)
{
    mk_quat tilted = mk_rotation_of(space);
    mk_quat square = mk_squared_turn(tilted, 30);
    mk_affine fix = mk_similarity(mk_quat_mul(square, mk_quat_conjugate(tilted)), 1);
    fix.translation = mk_sub(pivot, mk_affine_vector(&fix, pivot));
    return mk_affine_mul(&fix, space);
}

// Inverse binds give the bind pose only in the mesh's own space. This is where that stands in the world.
static mk_affine bind_space(const mk_rig *rig, const mk_affine *mesh_place, const mk_skin *skin)
{
    uint32_t top = 0;
    for (uint32_t j = 1; j < skin->joint_count; j++)
        if (rig->bones[skin->joints[j]].subtree > rig->bones[skin->joints[top]].subtree)
            top = j;
    mk_affine by_top = mk_affine_mul(&rig->bones[skin->joints[top]].rest, &skin->inverse_binds[top]);
    bool at_rest = true;
    for (uint32_t j = 0; j < skin->joint_count; j++) {
        mk_affine by_joint = mk_affine_mul(&rig->bones[skin->joints[j]].rest, &skin->inverse_binds[j]);
        at_rest &= close_to(&by_joint, &by_top, 1e-3f, 1e-3f * rig->size);
    }
    // In a posed rig the top joint may have swayed too, so the usual places are better if they are near.
    mk_affine usual[] = {MK_AFFINE_IDENTITY, *mesh_place};
    for (size_t i = 0; i < MK_COUNT(usual) && !at_rest; i++)
        if (close_to(&usual[i], &by_top, 0.7f, rig->size))
            return usual[i];
    if (!has_inverse(&by_top))
        return usual[0];
    return at_rest ? by_top : squared(&by_top, rig->bones[skin->joints[top]].rest.translation);
}

// A bone that is scaled to nothing, to hide it, still has a place.
static mk_affine invertible(mk_affine m)
{
    mk_affine plain = MK_AFFINE_IDENTITY;
    if (mk_is_finite(m.translation))
        plain.translation = m.translation;
    return has_inverse(&m) ? m : plain;
}

static void measure(mk_rig *rig)
{
    rig->bounds = mk_box_empty();
    for (uint32_t i = 0; i < rig->skeletal_count; i++)
        rig->bounds = mk_box_include(rig->bounds, mk_bone_position(rig, rig->numbered[i]));
    rig->size = mk_box_diagonal(rig->bounds);
}

void mk_rig_adopt(mk_rig *rig, uint32_t bone)
{
    if (rig->bones[bone].skeletal || rig->bones[bone].only_holds_mesh)
        return;
    rig->bones[bone].is_stray = false;
    add_skeletal(rig, bone);
    take_in_descendants(rig);
    measure(rig);
}

void mk_rig_use_rest(mk_rig *rig)
{
    for (uint32_t i = 0; i < rig->count; i++)
        rig->bones[i].frame = invertible(rig->bones[i].rest);
    measure(rig);
}

void mk_rig_use_pose(mk_rig *rig, const mk_affine *pose)
{
    for (uint32_t i = 0; i < rig->count; i++)
        rig->bones[i].frame = invertible(pose[i]);
    measure(rig);
}

mk_affine *mk_rig_frames(mk_job *job, mk_pool *pool, const mk_rig *rig)
{
    mk_affine *frames = MK_NEW_RAW(job, pool, mk_affine, rig->count);
    for (uint32_t i = 0; frames && i < rig->count; i++)
        frames[i] = rig->bones[i].frame;
    return frames;
}

// Where skins disagree, the one that moves the most vertices knows best.
static void take_binds(mk_rig *rig, const mk_skin *skin, const mk_affine *mesh_place, uint32_t vertices,
                       uint32_t *authority)
{
    if (skin->joint_count == 0)
        return;
    mk_affine space = bind_space(rig, mesh_place, skin);
    for (uint32_t j = 0; j < skin->joint_count; j++) {
        if (authority[skin->joints[j]] >= vertices || !has_inverse(&skin->inverse_binds[j]))
            continue;
        authority[skin->joints[j]] = vertices;
        rig->bones[skin->joints[j]].is_bound = true;
        rig->bones[skin->joints[j]].frame = invertible(mk_affine_over(&space, &skin->inverse_binds[j]));
    }
}

// A skin with no mesh may be there only to list the bones.
static bool has_binds(const mk_skin *skin)
{
    for (uint32_t j = 1; j < skin->joint_count; j++)
        if (!mk_equal(skin->inverse_binds[j].translation, skin->inverse_binds[0].translation))
            return true;
    return false;
}

static bool find_bind_pose(mk_job *job, mk_pool *pool, mk_rig *rig, uint32_t instance_count)
{
    const mk_scene *scene = rig->scene;
    uint32_t *authority = MK_NEW(job, pool, uint32_t, rig->count);
    if (!authority)
        return false;
    mk_rig_use_rest(rig);
    for (uint32_t i = 0; i < instance_count; i++) {
        const mk_instance *instance = &scene->instances.items[i];
        if (instance->skin == MK_NONE)
            continue;
        mk_affine place = mk_affine_mul(&rig->bones[instance->node].rest, &instance->offset);
        take_binds(rig, &scene->skins.items[instance->skin], &place, mk_instance_mesh(scene, i)->vertex_count,
                   authority);
    }
    for (uint32_t i = 0; i < scene->skins.count && scene->instances.count == 0; i++)
        if (has_binds(&scene->skins.items[i]))
            take_binds(rig, &scene->skins.items[i], &MK_AFFINE_IDENTITY, 1, authority);
    for (uint32_t i = 0; i < rig->count; i++) {
        mk_bone *bone = &rig->bones[i];
        if (authority[i] || bone->parent == MK_NONE || !has_inverse(&rig->bones[bone->parent].rest))
            continue;
        mk_affine local = mk_affine_within(&rig->bones[bone->parent].rest, &bone->rest);
        bone->frame = invertible(mk_affine_mul(&rig->bones[bone->parent].frame, &local));
    }
    measure(rig);
    return true;
}

// A BVH joint has one tail, so MakeHuman puts a "__Thumb" between a hand's tail and its "Thumb". It never
// turns.
static void disown_connectors(mk_rig *rig)
{
    for (const mk_bone *bone = rig->bones; bone < rig->bones + rig->count; bone++) {
        mk_bone *parent = bone->parent == MK_NONE ? NULL : &rig->bones[bone->parent];
        if (parent && strncmp(parent->label, "__", 2) == 0 && strcmp(parent->label + 2, bone->label) == 0)
            parent->claim = MK_PART_NONE;
    }
}

static bool read_names(mk_job *job, mk_pool *pool, mk_rig *rig)
{
    mk_bone_name **names = MK_NEW(job, pool, mk_bone_name *, rig->count);
    if (!names)
        return false;
    uint32_t count = 0;
    for (uint32_t i = 0; i < rig->count; i++) {
        mk_bone *bone = &rig->bones[i];
        if (!mk_split_bone_name(job, pool, bone->label, &bone->name))
            return false;
        if (bone->skeletal || bone->carries_weight)
            names[count++] = &bone->name;
    }
    if (!mk_mark_affixes(job, pool, names, count))
        return false;
    for (uint32_t i = 0; i < rig->count; i++) {
        mk_bone *bone = &rig->bones[i];
        if (bone->skeletal || bone->carries_weight)
            bone->claim = mk_claimed_part(&bone->name);
        if (bone->claim != MK_PART_NONE && bone->claim != MK_CLAIM_ACCESSORY)
            mk_rig_adopt(rig, i);
    }
    disown_connectors(rig);
    if (!rig->states_roles)
        mk_anatomy_from_names(rig);
    return true;
}

static void take_stated_roles(mk_rig *rig)
{
    for (uint32_t i = 0; i < rig->count; i++) {
        const mk_role *role = &rig->scene->nodes.items[i].role;
        if (role->part == MK_PART_NONE)
            continue;
        mk_rig_adopt(rig, i);
        mk_set_part(rig, i, role->part, role->side);
        rig->states_roles = rig->has_anatomy = true;
    }
}

bool mk_rig_init(mk_job *job, mk_pool *pool, mk_rig *rig, const mk_scene *scene, uint32_t node_count,
                 uint32_t instance_count)
{
    if (node_count > MAX_BONES)
        return mk_fail(job, MK_ERROR_UNSUPPORTED, "a rig of %u nodes is too large to pair; the most is %d",
                       node_count, MAX_BONES);
    *rig = (mk_rig){.scene = scene, .count = node_count};
    rig->bones = MK_NEW(job, pool, mk_bone, node_count);
    rig->numbered = MK_NEW(job, pool, uint32_t, node_count);
    mk_pose pose;
    if (!rig->bones || !rig->numbered || !mk_pose_init(job, pool, &pose, scene))
        return false;
    for (uint32_t i = 0; i < node_count; i++) {
        const mk_node *node = &scene->nodes.items[i];
        rig->bones[i] =
            (mk_bone){.label = node->name, .parent = node->parent, .number = MK_NONE, .rest = pose.worlds[i]};
    }
    link_bones(rig);
    mark_joints(rig, instance_count);
    if (!mk_mark_strays(job, pool, rig))
        return false;
    mark_other_bones(rig);
    take_stated_roles(rig);
    return find_bind_pose(job, pool, rig, instance_count) && read_names(job, pool, rig);
}

const char **mk_rig_labels(mk_job *job, mk_pool *pool, const mk_rig *rig)
{
    const char **labels = MK_NEW(job, pool, const char *, rig->skeletal_count);
    for (uint32_t i = 0; labels && i < rig->skeletal_count; i++)
        labels[i] = rig->bones[rig->numbered[i]].label;
    return labels;
}

uint32_t mk_common_ancestor(const mk_rig *rig, uint32_t a, uint32_t b)
{
    while (a != MK_NONE && a != b && !mk_is_below(rig, b, a))
        a = rig->bones[a].parent;
    return a;
}

uint32_t mk_skeletal_children(const mk_rig *rig, uint32_t bone)
{
    uint32_t count = 0;
    for (uint32_t i = mk_first_child(rig, bone); i != MK_NONE; i = rig->bones[i].next_sibling)
        count += rig->bones[i].skeletal;
    return count;
}

uint32_t mk_next_of_part(const mk_rig *rig, mk_body_part part, mk_side side, uint32_t after)
{
    for (uint32_t i = after + 1; i < rig->count; i++)
        if (rig->bones[i].part == part && rig->bones[i].side == side)
            return i;
    return MK_NONE;
}

void mk_set_part(mk_rig *rig, uint32_t bone, mk_body_part part, mk_side side)
{
    if (bone == MK_NONE || rig->bones[bone].part != MK_PART_NONE)
        return;
    rig->bones[bone].part = part;
    rig->bones[bone].side = side;
}
