#include "ops/select.h"

#include "base/text.h"

// A node with no name goes by its mesh's.
static bool any_matches(const char *const *globs, uint32_t count, const mk_scene *scene, uint32_t instance)
{
    for (uint32_t i = 0; i < count; i++) {
        if (mk_glob_matches(globs[i], mk_instance_name(scene, instance)))
            return true;
    }
    return false;
}

// A glob that matches nothing is a mistake: an error if it was to select, else a warning.
static bool check_globs(mk_job *job, mk_pool *pool, const mk_scene *scene, const char *const *globs,
                        uint32_t count, bool selecting)
{
    const char **names = MK_NEW(job, pool, const char *, scene->instances.count);
    if (!names)
        return false;
    uint32_t name_count = 0;
    for (uint32_t i = 0; i < scene->instances.count; i++) {
        if (name_count == 0 || names[name_count - 1] != mk_instance_name(scene, i))
            names[name_count++] = mk_instance_name(scene, i);
    }
    for (uint32_t g = 0; g < count; g++) {
        bool matched = false;
        for (uint32_t i = 0; !matched && i < name_count; i++)
            matched = mk_glob_matches(globs[g], names[i]);
        if (matched)
            continue;
        const char *hint = mk_suggest(job, pool, globs[g], names, name_count);
        if (selecting)
            return mk_bad_input(job, "--select '%s' matches no mesh%s", globs[g], hint);
        mk_warn(job, "pattern-unmatched", "--exclude '%s' matches no mesh%s", globs[g], hint);
    }
    return !mk_job_failed(job);
}

bool mk_select_meshes(mk_job *job, mk_scene *scene, const mk_load_options *options, bool *keep)
{
    if (options->select_count == 0 && options->exclude_count == 0 && !keep)
        return true;
    mk_pool pool = mk_pool_make(job);
    bool *flags = keep ? keep : MK_NEW(job, &pool, bool, scene->instances.count);
    bool done = flags && check_globs(job, &pool, scene, options->select, options->select_count, true) &&
                (options->awaits_variants ||
                 check_globs(job, &pool, scene, options->exclude, options->exclude_count, false));
    uint32_t kept = 0;
    for (uint32_t i = 0; done && i < scene->instances.count; i++) {
        flags[i] =
            (options->select_count == 0 || any_matches(options->select, options->select_count, scene, i)) &&
            !any_matches(options->exclude, options->exclude_count, scene, i);
        kept += flags[i];
    }
    if (done && kept == 0 && scene->instances.count > 0)
        done = mk_bad_input(job, "--exclude leaves no mesh");
    if (done && !keep)
        done = mk_scene_keep_instances(job, scene, flags) && mk_scene_drop_unused(job, scene);
    mk_pool_free(&pool);
    return done;
}

bool mk_exclude_added(mk_job *job, mk_scene *scene, const mk_load_options *options, uint32_t first,
                      bool *used)
{
    if (options->exclude_count == 0)
        return true;
    mk_pool pool = mk_pool_make(job);
    bool *keep = MK_NEW(job, &pool, bool, scene->instances.count);
    for (uint32_t i = 0; keep && i < scene->instances.count; i++) {
        keep[i] = true;
        for (uint32_t g = 0; i >= first && g < options->exclude_count; g++) {
            bool matches = mk_glob_matches(options->exclude[g], mk_instance_name(scene, i));
            used[g] |= matches;
            keep[i] &= !matches;
        }
    }
    bool done = keep && mk_scene_keep_instances(job, scene, keep) && mk_scene_drop_unused(job, scene);
    mk_pool_free(&pool);
    return done;
}

// What the load excluded has left its node behind.
void mk_warn_of_unused_exclusions(mk_job *job, const mk_scene *scene, const mk_load_options *options,
                                  const bool *used)
{
    for (uint32_t g = 0; options->awaits_variants && g < options->exclude_count; g++) {
        bool matched = used[g];
        for (uint32_t n = 0; !matched && n < scene->nodes.count; n++)
            matched = mk_glob_matches(options->exclude[g], scene->nodes.items[n].name);
        if (!matched)
            mk_warn(job, "pattern-unmatched", "--exclude '%s' matches no mesh of the model or its variants",
                    options->exclude[g]);
    }
}
