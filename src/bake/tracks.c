#include "bake/tracks.h"

#include "base/text.h"

void mk_pose_baked_frame(mk_pose *pose, const mk_manifest_clip *clip, uint32_t frame)
{
    mk_pose_sample(pose, clip->source_clip == MK_NONE ? NULL : pose->scene->clips.items[clip->source_clip],
                   clip->start + mk_frame_time(clip, frame));
}

bool mk_find_socket(mk_job *job, const mk_scene *scene, const char *name, uint32_t *node)
{
    *node = mk_scene_find_node(scene, name);
    if (*node != MK_NONE)
        return true;
    mk_pool pool = mk_pool_make(job);
    const char **names = MK_NEW(job, &pool, const char *, scene->nodes.count);
    for (uint32_t i = 0; names && i < scene->nodes.count; i++)
        names[i] = scene->nodes.items[i].name;
    const char *near = names ? mk_suggest(job, &pool, name, names, scene->nodes.count) : NULL;
    mk_record_error(job, MK_ERROR_INPUT, NULL, "there is no bone '%s' for a socket%s", name,
                    near ? near : "");
    mk_pool_free(&pool);
    return false;
}

static mk_transform in_bake_space(const mk_bake_plan *plan, const mk_affine *matrix)
{
    mk_affine back;
    mk_affine_invert(&plan->from_gltf, &back);
    mk_affine converted = mk_affine_mul(matrix, &back);
    converted = mk_affine_mul(&plan->from_gltf, &converted);
    mk_transform transform = mk_affine_to_transform(&converted);
    transform.shear = mk_v3(0, 0, 0);
    if (mk_distance(transform.scale, mk_v3(1, 1, 1)) < 1e-5f)
        transform.scale = mk_v3(1, 1, 1);
    return transform;
}

static bool record_clip(mk_job *job, const mk_bake_plan *plan, const uint32_t *nodes, mk_pose *pose,
                        mk_manifest_clip *clip)
{
    const mk_bake_options *options = plan->options;
    size_t frames = clip->frame_count;
    mk_transform *travel = MK_NEW(job, plan->pool, mk_transform, frames);
    mk_transform *sockets = MK_NEW(job, plan->pool, mk_transform, frames * options->socket_count);
    if (!travel || !sockets)
        return false;
    for (uint32_t frame = 0; frame < frames; frame++) {
        mk_pose_baked_frame(pose, clip, frame);
        mk_affine correction = plan->root_motion.correct
                                   ? plan->root_motion.correct(plan->root_motion.argument, pose)
                                   : MK_AFFINE_IDENTITY;
        mk_affine put_back;
        mk_affine_invert(&correction, &put_back);
        travel[frame] = in_bake_space(plan, &put_back);
        for (size_t s = 0; s < options->socket_count; s++) {
            mk_affine world = mk_affine_mul(&correction, &pose->worlds[nodes[s]]);
            if (!mk_affine_is_finite(&world))
                return mk_fail_not_finite(job, clip);
            sockets[s * frames + frame] = in_bake_space(plan, &world);
        }
    }
    clip->root_motion = options->root_motion ? travel : NULL;
    clip->sockets = sockets;
    return true;
}

bool mk_record_tracks(mk_job *job, const mk_bake_plan *plan, mk_manifest_clip *clips)
{
    const mk_bake_options *options = plan->options;
    if (!options->root_motion && options->socket_count == 0)
        return true;
    mk_pose pose;
    uint32_t *nodes = MK_NEW(job, plan->pool, uint32_t, options->socket_count);
    bool ok = nodes && mk_pose_init(job, plan->pool, &pose, plan->scene);
    for (uint32_t s = 0; ok && s < options->socket_count; s++)
        ok = mk_find_socket(job, plan->scene, options->sockets[s], &nodes[s]);
    for (uint32_t c = 0; ok && c < plan->clip_count; c++)
        ok = record_clip(job, plan, nodes, &pose, &clips[c]) &&
             mk_progress(job, "recording tracks", (c + 1.0) / plan->clip_count);
    return ok;
}
