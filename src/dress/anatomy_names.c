// Which bone is which part of a humanoid, going by names. One word means different parts in different schemes
// ("leg" is Mixamo's shin and CATS's thigh; "spine" is Rigify's hips), so its neighbours in the tree decide.
#include "dress/rig.h"

static uint32_t either(uint32_t first, uint32_t second)
{
    return first != MK_NONE ? first : second;
}

// Of several, the one that leads to the most: "upperarm01" and not "upperarm02", and never a stray node.
static uint32_t claimant_below(const mk_rig *rig, mk_body_part claim, mk_side side, uint32_t above)
{
    uint32_t best = MK_NONE;
    uint64_t best_rank = 0;
    for (uint32_t i = 0; i < rig->count; i++) {
        const mk_bone *bone = &rig->bones[i];
        uint64_t rank = (uint64_t)bone->carries_weight << 32 | bone->subtree;
        if (bone->claim == claim && bone->name.side == side && rank > best_rank &&
            (above == MK_NONE || mk_is_below(rig, i, above))) {
            best = i;
            best_rank = rank;
        }
    }
    return best;
}

static uint32_t claimant(const mk_rig *rig, mk_body_part claim, mk_side side)
{
    return claimant_below(rig, claim, side, MK_NONE);
}

static void set_chain(mk_rig *rig, mk_body_part claim, mk_side side)
{
    for (uint32_t bone = claimant(rig, claim, side); bone != MK_NONE;
         bone = claimant_below(rig, claim, side, bone))
        mk_set_part(rig, bone, claim, side);
}

// Whatever it is called, the bone between the forearm and the middle finger.
static uint32_t unnamed_hand(const mk_rig *rig, uint32_t forearm, mk_side side)
{
    uint32_t finger = either(claimant(rig, MK_PART_MIDDLE, side), claimant(rig, MK_PART_INDEX, side));
    if (!mk_is_below(rig, finger, forearm) || rig->bones[finger].parent == forearm)
        return MK_NONE;
    return rig->bones[finger].parent;
}

static void find_arm(mk_rig *rig, mk_side side)
{
    uint32_t clavicle = claimant(rig, MK_PART_CLAVICLE, side);
    uint32_t shoulder = claimant(rig, MK_CLAIM_SHOULDER, side);
    uint32_t upper = either(claimant(rig, MK_PART_UPPER_ARM, side), claimant(rig, MK_CLAIM_ARM, side));
    uint32_t forearm = claimant(rig, MK_PART_FOREARM, side);
    uint32_t hand = either(claimant(rig, MK_PART_HAND, side), claimant(rig, MK_CLAIM_WRIST, side));
    if (forearm == MK_NONE && upper != MK_NONE)
        forearm = claimant_below(rig, MK_CLAIM_ARM, side, upper);
    if (upper == MK_NONE && (clavicle != MK_NONE || forearm != MK_NONE))
        upper = shoulder;
    mk_set_part(rig, upper, MK_PART_UPPER_ARM, side);
    mk_set_part(rig, either(clavicle, shoulder), MK_PART_CLAVICLE, side);
    mk_set_part(rig, forearm, MK_PART_FOREARM, side);
    mk_set_part(rig, either(hand, unnamed_hand(rig, forearm, side)), MK_PART_HAND, side);
    for (int finger = MK_PART_THUMB; finger <= MK_PART_LITTLE; finger++)
        set_chain(rig, (mk_body_part)finger, side);
}

static void find_leg(mk_rig *rig, mk_side side)
{
    uint32_t thigh = claimant(rig, MK_PART_THIGH, side);
    uint32_t shin = claimant(rig, MK_PART_SHIN, side);
    uint32_t foot = claimant(rig, MK_PART_FOOT, side);
    uint32_t leg = claimant(rig, MK_CLAIM_LEG, side);
    bool leg_is_shin = shin == MK_NONE && foot != MK_NONE && rig->bones[foot].parent == leg;
    if (thigh == MK_NONE && !leg_is_shin)
        thigh = leg;
    if (shin == MK_NONE)
        shin = claimant_below(rig, MK_CLAIM_LEG, side, thigh);
    if (thigh == MK_NONE && shin != MK_NONE)
        thigh = claimant(rig, MK_PART_HIPS, side);
    mk_set_part(rig, thigh, MK_PART_THIGH, side);
    mk_set_part(rig, shin, MK_PART_SHIN, side);
    mk_set_part(rig, foot, MK_PART_FOOT, side);
    mk_set_part(rig, claimant(rig, MK_PART_TOE, side), MK_PART_TOE, side);
}

