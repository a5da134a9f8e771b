// Bone mode's designs: a rig, rounded as it will be stored, and a residue for the slots that it leaves too
// far off.
#ifndef MK_BAKE_KINDS_BONE_DESIGN_H
#define MK_BAKE_KINDS_BONE_DESIGN_H

#include "bake/design.h"
#include "bake/kinds/bone/rig.h"

typedef struct mk_skinning {
    const mk_baked_rig *rig;
    mk_binding binding;      // the rig's, as a decoder reads it
    const bool *has_residue; // for each slot
} mk_skinning;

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

// `space` is for the subset's sampler.
bool mk_residue_finder_init(mk_job *job, mk_pool *pool, const mk_bake_plan *plan, const mk_design *design,
                            const mk_subset *subset, mk_sample_space *space, mk_residue_finder *finder);
// Fills each attribute that `out` has, with zeros for a slot that has no residue.
void mk_find_residue(mk_residue_finder *finder, uint32_t clip, double time, const mk_surface *out);

#endif
