// What a bake draws particles as.
#ifndef MK_PIPELINE_SPRITES_H
#define MK_PIPELINE_SPRITES_H

#include "scene/scene.h"

#include <meshkiln/bake.h>

// Adds the options' sprite mesh to the scene, or without one gives a round card's material to the particles
// that have none.
bool mk_prepare_sprites(mk_job *job, mk_pool *pool, mk_scene *scene, const mk_bake_options *options);

#endif
