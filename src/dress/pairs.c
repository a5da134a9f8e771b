// The order in which the ways of pairing are tried, and whether the result will do.
#include "dress/pairs.h"

#include "base/buffer.h"
#include "base/text.h"
#include "dress/align.h"

#include <string.h>

void mk_pair(mk_pairs *pairs, uint32_t source, uint32_t target, mk_paired_by how)
{
    pairs->to[source] = target;
    pairs->how[source] = how;
    if (target == MK_NONE)
        return;
    pairs->from[target] = MK_MIN(pairs->from[target], source);
    // A skin that was trimmed leaves out bones that the other file shows to be joints.
    const mk_bone *from = &pairs->source.bones[source], *to = &pairs->target.bones[target];
    if (to->is_joint || (to->skeletal && from->is_stray))
        mk_rig_adopt(&pairs->source, source);
    if (from->is_joint || (from->skeletal && to->is_stray))
        mk_rig_adopt(&pairs->target, target);
}

void mk_unpair_all(mk_pairs *pairs, mk_paired_by how)
{
    for (uint32_t i = 0; i < pairs->source.count; i++) {
        if (pairs->how[i] != how)
            continue;
        pairs->from[pairs->to[i]] = MK_NONE;
        mk_pair(pairs, i, MK_NONE, MK_UNPAIRED);
    }
}

uint32_t mk_paired_ancestor(const mk_pairs *pairs, uint32_t bone)
{
    do
        bone = pairs->source.bones[bone].parent;
    while (bone != MK_NONE && pairs->to[bone] == MK_NONE);
    return bone;
}

static uint32_t listed_count(const mk_rig *rig)
{
    return rig->joint_count ? rig->joint_count : rig->skeletal_count;
}

static bool pair_by_index(mk_job *job, mk_pairs *pairs)
{
    uint32_t count = listed_count(&pairs->source);
    if (count != listed_count(&pairs->target))
        return mk_bad_input(job,
                            "pairing by index needs identical rigs, but it has %u joints and the model %u",
                            count, listed_count(&pairs->target));
    for (uint32_t i = 0; i < count; i++)
        if (mk_both_free(pairs, pairs->source.numbered[i], pairs->target.numbered[i]))
            mk_pair(pairs, pairs->source.numbered[i], pairs->target.numbered[i], MK_PAIRED_BY_INDEX);
    return true;
}

static uint32_t parent_number(const mk_rig *rig, const mk_bone *bone)
{
    return bone->parent == MK_NONE ? MK_NONE : rig->bones[bone->parent].number;
}

// The same joints in the same order. Names that repeat or are missing prove nothing without the places.
static bool are_identical(const mk_rig *source, const mk_rig *target)
{
    if (listed_count(source) != listed_count(target))
        return false;
    for (uint32_t i = 0; i < listed_count(source); i++) {
        const mk_bone *a = &source->bones[source->numbered[i]], *b = &target->bones[target->numbered[i]];
        if (strcmp(a->label, b->label) != 0 || parent_number(source, a) != parent_number(target, b) ||
            mk_distance(a->frame.translation, b->frame.translation) > 1e-4f * target->size)
            return false;
    }
    return true;
}

static bool has_free_part(const mk_pairs *pairs, const mk_bone *like)
{
    for (uint32_t i = MK_NONE; (i = mk_next_of_part(&pairs->target, like->part, like->side, i)) != MK_NONE;)
        if (pairs->from[i] == MK_NONE)
            return true;
    return false;
}

// One scheme's "Spine1" is its first spine bone, and another's "Spine01" its second.
static bool spine_is_shifted(const mk_pairs *pairs)
{
    uint32_t hips = mk_find_part(&pairs->source, MK_PART_HIPS, MK_SIDE_CENTRE);
    uint32_t first = mk_find_part(&pairs->source, MK_PART_SPINE, MK_SIDE_CENTRE);
    return hips != MK_NONE && first != MK_NONE && pairs->how[first] == MK_PAIRED_BY_SIMILAR_NAME &&
           pairs->to[first] != mk_find_part(&pairs->target, MK_PART_SPINE, MK_SIDE_CENTRE);
}

