// Nodes, and the curves that move them.
#ifndef MK_FORMAT_USD_MOTION_H
#define MK_FORMAT_USD_MOTION_H

#include "format/usd/reader.h"

// With a track for each of its curves. MK_NONE on failure.
uint32_t mk_usd_add_node(mk_usd_reader *r, const char *name, uint32_t parent, const mk_usd_motion *motion);
bool mk_usd_add_track(mk_usd_reader *r, mk_track track);

// `width` numbers of each sample from `column` on, in the clip's pool. It has one key if they never change.
bool mk_usd_make_curve(mk_usd_reader *r, const mk_usd_table *table, uint32_t column, uint32_t width,
                       mk_curve *curve);
// Sets all of the motion but `resets`.
bool mk_usd_key_motion(mk_usd_reader *r, mk_transform_keys keys, mk_usd_motion *motion);

// From 16 numbers.
static inline mk_affine mk_usd_matrix(const float *m)
{
    return (mk_affine){{m[0], m[1], m[2]}, {m[4], m[5], m[6]}, {m[8], m[9], m[10]}, {m[12], m[13], m[14]}};
}

#endif
