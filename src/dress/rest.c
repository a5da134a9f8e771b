// Retargeting carries over how far each bone has turned from its rest, so all depends on that rest. A file of
// clips seldom holds one: its default pose is whatever frame was showing when it was saved. These are tried
// in turn, and the first that applies is used:
//
//   a file that the user names
//   the T pose that a VRM file guarantees
//   the model's own rest, if the two are one skeleton: the tracks are then the answer
//   a default pose that has the very shape of the model's
//   the pose that the file's skin was bound in
//   the model's own rest, if only the proportions differ
//   a T or A pose among the default pose, the clips' first frames, and the pose with no rotations
//   a T pose built from the limbs
//   the default pose
//
// Each gives a pose in a space of its own. placement.c then finds how the clips' world lies in the model's,
// and the rest is moved into the clips' world.
#include "dress/rest.h"

#include "dress/placement.h"
#include "dress/same_skeleton.h"
#include "dress/t_pose.h"

typedef struct search {
    mk_job *job;
    mk_pool *pool;
    mk_pairs *pairs;
    mk_found_rest *rest;
    uint32_t trunk;
    mk_body body; // the source's
    mk_skeleton_match match;
    mk_space_hints hints;
    mk_affine stance;
    mk_affine *pose; // scratch, for each source bone
    bool levels_feet;
} search;

static void set_stance(search *s, const mk_affine *trunk, bool is_sure)
{
    s->stance = *trunk;
    s->hints.stance = &s->stance;
    s->hints.stance_is_sure = is_sure;
}

// How far the trunk is above the lowest bone of the body that both rigs have.
static float trunk_height(const search *s, const mk_rig *rig, mk_vec3 up)
{
    const mk_pairs *pairs = s->pairs;
    bool in_source = rig == &pairs->source;
    mk_vec3 trunk = mk_bone_position(rig, in_source ? s->trunk : pairs->to[s->trunk]);
    float height = 0;
    for (uint32_t i = 0; i < pairs->source.count; i++)
        if (mk_is_bone_pair(pairs, i) && mk_is_in_body(&pairs->source, i, s->trunk))
            height =
                fmaxf(height, mk_dot(mk_sub(trunk, mk_bone_position(rig, in_source ? i : pairs->to[i])), up));
    return height;
}

static float source_trunk_height(const search *s)
{
    return trunk_height(s, &s->pairs->source, mk_rotate(mk_quat_conjugate(s->hints.rest_turn), s->hints.up));
}

// A stride is as long as the legs make it. An animal's reach from its trunk down.
static float travel_scale(const search *s, float size_ratio)
{
    mk_body model = mk_body_of(&s->pairs->target);
    float legs = mk_leg_length(&s->pairs->target, &model) / mk_leg_length(&s->pairs->source, &s->body);
    float height = source_trunk_height(s), heights = trunk_height(s, &s->pairs->target, s->hints.up) / height;
    bool has_legs =
        height > 0.15f * s->pairs->source.size && heights > size_ratio / 3 && heights < size_ratio * 3;
    return isnormal(legs) ? legs : has_legs ? heights : size_ratio;
}

// The source's frames are a rest of its own, which is laid on the model's by their joints.
static bool use_frames(search *s, mk_rest kind)
{
    mk_alignment alignment = mk_align_rigs(s->pairs);
    s->rest->kind = kind;
    s->rest->lines_up_limbs = !alignment.congruent && !s->hints.same_axes;
    s->hints.rest_turn = s->hints.same_axes ? MK_QUAT_IDENTITY : alignment.turn;
    s->hints.scale = kind == MK_REST_SHARED ? s->match.scale : travel_scale(s, alignment.ratio);
    return true;
}

// Whether skins give the bind pose of most of the paired bones. One with no mesh may hold any frame.
static bool has_bind_pose(search *s, bool for_biped)
{
    const mk_rig *source = &s->pairs->source;
    uint32_t paired = 0, bound = 0;
    for (uint32_t i = 0; i < source->count; i++) {
        paired += mk_is_bone_pair(s->pairs, i);
        bound += mk_is_bone_pair(s->pairs, i) && source->bones[i].is_bound;
        s->pose[i] = source->bones[i].frame;
    }
    return 2 * bound > paired && source->size > 0 &&
           (source->joint_count > 0 || !for_biped || mk_distance_from_t_pose(&s->body, s->pose) < FLT_MAX);
}

// Inverse binds are in the mesh's space. Only a default pose that is the bind pose says where that is.
static void note_unposed_bind(search *s)
{
    const mk_rig *source = &s->pairs->source;
    for (const mk_bone *bone = source->bones; bone < source->bones + source->count; bone++)
        if (bone->is_bound &&
            !(mk_distance(bone->frame.translation, bone->rest.translation) < 0.01f * source->size))
            return;
    set_stance(s, &source->bones[s->trunk].frame, true);
}

