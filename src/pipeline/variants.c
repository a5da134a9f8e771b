#include "pipeline/variants.h"

#include "base/path.h"
#include "dress/dress.h"
#include "load/dressing.h"
#include "ops/select.h"

#include <string.h>

// A file that is worn, and the instances that it added.
typedef struct garment {
    const char *real_path;
    uint32_t first, end;
} garment;

typedef struct dresser {
    mk_job *job;
    mk_pool *pool;
    mk_scene *scene;
    const mk_load_options *options;
    bool *used_exclusions;
    MK_ARRAY(garment) garments;
} dresser;

// A file that several variants share is worn once.
static const garment *wear(dresser *d, const char *path)
{
    garment added = {mk_real_path(d->job, d->pool, path), d->scene->instances.count, 0};
    for (uint32_t i = 0; added.real_path && i < d->garments.count; i++)
        if (strcmp(d->garments.items[i].real_path, added.real_path) == 0)
            return &d->garments.items[i];
    if (!added.real_path || !mk_wear_file(d->job, d->scene, path, d->options) ||
        !mk_exclude_added(d->job, d->scene, d->options, added.first, d->used_exclusions))
        return NULL;
    added.end = d->scene->instances.count;
    return MK_PUSH(d->job, d->pool, &d->garments, added) ? &d->garments.items[d->garments.count - 1] : NULL;
}

// Once every variant's files are worn.
static const bool *flag_instances(dresser *d, const mk_bake_variant *variant, uint32_t common)
{
    bool *flags = MK_NEW(d->job, d->pool, bool, d->scene->instances.count);
    if (!flags)
        return NULL;
    memset(flags, true, common);
    for (uint32_t f = 0; f < variant->file_count; f++) {
        const garment *file = wear(d, variant->files[f]);
        if (!file)
            return NULL;
        memset(flags + file->first, true, file->end - file->first);
    }
    return flags;
}

bool mk_wear_variants(mk_job *job, mk_pool *pool, mk_scene *scene, const mk_bake_options *options,
                      const mk_load_options *loaded_with, mk_outfits *outfits)
{
    dresser d = {.job = job,
                 .pool = pool,
                 .scene = scene,
                 .options = loaded_with,
                 .used_exclusions = MK_NEW(job, pool, bool, loaded_with->exclude_count)};
    const bool **instances = MK_NEW(job, pool, const bool *, options->variant_count);
    *outfits = (mk_outfits){instances, scene->instances.count, loaded_with->hide_covered};
    if (!d.used_exclusions || !instances)
        return false;
    for (uint32_t v = 0; v < options->variant_count; v++)
        for (uint32_t f = 0; f < options->variants[v].file_count; f++)
            if (!wear(&d, options->variants[v].files[f]))
                return false;
    for (uint32_t v = 0; v < options->variant_count; v++) {
        instances[v] = flag_instances(&d, &options->variants[v], outfits->common);
        if (!instances[v])
            return false;
    }
    mk_warn_of_unused_exclusions(job, scene, loaded_with, d.used_exclusions);
    return mk_write_bone_map(job, scene, loaded_with);
}

mk_scene *mk_uncovered_by(mk_job *job, const mk_scene *scene, const mk_outfits *outfits, uint32_t variant)
{
    mk_scene *copy = mk_scene_clone(job, scene);
    if (!copy || !outfits->instances || !outfits->hide_covered)
        return copy;
    mk_pool pool = mk_pool_make(job);
    mk_layering *layering = MK_NEW(job, &pool, mk_layering, scene->instances.count);
    bool dressed = false;
    for (uint32_t i = 0; layering && i < scene->instances.count; i++) {
        bool its_own = i >= outfits->common && outfits->instances[variant][i];
        layering[i] = its_own ? MK_GARMENT : scene->instances.items[i].added ? MK_PROP : MK_BODY;
        dressed |= its_own;
    }
    bool hidden = layering && (!dressed || mk_hide_covered(job, copy, layering, true));
    mk_pool_free(&pool);
    return mk_scene_if(hidden, copy);
}

double mk_count_triangles(const mk_scene *scene, const bool *instances)
{
    double count = 0;
    for (uint32_t i = 0; i < scene->instances.count; i++)
        count += !instances || instances[i] ? mk_mesh_triangle_count(mk_instance_mesh(scene, i)) : 0;
    return count;
}
