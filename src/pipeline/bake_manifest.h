// All that the manifest holds beside its kind's textures, from the results of the bake's stages.
#ifndef MK_PIPELINE_BAKE_MANIFEST_H
#define MK_PIPELINE_BAKE_MANIFEST_H

#include "bake/search/choice.h"
#include "pipeline/bake_meshes.h"

// Ready for the kind's `plan`, with a copy of the chosen clips.
bool mk_begin_manifest(mk_job *job, const mk_bake_settings *settings, const mk_bake_plan *plan,
                       const mk_choice *choice, mk_manifest *manifest);
// With paths relative to the folder, which is NULL for memory.
bool mk_list_sources(mk_job *job, const mk_bake_plan *plan, const mk_scene *source, const char *folder,
                     mk_manifest *manifest);
// The mesh, its parts, the levels of detail and the variants.
bool mk_list_meshes(mk_job *job, const mk_bake_plan *plan, const mk_bake_meshes *meshes,
                    mk_manifest *manifest);
// Whatever is staged.
bool mk_list_files(mk_job *job, mk_pool *pool, const mk_output *output, mk_manifest *manifest);

#endif
