// Which bone is which part of a humanoid, going by the skeleton's shape alone: a trunk that rises to the
// head, two chains that drop from low on it, and two that reach out from high on it.
#include "dress/rig.h"

enum {
    MAX_CHAIN = 24 // a longer one is a tail or a tentacle
};

typedef struct chain {
    uint32_t bones[MAX_CHAIN];
    uint32_t count;
    uint32_t trunk_bone; // that it hangs from
} chain;

// One guess at how the rig stands. Index 0 is the side that `across` points to.
typedef struct stance {
    const mk_rig *rig;
    mk_vec3 up, across;
    float middle; // along `across`
    uint32_t crown, hips, chest;
    chain arms[2], legs[2];
} stance;

static float height(const stance *s, uint32_t bone)
{
    return mk_dot(mk_bone_position(s->rig, bone), s->up);
}

static float sideways(const stance *s, uint32_t bone)
{
    return mk_dot(mk_bone_position(s->rig, bone), s->across) - s->middle;
}

static bool may_be_body(const mk_bone *bone)
{
    return bone->skeletal && bone->claim != MK_CLAIM_ACCESSORY;
}

// The highest bone on the middle line. One that hangs from the root is a marker, so depth counts as well.
static uint32_t find_crown(const stance *s, const uint32_t *depths)
{
    uint32_t crown = MK_NONE;
    for (uint32_t i = 0; i < s->rig->count; i++)
        if (may_be_body(&s->rig->bones[i]) && depths[i] >= 3 &&
            fabsf(sideways(s, i)) < 0.04f * s->rig->size &&
            (crown == MK_NONE || height(s, i) > height(s, crown)))
            crown = i;
    return crown;
}

// From the trunk out to `tip`.
static bool chain_to(const stance *s, uint32_t tip, chain *out)
{
    uint32_t reversed[MAX_CHAIN], count = 0, bone = tip;
    for (; bone != MK_NONE && bone != s->crown && !mk_is_below(s->rig, s->crown, bone);
         bone = s->rig->bones[bone].parent) {
        if (count == MAX_CHAIN || !may_be_body(&s->rig->bones[bone]))
            return false;
        reversed[count++] = bone;
    }
    *out = (chain){.count = count, .trunk_bone = bone};
    for (uint32_t i = 0; i < count; i++)
        out->bones[i] = reversed[count - 1 - i];
    return bone != MK_NONE && count >= 3;
}

static float leg_merit(const stance *s, const chain *leg)
{
    uint32_t tip = leg->bones[leg->count - 1];
    // Between a heel and a toe, which are equally low, the length decides.
    return fminf(height(s, leg->bones[0]), height(s, leg->trunk_bone)) - height(s, tip) +
           0.3f * mk_bone_distance(s->rig, leg->bones[leg->count - 2], tip) +
           0.002f * s->rig->size * (float)leg->count;
}

static float arm_merit(const stance *s, const chain *arm)
{
    if (!mk_is_below(s->rig, arm->trunk_bone, s->hips))
        return 0;
    // Long hair hangs near the middle; an arm starts wide and goes wider.
    uint32_t tip = arm->bones[arm->count - 1];
    return fabsf(sideways(s, tip)) + 0.5f * mk_bone_distance(s->rig, arm->bones[0], tip);
}

static bool find_limbs(const stance *s, float (*merit)(const stance *, const chain *), chain limbs[2])
{
    float best[2] = {0.1f * s->rig->size, 0.1f * s->rig->size};
    limbs[0].count = limbs[1].count = 0;
    for (uint32_t tip = 0; tip < s->rig->count; tip++) {
        chain limb;
        if (fabsf(sideways(s, tip)) < 0.01f * s->rig->size || !chain_to(s, tip, &limb))
            continue;
        if (limbs == s->arms && (limb.trunk_bone == s->legs[0].trunk_bone || limb.trunk_bone == s->crown))
            continue;
        int side = sideways(s, tip) < 0;
        float value = merit(s, &limb);
        if (value > best[side]) {
            best[side] = value;
            limbs[side] = limb;
        }
    }
    return limbs[0].count && limbs[1].count && limbs[0].trunk_bone == limbs[1].trunk_bone &&
           fminf(best[0], best[1]) > 0.7f * fmaxf(best[0], best[1]);
}

// The median, which a posed hand or a prop does not move.
static float find_middle(const mk_rig *rig, mk_vec3 across)
{
    float low = -mk_length(rig->bounds.min) - mk_length(rig->bounds.max), high = -low;
    for (int step = 0; step < 24; step++) {
        float middle = (low + high) / 2;
        uint32_t below = 0;
        for (uint32_t i = 0; i < rig->skeletal_count; i++)
            below += mk_dot(mk_bone_position(rig, rig->numbered[i]), across) < middle;
        *(2 * below > rig->skeletal_count ? &high : &low) = middle;
    }
    return low;
}

