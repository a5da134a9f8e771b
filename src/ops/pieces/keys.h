// The tracks that move pieces' nodes.
#ifndef MK_OPS_PIECES_KEYS_H
#define MK_OPS_PIECES_KEYS_H

#include "ops/pieces/follow.h"
#include "scene/clip.h"

// Gives each piece a key a sample, in `pool`, for whatever changes. `bytes` totals them, for the limit.
bool mk_record_piece_keys(mk_follower *follower, mk_pool *pool, mk_bodies pieces, double *bytes);

// Keys the nodes from `first_node` on, which rest at `defaults`, in place of a track whose frames are the
// samples from `first_sample` on. The clip borrows the pieces' keys.
bool mk_add_piece_tracks(mk_job *job, mk_clip *clip, const mk_vertex_track *track, uint32_t first_sample,
                         mk_bodies pieces, uint32_t first_node, const mk_rigid_pose *defaults);

#endif
