// The two rigs bone by bone: how each source bone's space lies in its target's.
#include "dress/align.h"

static const float degrees = (float)MK_RADIANS_PER_DEGREE;

// Limbs that point different ways are posed differently, as in an A and a T. A trunk, a collarbone or a foot
// that does so is only built differently, and to line it up would bend the body out of shape.
static bool shows_pose(mk_body_part part)
{
    return (part >= MK_PART_UPPER_ARM && part <= MK_PART_SHIN) || part == MK_PART_NONE;
}

// The sums of the offsets to the bones that continue a bone, in either rig.
typedef struct aim {
    mk_vec3 source, target;
    uint32_t count;
} aim;

static mk_body_part part_of_pair(const mk_pairs *pairs, uint32_t bone)
{
    mk_body_part part = pairs->target.bones[pairs->to[bone]].part;
    return part != MK_PART_NONE ? part : pairs->source.bones[bone].part;
}

// The bone whose end a source bone stands at. A foot that is moved by IK may hang from the root instead.
static uint32_t bone_before(const mk_pairs *pairs, uint32_t bone)
{
    uint32_t shin = mk_find_part(&pairs->source, MK_PART_SHIN, pairs->source.bones[bone].side);
    if (pairs->source.bones[bone].part == MK_PART_FOOT && shin != MK_NONE && pairs->to[shin] != MK_NONE)
        return shin;
    uint32_t parent = mk_paired_ancestor(pairs, bone);
    return parent != MK_NONE && mk_is_below(&pairs->target, pairs->to[bone], pairs->to[parent]) ? parent
                                                                                                : MK_NONE;
}

static aim *find_aims(mk_job *job, mk_pool *pool, const mk_pairs *pairs)
{
    const mk_rig *source = &pairs->source, *target = &pairs->target;
    aim *aims = MK_NEW(job, pool, aim, source->count);
    for (uint32_t i = 0; aims && i < source->count; i++) {
        uint32_t parent = pairs->to[i] == MK_NONE ? MK_NONE : bone_before(pairs, i);
        if (parent == MK_NONE || !source->bones[i].skeletal)
            continue;
        if (part_of_pair(pairs, i) == MK_PART_THUMB && part_of_pair(pairs, parent) != MK_PART_THUMB)
            continue;
        aim *sum = &aims[parent];
        sum->source =
            mk_add(sum->source, mk_sub(mk_bone_position(source, i), mk_bone_position(source, parent)));
        sum->target = mk_add(sum->target, mk_sub(mk_bone_position(target, pairs->to[i]),
                                                 mk_bone_position(target, pairs->to[parent])));
        sum->count++;
    }
    return aims;
}

static bool is_aimed(const mk_pairs *pairs, uint32_t bone, const aim *sum)
{
    mk_body_part part = part_of_pair(pairs, bone);
    if (!shows_pose(part) || mk_length(sum->source) < 1e-3f * pairs->source.size ||
        mk_length(sum->target) < 1e-3f * pairs->target.size)
        return false;
    // A root points at the hips only by chance, and an unknown fork points nowhere.
    uint32_t parent = mk_paired_ancestor(pairs, bone);
    bool is_top = parent == MK_NONE || !pairs->source.bones[parent].skeletal;
    bool above_hips = mk_is_below(&pairs->target, mk_find_part(&pairs->target, MK_PART_HIPS, MK_SIDE_CENTRE),
                                  pairs->to[bone]);
    return part != MK_PART_NONE ||
           (sum->count == 1 && !above_hips && (!is_top || pairs->target.bones[pairs->to[bone]].weighted));
}

// The rotation, in the world, that puts a source bone into its target's pose.
static mk_quat turn_of(const mk_pairs *pairs, const mk_alignment *alignment, uint32_t bone, const aim *sum,
                       const mk_quat *turns)
{
    if (alignment->congruent)
        return alignment->turn;
    uint32_t parent = mk_paired_ancestor(pairs, bone);
    // Both stand flat on the floor, however their legs are spread.
    bool inherits = parent != MK_NONE && part_of_pair(pairs, bone) != MK_PART_FOOT;
    mk_quat turn = inherits ? turns[parent] : alignment->turn;
    if (!is_aimed(pairs, bone, sum))
        return turn;
    mk_quat swing = mk_quat_between(mk_normalise(mk_rotate(turn, sum->source)), mk_normalise(sum->target));
    return mk_quat_normalise(mk_quat_mul(swing, turn));
}