// A bind pose in the model's very shape shows a change of axes that no offset does, such as a head's.
static bool binds_show_other_axes(const mk_pairs *pairs)
{
    mk_alignment alignment = mk_align_rigs(pairs);
    for (uint32_t i = 0; alignment.congruent && i < pairs->source.count; i++) {
        if (!mk_is_bone_pair(pairs, i) || !pairs->source.bones[i].is_bound ||
            !pairs->target.bones[pairs->to[i]].is_bound)
            continue;
        mk_affine change =
            mk_affine_over(&pairs->target.bones[pairs->to[i]].frame, &pairs->source.bones[i].frame);
        if (mk_quat_angle_between(mk_rotation_of(&change), alignment.turn) > MK_RADIANS_PER_DEGREE)
            return true;
    }
    return false;
}

static bool use_model(search *s)
{
    mk_rig *source = &s->pairs->source;
    for (uint32_t i = 0; i < source->count; i++)
        s->pose[i] = source->bones[i].rest;
    if (!s->hints.stance && s->body.stands && mk_distance_from_t_pose(&s->body, s->pose) < 30)
        set_stance(s, &s->pose[s->trunk], false);
    if (!mk_pose_as_target(s->job, s->pool, s->pairs, &s->rest->motion, s->match.scale, s->pose))
        return false;
    mk_rig_use_pose(source, s->pose);
    s->rest->travel = s->match.same_build ? MK_TRAVEL_ABSOLUTE : MK_TRAVEL_GROUNDED;
    s->hints.root_rests = s->hints.same_axes = true;
    return use_frames(s, s->match.same_build ? MK_REST_SHARED : MK_REST_MODEL);
}

static bool is_ever_placed(const mk_scene *scene, uint32_t node)
{
    for (uint32_t c = 0; c < scene->clips.count; c++)
        for (uint32_t i = 0; i < scene->clips.items[c]->tracks.count; i++) {
            const mk_track *track = &scene->clips.items[c]->tracks.items[i];
            if (track->channel == MK_CHANNEL_TRANSLATION && track->target == node)
                return true;
        }
    return false;
}

// As VRM 0.x does.
static bool faces_backwards(const mk_rig *rig)
{
    mk_body body = mk_body_of(rig);
    return body.stands &&
           mk_bone_position(rig, body.legs[0].upper).x < mk_bone_position(rig, body.legs[1].upper).x;
}

// Between two VRM files the specification decides: no limbs are lined up, and the hips' place is scaled by
// their heights.
static void use_both_stated(search *s)
{
    mk_rig *source = &s->pairs->source, *target = &s->pairs->target;
    mk_rig_use_rest(source);
    mk_rig_use_rest(target);
    use_frames(s, MK_REST_STATED);
    float heights = mk_bone_position(target, s->pairs->to[s->trunk]).y / mk_bone_position(source, s->trunk).y;
    bool is_sound = heights > s->hints.scale / 2 && heights < s->hints.scale * 2;
    s->rest->lines_up_limbs = false;
    s->rest->travel =
        is_sound && is_ever_placed(source->scene, s->trunk) ? MK_TRAVEL_ABSOLUTE : MK_TRAVEL_RELATIVE;
    s->rest->placement = mk_similarity(mk_quarter_turn(faces_backwards(source) != faces_backwards(target)),
                                       is_sound ? heights : s->hints.scale);
}

// Rigs that rest alike need no other reference, whatever their meshes were bound in.
static bool try_default_poses(search *s, bool *alike)
{
    mk_pairs resting = *s->pairs;
    resting.source.bones = MK_COPY(s->job, s->pool, mk_bone, resting.source.bones, resting.source.count);
    resting.target.bones = MK_COPY(s->job, s->pool, mk_bone, resting.target.bones, resting.target.count);
    if (!resting.source.bones || !resting.target.bones)
        return false;
    mk_rig_use_rest(&resting.source);
    mk_rig_use_rest(&resting.target);
    *alike = mk_align_rigs(&resting).congruent;
    if (*alike)
        *s->pairs = resting;
    return true;
}

// Turns the source's frames to stand square to the axes, for mk_align_rigs knows only quarter turns of tilt.
static void stand_up(search *s, const mk_affine *pose)
{
    mk_vec3 up = mk_rotate(mk_body_axes(&s->body, pose), mk_v3(0, 1, 0)), axis = mk_nearest_axis(up);
    mk_affine fix =
        mk_similarity(mk_degrees_between(up, axis) < 8 ? MK_QUAT_IDENTITY : mk_quat_between(up, axis), 1);
    for (uint32_t i = 0; i < s->pairs->source.count; i++)
        s->pose[i] = mk_affine_mul(&fix, &pose[i]);
    mk_rig_use_pose(&s->pairs->source, s->pose);
}

static bool use_limbs(search *s)
{
    const mk_rig *source = &s->pairs->source;
    mk_found_t_pose found;
    if (!mk_find_t_pose(s->job, s->pool, source, &s->rest->motion, &found) ||
        (!found.pose && !mk_build_t_pose(s->job, s->pool, source, &s->rest->motion, s->pose)))
        return false;
    s->levels_feet = !found.pose || source->scene->is_capture;
    s->rest->is_guess = !found.pose;
    stand_up(s, found.pose ? found.pose : s->pose);
    if (found.shown)
        set_stance(s, &found.shown[s->trunk], false);
    return use_frames(s, found.pose ? MK_REST_T_POSE : MK_REST_LIMBS);
}

