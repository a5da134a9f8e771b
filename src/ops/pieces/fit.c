// Weighting each point by how far it lies along a rest axis, and summing, gives a vector that turns with the
// body. Two such vectors make a frame, and the rotation is that from the frame at rest. This is exact for
// rigid motion, averages the noise of all the points, needs no iteration, and is as good for a flat body as
// for a solid. A thin body's twist is uncertain, but only by as much as moves its points by their noise.
//
// Sums are in double and start from one of the points, so distance from the origin costs nothing.
#include "ops/pieces/fit.h"

#include "base/job.h"
#include "math/wide.h"

static mk_wide between(mk_vec3 from, mk_vec3 to)
{
    return (mk_wide){(double)to.x - from.x, (double)to.y - from.y, (double)to.z - from.z};
}

// Zero stays zero.
static mk_wide unit(mk_wide a)
{
    double length = sqrt(mk_wide_dot(a, a));
    return mk_wide_add_scaled((mk_wide){0}, a, length > 0 ? 1 / length : 0);
}

typedef struct moments {
    mk_wide mean;
    double spread;
    mk_wide along, across; // unit or zero, and square to each other
} moments;

static mk_wide arm_of(const mk_rigid_shape *shape, uint32_t point)
{
    return mk_wide_add_scaled(between(shape->pivot, shape->rest[point]), mk_widen(shape->rounding), 1);
}

// With no shape, only the mean and the spread.
static moments take_moments(mk_point_set points, const mk_vec3 *now, const mk_rigid_shape *shape)
{
    mk_vec3 base = now[points.items[0]];
    mk_wide sum = {0}, along = {0}, across = {0};
    double squares = 0, share = 1.0 / points.count;
    for (uint32_t i = 0; i < points.count; i++) {
        mk_wide offset = between(base, now[points.items[i]]);
        sum = mk_wide_add_scaled(sum, offset, 1);
        squares += mk_wide_dot(offset, offset);
        if (!shape)
            continue;
        mk_wide arm = arm_of(shape, points.items[i]);
        along = mk_wide_add_scaled(along, offset, mk_wide_dot(arm, mk_widen(shape->along)));
        across = mk_wide_add_scaled(across, offset, mk_wide_dot(arm, mk_widen(shape->across)));
    }
    along = unit(along);
    return (moments){mk_wide_add_scaled(mk_widen(base), sum, share),
                     sqrt(fmax(squares - mk_wide_dot(sum, sum) * share, 0) * share), along,
                     unit(mk_wide_add_scaled(across, along, -mk_wide_dot(across, along)))};
}

double mk_point_spread(mk_point_set points, const mk_vec3 *positions)
{
    return take_moments(points, positions, NULL).spread;
}

// False if there is no second axis. Rounding can leave a false one, which lies along the first.
static bool frame_of(const moments *taken, mk_quat *frame)
{
    mk_vec3 x = mk_narrow(taken->along), y = mk_narrow(taken->across), z = mk_cross(x, y);
    bool whole = mk_dot(z, z) > 0.9999f;
    *frame = whole ? mk_quat_from_axes(x, y, z) : MK_QUAT_IDENTITY;
    return whole;
}

// The longest of the arms, less their parts along a direction that is unit or zero.
static mk_wide longest_arm(const mk_rigid_shape *shape, mk_wide direction)
{
    mk_wide longest = {0};
    for (uint32_t i = 0; i < shape->points.count; i++) {
        mk_wide arm = arm_of(shape, shape->points.items[i]);
        arm = mk_wide_add_scaled(arm, direction, -mk_wide_dot(arm, direction));
        longest = mk_wide_dot(arm, arm) > mk_wide_dot(longest, longest) ? arm : longest;
    }
    return longest;
}

mk_rigid_shape mk_describe_shape(mk_point_set points, const mk_vec3 *rest)
{
    moments plain = take_moments(points, rest, NULL);
    mk_rigid_shape shape = {
        .points = points, .rest = rest, .pivot = mk_narrow(plain.mean), .spread = plain.spread};
    shape.rounding = mk_narrow(mk_wide_add_scaled(mk_widen(shape.pivot), plain.mean, -1));
    mk_wide along = longest_arm(&shape, (mk_wide){0}), across = longest_arm(&shape, unit(along));
    shape.along = mk_narrow(unit(along));
    shape.across = mk_narrow(unit(across));
    shape.radius = (float)sqrt(mk_wide_dot(along, along));
    shape.width = (float)sqrt(mk_wide_dot(across, across));
    moments weighted = take_moments(points, rest, &shape);
    if (!frame_of(&weighted, &shape.frame) ||
        shape.width <= FLT_EPSILON * (mk_length(shape.pivot) + shape.radius))
        shape.width = 0;
    return shape;
}

static mk_quat rotation_to(const mk_rigid_shape *shape, const moments *now, mk_quat previous)
{
    mk_quat frame;
    if (shape->width > 0 && frame_of(now, &frame))
        return mk_quat_mul(frame, mk_quat_conjugate(shape->frame));
    if (mk_wide_dot(now->along, now->along) == 0)
        return previous;
    return mk_quat_mul(mk_quat_between(mk_rotate(previous, shape->along), mk_narrow(now->along)), previous);
}

mk_rigid_pose mk_fit_shape(const mk_rigid_shape *shape, const mk_vec3 *now, mk_quat previous)
{
    moments taken = take_moments(shape->points, now, shape);
    mk_quat rotation = mk_quat_normalise(rotation_to(shape, &taken, previous));
    double scale = shape->spread > 0 ? taken.spread / shape->spread : 1;
    return (mk_rigid_pose){
        mk_narrow(mk_wide_add_scaled(taken.mean, mk_widen(mk_rotate(rotation, shape->rounding)), scale)),
        mk_quat_dot(rotation, previous) < 0 ? mk_quat_scale(rotation, -1) : rotation, (float)scale};
}

float mk_pose_misfit(const mk_rigid_shape *shape, const mk_rigid_pose *pose, const mk_vec3 *now)
{
    mk_transform transform = mk_transform_of_pose(pose);
    mk_affine matrix = mk_affine_from_transform(&transform);
    float most = 0, sum = 0;
    for (uint32_t i = 0; i < shape->points.count; i++) {
        uint32_t point = shape->points.items[i];
        mk_vec3 miss = mk_sub(mk_affine_vector(&matrix, mk_sub(shape->rest[point], shape->pivot)),
                              mk_sub(now[point], pose->place));
        most = MK_MAX(most, mk_dot(miss, miss));
        sum += mk_dot(miss, miss);
    }
    return isfinite(sum) ? sqrtf(most) : INFINITY;
}
