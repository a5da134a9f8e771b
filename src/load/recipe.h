// How a scene was loaded, as JSON, so that a bake can be checked against its sources.
#ifndef MK_LOAD_RECIPE_H
#define MK_LOAD_RECIPE_H

#include "base/json.h"

#include "scene/scene.h"

#include <meshkiln/io.h>

// Sets the scene's recipe.
bool mk_record_recipe(mk_job *job, mk_scene *scene, const char *const *paths, uint32_t path_count,
                      const mk_load_options *options);
// The scene's recipe as a new object, with paths relative to `folder`. It is empty for a scene that was built
// or edited in code. Callers may add keys of their own.
json_t *mk_recipe_json(mk_job *job, const mk_scene *scene, const char *folder);
// The options that the scene was loaded with; all defaults if it has no recipe.
bool mk_recipe_options(mk_job *job, mk_pool *pool, const mk_scene *scene, mk_load_options *options);
// Loads the scene again.
mk_scene *mk_load_recipe(mk_job *job, const json_t *json, const char *folder);

#endif