// Two schemes share a few names by chance, and mean other bones by them.
static bool names_mislead(const mk_pairs *pairs)
{
    uint32_t paired = 0, missed = 0, inexact = 0;
    bool contradicted = false, stated = pairs->source.states_roles || pairs->target.states_roles;
    for (uint32_t i = 0; i < pairs->source.count; i++) {
        const mk_bone *bone = &pairs->source.bones[i];
        if (pairs->how[i] == MK_PAIRED_BY_MAP)
            continue;
        if (pairs->to[i] != MK_NONE) {
            mk_body_part other = pairs->target.bones[pairs->to[i]].part;
            if (stated && other != MK_PART_NONE && bone->part != MK_PART_NONE &&
                (other != bone->part || pairs->target.bones[pairs->to[i]].side != bone->side))
                return true;
            contradicted |= other != bone->part;
            paired += bone->part != MK_PART_NONE;
            inexact += pairs->how[i] == MK_PAIRED_BY_SIMILAR_NAME && other != bone->part;
        } else if (bone->part != MK_PART_NONE && has_free_part(pairs, bone)) {
            contradicted |= bone->part == MK_PART_SPINE;
            missed++;
        }
    }
    return (contradicted && missed + inexact > 0) || 3 * missed > paired || spine_is_shifted(pairs);
}

// Whether a source bone has a target, or hangs from one that is a real part of the target's body.
static bool is_placed(const mk_pairs *pairs, uint32_t bone)
{
    // Blender's exporter gives the vertices that have no weights to a "neutral_bone", which never moves.
    if (pairs->how[bone] != MK_UNPAIRED || strncmp(pairs->source.bones[bone].label, "neutral_bone", 12) == 0)
        return true;
    uint32_t anchor = mk_paired_ancestor(pairs, bone);
    if (anchor == MK_NONE || !pairs->source.bones[anchor].skeletal)
        return false;
    const mk_bone *target = &pairs->target.bones[pairs->to[anchor]];
    if (target->weighted || target->part != MK_PART_NONE || pairs->how[anchor] == MK_PAIRED_BY_MAP)
        return true;
    // Any two rigs may share a "root". It holds an addition only if they share most of the rest.
    uint32_t shared = 0;
    for (uint32_t i = 0; i < pairs->source.skeletal_count; i++)
        shared += pairs->to[pairs->source.numbered[i]] != MK_NONE;
    return (shared >= 3 && 2 * shared > pairs->source.skeletal_count) ||
           pairs->source.bones[bone].claim == MK_CLAIM_ACCESSORY;
}

static bool all_placed(const mk_pairs *pairs)
{
    const mk_rig *source = &pairs->source;
    uint32_t lost = 0;
    for (uint32_t i = 0; i < source->count; i++) {
        if (is_placed(pairs, i) || !source->bones[i].skeletal)
            continue;
        if (source->bones[i].weighted)
            return false;
        lost++;
    }
    return 2 * lost < source->skeletal_count;
}

static bool any_paired(const mk_pairs *pairs, mk_paired_by how)
{
    for (uint32_t i = 0; i < pairs->source.count; i++)
        if (pairs->how[i] == how)
            return true;
    return false;
}

static bool complete_anatomy(mk_job *job, mk_pool *pool, mk_pairs *pairs)
{
    return mk_anatomy_from_shape(job, pool, &pairs->source) &&
           mk_anatomy_from_shape(job, pool, &pairs->target);
}

static bool pair_by_structure(mk_job *job, mk_pool *pool, mk_pairs *pairs)
{
    if (!mk_pair_by_shape(job, pool, pairs, MK_SAME_SKELETON))
        return false;
    if (any_paired(pairs, MK_PAIRED_BY_SHAPE))
        return true;
    if (!complete_anatomy(job, pool, pairs))
        return false;
    if (pairs->source.has_anatomy && pairs->target.has_anatomy)
        mk_pair_by_roles(pairs);
    return all_placed(pairs) || mk_pair_by_shape(job, pool, pairs, MK_SAME_CREATURE);
}

static bool pair_automatically(mk_job *job, mk_pool *pool, mk_pairs *pairs)
{
    if (are_identical(&pairs->source, &pairs->target) && !pair_by_index(job, pairs))
        return false;
    if (!mk_pair_by_names(job, pool, pairs))
        return false;
    // One name in common, such as "Hips", places all that hangs from it, yet says little about the rest.
    if (!pairs->source.has_anatomy || !pairs->target.has_anatomy)
        return (all_placed(pairs) && pairs->source.skeletal_count < MK_FEWEST_FOR_SHAPE) ||
               pair_by_structure(job, pool, pairs);

    if (names_mislead(pairs)) {
        mk_unpair_all(pairs, MK_PAIRED_BY_NAME);
        mk_unpair_all(pairs, MK_PAIRED_BY_SIMILAR_NAME);
    }
    if (!complete_anatomy(job, pool, pairs))
        return false;
    mk_pair_by_roles(pairs);
    return mk_pair_by_names(job, pool, pairs) && (all_placed(pairs) || pair_by_structure(job, pool, pairs));
}

