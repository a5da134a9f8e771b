#include "pipeline/variants.h"

#include "base/path.h"
#include "base/text.h"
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
    uint32_t loaded; // the first instances: the model's, and those of its load options
    bool *used_exclusions;
    MK_ARRAY(garment) garments;
} dresser;

// For each of the scene's instances.
typedef struct outfit {
    bool *shown;
    mk_layering *layering;
} outfit;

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

// The model may be one of its own characters.
static bool has_other_body(const dresser *d, const mk_bake_variant *variant)
{
    const mk_recipe *recipe = d->scene->recipe;
    if (!variant->body || !recipe || recipe->load.model_count != 1)
        return variant->body != NULL;
    const char *body = mk_real_path(d->job, d->pool, variant->body);
    const char *model = mk_real_path(d->job, d->pool, recipe->load.models[0]);
    return !body || !model || strcmp(body, model) != 0;
}

static bool wear_variant(dresser *d, const mk_bake_variant *variant)
{
    bool ok = !has_other_body(d, variant) || wear(d, variant->body);
    for (uint32_t f = 0; ok && f < variant->file_count; f++)
        ok = wear(d, variant->files[f]) != NULL;
    return ok;
}

static bool is_carried_by(const mk_addition *prop, const char *variant)
{
    for (uint32_t i = 0; i < prop->carried_by_count; i++)
        if (mk_glob_matches(prop->carried_by[i], variant))
            return true;
    return prop->carried_by_count == 0;
}

static bool show_file(dresser *d, const char *path, mk_layering layering, outfit *out)
{
    const garment *file = wear(d, path);
    for (uint32_t i = file ? file->first : 0; file && i < file->end; i++) {
        out->shown[i] = true;
        out->layering[i] = layering;
    }
    return file != NULL;
}

// Once every variant's files are worn.
static bool list_outfit(dresser *d, const mk_bake_variant *variant, outfit *out)
{
    uint32_t count = d->scene->instances.count;
    *out = (outfit){MK_NEW(d->job, d->pool, bool, count), MK_NEW(d->job, d->pool, mk_layering, count)};
    if (!out->shown || !out->layering)
        return false;
    bool replaces_body = has_other_body(d, variant);
    for (uint32_t i = 0; i < count; i++) {
        const mk_instance *instance = &d->scene->instances.items[i];
        bool is_listed = instance->addition > 0 && instance->addition <= d->options->addition_count;
        const mk_addition *addition = is_listed ? &d->options->additions[instance->addition - 1] : NULL;
        out->shown[i] =
            i < d->loaded &&
            (instance->added ? !addition || is_carried_by(addition, variant->name) : !replaces_body);
        // The load's garments have hidden what they cover of the model, but not of another body.
        bool covers = replaces_body && addition && addition->kind == MK_WEAR;
        out->layering[i] = !out->shown[i]     ? MK_PROP
                           : !instance->added ? MK_BODY
                           : covers           ? MK_GARMENT
                                              : MK_PROP;
    }
    bool ok = !replaces_body || show_file(d, variant->body, MK_BODY, out);
    for (uint32_t f = 0; ok && f < variant->file_count; f++)
        ok = show_file(d, variant->files[f], MK_GARMENT, out);
    return ok;
}

static bool check_carriers(mk_job *job, const mk_bake_options *options, const mk_load_options *loaded_with)
{
    bool takes_apart = false;
    for (uint32_t v = 0; v < options->variant_count; v++)
        takes_apart |= options->variants[v].body != NULL;
    for (uint32_t i = 0; i < loaded_with->addition_count; i++) {
        const mk_addition *prop = &loaded_with->additions[i];
        for (uint32_t g = 0; g < prop->carried_by_count; g++) {
            uint32_t v = 0;
            while (v < options->variant_count &&
                   !mk_glob_matches(prop->carried_by[g], options->variants[v].name))
                v++;
            if (v == options->variant_count)
                return mk_bad_argument(job, NULL, "--carried-by '%s' matches no variant or character",
                                       prop->carried_by[g]);
            takes_apart = true;
        }
    }
    return !takes_apart || !loaded_with->combine ||
           mk_bad_argument(job, NULL,
                           "--combine leaves one mesh, which --character and --carried-by cannot take apart; "
                           "leave it out, as a bake has one draw per material anyway");
}

// A model that only lends its rig and clips takes no slots.
static bool drop_unshown(const dresser *d, outfit *outfits, uint32_t count)
{
    bool *keep = MK_NEW(d->job, d->pool, bool, d->scene->instances.count);
    if (!keep)
        return false;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < d->scene->instances.count; i++) {
        for (uint32_t v = 0; v < count; v++) {
            keep[i] |= outfits[v].shown[i];
            outfits[v].shown[kept] = outfits[v].shown[i];
            outfits[v].layering[kept] = outfits[v].layering[i];
        }
        kept += keep[i];
    }
    return kept == d->scene->instances.count ||
           (mk_scene_keep_instances(d->job, d->scene, keep) && mk_scene_drop_unused(d->job, d->scene));
}

bool mk_wear_variants(mk_job *job, mk_pool *pool, mk_scene *scene, const mk_bake_options *options,
                      const mk_load_options *loaded_with, mk_outfits *outfits)
{
    uint32_t count = options->variant_count;
    dresser d = {.job = job,
                 .pool = pool,
                 .scene = scene,
                 .options = loaded_with,
                 .loaded = scene->instances.count,
                 .used_exclusions = MK_NEW(job, pool, bool, loaded_with->exclude_count)};
    outfit *each = MK_NEW(job, pool, outfit, count);
    const bool **instances = MK_NEW(job, pool, const bool *, count);
    const mk_layering **layering = MK_NEW(job, pool, const mk_layering *, count);
    *outfits = (mk_outfits){instances, layering, loaded_with->hide_covered};
    bool ok = d.used_exclusions && each && instances && layering && check_carriers(job, options, loaded_with);
    for (uint32_t v = 0; ok && v < count; v++)
        ok = wear_variant(&d, &options->variants[v]);
    for (uint32_t v = 0; ok && v < count; v++) {
        ok = list_outfit(&d, &options->variants[v], &each[v]);
        instances[v] = each[v].shown;
        layering[v] = each[v].layering;
    }
    if (!ok || mk_job_failed(job) || !drop_unshown(&d, each, count))
        return false;
    mk_warn_of_unused_exclusions(job, scene, loaded_with, d.used_exclusions);
    return mk_write_bone_map(job, scene, loaded_with);
}

mk_scene *mk_uncovered_by(mk_job *job, const mk_scene *scene, const mk_outfits *outfits, uint32_t variant)
{
    mk_scene *copy = mk_scene_clone(job, scene);
    if (!copy || !outfits->instances || !outfits->hide_covered)
        return copy;
    bool dressed = false;
    for (uint32_t i = 0; i < scene->instances.count; i++)
        dressed |= outfits->layering[variant][i] == MK_GARMENT;
    return mk_scene_if(!dressed || mk_hide_covered(job, copy, outfits->layering[variant], true), copy);
}

double mk_count_triangles(const mk_scene *scene, const bool *instances)
{
    double count = 0;
    for (uint32_t i = 0; i < scene->instances.count; i++)
        count += !instances || instances[i] ? mk_mesh_triangle_count(mk_instance_mesh(scene, i)) : 0;
    return count;
}
