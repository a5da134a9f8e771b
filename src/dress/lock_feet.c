// The whole clip is known, so nothing here lags behind the motion as a game's foot lock must.
//
// 1. Contacts are found in the source, whose feet stood on a real floor.
// 2. The target's feet get offsets that undo their slip while they are planted.
// 3. Where a leg could not reach, a foot that is landing or leaving stays a little up, and the hips sink.
// 4. Two-bone IK takes each ankle to its place.
#include "dress/lock_feet.h"

#include "dress/leg.h"
#include "dress/stances.h"
#include "dress/tracks.h"

// Lengths are in legs.
static const float most_reach = 0.99f; // nearer to straight, a knee snaps
static const float most_sink = 0.05f;
static const float most_hover = 0.03f;
static const float hover_time = 0.15f; // seconds from a swing
static const float sink_speed = 0.15f; // a second
static const float loop_gap = 0.01f;   // the most that the ends of a loop differ by

enum {
    MOST_NODES = 7, // two legs and the hips
};

typedef struct locker {
    mk_job *job;
    mk_pool *pool;
    const mk_pairs *pairs;
    const mk_clip *clip;
    mk_key_plan keys;
    mk_pose pose;
    mk_leg legs[2];
    uint32_t hips; // MK_NONE if they do not carry both legs
    uint32_t source_nodes[2][MK_FOOT_POINTS];
    mk_foot_paths source, target;
    mk_vec3 *thighs[2]; // the target's
    mk_contacts contacts;
    bool loops;
    const mk_vec3 *offsets[2];
    float *hovers[2]; // how far above its place a foot may stay
    float *sinks;
} locker;

static uint32_t toe_bone(const mk_rig *rig, uint32_t foot)
{
    uint32_t toe = mk_find_part(rig, MK_PART_TOE, rig->bones[foot].side);
    return mk_is_below(rig, toe, foot) ? toe : MK_NONE;
}

// A foot with no toe bone may still have a tip.
static uint32_t toe_of(const mk_rig *rig, uint32_t foot)
{
    if (toe_bone(rig, foot) != MK_NONE)
        return toe_bone(rig, foot);
    uint32_t tip = rig->bones[foot].first_child;
    return tip != MK_NONE && rig->bones[tip].skeletal && rig->bones[tip].next_sibling == MK_NONE ? tip : foot;
}

static bool begin_paths(locker *l, mk_foot_paths *paths)
{
    *paths = (mk_foot_paths){l->keys.count, l->keys.times, .leg_length = l->legs[0].length};
    for (int side = 0; side < 2; side++)
        for (int point = 0; point < MK_FOOT_POINTS; point++)
            paths->points[side][point] = MK_NEW_RAW(l->job, l->pool, mk_vec3, l->keys.count);
    return !mk_job_failed(l->job);
}

static bool trace_source(locker *l, const mk_clip *clip, const mk_affine *to_target)
{
    const mk_rig *rig = &l->pairs->source;
    mk_pose pose;
    if (!begin_paths(l, &l->source) || !mk_pose_init(l->job, l->pool, &pose, rig->scene))
        return false;
    for (int side = 0; side < 2; side++) {
        l->source_nodes[side][MK_ANKLE] = l->pairs->from[l->legs[side].foot];
        l->source_nodes[side][MK_TOE] = toe_of(rig, l->source_nodes[side][MK_ANKLE]);
    }
    for (uint32_t k = 0; k < l->keys.count && mk_report_key(l->job, &l->keys, k); k++) {
        mk_pose_sample(&pose, clip, l->keys.moments[k]);
        for (int side = 0; side < 2; side++)
            for (int point = 0; point < MK_FOOT_POINTS; point++)
                l->source.points[side][point][k] =
                    mk_affine_point(to_target, pose.worlds[l->source_nodes[side][point]].translation);
    }
    return !mk_job_failed(l->job);
}

// In the foot's space, at the first key. A foot of one bone rolls over the place where its source's toe is.
static mk_vec3 toe_in_foot(const locker *l, int side)
{
    uint32_t foot = l->legs[side].foot, toe = toe_bone(&l->pairs->target, foot);
    mk_affine place = l->pose.worlds[foot];
    mk_vec3 *const *source = l->source.points[side];
    place.translation = toe != MK_NONE
                            ? l->pose.worlds[toe].translation
                            : mk_add(place.translation, mk_sub(source[MK_TOE][0], source[MK_ANKLE][0]));
    return mk_affine_within(&l->pose.worlds[foot], &place).translation;
}