// Where both sides' bones of a part hang; with one side only, its parent.
static uint32_t fork_of(const mk_rig *rig, mk_body_part limb)
{
    uint32_t left = mk_find_part(rig, limb, MK_SIDE_LEFT), right = mk_find_part(rig, limb, MK_SIDE_RIGHT);
    if (left != MK_NONE && right != MK_NONE)
        return mk_common_ancestor(rig, left, right);
    return either(left, right) == MK_NONE ? MK_NONE : rig->bones[either(left, right)].parent;
}

// Some rigs hang the legs from a root on the floor.
static bool is_at_thighs(const mk_rig *rig, uint32_t bone)
{
    uint32_t thigh = mk_find_part(rig, MK_PART_THIGH, MK_SIDE_LEFT),
             shin = mk_find_part(rig, MK_PART_SHIN, MK_SIDE_LEFT);
    return thigh == MK_NONE || shin == MK_NONE ||
           mk_bone_distance(rig, bone, thigh) <= 1.5f * mk_bone_distance(rig, thigh, shin);
}

static bool is_numbered(const mk_bone_name *name)
{
    for (uint32_t i = 0; i < name->word_count; i++)
        if (name->words[i].is_number && !name->words[i].is_affix)
            return true;
    return false;
}

// The hips are the bone that moves both the legs and the trunk, whatever it is called.
static uint32_t find_hips(const mk_rig *rig)
{
    uint32_t named = claimant(rig, MK_PART_HIPS, MK_SIDE_CENTRE);
    uint32_t spine = claimant(rig, MK_PART_SPINE, MK_SIDE_CENTRE);
    uint32_t fork = fork_of(rig, MK_PART_THIGH);
    if (fork != MK_NONE && spine != MK_NONE)
        fork = mk_common_ancestor(rig, fork, spine);
    if (fork != MK_NONE && rig->bones[fork].claim == MK_PART_HIPS)
        return fork;
    if (fork != MK_NONE && !mk_is_below(rig, fork, named) && is_at_thighs(rig, fork))
        return fork;
    if (named != MK_NONE || spine == MK_NONE)
        return named;
    if (!is_numbered(&rig->bones[spine].name))
        return spine;
    uint32_t parent = rig->bones[spine].parent;
    return parent != MK_NONE && rig->bones[parent].skeletal ? parent : MK_NONE;
}

// Rigify goes on counting spine bones through the neck to the head.
static void find_unnamed_neck(mk_rig *rig)
{
    uint32_t chest = either(fork_of(rig, MK_PART_CLAVICLE), fork_of(rig, MK_PART_UPPER_ARM));
    if (chest == MK_NONE || rig->bones[chest].claim != MK_PART_SPINE)
        return;
    bool has_head = mk_find_part(rig, MK_PART_HEAD, MK_SIDE_CENTRE) != MK_NONE;
    uint32_t first = claimant_below(rig, MK_PART_SPINE, MK_SIDE_CENTRE, chest);
    for (uint32_t bone = first, next; bone != MK_NONE; bone = next) {
        next = claimant_below(rig, MK_PART_SPINE, MK_SIDE_CENTRE, bone);
        bool is_head = next == MK_NONE && bone != first && !has_head;
        mk_set_part(rig, bone, is_head ? MK_PART_HEAD : MK_PART_NECK, MK_SIDE_CENTRE);
    }
}

