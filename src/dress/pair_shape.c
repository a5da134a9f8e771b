// Pairing any two skeletons by shape, as an alignment of two unordered trees.
//
// The source is first laid over the target: by the best few of the quarter turns, scales and centrings, or
// bone by bone where some are paired already. Two bones are then the more similar the closer they lie.
// Dynamic programming, from the leaves up, scores every source bone against every target bone, twice: for the
// two subtrees, and for the two forests below them. Subtrees either pair their roots and go on with the
// forests, or skip one root, as for a twist or spine bone that only one rig has. Forests either assign
// children to children (assign.c) or skip down into one child. The pairs are read back from the top, by the
// same choices. A bone's descendants so go only to its partner's descendants.
#include "dress/align.h"
#include "dress/assign.h"

enum {
    MAX_CELLS = 1 << 20, // source bones times target bones
    PLACEMENTS_TRIED = 4,
};

// In the units of a perfect pair's score, which is 1.
static const float skip_cost = 0.25f;

typedef struct cell {
    float subtrees; // the best score of the two bones with all below them
    float forests;  // the best score of only what is below them
} cell;

typedef struct visit {
    uint32_t source, target;
    bool forests;
} visit;

typedef struct matcher {
    mk_pairs *pairs;
    mk_affine *placed; // each source bone's frame, among the target's
    float *reach;      // for each source bone, how far off its target may be
    uint32_t *within;  // for each source bone, a bone that its target must be below, or MK_NONE
    cell *cells;
    visit *stack;
    uint32_t stacked;
    mk_assignment_problem assignment;
    uint32_t rows[MK_ASSIGN_MAX], columns[MK_ASSIGN_MAX];
} matcher;

// MK_NONE, above the roots, wraps round to the first row and column.
static cell *cell_at(const matcher *m, uint32_t source, uint32_t target)
{
    return &m->cells[(size_t)(source + 1) * (m->pairs->target.count + 1) + (target + 1)];
}

// How differently the two stand from their parents. That tells knuckles apart where hands are a finger's
// joint out of line.
static float offset_cost(const matcher *m, uint32_t source, uint32_t target)
{
    const mk_bone *a = &m->pairs->source.bones[source], *b = &m->pairs->target.bones[target];
    if (a->parent == MK_NONE || b->parent == MK_NONE || !m->pairs->source.bones[a->parent].skeletal ||
        !m->pairs->target.bones[b->parent].skeletal)
        return 0;
    mk_vec3 from = mk_sub(m->placed[source].translation, m->placed[a->parent].translation);
    mk_vec3 to = mk_sub(b->frame.translation, mk_bone_position(&m->pairs->target, b->parent));
    float change =
        mk_distance(from, to) / (fmaxf(mk_length(from), mk_length(to)) + 0.005f * m->pairs->target.size);
    return fminf(0.7f * change * change, 0.6f);
}

static float similarity_of(const matcher *m, uint32_t source, uint32_t target)
{
    const mk_bone *a = &m->pairs->source.bones[source], *b = &m->pairs->target.bones[target];
    if (m->pairs->to[source] == target)
        return 1;
    if (!mk_both_free(m->pairs, source, target) || !a->skeletal || !b->skeletal ||
        (m->within[source] != MK_NONE && !mk_is_below(&m->pairs->target, target, m->within[source])) ||
        (a->claim == MK_CLAIM_ACCESSORY && b->part != MK_PART_NONE) ||
        (b->claim == MK_CLAIM_ACCESSORY && a->part != MK_PART_NONE))
        return -1;
    float off = mk_distance(m->placed[source].translation, b->frame.translation) / m->reach[source];
    if (!(off < 1))
        return -1;
    // Bones in one place are told apart by their axes, then by what their names say.
    float axes = mk_dot(mk_normalise(m->placed[source].y), mk_normalise(b->frame.y));
    float doubt = 0.01f * (1 - axes) + (a->name.side != b->name.side ? 0.002f : 0);
    return 1 - 0.6f * off * off - offset_cost(m, source, target) - doubt;
}

static uint32_t list_children(const mk_rig *rig, uint32_t bone, uint32_t *children)
{
    uint32_t count = 0;
    for (uint32_t i = mk_first_child(rig, bone); i != MK_NONE && count < MK_ASSIGN_MAX;
         i = rig->bones[i].next_sibling)
        if (rig->bones[i].skeletal || rig->bones[i].subtree > 1)
            children[count++] = i;
    return count;
}

