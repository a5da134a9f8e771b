#include "dress/grip.h"

#include "dress/leg.h"

// The middle of a handle, in palms: the distance from the wrist to the knuckles.
static const float along_palm = 0.9f, off_palm = 0.3f;
static const float palm_per_forearm = 0.35f;

// Some rigs start a finger with a bone inside the palm, which is then longer than the way to it.
static uint32_t knuckle_of(const mk_rig *rig, uint32_t hand, mk_body_part finger)
{
    mk_side side = rig->bones[hand].side;
    uint32_t first = mk_find_part(rig, finger, side);
    uint32_t second = first == MK_NONE ? MK_NONE : mk_next_of_part(rig, finger, side, first);
    bool in_palm =
        second != MK_NONE && mk_bone_distance(rig, first, second) > mk_bone_distance(rig, hand, first);
    return in_palm ? second : first;
}

// The middle of what is skinned to the hand. False if nothing is.
static bool find_hand_centre(const mk_rig *rig, uint32_t hand, mk_vec3 *centre)
{
    mk_box box = mk_box_empty();
    for (uint32_t i = 0; i < rig->scene->instances.count; i++) {
        const mk_instance *instance = &rig->scene->instances.items[i];
        const mk_mesh *mesh = mk_instance_mesh(rig->scene, i);
        for (uint32_t v = 0; instance->skin != MK_NONE && !instance->added && v < mesh->vertex_count; v++) {
            const mk_skin *skin = &rig->scene->skins.items[instance->skin];
            uint32_t count;
            const mk_influence *influences = mk_mesh_influences(mesh, v, &count);
            for (const mk_influence *in = influences; in && in < influences + count; in++)
                if (skin->joints[in->joint] == hand && in->weight > 0.5f)
                    box = mk_box_include(
                        box, mk_affine_point(&skin->inverse_binds[in->joint], mesh->positions[v]));
        }
    }
    *centre = mk_affine_point(&rig->bones[hand].frame, mk_box_centre(box));
    return !mk_box_is_empty(box);
}

// Bodies are bound with their thumbs forward, in a T, in an A or with the arms down.
static mk_vec3 guess_thumb_side(mk_job *job, const mk_rig *rig, uint32_t hand, mk_vec3 along)
{
    mk_leg legs[2];
    mk_vec3 front = mk_find_legs(rig, legs) ? mk_body_front(rig, legs) : mk_v3(0, 0, 1);
    uint32_t thumb = mk_find_part(rig, MK_PART_THUMB, rig->bones[hand].side);
    if (thumb == MK_NONE) {
        mk_warn(job, "placement-doubtful",
                "'%.200s' has too few fingers, so the grip takes its thumb to point forward; --grip-rotate "
                "corrects that",
                rig->bones[hand].label);
        return front;
    }
    // A thumb stands out of the palm's plane, so it is a poorer guide, unless the hand is clearly turned.
    mk_vec3 out = mk_sub(mk_bone_position(rig, thumb), mk_bone_position(rig, hand));
    out = mk_normalise_or(mk_across(out, along), front);
    return mk_dot(out, front) > 0.5f ? front : out;
}

static uint32_t hand_of(const mk_rig *rig, mk_side side)
{
    uint32_t hand = mk_find_part(rig, MK_PART_HAND, side), forearm = mk_find_part(rig, MK_PART_FOREARM, side);
    for (int finger = MK_PART_INDEX; hand == MK_NONE && finger <= MK_PART_LITTLE; finger++)
        if (mk_is_below(rig, mk_find_part(rig, (mk_body_part)finger, side), forearm))
            hand = forearm;
    return hand;
}

uint32_t mk_hand_meant(const mk_rig *rig, uint32_t node)
{
    const mk_bone *bone = &rig->bones[node];
    uint32_t hand = hand_of(rig, bone->name.side);
    return !bone->skeletal && mk_claimed_part(&bone->name) == MK_PART_HAND && hand != MK_NONE ? hand : node;
}

bool mk_find_grip(mk_job *job, const mk_rig *rig, uint32_t bone, mk_affine *grip)
{
    uint32_t hand = bone;
    while (hand != MK_NONE && hand != hand_of(rig, rig->bones[hand].side))
        hand = rig->bones[hand].parent;
    if (hand == MK_NONE)
        return mk_bad_input(job, "--grip hand needs a humanoid's hand for --bone, and '%.200s' is not one",
                            rig->bones[bone].label);
    mk_side side = rig->bones[hand].side;

    mk_vec3 wrist = mk_bone_position(rig, hand), knuckles[4], palm = {0, 0, 0};
    uint32_t count = 0;
    for (int finger = MK_PART_INDEX; finger <= MK_PART_LITTLE; finger++) {
        uint32_t knuckle = knuckle_of(rig, hand, (mk_body_part)finger);
        if (knuckle != MK_NONE)
            knuckles[count++] = mk_sub(mk_bone_position(rig, knuckle), wrist);
    }
    for (uint32_t i = 0; i < count; i++)
        palm = mk_add_scaled(palm, knuckles[i], 1 / (float)count);
    uint32_t elbow = mk_find_part(rig, MK_PART_FOREARM, side);
    elbow = elbow != MK_NONE ? elbow : rig->bones[hand].parent;
    if (elbow == hand) {
        mk_vec3 fingers = mk_add(wrist, palm);
        palm = mk_scale(palm, palm_per_forearm / (1 + palm_per_forearm));
        wrist = mk_sub(fingers, palm);
    }
    if (count == 0 && elbow != MK_NONE)
        palm = mk_scale(mk_sub(wrist, mk_bone_position(rig, elbow)), palm_per_forearm);

    grip->z = mk_normalise(palm);
    mk_vec3 thumb_side =
        count > 1 ? mk_sub(knuckles[0], knuckles[count - 1]) : guess_thumb_side(job, rig, hand, grip->z);
    grip->x = mk_normalise(mk_cross(thumb_side, grip->z));
    grip->y = mk_cross(grip->z, grip->x);
    // A hand that cannot close holds things in its middle.
    if (count == 0 && find_hand_centre(rig, hand, &grip->translation))
        return true;
    float inward = (side == MK_SIDE_RIGHT ? 1.0f : -1.0f) * off_palm * mk_length(palm);
    grip->translation = mk_add_scaled(mk_add_scaled(wrist, palm, along_palm), grip->x, inward);
    return true;
}
