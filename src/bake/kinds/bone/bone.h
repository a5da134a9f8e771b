// Bone mode: a texture of bones for each frame, a skin table that binds each slot to them, and the channels'
// textures for the residue of those slots that bones do not explain.
#ifndef MK_BAKE_KINDS_BONE_BONE_H
#define MK_BAKE_KINDS_BONE_BONE_H

#include "bake/kinds/kind.h"

extern const mk_bake_kind mk_bone_kind;

// Its members.
bool mk_plan_bone_bake(mk_job *job, const mk_bake_plan *plan, const mk_design *design, mk_manifest *manifest);
// The design has been measured. Slots with a residue are stored first.
bool mk_write_bone_bake(mk_job *job, mk_output *output, const mk_bake_plan *plan, const mk_design *design,
                        bool find_errors, mk_manifest *manifest, mk_written *written);
bool mk_unpack_skin(mk_job *job, mk_pool *pool, const mk_picture *table, mk_baked *baked);
void mk_decode_bones(const mk_frame_pair *now, const mk_baked_vertices *mesh, mk_vertex_buffers out);
extern const mk_kind_measure mk_bone_measure;

#endif
