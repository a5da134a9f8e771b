#include "format/abc/xform.h"

#include "math/affine.h"

// The high half of an operation's byte. The low half says what an authoring program calls it.
typedef enum operation {
    SCALE,
    TRANSLATE,
    AXIS_AND_ANGLE,
    MATRIX,
    ROTATE_X,
    ROTATE_Y,
    ROTATE_Z,
    OPERATIONS
} operation;

static const uint8_t VALUE_COUNTS[OPERATIONS] = {3, 3, 4, 16, 1, 1, 1};

static mk_affine turn(mk_vec3 axis, float degrees)
{
    mk_transform transform = mk_transform_identity();
    if (!mk_equal(axis, mk_v3(0, 0, 0)))
        transform.rotation =
            mk_quat_from_axis_angle(mk_normalise(axis), fmodf(degrees, 360) * MK_RADIANS_PER_DEGREE);
    return mk_affine_from_transform(&transform);
}

static mk_affine matrix_of(operation kind, const float *v)
{
    switch (kind) {
    case SCALE:
        return mk_affine_scaling(mk_v3(v[0], v[1], v[2]));
    case TRANSLATE:
        return (mk_affine){{1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {v[0], v[1], v[2]}};
    case AXIS_AND_ANGLE:
        return turn(mk_v3(v[0], v[1], v[2]), v[3]);
    case MATRIX:
        return (mk_affine){
            {v[0], v[1], v[2]}, {v[4], v[5], v[6]}, {v[8], v[9], v[10]}, {v[12], v[13], v[14]}};
    default:
        return turn(mk_v3(kind == ROTATE_X, kind == ROTATE_Y, kind == ROTATE_Z), v[0]);
    }
}

// The last operation acts first.
static bool read_stack(const mk_fetch *fetch, const uint32_t *operations, uint32_t operation_count,
                       const mk_abc_property *property, mk_transform *transform)
{
    uint32_t count, used = 0;
    const float *values = mk_fetch_floats(fetch, property, &count);
    if (!values)
        return false;
    mk_affine whole = MK_AFFINE_IDENTITY;
    for (uint32_t i = 0; count > 0 && i < operation_count; i++) {
        uint32_t kind = operations[i] >> 4;
        if (kind >= OPERATIONS || VALUE_COUNTS[kind] > count - used)
            return mk_fetch_fault(fetch, "operation %u of its transform is unknown, or lacks values", i);
        mk_affine next = matrix_of((operation)kind, values + used);
        whole = mk_affine_mul(&whole, &next);
        used += VALUE_COUNTS[kind];
    }
    mk_free(fetch->pool, values);
    *transform = mk_affine_to_transform(&whole);
    return (mk_affine_is_finite(&whole) && mk_transform_is_finite(transform)) ||
           mk_fetch_fault(fetch, "its transform is not a number");
}

static bool read_inherits(const mk_fetch *fetch, const mk_abc_property *property, bool *inherits)
{
    uint32_t count;
    const uint32_t *flags = mk_fetch_indices(fetch, property, &count);
    *inherits = !flags || count == 0 || flags[0];
    mk_free(fetch->pool, flags);
    return flags != NULL;
}

bool mk_abc_read_xform(const mk_fetch *fetch, const mk_abc_object *object, mk_abc_xform *xform)
{
    const mk_abc_property *schema = mk_abc_child(&object->properties, ".xform");
    const mk_abc_property *values = mk_abc_child(schema, ".vals"),
                          *inheriting = mk_abc_child(schema, ".inherits");
    uint32_t operation_count;
    const uint32_t *operations = mk_fetch_indices(fetch, mk_abc_child(schema, ".ops"), &operation_count);
    mk_times times = {0};
    bool inherits;
    if (!operations || !read_inherits(fetch, inheriting, &inherits) || !mk_add_times(fetch, values, &times) ||
        !mk_settle_times(fetch, &times))
        return false;
    *xform = (mk_abc_xform){
        .keys = {times.count, times.items, MK_NEW_RAW(fetch->job, fetch->pool, mk_transform, times.count)},
        .inherits = mk_abc_changes(inheriting) ? inheriting : NULL,
        .stands_alone = !mk_abc_changes(inheriting) && !inherits};
    if (!xform->keys.transforms)
        return false;
    mk_fetch now = *fetch;
    for (uint32_t k = 0; k < times.count; k++) {
        now.time = times.items[k];
        if (!read_stack(&now, operations, operation_count, values, &xform->keys.transforms[k]))
            return false;
    }
    mk_free(fetch->pool, operations);
    mk_steady_vanished_keys(&xform->keys);
    return true;
}

// Whether each inherits is as it is at the fetch's time, and the transforms as they are at `time`.
static bool world_at(const mk_fetch *fetch, const mk_abc_xform *const *chain, uint32_t length, double time,
                     mk_transform *world)
{
    mk_affine whole = MK_AFFINE_IDENTITY;
    bool inherits = true;
    for (uint32_t i = 0; inherits && i < length; i++) {
        const mk_transform_keys *keys = &chain[i]->keys;
        mk_frame_blend at = mk_frames_around(keys->times, keys->count, time);
        mk_transform local =
            mk_transform_blend(&keys->transforms[at.first], &keys->transforms[at.second], at.share);
        mk_affine matrix = mk_affine_from_transform(&local);
        whole = mk_affine_mul(&matrix, &whole);
        inherits = !chain[i]->stands_alone;
        if (chain[i]->inherits && !read_inherits(fetch, chain[i]->inherits, &inherits))
            return false;
    }
    *world = mk_affine_to_transform(&whole);
    return mk_progress(fetch->job, "reading", 0);
}

bool mk_abc_world_keys(const mk_fetch *fetch, const mk_abc_xform *const *chain, uint32_t length,
                       mk_transform_keys *keys)
{
    mk_times times = {0};
    for (uint32_t i = 0; i < length; i++)
        if (!MK_EXTEND(fetch->job, fetch->pool, &times, chain[i]->keys.times, chain[i]->keys.count) ||
            !mk_add_times(fetch, chain[i]->inherits, &times) || !mk_settle_times(fetch, &times))
            return false;
    *keys = (mk_transform_keys){0, MK_NEW_RAW(fetch->job, fetch->pool, double, 2 * (size_t)times.count),
                                MK_NEW_RAW(fetch->job, fetch->pool, mk_transform, 2 * (size_t)times.count)};
    if (!keys->times || !keys->transforms)
        return false;
    mk_fetch before = *fetch, now = *fetch;
    for (uint32_t k = 0; k < times.count; k++) {
        before.time = times.items[k > 0 ? k - 1 : 0];
        now.time = times.items[k];
        mk_transform sides[2];
        if (!world_at(&before, chain, length, now.time, &sides[0]) ||
            !world_at(&now, chain, length, now.time, &sides[1]))
            return false;
        mk_affine from = mk_affine_from_transform(&sides[0]), to = mk_affine_from_transform(&sides[1]);
        for (int side = mk_affine_near(&from, &to, 0) ? 1 : 0; side < 2; side++) {
            keys->times[keys->count] = now.time;
            keys->transforms[keys->count++] = sides[side];
        }
    }
    return true;
}