static bool trace_target(locker *l)
{
    for (int side = 0; side < 2; side++)
        l->thighs[side] = MK_NEW_RAW(l->job, l->pool, mk_vec3, l->keys.count);
    if (!begin_paths(l, &l->target))
        return false;
    mk_pose_sample(&l->pose, l->clip, l->keys.moments[0]);
    mk_vec3 toes[] = {toe_in_foot(l, 0), toe_in_foot(l, 1)};
    for (uint32_t k = 0; k < l->keys.count && mk_report_key(l->job, &l->keys, k); k++) {
        mk_pose_sample(&l->pose, l->clip, l->keys.moments[k]);
        for (int side = 0; side < 2; side++) {
            const mk_affine *foot = &l->pose.worlds[l->legs[side].foot];
            l->target.points[side][MK_ANKLE][k] = foot->translation;
            l->target.points[side][MK_TOE][k] = mk_affine_point(foot, toes[side]);
            // Likewise, a source with no toe has the target's.
            if (l->source_nodes[side][MK_TOE] == l->source_nodes[side][MK_ANKLE])
                l->source.points[side][MK_TOE][k] =
                    mk_add(l->source.points[side][MK_ANKLE][k], mk_affine_vector(foot, toes[side]));
            l->thighs[side][k] = l->pose.worlds[l->legs[side].thigh].translation;
        }
    }
    return !mk_job_failed(l->job);
}

// Whether the legs end as they began, wherever the body has gone.
static bool legs_loop(const locker *l)
{
    uint32_t last = l->keys.count - 1;
    for (int side = 0; side < 2; side++)
        for (int point = 0; point < MK_FOOT_POINTS; point++) {
            const mk_vec3 *path = l->target.points[side][point], *thigh = l->thighs[side];
            if (mk_distance(mk_sub(path[0], thigh[0]), mk_sub(path[last], thigh[last])) >
                loop_gap * l->target.leg_length)
                return false;
        }
    return true;
}

// A leg that was straighter than is safe may stay so only while its foot has no offset, as there the least
// change of length throws the knee about.
static float safe_reach(const locker *l, int side, uint32_t k)
{
    float before = mk_distance(l->target.points[side][MK_ANKLE][k], l->thighs[side][k]);
    return fmaxf(before - mk_length(l->offsets[side][k]) / 2, most_reach * l->legs[side].length);
}

// From the hip, before that sinks.
static mk_vec3 ankle_goal(const locker *l, int side, uint32_t k)
{
    return mk_add(mk_sub(l->target.points[side][MK_ANKLE][k], l->thighs[side][k]), l->offsets[side][k]);
}

static bool is_planted(const locker *l, int side, uint32_t step)
{
    bool *const *planted = l->contacts.planted[side];
    return step < l->keys.count - 1 && (planted[MK_ANKLE][step] || planted[MK_TOE][step]);
}

// How much too low the ankle's goal is. Height is no help to a leg that lies along the ground.
static float shortfall(const locker *l, int side, uint32_t k)
{
    mk_vec3 goal = ankle_goal(l, side, k);
    float reach = safe_reach(l, side, k);
    float deepest = sqrtf(fmaxf(reach * reach - goal.x * goal.x - goal.z * goal.z, 0));
    return fmaxf(-goal.y - deepest, 0) * mk_ramp(-goal.y / reach, 0.3f, 0.6f);
}

static bool is_in_air(const locker *l, int side, uint32_t k)
{
    return !is_planted(l, side, k) && !is_planted(l, side, k - 1);
}

static bool plan_hovers(locker *l, int side)
{
    float *hovers = l->hovers[side] = MK_NEW(l->job, l->pool, float, l->keys.count);
    float most = most_hover * l->legs[side].length;
    for (uint32_t k = 0; hovers && k < l->keys.count; k++)
        hovers[k] = is_in_air(l, side, k) ? most : 0;
    if (hovers)
        mk_spread_peaks(&l->keys, hovers, most / hover_time, l->loops);
    return hovers != NULL;
}

// A foot in the air just falls short.
static float sink_needed(const locker *l, int side, uint32_t k)
{
    float sink = is_in_air(l, side, k) ? 0 : shortfall(l, side, k) - l->hovers[side][k];
    return fminf(fmaxf(sink, 0), most_sink * l->legs[side].length);
}

static bool plan_sinks(locker *l)
{
    uint32_t last = l->keys.count - 1;
    float *sinks = l->sinks = MK_NEW(l->job, l->pool, float, l->keys.count);
    if (!sinks || l->hips == MK_NONE)
        return sinks != NULL;
    for (uint32_t k = 0; k <= last; k++)
        sinks[k] = fmaxf(sink_needed(l, 0, k), sink_needed(l, 1, k));
    mk_spread_peaks(&l->keys, sinks, sink_speed * l->target.leg_length, l->loops);
    return true;
}

static void pose_locked(locker *l, uint32_t k)
{
    mk_pose_sample(&l->pose, l->clip, l->keys.moments[k]);
    if (l->sinks[k] > 0) {
        mk_vec3 down = {0, -l->sinks[k], 0};
        mk_move_node(&l->pose, l->hips, down);
        for (int side = 0; side < 2; side++)
            if (!mk_is_below(&l->pairs->target, l->legs[side].foot, l->hips))
                mk_move_node(&l->pose, l->legs[side].foot, down);
    }
    for (int side = 0; side < 2; side++) {
        float rise = fminf(fmaxf(shortfall(l, side, k), l->sinks[k]), l->sinks[k] + l->hovers[side][k]);
        mk_vec3 goal = mk_add(ankle_goal(l, side, k), mk_v3(0, rise, 0));
        mk_reach(&l->pose, &l->legs[side], mk_clamp_length(goal, safe_reach(l, side, k)));
    }
}

