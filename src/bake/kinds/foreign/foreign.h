// What other tools' layouts share. They are for shaders that users already have, and docs/engines.md
// describes them. Each is one interleaved image of offsets and one of normals, looked up by texel centres.
#ifndef MK_BAKE_KINDS_FOREIGN_FOREIGN_H
#define MK_BAKE_KINDS_FOREIGN_FOREIGN_H

#include "bake/kinds/kind.h"

extern const mk_bake_kind mk_epic_kind, mk_openvat_kind;

// Fails, naming the options' precision, unless the layout has it.
bool mk_foreign_check_precision(mk_job *job, const mk_bake_settings *settings, bool has_precision);
// Fails on any option that asks for more than positions and normals.
bool mk_foreign_refuse_extras(mk_job *job, const mk_bake_settings *settings);

// Stacks the manifest's clips in one page, without their steps.
bool mk_foreign_lay_out(mk_job *job, const mk_bake_plan *plan, const mk_design *design,
                        mk_manifest *manifest);

// Sets the clips' bounds, and finds what all offsets lie within. Both are in the bake's space.
bool mk_foreign_find_extents(mk_job *job, const mk_bake_plan *plan, mk_manifest *manifest, mk_box *offsets);

typedef struct mk_foreign_images {
    mk_packing offsets;
    const char *offsets_ending, *normals_ending; // between the bake's name and the extension
} mk_foreign_images;

bool mk_foreign_write(mk_job *job, mk_output *output, const mk_bake_plan *plan,
                      const mk_foreign_images *images, mk_manifest *manifest);

// Points each lookup at the slot's column and, with `by_row`, at its first frame's row.
bool mk_foreign_mesh(mk_job *job, const mk_manifest *manifest, bool by_row, mk_scene *baked);
double mk_foreign_slot_at(const mk_manifest *manifest, const float lookup[2]);

#endif