static bool pair_by(mk_job *job, mk_pool *pool, mk_pairs *pairs, mk_match match)
{
    if (match == MK_MATCH_INDEX)
        return pair_by_index(job, pairs);
    if (match == MK_MATCH_NAME)
        return mk_pair_by_names(job, pool, pairs);
    if (pairs->source.states_roles && pairs->target.states_roles) {
        mk_pair_by_stated_roles(pairs);
        // The names in a .vrma mean nothing, but two models may share hair.
        return pairs->source.joint_count == 0 || mk_pair_by_names(job, pool, pairs);
    }
    return (match == MK_MATCH_AUTO ? pair_automatically : pair_by_structure)(job, pool, pairs) &&
           mk_pair_by_shape(job, pool, pairs, MK_REMAINING_BONES);
}

bool mk_pair_rigs(mk_job *job, mk_pool *pool, mk_pairs *pairs, mk_match match, mk_bone_map *map)
{
    pairs->to = MK_NEW(job, pool, uint32_t, pairs->source.count);
    pairs->how = MK_NEW(job, pool, mk_paired_by, pairs->source.count);
    pairs->from = MK_NEW(job, pool, uint32_t, pairs->target.count);
    if (!pairs->to || !pairs->how || !pairs->from)
        return false;
    memset(pairs->to, 0xff, pairs->source.count * sizeof *pairs->to);
    memset(pairs->from, 0xff, pairs->target.count * sizeof *pairs->from);
    if (map && !mk_pair_by_map(job, pairs, map))
        return false;

    // However they were paired, fitting and retargeting treat a trunk and a limb differently.
    return pair_by(job, pool, pairs, match) && complete_anatomy(job, pool, pairs);
}

// To graft a second forearm beside the body's own would leave the sleeve behind when the arm bends.
static bool doubles_a_limb(const mk_pairs *pairs, uint32_t index)
{
    const mk_bone *bone = &pairs->source.bones[index];
    bool is_limb = (bone->part >= MK_PART_UPPER_ARM && bone->part <= MK_PART_HAND) ||
                   (bone->part >= MK_PART_THIGH && bone->part <= MK_PART_FOOT) || bone->part == MK_PART_HEAD;
    return pairs->how[index] == MK_UNPAIRED && is_limb && has_free_part(pairs, bone);
}

const char *mk_nearest_bones(mk_job *job, mk_pool *pool, const mk_pairs *pairs, uint32_t bone)
{
    const mk_rig *target = &pairs->target;
    mk_alignment alignment = mk_align_rigs(pairs);
    mk_vec3 place = mk_affine_point(&alignment.placement, mk_bone_position(&pairs->source, bone));
    bool *listed = MK_NEW(job, pool, bool, target->count);
    mk_buffer text = mk_buffer_make(job, pool);
    for (int n = 0; listed && n < 3; n++) {
        uint32_t best = MK_NONE;
        float best_distance = FLT_MAX;
        for (uint32_t i = 0; i < target->count; i++) {
            float distance = mk_distance(mk_bone_position(target, i), place) +
                             (pairs->from[i] == MK_NONE ? 0 : 0.1f * target->size);
            if (target->bones[i].skeletal && !listed[i] && distance < best_distance) {
                best = i;
                best_distance = distance;
            }
        }
        if (best == MK_NONE)
            break;
        listed[best] = true;
        mk_appendf(&text, "%s'%.100s'", n ? ", " : "; the nearest candidates are ",
                   target->bones[best].label);
    }
    return text.size && !text.failed ? text.data : "";
}

bool mk_check_placed(mk_job *job, mk_pool *pool, const mk_pairs *pairs)
{
    uint32_t first = MK_NONE, count = 0;
    for (uint32_t i = pairs->source.count; i-- > 0;)
        if (pairs->source.bones[i].weighted && (!is_placed(pairs, i) || doubles_a_limb(pairs, i))) {
            first = i;
            count++;
        }
    if (count == 0)
        return true;
    const char *others = count > 1 ? mk_format(job, pool, " (nor %u more)", count - 1) : "";
    const char *nearest = mk_nearest_bones(job, pool, pairs, first);
    return mk_bad_input(
        job, "cannot place the weighted bone '%.200s'%s on the model's skeleton%s. Pair it in a --bone-map",
        pairs->source.bones[first].label, others ? others : "", nearest);
}
