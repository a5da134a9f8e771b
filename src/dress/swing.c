// Raising the whole body would lift its feet, so the limb turns instead, as a whole and by the least angle.
// It rises on the side that it leans to, and an arm that hangs goes out from the body. That would dig in a
// sword that points across the body, so there are other ways, of which a clip keeps to the cheapest.
#include "dress/swing.h"

#include "dress/leg.h"

enum {
    HEAD = 2
};

static const mk_region limb_regions[] = {MK_REGION_LEFT_ARM, MK_REGION_RIGHT_ARM, MK_REGION_HEAD};
static const float most_degrees[] = {60, 60, 45};
static const float way_degrees[MK_SWING_WAYS] = {0, 45, -45, 90, -90};
static const float swing_speed = 1.5f; // radians a second
static const float near_pivot = 0.4f;  // of the limb's reach: no turn would raise what is nearer

typedef struct limb_shape {
    uint32_t count;  // of the swinger's places, which are from the pivot
    mk_vec3 outward; // level
    float steepness; // 1 when it points straight down
    float reach;
} limb_shape;

bool mk_swinger_init(mk_job *job, mk_pool *pool, mk_swinger *swinger, const mk_ground *ground, uint32_t keys)
{
    const mk_pairs *pairs = ground->pairs;
    mk_body body = mk_body_of(&pairs->target);
    uint32_t neck = mk_find_part(&pairs->target, MK_PART_NECK, MK_SIDE_CENTRE);
    if (neck == MK_NONE || pairs->from[neck] == MK_NONE)
        neck = mk_find_part(&pairs->target, MK_PART_HEAD, MK_SIDE_CENTRE);
    const uint32_t pivots[] = {body.arms[0].upper, body.arms[1].upper, neck};
    *swinger = (mk_swinger){ground, .places = MK_NEW_RAW(job, pool, mk_vec3, ground->outline.vertices.count)};
    for (int i = 0; i < MK_SWINGING_LIMBS; i++) {
        uint32_t source = pivots[i] == MK_NONE ? MK_NONE : pairs->from[pivots[i]];
        swinger->limbs[i].pivot = source != MK_NONE && mk_is_bone_pair(pairs, source) ? pivots[i] : MK_NONE;
        for (int way = 0; way < MK_SWING_WAYS; way++)
            swinger->limbs[i].angles[way] = MK_NEW(job, pool, float, keys);
    }
    return !mk_job_failed(job);
}

static limb_shape measure(const mk_swinger *s, int limb, const mk_affine *worlds)
{
    mk_vec3 up = s->ground->rest->up, middle = {0, 0, 0}, none = middle;
    limb_shape shape = {.count =
                            mk_outline_places(&s->ground->outline, limb_regions[limb], worlds, s->places)};
    for (uint32_t k = 0; k < shape.count; k++) {
        s->places[k] = mk_sub(s->places[k], worlds[s->limbs[limb].pivot].translation);
        middle = mk_add(middle, s->places[k]);
        shape.reach = fmaxf(shape.reach, mk_length(s->places[k]));
    }
    middle = mk_normalise_or(middle, none);
    shape.steepness = fmaxf(-mk_dot(middle, up), 0);
    if (limb != HEAD && s->limbs[1 - limb].pivot != MK_NONE) {
        mk_vec3 aside =
            mk_normalise_or(mk_span(worlds, s->limbs[1 - limb].pivot, s->limbs[limb].pivot), none);
        middle = mk_add_scaled(middle, aside, 3 * shape.steepness);
    }
    shape.outward = mk_normalise_or(mk_across(middle, up), none);
    return shape;
}

static mk_vec3 direction_of(const mk_swinger *s, const limb_shape *shape, int way)
{
    float angle = way_degrees[way] * (float)MK_RADIANS_PER_DEGREE;
    return mk_rotate(mk_quat_from_axis_angle(s->ground->rest->up, angle), shape->outward);
}

typedef struct trial {
    float lowest; // of the places, at the angle that was tried
    float angle;  // at which those that were too low there are high enough
} trial;