static float assign_children(matcher *m, uint32_t source, uint32_t target)
{
    mk_assignment_problem *problem = &m->assignment;
    problem->rows = list_children(&m->pairs->source, source, m->rows);
    problem->columns = list_children(&m->pairs->target, target, m->columns);
    for (uint32_t r = 0; r < problem->rows; r++)
        for (uint32_t c = 0; c < problem->columns; c++)
            problem->gains[r][c] = cell_at(m, m->rows[r], m->columns[c])->subtrees;
    return mk_assign(problem);
}

static float cost_to_skip(const mk_rig *rig, uint32_t bone)
{
    return bone != MK_NONE && rig->bones[bone].skeletal ? skip_cost : 0;
}

// Improves on `best` by going on with one child in place of either bone, and says which in `next`.
static float skip_a_bone(const matcher *m, visit at, float best, visit *next)
{
    for (int in_target = 0; in_target < 2; in_target++) {
        const mk_rig *rig = in_target ? &m->pairs->target : &m->pairs->source;
        uint32_t bone = in_target ? at.target : at.source;
        for (uint32_t i = mk_first_child(rig, bone); i != MK_NONE; i = rig->bones[i].next_sibling) {
            visit step = {in_target ? at.source : i, in_target ? i : at.target, at.forests};
            const cell *c = cell_at(m, step.source, step.target);
            float score =
                at.forests ? c->forests - cost_to_skip(rig, i) : c->subtrees - cost_to_skip(rig, bone);
            if (score > best) {
                best = score;
                *next = step;
            }
        }
    }
    return best;
}

// `next` comes back as `at` when the best is to assign children to children.
static float score_forests(matcher *m, visit at, visit *next)
{
    *next = at;
    return skip_a_bone(m, at, assign_children(m, at.source, at.target), next);
}

// `next` comes back as the two bones' forests when the best is to go on below both.
static float score_subtrees(const matcher *m, visit at, visit *next)
{
    float skipping = cost_to_skip(&m->pairs->source, at.source) + cost_to_skip(&m->pairs->target, at.target);
    float similarity = similarity_of(m, at.source, at.target);
    *next = (visit){at.source, at.target, true};
    float own = cell_at(m, at.source, at.target)->forests + (similarity > 0 ? similarity : -skipping);
    return skip_a_bone(m, at, fmaxf(own, 0), next);
}

static float score_all(matcher *m)
{
    visit next;
    for (uint32_t row = m->pairs->source.count + 1; row-- > 0;)
        for (uint32_t column = m->pairs->target.count + 1; column-- > 0;) {
            uint32_t source = row - 1, target = column - 1;
            cell *c = cell_at(m, source, target);
            c->forests = score_forests(m, (visit){source, target, true}, &next);
            c->subtrees = row && column ? score_subtrees(m, (visit){source, target, false}, &next) : 0;
        }
    return cell_at(m, MK_NONE, MK_NONE)->forests;
}

// Makes the pairs behind the score of two bones' forests. The stack holds disjoint subtrees.
static void pair_below(matcher *m, uint32_t source, uint32_t target)
{
    m->stack[0] = (visit){source, target, true};
    for (m->stacked = 1; m->stacked > 0;) {
        visit at = m->stack[--m->stacked], next;
        float score = at.forests ? score_forests(m, at, &next) : score_subtrees(m, at, &next);
        bool stayed = next.source == at.source && next.target == at.target;
        if (!(score > 0))
            continue;
        if (at.forests && stayed) {
            for (uint32_t r = 0; r < m->assignment.rows; r++)
                if (m->assignment.column_of[r] != MK_NONE)
                    m->stack[m->stacked++] =
                        (visit){m->rows[r], m->columns[m->assignment.column_of[r]], false};
            continue;
        }
        if (stayed && mk_both_free(m->pairs, at.source, at.target) &&
            similarity_of(m, at.source, at.target) > 0)
            mk_pair(m->pairs, at.source, at.target, MK_PAIRED_BY_SHAPE);
        m->stack[m->stacked++] = next;
    }
}

