#include "eval/pose.h"

// What a child needs of its parent when it does not take the parent's matrix whole.
typedef struct mk_scale_chain {
    mk_affine unscaled; // the world matrix without `total`
    mk_vec3 total;      // the scale along the node's own axes
    mk_vec3 inherited;  // the part of it that came from above
} mk_scale_chain;

bool mk_pose_init(mk_job *job, mk_pool *pool, mk_pose *pose, const mk_scene *scene)
{
    *pose = (mk_pose){.scene = scene};
    uint32_t most_gimbals = 0;
    for (uint32_t i = 0; i < scene->clips.count; i++)
        most_gimbals = MK_MAX(most_gimbals, scene->clips.items[i]->gimbals.count);
    pose->gimbals = MK_NEW_RAW(job, pool, mk_gimbal, most_gimbals);
    pose->locals = MK_NEW_RAW(job, pool, mk_transform, scene->nodes.count);
    pose->worlds = MK_NEW_RAW(job, pool, mk_affine, scene->nodes.count);
    pose->morph_starts = MK_NEW(job, pool, uint32_t, scene->instances.count + (size_t)1);
    pose->shown = MK_NEW_RAW(job, pool, bool, scene->instances.count);
    if (!pose->shown || !pose->gimbals || !pose->locals || !pose->worlds || !pose->morph_starts)
        return false;
    for (uint32_t i = 0; i < scene->instances.count; i++) {
        if (__builtin_add_overflow(pose->morph_starts[i], mk_instance_mesh(scene, i)->morph_count,
                                   &pose->morph_starts[i + 1]))
            return mk_fail(job, MK_ERROR_LIMIT, "the scene has too many morphs");
    }
    pose->morph_weights = MK_NEW_RAW(job, pool, float, pose->morph_starts[scene->instances.count]);
    if (!pose->morph_weights)
        return false;
    for (uint32_t i = 0; i < scene->nodes.count && !pose->scale_chains; i++) {
        if (scene->nodes.items[i].inheritance != MK_INHERIT_MATRIX &&
            !(pose->scale_chains = MK_NEW_RAW(job, pool, mk_scale_chain, scene->nodes.count)))
            return false;
    }
    mk_pose_sample(pose, NULL, 0);
    return true;
}

static void update_chained_world(mk_pose *pose, uint32_t index)
{
    static const mk_scale_chain above_roots = {
        {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {0, 0, 0}}, {1, 1, 1}, {1, 1, 1}};
    const mk_node *node = &pose->scene->nodes.items[index];
    bool is_root = node->parent == MK_NONE;
    const mk_scale_chain *parent = is_root ? &above_roots : &pose->scale_chains[node->parent];
    const mk_affine *base = is_root ? &above_roots.unscaled : &pose->worlds[node->parent];
    mk_scale_chain *chain = &pose->scale_chains[index];
    mk_transform local = pose->locals[index];
    chain->inherited = mk_v3(1, 1, 1);
    if (node->inheritance != MK_INHERIT_MATRIX) {
        base = &parent->unscaled;
        local.translation = mk_mul(local.translation, parent->total);
        chain->inherited = node->inheritance == MK_INHERIT_NO_SCALE ? parent->inherited : parent->total;
    }
    local.scale = chain->total = mk_mul(local.scale, chain->inherited);
    mk_affine scaled = mk_affine_from_transform(&local);
    pose->worlds[index] = mk_affine_mul(base, &scaled);
    mk_affine rigid =
        mk_affine_from_transform(&(mk_transform){local.translation, local.rotation, {1, 1, 1}, {0, 0, 0}});
    chain->unscaled = mk_affine_mul(base, &rigid);
}

static inline void update_world(mk_pose *pose, uint32_t node)
{
    if (pose->scale_chains) {
        update_chained_world(pose, node);
        return;
    }
    uint32_t parent = pose->scene->nodes.items[node].parent;
    mk_affine local = mk_affine_from_transform(&pose->locals[node]);
    pose->worlds[node] = parent == MK_NONE ? local : mk_affine_mul(&pose->worlds[parent], &local);
}