static float angle_from(const mk_affine *link, mk_quat turn)
{
    if (!(mk_affine_determinant(link) > 0))
        return FLT_MAX;
    return mk_quat_angle_between(mk_affine_to_transform(link).rotation, turn);
}

// The quarter turn that nearly all links are close to, if there is one: both rigs then follow one convention.
static bool shared_convention(const mk_pairs *pairs, const mk_affine *links, mk_quat *convention)
{
    for (uint32_t k = 0; k < MK_QUARTER_TURNS; k++) {
        *convention = mk_quarter_turn(k);
        uint32_t paired = 0, close = 0;
        for (uint32_t i = 0; i < pairs->source.count; i++)
            if (pairs->to[i] != MK_NONE && pairs->source.bones[i].skeletal) {
                paired++;
                close += angle_from(&links[i], *convention) < 20 * degrees;
            }
        if (4 * close >= 3 * paired)
            return true;
    }
    return false;
}

static mk_affine with_rotation(const mk_affine *link, mk_quat turn)
{
    float size = mk_affine_size(link);
    return mk_similarity(turn, fabsf(size - 1) < 1e-4f ? 1 : size);
}

// A map may move a glove to the other hand, where only the bone's own axes say how it should lie.
static bool is_moved_by_map(const mk_pairs *pairs, uint32_t bone)
{
    return pairs->how[bone] == MK_PAIRED_BY_MAP && mk_paired_ancestor(pairs, bone) != MK_NONE &&
           bone_before(pairs, bone) == MK_NONE;
}

// Bones of one convention mean the same by their axes. A small angle between them is the riggers' choice, and
// following it is what makes a garment lie along its new body.
static void trust_convention(const mk_pairs *pairs, const aim *aims, mk_affine *links)
{
    mk_quat convention;
    if (!shared_convention(pairs, links, &convention))
        return;
    for (uint32_t i = 0; i < pairs->source.count; i++) {
        if (pairs->to[i] == MK_NONE)
            continue;
        mk_affine trusted = with_rotation(&links[i], convention);
        mk_affine carrier = mk_affine_mul(&pairs->target.bones[pairs->to[i]].frame, &trusted);
        carrier = mk_affine_over(&carrier, &pairs->source.bones[i].frame);
        mk_vec3 pointing = mk_normalise(mk_affine_vector(&carrier, aims[i].source));
        bool points_alike = !is_aimed(pairs, i, &aims[i]) ||
                            mk_dot(pointing, mk_normalise(aims[i].target)) > mk_cosf(15 * degrees);
        if ((points_alike && angle_from(&links[i], convention) < 40 * degrees) || is_moved_by_map(pairs, i))
            links[i] = trusted;
    }
}

mk_affine *mk_link_bones(mk_job *job, mk_pool *pool, const mk_pairs *pairs, const mk_alignment *alignment,
                         float scale, bool trust_axes)
{
    const aim *aims = find_aims(job, pool, pairs);
    mk_quat *turns = MK_NEW(job, pool, mk_quat, pairs->source.count);
    mk_affine *links = MK_NEW(job, pool, mk_affine, pairs->source.count);
    if (!aims || !turns || !links)
        return NULL;
    for (uint32_t i = 0; i < pairs->source.count; i++) {
        if (pairs->to[i] == MK_NONE)
            continue;
        turns[i] = turn_of(pairs, alignment, i, &aims[i], turns);
        mk_affine turned = mk_similarity(turns[i], scale);
        turned = mk_affine_mul(&turned, &pairs->source.bones[i].frame);
        links[i] = mk_affine_within(&pairs->target.bones[pairs->to[i]].frame, &turned);
        links[i].translation = mk_v3(0, 0, 0);
        if (alignment->same_offsets && !alignment->congruent && pairs->source.bones[i].skeletal)
            links[i] = with_rotation(&links[i], MK_QUAT_IDENTITY);
    }
    if (trust_axes && !alignment->congruent && !alignment->same_offsets)
        trust_convention(pairs, aims, links);
    return links;
}
