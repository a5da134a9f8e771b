// The two rigs as wholes: facing, units and place. Sums over the paired joints give their covariance, as in
// Procrustes analysis. Files differ by quarter turns, so the best of those 24 is taken, and the exact best
// rotation only where it lays one rig right on the other: a lean is a pose, not a change of axes.
#include "dress/align.h"

static float misfit(float ratio, float factor)
{
    return fabsf(mk_logf(ratio / factor));
}

float mk_nearest_unit(float ratio)
{
    static const float factors[] = {10, 100, 1000, 1 / 0.0254f, 2.54f, 1 / 0.3048f};
    float best = 1;
    for (size_t i = 0; i < MK_COUNT(factors); i++) {
        float factor = ratio < 1 ? 1 / factors[i] : factors[i];
        if (misfit(ratio, factor) < misfit(ratio, best))
            best = factor;
    }
    return best;
}

// Sums over the pairs.
typedef struct moments {
    uint32_t count, first;
    mk_vec3 source_centre, target_centre;
    mk_affine positions; // each column: target offsets, weighted by that coordinate of the source's
    mk_affine axes;      // the same for the bones' own axes, as a mean
    float source_spread, target_spread;
    float source_length, target_length;
} moments;

static void add_outer(mk_affine *sum, mk_vec3 source, mk_vec3 target, float weight)
{
    sum->x = mk_add_scaled(sum->x, target, source.x * weight);
    sum->y = mk_add_scaled(sum->y, target, source.y * weight);
    sum->z = mk_add_scaled(sum->z, target, source.z * weight);
}

static moments measure(const mk_pairs *pairs)
{
    moments m = {.first = MK_NONE};
    for (uint32_t i = 0; i < pairs->source.count; i++) {
        if (!mk_is_bone_pair(pairs, i))
            continue;
        m.first = m.count++ ? m.first : i;
        m.source_centre = mk_lerp(m.source_centre, mk_bone_position(&pairs->source, i), 1 / (float)m.count);
        m.target_centre =
            mk_lerp(m.target_centre, mk_bone_position(&pairs->target, pairs->to[i]), 1 / (float)m.count);
    }
    for (uint32_t i = 0; i < pairs->source.count; i++) {
        if (!mk_is_bone_pair(pairs, i))
            continue;
        const mk_affine *a = &pairs->source.bones[i].frame, *b = &pairs->target.bones[pairs->to[i]].frame;
        mk_vec3 from = mk_sub(a->translation, m.source_centre), to = mk_sub(b->translation, m.target_centre);
        add_outer(&m.positions, from, to, 1);
        m.source_spread += mk_dot(from, from);
        m.target_spread += mk_dot(to, to);
        float share = 1 / (3 * (float)m.count);
        add_outer(&m.axes, mk_normalise(a->x), mk_normalise(b->x), share);
        add_outer(&m.axes, mk_normalise(a->y), mk_normalise(b->y), share);
        add_outer(&m.axes, mk_normalise(a->z), mk_normalise(b->z), share);
        uint32_t parent = mk_paired_ancestor(pairs, i);
        if (parent != MK_NONE && mk_is_bone_pair(pairs, parent) &&
            (pairs->source.bones[i].part != MK_PART_HIPS || m.count < 4)) {
            m.source_length += mk_bone_distance(&pairs->source, i, parent);
            m.target_length += mk_bone_distance(&pairs->target, pairs->to[i], pairs->to[parent]);
        }
    }
    return m;
}

static float agreement(const mk_affine *sums, mk_quat turn)
{
    mk_affine r = mk_similarity(turn, 1);
    return mk_dot(r.x, sums->x) + mk_dot(r.y, sums->y) + mk_dot(r.z, sums->z);
}

// 1 when the turn lays the source's joints exactly on the target's.
static float correlation(const moments *m, mk_quat turn)
{
    float spread = sqrtf(m->source_spread) * sqrtf(m->target_spread);
    return spread > 0 ? agreement(&m->positions, turn) / spread : 0;
}

// Files differ by quarter turns. Joints in one line (a hat's) cannot tell those apart, and then the bones'
// own axes do, if they all say the same.
static mk_quat best_quarter_turn(const moments *m)
{
    mk_quat best = MK_QUAT_IDENTITY;
    float best_score = -FLT_MAX;
    for (uint32_t i = 0; i < MK_QUARTER_TURNS; i++) {
        mk_quat turn = mk_quarter_turn(i);
        float prior = i == 0 ? 0.003f : i < MK_UPRIGHT_TURNS ? 0.002f : 0;
        float score = correlation(m, turn) + prior + (agreement(&m->axes, turn) > 0.95f ? 0.0015f : 0);
        if (score > best_score) {
            best_score = score;
            best = turn;
        }
    }
    return best;
}

// Climbs to the least-squares rotation by turning along the torque between the two sets of joints.
static mk_quat refine(const moments *m, mk_quat turn)
{
    for (int step = 0; step < 200; step++) {
        mk_affine r = mk_similarity(turn, 1);
        mk_vec3 torque = mk_add(mk_add(mk_cross(r.x, m->positions.x), mk_cross(r.y, m->positions.y)),
                                mk_cross(r.z, m->positions.z));
        float angle = mk_length(torque) / (fabsf(agreement(&m->positions, turn)) + FLT_MIN);
        if (!(angle > 1e-7f))
            break;
        turn = mk_quat_normalise(
            mk_quat_mul(mk_quat_from_axis_angle(mk_normalise(torque), fminf(angle, 1)), turn));
    }
    return turn;
}

