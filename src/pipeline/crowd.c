#include "pipeline/crowd.h"

#include "bake/mesh.h"
#include "bake/tracks.h"
#include "base/path.h"
#include "base/text.h"
#include "dress/dress.h"
#include "load/dressing.h"
#include "load/recipe.h"
#include "ops/correct.h"
#include "ops/select.h"
#include "ops/simplify.h"

#include <string.h>

enum {
    MOBILE_INFLUENCES = 4,
    LONGEST_VARIANT_NAME = 24, // in a file's name, in bytes
};

// A file that is worn, and the instances that it added.
typedef struct garment {
    const char *real_path;
    uint32_t first, end;
} garment;

typedef struct wardrobe {
    mk_load_options options;
    bool *used_exclusions;
    MK_ARRAY(garment) garments;
} wardrobe;

static bool open_wardrobe(mk_job *job, const mk_bake_plan *plan, wardrobe *worn)
{
    if (!mk_recipe_options(job, plan->pool, plan->scene, &worn->options))
        return false;
    worn->used_exclusions = MK_NEW(job, plan->pool, bool, worn->options.exclude_count);
    return worn->used_exclusions != NULL;
}

// A file that several variants share is worn once.
static const garment *wear(mk_job *job, mk_bake_plan *plan, wardrobe *worn, const char *path)
{
    garment added = {mk_real_path(job, plan->pool, path), plan->scene->instances.count, 0};
    for (uint32_t i = 0; added.real_path && i < worn->garments.count; i++)
        if (strcmp(worn->garments.items[i].real_path, added.real_path) == 0)
            return &worn->garments.items[i];
    if (!added.real_path || !mk_wear_file(job, plan->scene, path, &worn->options) ||
        !mk_exclude_added(job, plan->scene, &worn->options, added.first, worn->used_exclusions))
        return NULL;
    added.end = plan->scene->instances.count;
    return MK_PUSH(job, plan->pool, &worn->garments, added) ? &worn->garments.items[worn->garments.count - 1]
                                                            : NULL;
}

