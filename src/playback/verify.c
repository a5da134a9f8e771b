// Checks a written bake against its sources, by the reference decoder.
#include "bake/compare.h"
#include "bake/tracks.h"
#include "base/deflate.h"
#include "base/path.h"
#include "base/text.h"
#include "load/bake_source.h"
#include "pipeline/crowd.h"
#include "playback/bake_model.h"

#include <meshkiln/decode.h>

#include <string.h>

// Shares of how far the clip reaches from the origin.
static const double FLOAT_NOISE = 2e-6, TRACK_TOLERANCE = 1e-4, BOUNDS_TOLERANCE = 2e-3;
// What 8 bits a channel can do to a direction, and some more.
static const double DIRECTION_DEGREES = 1;

typedef struct full_verdict {
    mk_verdict shown;
    mk_pool pool;
    mk_clip_verdict *clips;
    uint32_t clip_count;
} full_verdict;

typedef struct verifier {
    mk_job *job;
    mk_pool *pool;
    mk_open_bake *bake;
    const mk_manifest *manifest;
    mk_bake_plan source;
    mk_outfits outfits;
    mk_comparison *comparisons;
    const char *mesh_fault; // which fails every clip
    full_verdict *result;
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
    const mk_scene *scene = v->source.scene;
    for (uint32_t c = 0; c < manifest->clip_count; c++) {
        mk_manifest_clip *clip = &manifest->clips[c];
        if (clip->source_clip == MK_NONE && scene->clips.count > 0 &&
            !mk_find_clip(v->job, scene, clip->name, &clip->source_clip))
            return false;
        if (clip->source_clip != MK_NONE && clip->source_clip >= scene->clips.count)
            return mk_bad_input(v->job, "clip '%s' is from clip #%u of the source, which has only %u",
                                clip->name, clip->source_clip, scene->clips.count);
    }
    v->source.manifest.clips = manifest->clips;
    v->source.manifest.clip_count = manifest->clip_count;
    return true;
}

static bool load_source(verifier *v)
{
    mk_job *job = v->job;
    mk_bake_options options = {.size = sizeof options,
                               .no_normals = !mk_baked_has(&v->bake->baked, MK_BAKED_NORMAL)};
    mk_scene *scene =
        mk_load_bake_source(job, v->pool, v->manifest->source_options, v->bake->folder, &options);
    bool ok = scene && mk_plan_begin(job, v->pool, scene, &options, &v->source);
    mk_scene_destroy(scene);
    return ok && mk_prepare_crowd(job, &v->source, &v->outfits) && find_source_clips(v) &&
           mk_plan_slots(job, &v->source) && mk_plan_sampling(job, &v->source);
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
        ok = mk_compare_mesh(v->job, &v->bake->baked, &vertices[i], &v->source, v->comparisons, &strays);
    mk_scene_destroy(scene);
    if (found != triangles)
        v->mesh_fault =
            mk_format(v->job, v->pool, "%s has %.0f triangles, and should have %.0f", file, found, triangles);
    else if (strays > 0)
        v->mesh_fault =
            mk_format(v->job, v->pool, "%u vertices of %s are not on the source's first frame", strays, file);
    v->result->shown.meshes++;
    return ok && !mk_job_failed(v->job);
}

