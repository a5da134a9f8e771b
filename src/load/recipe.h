// How a scene was loaded.
#ifndef MK_LOAD_RECIPE_H
#define MK_LOAD_RECIPE_H

#include "scene/scene.h"

// Gives the scene its recipe. The request's options have been taken.
bool mk_keep_recipe(mk_job *job, mk_scene *scene, const mk_load_request *request);
// The options that the scene was loaded with; all defaults if it has no recipe.
bool mk_recipe_options(mk_job *job, mk_pool *pool, const mk_scene *scene, mk_load_options *options);

#endif
