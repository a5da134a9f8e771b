// A clip may lie down, swim or face backwards, so no one pose tells a file's axes. In order of weight:
//  - a root bone that never turns, or a rest pose that the file places itself, gives the whole rotation;
//  - up is the model's, unless the body keeps standing on the floor of another axis and this one is no floor;
//  - front is whichever of the file's, the armature's and the model's the body faces most.
#include "dress/placement.h"

#include "dress/body.h"
#include "dress/same_skeleton.h"

typedef struct survey {
    const mk_pairs *pairs;
    const mk_motion *motion;
    const mk_space_hints *hints;
    uint32_t trunk;
    mk_vec3 trunk_up; // in its own space
    float reach;      // about the length of a leg
} survey;

// The turn that makes a source bone, as it is in `world`, rest as its target does.
static mk_quat turn_for(const survey *s, uint32_t bone, const mk_affine *world)
{
    mk_affine to_rest = mk_affine_over(&s->pairs->source.bones[bone].frame, world);
    return mk_squared_turn(mk_quat_mul(s->hints->rest_turn, mk_rotation_of(&to_rest)), 0.05f);
}

static float lowest_joint(const survey *s, const mk_affine *pose, mk_vec3 up)
{
    const mk_rig *rig = &s->pairs->source;
    float lowest = mk_dot(pose[s->trunk].translation, up);
    for (uint32_t i = 0; i < rig->count; i++)
        if (mk_is_bone_pair(s->pairs, i) &&
            (mk_is_below(rig, i, s->trunk) || rig->bones[i].part == MK_PART_FOOT))
            lowest = fminf(lowest, mk_dot(pose[i].translation, up));
    return lowest;
}

// A capture's floor may be anywhere.
static uint32_t count_standing(const survey *s, mk_vec3 up)
{
    uint32_t count = 0;
    for (uint32_t k = 0; k < s->motion->count; k++) {
        const mk_affine *pose = mk_motion_pose(s->motion, k);
        count += mk_degrees_between(mk_affine_vector(&pose[s->trunk], s->trunk_up), up) < 40 &&
                 (fabsf(lowest_joint(s, pose, up)) < 0.2f * s->reach ||
                  (s->pairs->source.scene->is_capture && !s->hints->stance));
    }
    return count;
}

// The body comes down to it, and does not go through.
static bool is_floor(const survey *s, mk_vec3 up)
{
    float lowest = FLT_MAX, lowest_trunk = FLT_MAX;
    for (uint32_t k = 0; k < s->motion->count; k++) {
        const mk_affine *pose = mk_motion_pose(s->motion, k);
        lowest = fminf(lowest, lowest_joint(s, pose, up));
        lowest_trunk = fminf(lowest_trunk, mk_dot(pose[s->trunk].translation, up));
    }
    return fabsf(lowest) < 0.15f * s->reach && lowest_trunk > 0.05f * s->reach;
}

static mk_vec3 find_up(const survey *s, mk_vec3 presumed)
{
    mk_vec3 usual = s->hints->up, best = presumed;
    if (is_floor(s, usual) && count_standing(s, usual) > 0)
        return usual;
    if (is_floor(s, presumed))
        return presumed;
    uint32_t most = MK_MAX(3 * count_standing(s, presumed), s->motion->count / 16);
    for (int i = 0; i < 6; i++) {
        mk_vec3 up = mk_scale(mk_v3(i / 2 == 0, i / 2 == 1, i / 2 == 2), i % 2 ? -1 : 1);
        uint32_t count = count_standing(s, up);
        if (count > most) {
            most = count;
            best = up;
        }
    }
    return best;
}

// A bone on the floor that the body hangs from in both rigs. One in the hips leans with them.
static uint32_t find_still_root(const survey *s)
{
    const mk_rig *source = &s->pairs->source;
    mk_vec3 up = mk_rotate(mk_quat_conjugate(s->hints->rest_turn), s->hints->up);
    for (uint32_t i = source->bones[s->trunk].parent; i != MK_NONE; i = source->bones[i].parent)
        if (mk_is_bone_pair(s->pairs, i) && mk_never_turns(s->motion, i) &&
            mk_dot(mk_sub(mk_bone_position(source, s->trunk), mk_bone_position(source, i)), up) >
                0.4f * s->reach)
            return i;
    return MK_NONE;
}

// What would apply the tracks as they are: from the node around the source's skeleton to the target's.
static bool between_armatures(const survey *s, mk_affine *change)
{
    const mk_pairs *pairs = s->pairs;
    uint32_t top = s->trunk;
    for (uint32_t i = top; i != MK_NONE; i = pairs->source.bones[i].parent)
        if (mk_is_bone_pair(pairs, i) && pairs->target.bones[pairs->to[i]].is_joint)
            top = i;
    uint32_t from = pairs->source.bones[top].parent, to = pairs->target.bones[pairs->to[top]].parent;
    if (!s->hints->same_axes || (from != MK_NONE && !mk_never_turns(s->motion, from)))
        return false;
    const mk_affine world = MK_AFFINE_IDENTITY;
    *change = mk_affine_over(to == MK_NONE ? &world : &pairs->target.bones[to].rest,
                             from == MK_NONE ? &world : &s->motion->worlds[from]);
    // Only a move of the model's armature is a change of space. That of the clip's may be part of the clip.
    change->translation =
        to == MK_NONE || from == MK_NONE || mk_length(s->motion->worlds[from].translation) > 0
            ? world.translation
            : pairs->target.bones[to].rest.translation;
    return true;
}