static bool check_meshes(verifier *v)
{
    const mk_manifest *manifest = v->manifest;
    if (manifest->variant_count != v->source.options.variant_count)
        return mk_bad_input(v->job, "its variants are not those that its source lists");
    const mk_manifest_variant only = {
        .mesh = manifest->mesh, .lods = manifest->lods, .lod_count = manifest->lod_count};
    for (uint32_t i = 0; i < MK_MAX(manifest->variant_count, 1); i++) {
        const mk_manifest_variant *variant = manifest->variant_count ? &manifest->variants[i] : &only;
        mk_scene *shown = mk_uncovered_by(v->job, v->source.scene, &v->outfits, i);
        const bool *instances = manifest->variant_count ? v->outfits.instances[i] : NULL;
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

// Whether the track is at the node, and turned as it is, on every frame.
static bool socket_follows(const verifier *v, mk_pose *pose, uint32_t socket, uint32_t node, uint32_t index)
{
    const mk_manifest_clip *clip = &v->manifest->clips[index];
    for (uint32_t frame = 0; frame < clip->frame_count; frame++) {
        double time = mk_frame_time(clip, frame);
        mk_pose_baked_frame(pose, clip, frame);
        mk_affine travel = mk_decode_root_motion(&v->bake->baked, index, time);
        mk_affine local = mk_decode_socket(&v->bake->baked, socket, index, time),
                  found = mk_affine_mul(&travel, &local);
        const mk_affine *wanted = &pose->worlds[node];
        mk_vec3 shear = mk_affine_to_transform(wanted).shear;
        float turned = mk_distance(found.x, wanted->x) + mk_distance(found.y, wanted->y) +
                       mk_distance(found.z, wanted->z);
        float scale = mk_length(wanted->x) + mk_length(wanted->y) + mk_length(wanted->z);
        if (!(mk_distance(found.translation, wanted->translation) <=
                  TRACK_TOLERANCE * (v->comparisons[index].reach + mk_length(wanted->translation)) &&
              turned <= 1e-3f * scale + 8 * mk_length(shear)))
            return false;
    }
    return true;
}

// What the precision, and a lossy fit of bones, may cost a bake that states no error.
static double unmeasured_allowance(const mk_manifest *manifest, double reach)
{
    mk_texture_kind main = manifest->mode == MK_MODE_BONE ? MK_BAKED_BONE : MK_BAKED_POSITION;
    return manifest->bones.misfit +
           reach * (manifest->textures[main].precision == MK_PRECISION_8BIT ? 3e-2 : 2e-3);
}

// In degrees, on frames.
static double normal_allowance(const mk_manifest *manifest, const mk_manifest_clip *clip)
{
    if (manifest->mode == MK_MODE_VERTEX)
        return DIRECTION_DEGREES;
    return clip->normal_error < 0 || mk_bones_may_vanish(&manifest->bones)
               ? INFINITY
               : clip->normal_error + DIRECTION_DEGREES;
}

static const char *find_fault(const verifier *v, mk_pool *pool, uint32_t index, double widest)
{
    const mk_manifest_clip *clip = &v->manifest->clips[index];
    const mk_comparison *seen = &v->comparisons[index];
    double budget = v->manifest->error_budget, noise = FLOAT_NOISE * widest;
    double promised = clip->max_error < 0 ? budget
                      : budget > 0        ? fmin(budget, clip->max_error)
                                          : clip->max_error;
    if (v->mesh_fault)
        return mk_name_copy(v->job, pool, v->mesh_fault);
    if (clip->max_error >= 0 || budget > 0) {
        if (!(seen->error <= promised + noise))
            return mk_format(v->job, pool, "a vertex is %.3g mm off, and the manifest promises %.3g mm",
                             1000 * seen->error, 1000 * promised);
    } else if (!(seen->frame_error <= unmeasured_allowance(v->manifest, widest))) {
        return mk_format(v->job, pool, "a vertex is %.3g mm off on a frame, more than the precision explains",
                         1000 * seen->frame_error);
    }
    if (!(seen->outside <= BOUNDS_TOLERANCE * widest))
        return mk_format(v->job, pool, "a vertex is %.3g mm outside the bounds", 1000 * seen->outside);
    if (mk_baked_has(&v->bake->baked, MK_BAKED_NORMAL) &&
        seen->normal_error > normal_allowance(v->manifest, clip))
        return mk_format(v->job, pool, "a normal is %.1f degrees off on a frame", seen->normal_error);
    return NULL;
}

static bool judge(const verifier *v)
{
    full_verdict *result = v->result;
    mk_pose pose;
    result->clips = MK_NEW(v->job, &result->pool, mk_clip_verdict, v->manifest->clip_count);
    if (!result->clips || !mk_pose_init(v->job, v->pool, &pose, v->source.scene))
        return false;
    double widest = 0;
    for (uint32_t c = 0; c < v->manifest->clip_count; c++)
        widest = fmax(widest, v->comparisons[c].reach);
    result->shown.passed = true;
    for (uint32_t c = 0; c < v->manifest->clip_count; c++) {
        const mk_manifest_clip *clip = &v->manifest->clips[c];
        const char *fault = find_fault(v, &result->pool, c, widest);
        for (uint32_t s = 0, node; !fault && s < v->manifest->socket_count; s++)
            if (mk_find_socket(v->job, v->source.scene, v->manifest->sockets[s], &node) &&
                !socket_follows(v, &pose, s, node, c))
                fault = mk_format(v->job, &result->pool, "socket '%s' does not follow its bone",
                                  v->manifest->sockets[s]);
        double normals = mk_baked_has(&v->bake->baked, MK_BAKED_NORMAL) ? v->comparisons[c].normal_error : -1;
        result->clips[result->clip_count++] =
            (mk_clip_verdict){mk_name_copy(v->job, &result->pool, clip->name),
                              clip->frame_count,
                              v->comparisons[c].error,
                              clip->max_error,
                              normals,
                              fault};
        result->shown.max_error = fmax(result->shown.max_error, v->comparisons[c].error);
        result->shown.passed = result->shown.passed && !fault;
    }
    return !mk_job_failed(v->job);
}

static mk_verdict *verify(mk_job *job, mk_open_bake *bake)
{
    mk_pool pool = mk_pool_make(job), kept = mk_pool_make(job);
    verifier v = {.job = job,
                  .pool = &pool,
                  .bake = bake,
                  .manifest = &bake->baked.manifest,
                  .comparisons = MK_NEW(job, &pool, mk_comparison, bake->baked.manifest.clip_count),
                  .result = MK_NEW(job, &kept, full_verdict, 1)};
    if (v.result)
        v.result->pool = kept;
    bool ok =
        v.result && v.comparisons && check_sources(&v) && load_source(&v) && check_meshes(&v) && judge(&v);
    mk_plan_end(&v.source);
    mk_pool_free(&pool);
    if (ok)
        return &v.result->shown;
    mk_verdict_destroy((mk_verdict *)v.result);
    return NULL;
}

mk_status mk_verify(const mk_context *context, const char *manifest_path, mk_verdict **verdict,
                    mk_error *error)
{
    mk_job job;
    if (verdict)
        *verdict = NULL;
    if (mk_job_begin(&job, context) && MK_GIVEN(&job, manifest_path) && MK_GIVEN(&job, verdict)) {
        mk_job_enter_file(&job, manifest_path);
        mk_open_bake *bake = mk_bake_open(&job, manifest_path, NULL);
        if (bake) {
            *verdict = verify(&job, bake);
            mk_shared_release(&bake->shared);
        }
    }
    return mk_job_end(&job, error);
}

const mk_clip_verdict *mk_verdict_clip(const mk_verdict *verdict, uint32_t index)
{
    const full_verdict *whole = (const full_verdict *)verdict;
    return whole && index < whole->clip_count ? &whole->clips[index] : NULL;
}

void mk_verdict_destroy(mk_verdict *verdict)
{
    if (verdict)
        mk_pool_free(&((full_verdict *)verdict)->pool);
}
