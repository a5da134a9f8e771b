// Pairing the bones that are the same part of two humanoids.
#include "dress/pairs.h"

enum {
    MAX_RUN = 16 // bones of one part; any more stay unpaired
};

// The bones of one part, from the hips outwards, and how far along it each is, from 0 to 1.
typedef struct run {
    uint32_t bones[MAX_RUN];
    float along[MAX_RUN];
    uint32_t count;
} run;

static uint32_t first_of(const mk_rig *rig, mk_body_part part)
{
    return mk_find_part(rig, part, part >= MK_PART_CLAVICLE ? MK_SIDE_LEFT : MK_SIDE_CENTRE);
}

// A part at the top of the spine that both rigs have, to measure it by. A pair of trousers has none.
static mk_body_part spine_landmark(const mk_pairs *pairs)
{
    static const mk_body_part landmarks[] = {MK_PART_NECK, MK_PART_HEAD, MK_PART_CLAVICLE, MK_PART_UPPER_ARM};
    for (size_t i = 0; i < MK_COUNT(landmarks); i++)
        if (first_of(&pairs->source, landmarks[i]) != MK_NONE &&
            first_of(&pairs->target, landmarks[i]) != MK_NONE)
            return landmarks[i];
    return MK_PART_NONE;
}

static run run_of(const mk_rig *rig, mk_body_part part, mk_side side, mk_body_part landmark)
{
    run r = {0};
    for (uint32_t i = MK_NONE; r.count < MAX_RUN && (i = mk_next_of_part(rig, part, side, i)) != MK_NONE;)
        r.bones[r.count++] = i;
    if (r.count == 0 || landmark == MK_PART_NONE)
        return r;
    // Hips stand anywhere from the knees to the navel, so the measure runs down from the top.
    uint32_t top = first_of(rig, landmark);
    float length = mk_bone_distance(rig, r.bones[0], top);
    for (uint32_t i = 1; i < r.count; i++)
        r.along[i] =
            length > 0 ? 1 - mk_bone_distance(rig, r.bones[i], top) / length : (float)i / (float)r.count;
    return r;
}

typedef struct run_match {
    const mk_pairs *pairs;
    run source, target;
    bool by_height; // otherwise by count from the first
} run_match;

// Always positive for bones that may be paired, so that as many as possible are.
static float gain(const run_match *m, uint32_t a, uint32_t b)
{
    uint32_t source = m->source.bones[a], target = m->target.bones[b];
    if (m->pairs->to[source] == target)
        return 100;
    if (!mk_both_free(m->pairs, source, target))
        return -1;
    if (!m->by_height)
        return a == b ? 1 : -1;
    // The first bone bends the whole part, and the last one carries what comes next.
    int ends = (a == 0 && b == 0) + (a + 1 == m->source.count && b + 1 == m->target.count);
    return 3 - fminf(fabsf(m->source.along[a] - m->target.along[b]), 1) + 0.15f * (float)ends;
}

// The best pairs that keep both runs in order.
static void pair_runs(mk_pairs *pairs, const run_match *m)
{
    float best[MAX_RUN + 1][MAX_RUN + 1] = {{0}};
    for (uint32_t a = m->source.count; a-- > 0;)
        for (uint32_t b = m->target.count; b-- > 0;)
            best[a][b] = fmaxf(gain(m, a, b) + best[a + 1][b + 1], fmaxf(best[a + 1][b], best[a][b + 1]));
    for (uint32_t a = 0, b = 0; a < m->source.count && b < m->target.count;) {
        if (best[a][b] == best[a][b + 1]) {
            b++;
        } else if (best[a][b] == best[a + 1][b]) {
            a++;
        } else {
            if (mk_both_free(pairs, m->source.bones[a], m->target.bones[b]))
                mk_pair(pairs, m->source.bones[a], m->target.bones[b], MK_PAIRED_BY_ROLE);
            a++;
            b++;
        }
    }
}

void mk_pair_by_roles(mk_pairs *pairs)
{
    for (int part = MK_PART_HIPS; part < MK_PART_COUNT; part++)
        for (int side = MK_SIDE_CENTRE; side <= MK_SIDE_RIGHT; side++) {
            mk_body_part landmark = part == MK_PART_SPINE ? spine_landmark(pairs) : MK_PART_NONE;
            run_match m = {pairs, run_of(&pairs->source, (mk_body_part)part, (mk_side)side, landmark),
                           run_of(&pairs->target, (mk_body_part)part, (mk_side)side, landmark),
                           landmark != MK_PART_NONE};
            pair_runs(pairs, &m);
        }
}

void mk_pair_by_stated_roles(mk_pairs *pairs)
{
    const mk_node *source = pairs->source.scene->nodes.items, *target = pairs->target.scene->nodes.items;
    for (uint32_t i = 0; i < pairs->source.count; i++) {
        const mk_role *role = &source[i].role;
        for (uint32_t other = MK_NONE;
             role->part != MK_PART_NONE &&
             (other = mk_next_of_part(&pairs->target, role->part, role->side, other)) != MK_NONE;)
            if (target[other].role.link == role->link && mk_both_free(pairs, i, other))
                mk_pair(pairs, i, other, MK_PAIRED_BY_ROLE);
    }
}
