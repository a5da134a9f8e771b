// Vertex mode: every channel of every slot at every frame. Positions are offsets from the first frame.
#ifndef MK_BAKE_KINDS_VERTEX_VERTEX_H
#define MK_BAKE_KINDS_VERTEX_VERTEX_H

#include "bake/kinds/kind.h"

extern const mk_bake_kind mk_vertex_kind;

// The bounds of every slot's offset from the first frame over all frames, in canonical space.
bool mk_offset_range(mk_job *job, const mk_bake_plan *plan, mk_box *range);
// `offsets` is as mk_offset_range gives it.
bool mk_vertex_design(mk_job *job, const mk_bake_plan *plan, mk_precision precision, mk_box offsets,
                      mk_design *design);

// Its members. The scale and bias of quantised positions are not final until they are written.
bool mk_plan_vertex_bake(mk_job *job, const mk_bake_plan *plan, const mk_design *design,
                         mk_manifest *manifest);
bool mk_write_vertex_bake(mk_job *job, mk_output *output, const mk_bake_plan *plan, const mk_design *design,
                          bool find_errors, mk_manifest *manifest, mk_written *written);
extern const mk_kind_measure mk_vertex_measure;

// These two serve any kind that stores offsets.
mk_texture_needs mk_read_vertex_keys(const mk_field *root, mk_manifest *manifest);
void mk_decode_offsets(const mk_frame_pair *now, const mk_baked_vertices *mesh, mk_vertex_buffers out);

#endif
