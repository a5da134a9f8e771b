// Checks a written bake against its sources: repeats the bake's first stages, and compares its meshes, played
// by the reference decoder, with the plan that they give. Variants and levels of detail share most of their
// vertices, so those of all the meshes are gathered, and each distinct one is compared once.
#include "bake/effects/effects.h"
#include "base/deflate.h"
#include "base/hash.h"
#include "base/path.h"
#include "base/text.h"
#include "load/bake_file.h"
#include "load/load.h"
#include "options/record.h"
#include "pipeline/bake_scene.h"
#include "playback/compare_effects.h"
#include "playback/verdict.h"

typedef struct baked_vertex {
    uint32_t slot;
    mk_vec3 position, normal;
    mk_vec4 tangent;
} baked_vertex;

typedef struct mesh_file {
    const char *name;
    uint32_t end; // of its gathered vertices
} mesh_file;

typedef struct verifier {
    mk_job *job;
    mk_pool *pool;
    mk_open_bake *bake;
    const mk_manifest *manifest;
    mk_scene *scene;
    mk_outfits outfits;
    const mk_bake_plan *plan;
    MK_ARRAY(baked_vertex) vertices;
    MK_ARRAY(mesh_file) files;
    mk_outdated_steps outdated;
    mk_bake_evidence evidence;
} verifier;

static bool check_sources(const verifier *v)
{
    mk_job *job = v->job;
    bool ok = true;
    for (uint32_t i = 0; ok && i < v->manifest->source_count; i++) {
        const mk_source_file *file = &v->manifest->sources[i];
        const char *path = mk_path_join(job, v->pool, v->bake->folder, file->path);
        const char *outer = mk_job_enter_file(job, path);
        mk_bytes contents = {0};
        ok = path && mk_read_file(job, v->pool, path, &contents) &&
             ((contents.size == file->size && mk_crc32(0, contents) == file->crc32) ||
              mk_bad_input(job, "this source has changed since the bake was made; bake it again"));
        mk_free(v->pool, contents.data);
        mk_job_enter_file(job, outer);
    }
    return ok;
}

// A bake that does not say which clips it came from is taken at its clips' names.
static bool find_source_clips(verifier *v)
{
    mk_manifest *manifest = &v->bake->baked.manifest;
    const mk_scene *scene = v->scene;
    for (uint32_t c = 0; c < manifest->clip_count; c++) {
        mk_manifest_clip *clip = &manifest->clips[c];
        if (clip->source_clip == MK_NONE && scene->clips.count > 0 &&
            !mk_find_clip(v->job, scene, clip->name, &clip->source_clip))
            return false;
        if (clip->source_clip != MK_NONE && clip->source_clip >= scene->clips.count)
            return mk_bad_input(v->job, "clip '%s' is from clip #%u of the source, which has only %u",
                                clip->name, clip->source_clip, scene->clips.count);
    }
    return true;
}

static bool plan_source(verifier *v)
{
    mk_job *job = v->job;
    mk_bake_options options = {.size = sizeof options,
                               .no_normals = !mk_manifest_has(v->manifest, MK_BAKED_NORMAL),
                               .tangents = mk_manifest_has(v->manifest, MK_BAKED_TANGENT)};
    if (v->manifest->slots == 0 && mk_manifest_mode(v->manifest) == MK_MODE_REMESH)
        options.mode = MK_MODE_REMESH;
    mk_load_request load;
    if (!mk_read_option_record(job, v->pool, v->manifest->source_options, v->bake->folder, &load, &options,
                               &v->outdated))
        return false;
    // Its vertices are still the source's. Its tangents and smoothed normals came from the triangles it kept.
    if (v->outdated.simplifier) {
        options.simplify = 0;
        options.tangents = false;
        options.no_normals |= options.smooth_normals;
    }
    mk_scene *loaded = mk_load_models(job, load.models, load.model_count, &load.options);
    const mk_bake_settings *settings = loaded ? mk_settle_bake(job, v->pool, loaded, &options) : NULL;
    v->scene = settings ? mk_copy_source(job, loaded) : NULL;
    mk_scene_destroy(loaded);
    if (!v->scene || !mk_prepare_scene(job, v->pool, v->scene, &settings->options, &v->outfits) ||
        !find_source_clips(v))
        return false;
    v->plan = mk_plan_again(job, v->pool, settings, v->scene, v->manifest);
    return v->plan != NULL;
}

