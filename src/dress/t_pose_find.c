// A pose is a rest if a rigger could have chosen it: left mirrors right, and the trunk and the limbs are
// straight. A frame of real motion hardly ever is.
#include "dress/t_pose.h"
#include "eval/pose.h"

static const mk_vec3 downward = {0, -1, 0};

// A limb's bones in the body's own axes, with the right side mirrored onto the left.
typedef struct limb_shape {
    mk_vec3 upper, lower, whole;
} limb_shape;

static limb_shape shape_of(const mk_limb *limb, const mk_affine *pose, mk_quat to_body, bool mirror)
{
    mk_vec3 flip = {mirror ? -1 : 1, 1, 1};
    mk_vec3 upper = mk_mul(flip, mk_rotate(to_body, mk_span(pose, limb->upper, limb->lower)));
    mk_vec3 lower = mk_mul(flip, mk_rotate(to_body, mk_span(pose, limb->lower, limb->end)));
    return (limb_shape){upper, lower, mk_normalise(mk_add(upper, lower))};
}

static bool mirror_each_other(const mk_limb limbs[2], const mk_affine *pose, mk_quat to_body,
                              limb_shape *left)
{
    *left = shape_of(&limbs[0], pose, to_body, false);
    limb_shape right = shape_of(&limbs[1], pose, to_body, true);
    return mk_degrees_between(left->upper, right.upper) < 6 &&
           mk_degrees_between(left->lower, right.lower) < 6;
}

float mk_distance_from_t_pose(const mk_body *body, const mk_affine *pose)
{
    mk_quat to_body = mk_quat_conjugate(mk_body_axes(body, pose));
    const mk_limb *legs = body->legs;
    limb_shape leg, arm;
    if (!mirror_each_other(legs, pose, to_body, &leg))
        return FLT_MAX;
    mk_vec3 trunk = mk_rotate(
        to_body, mk_add(mk_span(pose, legs[0].upper, body->top), mk_span(pose, legs[1].upper, body->top)));
    float lean = mk_degrees_between(trunk, mk_v3(0, 1, 0)), knee = mk_degrees_between(leg.upper, leg.lower);
    float spread = mk_degrees_between(leg.whole, downward);
    bool on_tiptoe =
        legs[0].digit != MK_NONE &&
        mk_degrees_between(mk_rotate(to_body, mk_span(pose, legs[0].end, legs[0].digit)), downward) < 25;
    if (!(lean < 8 && knee < 22 && spread < 30) || on_tiptoe)
        return FLT_MAX;
    float distance = lean + knee + spread;
    if (!mk_is_whole(&body->arms[0]) || !mk_is_whole(&body->arms[1]))
        return distance;
    if (!mirror_each_other(body->arms, pose, to_body, &arm))
        return FLT_MAX;
    // An A pose may bend its elbows. Arms that hang and bend are someone standing idle.
    float elbow = mk_degrees_between(arm.upper, arm.lower), raised = mk_degrees_between(arm.upper, downward);
    bool rests =
        elbow < fminf(5 + raised, 45) && fabsf(arm.whole.z) < 0.5f && raised < 105 && arm.whole.x > -0.1f;
    return rests ? distance + elbow + 0.3f * fabsf(90 - raised) : FLT_MAX;
}

// Most FBX rigs keep their rest in the joints' pre-rotations, and some glTF ones in the offsets alone.
static void take_out_rotations(mk_pose *pose)
{
    const mk_scene *scene = pose->scene;
    bool has_gimbals = false;
    for (uint32_t c = 0; c < scene->clips.count; c++)
        for (uint32_t i = 0; i < scene->clips.items[c]->gimbals.count; i++) {
            mk_gimbal gimbal = scene->clips.items[c]->gimbals.items[i];
            gimbal.parts[MK_GIMBAL_ROTATION] = mk_v3(0, 0, 0);
            pose->locals[gimbal.node] = mk_gimbal_reduce(&gimbal);
            has_gimbals = true;
        }
    for (uint32_t i = 0; i < scene->nodes.count && !has_gimbals; i++)
        pose->locals[i].rotation = MK_QUAT_IDENTITY;
    mk_pose_update_worlds(pose);
}

bool mk_find_t_pose(mk_job *job, mk_pool *pool, const mk_rig *rig, const mk_motion *motion,
                    mk_found_t_pose *found)
{
    mk_body body = mk_body_of(rig);
    mk_pose by_default, unturned;
    if (!mk_pose_init(job, pool, &by_default, rig->scene) || !mk_pose_init(job, pool, &unturned, rig->scene))
        return false;
    float least = mk_distance_from_t_pose(&body, by_default.worlds);
    found->pose = found->shown = least < FLT_MAX ? by_default.worlds : NULL;
    for (uint32_t k = 0; k < motion->count; k += motion->per_clip) {
        float distance = mk_distance_from_t_pose(&body, mk_motion_pose(motion, k));
        if (distance + 1 < least) {
            least = distance;
            found->pose = mk_motion_pose(motion, k);
            // A capture's first frame faces anywhere, but its skeleton is laid out facing the front.
            found->shown = rig->scene->is_capture ? found->shown : found->pose;
        }
    }
    take_out_rotations(&unturned);
    if (mk_distance_from_t_pose(&body, unturned.worlds) + 15 < least)
        found->pose = unturned.worlds;
    return true;
}
