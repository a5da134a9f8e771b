// Bone names taken apart: "mixamorig:LeftHandIndex1" is the words "hand", "index" and 1, on the left.
#ifndef MK_DRESS_NAMES_H
#define MK_DRESS_NAMES_H

#include "base/pool.h"

typedef enum mk_side {
    MK_SIDE_CENTRE,
    MK_SIDE_LEFT,
    MK_SIDE_RIGHT,
} mk_side;

static inline bool mk_opposite_sides(mk_side a, mk_side b)
{
    return a != b && a != MK_SIDE_CENTRE && b != MK_SIDE_CENTRE;
}

// Parts of a humanoid. A spine, a neck and a finger may have several bones; the others have one a side.
typedef enum mk_body_part {
    MK_PART_NONE,
    MK_PART_HIPS,
    MK_PART_SPINE,
    MK_PART_NECK,
    MK_PART_HEAD,
    MK_PART_JAW,
    MK_PART_EYE,
    MK_PART_CLAVICLE,
    MK_PART_UPPER_ARM,
    MK_PART_FOREARM,
    MK_PART_HAND,
    MK_PART_THUMB,
    MK_PART_INDEX,
    MK_PART_MIDDLE,
    MK_PART_RING,
    MK_PART_LITTLE,
    MK_PART_THIGH,
    MK_PART_SHIN,
    MK_PART_FOOT,
    MK_PART_TOE,
    MK_PART_COUNT,

    // Only names claim these. Schemes disagree on the first four, so the tree decides what they are.
    MK_CLAIM_SHOULDER,
    MK_CLAIM_ARM,
    MK_CLAIM_WRIST,
    MK_CLAIM_LEG,
    MK_CLAIM_ACCESSORY, // a skirt, a socket, an IK target: never a part of the body
} mk_body_part;

typedef struct mk_word {
    const char *text; // folded, and not terminated
    uint32_t length;
    uint64_t hash; // a number's ignores leading zeros
    bool is_number;
    bool joined;   // no separator comes before it
    bool is_affix; // a vendor's or exporter's tag, which says nothing about the bone
} mk_word;

typedef struct mk_bone_name {
    mk_word *words; // without the namespace and the side
    uint32_t word_count;
    mk_side side;
    uint64_t plain; // a hash that ignores the namespace, case, width and separators; 0 for no name
} mk_bone_name;

bool mk_split_bone_name(mk_job *job, mk_pool *pool, const char *text, mk_bone_name *name);
// Marks as affixes the words that most of these names share.
bool mk_mark_affixes(mk_job *job, mk_pool *pool, mk_bone_name *const *names, uint32_t count);

// What the name says that its bone is.
mk_body_part mk_claimed_part(const mk_bone_name *name);
// Whether the word says something about a body, and so is no affix however common it is.
bool mk_is_anatomy_word(const mk_word *word);
bool mk_word_is(const mk_word *word, const char *text);
// `list` is words with a space between each two.
bool mk_word_is_in(const mk_word *word, const char *list);

#endif
