// Finding what the attributes of a Mesh or Points mean.
#ifndef MK_FORMAT_USD_PRIMVARS_H
#define MK_FORMAT_USD_PRIMVARS_H

#include "format/sampled_shape.h"
#include "format/usd/materials.h"

// How a shape is coloured. It has a look, perhaps NULL, for each submesh.
typedef struct mk_usd_paint {
    const mk_usd_look **looks;
    uint32_t look_count;
    const char *color_name; // the primvar that its looks show, or NULL
    bool is_tinted;         // that is one colour for all, which goes into the materials
    mk_vec4 tint;
} mk_usd_paint;

// Sets all of `paint` but its looks.
bool mk_usd_find_tint(mk_usd_reader *r, const mk_usd_prim *prim, mk_usd_paint *paint);
// Sets all of the shape but its face sets and binding.
bool mk_usd_describe_shape(mk_usd_reader *r, const mk_usd_prim *prim, const mk_usd_paint *paint,
                           mk_sampled_shape *shape);

#endif
