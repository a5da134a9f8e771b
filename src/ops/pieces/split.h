// A cached mesh as two: its pieces, skinned, and the rest.
#ifndef MK_OPS_PIECES_SPLIT_H
#define MK_OPS_PIECES_SPLIT_H

#include "ops/pieces/follow.h"

typedef struct mk_split {
    mk_mesh *rigid;          // each vertex follows the joint that has its piece's index
    mk_mesh *soft;           // NULL if nothing is left
    mk_vec3 origin;          // of the rigid mesh, in the cache's space
    mk_rigid_pose *defaults; // for each piece
    bool default_changed;    // some piece has another shape in the mesh, and so takes its first sample's pose
} mk_split;

// `to_cache` takes the mesh's own vertices to the cache's space. The caller releases the meshes, also on
// failure. Both keep the mesh's points and submeshes.
bool mk_split_mesh(const mk_follower *follower, mk_bodies pieces, const mk_affine *to_cache, mk_split *split);

// Frames for the rigid mesh that have the colours of `frames`, and move nothing.
mk_vertex_frames *mk_colors_alone(mk_job *job, const mk_vertex_frames *frames, const mk_mesh *rigid);

#endif
