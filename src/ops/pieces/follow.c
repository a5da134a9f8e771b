#include "ops/pieces/follow.h"

#include "base/hash.h"

// The tolerance is a share of the body's radius, kept between two shares of the mesh's diagonal, and some
// roundings: of the sample, the rest pose, the key, and whatever arithmetic made the cache.
static const float SHARE_OF_BODY = 1e-2f, LEAST_SHARE_OF_MESH = 5e-6f, MOST_SHARE_OF_MESH = 1e-4f,
                   ROUNDINGS = 5;
// A later sample becomes a body's reference if it is this much larger.
static const double GROWTH = 1.03;
// Normals may stray by this chord (6 degrees) on average. Exporters work them out anew from rounded points,
// so those of a sliver, or of a body that has shrunk, say little.
static const float NORMAL_CHORD = 0.1f, LEAST_SCALE_FOR_NORMALS = 0.25f;

bool mk_follower_init(mk_job *job, mk_pool *pool, const mk_mesh *mesh, const mk_cache_moment *samples,
                      uint32_t sample_count, mk_follower *follower)
{
    uint32_t count = mesh->point_count;
    *follower = (mk_follower){
        .job = job,
        .pool = pool,
        .mesh = mesh,
        .samples = samples,
        .sample_count = sample_count,
        .room = {.points = MK_NEW(job, pool, mk_vec3, count), .normals = MK_NEW(job, pool, mk_vec3, count)},
        .rest = MK_NEW(job, pool, mk_vec3, count),
        .rest_normals = MK_NEW(job, pool, mk_vec3, count),
        .bounds = mk_box_empty()};
    return !mk_job_failed(job);
}

// The normals are NULL if they are absent or not wanted.
static bool fetch(mk_follower *f, uint32_t sample, bool normals, mk_frame_buffers *now)
{
    const mk_vertex_frames *frames = f->samples[sample].frames;
    uint32_t frame = f->samples[sample].frame;
    if (frames->read)
        *now =
            (mk_frame_buffers){f->room.points, normals && frames->has_normals ? f->room.normals : NULL, NULL};
    else
        *now = (mk_frame_buffers){.points = frames->points + (size_t)frame * frames->point_count};
    return mk_progress(f->job, "finding pieces", (double)sample / f->sample_count) &&
           (!frames->read || frames->read(f->job, frames, frame, *now));
}

// From a half to 1, of either sign: no sample counts for little, and noise does not add up.
static double weight_of(uint32_t sample)
{
    uint64_t bits = mk_hash(1, &sample, sizeof sample);
    return (bits >> 63 ? -0.5 : 0.5) * (1 + (double)(bits >> 31 & UINT32_MAX) * 0x1p-32);
}

static void extend_trace(mk_trace *trace, mk_vec3 value, double weight)
{
    trace->axis[0] += weight * value.x;
    trace->axis[1] += weight * value.y;
    trace->axis[2] += weight * value.z;
}

bool mk_trace_points(mk_follower *f, mk_trace *traces, uint64_t *hashes)
{
    for (uint32_t sample = 0; sample < f->sample_count; sample++) {
        mk_frame_buffers now;
        if (!fetch(f, sample, false, &now))
            return false;
        double weight = weight_of(sample);
        for (uint32_t p = 0; p < f->mesh->point_count; p++) {
            mk_vec3 point = mk_add(now.points[p], mk_v3(0, 0, 0)); // which turns -0 into 0
            extend_trace(&traces[p], point, weight);
            hashes[p] = mk_hash(hashes[p], &point, sizeof point);
        }
    }
    return true;
}

static void rest_if_larger(mk_follower *f, mk_body *body, uint32_t sample, mk_frame_buffers now,
                           float diagonal)
{
    mk_point_set points = body->shape.points;
    double spread = mk_point_spread(points, now.points);
    double noise =
        LEAST_SHARE_OF_MESH * diagonal + ROUNDINGS * FLT_EPSILON * mk_length(now.points[points.items[0]]);
    if (sample > 0 && !(spread > GROWTH * body->shape.spread + noise))
        return;
    body->reference = sample;
    body->shape.spread = spread;
    for (uint32_t i = 0; i < points.count; i++) {
        uint32_t p = points.items[i];
        f->rest[p] = now.points[p];
        f->rest_normals[p] = now.normals ? mk_normalise_or(now.normals[p], mk_v3(0, 0, 0)) : mk_v3(0, 0, 0);
    }
}

bool mk_settle_bodies(mk_follower *f, mk_bodies bodies)
{
    for (uint32_t sample = 0; bodies.count > 0 && sample < f->sample_count; sample++) {
        mk_frame_buffers now;
        if (!fetch(f, sample, true, &now))
            return false;
        float diagonal = mk_box_diagonal(mk_box_of_points(now.points, f->mesh->point_count));
        for (uint32_t b = 0; b < bodies.count; b++)
            rest_if_larger(f, &bodies.items[b], sample, now, diagonal);
    }
    for (uint32_t b = 0; b < bodies.count; b++) {
        mk_point_set points = bodies.items[b].shape.points;
        bodies.items[b].shape = mk_describe_shape(points, f->rest);
        for (uint32_t i = 0; i < points.count; i++)
            f->bounds = mk_box_include(f->bounds, f->rest[points.items[i]]);
    }
    return true;
}

