// USD blends each operation's own numbers, so a wheel needs only two samples for a whole turn. The usual
// stack with keyed Euler angles becomes a gimbal, which does the same. Any other gets a plain key at each
// sample, and more between two wherever blending those would stray.
#include "format/usd/xform.h"

#include "format/usd/motion.h"

#define TOLERANCE 2e-5f

enum {
    MOST_HALVINGS = 8
};

// The first three are numbered as a gimbal's parts are.
typedef enum kind {
    TRANSLATE,
    ROTATE,
    SCALE,
    ORIENT,
    MATRIX
} kind;

typedef struct operation {
    kind kind;
    mk_euler_order order;
    int axis; // of one that has a single number; else -1
    bool is_inverted;
    mk_usd_table table;
} operation;

typedef struct stack {
    mk_usd_reader *r;
    mk_fetch fetch;
    MK_ARRAY(operation) operations;
    MK_ARRAY(double) times;
    MK_ARRAY(mk_transform) keys;
} stack;

static bool name_operation(const char *name, operation *op)
{
    static const char *const kinds[] = {"xformOp:translate", "xformOp:rotate", "xformOp:scale",
                                        "xformOp:orient", "xformOp:transform"};
    static const char *const orders[] = {"XYZ", "XZY", "YZX", "YXZ", "ZXY", "ZYX"};
    const char *axes = NULL;
    for (op->kind = 0; op->kind <= MATRIX && !(axes = mk_usd_after(name, kinds[op->kind]));)
        op->kind++;
    size_t count = axes ? strcspn(axes, ":") : 0;
    op->axis = count == 1 && op->kind <= SCALE && *axes >= 'X' && *axes <= 'Z' ? *axes - 'X' : -1;
    for (op->order = MK_XYZ; count == 3 && op->order <= MK_ZYX && !mk_usd_after(axes, orders[op->order]);)
        op->order++;
    return axes && (op->axis >= 0 || (op->kind == ROTATE ? count == 3 && op->order <= MK_ZYX : count == 0));
}

static bool add_operation(stack *s, const mk_usd_prim *prim, const char *name)
{
    static const float identities[][16] = {[SCALE] = {1, 1, 1},
                                           [ORIENT] = {0, 0, 0, 1},
                                           [MATRIX] = {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1}};
    const char *inverted = mk_usd_after(name, "!invert!");
    operation op = {.is_inverted = inverted != NULL};
    name = inverted ? inverted : name;
    if (!name_operation(name, &op)) {
        mk_warn(s->r->job, "content-unknown",
                "the transform operation '%s' of '%s' is unknown, and is left out", name, prim->path);
        return true;
    }
    uint32_t width = op.axis >= 0 ? 1 : op.kind == MATRIX ? 16 : op.kind == ORIENT ? 4 : 3;
    return mk_usd_tabulate(s->r->stage, &s->fetch, mk_usd_find(s->r->stage, prim, name), identities[op.kind],
                           width, &op.table) &&
           MK_PUSH(s->r->job, s->fetch.pool, &s->operations, op);
}

static mk_vec3 vector_at(const operation *op, mk_frame_blend at)
{
    float rest = op->kind == SCALE, v[3] = {rest, rest, rest};
    for (size_t i = 0, width = op->table.width; i < width; i++) {
        float from = op->table.values[at.first * width + i], to = op->table.values[at.second * width + i];
        v[op->axis >= 0 ? (size_t)op->axis : i] = from + (to - from) * at.share;
    }
    return mk_v3(v[0], v[1], v[2]);
}

// Matrices are blended by their parts, so that a piece turns and does not shrink.
static mk_affine matrix_at(const operation *op, double time)
{
    mk_frame_blend at = mk_frames_around(op->table.times, op->table.count, time);
    const float *from = op->table.values + (size_t)at.first * op->table.width,
                *to = op->table.values + (size_t)at.second * op->table.width;
    mk_transform t = mk_transform_identity();
    if (op->kind == MATRIX) {
        mk_affine a = mk_usd_matrix(from), b = mk_usd_matrix(to);
        if (at.share == 0)
            return a;
        mk_transform first = mk_affine_to_transform(&a), second = mk_affine_to_transform(&b);
        t = mk_transform_blend(&first, &second, at.share);
    } else if (op->kind == ORIENT) {
        t.rotation = mk_quat_slerp(mk_quat_normalise(*(const mk_quat *)from),
                                   mk_quat_normalise(*(const mk_quat *)to), at.share);
    } else if (op->kind == ROTATE) {
        t.rotation = mk_quat_from_euler(vector_at(op, at), op->order);
    } else {
        *(op->kind == SCALE ? &t.scale : &t.translation) = vector_at(op, at);
    }
    return mk_affine_from_transform(&t);
}

// `reach` is the longest translation on the way, which the result's rounding is in proportion to.
static mk_affine product_at(const stack *s, double time, float *reach)
{
    mk_affine whole = MK_AFFINE_IDENTITY;
    *reach = 0;
    for (uint32_t i = 0; i < s->operations.count; i++) {
        mk_affine given = matrix_at(&s->operations.items[i], time), next = given;
        if (s->operations.items[i].is_inverted)
            (void)mk_affine_invert(&given, &next);
        whole = mk_affine_mul(&whole, &next);
        *reach = fmaxf(*reach, mk_length(whole.translation));
    }
    return whole;
}

