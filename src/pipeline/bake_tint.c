#include "pipeline/bake_tint.h"

#include "base/text.h"
#include "base/warning.h"

static const char *name_of(const mk_scene *scene, uint32_t material)
{
    const char *name = scene->materials.items[material].name;
    return name ? name : "";
}

bool mk_find_tinted(mk_job *job, mk_pool *pool, const mk_bake_options *options, const mk_scene *scene,
                    mk_tinted_materials *tinted)
{
    uint32_t count = scene->materials.count;
    const char **names = MK_NEW(job, pool, const char *, count);
    bool *chosen = MK_NEW(job, pool, bool, count);
    for (uint32_t g = 0; names && chosen && g < options->tinted_count; g++) {
        bool matched = false;
        for (uint32_t i = 0; i < count; i++) {
            names[i] = name_of(scene, i);
            if (mk_glob_matches(options->tinted[g], names[i]))
                matched = chosen[i] = true;
        }
        const char *near = matched ? NULL : mk_suggest(job, pool, options->tinted[g], names, count);
        if (near)
            mk_warn(job, "pattern-unmatched", "--tint '%s' matches no material%s", options->tinted[g], near);
    }
    for (uint32_t i = 0; chosen && i < count; i++) {
        if (chosen[i] && !MK_PUSH(job, pool, tinted, i))
            return false;
    }
    return !mk_job_failed(job);
}

bool mk_list_tinted(mk_job *job, mk_pool *pool, const mk_bake_options *options, const mk_scene *scene,
                    const mk_tinted_materials *tinted, mk_manifest *manifest)
{
    if (options->tinted_count == 0)
        return true;
    const char **names = MK_NEW(job, pool, const char *, tinted->count);
    for (uint32_t i = 0; names && i < tinted->count; i++)
        names[i] = name_of(scene, tinted->items[i]);
    manifest->tinted = names;
    manifest->tinted_count = tinted->count;
    return names != NULL;
}
