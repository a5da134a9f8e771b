// What binds a mesh to a skeleton: its weights and its blend shapes.
#ifndef MK_FORMAT_USD_SKIN_H
#define MK_FORMAT_USD_SKIN_H

#include "format/usd/skeleton.h"
#include "scene/polygons.h"

typedef struct mk_usd_binding {
    const mk_usd_prim *prim;
    const mk_usd_rig *rig;
    const mk_usd_prim *weighted; // the mesh or the ancestor that has its weights; NULL if none has
    uint32_t joint_count;
    const uint32_t *joints; // the rig's, or MK_NONE, for each that the weights number
    mk_affine geometry_bind;
} mk_usd_binding;

bool mk_usd_find_binding(mk_usd_reader *r, const mk_usd_prim *mesh, const mk_usd_rig *rig,
                         mk_usd_binding *binding);
// Gives `polygons`, which has its `point_count`, weights and morphs in the fetch's pool.
bool mk_usd_bind_points(mk_usd_reader *r, const mk_fetch *fetch, const mk_usd_binding *binding,
                        mk_polygons *polygons);
// Gives an instance of that mesh a skin on the rig as it was last placed, and tracks for its morphs.
bool mk_usd_bind_instance(mk_usd_reader *r, const mk_usd_binding *binding, uint32_t index);

#endif
