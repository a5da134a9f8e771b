// Which bone of a source rig is which of a target rig.
#ifndef MK_DRESS_PAIRS_H
#define MK_DRESS_PAIRS_H

#include "dress/bone_map.h"
#include "dress/rig.h"

#include <meshkiln/dress.h>

typedef struct mk_pairs {
    mk_rig source, target;
    uint32_t *to;      // for each source bone: a target bone, or MK_NONE
    mk_paired_by *how; // for each source bone; a map can also say that one has no target
    uint32_t *from;    // for each target bone: the first source bone that was paired with it, or MK_NONE
} mk_pairs;

// The caller sets up the two rigs. `map` may be NULL.
bool mk_pair_rigs(mk_job *job, mk_pool *pool, mk_pairs *pairs, mk_match match, mk_bone_map *map);
// Fails, with the nearest candidates, if a weighted bone has no target and is no addition to the skeleton.
bool mk_check_placed(mk_job *job, mk_pool *pool, const mk_pairs *pairs);

// "; the nearest candidates are 'a', 'b'": target bones by distance, free ones ahead. May be empty.
const char *mk_nearest_bones(mk_job *job, mk_pool *pool, const mk_pairs *pairs, uint32_t bone);
// One bone by its name, as tolerantly as rigs are paired. Fails with the nearest names.
bool mk_find_bone(mk_job *job, mk_pool *pool, const mk_rig *rig, const char *name, uint32_t *bone);

// The ways of pairing. Each adds to the pairs that there are.
bool mk_pair_by_map(mk_job *job, mk_pairs *pairs, mk_bone_map *map);
bool mk_pair_by_names(mk_job *job, mk_pool *pool, mk_pairs *pairs);
void mk_pair_by_roles(mk_pairs *pairs);
void mk_pair_by_stated_roles(mk_pairs *pairs);

// Fewer bones than this have no shape to speak of: turned and scaled, they would fit anywhere.
enum {
    MK_FEWEST_FOR_SHAPE = 6
};

typedef enum mk_shape_goal {
    MK_SAME_SKELETON,   // all or nothing: the same skeleton, however it is turned or scaled
    MK_SAME_CREATURE,   // all or nothing: the same kind of creature
    MK_REMAINING_BONES, // the bones around those that are paired
} mk_shape_goal;

bool mk_pair_by_shape(mk_job *job, mk_pool *pool, mk_pairs *pairs, mk_shape_goal goal);

void mk_pair(mk_pairs *pairs, uint32_t source, uint32_t target, mk_paired_by how);
void mk_unpair_all(mk_pairs *pairs, mk_paired_by how);
// The nearest bone above a source bone that has a target, or MK_NONE.
uint32_t mk_paired_ancestor(const mk_pairs *pairs, uint32_t bone);

// Paired, and a bone in both rigs.
static inline bool mk_is_bone_pair(const mk_pairs *pairs, uint32_t source)
{
    return pairs->to[source] != MK_NONE && pairs->source.bones[source].skeletal &&
           pairs->target.bones[pairs->to[source]].skeletal;
}

static inline bool mk_both_free(const mk_pairs *pairs, uint32_t source, uint32_t target)
{
    return pairs->how[source] == MK_UNPAIRED && pairs->from[target] == MK_NONE;
}

#endif
