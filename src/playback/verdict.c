#include "playback/verdict.h"

#include "bake/kinds/kind.h"
#include "bake/tracks.h"
#include "base/text.h"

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

typedef struct judge {
    mk_job *job;
    mk_pool *scratch;
    const mk_baked *baked;
    const mk_manifest *manifest;
    const mk_scene *source;
    const mk_bake_evidence *evidence;
    full_verdict *result;
} judge;

// Whether the track is at the node, and turned as it is, on every frame.
static bool socket_follows(const judge *v, mk_pose *pose, uint32_t socket, uint32_t node, uint32_t index)
{
    const mk_manifest_clip *clip = &v->manifest->clips[index];
    for (uint32_t frame = 0; frame < clip->frame_count; frame++) {
        double time = mk_frame_time(clip, frame);
        mk_pose_baked_frame(pose, clip, frame);
        mk_affine travel = mk_decode_root_motion(v->baked, index, time);
        mk_affine local = mk_decode_socket(v->baked, socket, index, time),
                  found = mk_affine_mul(&travel, &local);
        const mk_affine *wanted = &pose->worlds[node];
        mk_vec3 shear = mk_affine_to_transform(wanted).shear;
        float turned = mk_distance(found.x, wanted->x) + mk_distance(found.y, wanted->y) +
                       mk_distance(found.z, wanted->z);
        float scale = mk_length(wanted->x) + mk_length(wanted->y) + mk_length(wanted->z);
        if (!(mk_distance(found.translation, wanted->translation) <=
                  TRACK_TOLERANCE * (v->evidence->clips[index].reach + mk_length(wanted->translation)) &&
              turned <= 1e-3f * scale + 8 * mk_length(shear)))
            return false;
    }
    return true;
}

// What the precision, and a lossy fit of bones, may cost a bake that states no error.
static double unmeasured_allowance(const mk_manifest *manifest, double reach)
{
    mk_texture_kind main = manifest->kind->main_texture;
    return manifest->bones.misfit +
           reach * (manifest->textures[main].precision == MK_PRECISION_8BIT ? 3e-2 : 2e-3);
}

// In degrees, on frames.
static double normal_allowance(const mk_manifest *manifest, const mk_manifest_clip *clip)
{
    const mk_bake_kind *kind = manifest->kind;
    return (kind->normal_allowance ? kind->normal_allowance(manifest, clip) : 0) + DIRECTION_DEGREES;
}

static const char *find_fault(const judge *v, mk_pool *pool, uint32_t index, double widest)
{
    const mk_manifest_clip *clip = &v->manifest->clips[index];
    const mk_comparison *seen = &v->evidence->clips[index];
    double budget = v->manifest->error_budget, noise = FLOAT_NOISE * widest;
    double promised = clip->max_error < 0 ? budget
                      : budget > 0        ? fmin(budget, clip->max_error)
                                          : clip->max_error;
    if (v->evidence->mesh_fault)
        return mk_name_copy(v->job, pool, v->evidence->mesh_fault);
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
    if (mk_manifest_has(v->manifest, MK_BAKED_NORMAL) &&
        seen->normal_error > normal_allowance(v->manifest, clip))
        return mk_format(v->job, pool, "a normal is %.1f degrees off on a frame", seen->normal_error);
    // An uneven scale can widen a tangent's rounding where it narrows a normal's.
    if (seen->tangent_error > normal_allowance(v->manifest, clip) + 2 * DIRECTION_DEGREES)
        return mk_format(v->job, pool, "a tangent is %.1f degrees off on a frame", seen->tangent_error);
    return NULL;
}

static bool judge_clips(const judge *v)
{
    full_verdict *result = v->result;
    mk_pose pose;
    result->clips = MK_NEW(v->job, &result->pool, mk_clip_verdict, v->manifest->clip_count);
    if (!result->clips || !mk_pose_init(v->job, v->scratch, &pose, v->source))
        return false;
    double widest = 0;
    for (uint32_t c = 0; c < v->manifest->clip_count; c++)
        widest = fmax(widest, v->evidence->clips[c].reach);
    bool posed = !v->evidence->poses_unchecked;
    result->shown.passed = true;
    for (uint32_t c = 0; c < v->manifest->clip_count; c++) {
        const mk_manifest_clip *clip = &v->manifest->clips[c];
        const char *fault = find_fault(v, &result->pool, c, widest);
        for (uint32_t s = 0, node; !fault && posed && s < v->manifest->socket_count; s++)
            if (mk_find_socket(v->job, v->source, v->manifest->sockets[s], &node) &&
                !socket_follows(v, &pose, s, node, c))
                fault = mk_format(v->job, &result->pool, "socket '%s' does not follow its bone",
                                  v->manifest->sockets[s]);
        double normals =
            posed && mk_manifest_has(v->manifest, MK_BAKED_NORMAL) ? v->evidence->clips[c].normal_error : -1;
        result->clips[result->clip_count++] =
            (mk_clip_verdict){mk_name_copy(v->job, &result->pool, clip->name),
                              clip->frame_count,
                              v->evidence->clips[c].error,
                              clip->max_error,
                              normals,
                              fault};
        result->shown.max_error = fmax(result->shown.max_error, v->evidence->clips[c].error);
        result->shown.passed = result->shown.passed && !fault;
    }
    return !mk_job_failed(v->job);
}

mk_verdict *mk_judge_bake(mk_job *job, const mk_baked *baked, const mk_scene *source,
                          const mk_bake_evidence *evidence)
{
    mk_pool scratch = mk_pool_make(job), kept = mk_pool_make(job);
    full_verdict *result = MK_NEW(job, &kept, full_verdict, 1);
    if (!result)
        return NULL;
    result->pool = kept;
    result->shown.meshes = evidence->meshes;
    result->shown.poses_unchecked = evidence->poses_unchecked;
    bool ok = judge_clips(&(judge){job, &scratch, baked, &baked->manifest, source, evidence, result});
    mk_pool_free(&scratch);
    if (ok)
        return &result->shown;
    mk_verdict_destroy(&result->shown);
    return NULL;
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
