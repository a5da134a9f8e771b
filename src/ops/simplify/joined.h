// All of a scene's triangles as one mesh, over points: corners that are alike but for their normals.
#ifndef MK_OPS_SIMPLIFY_JOINED_H
#define MK_OPS_SIMPLIFY_JOINED_H

#include "scene/scene.h"

typedef struct mk_joined_point {
    uint32_t instance, submesh;
    uint32_t first_corner;
} mk_joined_point;

typedef struct mk_joined {
    const mk_scene *scene;
    uint32_t corner_count;
    uint32_t *vertices;    // of each corner, in its mesh
    uint32_t *points;      // of each corner
    uint32_t *next_corner; // of the same point, or MK_NONE
    // Points are in the order of the instances, and instance i has those from first_points[i].
    MK_ARRAY(mk_joined_point) about;
    uint32_t *first_points;
    MK_ARRAY(mk_vec3) positions; // of each point, and then of the pins
} mk_joined;

bool mk_join_corners(mk_job *job, mk_pool *pool, const mk_scene *scene, mk_joined *joined);
// Gives the points the positions that they are to be judged in.
bool mk_pose_joined(mk_job *job, mk_pool *pool, mk_joined *joined);
// Adds the positions that keep each loose piece from shrinking away.
bool mk_pin_pieces(mk_job *job, mk_pool *pool, mk_joined *joined);

#endif