static bool find_stance(stance *s, const uint32_t *depths)
{
    s->middle = find_middle(s->rig, s->across);
    s->crown = find_crown(s, depths);
    if (s->crown == MK_NONE || !find_limbs(s, leg_merit, s->legs))
        return false;
    s->hips = s->legs[0].trunk_bone;
    if (!find_limbs(s, arm_merit, s->arms))
        return false;
    s->chest = s->arms[0].trunk_bone;
    // A quadruped's trunk is level.
    return height(s, s->chest) - height(s, s->hips) > 0.7f * mk_bone_distance(s->rig, s->chest, s->hips);
}

// Three bones of a chain, by their places in it: shoulder, elbow and wrist, or hip, knee and ankle.
typedef struct joints {
    uint32_t top, middle, end;
} joints;

// How unlike a limb the three are. Its two halves are about equal, and make up most of the chain.
static float limb_cost(const stance *s, const chain *limb, joints at, bool is_arm)
{
    const uint32_t *bones = limb->bones;
    float upper = mk_bone_distance(s->rig, bones[at.top], bones[at.middle]);
    float lower = mk_bone_distance(s->rig, bones[at.middle], bones[at.end]);
    float beyond = mk_bone_distance(s->rig, bones[at.end], bones[limb->count - 1]);
    float length = upper + lower;
    if (!(length > 0))
        return FLT_MAX;
    float cost = 2 * fabsf(upper / length - 0.52f) + 0.08f * (float)(at.end - at.top - 2) +
                 2 * fmaxf(0, beyond / length - 0.45f);
    float offset = fabsf(sideways(s, bones[at.top])) / length;
    if (is_arm)
        return cost + 1.5f * fabsf(offset - 0.37f) -
               (mk_skeletal_children(s->rig, bones[at.end]) > 2 ? 0.3f : 0);
    float drop = height(s, bones[at.middle]) - height(s, bones[at.end]);
    float wasted = mk_bone_distance(s->rig, bones[0], bones[at.top]) / length;
    return cost + 3 * (1 - drop / fmaxf(lower, FLT_MIN)) + fmaxf(0, wasted - 0.25f) +
           (offset < 0.03f ? 0.3f : 0);
}

static joints find_joints(const stance *s, const chain *limb, bool is_arm)
{
    joints best = {0, 1, 2};
    float best_cost = FLT_MAX;
    for (uint32_t top = 0; top < limb->count; top++)
        for (uint32_t middle = top + 1; middle < limb->count; middle++)
            for (uint32_t end = middle + 1; end < limb->count; end++) {
                float cost = limb_cost(s, limb, (joints){top, middle, end}, is_arm);
                if (cost < best_cost) {
                    best_cost = cost;
                    best = (joints){top, middle, end};
                }
            }
    return best;
}

// Parts that names have given know their side. Otherwise toes point forwards, and so do bent knees. With
// neither, the rig faces as files are meant to.
static bool across_is_left(const stance *s)
{
    for (uint32_t i = 0; i < s->legs[0].count; i++) {
        const mk_bone *bone = &s->rig->bones[s->legs[0].bones[i]];
        if (bone->part != MK_PART_NONE && bone->side != MK_SIDE_CENTRE)
            return bone->side == MK_SIDE_LEFT;
    }
    mk_vec3 front = mk_cross(s->across, s->up);
    float evidence = 0;
    for (const chain *leg = s->legs; leg < s->legs + 2; leg++) {
        joints at = find_joints(s, leg, false);
        float along[MAX_CHAIN] = {0};
        for (uint32_t i = 0; i < leg->count; i++)
            along[i] = mk_dot(mk_bone_position(s->rig, leg->bones[i]), front);
        evidence += along[MK_MAX(leg->count, 1) - 1] - along[at.end] + along[at.middle] -
                    (along[at.top] + along[at.end]) / 2;
    }
    return evidence > -0.005f * s->rig->size;
}

static void set_missing(mk_rig *rig, uint32_t bone, mk_body_part part, mk_side side)
{
    if (mk_find_part(rig, part, side) == MK_NONE)
        mk_set_part(rig, bone, part, side);
}

// A weapon's bone points away from the arm, and the unweighted marker at its tip is no wrist.
static chain without_held_tip(const mk_rig *rig, chain arm)
{
    if (arm.count < 4)
        return arm;
    const uint32_t *tip = &arm.bones[arm.count - 1];
    mk_vec3 grip = mk_bone_position(rig, tip[-1]);
    bool folds_back =
        mk_dot(mk_sub(grip, mk_bone_position(rig, tip[-2])), mk_sub(mk_bone_position(rig, *tip), grip)) < 0;
    if (folds_back && !rig->bones[*tip].weighted && mk_skeletal_children(rig, *tip) == 0)
        arm.count--;
    return arm;
}