void mk_pose_update_world(mk_pose *pose, uint32_t node)
{
    update_world(pose, node);
}

void mk_pose_update_worlds(mk_pose *pose)
{
    for (uint32_t i = 0; i < pose->scene->nodes.count; i++)
        update_world(pose, i);
}

void mk_pose_sample(mk_pose *pose, const mk_clip *clip, double time)
{
    mk_pose_sample_locals(pose, clip, time);
    mk_pose_update_worlds(pose);
}

void mk_pose_blend(mk_pose *pose, const mk_pose *towards, float share)
{
    const mk_scene *scene = pose->scene;
    for (uint32_t i = 0; i < scene->nodes.count; i++)
        pose->locals[i] = mk_transform_blend(&pose->locals[i], &towards->locals[i], share);
    for (uint32_t i = 0; i < pose->morph_starts[scene->instances.count]; i++)
        pose->morph_weights[i] = pose->morph_weights[i] * (1 - share) + towards->morph_weights[i] * share;
    if (share >= 0.5f)
        memcpy(pose->shown, towards->shown, scene->instances.count * sizeof(bool));
    pose->moments[1] = towards->moments[0];
    pose->fade = share;
}

mk_affine mk_pose_instance_matrix(const mk_pose *pose, uint32_t instance)
{
    const mk_instance *placed = &pose->scene->instances.items[instance];
    return mk_affine_mul(&pose->worlds[placed->node], &placed->offset);
}

uint32_t mk_palette_size(const mk_scene *scene, uint32_t instance)
{
    uint32_t skin = scene->instances.items[instance].skin;
    return 1 + (skin == MK_NONE ? 0 : scene->skins.items[skin].joint_count);
}

mk_affine mk_pose_palette_entry(const mk_pose *pose, uint32_t instance, uint32_t entry)
{
    if (entry + 1 == mk_palette_size(pose->scene, instance))
        return mk_pose_instance_matrix(pose, instance);
    const mk_skin *skin = &pose->scene->skins.items[pose->scene->instances.items[instance].skin];
    return mk_affine_mul(&pose->worlds[skin->joints[entry]], &skin->inverse_binds[entry]);
}

void mk_pose_palette(const mk_pose *pose, uint32_t instance, mk_affine *palette)
{
    for (uint32_t i = 0, count = mk_palette_size(pose->scene, instance); i < count; i++)
        palette[i] = mk_pose_palette_entry(pose, instance, i);
}

mk_shape_mix mk_morph_mix(const mk_morph *morph, float weight)
{
    // The stops are the shapes with the empty one, at weight 0, among them.
    uint32_t negatives = 0;
    while (negatives < morph->shape_count && morph->shapes[negatives].at_weight < 0)
        negatives++;
    mk_shape_mix mix = {0};
    float stops[2] = {0};
    for (uint32_t stop = 0; stop <= morph->shape_count && (stop < 2 || stops[1] < weight); stop++) {
        mix.shapes[0] = mix.shapes[1];
        mix.shapes[1] = stop == negatives ? NULL : &morph->shapes[stop - (stop > negatives)];
        stops[0] = stops[1];
        stops[1] = mix.shapes[1] ? mix.shapes[1]->at_weight : 0;
    }
    if (morph->shape_count > 0) {
        mix.weights[1] = (weight - stops[0]) / (stops[1] - stops[0]);
        mix.weights[0] = 1 - mix.weights[1];
    }
    return mix;
}

const mk_vertex_track *mk_find_vertex_track(const mk_clip *clip, uint32_t instance)
{
    uint32_t count = clip ? clip->vertex_tracks.count : 0, low = 0;
    for (uint32_t high = count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (clip->vertex_tracks.items[middle].instance < instance)
            low = middle + 1;
        else
            high = middle;
    }
    return low < count && clip->vertex_tracks.items[low].instance == instance
               ? &clip->vertex_tracks.items[low]
               : NULL;
}
