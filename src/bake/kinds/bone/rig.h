// Bones and weights for a plan's slots, exact and in the bake's space. A rig starts from the scene's own
// joints and nodes; fitted bones may then take over the slots that those do not explain.
#ifndef MK_BAKE_KINDS_BONE_RIG_H
#define MK_BAKE_KINDS_BONE_RIG_H

#include "bake/fit/fit.h"
#include "bake/kinds/bone/binding.h"
#include "bake/spans.h"
#include "bake/subset.h"

// Entry `joint` of an instance's palette, after `offset` has taken a rest position to the mesh's space.
typedef struct mk_own_bone {
    uint32_t instance, joint;
    mk_affine offset;
} mk_own_bone;

// What a rig does over all the clips.
typedef struct mk_survey {
    mk_box places;        // of the pivots
    float stretch, shear; // the largest departures from a rigid transform
    mk_box residues;
    float *misfits;        // for each slot, how far the bones alone leave it from the source, in metres
    float *normal_misfits; // likewise, as one less the cosine
} mk_survey;

typedef struct mk_baked_rig {
    mk_binding binding; // own bones first
    const mk_own_bone *own;
    uint32_t own_count;
    // For each clip, the fitted bones at each frame of `fitted_clips`, frame after frame.
    const mk_rigid *const *fitted;
    const mk_manifest_clip *fitted_clips;
    const bool *soft; // for each slot, whether anything but its bones may move it
    mk_survey survey;
} mk_baked_rig;

// Not yet surveyed.
bool mk_own_rig(mk_job *job, mk_pool *pool, const mk_bake_plan *plan, mk_baked_rig *rig);
// With `breakpoints` (one set a clip) it looks at all times, for an error budget, which is for positions
// alone. Without, it looks only at the plan's frames, and at normals too.
bool mk_survey_rig(mk_job *job, mk_pool *pool, const mk_bake_plan *plan, const mk_breakpoints *breakpoints,
                   mk_baked_rig *rig);

// One worker's means to pose a rig.
typedef struct mk_poser {
    const mk_bake_plan *plan;
    const mk_baked_rig *rig;
    mk_pose pose;
    mk_affine *bones; // the result
} mk_poser;

bool mk_poser_init(mk_job *job, mk_pool *pool, const mk_bake_plan *plan, const mk_baked_rig *rig,
                   mk_poser *poser);
// A clip of the manifest, in its own time.
void mk_pose_rig(mk_poser *poser, uint32_t clip, double time);

// What to add to `rest` for the matrix to take it to `wanted`, as far as the matrix can.
mk_vec3 mk_residue_for(const mk_affine *matrix, mk_vec3 rest, mk_vec3 wanted);
// The unit directions that the matrix takes to `wanted`; `fallback` if there is none.
mk_vec3 mk_rest_normal_for(const mk_affine *matrix, mk_vec3 wanted, mk_vec3 fallback);
mk_vec3 mk_rest_tangent_for(const mk_affine *matrix, mk_vec3 wanted, mk_vec3 fallback);

// Makes the subset's rest tangents exact in the first frame; with `wholly`, its positions and normals too.
bool mk_settle_rig(mk_job *job, const mk_bake_plan *plan, const mk_subset *subset, bool wholly,
                   mk_baked_rig *rig);

// Units of the bake's space in a metre.
static inline float mk_bake_unit(const mk_bake_plan *plan)
{
    return mk_length(plan->from_gltf.x);
}

static inline mk_vec3 mk_in_bake_space(const mk_bake_plan *plan, mk_planes planes, size_t index)
{
    return mk_affine_vector(&plan->from_gltf, mk_planes_get(planes, index));
}

#endif
