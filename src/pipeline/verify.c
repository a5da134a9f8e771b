// Checks a written bake against its sources: repeats the bake's first stages, and compares each mesh, played
// by the reference decoder, with the plan that they give.
#include "base/deflate.h"
#include "base/path.h"
#include "base/text.h"
#include "load/bake_file.h"
#include "load/load.h"
#include "options/record.h"
#include "pipeline/bake_scene.h"
#include "playback/verdict.h"

typedef struct verifier {
    mk_job *job;
    mk_pool *pool;
    mk_open_bake *bake;
    const mk_manifest *manifest;
    mk_scene *scene;
    mk_outfits outfits;
    const mk_bake_plan *plan;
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
                               .no_normals = !mk_manifest_has(v->manifest, MK_BAKED_NORMAL)};
    mk_load_request load;
    if (!mk_read_option_record(job, v->pool, v->manifest->source_options, v->bake->folder, &load, &options))
        return false;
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

static bool check_mesh(verifier *v, const char *file, double triangles)
{
    const mk_baked_vertices *vertices;
    mk_scene *scene = mk_load_baked_mesh(v->job, v->bake, file, &vertices);
    if (!scene)
        return false;
    uint32_t strays = 0;
    double found = mk_count_triangles(scene, NULL);
    bool ok = true;
    for (uint32_t i = 0; ok && i < scene->instances.count; i++)
        ok = mk_compare_mesh(v->job, &v->bake->baked, &vertices[i], v->plan, v->evidence.clips, &strays);
    mk_scene_destroy(scene);
    if (found != triangles)
        v->evidence.mesh_fault =
            mk_format(v->job, v->pool, "%s has %.0f triangles, and should have %.0f", file, found, triangles);
    else if (strays > 0)
        v->evidence.mesh_fault =
            mk_format(v->job, v->pool, "%u vertices of %s are not on the source's first frame", strays, file);
    v->evidence.meshes++;
    return ok && !mk_job_failed(v->job);
}

static bool check_meshes(verifier *v)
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
        bool checked = shown && check_mesh(v, variant->mesh, mk_count_triangles(shown, instances));
        mk_scene_destroy(shown);
        if (!checked)
            return false;
        for (uint32_t level = 0; level < variant->lod_count; level++)
            if (!check_mesh(v, variant->lods[level].mesh, variant->lods[level].triangles))
                return false;
    }
    return true;
}

static mk_verdict *verify(mk_job *job, mk_open_bake *bake)
{
    mk_pool pool = mk_pool_make(job);
    verifier v = {.job = job,
                  .pool = &pool,
                  .bake = bake,
                  .manifest = &bake->baked.manifest,
                  .evidence = {.clips = MK_NEW(job, &pool, mk_comparison, bake->baked.manifest.clip_count)}};
    bool ok = v.evidence.clips && check_sources(&v) && plan_source(&v) && check_meshes(&v);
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
