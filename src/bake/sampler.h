// The source's positions, normals and tangents for every slot, at any time, in canonical space.
#ifndef MK_BAKE_SAMPLER_H
#define MK_BAKE_SAMPLER_H

#include "bake/slots.h"
#include "eval/skin_plan.h"

// A rigid move of the whole pose, for taking root motion out. It runs on any worker.
typedef mk_affine mk_pose_correction(const void *argument, const mk_pose *pose);

typedef struct mk_sampler_def {
    const mk_scene *scene; // where `normals` or `tangents` is set, every mesh with slots has them
    const mk_slots *slots;
    const mk_kernels *kernels;
    bool normals, tangents;
    mk_pose_correction *correct; // optional
    const void *argument;
} mk_sampler_def;

// An immutable plan that workers share, and one worker's state.
typedef struct mk_sampler mk_sampler;
typedef struct mk_sample_space mk_sample_space;

const mk_sampler *mk_sampler_create(mk_job *job, mk_pool *pool, const mk_sampler_def *def);
mk_sample_space *mk_sample_space_create(mk_job *job, mk_pool *pool, const mk_sampler *sampler);

// Whether some normals come from moving faces, or by other means far slower than the kernels.
bool mk_has_slow_normals(const mk_sampler *sampler);

// Fills each attribute that `out` has, which mk_surface_init made for all the slots. `clip` is an index into
// the scene's clips, or MK_NONE for the default pose.
void mk_sample(mk_sample_space *space, uint32_t clip, double time, const mk_surface *out);

// The same a tile at a time, in the order of the slots, so that each can be used while it is in the cache.
// A tile is valid until the next. With `directions` it has normals, and tangents if the sampler does.
typedef struct mk_tile {
    uint32_t first, count;
    mk_surface surface;
} mk_tile;

void mk_sample_begin(mk_sample_space *space, uint32_t clip, double time, bool directions);
bool mk_sample_next(mk_sample_space *space, mk_tile *tile);

// The pose last sampled, before any correction.
const mk_pose *mk_sampled_pose(const mk_sample_space *space);

#endif