// How far the trunk is, on average, from how it rests.
static float mean_angle_off(const survey *s, mk_quat turn)
{
    float sum = 0;
    for (uint32_t k = 0; k < s->motion->count; k++)
        sum += mk_quat_angle_between(turn, turn_for(s, s->trunk, &mk_motion_pose(s->motion, k)[s->trunk]));
    return sum / (float)s->motion->count;
}

static bool takes_up(const survey *s, mk_quat turn, mk_vec3 up)
{
    return mk_degrees_between(mk_rotate(turn, up), s->hints->up) < 1;
}

static mk_quat find_front(const survey *s, mk_vec3 up, mk_quat model_facing, const mk_quat *by_armatures)
{
    mk_vec3 wanted = s->hints->up;
    mk_quat tilt =
        mk_dot(up, wanted) < -0.5f && up.x == 0 ? (mk_quat){1, 0, 0, 0} : mk_quat_between(up, wanted);
    // No other turn is tried, for a clip may really face backwards.
    mk_quat options[3] = {mk_quat_mul(model_facing, tilt), tilt};
    uint32_t count = s->hints->same_axes ? 2 : 1, best = 0;
    if (by_armatures && takes_up(s, *by_armatures, up))
        options[count++] = *by_armatures;
    for (uint32_t i = 1; i < count; i++)
        if (mean_angle_off(s, options[i]) < mean_angle_off(s, options[best]) - 0.02f)
            best = i;
    return mk_squared_turn(options[best], 0.05f);
}

// About the up axis, from where files are meant to face to where the model does.
static mk_quat facing_of(const mk_rig *rig, mk_vec3 up)
{
    mk_body body = mk_body_of(rig);
    if (!body.stands)
        return MK_QUAT_IDENTITY;
    mk_vec3 left =
        mk_sub(mk_bone_position(rig, body.legs[0].upper), mk_bone_position(rig, body.legs[1].upper));
    float angle = mk_atan2f(mk_dot(mk_cross(mk_v3(1, 0, 0), left), up), left.x);
    return mk_squared_turn(mk_quat_from_axis_angle(up, angle), 15);
}

// Whether a pose that may be a frame was rather put there as a rest: on the floor, or with hips at the
// origin.
static bool is_placed_as_rest(const survey *s, mk_quat turn)
{
    const mk_rig *source = &s->pairs->source;
    mk_vec3 rest_up = mk_rotate(mk_quat_conjugate(s->hints->rest_turn), s->hints->up);
    float height = mk_dot(mk_rotate(turn, s->hints->stance->translation), s->hints->up), legs = 0;
    for (uint32_t i = 0; i < source->count; i++)
        if (source->bones[i].part != MK_PART_NONE)
            legs = fmaxf(legs, mk_dot(mk_sub(mk_bone_position(source, s->trunk), mk_bone_position(source, i)),
                                      rest_up));
    return fabsf(height - legs) < 0.2f * s->reach ||
           mk_length(s->hints->stance->translation) < 0.01f * s->reach;
}

static mk_quat find_turn(const survey *s, const mk_quat *by_armatures)
{
    const mk_space_hints *hints = s->hints;
    uint32_t root = hints->root_rests ? find_still_root(s) : MK_NONE;
    mk_quat given = MK_QUAT_IDENTITY;
    bool is_given = false;
    if (root != MK_NONE) {
        // Any other angle is the clip's own doing.
        given = turn_for(s, root, &s->motion->worlds[root]);
        mk_affine matrix = mk_similarity(given, 1);
        is_given = (mk_degrees_off_axes(matrix.x) < 0.1f && mk_degrees_off_axes(matrix.y) < 0.1f) ||
                   (by_armatures && mk_quat_angle_between(given, *by_armatures) < 1e-3f);
    }
    if (!is_given && hints->stance) {
        // The hips of one skeleton may be tilted a little differently in another body.
        given = mk_squared_turn(turn_for(s, s->trunk, hints->stance), hints->same_axes ? 20 : 0);
        is_given = hints->stance_is_sure || s->pairs->source.scene->is_capture || is_placed_as_rest(s, given);
    }
    mk_vec3 up = find_up(s, is_given ? mk_rotate(mk_quat_conjugate(given), hints->up) : hints->up);
    if (is_given && takes_up(s, given, up))
        return given;
    return find_front(s, up, facing_of(&s->pairs->target, hints->up), by_armatures);
}

mk_affine mk_find_placement(const mk_pairs *pairs, const mk_motion *motion, const mk_space_hints *hints)
{
    survey s = {.pairs = pairs, .motion = motion, .hints = hints, .trunk = mk_find_trunk(pairs)};
    mk_body body = mk_body_of(&pairs->source);
    s.reach = body.stands ? mk_leg_length(&pairs->source, &body) : 0.3f * pairs->target.size / hints->scale;
    s.trunk_up = mk_direction_within(&pairs->source.bones[s.trunk].frame,
                                     mk_rotate(mk_quat_conjugate(hints->rest_turn), hints->up));
    mk_affine change = MK_AFFINE_IDENTITY;
    bool has_change = between_armatures(&s, &change);
    mk_quat by_armatures = mk_rotation_of(&change), turn = find_turn(&s, has_change ? &by_armatures : NULL);
    mk_affine placement = mk_similarity(turn, hints->scale);
    if (has_change && mk_quat_angle_between(turn, by_armatures) < 1e-3f)
        placement.translation = change.translation;
    return placement;
}
