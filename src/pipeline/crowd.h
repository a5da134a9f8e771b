// The bake options that change which meshes there are: variants, simplification and levels of detail.
#ifndef MK_PIPELINE_CROWD_H
#define MK_PIPELINE_CROWD_H

#include "bake/plan.h"

typedef struct mk_outfits {
    const bool *const *instances; // for each variant, a flag for each of the scene's instances
    uint32_t common;              // the first instances, which every variant has
    bool hide_covered;
} mk_outfits;

// Dresses the plan's scene in every variant's files, and applies `mobile` and `simplify`. It comes first.
bool mk_prepare_crowd(mk_job *job, mk_bake_plan *plan, mk_outfits *outfits);

// A copy of `scene`, which is the plan's or a simplified one, without the triangles that the variant hides.
mk_scene *mk_uncovered_by(mk_job *job, const mk_scene *scene, const mk_outfits *outfits, uint32_t variant);

// `instances` flags those to count, and may be NULL for all.
double mk_count_triangles(const mk_scene *scene, const bool *instances);

// Stages a baked mesh as the bake's name + `ending` + the target's extension, and returns that name. It takes
// over `scene`, and passes on the failure of a NULL.
typedef const char *mk_mesh_writer(void *argument, const char *ending, mk_scene *scene);

// Writes each variant's mesh at each level, the main mesh first, and lists them in the manifest.
bool mk_write_crowd_meshes(mk_job *job, mk_bake_plan *plan, const mk_outfits *outfits, mk_mesh_writer *write,
                           void *argument);

#endif