static trial try_angle(const mk_swinger *s, const limb_shape *shape, int way, float height, float angle)
{
    mk_vec3 direction = direction_of(s, shape, way);
    float cosine = mk_cosf(angle), sine = mk_sinf(angle);
    trial result = {FLT_MAX, angle};
    for (uint32_t k = 0; k < shape->count; k++) {
        float x = mk_dot(s->places[k], direction), y = mk_dot(s->places[k], s->ground->rest->up);
        float squared = x * x + y * y, turned = y * cosine + x * sine;
        result.lowest = fminf(result.lowest, turned);
        if (turned < height && sqrtf(squared) > near_pivot * shape->reach)
            result.angle = fmaxf(result.angle, mk_atan2f(height, sqrtf(fmaxf(squared - height * height, 0))) -
                                                   mk_atan2f(y, x));
    }
    return result;
}

static void note_limb(mk_swinger *swinger, int limb, uint32_t key, const mk_pose *source,
                      const mk_pose *target)
{
    const mk_ground *g = swinger->ground;
    uint32_t pivot = swinger->limbs[limb].pivot;
    if (pivot == MK_NONE ||
        !(mk_outline_height(&g->outline, limb_regions[limb], target->worlds, g->rest->up) < g->level))
        return;
    limb_shape shape = measure(swinger, limb, target->worlds);
    float height = g->level - mk_dot(target->worlds[pivot].translation, g->rest->up);
    float limit = most_degrees[limb] * (float)MK_RADIANS_PER_DEGREE;
    // A limb that the body stands on stays under it.
    float bears =
        mk_ramp(shape.steepness, 0.5f, 0.8f) * (limb == HEAD ? 1 : mk_hand_is_down(g, limb, source->worlds));
    for (int way = 0; way < MK_SWING_WAYS; way++) {
        // What is on the far side dips before it rises, and may then need more.
        trial first = try_angle(swinger, &shape, way, height, 0), last = first;
        for (int round = 0; round < 2; round++)
            last = try_angle(swinger, &shape, way, height, last.angle);
        bool helps =
            last.angle < limit || try_angle(swinger, &shape, way, height, limit).lowest > first.lowest;
        swinger->limbs[limb].angles[way][key] = helps ? (1 - bears) * fminf(last.angle, limit) : 0;
        swinger->limbs[limb].costs[way] += (1 - bears) * last.angle * last.angle;
    }
}

void mk_note_swings(mk_swinger *swinger, uint32_t key, const mk_pose *source, const mk_pose *target)
{
    for (int limb = 0; limb < MK_SWINGING_LIMBS; limb++)
        note_limb(swinger, limb, key, source, target);
}

void mk_settle_swings(mk_swinger *swinger, const mk_key_plan *keys, bool loops)
{
    for (mk_swinging_limb *limb = swinger->limbs; limb < swinger->limbs + MK_SWINGING_LIMBS; limb++) {
        // Straight out is least likely to meet the body, so another way must be clearly better.
        limb->costs[0] *= 0.7f;
        for (int way = 1; way < MK_SWING_WAYS; way++)
            if (limb->costs[way] < limb->costs[limb->way])
                limb->way = way;
        mk_spread_peaks(keys, limb->angles[limb->way], swing_speed, loops);
    }
}

static float angle_at(const mk_swinger *s, int limb, uint32_t key)
{
    return s->limbs[limb].angles[s->limbs[limb].way][key];
}

bool mk_swings_at(const mk_swinger *swinger, uint32_t key)
{
    return angle_at(swinger, 0, key) + angle_at(swinger, 1, key) + angle_at(swinger, HEAD, key) > 0;
}

void mk_swing(const mk_swinger *swinger, uint32_t key, mk_pose *target)
{
    for (int limb = 0; limb < MK_SWINGING_LIMBS; limb++) {
        if (!(angle_at(swinger, limb, key) > 0))
            continue;
        limb_shape shape = measure(swinger, limb, target->worlds);
        mk_vec3 axis =
            mk_cross(direction_of(swinger, &shape, swinger->limbs[limb].way), swinger->ground->rest->up);
        if (mk_length(axis) > 0.5f)
            mk_turn_node(target, swinger->limbs[limb].pivot,
                         mk_quat_from_axis_angle(axis, angle_at(swinger, limb, key)));
    }
}
