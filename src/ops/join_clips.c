// Playing clips together. Each *property* that a clip can drive, such as a node's rotation or a morph's
// weight, is taken from one clip: the first that moves it or, as exporters also key what stands still, the
// first that sets it.
#include "ops/join_clips.h"

#include "eval/curve.h"

enum {
    NODE_PROPERTIES = MK_CHANNEL_SHEAR + 1,
    // An instance's, before those of its morphs.
    VERTICES = 0,
    VISIBILITY = 1,
    INSTANCE_PROPERTIES = 2,
};

typedef struct claim {
    uint32_t clip;
    bool is_set, moves;
} claim;

typedef struct owners {
    const mk_scene *scene;
    bool *has_gimbal;        // in some clip, which makes the node's whole transform one property
    size_t *instance_starts; // among the claims
    claim *claims;
    uint32_t contested; // how often a clip moves what an earlier one does
    uint32_t first_winner, first_loser;
} owners;

static claim *node_claim(const owners *o, uint32_t node, mk_channel channel)
{
    return &o->claims[(size_t)node * NODE_PROPERTIES + (o->has_gimbal[node] ? 0 : channel)];
}

static claim *instance_claim(const owners *o, uint32_t instance, uint32_t property)
{
    return &o->claims[o->instance_starts[instance] + property];
}

static claim *track_claim(const owners *o, const mk_clip *clip, const mk_track *track)
{
    if (track->channel == MK_CHANNEL_MORPH)
        return instance_claim(o, track->target, INSTANCE_PROPERTIES + track->element);
    bool of_gimbal = track->channel == MK_CHANNEL_GIMBAL;
    return node_claim(o, of_gimbal ? clip->gimbals.items[track->target].node : track->target, track->channel);
}

static bool curve_moves(const mk_curve *curve)
{
    for (uint32_t key = 0; key + 1 < curve->key_count; key++)
        if (mk_segment_moves(curve, key))
            return true;
    return false;
}

static void stake(owners *o, claim *held, uint32_t clip, bool moves)
{
    if (!held->is_set || (moves && !held->moves)) {
        *held = (claim){clip, true, moves};
    } else if (moves && held->clip != clip && o->contested++ == 0) {
        o->first_winner = held->clip;
        o->first_loser = clip;
    }
}

static void stake_clip(owners *o, uint32_t index)
{
    const mk_clip *clip = o->scene->clips.items[index];
    for (uint32_t i = 0; i < clip->gimbals.count; i++)
        stake(o, node_claim(o, clip->gimbals.items[i].node, MK_CHANNEL_GIMBAL), index, false);
    for (uint32_t i = 0; i < clip->tracks.count; i++) {
        const mk_track *track = &clip->tracks.items[i];
        stake(o, track_claim(o, clip, track), index, curve_moves(&track->curve));
    }
    for (uint32_t i = 0; i < clip->vertex_tracks.count; i++)
        stake(o, instance_claim(o, clip->vertex_tracks.items[i].instance, VERTICES), index, true);
    for (uint32_t i = 0; i < clip->visibility_tracks.count; i++) {
        const mk_visibility_track *track = &clip->visibility_tracks.items[i];
        stake(o, instance_claim(o, track->instance, VISIBILITY), index, track->switch_count > 0);
    }
}

static bool find_owners(mk_job *job, mk_pool *pool, const mk_scene *scene, owners *o)
{
    *o = (owners){.scene = scene,
                  .has_gimbal = MK_NEW(job, pool, bool, scene->nodes.count),
                  .instance_starts = MK_NEW(job, pool, size_t, scene->instances.count + (size_t)1)};
    if (!o->has_gimbal || !o->instance_starts)
        return false;
    size_t *starts = o->instance_starts;
    starts[0] = (size_t)scene->nodes.count * NODE_PROPERTIES;
    for (uint32_t i = 0; i < scene->instances.count; i++)
        starts[i + 1] = starts[i] + INSTANCE_PROPERTIES + mk_instance_mesh(scene, i)->morph_count;
    o->claims = MK_NEW(job, pool, claim, starts[scene->instances.count]);
    if (!o->claims)
        return false;
    for (uint32_t c = 0; c < scene->clips.count; c++)
        for (uint32_t i = 0; i < scene->clips.items[c]->gimbals.count; i++)
            o->has_gimbal[scene->clips.items[c]->gimbals.items[i].node] = true;
    for (uint32_t c = 0; c < scene->clips.count; c++)
        stake_clip(o, c);
    return true;
}

