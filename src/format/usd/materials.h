// Materials, from their UsdPreviewSurface.
#ifndef MK_FORMAT_USD_MATERIALS_H
#define MK_FORMAT_USD_MATERIALS_H

#include "format/usd/reader.h"

// A material, and what it needs of a mesh.
typedef struct mk_usd_look {
    uint32_t number; // from 1
    mk_material material;
    bool has_surface;
    const char *color_name;                     // the primvar that is its colour, or NULL
    const char *uv_names[2 * MK_TEXTURE_ROLES]; // the primvar of each UV set that its textures number
    uint32_t uv_count;
} mk_usd_look;

// That of the material that is bound to a mesh or subset. NULL if none is, or the job has failed.
const mk_usd_look *mk_usd_bound_look(mk_usd_reader *r, const mk_usd_prim *prim);
// The scene's material for a look, which may be NULL, times `tint`. MK_NONE if that needs none, or on
// failure.
uint32_t mk_usd_push_material(mk_usd_reader *r, const mk_usd_look *look, mk_vec4 tint, bool double_sided);

#endif