static bool wear_variants(mk_job *job, mk_bake_plan *plan, wardrobe *worn, mk_outfits *outfits)
{
    const mk_bake_options *options = &plan->options;
    uint32_t body = plan->scene->instances.count;
    for (uint32_t v = 0; v < options->variant_count; v++) {
        for (uint32_t f = 0; f < options->variants[v].file_count; f++)
            if (!wear(job, plan, worn, options->variants[v].files[f]))
                return false;
    }
    const bool **instances = MK_NEW(job, plan->pool, const bool *, options->variant_count);
    for (uint32_t v = 0; instances && v < options->variant_count; v++) {
        bool *flags = MK_NEW(job, plan->pool, bool, plan->scene->instances.count);
        if (!flags)
            return false;
        memset(flags, true, body);
        for (uint32_t f = 0; f < options->variants[v].file_count; f++) {
            const garment *file = wear(job, plan, worn, options->variants[v].files[f]);
            if (!file)
                return false;
            memset(flags + file->first, true, file->end - file->first);
        }
        instances[v] = flags;
    }
    *outfits = (mk_outfits){instances, body, worn->options.hide_covered};
    return instances != NULL;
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

static double largest_mesh(const mk_bake_plan *plan, const mk_outfits *outfits)
{
    double most = outfits->instances ? 0 : mk_count_triangles(plan->scene, NULL);
    for (uint32_t v = 0; outfits->instances && v < plan->options.variant_count; v++)
        most = fmax(most, mk_count_triangles(plan->scene, outfits->instances[v]));
    return most;
}

static bool simplify(mk_job *job, mk_bake_plan *plan, const mk_outfits *outfits)
{
    double wanted = plan->options.simplify, before = largest_mesh(plan, outfits), error;
    if (wanted == 0 || before <= wanted)
        return true;
    if (!mk_simplify(job, plan->scene, wanted / before, &error))
        return false;
    double after = largest_mesh(plan, outfits);
    if (after > 1.1 * wanted)
        mk_warn(job, "simplify-limited",
                "the mesh simplifies only to %.0f triangles, not %.0f: its seams and separate pieces hold "
                "the rest",
                after, wanted);
    return true;
}

bool mk_prepare_crowd(mk_job *job, mk_bake_plan *plan, mk_outfits *outfits)
{
    const mk_bake_options *options = &plan->options;
    *outfits = (mk_outfits){0};
    wardrobe worn = {0};
    if (options->variant_count > 0 &&
        !(open_wardrobe(job, plan, &worn) && wear_variants(job, plan, &worn, outfits)))
        return false;
    mk_warn_of_unused_exclusions(job, plan->scene, &worn.options, worn.used_exclusions);
    uint32_t influences = worn.options.influences;
    if (options->mobile && (influences == 0 || influences > MOBILE_INFLUENCES))
        influences = MOBILE_INFLUENCES;
    if (influences > 0 && !mk_limit_influences(job, plan->scene, influences))
        return false;
    for (uint32_t s = 0, node; s < options->socket_count; s++)
        if (!mk_find_socket(job, plan->scene, options->sockets[s], &node))
            return false;
    return simplify(job, plan, outfits);
}

// The plan's slots, but for the vertices that none of this scene's triangles use.
static const uint32_t *const *slots_in_use(mk_job *job, mk_pool *pool, const mk_bake_plan *plan,
                                           const mk_scene *scene)
{
    const uint32_t **of_vertex = MK_NEW(job, pool, const uint32_t *, scene->instances.count);
    for (uint32_t i = 0; of_vertex && i < scene->instances.count; i++) {
        const mk_mesh *mesh = mk_instance_mesh(scene, i);
        uint32_t *slots = MK_NEW_RAW(job, pool, uint32_t, mesh->vertex_count);
        if (!slots)
            return NULL;
        memset(slots, 0xff, mesh->vertex_count * sizeof *slots);
        for (uint32_t k = 0; plan->slots.of_vertex[i] && k < mesh->index_count; k++)
            slots[mesh->indices[k]] = plan->slots.of_vertex[i][mesh->indices[k]];
        of_vertex[i] = slots;
    }
    return of_vertex;
}

typedef struct wardrobe_writer {
    mk_job *job;
    const mk_outfits *outfits;
    mk_mesh_writer *write;
    void *argument;
    uint32_t count; // of meshes a level
    mk_manifest_variant *variants;
    const char **endings;
    mk_manifest_lod *lods; // variant after variant
} wardrobe_writer;

static const bool *instances_of(const wardrobe_writer *w, uint32_t variant)
{
    return w->outfits->instances ? w->outfits->instances[variant] : NULL;
}

// One variant of `scene`, which is the plan's or a simplified one. The file is NULL on failure.
static mk_manifest_lod write_variant(const wardrobe_writer *w, const mk_bake_plan *plan,
                                     const mk_scene *scene, uint32_t variant, const char *ending)
{
    mk_job *job = w->job;
    mk_pool pool = mk_pool_make(job);
    mk_manifest_lod written = {0};
    mk_bake_plan shown = *plan;
    shown.scene = ending ? mk_uncovered_by(job, scene, w->outfits, variant) : NULL;
    if (shown.scene && (scene != plan->scene || w->outfits->hide_covered))
        shown.slots.of_vertex = slots_in_use(job, &pool, plan, shown.scene);
    if (shown.scene && shown.slots.of_vertex) {
        written.mesh = w->write(w->argument, ending, mk_baked_mesh(job, &shown, instances_of(w, variant)));
        written.triangles = (uint32_t)mk_count_triangles(shown.scene, instances_of(w, variant));
    }
    mk_scene_destroy(shown.scene);
    mk_pool_free(&pool);
    return written;
}

static bool write_level(const wardrobe_writer *w, const mk_bake_plan *plan, uint32_t level)
{
    mk_job *job = w->job;
    double error = 0;
    mk_scene *coarse = mk_scene_clone(job, plan->scene);
    bool ok = coarse && mk_simplify(job, coarse, 1.0 / (1U << level), &error);
    for (uint32_t v = 0; ok && v < w->count; v++) {
        mk_manifest_lod *lod = &w->lods[v * plan->options.lods + level - 1];
        *lod =
            write_variant(w, plan, coarse, v, mk_format(job, plan->pool, "%s.lod%u", w->endings[v], level));
        lod->error = error;
        ok = lod->mesh != NULL;
    }
    mk_scene_destroy(coarse);
    return ok;
}

// The variant's name, unless that would make a poor file name or one that another could have too.
static const char *ending_for(mk_job *job, const mk_bake_plan *plan, uint32_t index)
{
    const mk_bake_variant *variants = plan->options.variants;
    const char *name = variants[index].name, *safe = mk_safe_file_name(job, plan->pool, name);
    bool plain =
        safe && strcmp(safe, name) == 0 && strlen(name) <= LONGEST_VARIANT_NAME && !strchr(name, '.');
    for (uint32_t earlier = 0; earlier < index; earlier++)
        plain = plain && !mk_equal_ignoring_case(variants[earlier].name, name);
    return plain ? mk_format(job, plan->pool, ".%s", name) : mk_format(job, plan->pool, ".variant.%u", index);
}

// The manifest has a part for each instance with triangles, in order.
static bool describe_variant(const wardrobe_writer *w, const mk_bake_plan *plan, uint32_t index)
{
    mk_manifest_variant *variant = &w->variants[index];
    uint32_t *parts = MK_NEW(w->job, plan->pool, uint32_t, plan->manifest.part_count);
    for (uint32_t i = 0, part = 0; parts && i < plan->scene->instances.count; i++) {
        if (mk_mesh_triangle_count(mk_instance_mesh(plan->scene, i)) == 0)
            continue;
        if (instances_of(w, index)[i])
            parts[variant->part_count++] = part;
        part++;
    }
    variant->name = plan->options.variants[index].name;
    variant->parts = parts;
    w->endings[index] = ending_for(w->job, plan, index);
    return parts && w->endings[index] &&
           (variant->part_count > 0 || mk_bad_input(w->job, "variant '%s' has no triangles", variant->name));
}

bool mk_write_crowd_meshes(mk_job *job, mk_bake_plan *plan, const mk_outfits *outfits, mk_mesh_writer *write,
                           void *argument)
{
    uint32_t count = MK_MAX(plan->options.variant_count, 1), levels = plan->options.lods;
    wardrobe_writer w = {job,
                         outfits,
                         write,
                         argument,
                         count,
                         MK_NEW(job, plan->pool, mk_manifest_variant, count),
                         MK_NEW(job, plan->pool, const char *, count),
                         MK_NEW(job, plan->pool, mk_manifest_lod, (size_t)count * levels)};
    if (mk_job_failed(job))
        return false;
    for (uint32_t v = 0; v < count; v++) {
        w.endings[v] = "";
        if (outfits->instances && !describe_variant(&w, plan, v))
            return false;
        w.variants[v].mesh = write_variant(&w, plan, plan->scene, v, w.endings[v]).mesh;
        w.variants[v].lods = w.lods + (size_t)v * levels;
        w.variants[v].lod_count = levels;
        if (!w.variants[v].mesh)
            return false;
    }
    for (uint32_t level = 1; level <= levels; level++)
        if (!write_level(&w, plan, level))
            return false;
    plan->manifest.mesh = w.variants[0].mesh;
    plan->manifest.lods = w.lods;
    plan->manifest.lod_count = levels;
    plan->manifest.variants = w.variants;
    plan->manifest.variant_count = plan->options.variant_count;
    return true;
}
