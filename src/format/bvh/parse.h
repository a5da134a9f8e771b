// A BVH file as it is written: a tree of joints, each with a list of channels, and then a row of numbers for
// each frame, with a column for each channel.
#ifndef MK_FORMAT_BVH_PARSE_H
#define MK_FORMAT_BVH_PARSE_H

#include "base/pool.h"

#include <meshkiln/clip.h>

typedef struct mk_bvh_channel {
    mk_property property; // translation, rotation in degrees, or scale
    int axis;
} mk_bvh_channel;

typedef struct mk_bvh_joint {
    const char *name; // perhaps not UTF-8
    uint32_t parent;
    mk_vec3 offset;
    uint32_t first_channel, channel_count;
} mk_bvh_joint;

typedef struct mk_bvh {
    MK_ARRAY(mk_bvh_joint) joints; // parents first; End Sites too
    MK_ARRAY(mk_bvh_channel) channels;
    MK_ARRAY(float) values; // all finite
    uint32_t frame_count;
    double frame_time; // positive, if there are frames
} mk_bvh;

// `encoding` may be NULL for UTF-8.
bool mk_parse_bvh(mk_job *job, mk_pool *pool, mk_bytes contents, const char *encoding, mk_bvh *bvh);

#endif
