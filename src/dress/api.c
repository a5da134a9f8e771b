#include "dress/dress.h"

#include <string.h>

static bool add_to(mk_job *job, mk_pool *pool, const mk_wearer *wearer, const mk_scene *other,
                   mk_addition_kind kind, const mk_dress_options *given)
{
    mk_fitting fitting = {0};
    const mk_dress_options *options = &fitting.options;
    if (!MK_READ_OPTIONS(job, mk_dress_options, &fitting.options, given))
        return false;
    if (options->match > MK_MATCH_STRUCTURE || options->fit > MK_FIT_KEEP ||
        options->retarget > MK_RETARGET_NONE || options->grip > MK_GRIP_HAND)
        return mk_bad_argument(job, "mk_dress_options",
                               "match, fit, retarget or grip is not one of its values");
    mk_bone_map map = {0};
    if (options->bone_map &&
        !mk_parse_bone_map(job, pool, (mk_bytes){options->bone_map, strlen(options->bone_map)}, &map))
        return false;
    fitting.map = options->bone_map ? &map : NULL;

    bool added = kind == MK_CLIPS_FROM ? mk_borrow_clips(job, wearer, other, "Borrowed", &fitting)
                 : options->bone       ? mk_attach(job, wearer, other, "Grip", options)
                                       : mk_wear(job, wearer, other, &fitting);
    if (added)
        mk_warn_of_unused_entries(job, &map);
    return added;
}

mk_scene *mk_scene_with(mk_job *job, const mk_wearer *wearer, const mk_scene *other, mk_addition_kind kind,
                        const mk_dress_options *options)
{
    if (!MK_GIVEN(job, other))
        return NULL;
    mk_pool pool = mk_pool_make(job);
    mk_scene *scene = mk_scene_clone(job, wearer->scene);
    mk_wearer copy = {scene, wearer->body_nodes, wearer->body_instances};
    bool made =
        scene && add_to(job, &pool, &copy, other, kind, options) && mk_scene_validate(job, scene, true);
    if (made)
        scene->edited = true;
    mk_pool_free(&pool);
    return mk_scene_if(made, scene);
}

static mk_status call(const mk_context *context, const mk_scene *body, const mk_scene *other,
                      mk_addition_kind kind, const mk_dress_options *options, mk_scene **result,
                      mk_error *error)
{
    mk_job job;
    bool begun = mk_job_begin(&job, context) && MK_GIVEN(&job, body);
    // Only its copy is edited.
    mk_wearer wearer = begun ? mk_wearer_of((mk_scene *)body) : (mk_wearer){0};
    if (MK_GIVEN(&job, result))
        *result = begun ? mk_scene_with(&job, &wearer, other, kind, options) : NULL;
    return mk_job_end(&job, error);
}

mk_status mk_scene_wear(const mk_context *context, const mk_scene *body, const mk_scene *garment,
                        const mk_dress_options *options, mk_scene **dressed, mk_error *error)
{
    return call(context, body, garment, MK_WEAR, options, dressed, error);
}

mk_status mk_scene_borrow_clips(const mk_context *context, const mk_scene *body, const mk_scene *lender,
                                const mk_dress_options *options, mk_scene **animated, mk_error *error)
{
    return call(context, body, lender, MK_CLIPS_FROM, options, animated, error);
}
