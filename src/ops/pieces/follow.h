// Passes over the samples of one mesh's caches. Each holds one sample at a time.
#ifndef MK_OPS_PIECES_FOLLOW_H
#define MK_OPS_PIECES_FOLLOW_H

#include "ops/pieces/fit.h"
#include "scene/frames.h"

typedef struct mk_cache_moment {
    const mk_vertex_frames *frames;
    uint32_t frame;
} mk_cache_moment;

// A sum over the samples, each with a weight of its own. Being linear, it is an affine function of the rest
// position over any rigid body, and almost surely another function for a body that ever moves otherwise.
typedef struct mk_trace {
    double axis[3];
} mk_trace;

// Points that may move as one.
typedef struct mk_body {
    mk_rigid_shape shape;
    uint32_t reference; // the sample that is its rest pose

    // Found by following it.
    bool soft;
    float error;    // the largest misfit
    float rounding; // of a float, at its furthest from the origin
    mk_rigid_pose first, last;
    bool moves, turns, scales;
    mk_trace slopes[3]; // of its points' traces, along each rest axis

    // Following fills in those that are not NULL, for each sample.
    mk_vec3 *places, *sizes;
    mk_quat *rotations;
} mk_body;

typedef struct mk_bodies {
    mk_body *items;
    uint32_t count;
} mk_bodies;

typedef struct mk_follower {
    mk_job *job;
    mk_pool *pool;
    const mk_mesh *mesh;
    const mk_cache_moment *samples;
    uint32_t sample_count;
    mk_frame_buffers room;
    // For each point, in its body's reference. A normal is zero where the cache gives none.
    mk_vec3 *rest, *rest_normals;
    mk_box bounds; // of the rest points
} mk_follower;

bool mk_follower_init(mk_job *job, mk_pool *pool, const mk_mesh *mesh, const mk_cache_moment *samples,
                      uint32_t sample_count, mk_follower *follower);

// Adds to each point's trace, and to a hash that is equal for points that are always in one place.
bool mk_trace_points(mk_follower *follower, mk_trace *traces, uint64_t *hashes);
// For bodies that have only their points: rests each where it is largest, as it may grow from nothing.
bool mk_settle_bodies(mk_follower *follower, mk_bodies bodies);
// Fits each to every sample, until it proves soft. With `normals`, those of the cache must turn with it too.
bool mk_follow_bodies(mk_follower *follower, mk_bodies bodies, bool normals);

// The pose that is keyed for the points at `now`, and whether it is within the tolerance times `slack`.
bool mk_place_body(const mk_follower *follower, const mk_body *body, const mk_vec3 *now, float slack,
                   mk_rigid_pose *pose);

#endif
