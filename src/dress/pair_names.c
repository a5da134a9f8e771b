// Pairing by name, from the strictest comparison to the loosest.
#include "base/hash.h"
#include "base/text.h"
#include "dress/pairs.h"

#include <string.h>

// Ways to reduce a name to a hash. 0 matches nothing.
typedef enum key_kind {
    KEY_EXACT,
    KEY_PLAIN,
    KEY_CORE,       // without affixes; the side may be spelt any way and stand anywhere
    KEY_UNNUMBERED, // also without a last number, which importers add to make names unique
    KEY_KINDS,
} key_kind;

typedef struct name_keys {
    uint64_t of[KEY_KINDS];
} name_keys;

static const key_kind rounds[][2] = {
    {KEY_EXACT, KEY_EXACT},     {KEY_PLAIN, KEY_PLAIN},     {KEY_CORE, KEY_CORE},
    {KEY_UNNUMBERED, KEY_CORE}, {KEY_CORE, KEY_UNNUMBERED}, {KEY_UNNUMBERED, KEY_UNNUMBERED},
};

static bool is_common_in(const mk_rig *rig, const mk_word *word)
{
    uint32_t sampled = MK_MIN(rig->skeletal_count, 64), found = 0;
    for (uint32_t i = 0; i < sampled; i++) {
        const mk_bone_name *name =
            &rig->bones[rig->numbered[(uint64_t)i * rig->skeletal_count / sampled]].name;
        for (uint32_t k = 0; k < name->word_count; k++)
            found += name->words[k].hash == word->hash;
    }
    return 4 * found > sampled;
}

static name_keys keys_of(const char *label, const mk_bone_name *name, const mk_rig *other)
{
    bool only_affixes = true;
    for (uint32_t i = 0; i < name->word_count; i++)
        only_affixes &= name->words[i].is_affix || name->words[i].is_number;

    name_keys keys = {{*label ? mk_hash(0, label, strlen(label)) : 0, name->plain}};
    uint64_t hash = name->side + 1U;
    bool has_letters = false;
    for (const mk_word *word = name->words; word < name->words + name->word_count; word++) {
        // In "outfit_Bone.001" every word is common, and the one that both rigs use is the name.
        if (word->is_affix && !(only_affixes && is_common_in(other, word)))
            continue;
        keys.of[KEY_UNNUMBERED] = word->is_number && has_letters ? hash : 0;
        has_letters |= !word->is_number;
        if (word->is_number)
            hash = mk_hash(hash, &word->hash, sizeof word->hash);
        for (uint32_t k = 0; k < word->length && !word->is_number; k++)
            hash = mk_hash(hash, &word->text[k], 1);
    }
    keys.of[KEY_CORE] = has_letters ? hash : 0;
    return keys;
}

static name_keys *rig_keys(mk_job *job, mk_pool *pool, const mk_rig *rig, const mk_rig *other)
{
    name_keys *keys = MK_NEW(job, pool, name_keys, rig->count);
    for (uint32_t i = 0; keys && i < rig->count; i++)
        keys[i] = keys_of(rig->bones[i].label, &rig->bones[i].name, other);
    return keys;
}

typedef struct name_round {
    mk_pairs *pairs;
    const name_keys *source, *target;
    key_kind source_kind, target_kind;
} name_round;

static uint32_t children_named_alike(const name_round *r, uint32_t source, uint32_t target)
{
    const mk_bone *from = r->pairs->source.bones, *to = r->pairs->target.bones;
    uint32_t alike = 0, budget = 64;
    for (uint32_t a = from[source].first_child; a != MK_NONE; a = from[a].next_sibling)
        for (uint32_t b = to[target].first_child; b != MK_NONE && budget > 0;
             b = to[b].next_sibling, budget--)
            alike += r->source[a].of[KEY_CORE] == r->target[b].of[KEY_CORE];
    return MK_MIN(alike, 3);
}

// Among namesakes: a joint for a joint, below the parent's target, with the same children, and then nearest.
static float suitability(const name_round *r, uint32_t source, uint32_t target, uint32_t anchor)
{
    const mk_bone *a = &r->pairs->source.bones[source], *b = &r->pairs->target.bones[target];
    float distance = mk_distance(a->frame.translation, b->frame.translation);
    int points = 32 * (a->skeletal == b->skeletal) + 16 * mk_is_below(&r->pairs->target, target, anchor) +
                 8 * (a->part == b->part) + 4 * (b->parent == anchor) +
                 (int)children_named_alike(r, source, target);
    return (float)points + 0.5f * (a->is_joint == b->is_joint) +
           0.4f / (1 + distance / fmaxf(r->pairs->target.size, FLT_MIN));
}

