// The turn, shift and uniform scale that take a set of points from rest to where they are now.
#ifndef MK_OPS_PIECES_FIT_H
#define MK_OPS_PIECES_FIT_H

#include "math/affine.h"

// Some of a mesh's points, by index. Never empty.
typedef struct mk_point_set {
    const uint32_t *items;
    uint32_t count;
} mk_point_set;

// What a fit needs to know of the points at rest.
typedef struct mk_rigid_shape {
    mk_point_set points;
    const mk_vec3 *rest;
    mk_vec3 pivot;         // their mean, rounded
    mk_vec3 rounding;      // the pivot less the mean
    mk_vec3 along, across; // unit, towards the furthest point, and towards the furthest from that line
    float radius, width;   // those two distances; the width is 0 if the points are in line
    double spread;
    mk_quat frame;
} mk_rigid_shape;

// A point goes to place + scale * rotation * (point - pivot).
typedef struct mk_rigid_pose {
    mk_vec3 place;
    mk_quat rotation;
    float scale;
} mk_rigid_pose;

// The root mean square of the points' distances from their mean.
double mk_point_spread(mk_point_set points, const mk_vec3 *positions);

mk_rigid_shape mk_describe_shape(mk_point_set points, const mk_vec3 *rest);
// Where the points do not settle the rotation, as when they are in line, it is the nearest to `previous`.
mk_rigid_pose mk_fit_shape(const mk_rigid_shape *shape, const mk_vec3 *now, mk_quat previous);
// The furthest that the pose leaves a point from where it is. Infinite if that is not a number.
float mk_pose_misfit(const mk_rigid_shape *shape, const mk_rigid_pose *pose, const mk_vec3 *now);

static inline mk_transform mk_transform_of_pose(const mk_rigid_pose *pose)
{
    return (mk_transform){pose->place, pose->rotation, {pose->scale, pose->scale, pose->scale}, {0, 0, 0}};
}

#endif
