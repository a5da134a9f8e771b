// A Mesh or Points becomes an instance.
#ifndef MK_FORMAT_USD_MESH_H
#define MK_FORMAT_USD_MESH_H

#include "format/usd/skeleton.h"

// `rig` is optional, and has been placed.
bool mk_usd_add_instance(mk_usd_reader *r, mk_usd_prim *prim, uint32_t node, mk_visibility_track visibility,
                         const mk_usd_rig *rig);

#endif
