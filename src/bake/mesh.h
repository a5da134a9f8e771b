// The mesh that goes with the textures.
#ifndef MK_BAKE_MESH_H
#define MK_BAKE_MESH_H

#include "bake/plan.h"

// A scene of one mesh on one identity node: the first baked frame in canonical space, with a submesh for each
// material and the lookup in its UV set. `instances` flags those to include, and may be NULL for all.
mk_scene *mk_baked_mesh(mk_job *job, const mk_bake_plan *plan, const bool *instances);

// The `slot_at` of a kind that keeps that lookup.
double mk_slot_at_lookup(const mk_manifest *manifest, const float lookup[2]);

// The same, for a lookup that is known to be sound.
static inline uint32_t mk_lookup_slot(const float lookup[2])
{
    return (uint32_t)lookup[0] + MK_LOOKUP_BASE * (uint32_t)lookup[1];
}

#endif
