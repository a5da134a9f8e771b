#include "dress/morphs.h"

#include "base/text.h"

#include <string.h>

static const char *without_deformer(const char *name)
{
    const char *dot = strchr(name, '.');
    return dot && strncmp(name, "blendShape", 10) == 0 ? dot + 1 : name;
}

uint32_t mk_find_morph(const mk_mesh *mesh, const char *name)
{
    for (uint32_t i = 0; *name && i < mesh->morph_count; i++)
        if (strcmp(mesh->morphs[i].name, name) == 0)
            return i;
    for (uint32_t i = 0; *name && i < mesh->morph_count; i++)
        if (mk_equal_ignoring_case(without_deformer(mesh->morphs[i].name), without_deformer(name)))
            return i;
    return MK_NONE;
}

float mk_default_morph_weight(const mk_scene *scene, mk_morph_ref ref)
{
    const float *weights = scene->instances.items[ref.instance].morph_weights;
    return weights ? weights[ref.morph] : mk_instance_mesh(scene, ref.instance)->morphs[ref.morph].weight;
}

bool mk_drives_morph(const mk_track *track, mk_morph_ref ref)
{
    return track->channel == MK_CHANNEL_MORPH && track->target == ref.instance && track->element == ref.morph;
}

bool mk_copy_morph_tracks(mk_job *job, mk_clip *clip, mk_morph_ref to, const mk_clip *lender,
                          mk_morph_ref from)
{
    for (uint32_t i = 0; i < lender->tracks.count; i++) {
        mk_track track = lender->tracks.items[i];
        if (!mk_drives_morph(&track, from))
            continue;
        track.target = to.instance;
        track.element = to.morph;
        if (!MK_PUSH(job, &clip->shared.pool, &clip->tracks, track))
            return false;
    }
    return true;
}

mk_morph_ref mk_leading_morph(const mk_scene *scene, uint32_t body_instances, mk_morph_ref follower)
{
    const char *name = mk_instance_mesh(scene, follower.instance)->morphs[follower.morph].name;
    mk_morph_ref leader = {0, MK_NONE};
    for (uint32_t i = 0; i < body_instances && leader.morph == MK_NONE; i++)
        leader = (mk_morph_ref){i, mk_find_morph(mk_instance_mesh(scene, i), name)};
    return leader;
}

typedef struct following {
    mk_morph_ref follower, leader;
} following;

typedef MK_ARRAY(following) followings;

static bool find_leaders(mk_job *job, mk_pool *pool, mk_scene *scene, uint32_t body_instances,
                         uint32_t instance, followings *found)
{
    const mk_mesh *mesh = mk_instance_mesh(scene, instance);
    if (mesh->morph_count == 0)
        return true;
    float *weights = MK_NEW(job, &scene->pool, float, mesh->morph_count);
    if (!weights)
        return false;
    for (uint32_t m = 0; m < mesh->morph_count; m++) {
        following pair = {{instance, m},
                          mk_leading_morph(scene, body_instances, (mk_morph_ref){instance, m})};
        bool led = pair.leader.morph != MK_NONE;
        weights[m] = mk_default_morph_weight(scene, led ? pair.leader : pair.follower);
        if (led && !MK_PUSH(job, pool, found, pair))
            return false;
    }
    scene->instances.items[instance].morph_weights = weights;
    return true;
}

bool mk_follow_morphs(mk_job *job, mk_pool *pool, mk_scene *scene, uint32_t body_instances, uint32_t first)
{
    followings found = {0};
    for (uint32_t i = first; i < scene->instances.count; i++)
        if (!find_leaders(job, pool, scene, body_instances, i, &found))
            return false;
    for (uint32_t c = 0; found.count > 0 && c < scene->clips.count; c++) {
        const mk_clip *original = scene->clips.items[c];
        mk_clip *clip = mk_clip_derive(job, original);
        bool copied = mk_scene_replace_clip(scene, c, clip);
        for (uint32_t i = 0; copied && i < found.count; i++)
            copied =
                mk_copy_morph_tracks(job, clip, found.items[i].follower, original, found.items[i].leader);
        if (!copied || !mk_clip_finish(job, clip))
            return false;
    }
    return true;
}
