// Loading a scene: the models, then each step of the load options.
#include "load/load.h"

#include "dress/facing.h"
#include "load/cache_clip.h"
#include "load/dressing.h"
#include "load/load_warnings.h"
#include "load/materials_from.h"
#include "load/pieces.h"
#include "ops/clip_span.h"
#include "ops/correct.h"
#include "ops/far_places.h"
#include "ops/join_clips.h"
#include "ops/select.h"
#include "options/fields.h"
#include "scene/clip_names.h"

static mk_scene *load_model(mk_job *job, const char *path, const mk_bytes *contents,
                            const mk_load_options *options)
{
    mk_scene *scene = mk_load_file(job, path, contents, options);
    return mk_scene_if(scene && (!options->name_clips || mk_name_clips_after_file(job, scene, path)), scene);
}

// Only a single model comes from memory.
static mk_scene *load_together(mk_job *job, const char *const *paths, uint32_t count,
                               const mk_bytes *contents, const mk_load_options *options)
{
    mk_scene *scene = load_model(job, paths[0], contents, options);
    for (uint32_t i = 1; scene && i < count; i++) {
        mk_scene *other = load_model(job, paths[i], NULL, options);
        const char *outer = mk_job_enter_file(job, paths[i]);
        bool done = other && mk_warn_of_repeated_rig(job, scene, other) &&
                    mk_share_far_origin(job, scene, other) && mk_scene_append(job, scene, other);
        mk_job_enter_file(job, outer);
        mk_scene_destroy(other);
        scene = mk_scene_if(done, scene);
    }
    return scene;
}

static bool add_cache(mk_job *job, mk_scene *scene, const char *model, const mk_load_options *options)
{
    mk_source_list *outer = job->files_read;
    job->files_read = &scene->sources;
    bool done = mk_add_cache_clip(job, scene, options);
    job->files_read = outer;
    mk_job_enter_file(job, model);
    return done;
}

static bool place(mk_job *job, mk_scene *scene, const mk_load_options *options)
{
    mk_quat rotation = mk_quat_from_euler(options->rotate_degrees, MK_XYZ);
    return (!options->face_front || mk_turn_to_front(job, scene, &rotation)) &&
           mk_correct_placement(job, scene, options, rotation);
}

static bool run_steps(mk_job *job, mk_scene **scene, const char *model, const mk_load_options *options)
{
    // Clips are joined first, so that widening them keeps them in step.
    if ((options->join_clips && !mk_join_clips(job, *scene, options->join_clips)) ||
        !mk_settle_clip_spans(job, *scene, options->all_keys))
        return false;
    bool dressing = options->addition_count > 0 || options->combine || options->trim_bones;
    if (!(dressing ? mk_dress_loaded(job, scene, options) : mk_select_meshes(job, *scene, options, NULL)))
        return false;
    mk_job_enter_file(job, model);
    return (!options->cache || add_cache(job, *scene, model, options)) &&
           (!options->materials_from || mk_load_materials_from(job, *scene, options)) &&
           (options->influences == 0 || mk_limit_influences(job, *scene, options->influences)) &&
           place(job, *scene, options) && mk_scene_validate(job, *scene, options->allow_nan) &&
           mk_warn_of_hidden_meshes(job, *scene) && mk_warn_of_repeated_clip_names(job, *scene) &&
           (!options->pieces || mk_load_pieces(job, scene));
}

static bool keep_recipe(mk_job *job, mk_scene *scene, const mk_load_request *request)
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

static mk_scene *load(mk_job *job, const char *const *paths, uint32_t count, const mk_bytes *contents,
                      const mk_load_options *theirs)
{
    mk_pool pool = mk_pool_make(job);
    mk_load_options options;
    mk_scene *scene = NULL;
    if ((count > 0 || mk_bad_argument(job, "path_count", "must be at least 1")) &&
        mk_check_strings(job, "paths", paths, count) &&
        mk_take_options(job, &pool, &mk_load_option_table, &options, theirs))
        scene = load_together(job, paths, count, contents, &options);
    if (scene) {
        const char *outer = mk_job_enter_file(job, paths[0]);
        mk_warn_of_unused_options(job, scene, paths, count, &options);
        bool done = run_steps(job, &scene, paths[0], &options) &&
                    keep_recipe(job, scene, &(mk_load_request){paths, contents ? 0 : count, options});
        if (done)
            mk_warn_of_idle_options(job, scene, &options);
        mk_job_enter_file(job, outer);
        scene = mk_scene_if(done && !mk_job_failed(job), scene);
    }
    mk_pool_free(&pool);
    return scene;
}

mk_scene *mk_load_models(mk_job *job, const char *const *paths, uint32_t path_count,
                         const mk_load_options *options)
{
    return load(job, paths, path_count, NULL, options);
}

mk_status mk_load(const mk_context *context, const char *const *paths, uint32_t path_count,
                  const mk_load_options *options, mk_scene **scene, mk_error *error)
{
    mk_job job;
    bool begun = mk_job_begin(&job, context);
    if (MK_GIVEN(&job, scene))
        *scene = begun ? load(&job, paths, path_count, NULL, options) : NULL;
    return mk_job_end(&job, error);
}

mk_status mk_load_memory(const mk_context *context, const char *name, mk_bytes contents,
                         const mk_load_options *options, mk_scene **scene, mk_error *error)
{
    mk_job job;
    bool begun = mk_job_begin(&job, context) && MK_GIVEN(&job, name) && MK_GIVEN(&job, contents.data);
    if (MK_GIVEN(&job, scene))
        *scene = begun ? load(&job, &name, 1, &contents, options) : NULL;
    return mk_job_end(&job, error);
}

const char *mk_scene_source(const mk_scene *scene, uint32_t index)
{
    return scene && index < scene->sources.files.count ? scene->sources.files.items[index].path : NULL;
}
