#include "load/recipe.h"

#include "options/fields.h"

bool mk_keep_recipe(mk_job *job, mk_scene *scene, const mk_load_request *request)
{
    mk_recipe *recipe = mk_shared_create(job, sizeof *recipe);
    if (!recipe)
        return false;
    mk_shared_release((const mk_shared *)scene->recipe);
    scene->recipe = recipe;
    scene->edited = false;
    mk_pool *pool = &recipe->shared.pool;
    recipe->load.models = mk_keep_strings(job, pool, request->models, request->model_count, true);
    recipe->load.model_count = request->model_count;
    return mk_keep_options(job, pool, &mk_load_option_table, &recipe->load.options, &request->options);
}

bool mk_recipe_options(mk_job *job, mk_pool *pool, const mk_scene *scene, mk_load_options *options)
{
    return mk_take_options(job, pool, &mk_load_option_table, options,
                           scene->recipe ? &scene->recipe->load.options : NULL);
}