// An exporter that changes handedness can leave the bones called left on the right. Toes show which is which.
static bool is_mirrored(const mk_rig *rig)
{
    static const mk_body_part parts[] = {MK_PART_THIGH, MK_PART_SHIN, MK_PART_FOOT, MK_PART_TOE};
    mk_vec3 at[2][4];
    for (int side = 0; side < 2; side++)
        for (int k = 0; k < 4; k++) {
            uint32_t bone = mk_find_part(rig, parts[k], side ? MK_SIDE_RIGHT : MK_SIDE_LEFT);
            if (bone == MK_NONE)
                return false;
            at[side][k] = mk_bone_position(rig, bone);
        }
    // Each foot is judged by its own shin, for the pose may be any frame of a clip.
    mk_vec3 left = mk_normalise(mk_sub(at[0][0], at[1][0])), none = {0, 0, 0};
    for (int side = 0; side < 2; side++) {
        mk_vec3 front = mk_cross(left, mk_normalise(mk_sub(at[side][1], at[side][2])));
        if (!(mk_dot(mk_normalise_or(mk_sub(at[side][3], at[side][2]), none), front) < -0.3f))
            return false;
    }
    return true;
}

static bool claims_digit(const mk_bone *bone)
{
    return (bone->claim >= MK_PART_THUMB && bone->claim <= MK_PART_LITTLE) || bone->claim == MK_PART_TOE;
}

// A mirrored copy often keeps its name, so a "Thumb.R" may grow on the left arm. The limb knows better.
static void side_digits_by_limb(mk_rig *rig)
{
    for (mk_bone *bone = rig->bones; bone < rig->bones + rig->count; bone++) {
        const mk_bone *parent = bone->parent == MK_NONE ? NULL : &rig->bones[bone->parent];
        if (claims_digit(bone) && parent && parent->claim != MK_PART_NONE &&
            parent->claim != MK_CLAIM_ACCESSORY && mk_opposite_sides(bone->name.side, parent->name.side))
            bone->name.side = parent->name.side;
    }
}

void mk_anatomy_from_names(mk_rig *rig)
{
    side_digits_by_limb(rig);
    for (int side = MK_SIDE_LEFT; side <= MK_SIDE_RIGHT; side++) {
        find_arm(rig, (mk_side)side);
        find_leg(rig, (mk_side)side);
        mk_set_part(rig, claimant(rig, MK_PART_EYE, (mk_side)side), MK_PART_EYE, (mk_side)side);
    }
    mk_set_part(rig, find_hips(rig), MK_PART_HIPS, MK_SIDE_CENTRE);
    mk_set_part(rig, claimant(rig, MK_PART_HEAD, MK_SIDE_CENTRE), MK_PART_HEAD, MK_SIDE_CENTRE);
    mk_set_part(rig, claimant(rig, MK_PART_JAW, MK_SIDE_CENTRE), MK_PART_JAW, MK_SIDE_CENTRE);
    set_chain(rig, MK_PART_NECK, MK_SIDE_CENTRE);
    if (mk_find_part(rig, MK_PART_NECK, MK_SIDE_CENTRE) == MK_NONE)
        find_unnamed_neck(rig);
    set_chain(rig, MK_PART_SPINE, MK_SIDE_CENTRE);
    mk_find_hanging_feet(rig);

    rig->mirrored = is_mirrored(rig);
    for (uint32_t i = 0; i < rig->count && rig->mirrored; i++)
        if (rig->bones[i].side != MK_SIDE_CENTRE)
            rig->bones[i].side = rig->bones[i].side == MK_SIDE_LEFT ? MK_SIDE_RIGHT : MK_SIDE_LEFT;

    // A stray word among thirty meaningless names is chance.
    uint32_t parts = 0, accessories = 0;
    for (uint32_t i = 0; i < rig->count; i++) {
        parts += rig->bones[i].part != MK_PART_NONE;
        accessories += rig->bones[i].claim == MK_CLAIM_ACCESSORY;
    }
    rig->has_anatomy = parts >= 6 || (parts > 0 && 4 * parts + accessories >= rig->skeletal_count);
}
