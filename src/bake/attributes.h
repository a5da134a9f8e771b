// The attributes that a bake needs, made for meshes that lack them.
#ifndef MK_BAKE_ATTRIBUTES_H
#define MK_BAKE_ATTRIBUTES_H

#include "scene/scene.h"

#include <meshkiln/bake.h>

// Gives the scene's meshes the normals and tangents that the options ask for.
bool mk_complete_meshes(mk_job *job, mk_pool *pool, mk_scene *scene, const mk_bake_options *options);

#endif
