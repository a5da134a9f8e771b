// The table of baked channels: the attributes of a slot that change from frame to frame. Each has a texture
// of its name. Designs, writers, the decoder and the manifest all loop over this table.
#ifndef MK_BAKE_CHANNELS_H
#define MK_BAKE_CHANNELS_H

#include "bake/packing.h"
#include "eval/surface.h"

// The channels come first.
typedef enum mk_texture_kind {
    MK_BAKED_POSITION,
    MK_BAKED_NORMAL,
    MK_BAKED_TANGENT,
    MK_BAKED_BONE,
    MK_BAKED_SKIN, // it and the next are tables of bytes, with no rows for each frame
    MK_BAKED_EFFECTS,
    MK_BAKED_KINDS,
} mk_texture_kind;

#define MK_BAKED_CHANNELS MK_BAKED_BONE

typedef struct mk_baked_channel {
    const char *name;
    size_t planes; // their offset in an mk_surface
    bool (*is_wanted)(const mk_bake_options *options);
    // In a bake of that precision. The arguments are mk_packing_for's, and `range` is that of the positions.
    mk_packing (*packing)(mk_precision precision, const mk_affine *space, mk_box range);
} mk_baked_channel;

extern const mk_baked_channel mk_baked_channels[MK_BAKED_CHANNELS];

// As the manifest and the files' names spell it.
const char *mk_texture_name(mk_texture_kind kind);

static inline mk_planes mk_channel_planes(const mk_surface *surface, mk_texture_kind channel)
{
    return *(const mk_planes *)((const char *)surface + mk_baked_channels[channel].planes);
}

#endif