static bool is_plausible(const name_round *r, uint32_t source, uint32_t target, uint32_t anchor)
{
    const mk_bone *a = &r->pairs->source.bones[source], *b = &r->pairs->target.bones[target];
    // A mesh called "Head" is not the bone.
    if ((a->is_joint && !b->skeletal && b->subtree == 1) || (b->is_joint && !a->skeletal && a->subtree == 1))
        return false;
    // One of the two is on the limb that its name denies.
    if (mk_opposite_sides(a->name.side, b->name.side))
        return false;
    bool in_place = anchor == MK_NONE || mk_is_below(&r->pairs->target, target, anchor);
    if (r->source_kind == KEY_EXACT)
        return in_place || (a->part == MK_PART_NONE) == (b->part == MK_PART_NONE);
    if (a->part != MK_PART_NONE && b->part != MK_PART_NONE)
        return a->part == b->part;
    return in_place;
}

static uint32_t best_namesake(const name_round *r, uint32_t source)
{
    const mk_pairs *pairs = r->pairs;
    uint64_t key = r->source[source].of[r->source_kind];
    uint32_t anchor = mk_paired_ancestor(pairs, source), best = MK_NONE, namesakes = 0;
    anchor = anchor == MK_NONE ? MK_NONE : pairs->to[anchor];
    float best_value = -1;
    for (uint32_t target = 0; key && target < pairs->target.count; target++) {
        if (r->target[target].of[r->target_kind] != key)
            continue;
        namesakes++;
        if (pairs->from[target] != MK_NONE || !is_plausible(r, source, target, anchor))
            continue;
        float value = suitability(r, source, target, anchor);
        if (value > best_value) {
            best_value = value;
            best = target;
        }
    }
    // Where several differ only by their number, that number is the name.
    return r->target_kind == KEY_UNNUMBERED && namesakes > 1 ? MK_NONE : best;
}

// Bones that carry weight choose first, so that a stray node cannot take a joint's namesake.
static int precedence(const mk_bone *bone)
{
    return bone->carries_weight || bone->part != MK_PART_NONE ? 0 : bone->skeletal ? 1 : 2;
}

bool mk_pair_by_names(mk_job *job, mk_pool *pool, mk_pairs *pairs)
{
    name_round r = {.pairs = pairs,
                    .source = rig_keys(job, pool, &pairs->source, &pairs->target),
                    .target = rig_keys(job, pool, &pairs->target, &pairs->source)};
    if (!r.source || !r.target)
        return false;
    for (size_t round = 0; round < MK_COUNT(rounds); round++) {
        r.source_kind = rounds[round][0];
        r.target_kind = rounds[round][1];
        for (int turn = 0; turn < 3; turn++)
            for (uint32_t i = 0; i < pairs->source.count; i++) {
                if (pairs->how[i] != MK_UNPAIRED || precedence(&pairs->source.bones[i]) != turn)
                    continue;
                uint32_t target = best_namesake(&r, i);
                if (target != MK_NONE)
                    mk_pair(pairs, i, target, round ? MK_PAIRED_BY_SIMILAR_NAME : MK_PAIRED_BY_NAME);
            }
    }
    return true;
}

// "RightHand" finds "hand_r" on any scheme.
static uint32_t find_by_role(const mk_rig *rig, const mk_bone_name *name)
{
    mk_body_part part = mk_claimed_part(name);
    part = part == MK_CLAIM_WRIST ? MK_PART_HAND : part == MK_CLAIM_ARM ? MK_PART_UPPER_ARM : part;
    uint32_t bone = part == MK_PART_NONE ? MK_NONE : mk_find_part(rig, part, name->side);
    return bone != MK_NONE && mk_next_of_part(rig, part, name->side, bone) == MK_NONE ? bone : MK_NONE;
}

bool mk_find_bone(mk_job *job, mk_pool *pool, const mk_rig *rig, const char *name, uint32_t *bone)
{
    mk_bone_name split;
    const char *text = mk_name_copy(job, pool, name);
    const name_keys *keys = rig_keys(job, pool, rig, rig);
    if (!text || !keys || !mk_split_bone_name(job, pool, text, &split))
        return false;
    name_keys wanted = keys_of(text, &split, rig);
    *bone = mk_numbered_bone(rig, text);
    for (size_t round = 0; round + 1 < MK_COUNT(rounds) && *bone == MK_NONE; round++) {
        uint64_t key = rounds[round][0] == KEY_UNNUMBERED ? 0 : wanted.of[rounds[round][0]];
        uint32_t namesakes = 0;
        for (uint32_t i = 0; key && i < rig->count; i++) {
            if (keys[i].of[rounds[round][1]] != key)
                continue;
            if (namesakes++ == 0 || precedence(&rig->bones[i]) < precedence(&rig->bones[*bone]))
                *bone = i;
        }
        if (namesakes > 1 && rounds[round][1] == KEY_UNNUMBERED)
            *bone = MK_NONE;
    }
    if (*bone == MK_NONE)
        *bone = find_by_role(rig, &split);
    if (*bone != MK_NONE)
        return true;
    const char **labels = mk_rig_labels(job, pool, rig);
    const char *hint = labels ? mk_suggest(job, pool, text, labels, rig->skeletal_count) : NULL;
    return mk_bad_input(job, "the model has no bone '%.200s'%s", text, hint ? hint : "");
}
