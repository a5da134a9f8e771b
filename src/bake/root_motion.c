#include "bake/root_motion.h"

#include "bake/heading.h"
#include "bake/tracks.h"

typedef struct root {
    uint32_t node;
    mk_vec3 origin;                // where the node is held
    MK_ARRAY(mk_heading) headings; // for each source clip, if turning is taken out
} root;

// Travel is along the ground, and turning about the vertical. Rising, falling and leaning stay in the
// textures.
static mk_affine take_out(const void *argument, const mk_pose *pose)
{
    const root *carrier = argument;
    mk_affine correction = MK_AFFINE_IDENTITY;
    for (uint32_t i = 0; i < carrier->headings.count; i++) {
        if (carrier->headings.items[i].clip != pose->moments[0].clip)
            continue;
        mk_transform turn = mk_transform_identity();
        turn.rotation =
            mk_quat_from_axis_angle(mk_v3(0, 1, 0), -mk_heading_at(&carrier->headings.items[i], pose));
        correction = mk_affine_from_transform(&turn);
        break;
    }
    mk_vec3 place = mk_affine_vector(&correction, pose->worlds[carrier->node].translation);
    correction.translation = mk_v3(carrier->origin.x - place.x, 0, carrier->origin.z - place.z);
    return correction;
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

// For each node, the most that any clip turns it, in radians. Only hips and what is above them count: those
// travel, or carry nearly everything, where a chest that twists does neither.
static const float *measure_turning(mk_job *job, mk_pool *pool, const mk_bake_plan *plan, mk_pose *pose,
                                    const double *weights, const float *travel)
{
    uint32_t nodes = plan->scene->nodes.count;
    float *turning = MK_NEW(job, pool, float, nodes);
    mk_affine *starts = MK_NEW(job, pool, mk_affine, nodes);
    for (uint32_t c = 0; turning && starts && c < plan->clip_count; c++) {
        for (uint32_t frame = 0; frame < plan->clips[c].frame_count; frame++) {
            if (!mk_progress(job, "finding the root", (double)c / plan->clip_count))
                return NULL;
            mk_pose_baked_frame(pose, &plan->clips[c], frame);
            for (uint32_t node = 0; node < nodes; node++) {
                float radians;
                if (frame == 0)
                    starts[node] = pose->worlds[node];
                else if (weights[node] > (travel[node] > 0 ? 0.5 : 0.95) * plan->slots.count &&
                         mk_turn_between(&starts[node], &pose->worlds[node], &radians))
                    turning[node] = fmaxf(turning[node], fabsf(radians));
            }
        }
    }
    return starts ? turning : NULL;
}

// Of the nodes that carry most of the model, the highest that does much of the moving: a rig's root bone if
// it is animated, else its hips. MK_NONE if none moves by over `least`.
static uint32_t highest_mover(const mk_bake_plan *plan, const double *weights, const float *moves,
                              float least)
{
    float most = 0;
    for (uint32_t node = 0; node < plan->scene->nodes.count; node++)
        if (2 * weights[node] > plan->slots.count)
            most = fmaxf(most, moves[node]);
    for (uint32_t node = 0; most > least && node < plan->scene->nodes.count; node++)
        if (2 * weights[node] > plan->slots.count && 2 * moves[node] >= most)
            return node;
    return MK_NONE;
}

static bool trace_headings(mk_job *job, mk_pool *pool, const mk_bake_plan *plan, mk_pose *pose, uint32_t node,
                           root *carrier)
{
    bool *traced = MK_NEW(job, pool, bool, plan->scene->clips.count);
    for (uint32_t c = 0; traced && c < plan->clip_count; c++) {
        uint32_t source = plan->clips[c].source_clip;
        if (source == MK_NONE || traced[source])
            continue;
        traced[source] = true;
        mk_heading heading;
        if (!mk_trace_heading(job, plan->pool, pose, plan->scene->clips.items[source], node, &heading) ||
            !MK_PUSH(job, plan->pool, &carrier->headings, heading))
            return false;
    }
    return traced != NULL;
}

static bool find_root(mk_job *job, mk_pool *pool, const mk_bake_plan *plan, root *carrier)
{
    mk_pose pose;
    const double *weights = weigh_nodes(job, pool, plan);
    const float *travel = weights && mk_pose_init(job, pool, &pose, plan->scene)
                              ? measure_travel(job, pool, plan, &pose)
                              : NULL;
    if (!travel)
        return false;
    carrier->node = highest_mover(plan, weights, travel, 1e-6f);
    if (!plan->options->root_turning) {
        mk_pose_baked_frame(&pose, &plan->clips[0], 0);
        if (carrier->node != MK_NONE)
            carrier->origin = pose.worlds[carrier->node].translation;
        return true;
    }
    // A track turns about the origin, so that is where the node is held.
    const float *turning = measure_turning(job, pool, plan, &pose, weights, travel);
    if (!turning)
        return false;
    uint32_t turner = highest_mover(plan, weights, turning, 1e-4f);
    if (carrier->node == MK_NONE)
        carrier->node = turner;
    return turner == MK_NONE || trace_headings(job, pool, plan, &pose, turner, carrier);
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
        *found = (mk_root_motion){take_out, carrier};
    }
    return ok;
}
