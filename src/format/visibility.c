#include "format/visibility.h"

static bool shows(uint8_t own, bool parent_shows)
{
    return own == MK_AS_PARENT ? parent_shows : own == MK_SHOWN;
}

bool mk_inherit_visibility(mk_job *job, mk_pool *pool, mk_visibility_keys keys, double *bytes,
                           mk_visibility_track *track)
{
    if (keys.count == 0 || (keys.count == 1 && keys.values[0] == MK_AS_PARENT))
        return true;
    *bytes += sizeof(double) * ((double)keys.count + track->switch_count);
    if (!mk_within_limit(job, MK_LIMIT_INFLATED_BYTES, *bytes))
        return false;
    const mk_visibility_track parent = *track;
    bool parent_shows = parent.shown_at_first;
    bool shown = track->shown_at_first = shows(keys.values[0], parent_shows);
    MK_ARRAY(double) switches = {0};
    for (uint32_t key = 1, passed = 0; key < keys.count || passed < parent.switch_count;) {
        double time = fmin(key < keys.count ? keys.times[key] : INFINITY,
                           passed < parent.switch_count ? parent.switches[passed] : INFINITY);
        while (key < keys.count && !(keys.times[key] > time + MK_FRAME_SLACK))
            key++;
        for (; passed < parent.switch_count && !(parent.switches[passed] > time + MK_FRAME_SLACK); passed++)
            parent_shows = !parent_shows;
        if (shown == shows(keys.values[key - 1], parent_shows))
            continue;
        shown = !shown;
        if (!MK_PUSH(job, pool, &switches, time))
            return false;
    }
    track->switches = switches.items;
    track->switch_count = switches.count;
    return true;
}

typedef struct resolver {
    mk_job *job;
    mk_scene *scene;
    const bool *independent;
    // For each node.
    bool *hidden_at_rest;
    const mk_visibility_keys **keys; // in the clip at hand, or NULL
    mk_visibility_track *tracks;
    double bytes;
} resolver;

static bool resolve_nodes(resolver *r, mk_pool *pool)
{
    r->bytes += (double)r->scene->nodes.count + r->scene->instances.count;
    bool done = mk_within_limit(r->job, MK_LIMIT_INFLATED_BYTES, r->bytes);
    for (uint32_t i = 0; done && i < r->scene->nodes.count; i++) {
        uint32_t parent = r->scene->nodes.items[i].parent;
        r->tracks[i] =
            parent == MK_NONE || (r->independent && r->independent[i]) ? MK_ALWAYS_SHOWN : r->tracks[parent];
        if (r->keys[i])
            done = mk_inherit_visibility(r->job, pool, *r->keys[i], &r->bytes, &r->tracks[i]);
        else if (r->hidden_at_rest[i])
            r->tracks[i] = (mk_visibility_track){.shown_at_first = false};
        r->keys[i] = NULL;
    }
    return done;
}

static bool add_tracks(resolver *r, mk_clip *clip)
{
    bool done = resolve_nodes(r, &clip->shared.pool);
    for (uint32_t i = 0; done && i < r->scene->instances.count; i++) {
        const mk_instance *instance = &r->scene->instances.items[i];
        mk_visibility_track track = r->tracks[instance->node];
        track.instance = i;
        if (track.switch_count == 0 && track.shown_at_first != instance->unseen)
            continue;
        r->bytes += sizeof track;
        done = MK_PUSH(r->job, &clip->shared.pool, &clip->visibility_tracks, track);
    }
    return done;
}

static bool resolve(resolver *r, mk_pool *pool, const mk_keyed_nodes *keyed)
{
    mk_scene *scene = r->scene;
    for (uint32_t i = 0; i < keyed->count; i++)
        r->hidden_at_rest[keyed->items[i].node] = keyed->items[i].hidden_at_rest;
    if (!resolve_nodes(r, pool))
        return false;
    for (uint32_t i = 0; i < scene->instances.count; i++)
        scene->instances.items[i].unseen = !r->tracks[scene->instances.items[i].node].shown_at_first;
    // These are now truly hidden, and need no warning that they are drawn.
    for (uint32_t i = 0; i < scene->nodes.count; i++)
        scene->nodes.items[i].hidden &= r->tracks[i].shown_at_first;
    for (uint32_t clip = 0, next = 0; clip < scene->clips.count; clip++) {
        for (; next < keyed->count && keyed->items[next].clip == clip; next++)
            r->keys[keyed->items[next].node] = &keyed->items[next].keys;
        if (!add_tracks(r, (mk_clip *)scene->clips.items[clip]))
            return false;
    }
    return true;
}

bool mk_add_keyed_visibility(mk_job *job, mk_scene *scene, const mk_keyed_nodes *keyed,
                             const bool *independent)
{
    if (keyed->count == 0)
        return true;
    mk_pool pool = mk_pool_make(job);
    resolver r = {.job = job,
                  .scene = scene,
                  .independent = independent,
                  .hidden_at_rest = MK_NEW(job, &pool, bool, scene->nodes.count),
                  .keys = MK_NEW(job, &pool, const mk_visibility_keys *, scene->nodes.count),
                  .tracks = MK_NEW(job, &pool, mk_visibility_track, scene->nodes.count)};
    bool done = r.hidden_at_rest && r.keys && r.tracks && resolve(&r, &pool, keyed);
    mk_pool_free(&pool);
    return done;
}

bool mk_visibility_curve(mk_job *job, mk_pool *pool, const mk_clip *clip, const mk_visibility_track *track,
                         mk_curve *curve)
{
    float *times = MK_NEW(job, pool, float, track->switch_count + (size_t)1);
    float *values = MK_NEW(job, pool, float, track->switch_count + (size_t)1);
    if (!times || !values)
        return false;
    uint32_t last = 0;
    values[0] = track->shown_at_first;
    for (uint32_t i = 0; i < track->switch_count && track->switches[i] <= clip->duration + MK_FRAME_SLACK;
         i++) {
        float time = (float)fmin(track->switches[i], clip->duration), value = 1 - values[last];
        if (time > times[last] + MK_FRAME_SLACK)
            times[++last] = time;
        values[last] = value;
    }
    *curve = (mk_curve){
        .width = 1, .key_count = last + 1, .segment = MK_SEGMENT_STEP, .times = times, .values = values};
    return true;
}
