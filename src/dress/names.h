// Bone names taken apart: "mixamorig:LeftHandIndex1" is the words "hand", "index" and 1, on the left.
#ifndef MK_DRESS_NAMES_H
#define MK_DRESS_NAMES_H

#include "base/pool.h"
#include "scene/role.h"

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