static mk_affine centred(const moments *m, mk_quat turn, float scale)
{
    mk_affine placement = mk_similarity(turn, scale);
    placement.translation = mk_sub(m->target_centre, mk_affine_vector(&placement, m->source_centre));
    return placement;
}

static float worst_gap(const mk_pairs *pairs, const mk_affine *placement)
{
    float worst = 0;
    for (uint32_t i = 0; i < pairs->source.count; i++)
        if (mk_is_bone_pair(pairs, i))
            worst = fmaxf(worst, mk_distance(mk_affine_point(placement, mk_bone_position(&pairs->source, i)),
                                             mk_bone_position(&pairs->target, pairs->to[i])));
    return worst;
}

static float size_ratio(const moments *m)
{
    if (m->source_length > 0 && m->target_length > 0)
        return m->target_length / m->source_length;
    // A single bone has no length, but it stands some way off the floor.
    float ratio = mk_length(m->target_centre) / mk_length(m->source_centre);
    float unit = isnormal(ratio) ? mk_nearest_unit(ratio) : 1;
    return misfit(unit, 1) > 3 && misfit(ratio, unit) < 0.25f ? unit : 1;
}

// Up to a factor of two is build. Beyond that it is a unit, or else the garment has to be scaled to fit.
static float unit_of(const mk_pairs *pairs, const moments *m, float ratio)
{
    float unit = misfit(ratio, 1) < mk_logf(2) ? 1 : mk_nearest_unit(ratio);
    if (unit != 1 && misfit(ratio, unit) > 0.15f)
        unit = ratio;
    // An armature that was scaled as a whole takes its garments along.
    float armature = mk_affine_size(&pairs->target.bones[pairs->to[m->first]].frame) /
                     mk_affine_size(&pairs->source.bones[m->first].frame);
    bool explains = misfit(armature, 1) > 1e-4f &&
                    misfit(ratio, armature) < fmaxf(misfit(ratio, unit), unit == 1 ? 0 : 0.15f);
    return explains ? armature : unit;
}

static bool have_same_offsets(const mk_pairs *pairs)
{
    const mk_rig *source = &pairs->source, *target = &pairs->target;
    uint32_t compared = 0, differing = 0, forks = 0;
    for (uint32_t i = 0; i < source->count; i++) {
        uint32_t parent = mk_paired_ancestor(pairs, i);
        if (!mk_is_bone_pair(pairs, i) || parent == MK_NONE || !mk_is_bone_pair(pairs, parent))
            continue;
        const mk_affine *frame = &target->bones[pairs->to[parent]].frame;
        mk_vec3 a = mk_affine_within(&source->bones[parent].frame, &source->bones[i].frame).translation;
        mk_vec3 b = mk_affine_within(frame, &target->bones[pairs->to[i]].frame).translation;
        compared++;
        if (!(mk_distance(a, b) * mk_affine_size(frame) < 2e-4f * target->size))
            differing++;
        else if (mk_skeletal_children(source, parent) > 1)
            forks++;
    }
    // A pose may move the hips. Only a fork shows how a bone is rolled about its own length.
    return forks > 1 && differing <= 1 && compared > 2;
}

// A source that stands well away from the target is brought over by its root, or else by its middle.
static mk_affine place(const mk_pairs *pairs, const moments *m, mk_quat turn, float unit)
{
    mk_affine unmoved = mk_similarity(turn, unit), by_root = unmoved, by_middle = centred(m, turn, unit);
    by_root.translation = mk_sub(mk_bone_position(&pairs->target, pairs->to[m->first]),
                                 mk_affine_vector(&unmoved, mk_bone_position(&pairs->source, m->first)));
    float gap = worst_gap(pairs, &unmoved);
    if (m->count < 3 || gap < 0.1f * pairs->target.size)
        return unmoved;
    return worst_gap(pairs, &by_root) < 0.3f * gap     ? by_root
           : worst_gap(pairs, &by_middle) < 0.3f * gap ? by_middle
                                                       : unmoved;
}

mk_alignment mk_align_rigs(const mk_pairs *pairs)
{
    mk_alignment result = {.turn = MK_QUAT_IDENTITY, .ratio = 1, .unit = 1, .placement = MK_AFFINE_IDENTITY};
    moments m = measure(pairs);
    float ratio = size_ratio(&m), size = pairs->target.size;
    if (m.count == 0 || !isnormal(ratio) || !isfinite(m.source_spread + m.target_spread))
        return result;
    result.ratio = ratio;
    result.unit = unit_of(pairs, &m, ratio);
    result.turn = best_quarter_turn(&m);
    result.same_offsets = have_same_offsets(pairs);

    mk_quat exact = refine(&m, result.turn);
    mk_affine by_quarters = centred(&m, result.turn, ratio), by_exact = centred(&m, exact, ratio);
    bool quarters_fit = worst_gap(pairs, &by_quarters) < 2e-4f * size;
    result.congruent =
        m.count > 2 && (quarters_fit || (m.count > 3 && worst_gap(pairs, &by_exact) < 2e-4f * size));
    if (result.congruent && !quarters_fit) {
        result.turn = exact;
    } else if (!result.congruent && m.count > 8) {
        // A rig may face any way, but a lean is its pose.
        mk_quat rest = mk_quat_mul(exact, mk_quat_conjugate(result.turn));
        mk_quat yaw = mk_quat_normalise((mk_quat){0, rest.y, 0, rest.w});
        if (!result.same_offsets && mk_quat_angle_between(yaw, MK_QUAT_IDENTITY) > 15 * MK_RADIANS_PER_DEGREE)
            result.turn = mk_quat_mul(yaw, result.turn);
    }

    result.placement = place(pairs, &m, result.turn, result.unit);
    return result;
}