static bool choose(search *s, bool named)
{
    mk_pairs *pairs = s->pairs;
    bool for_biped = mk_is_biped(&pairs->target, &s->hints.up) && s->body.stands, alike;
    s->rest->is_biped = for_biped;
    if (named) {
        s->hints.root_rests = true;
        return use_frames(s, MK_REST_FILE);
    }
    if (pairs->source.states_roles) {
        mk_rig_use_rest(&pairs->source);
        set_stance(s, &pairs->source.bones[s->trunk].frame, true);
        return use_frames(s, MK_REST_STATED);
    }
    bool bound = has_bind_pose(s, for_biped);
    if (bound)
        note_unposed_bind(s);
    if (!mk_compare_skeletons(s->job, s->pool, pairs, &s->rest->motion, &s->match))
        return false;
    if (s->match.same_build && !(bound && binds_show_other_axes(pairs)))
        return use_model(s);
    if (!try_default_poses(s, &alike))
        return false;
    if (!alike && bound) {
        s->hints.root_rests = true;
        return use_frames(s, MK_REST_BIND_POSE);
    }
    if (!alike && s->match.same_axes && !pairs->source.scene->is_capture)
        return use_model(s);
    if (!alike && for_biped)
        return use_limbs(s);
    mk_rig_use_rest(&pairs->source);
    set_stance(s, &pairs->source.bones[s->trunk].frame, true);
    s->rest->is_guess = !alike;
    return use_frames(s, MK_REST_DEFAULT_POSE);
}

// For a rest that the file does not place: over the origin, with its feet as high as the model's unless they
// are on a floor of their own.
static mk_vec3 move_to_floor(const search *s, const mk_affine *to_target)
{
    const mk_rig *target = &s->pairs->target;
    mk_vec3 up = s->hints.up, at = mk_affine_point(to_target, mk_bone_position(&s->pairs->source, s->trunk));
    float legs = s->hints.scale * source_trunk_height(s), feet = mk_dot(at, up) - legs;
    float model_feet =
        mk_dot(mk_bone_position(target, s->pairs->to[s->trunk]), up) - trunk_height(s, target, up);
    if (s->hints.same_axes)
        return mk_scale(up, model_feet - feet);
    bool has_floor = s->hints.root_rests && feet > -0.05f * legs && feet < 0.2f * legs;
    return mk_sub(mk_scale(up, has_floor ? 0 : model_feet - feet), mk_across(at, up));
}

// Roots and controls that the rest does not cover are as in the first frame.
static void move_into_world(search *s)
{
    mk_rig *source = &s->pairs->source;
    mk_found_rest *rest = s->rest;
    mk_affine to_target = mk_similarity(s->hints.rest_turn, s->hints.scale);
    to_target.translation = move_to_floor(s, &to_target);
    mk_affine change = mk_affine_within(&rest->placement, &to_target);
    mk_affine trunk = mk_affine_mul(&change, &source->bones[s->trunk].frame);
    bool is_placed =
        s->hints.stance && mk_quat_angle_between(mk_rotation_of(&trunk), mk_rotation_of(&s->stance)) < 0.02f;
    if (is_placed)
        change.translation = mk_add(change.translation, mk_sub(s->stance.translation, trunk.translation));
    rest->knows_height = is_placed || (s->hints.root_rests && !s->hints.same_axes);
    for (uint32_t i = 0; i < source->count; i++) {
        bool is_known = mk_is_in_body(source, i, s->trunk) || rest->kind == MK_REST_DEFAULT_POSE ||
                        (s->hints.root_rests && source->bones[i].skeletal && s->pairs->to[i] != MK_NONE);
        s->pose[i] = is_known ? mk_affine_mul(&change, &source->bones[i].frame) : rest->motion.worlds[i];
    }
    mk_rig_use_pose(source, s->pose);
}

bool mk_find_rest(mk_job *job, mk_pool *pool, mk_pairs *pairs, bool named, mk_found_rest *rest)
{
    *rest = (mk_found_rest){.kind = MK_REST_DEFAULT_POSE, .placement = MK_AFFINE_IDENTITY, .up = {0, 1, 0}};
    search s = {.job = job,
                .pool = pool,
                .pairs = pairs,
                .rest = rest,
                .trunk = mk_find_trunk(pairs),
                .body = mk_body_of(&pairs->source),
                .pose = MK_NEW(job, pool, mk_affine, pairs->source.count)};
    if (!s.pose || !mk_sample_motion(job, pool, &pairs->source, &rest->motion))
        return false;
    if (s.trunk == MK_NONE)
        return true;
    if (!named && pairs->source.states_roles && pairs->target.states_roles) {
        use_both_stated(&s);
        return true;
    }
    if (!choose(&s, named))
        return false;
    rest->up = s.hints.up;
    rest->placement = mk_find_placement(pairs, &rest->motion, &s.hints);
    move_into_world(&s);
    if (s.levels_feet)
        mk_level_feet(&pairs->source, &rest->motion, mk_direction_within(&rest->placement, rest->up));
    return true;
}
