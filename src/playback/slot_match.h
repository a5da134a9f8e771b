// Which source slot each vertex of a baked mesh stands for, found from where it is and how it moves. Nothing
// is taken on trust from the baker, so a wrong lookup shows up as an error like any other.
#ifndef MK_PLAYBACK_SLOT_MATCH_H
#define MK_PLAYBACK_SLOT_MATCH_H

#include "base/pool.h"
#include "math/vector.h"

// Where points are in the first frame, and a weighted mean of their places and directions over all the
// others.
typedef struct mk_signatures {
    uint32_t count;
    const mk_vec3 *first;
    mk_vec3 *places, *directions;
} mk_signatures;

// Vertices that start together may part later, so each has a few candidates: candidates[starts[v]] onwards.
// One with none is nowhere on the source.
typedef struct mk_slot_matches {
    uint32_t *starts;
    uint32_t *candidates;
} mk_slot_matches;

// `reach` is how far apart a pair may start, and `size` the model's.
bool mk_match_slots(mk_job *job, mk_pool *pool, const mk_signatures *baked, const mk_signatures *source,
                    float reach, float size, mk_slot_matches *matches);

#endif
