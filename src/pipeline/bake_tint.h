// Which materials a character's tint colours.
#ifndef MK_PIPELINE_BAKE_TINT_H
#define MK_PIPELINE_BAKE_TINT_H

#include "bake/manifest.h"
#include "scene/scene.h"

typedef MK_ARRAY(uint32_t) mk_tinted_materials;

// By the source's names, so before a target changes them. Warns of a glob that matches none.
bool mk_find_tinted(mk_job *job, mk_pool *pool, const mk_bake_options *options, const mk_scene *scene,
                    mk_tinted_materials *tinted);
// By the names that they have in the mesh.
bool mk_list_tinted(mk_job *job, mk_pool *pool, const mk_bake_options *options, const mk_scene *scene,
                    const mk_tinted_materials *tinted, mk_manifest *manifest);

#endif