static bool key_at(stack *s, double time, mk_transform *key)
{
    float reach;
    mk_affine whole = product_at(s, time, &reach);
    *key = mk_affine_to_transform(&whole);
    s->fetch.time = time;
    return mk_usd_reader_spend(s->r, sizeof *key * (1.0 + s->operations.count)) &&
           ((mk_affine_is_finite(&whole) && mk_transform_is_finite(key)) ||
            mk_fetch_fault(&s->fetch, "its transform is not a number"));
}

static bool strays(const stack *s, double time, const mk_transform *key, float share)
{
    float reach;
    double before = s->times.items[s->times.count - 1];
    mk_transform blend = mk_transform_blend(&s->keys.items[s->keys.count - 1], key, share);
    mk_affine ours = mk_affine_from_transform(&blend),
              truth = product_at(s, before + (time - before) * share, &reach);
    if (mk_distance(ours.translation, truth.translation) > TOLERANCE * reach)
        return true;
    ours.translation = truth.translation;
    return !mk_affine_near(
        &ours, &truth, TOLERANCE * fmaxf(mk_length(truth.x), fmaxf(mk_length(truth.y), mk_length(truth.z))));
}

// Whole turns can agree at the middle, so an odd place is tried too.
static bool add_key(stack *s, double time, uint32_t halvings)
{
    mk_transform key;
    if (!key_at(s, time, &key))
        return false;
    if (halvings > 0 && s->keys.count > 0 && (strays(s, time, &key, 0.5f) || strays(s, time, &key, 0.283f)))
        return add_key(s, (s->times.items[s->times.count - 1] + time) / 2, halvings - 1) &&
               add_key(s, time, halvings - 1);
    return MK_PUSH(s->r->job, s->fetch.pool, &s->times, time) &&
           MK_PUSH(s->r->job, s->fetch.pool, &s->keys, key);
}

static bool make_keys(stack *s, mk_usd_motion *motion)
{
    mk_times times = {0};
    uint32_t halvings = 0;
    for (uint32_t i = 0; i < s->operations.count; i++) {
        const operation *op = &s->operations.items[i];
        if (op->table.count > 1 &&
            !MK_EXTEND(s->r->job, s->fetch.pool, &times, op->table.times, op->table.count))
            return false;
        halvings = op->table.count > 1 && op->kind != MATRIX ? MOST_HALVINGS : halvings;
    }
    bool keyed = mk_settle_times(&s->fetch, &times);
    for (uint32_t k = 0; keyed && k < times.count; k++)
        keyed = add_key(s, times.items[k], halvings);
    return keyed &&
           mk_usd_key_motion(s->r, (mk_transform_keys){s->keys.count, s->times.items, s->keys.items}, motion);
}

static bool fits_a_gimbal(const stack *s)
{
    bool turns = false;
    for (uint32_t i = 0; i < s->operations.count; i++) {
        const operation *op = &s->operations.items[i];
        if (op->kind > SCALE || op->axis >= 0 || op->is_inverted || (i > 0 && op->kind <= op[-1].kind))
            return false;
        turns |= op->kind == ROTATE && op->table.count > 1;
    }
    return turns;
}

static bool make_gimbal(stack *s, mk_usd_motion *motion)
{
    mk_gimbal *gimbal = MK_NEW(s->r->job, &s->r->pool, mk_gimbal, 1);
    if (!gimbal)
        return false;
    gimbal->parts[MK_GIMBAL_SCALE] = mk_v3(1, 1, 1);
    for (uint32_t i = 0; i < s->operations.count; i++) {
        const operation *op = &s->operations.items[i];
        gimbal->order = op->kind == ROTATE ? op->order : gimbal->order;
        gimbal->parts[op->kind] = vector_at(op, mk_frames_around(op->table.times, op->table.count, 0));
        if (op->table.count > 1 && !mk_usd_make_curve(s->r, &op->table, 0, 3, &motion->curves[op->kind]))
            return false;
    }
    motion->gimbal = gimbal;
    motion->rest = mk_gimbal_reduce(gimbal);
    return true;
}

bool mk_usd_read_motion(mk_usd_reader *r, const mk_usd_prim *prim, mk_usd_motion *motion)
{
    mk_pool pool = mk_pool_make(r->job);
    stack s = {.r = r, .fetch = mk_usd_fetch(r->stage, &pool, prim)};
    const mk_usd_value *order = mk_usd_get(r->stage, prim, "xformOpOrder").value;
    *motion = (mk_usd_motion){0};
    bool read = true;
    for (uint32_t i = 0; read && i < mk_usd_list_count(order); i++) {
        const char *name = mk_usd_text(&order->items[i]);
        if (mk_usd_same(name, "!resetXformStack!")) {
            motion->resets = true;
            s.operations.count = 0;
        } else {
            read = add_operation(&s, prim, name);
        }
    }
    read = read && (fits_a_gimbal(&s) ? make_gimbal : make_keys)(&s, motion);
    mk_pool_free(&pool);
    return read;
}
