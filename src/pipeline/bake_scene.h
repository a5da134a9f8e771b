// The first stage of a bake, which `verify` repeats: the options that change the meshes, applied to a copy of
// the source.
#ifndef MK_PIPELINE_BAKE_SCENE_H
#define MK_PIPELINE_BAKE_SCENE_H

#include "pipeline/variants.h"

// A validated copy, which is the caller's to change and destroy.
mk_scene *mk_copy_source(mk_job *job, const mk_scene *source);
// Dresses it in every variant's files, limits its influences and simplifies it.
bool mk_prepare_scene(mk_job *job, mk_pool *pool, mk_scene *scene, const mk_bake_options *options,
                      mk_outfits *outfits);

#endif