// A clip's layers follow those already joined. Layer 0 is for the clips that have none.
static bool add_layers(mk_job *job, mk_clip *joined, const mk_clip *clip, uint32_t *first_layer)
{
    mk_pool *pool = &joined->shared.pool;
    if (clip->layers.count > 0 && joined->layers.count == 0 &&
        !MK_PUSH(job, pool, &joined->layers, (mk_layer){.mode = MK_LAYER_REPLACE, .weight = 1}))
        return false;
    *first_layer = clip->layers.count > 0 ? joined->layers.count : 0;
    return MK_EXTEND(job, pool, &joined->layers, clip->layers.items, clip->layers.count);
}

static bool add_curves(mk_job *job, mk_pool *scratch, const owners *o, uint32_t index, mk_clip *joined)
{
    const mk_clip *clip = o->scene->clips.items[index];
    mk_pool *pool = &joined->shared.pool;
    uint32_t *gimbal_map = MK_NEW(job, scratch, uint32_t, clip->gimbals.count);
    uint32_t first_layer = 0;
    bool ok = gimbal_map && add_layers(job, joined, clip, &first_layer);
    for (uint32_t i = 0; ok && i < clip->gimbals.count; i++) {
        gimbal_map[i] = joined->gimbals.count;
        if (node_claim(o, clip->gimbals.items[i].node, MK_CHANNEL_GIMBAL)->clip == index)
            ok = MK_PUSH(job, pool, &joined->gimbals, clip->gimbals.items[i]);
    }
    for (uint32_t i = 0; ok && i < clip->tracks.count; i++) {
        mk_track track = clip->tracks.items[i];
        if (track_claim(o, clip, &track)->clip != index)
            continue;
        track.layer += first_layer;
        track.target = track.channel == MK_CHANNEL_GIMBAL ? gimbal_map[track.target] : track.target;
        ok = MK_PUSH(job, pool, &joined->tracks, track);
    }
    return ok;
}

static bool add_clip(mk_job *job, mk_pool *scratch, const owners *o, uint32_t index, mk_clip *joined)
{
    const mk_clip *clip = o->scene->clips.items[index];
    mk_pool *pool = &joined->shared.pool;
    joined->duration = fmax(joined->duration, clip->duration);
    joined->frame_rate = fmax(joined->frame_rate, clip->frame_rate);
    joined->first_frame = index == 0 || joined->first_frame == clip->first_frame ? clip->first_frame : 0;
    joined->loop = clip->loop && (index == 0 || joined->loop);
    bool ok =
        mk_shared_borrow(job, &joined->shared, &clip->shared) && add_curves(job, scratch, o, index, joined);
    for (uint32_t i = 0; ok && i < clip->vertex_tracks.count; i++)
        if (instance_claim(o, clip->vertex_tracks.items[i].instance, VERTICES)->clip == index)
            ok = MK_PUSH(job, pool, &joined->vertex_tracks, clip->vertex_tracks.items[i]);
    for (uint32_t i = 0; ok && i < clip->visibility_tracks.count; i++)
        if (instance_claim(o, clip->visibility_tracks.items[i].instance, VISIBILITY)->clip == index)
            ok = MK_PUSH(job, pool, &joined->visibility_tracks, clip->visibility_tracks.items[i]);
    return ok;
}

bool mk_join_clips(mk_job *job, mk_scene *scene, const char *name)
{
    if (scene->clips.count == 0) {
        mk_warn(job, "option-ignored", "--join-clips has no effect: the model has no clips of its own");
        return true;
    }
    mk_pool scratch = mk_pool_make(job);
    owners o;
    mk_clip *joined = find_owners(job, &scratch, scene, &o) ? mk_clip_begin(job, name) : NULL;
    bool ok = joined != NULL;
    for (uint32_t i = 0; ok && i < scene->clips.count; i++)
        ok = add_clip(job, &scratch, &o, i, joined);
    if (ok && o.contested > 0)
        mk_warn(job, "animation-dropped",
                "--join-clips drops %u %s that an earlier clip also moves, as '%s' does for '%s'",
                o.contested, o.contested == 1 ? "channel" : "channels",
                scene->clips.items[o.first_winner]->name, scene->clips.items[o.first_loser]->name);
    mk_pool_free(&scratch);
    if (!mk_scene_replace_clip(scene, 0, mk_clip_finished(job, joined)))
        return false;
    while (scene->clips.count > 1)
        mk_clip_release(scene->clips.items[--scene->clips.count]);
    return true;
}

bool mk_clips_are_disjoint(mk_job *job, const mk_scene *scene)
{
    mk_pool pool = mk_pool_make(job);
    owners o;
    bool several = false;
    if (scene->clips.count > 1 && find_owners(job, &pool, scene, &o) && o.contested == 0) {
        uint32_t mover = MK_NONE;
        for (size_t i = 0; i < o.instance_starts[scene->instances.count]; i++) {
            if (!o.claims[i].moves)
                continue;
            several |= mover != MK_NONE && mover != o.claims[i].clip;
            mover = o.claims[i].clip;
        }
    }
    mk_pool_free(&pool);
    return several;
}