// The clip without the tracks of these nodes, unfinished.
static mk_clip *clip_without(const locker *l, const uint32_t *nodes, uint32_t count)
{
    uint32_t *map = MK_NEW_RAW(l->job, l->pool, uint32_t, l->pose.scene->nodes.count);
    for (uint32_t i = 0; map && i < l->pose.scene->nodes.count; i++)
        map[i] = i;
    for (uint32_t i = 0; map && i < count; i++)
        map[nodes[i]] = MK_NONE;
    return map ? mk_clip_remap(l->job, l->clip, map, NULL) : NULL;
}

static mk_clip *locked_clip(locker *l)
{
    const mk_leg *legs = l->legs;
    uint32_t nodes[MOST_NODES] = {legs[0].thigh, legs[0].shin, legs[0].foot, legs[1].thigh,
                                  legs[1].shin,  legs[1].foot, l->hips};
    uint32_t count = MOST_NODES - (l->hips == MK_NONE);
    size_t keys = l->keys.count;
    mk_transform *samples = MK_NEW_RAW(l->job, l->pool, mk_transform, keys * count);
    for (uint32_t k = 0; samples && k < keys && mk_report_key(l->job, &l->keys, k); k++) {
        pose_locked(l, k);
        for (uint32_t i = 0; i < count; i++)
            samples[i * keys + k] = l->pose.locals[nodes[i]];
    }
    mk_clip *clip = mk_job_failed(l->job) ? NULL : clip_without(l, nodes, count);
    uint32_t first_track = clip ? clip->tracks.count : 0;
    for (uint32_t i = 0; clip && i < count; i++)
        mk_add_sampled_tracks(l->job, clip, &l->keys, nodes[i], &l->pose.scene->nodes.items[nodes[i]].rest,
                              samples + i * keys);
    // The samples have the clip's layers in them already.
    if (clip && clip->layers.count > 0 &&
        MK_PUSH(l->job, &clip->shared.pool, &clip->layers, (mk_layer){.mode = MK_LAYER_REPLACE, .weight = 1}))
        for (uint32_t i = first_track; i < clip->tracks.count; i++)
            clip->tracks.items[i].layer = clip->layers.count - 1;
    return mk_clip_finished(l->job, clip);
}

// A toe that is higher than the ankle of the model at rest is not on the floor.
static float highest_toe(const locker *l)
{
    const mk_bone *foot = &l->pairs->target.bones[l->legs[0].foot];
    return fmaxf(foot->rest.translation.y, foot->frame.translation.y) + 0.03f * l->legs[0].length;
}

static bool lock(locker *l, mk_scene *scene, const mk_affine *to_target, const mk_clip *source)
{
    const mk_rig *rig = &l->pairs->target;
    if (!mk_find_legs(rig, l->legs) || l->pairs->from[l->legs[0].foot] == MK_NONE ||
        l->pairs->from[l->legs[1].foot] == MK_NONE) {
        mk_warn(
            l->job, "option-ignored",
            "--lock-feet has no effect: it needs a left and a right thigh, shin and foot on the model, and "
            "feet in the clip that are paired with those");
        return true;
    }
    l->hips = mk_find_part(rig, MK_PART_HIPS, MK_SIDE_CENTRE);
    if (!mk_is_below(rig, l->legs[0].thigh, l->hips) || !mk_is_below(rig, l->legs[1].thigh, l->hips))
        l->hips = MK_NONE;
    if (!mk_choose_key_times(l->job, l->pool, l->clip, &l->keys))
        return false;
    if (l->keys.count < 2)
        return true;
    if (!mk_pose_init(l->job, l->pool, &l->pose, scene) || !trace_source(l, source, to_target) ||
        !trace_target(l) ||
        !mk_find_contacts(l->job, l->pool, &l->source, &l->target, highest_toe(l), &l->contacts))
        return false;
    l->loops = legs_loop(l);
    for (int side = 0; side < 2; side++) {
        mk_stances stances = {&l->target, &l->contacts, side, l->loops,
                              toe_bone(rig, l->legs[side].foot) != MK_NONE};
        if (!(l->offsets[side] = mk_hold_stances(l->job, l->pool, &stances)) || !plan_hovers(l, side))
            return false;
    }
    return plan_sinks(l) && mk_scene_replace_clip(scene, scene->clips.count - 1, locked_clip(l));
}

bool mk_lock_feet(mk_job *job, mk_scene *scene, const mk_pairs *pairs, const mk_affine *to_target,
                  const mk_clip *source)
{
    mk_pool pool = mk_pool_make(job);
    locker l = {
        .job = job, .pool = &pool, .pairs = pairs, .clip = scene->clips.items[scene->clips.count - 1]};
    bool locked = lock(&l, scene, to_target, source);
    mk_pool_free(&pool);
    return locked;
}
