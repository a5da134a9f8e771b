// What is to be baked, whatever the kind: a scene, its clips, its slots, and the means to sample them. A plan
// never changes. A stage that needs other frames or slots derives a plan of its own.
#ifndef MK_BAKE_PLAN_H
#define MK_BAKE_PLAN_H

#include "bake/sampler.h"
#include "bake/settings.h"

// What keeps the model in place, when its travel goes into a track.
typedef struct mk_root_motion {
    mk_pose_correction *correct; // NULL if nothing is taken out
    const void *argument;
} mk_root_motion;

typedef struct mk_effects mk_effects;

typedef struct mk_bake_plan {
    mk_pool *pool; // which lasts as long as the bake
    const mk_bake_options *options;
    const mk_kernels *kernels;
    mk_affine from_gltf;
    const mk_scene *scene; // its meshes have the attributes to be baked, and keep their topology

    const mk_manifest_clip *clips; // at least one
    uint32_t clip_count;
    uint64_t frame_count; // of them all

    const mk_effects *effects; // NULL if it has none
    mk_slots slots;            // the ordinary ones; with effects there may be none
    mk_root_motion root_motion;
    const mk_sampler *sampler;
    mk_surface first; // the first baked frame: each slot's position in the mesh
    float size;       // the diagonal of its bounds; of the default pose's, if it is shrunk to nothing
} mk_bake_plan;

// `scene` is the bake's own copy. Its meshes are completed and its effects taken out here. It must
// outlive the plan.
const mk_bake_plan *mk_plan_bake(mk_job *job, mk_pool *pool, const mk_bake_settings *settings,
                                 mk_scene *scene);
// Likewise, with the clips of a written bake.
const mk_bake_plan *mk_plan_again(mk_job *job, mk_pool *pool, const mk_bake_settings *settings,
                                  mk_scene *scene, const mk_manifest *manifest);

// The same clips, with other frames or steps.
mk_bake_plan mk_plan_with_clips(const mk_bake_plan *plan, const mk_manifest_clip *clips);
const mk_bake_plan *mk_plan_with_slots(mk_job *job, const mk_bake_plan *plan, const mk_slots *slots);
// For any slots of the plan's scene, which must outlive it.
const mk_sampler *mk_plan_sampler(mk_job *job, mk_pool *pool, const mk_bake_plan *plan,
                                  const mk_slots *slots);

// Records the error of a clip that moves a vertex to infinity or NaN.
bool mk_fail_not_finite(mk_job *job, const mk_manifest_clip *clip);

#endif
