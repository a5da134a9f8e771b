// One way to store a plan's animation, settled in all but the clips' frames. The search measures a design
// with the very numbers that the writer then stores.
#ifndef MK_BAKE_DESIGN_H
#define MK_BAKE_DESIGN_H

#include "bake/pages.h"
#include "bake/subset.h"

// One that is written without being measured first has only its kind and precision.
typedef struct mk_design {
    const mk_bake_kind *kind;
    mk_precision precision;
    uint32_t stored_slots; // how many have a place in the channels' textures
    mk_page_set set;       // its animated textures: the channels', if any, and then the kind's own
    uint64_t frame_bytes, table_bytes;

    // Zero in a kind with no bones.
    mk_manifest_bones bones;
    const struct mk_skinning *skinning;
} mk_design;

// Rounds values to what a decoder would read from one of the set's textures.
void mk_round_values(const mk_bake_plan *plan, const mk_page_texture *texture, mk_planes values,
                     size_t count);
// Likewise each channel that the surface has.
void mk_round_channels(const mk_bake_plan *plan, const mk_design *design, const mk_surface *surface,
                       size_t count);

#endif