static bool gather_vertices(verifier *v, const mk_baked_vertices *mesh)
{
    if (!MK_RESERVE(v->job, v->pool, &v->vertices, mesh->count))
        return false;
    for (uint32_t i = 0; i < mesh->count; i++)
        if (mesh->slots[i] < v->manifest->slots)
            v->vertices.items[v->vertices.count++] =
                (baked_vertex){mesh->slots[i], mesh->positions[i], mesh->normals[i],
                               mesh->tangents ? mesh->tangents[i] : (mk_vec4){0}};
    return true;
}

// A negative count of triangles is unknown.
static bool gather_mesh(verifier *v, const char *file, double triangles)
{
    const mk_baked_vertices *vertices;
    mk_scene *scene = mk_load_baked_mesh(v->job, v->bake, file, &vertices);
    if (!scene)
        return false;
    double found = mk_count_triangles(scene, NULL);
    triangles += v->plan->effects ? mk_count_effect_triangles(v->plan->effects) : 0;
    bool ok = true;
    for (uint32_t i = 0; ok && i < scene->instances.count; i++)
        ok = gather_vertices(v, &vertices[i]);
    mk_scene_destroy(scene);
    if (triangles >= 0 && found != triangles)
        v->evidence.mesh_fault =
            mk_format(v->job, v->pool, "%s has %.0f triangles, and should have %.0f", file, found, triangles);
    return ok && MK_PUSH(v->job, v->pool, &v->files, (mesh_file){file, v->vertices.count});
}

static bool gather_meshes(verifier *v)
{
    const mk_manifest *manifest = v->manifest;
    if (manifest->variant_count != v->plan->options->variant_count)
        return mk_bad_input(v->job, "its variants are not those that its source lists");
    const mk_manifest_variant only = {
        .mesh = manifest->mesh, .lods = manifest->lods, .lod_count = manifest->lod_count};
    for (uint32_t i = 0; i < MK_MAX(manifest->variant_count, 1); i++) {
        const mk_manifest_variant *variant = manifest->variant_count ? &manifest->variants[i] : &only;
        mk_scene *shown = mk_uncovered_by(v->job, v->scene, &v->outfits, i);
        const bool *instances = mk_variant_instances(&v->outfits, i);
        bool checked =
            shown &&
            gather_mesh(v, variant->mesh, v->outdated.simplifier ? -1 : mk_count_triangles(shown, instances));
        mk_scene_destroy(shown);
        if (!checked)
            return false;
        for (uint32_t level = 0; level < variant->lod_count; level++)
            if (!gather_mesh(v, variant->lods[level].mesh, variant->lods[level].triangles))
                return false;
    }
    return true;
}

// Sets `places` to where each gathered vertex is among them.
static bool list_distinct(const verifier *v, uint32_t *places, mk_baked_vertices *distinct)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < v->vertices.count; i++)
        places[i] = places[i] == i ? count++ : places[places[i]];
    uint32_t *slots = MK_NEW(v->job, v->pool, uint32_t, count);
    mk_vec3 *positions = MK_NEW(v->job, v->pool, mk_vec3, count),
            *normals = MK_NEW(v->job, v->pool, mk_vec3, count);
    mk_vec4 *tangents = MK_NEW(v->job, v->pool, mk_vec4, count);
    if (!slots || !positions || !normals || !tangents)
        return false;
    for (uint32_t i = 0; i < v->vertices.count; i++) {
        const baked_vertex *vertex = &v->vertices.items[i];
        slots[places[i]] = vertex->slot;
        positions[places[i]] = vertex->position;
        normals[places[i]] = vertex->normal;
        tangents[places[i]] = vertex->tangent;
    }
    *distinct = (mk_baked_vertices){count, slots, positions, normals, tangents};
    return true;
}