// A quick, rough measure of how far the placed source lies from the target.
static float mean_distance(const mk_pairs *pairs, const mk_affine *placement)
{
    const mk_rig *source = &pairs->source, *target = &pairs->target;
    uint32_t samples = MK_MIN(source->skeletal_count, 48);
    float sum = 0;
    for (uint32_t i = 0; i < samples; i++) {
        uint32_t bone = source->numbered[i * source->skeletal_count / samples];
        mk_vec3 place = mk_affine_point(placement, mk_bone_position(source, bone));
        float nearest = target->size;
        for (uint32_t k = 0; k < target->skeletal_count; k++)
            nearest = fminf(nearest, mk_distance(place, mk_bone_position(target, target->numbered[k])));
        sum += nearest;
    }
    // Relative to the placed size, or shrinking the source to a dot would always do best.
    return sum / (float)samples / fminf(target->size, source->size * mk_affine_size(placement));
}

typedef struct shortlist {
    mk_affine placements[PLACEMENTS_TRIED];
    float distance[PLACEMENTS_TRIED];
    uint32_t count;
} shortlist;

static void consider(shortlist *list, const mk_affine *placement, float distance)
{
    for (uint32_t i = 0; i < list->count; i++)
        if (mk_affine_near(placement, &list->placements[i], 1e-3f * mk_affine_size(placement)))
            return;
    uint32_t at = list->count;
    list->count = MK_MIN(list->count + 1, PLACEMENTS_TRIED);
    for (; at > 0 && distance < list->distance[at - 1]; at--)
        if (at < PLACEMENTS_TRIED) {
            list->placements[at] = list->placements[at - 1];
            list->distance[at] = list->distance[at - 1];
        }
    if (at < PLACEMENTS_TRIED) {
        list->placements[at] = *placement;
        list->distance[at] = distance;
    }
}

// Every quarter turn, at the source's own size or the target's, where it stands or centred. Ties go to the
// first, which changes nothing.
static shortlist likely_placements(const mk_pairs *pairs, uint32_t turn_count)
{
    float ratio = pairs->target.size / pairs->source.size;
    float scales[] = {1, mk_nearest_unit(ratio), ratio};
    shortlist list = {0};
    for (uint32_t turn = 0; turn < turn_count; turn++)
        for (uint32_t k = 0; k < 2 * MK_COUNT(scales); k++) {
            mk_affine placement = mk_similarity(mk_quarter_turn(turn), scales[k / 2]);
            if (k % 2)
                placement.translation =
                    mk_sub(mk_box_centre(pairs->target.bounds),
                           mk_affine_point(&placement, mk_box_centre(pairs->source.bounds)));
            consider(&list, &placement, mean_distance(pairs, &placement) + (turn ? 1e-3f : 0));
        }
    return list;
}

static float score_placement(matcher *m, const mk_affine *placement, float reach)
{
    for (uint32_t i = 0; i < m->pairs->source.count; i++) {
        m->placed[i] = mk_affine_mul(placement, &m->pairs->source.bones[i].frame);
        m->reach[i] = reach * m->pairs->target.size;
    }
    return score_all(m);
}

static void pair_whole_rigs(matcher *m, bool same_skeleton)
{
    mk_pairs *pairs = m->pairs;
    float reach = same_skeleton ? 0.04f : 0.15f, best_score = 0;
    shortlist list = likely_placements(pairs, same_skeleton ? MK_QUARTER_TURNS : MK_UPRIGHT_TURNS);
    if (pairs->source.skeletal_count < MK_FEWEST_FOR_SHAPE &&
        pairs->source.skeletal_count != pairs->target.skeletal_count) {
        list = (shortlist){.placements = {MK_AFFINE_IDENTITY}, .count = 1};
        reach = 0.02f;
    }
    uint32_t best = 0;
    for (uint32_t i = 0; i < list.count; i++) {
        float score = score_placement(m, &list.placements[i], reach);
        if (score > best_score * 1.002f) {
            best_score = score;
            best = i;
        }
    }
    score_placement(m, &list.placements[best], reach);
    pair_below(m, MK_NONE, MK_NONE);

    float possible = (float)MK_MIN(pairs->source.skeletal_count, pairs->target.skeletal_count), paired = 0;
    for (uint32_t i = 0; i < pairs->source.skeletal_count; i++)
        paired += pairs->to[pairs->source.numbered[i]] != MK_NONE ? 1 : 0;
    if (paired < (same_skeleton ? 0.95f : 0.75f) * possible ||
        best_score < (same_skeleton ? 0.85f : 0.65f) * possible)
        mk_unpair_all(pairs, MK_PAIRED_BY_SHAPE);
}

