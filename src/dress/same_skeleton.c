#include "dress/same_skeleton.h"

#include "dress/align.h"
#include "dress/body.h"

// How far the offsets of two exports of one skeleton differ at most, as a share of all their lengths.
static const float same_build_misfit = 0.06f;

uint32_t mk_find_trunk(const mk_pairs *pairs)
{
    uint32_t best = MK_NONE;
    uint64_t best_rank = 0;
    for (uint32_t i = 0; i < pairs->source.count; i++) {
        if (!mk_is_bone_pair(pairs, i))
            continue;
        const mk_bone *bone = &pairs->target.bones[pairs->to[i]];
        uint64_t rank = (uint64_t)(bone->part == MK_PART_HIPS ? 2 : bone->weighted) << 32 | bone->subtree;
        if (rank > best_rank) {
            best = i;
            best_rank = rank;
        }
    }
    return best;
}

typedef struct comparison {
    const mk_pairs *pairs;
    const mk_motion *motion;
    uint32_t trunk;
    // Of a unit of the trunk's own space, in each world.
    float source_size, target_size;
} comparison;

// A clip may grow or squash the whole body. Its own size is the one that is the target's but for units.
static comparison comparison_of(const mk_pairs *pairs, const mk_motion *motion, uint32_t trunk)
{
    comparison c = {pairs, motion, trunk, 1, mk_affine_size(&pairs->target.bones[pairs->to[trunk]].frame)};
    float least = FLT_MAX;
    for (uint32_t k = 0; k <= motion->count; k++) {
        float size =
            mk_affine_size(k ? &mk_motion_pose(motion, k - 1)[trunk] : &pairs->source.bones[trunk].frame);
        float ratio = c.target_size / size, misfit = fabsf(ratio / mk_nearest_unit(ratio) - 1);
        if (isnormal(ratio) && misfit < least) {
            least = misfit;
            c.source_size = size;
        }
    }
    return c;
}

// The paired bone that a bone of the body hangs from in both rigs. Controls and roots, which roam, have none.
static uint32_t shared_parent(const comparison *c, uint32_t bone)
{
    const mk_pairs *pairs = c->pairs;
    if (!mk_is_bone_pair(pairs, bone) || !mk_is_below(&pairs->source, bone, c->trunk))
        return MK_NONE;
    uint32_t parent = mk_paired_ancestor(pairs, bone);
    return mk_is_below(&pairs->target, pairs->to[bone], pairs->to[parent]) ? parent : MK_NONE;
}

static mk_vec3 target_offset(const comparison *c, uint32_t bone, uint32_t parent)
{
    const mk_bone *bones = c->pairs->target.bones;
    mk_affine local = mk_affine_within(&bones[c->pairs->to[parent]].frame, &bones[c->pairs->to[bone]].frame);
    return mk_scale(local.translation, c->target_size);
}

// A clip may slide a bone, so this is its offset at the moment when that is most like `wanted`.
static mk_vec3 source_offset(const comparison *c, uint32_t bone, uint32_t parent, mk_vec3 wanted)
{
    mk_vec3 best = {0, 0, 0};
    for (uint32_t k = 0; k < c->motion->count; k++) {
        const mk_affine *pose = mk_motion_pose(c->motion, k);
        mk_vec3 offset = mk_scale(mk_affine_within(&pose[parent], &pose[bone]).translation, c->source_size);
        if (k == 0 || mk_distance(offset, wanted) < mk_distance(best, wanted))
            best = offset;
    }
    return best;
}

static bool shapes_body(const mk_pairs *pairs, uint32_t bone)
{
    const mk_bone *target = &pairs->target.bones[pairs->to[bone]];
    return target->carries_weight || target->part != MK_PART_NONE || pairs->target.joint_count == 0;
}

// The median ratio of lengths, or the change of units that it is near; 0 if no bones can be compared.
static float find_scale(const comparison *c, float *ratios)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < c->pairs->source.count; i++) {
        uint32_t parent = shared_parent(c, i);
        if (parent == MK_NONE || !shapes_body(c->pairs, i))
            continue;
        float length = mk_length(target_offset(c, i, parent));
        float ratio = length / (mk_length(mk_mean_local(c->motion, i, parent).translation) * c->source_size);
        if (isnormal(ratio) && length > 1e-3f * c->pairs->target.size)
            ratios[count++] = ratio;
    }
    if (count == 0)
        return 0;
    float ratio = mk_quantile(ratios, count, 0.5f), frames = c->target_size / c->source_size;
    const float units[] = {mk_nearest_unit(ratio / frames) * frames, mk_nearest_unit(ratio)};
    for (size_t i = 0; i < MK_COUNT(units); i++)
        if (fabsf(ratio / units[i] - 1) < 0.04f)
            return units[i];
    return ratio;
}