static bool has_outdated_clips(const verifier *v)
{
    for (uint32_t c = 0; v->outdated.retargeter && c < v->manifest->clip_count; c++)
        if (mk_clip_file(v->scene, v->manifest->clips[c].source_clip))
            return true;
    return false;
}

static bool check_bounds_only(verifier *v, const mk_baked_vertices *mesh)
{
    v->evidence.poses_unchecked = true;
    mk_warn(
        v->job, "poses-unchecked",
        "an earlier meshkiln retargeted its clips, and this one fits them otherwise, so only its sources, "
        "files and bounds are checked; bake it again for today's fit and a whole check");
    return mk_compare_bounds(v->job, &v->bake->pager, mesh, v->evidence.clips);
}

static bool compare_vertices(verifier *v)
{
    mk_job *job = v->job;
    mk_baked_vertices distinct;
    uint32_t *places =
        mk_first_equal(job, v->pool, v->vertices.items, v->vertices.count, sizeof(baked_vertex));
    bool *unmatched = MK_NEW(job, v->pool, bool, v->vertices.count);
    if (!places || !unmatched || !list_distinct(v, places, &distinct))
        return false;
    v->evidence.meshes = v->files.count;
    if (distinct.count == 0 || v->plan->slots.count == 0)
        return true;
    if (has_outdated_clips(v))
        return check_bounds_only(v, &distinct);
    if (!mk_compare_mesh(job, &v->bake->pager, &distinct, v->plan, v->evidence.clips, unmatched))
        return false;
    for (uint32_t file = 0, vertex = 0; !v->evidence.mesh_fault && file < v->files.count; file++) {
        uint32_t strays = 0;
        for (; vertex < v->files.items[file].end; vertex++)
            strays += unmatched[places[vertex]];
        if (strays > 0)
            v->evidence.mesh_fault =
                mk_format(job, v->pool, "%u vertices of %s are not on the source's first frame", strays,
                          v->files.items[file].name);
    }
    return !mk_job_failed(job);
}

static mk_verdict *verify(mk_job *job, mk_open_bake *bake)
{
    mk_pool pool = mk_pool_make(job);
    verifier v = {.job = job,
                  .pool = &pool,
                  .bake = bake,
                  .manifest = &bake->baked.manifest,
                  .evidence = {.clips = MK_NEW(job, &pool, mk_comparison, bake->baked.manifest.clip_count)}};
    bool ok = v.evidence.clips && check_sources(&v) && plan_source(&v) && gather_meshes(&v) &&
              compare_vertices(&v) &&
              mk_compare_effects(job, &bake->baked, v.plan, v.evidence.clips, &v.evidence.mesh_fault);
    mk_verdict *verdict = ok ? mk_judge_bake(job, &bake->baked, v.scene, &v.evidence) : NULL;
    mk_scene_destroy(v.scene);
    mk_pool_free(&pool);
    return verdict;
}

mk_status mk_verify(const mk_context *context, const char *manifest_path, mk_verdict **verdict,
                    mk_error *error)
{
    mk_job job;
    if (verdict)
        *verdict = NULL;
    if (mk_job_begin(&job, context) && MK_GIVEN(&job, manifest_path) && MK_GIVEN(&job, verdict)) {
        mk_job_enter_file(&job, manifest_path);
        mk_open_bake *bake = mk_open_bake_file(&job, manifest_path);
        if (bake) {
            *verdict = verify(&job, bake);
            mk_shared_release(&bake->shared);
        }
    }
    return mk_job_end(&job, error);
}