static void set_limbs(mk_rig *rig, const stance *s, int index, mk_side side)
{
    const chain bare_arm = without_held_tip(rig, s->arms[index]), *arm = &bare_arm, *leg = &s->legs[index];
    joints at = find_joints(s, arm, true);
    if (at.top > 0)
        set_missing(rig, arm->bones[0], MK_PART_CLAVICLE, side);
    set_missing(rig, arm->bones[at.top], MK_PART_UPPER_ARM, side);
    set_missing(rig, arm->bones[at.middle], MK_PART_FOREARM, side);
    set_missing(rig, arm->bones[at.end], MK_PART_HAND, side);

    at = find_joints(s, leg, false);
    set_missing(rig, leg->bones[at.top], MK_PART_THIGH, side);
    set_missing(rig, leg->bones[at.middle], MK_PART_SHIN, side);
    set_missing(rig, leg->bones[at.end], MK_PART_FOOT, side);
    if (at.end + 1 < leg->count)
        set_missing(rig, leg->bones[at.end + 1], MK_PART_TOE, side);
}

// Hair and a face fork from the head. Failing that it is the crown, unless that only marks the head's top.
static uint32_t find_head(const stance *s)
{
    const mk_rig *rig = s->rig;
    uint32_t head = s->crown, below = rig->bones[head].parent;
    if (below != s->chest && !rig->bones[head].weighted &&
        (rig->bones[below].weighted ||
         mk_bone_distance(rig, head, below) > 0.3f * mk_bone_distance(rig, s->hips, below)))
        head = below;
    for (uint32_t bone = head; bone != s->chest; bone = rig->bones[bone].parent)
        if (mk_skeletal_children(rig, bone) > 1)
            head = bone;
    return head;
}

static void set_trunk(mk_rig *rig, const stance *s)
{
    uint32_t head = find_head(s), hips = s->hips, chest = s->chest;
    // Biped hangs the legs from its first spine bone, which is above them, and the arms from its neck.
    uint32_t under = rig->bones[hips].parent, thigh = s->legs[0].bones[0];
    if (under != MK_NONE && rig->bones[under].skeletal &&
        fabsf(height(s, under) - height(s, thigh)) < 0.25f * (height(s, hips) - height(s, thigh)))
        hips = under;
    if (rig->bones[head].parent == chest && rig->bones[chest].parent != hips &&
        height(s, chest) >= height(s, s->arms[0].bones[0]) - 0.005f * rig->size &&
        mk_bone_distance(rig, chest, head) < 0.3f * mk_bone_distance(rig, hips, chest))
        chest = rig->bones[chest].parent;

    bool has_spine = mk_find_part(rig, MK_PART_SPINE, MK_SIDE_CENTRE) != MK_NONE;
    set_missing(rig, hips, MK_PART_HIPS, MK_SIDE_CENTRE);
    set_missing(rig, head, MK_PART_HEAD, MK_SIDE_CENTRE);
    for (uint32_t bone = head; bone != hips && !has_spine; bone = rig->bones[bone].parent)
        mk_set_part(rig, bone, mk_is_below(rig, bone, chest) ? MK_PART_NECK : MK_PART_SPINE, MK_SIDE_CENTRE);
}

static bool has_every_limb(const mk_rig *rig)
{
    static const mk_body_part parts[] = {MK_PART_UPPER_ARM, MK_PART_FOREARM, MK_PART_THIGH, MK_PART_SHIN};
    for (size_t i = 0; i < MK_COUNT(parts); i++)
        if (mk_find_part(rig, parts[i], MK_SIDE_LEFT) == MK_NONE)
            return false;
    return rig->has_anatomy && mk_find_part(rig, MK_PART_HEAD, MK_SIDE_CENTRE) != MK_NONE;
}

bool mk_anatomy_from_shape(mk_job *job, mk_pool *pool, mk_rig *rig)
{
    if (rig->states_roles || has_every_limb(rig))
        return true;
    uint32_t *depths = MK_NEW(job, pool, uint32_t, rig->count);
    if (!depths)
        return false;
    for (uint32_t i = 0; i < rig->count; i++)
        depths[i] = rig->bones[i].parent == MK_NONE ? 0 : depths[rig->bones[i].parent] + 1;

    static const mk_vec3 guesses[][2] = {
        {{0, 1, 0}, {1, 0, 0}}, {{0, 1, 0}, {0, 0, -1}}, {{0, 0, 1}, {1, 0, 0}}, {{0, 0, -1}, {1, 0, 0}}};
    for (size_t i = 0; i < MK_COUNT(guesses); i++) {
        stance s = {.rig = rig, .up = guesses[i][0], .across = guesses[i][1]};
        if (!find_stance(&s, depths))
            continue;
        for (uint32_t bone = 0; bone < rig->count && !rig->has_anatomy; bone++)
            rig->bones[bone].part = MK_PART_NONE;
        int left = across_is_left(&s) ? 0 : 1;
        set_limbs(rig, &s, left, MK_SIDE_LEFT);
        set_limbs(rig, &s, 1 - left, MK_SIDE_RIGHT);
        set_trunk(rig, &s);
        mk_find_hanging_feet(rig);
        rig->has_anatomy = true;
        break;
    }
    return true;
}
