#include "bake/tracks.h"

#include "base/text.h"

typedef struct root {
    uint32_t node;
    mk_vec3 origin; // where it is in the first baked frame
} root;

// Travel is along the ground. Rising, falling and turning stay in the textures.
static mk_affine take_travel_out(const void *argument, const mk_pose *pose)
{
    const root *carrier = argument;
    mk_vec3 place = pose->worlds[carrier->node].translation;
    mk_affine correction = MK_AFFINE_IDENTITY;
    correction.translation = mk_v3(carrier->origin.x - place.x, 0, carrier->origin.z - place.z);
    return correction;
}

void mk_pose_baked_frame(mk_pose *pose, const mk_manifest_clip *clip, uint32_t frame)
{
    mk_pose_sample(pose, clip->source_clip == MK_NONE ? NULL : pose->scene->clips.items[clip->source_clip],
                   clip->start + mk_frame_time(clip, frame));
}

// For each node, how many slots it and the nodes below it carry.
static const double *weigh_nodes(mk_job *job, mk_pool *pool, const mk_bake_plan *plan)
{
    const mk_scene *scene = plan->scene;
    double *weights = MK_NEW(job, pool, double, scene->nodes.count);
    for (uint32_t s = 0; weights && s < plan->slots.span_count; s++) {
        const mk_slot_span *span = &plan->slots.spans[s];
        const mk_instance *instance = &scene->instances.items[span->instance];
        for (uint32_t i = 0; i < span->count; i++) {
            uint32_t count = 0;
            const mk_influence *heaviest =
                mk_mesh_influences(mk_instance_mesh(scene, span->instance), span->vertices[i], &count);
            bool skinned = heaviest && count > 0 && instance->skin != MK_NONE;
            weights[skinned ? scene->skins.items[instance->skin].joints[heaviest->joint] : instance->node]++;
        }
    }
    for (uint32_t node = scene->nodes.count; weights && node-- > 0;)
        if (scene->nodes.items[node].parent != MK_NONE)
            weights[scene->nodes.items[node].parent] += weights[node];
    return weights;
}

// For each node, the furthest that any clip takes it along the ground; 0 if it only swings from its parent.
static const float *measure_travel(mk_job *job, mk_pool *pool, const mk_bake_plan *plan, mk_pose *pose)
{
    uint32_t nodes = plan->scene->nodes.count;
    float *travel = MK_NEW(job, pool, float, nodes);
    struct origin {
        mk_vec3 world, local;
    } *starts = MK_NEW(job, pool, struct origin, nodes);
    for (uint32_t c = 0; travel && starts && c < plan->clip_count; c++) {
        for (uint32_t frame = 0; frame < plan->clips[c].frame_count; frame++) {
            if (!mk_progress(job, "finding the root", (double)c / plan->clip_count))
                return NULL;
            mk_pose_baked_frame(pose, &plan->clips[c], frame);
            for (uint32_t node = 0; node < nodes; node++) {
                mk_vec3 place = mk_mul(pose->worlds[node].translation, mk_v3(1, 0, 1));
                mk_vec3 local = pose->locals[node].translation;
                if (frame == 0)
                    starts[node] = (struct origin){place, local};
                if (mk_distance(local, starts[node].local) > 1e-4f * mk_length(local))
                    travel[node] = fmaxf(travel[node], mk_distance(place, starts[node].world));
            }
        }
    }
    return starts ? travel : NULL;
}

// Of the nodes that carry most of the model, the highest that does much of the travelling: a rig's root bone
// if it is animated, else its hips.
static bool find_root(mk_job *job, mk_pool *pool, const mk_bake_plan *plan, root *carrier)
{
    mk_pose pose;
    const double *weights = weigh_nodes(job, pool, plan);
    const float *travel = weights && mk_pose_init(job, pool, &pose, plan->scene)
                              ? measure_travel(job, pool, plan, &pose)
                              : NULL;
    if (!travel)
        return false;
    float furthest = 0;
    for (uint32_t node = 0; node < plan->scene->nodes.count; node++)
        if (2 * weights[node] > plan->slots.count)
            furthest = fmaxf(furthest, travel[node]);
    carrier->node = MK_NONE;
    for (uint32_t node = plan->scene->nodes.count; furthest > 1e-6f && node-- > 0;)
        if (2 * weights[node] > plan->slots.count && 2 * travel[node] >= furthest)
            carrier->node = node;
    mk_pose_baked_frame(&pose, &plan->clips[0], 0);
    if (carrier->node != MK_NONE)
        carrier->origin = pose.worlds[carrier->node].translation;
    return true;
}

bool mk_find_root_motion(mk_job *job, const mk_bake_plan *plan, mk_root_motion *found)
{
    *found = (mk_root_motion){0};
    if (!plan->options->root_motion)
        return true;
    mk_pool pool = mk_pool_make(job);
    root *carrier = MK_NEW(job, plan->pool, root, 1);
    bool ok = carrier && find_root(job, &pool, plan, carrier);
    mk_pool_free(&pool);
    if (ok && carrier->node == MK_NONE) {
        mk_warn(job, "root-motion-absent",
                "no node carries the model along the ground, so its root motion is zero");
    } else if (ok) {
        *found = (mk_root_motion){take_travel_out, carrier};
    }
    return ok;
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
        travel[frame] = mk_transform_identity();
        travel[frame].translation = mk_affine_vector(&plan->from_gltf, mk_scale(correction.translation, -1));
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
