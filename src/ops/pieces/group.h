// Which points of a cached mesh move as one.
#ifndef MK_OPS_PIECES_GROUP_H
#define MK_OPS_PIECES_GROUP_H

#include "ops/pieces/follow.h"

// The rigid pieces, each followed, in the order of their first points. No face is partly in one.
bool mk_group_pieces(mk_follower *follower, mk_bodies *pieces);
// Only its first step, which tells what is rigid but may leave a piece in several parts.
bool mk_find_rigid_shells(mk_follower *follower, mk_bodies *shells);

// For each of the mesh's points, the index of its body, or MK_NONE.
uint32_t *mk_bodies_of_points(const mk_follower *follower, mk_bodies bodies);

#endif
