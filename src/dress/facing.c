#include "dress/facing.h"

#include "dress/body.h"

enum {
    NO_FACING = -1,
    MOST_NODES_UNASKED = 2000 // more are a scene, not a character
};

// Quarter turns about Y from +Z, after `rotation`.
static int find_facing(mk_job *job, const mk_scene *scene, mk_quat rotation, bool by_shape)
{
    mk_pool pool = mk_pool_make(job);
    mk_rig rig;
    int quarters = NO_FACING;
    mk_affine *pose = MK_NEW(job, &pool, mk_affine, scene->nodes.count);
    if (pose && mk_rig_init(job, &pool, &rig, scene, scene->nodes.count, scene->instances.count) &&
        (!by_shape || mk_anatomy_from_shape(job, &pool, &rig))) {
        for (uint32_t i = 0; i < rig.count; i++)
            pose[i] = rig.bones[i].rest;
        mk_body body = mk_body_of(&rig);
        mk_quat axes = body.stands ? mk_quat_mul(rotation, mk_body_axes(&body, pose)) : MK_QUAT_IDENTITY;
        mk_vec3 left = mk_rotate(axes, mk_v3(1, 0, 0));
        if (body.stands && mk_rotate(axes, mk_v3(0, 1, 0)).y > 0.5f)
            quarters = fabsf(left.x) >= fabsf(left.z) ? (left.x > 0 ? 0 : 2) : (left.z < 0 ? 1 : 3);
    }
    mk_pool_free(&pool);
    return quarters;
}

bool mk_turn_to_front(mk_job *job, const mk_scene *scene, mk_quat *rotation)
{
    int quarters = find_facing(job, scene, *rotation, true);
    if (quarters == NO_FACING && !mk_job_failed(job))
        mk_warn(job, "option-ignored",
                "--face-front has no effect: it finds no upright body with two legs; use --rotate");
    if (quarters > 0)
        *rotation = mk_quat_mul(mk_quat_from_euler(mk_v3(0, -90.0f * (float)quarters, 0), MK_XYZ), *rotation);
    return !mk_job_failed(job);
}

bool mk_warn_of_facing(mk_job *job, const mk_scene *scene)
{
    static const char *const ways[] = {"+Z", "+X", "-Z", "-X"};
    bool is_character = scene->skins.count > 0 && scene->nodes.count <= MOST_NODES_UNASKED;
    int quarters = is_character ? find_facing(job, scene, MK_QUAT_IDENTITY, false) : NO_FACING;
    if (quarters > 0)
        mk_warn(job, "facing-away",
                "the character faces %s, and a model's front is +Z; --face-front turns it", ways[quarters]);
    return !mk_job_failed(job);
}