// A bone may be far from its target if the tree leaves no doubt: it is between paired bones, or is a finger.
// Otherwise only a bone in the same spot will do, for a skirt is not a leg.
static float leftover_reach(const mk_pairs *pairs, uint32_t bone, uint32_t anchor, bool leads_to_pair)
{
    if (anchor == MK_NONE)
        return 0.02f;
    bool is_finger =
        pairs->source.bones[anchor].part == MK_PART_HAND && pairs->source.bones[bone].part == MK_PART_NONE &&
        pairs->how[anchor] == MK_PAIRED_BY_ROLE && mk_skeletal_children(&pairs->source, anchor) > 1;
    return is_finger ? 0.08f : leads_to_pair ? 0.03f : 0.012f;
}

static bool pair_leftovers(mk_job *job, mk_pool *pool, matcher *m)
{
    mk_pairs *pairs = m->pairs;
    const mk_rig *source = &pairs->source;
    mk_alignment alignment = mk_align_rigs(pairs);
    const mk_affine *links = mk_link_bones(job, pool, pairs, &alignment, alignment.ratio, false);
    bool *leads_to_pair = MK_NEW(job, pool, bool, source->count);
    if (!links || !leads_to_pair)
        return false;
    for (uint32_t i = source->count; i-- > 0;)
        if (source->bones[i].parent != MK_NONE)
            leads_to_pair[source->bones[i].parent] |= leads_to_pair[i] || pairs->to[i] != MK_NONE;
    for (uint32_t i = 0; i < source->count; i++) {
        uint32_t anchor = pairs->to[i] != MK_NONE ? i : mk_paired_ancestor(pairs, i);
        mk_affine carrier = mk_similarity(alignment.turn, alignment.ratio);
        if (anchor != MK_NONE) {
            carrier = mk_affine_mul(&pairs->target.bones[pairs->to[anchor]].frame, &links[anchor]);
            carrier = mk_affine_over(&carrier, &source->bones[anchor].frame);
        }
        m->placed[i] = mk_affine_mul(&carrier, &source->bones[i].frame);
        m->reach[i] = leftover_reach(pairs, i, anchor, leads_to_pair[i]) * pairs->target.size;
    }
    score_all(m);
    // Where the two trees fork differently, one walk from the top cannot follow every limb.
    for (uint32_t i = source->count; i-- > 0;)
        if (pairs->to[i] != MK_NONE && pairs->how[i] != MK_PAIRED_BY_SHAPE)
            pair_below(m, i, pairs->to[i]);
    pair_below(m, MK_NONE, MK_NONE);
    return true;
}

static uint32_t count_free(const mk_rig *rig, const uint32_t *partners)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < rig->skeletal_count; i++)
        count += partners[rig->numbered[i]] == MK_NONE;
    return count;
}

bool mk_pair_by_shape(mk_job *job, mk_pool *pool, mk_pairs *pairs, mk_shape_goal goal)
{
    const mk_rig *source = &pairs->source, *target = &pairs->target;
    uint32_t free_count = count_free(source, pairs->to);
    if (free_count == 0 || count_free(target, pairs->from) == 0 || !isnormal(source->size) ||
        !isnormal(target->size))
        return true;
    if (goal == MK_REMAINING_BONES && free_count == source->skeletal_count)
        return true;
    size_t cell_count = (size_t)(source->count + 1) * (target->count + 1);
    if (cell_count > MAX_CELLS) {
        if (goal == MK_SAME_SKELETON)
            mk_warn(job, "rig-too-large", "rigs of %u and %u nodes are too large to compare by shape",
                    source->count, target->count);
        return true;
    }
    matcher m = {.pairs = pairs,
                 .placed = MK_NEW(job, pool, mk_affine, source->count),
                 .reach = MK_NEW(job, pool, float, source->count),
                 .within = MK_NEW(job, pool, uint32_t, source->count),
                 .cells = MK_NEW(job, pool, cell, cell_count),
                 .stack = MK_NEW(job, pool, visit, source->count + 1)};
    if (!m.placed || !m.reach || !m.within || !m.cells || !m.stack)
        return false;
    for (uint32_t i = 0; i < source->count; i++) {
        uint32_t anchor = mk_paired_ancestor(pairs, i);
        m.within[i] = anchor != MK_NONE && source->bones[anchor].skeletal ? pairs->to[anchor] : MK_NONE;
    }
    if (goal == MK_REMAINING_BONES)
        return pair_leftovers(job, pool, &m);
    pair_whole_rigs(&m, goal == MK_SAME_SKELETON);
    return true;
}
