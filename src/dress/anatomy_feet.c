// Feet that hang from the root, as rigs for inverse kinematics have them. Their names say little ("FootIK.L"
// may carry the shoe, or only steer it), so they are found by where they are and by what they move.
#include "dress/rig.h"

static bool moves_mesh(const mk_rig *rig, uint32_t bone)
{
    for (uint32_t i = rig->bones[bone].first_child; i != MK_NONE; i = rig->bones[i].next_sibling)
        if (rig->bones[i].only_holds_mesh)
            return true;
    return rig->bones[bone].carries_weight;
}

// At the bone that marks it, or else as far on from the knee as that is from the hip, in the shin's own axes.
static mk_vec3 end_of_shin(const mk_rig *rig, uint32_t thigh, uint32_t shin)
{
    const mk_bone *bones = rig->bones;
    for (uint32_t i = bones[shin].first_child; i != MK_NONE; i = bones[i].next_sibling)
        if (!bones[i].only_holds_mesh &&
            mk_bone_distance(rig, i, shin) > 0.5f * mk_bone_distance(rig, thigh, shin))
            return mk_bone_position(rig, i);
    mk_vec3 knee = mk_affine_within(&bones[thigh].frame, &bones[shin].frame).translation;
    mk_vec3 straight = mk_sub(mk_bone_position(rig, shin), mk_bone_position(rig, thigh));
    bool follows_axes = mk_degrees_off_axes(knee) < 1 &&
                        mk_degrees_between(mk_affine_vector(&bones[shin].frame, knee), straight) < 150;
    return follows_axes ? mk_affine_point(&bones[shin].frame, knee)
                        : mk_add(mk_bone_position(rig, shin), straight);
}

static void find_foot(mk_rig *rig, mk_side side)
{
    uint32_t thigh = mk_find_part(rig, MK_PART_THIGH, side), shin = mk_find_part(rig, MK_PART_SHIN, side);
    uint32_t known = mk_find_part(rig, MK_PART_FOOT, side),
             hips = mk_find_part(rig, MK_PART_HIPS, MK_SIDE_CENTRE);
    if (thigh == MK_NONE || shin == MK_NONE)
        return;
    // A file of clips has no weights to go by.
    bool has_weights = moves_mesh(rig, shin);
    if (known != MK_NONE && (!has_weights || moves_mesh(rig, known)))
        return;
    uint32_t other_shin =
        mk_find_part(rig, MK_PART_SHIN, side == MK_SIDE_LEFT ? MK_SIDE_RIGHT : MK_SIDE_LEFT);
    mk_vec3 ankle = end_of_shin(rig, thigh, shin);
    uint32_t best = MK_NONE;
    float nearest = 0.9f * mk_bone_distance(rig, thigh, shin);
    for (uint32_t i = 0; i < rig->count; i++) {
        const mk_bone *bone = &rig->bones[i];
        if (!bone->skeletal || bone->part != MK_PART_NONE || (has_weights && !moves_mesh(rig, i)) ||
            mk_is_below(rig, thigh, i) || mk_is_below(rig, i, thigh) || mk_is_below(rig, i, other_shin) ||
            mk_is_below(rig, i, best) || mk_opposite_sides(bone->name.side, rig->bones[shin].name.side) ||
            (mk_is_below(rig, i, hips) && (bone->parent != hips || bone->subtree > 3)))
            continue;
        float distance = mk_distance(bone->frame.translation, ankle);
        if (distance < nearest) {
            nearest = distance;
            best = i;
        }
    }
    if (best != MK_NONE && known != MK_NONE)
        rig->bones[known].part = MK_PART_NONE;
    mk_set_part(rig, best, MK_PART_FOOT, side);
    if (best != MK_NONE)
        rig->bones[best].claim = MK_PART_FOOT;
}

void mk_find_hanging_feet(mk_rig *rig)
{
    find_foot(rig, MK_SIDE_LEFT);
    find_foot(rig, MK_SIDE_RIGHT);
}

uint32_t mk_anatomical_parent(const mk_rig *rig, uint32_t bone)
{
    const mk_bone *own = &rig->bones[bone];
    uint32_t shin = own->part == MK_PART_FOOT ? mk_find_part(rig, MK_PART_SHIN, own->side) : MK_NONE;
    bool hangs = shin != MK_NONE && !mk_is_below(rig, bone, shin);
    // A foot with a leg below it is misnamed.
    for (int side = MK_SIDE_LEFT; hangs && side <= MK_SIDE_RIGHT; side++)
        hangs = !mk_is_below(rig, mk_find_part(rig, MK_PART_SHIN, (mk_side)side), bone);
    return hangs ? shin : own->parent;
}

uint32_t *mk_anatomical_order(mk_job *job, mk_pool *pool, const mk_rig *rig)
{
    uint32_t *order = MK_NEW(job, pool, uint32_t, rig->count), count = 0;
    bool *late = MK_NEW(job, pool, bool, rig->count);
    if (!order || !late)
        return NULL;
    for (uint32_t i = 0; i < rig->count; i++) {
        uint32_t parent = rig->bones[i].parent;
        late[i] = mk_anatomical_parent(rig, i) != parent || (parent != MK_NONE && late[parent]);
        if (!late[i])
            order[count++] = i;
    }
    for (uint32_t i = 0; i < rig->count; i++)
        if (late[i])
            order[count++] = i;
    return order;
}

bool mk_is_in_body(const mk_rig *rig, uint32_t bone, uint32_t trunk)
{
    if (mk_is_below(rig, trunk, bone))
        return false;
    while (bone != MK_NONE && bone != trunk && !mk_is_below(rig, bone, trunk) &&
           rig->bones[bone].part == MK_PART_NONE)
        bone = rig->bones[bone].parent;
    return bone != MK_NONE && !mk_is_below(rig, trunk, bone);
}
