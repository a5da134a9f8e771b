#include "pipeline/bake_meshes.h"

#include "bake/kinds/kind.h"
#include "bake/mesh.h"
#include "base/path.h"
#include "base/text.h"
#include "kits/target.h"
#include "load/save.h"
#include "ops/simplify/simplify.h"

#include <string.h>

enum {
    LONGEST_VARIANT_NAME = 24 // in a file's name, in bytes
};

typedef struct mesh_writer {
    mk_job *job;
    const mk_bake_plan *plan;
    const mk_manifest *manifest;
    const mk_outfits *outfits;
    const mk_bake_site *site;
    mk_bake_meshes *meshes;
    uint32_t count; // of meshes a level
    mk_manifest_variant *variants;
    const char **endings;
    mk_manifest_lod *lods; // variant after variant
} mesh_writer;

// Takes over `scene`, passing on the failure of a NULL, and returns the file's name.
static const char *stage_mesh(const mesh_writer *w, const char *ending, mk_scene *scene)
{
    const mk_bake_plan *plan = w->plan;
    const mk_bake_kind *kind = w->manifest->kind;
    ending = mk_format(w->job, plan->pool, "%s%s%s", ending, kind->mesh_ending,
                       mk_traits_of(plan->options->target)->mesh_extension);
    const char *name = ending ? mk_bake_file_name(w->job, plan, w->site, ending) : NULL;
    if (!scene || !name || (kind->mesh && !kind->mesh(w->job, w->manifest, scene)) ||
        !MK_PUSH(w->job, plan->pool, &w->meshes->staged, (mk_preview_mesh){name, scene})) {
        mk_scene_destroy(scene);
        return NULL;
    }
    mk_scene *saved = mk_target_mesh(w->job, plan->options, scene);
    bool has_several = w->count > 1 || plan->options->lods > 0;
    bool ok = saved && mk_write_model(w->job, w->site->output, name, saved, NULL,
                                      has_several ? &w->meshes->images : NULL);
    mk_scene_destroy(saved);
    return ok ? name : NULL;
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

// One variant of `scene`, which is the plan's or a simplified one. The file is NULL on failure.
static mk_manifest_lod write_variant(const mesh_writer *w, const mk_scene *scene, uint32_t variant,
                                     const char *ending)
{
    mk_job *job = w->job;
    mk_pool pool = mk_pool_make(job);
    mk_manifest_lod written = {0};
    mk_scene *uncovered = ending ? mk_uncovered_by(job, scene, w->outfits, variant) : NULL;
    mk_bake_plan shown = *w->plan;
    shown.scene = uncovered;
    if (uncovered && (scene != w->plan->scene || w->outfits->hide_covered))
        shown.slots.of_vertex = slots_in_use(job, &pool, w->plan, uncovered);
    if (uncovered && shown.slots.of_vertex) {
        const bool *instances = mk_variant_instances(w->outfits, variant);
        written.mesh = stage_mesh(w, ending, mk_baked_mesh(job, &shown, instances));
        written.triangles = (uint32_t)mk_count_triangles(uncovered, instances);
    }
    mk_scene_destroy(uncovered);
    mk_pool_free(&pool);
    return written;
}

// It keeps only vertices of the full mesh, so it needs no slots of its own.
static bool write_level(const mesh_writer *w, const mk_simplifier *simplifier, uint32_t level, double share)
{
    const mk_bake_plan *plan = w->plan;
    mk_job *job = w->job;
    double error = 0;
    mk_scene *coarse = mk_scene_clone(job, plan->scene);
    bool ok = coarse && mk_simplify(job, simplifier, share, coarse, &error);
    for (uint32_t v = 0; ok && v < w->count; v++) {
        mk_manifest_lod *lod = &w->lods[v * plan->options->lods + level - 1];
        *lod = write_variant(w, coarse, v, mk_format(job, plan->pool, "%s.lod%u", w->endings[v], level));
        lod->error = error;
        ok = lod->mesh != NULL;
    }
    mk_scene_destroy(coarse);
    return ok;
}

// Each level has half the triangles of the one before. But where seams and loose pieces hold many of them, to
// insist on that would ruin the rest, which therefore keeps at least half its share.
static bool write_levels(const mesh_writer *w)
{
    mk_pool pool = mk_pool_make(w->job);
    const mk_simplifier *simplifier = mk_simplifier_create(w->job, &pool, w->plan->scene);
    double held = 0;
    bool ok = simplifier && mk_least_share(w->job, simplifier, &held);
    for (uint32_t level = 1; ok && level <= w->plan->options->lods; level++) {
        double share = 1.0 / (1U << level);
        ok = write_level(w, simplifier, level, fmax(share, held + (1 - held) * share / 2));
    }
    mk_pool_free(&pool);
    return ok;
}

// The variant's name, unless that would make a poor file name or one that another could have too.
static const char *ending_for(mk_job *job, const mk_bake_plan *plan, uint32_t index)
{
    const mk_bake_variant *variants = plan->options->variants;
    const char *name = variants[index].name, *safe = mk_safe_file_name(job, plan->pool, name);
    bool plain =
        safe && strcmp(safe, name) == 0 && strlen(name) <= LONGEST_VARIANT_NAME && !strchr(name, '.');
    for (uint32_t earlier = 0; earlier < index; earlier++)
        plain = plain && !mk_equal_ignoring_case(variants[earlier].name, name);
    return plain ? mk_format(job, plan->pool, ".%s", name) : mk_format(job, plan->pool, ".variant.%u", index);
}

// The manifest has a part for each instance with triangles, in order.
static bool describe_variant(const mesh_writer *w, uint32_t index)
{
    const mk_bake_plan *plan = w->plan;
    mk_manifest_variant *variant = &w->variants[index];
    uint32_t *parts = MK_NEW(w->job, plan->pool, uint32_t, plan->scene->instances.count);
    for (uint32_t i = 0, part = 0; parts && i < plan->scene->instances.count; i++) {
        if (mk_mesh_triangle_count(mk_instance_mesh(plan->scene, i)) == 0)
            continue;
        if (w->outfits->instances[index][i])
            parts[variant->part_count++] = part;
        part++;
    }
    variant->name = plan->options->variants[index].name;
    variant->parts = parts;
    w->endings[index] = ending_for(w->job, plan, index);
    return parts && w->endings[index] &&
           (variant->part_count > 0 || mk_bad_input(w->job, "variant '%s' has no triangles", variant->name));
}

bool mk_write_bake_meshes(mk_job *job, const mk_bake_plan *plan, const mk_manifest *manifest,
                          const mk_outfits *outfits, const mk_bake_site *site, mk_bake_meshes *meshes)
{
    uint32_t count = MK_MAX(plan->options->variant_count, 1), levels = plan->options->lods;
    mesh_writer w = {.job = job,
                     .plan = plan,
                     .manifest = manifest,
                     .outfits = outfits,
                     .site = site,
                     .meshes = meshes,
                     .count = count,
                     .variants = MK_NEW(job, plan->pool, mk_manifest_variant, count),
                     .endings = MK_NEW(job, plan->pool, const char *, count),
                     .lods = MK_NEW(job, plan->pool, mk_manifest_lod, (size_t)count * levels)};
    *meshes = (mk_bake_meshes){
        .variants = w.variants,
        .images = {.pool = plan->pool, .prefix = mk_format(job, plan->pool, "%s.", plan->options->name)}};
    if (mk_job_failed(job))
        return false;
    for (uint32_t v = 0; v < count; v++) {
        w.endings[v] = "";
        if (outfits->instances && !describe_variant(&w, v))
            return false;
        w.variants[v].mesh = write_variant(&w, plan->scene, v, w.endings[v]).mesh;
        w.variants[v].lods = w.lods + (size_t)v * levels;
        w.variants[v].lod_count = levels;
        if (!w.variants[v].mesh)
            return false;
    }
    return levels == 0 || write_levels(&w);
}

void mk_bake_meshes_end(mk_bake_meshes *meshes)
{
    mk_shared_images_end(&meshes->images);
    for (uint32_t i = 0; i < meshes->staged.count; i++)
        mk_scene_destroy((mk_scene *)meshes->staged.items[i].scene);
}
