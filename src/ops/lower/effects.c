// No format that we write has changing meshes or animated colours. Some have keyed visibility.
#include "ops/lower/steps.h"

static void warn_of_loss(mk_job *job, const mk_scene *scene, const char *what, const char *outcome,
                         uint32_t instance)
{
    if (instance != MK_NONE)
        mk_warn(job, "animation-dropped", "the format has no %s, so %s, as on '%s'; a bake keeps this", what,
                outcome, mk_instance_name(scene, instance));
}

mk_scene *mk_without_effects(mk_job *job, const mk_scene *scene, mk_abilities can)
{
    mk_scene *plain = mk_scene_clone(job, scene);
    uint32_t remade = MK_NONE, colored = MK_NONE, hidden = MK_NONE;
    for (uint32_t c = 0; plain && c < scene->clips.count; c++) {
        const mk_clip *old = scene->clips.items[c];
        mk_clip *clip = mk_clip_derive(job, old);
        if (!mk_scene_replace_clip(plain, c, clip))
            return mk_scene_if(false, plain);
        clip->vertex_tracks.count = 0;
        for (uint32_t t = 0; t < old->vertex_tracks.count; t++) {
            mk_vertex_track track = old->vertex_tracks.items[t];
            remade = track.frames->read_mesh ? MK_MIN(remade, track.instance) : remade;
            colored = track.frames->has_colors ? MK_MIN(colored, track.instance) : colored;
            if (!track.frames->read_mesh && !track.frames->keeps_shape)
                clip->vertex_tracks.items[clip->vertex_tracks.count++] = track;
        }
        if (can.visibility)
            continue;
        clip->visibility_tracks.count = 0;
        for (uint32_t t = 0; t < old->visibility_tracks.count; t++)
            hidden = MK_MIN(hidden, old->visibility_tracks.items[t].instance);
    }
    warn_of_loss(job, scene, "changing topology or particles", "one frame stands for them all", remade);
    warn_of_loss(job, scene, "animated colours", "the first ones stay", colored);
    warn_of_loss(job, scene, "keyed visibility", "meshes always show", hidden);
    return plain;
}

// A hidden node that no clip keys would be drawn when it is read back, so the first clip keys it.
static bool key_unseen(void *state, uint32_t index, const mk_clip *old, mk_clip *clip)
{
    (void)old;
    const mk_lowerer *lowerer = state;
    const mk_scene *scene = lowerer->scene;
    bool *tracked = index == 0 ? MK_NEW(lowerer->job, lowerer->pool, bool, scene->instances.count) : NULL;
    for (uint32_t t = 0; tracked && t < clip->visibility_tracks.count; t++)
        tracked[clip->visibility_tracks.items[t].instance] = true;
    for (uint32_t i = 0; tracked && i < scene->instances.count; i++)
        if (scene->instances.items[i].unseen && !tracked[i] &&
            !MK_PUSH(lowerer->job, &clip->shared.pool, &clip->visibility_tracks,
                     (mk_visibility_track){.instance = i}))
            return false;
    return !mk_job_failed(lowerer->job);
}

// Files hide a node with all that is on and under it.
static bool isolate(mk_lowerer *lowerer, mk_instance *instance, bool shares_node)
{
    mk_scene *scene = lowerer->scene;
    if (shares_node || scene->nodes.items[instance->node].is_bone)
        instance->node =
            mk_lower_add_node(lowerer, instance->node, "", instance->node, mk_transform_identity());
    if (instance->node == MK_NONE)
        return false;
    mk_node *nodes = scene->nodes.items, *own = &nodes[instance->node];
    own->is_bone = false;
    own->hidden = instance->unseen;
    for (uint32_t above = own->parent; above != MK_NONE && nodes[above].hidden; above = nodes[above].parent)
        nodes[above].hidden = false;
    return true;
}

bool mk_lower_visibility(mk_lowerer *lowerer)
{
    mk_scene *scene = lowerer->scene;
    uint32_t *loads =
        MK_NEW(lowerer->job, lowerer->pool, uint32_t, scene->nodes.count); // instances and children
    bool *keyed = MK_NEW(lowerer->job, lowerer->pool, bool, scene->instances.count);
    if (!loads || !keyed || !mk_lower_edit_clips(lowerer, key_unseen, lowerer))
        return false;
    for (uint32_t i = 0; i < scene->nodes.count; i++)
        if (scene->nodes.items[i].parent != MK_NONE)
            loads[scene->nodes.items[i].parent]++;
    for (uint32_t i = 0; i < scene->instances.count; i++)
        loads[scene->instances.items[i].node]++;
    for (uint32_t c = 0; c < scene->clips.count; c++)
        for (uint32_t t = 0; t < scene->clips.items[c]->visibility_tracks.count; t++)
            keyed[scene->clips.items[c]->visibility_tracks.items[t].instance] = true;
    for (uint32_t i = 0; i < scene->instances.count; i++) {
        mk_instance *instance = &scene->instances.items[i];
        if (keyed[i] && !isolate(lowerer, instance, loads[instance->node] > 1))
            return false;
    }
    return true;
}
