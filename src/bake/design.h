// One way to store a plan's animation, settled in all but the clips' frames. The search measures a design
// with the very numbers that the writer then stores.
#ifndef MK_BAKE_DESIGN_H
#define MK_BAKE_DESIGN_H

#include "bake/bone/rig.h"
#include "bake/pages.h"

// Vertex mode is a design with no rig, in which every slot has a residue.
typedef struct mk_design {
    const mk_baked_rig *rig;
    mk_precision precision;
    mk_manifest_bones bones;
    mk_binding binding;      // the rig's, as a decoder reads it
    const bool *has_residue; // for each slot; NULL in vertex mode
    uint32_t residue_slots;
    // Its animated textures: the residue's, if any, and then the bones'.
    mk_page_set set;
    uint64_t frame_bytes, table_bytes;
} mk_design;

// `offsets` is as mk_offset_range gives it.
bool mk_vertex_design(mk_job *job, const mk_bake_plan *plan, mk_precision precision, mk_box offsets,
                      mk_design *design);

// How much the bones alone may be wrong before a slot gets a residue.
typedef struct mk_tolerance {
    float metres;
    float degrees;
} mk_tolerance;

bool mk_needs_residue(const mk_baked_rig *rig, uint32_t slot, mk_tolerance tolerance);
// The rig has been surveyed. `budget` is in metres, and may be 0 for none.
bool mk_bone_design(mk_job *job, mk_pool *pool, const mk_bake_plan *plan, const mk_baked_rig *rig,
                    mk_precision precision, mk_tolerance tolerance, double budget, mk_design *design);

// One frame of the bone texture. `rotations` passes from frame to frame, and may be NULL unless bones may
// vanish.
void mk_encode_bones(const mk_design *design, const mk_affine *matrices, mk_quat *rotations,
                     mk_planes entries);
// The bone texture's values for one of the plan's clips, at the frames that `frames` gives it.
bool mk_design_bone_entries(mk_job *job, mk_pool *pool, const mk_bake_plan *plan, const mk_design *design,
                            uint32_t clip, const mk_manifest_clip *frames, mk_planes *entries);

// One worker's means to find the residue of some slots.
typedef struct mk_residue_finder {
    const mk_bake_plan *plan;
    const mk_design *design;
    const mk_subset *subset;
    mk_sample_space *space;
    mk_poser poser;
} mk_residue_finder;

bool mk_residue_finder_init(mk_job *job, mk_pool *pool, const mk_bake_plan *plan, const mk_design *design,
                            const mk_subset *subset, mk_residue_finder *finder);
// Fills each attribute that `out` has, with zeros for a slot that has no residue. In vertex mode the values
// are canonical, as that baker packs them.
void mk_find_residue(mk_residue_finder *finder, uint32_t clip, double time, const mk_surface *out);

#endif
