// A Skeleton's joints become nodes, and its SkelAnimation their tracks.
#ifndef MK_FORMAT_USD_SKELETON_H
#define MK_FORMAT_USD_SKELETON_H

#include "format/usd/reader.h"

typedef struct mk_usd_joint {
    const char *name;
    uint32_t parent; // an earlier joint, or MK_NONE
    mk_affine inverse_bind;
    mk_usd_motion motion;
} mk_usd_joint;

typedef struct mk_usd_rig {
    mk_usd_joint *joints;
    uint32_t joint_count;
    mk_names joint_paths;
    mk_names shape_names; // each one's value is its place in `shape_weights`
    mk_curve *shape_weights;
    uint32_t first_node; // of the joints, where it was last placed
} mk_usd_rig;

// Adds its joints under `node`, and leaves its rig with the prim. A SkelAnimation may stand in for a
// skeleton.
bool mk_usd_place_skeleton(mk_usd_reader *r, mk_usd_prim *skeleton, uint32_t node);

#endif