// Offsets along a limb are blind to its roll, but a knee must bend about the line through the hips.
static bool knees_agree(const comparison *c)
{
    const mk_pairs *pairs = c->pairs;
    mk_body source = mk_body_of(&pairs->source), target = mk_body_of(&pairs->target);
    if (!source.stands || !target.stands)
        return true;
    mk_vec3 left = mk_sub(mk_bone_position(&pairs->target, target.legs[0].upper),
                          mk_bone_position(&pairs->target, target.legs[1].upper));
    for (int side = 0; side < 2; side++) {
        uint32_t thigh = source.legs[side].upper;
        mk_vec3 hinge;
        if (pairs->to[thigh] == MK_NONE || !mk_find_hinge(c->motion, &source.legs[side], thigh, &hinge))
            continue;
        // Birds' and robots' bend the other way.
        float angle =
            mk_degrees_between(mk_affine_vector(&pairs->target.bones[pairs->to[thigh]].frame, hinge), left);
        if (fabsf(angle - 90) < 35)
            return false;
    }
    return true;
}

// The degrees by which a bone's place in its parent may differ with the build.
static float tolerance_of(mk_body_part part)
{
    bool ends_limb_bone =
        part == MK_PART_FOREARM || part == MK_PART_HAND || part == MK_PART_SHIN || part == MK_PART_FOOT;
    return ends_limb_bone ? 12 : part == MK_PART_THIGH ? 50 : 180;
}

bool mk_compare_skeletons(mk_job *job, mk_pool *pool, const mk_pairs *pairs, const mk_motion *motion,
                          mk_skeleton_match *match)
{
    *match = (mk_skeleton_match){.scale = 1};
    uint32_t trunk = mk_find_trunk(pairs);
    float *ratios = MK_NEW(job, pool, float, pairs->source.count);
    if (!ratios || trunk == MK_NONE)
        return ratios != NULL;
    comparison c = comparison_of(pairs, motion, trunk);
    float scale = find_scale(&c, ratios), length = 0, misfit = 0, askew = 0, named = 0;
    bool limbs_agree = true, forks = false, skips = false;
    if (!isnormal(scale))
        return true;
    for (uint32_t i = 0; i < pairs->source.count; i++) {
        uint32_t parent = shared_parent(&c, i);
        if (parent == MK_NONE || !shapes_body(pairs, i))
            continue;
        mk_vec3 wanted = target_offset(&c, i, parent);
        mk_vec3 offset = mk_scale(source_offset(&c, i, parent, mk_scale(wanted, 1 / scale)), scale);
        float own = mk_length(wanted), angle = mk_degrees_between(offset, wanted);
        length += own;
        misfit += mk_distance(offset, wanted);
        askew += angle > 25 ? own : 0;
        named += pairs->how[i] < MK_PAIRED_BY_ROLE ? own : 0;
        limbs_agree &= angle <= tolerance_of(pairs->target.bones[pairs->to[i]].part);
        skips |= parent != pairs->source.bones[i].parent ||
                 pairs->to[parent] != pairs->target.bones[pairs->to[i]].parent;
        forks |= mk_skeletal_children(&pairs->source, parent) > 1;
    }
    // Under other names, only a copy will do; and only a fork shows how a bone is rolled.
    bool related = named > 0.75f * length || (forks && !skips && misfit < 1e-3f * length);
    match->same_axes = related && limbs_agree && askew < 0.2f * length && knees_agree(&c);
    match->same_build = match->same_axes && misfit < same_build_misfit * length;
    match->scale = scale;
    return true;
}

bool mk_pose_as_target(mk_job *job, mk_pool *pool, const mk_pairs *pairs, const mk_motion *motion,
                       float scale, mk_affine *pose)
{
    const mk_rig *source = &pairs->source;
    comparison c = comparison_of(pairs, motion, mk_find_trunk(pairs));
    mk_affine resize = mk_similarity(MK_QUAT_IDENTITY, c.source_size / c.target_size);
    uint32_t *order = mk_anatomical_order(job, pool, source);
    for (uint32_t k = 0; order && k < source->count; k++) {
        uint32_t bone = order[k];
        pose[bone] = mk_mean_world(motion, source, bone, pose);
        if (!mk_is_bone_pair(pairs, bone))
            continue;
        const mk_affine *wanted = &pairs->target.bones[pairs->to[bone]].frame;
        mk_vec3 place = pose[bone].translation;
        uint32_t above = shared_parent(&c, bone);
        if (above != MK_NONE) {
            mk_vec3 like = mk_scale(target_offset(&c, bone, above), 1 / scale);
            place = mk_affine_point(&pose[above],
                                    mk_scale(source_offset(&c, bone, above, like), 1 / c.source_size));
        } else if (mk_anatomical_parent(source, bone) == source->bones[bone].parent) {
            place = mk_scale(wanted->translation, 1 / scale);
        }
        pose[bone] = mk_affine_mul(wanted, &resize);
        pose[bone].translation = place;
    }
    return order != NULL;
}