static float rounding_at(const mk_rigid_shape *shape, const mk_rigid_pose *pose)
{
    return FLT_EPSILON * (fmaxf(mk_length(pose->place), mk_length(shape->pivot)) + shape->radius);
}

static float tolerance_at(const mk_follower *f, const mk_rigid_shape *shape, const mk_rigid_pose *pose)
{
    float diagonal = mk_box_diagonal(f->bounds);
    return fminf(fmaxf(SHARE_OF_BODY * shape->radius, LEAST_SHARE_OF_MESH * diagonal),
                 MOST_SHARE_OF_MESH * diagonal) +
           ROUNDINGS * rounding_at(shape, pose);
}

// A scale that is 1 or 0 but for noise becomes so: the first spares a bake a texel for every bone.
static void snap_scale(const mk_rigid_shape *shape, float tolerance, mk_quat previous, mk_rigid_pose *pose)
{
    if (fabsf(pose->scale - 1) * shape->radius <= tolerance / 4)
        pose->scale = 1;
    else if (pose->scale * shape->radius <= tolerance / 4)
        *pose = (mk_rigid_pose){pose->place, previous, 0};
}

bool mk_place_body(const mk_follower *f, const mk_body *body, const mk_vec3 *now, float slack,
                   mk_rigid_pose *pose)
{
    *pose = mk_fit_shape(&body->shape, now, body->first.rotation);
    float tolerance = tolerance_at(f, &body->shape, pose);
    snap_scale(&body->shape, tolerance, body->first.rotation, pose);
    return mk_pose_misfit(&body->shape, pose, now) < slack * tolerance + FLT_MIN;
}

static bool normals_turn(const mk_follower *f, const mk_body *body, const mk_vec3 *normals)
{
    mk_point_set points = body->shape.points;
    if (body->shape.width == 0 || body->last.scale < LEAST_SCALE_FOR_NORMALS)
        return true;
    double strayed = 0;
    for (uint32_t i = 0; i < points.count; i++) {
        mk_vec3 turned = mk_rotate(body->last.rotation, f->rest_normals[points.items[i]]);
        if (mk_dot(turned, turned) > 0)
            strayed += mk_distance(turned, mk_normalise_or(normals[points.items[i]], turned));
    }
    return strayed <= NORMAL_CHORD * (double)points.count;
}

static void extend_slopes(mk_body *body, const mk_rigid_pose *pose, double weight)
{
    mk_transform transform = mk_transform_of_pose(pose);
    mk_affine matrix = mk_affine_from_transform(&transform);
    extend_trace(&body->slopes[0], matrix.x, weight);
    extend_trace(&body->slopes[1], matrix.y, weight);
    extend_trace(&body->slopes[2], matrix.z, weight);
}

static void record(mk_body *body, uint32_t sample, mk_rigid_pose pose)
{
    if (sample == 0)
        body->first = pose;
    body->last = pose;
    mk_quat a = body->first.rotation, b = pose.rotation;
    body->moves |= !mk_equal(body->first.place, pose.place);
    body->turns |= a.x != b.x || a.y != b.y || a.z != b.z || a.w != b.w;
    body->scales |= body->first.scale != pose.scale;
    if (body->places)
        body->places[sample] = pose.place;
    if (body->rotations)
        body->rotations[sample] = pose.rotation;
    if (body->sizes)
        body->sizes[sample] = mk_v3(pose.scale, pose.scale, pose.scale);
}

static void follow_body(const mk_follower *f, mk_body *body, uint32_t sample, double weight,
                        mk_frame_buffers now)
{
    const mk_rigid_shape *shape = &body->shape;
    mk_quat previous = sample > 0 ? body->last.rotation : MK_QUAT_IDENTITY;
    mk_rigid_pose pose = mk_fit_shape(shape, now.points, previous);
    extend_slopes(body, &pose, weight);
    float tolerance = tolerance_at(f, shape, &pose);
    snap_scale(shape, tolerance, previous, &pose);
    record(body, sample, pose);
    float error = mk_pose_misfit(shape, &pose, now.points);
    body->error = fmaxf(body->error, error);
    body->rounding = fmaxf(body->rounding, rounding_at(shape, &pose));
    body->soft =
        !(error <= tolerance && isfinite(tolerance)) || (now.normals && !normals_turn(f, body, now.normals));
}

bool mk_follow_bodies(mk_follower *f, mk_bodies bodies, bool normals)
{
    for (uint32_t sample = 0, left = bodies.count; left > 0 && sample < f->sample_count; sample++) {
        mk_frame_buffers now;
        if (!fetch(f, sample, normals, &now))
            return false;
        double weight = weight_of(sample);
        for (mk_body *body = bodies.items; body != MK_END(bodies); body++) {
            if (body->soft)
                continue;
            follow_body(f, body, sample, weight, now);
            left -= body->soft;
        }
    }
    return true;
}
