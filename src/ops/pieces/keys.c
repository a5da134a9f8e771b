#include "ops/pieces/keys.h"

// What is scaled to nothing has no rotation, and has kept its last. It should come back without a spin, so
// all but the key that it vanishes on take the rotation that follows.
static void turn_while_unseen(mk_body *piece, uint32_t count)
{
    for (uint32_t k = count - 1; piece->sizes && piece->rotations && k-- > 0;)
        if (piece->sizes[k].x == 0 && (k == 0 || piece->sizes[k - 1].x == 0))
            piece->rotations[k] = piece->rotations[k + 1];
}

bool mk_record_piece_keys(mk_follower *f, mk_pool *pool, mk_bodies pieces, double *bytes)
{
    uint32_t count = f->sample_count;
    for (const mk_body *piece = pieces.items; piece != MK_END(pieces); piece++)
        *bytes += (double)count *
                  (double)((piece->moves + piece->scales) * sizeof(mk_vec3) + piece->turns * sizeof(mk_quat));
    if (!mk_within_limit(f->job, MK_LIMIT_INFLATED_BYTES, *bytes))
        return false;
    for (mk_body *piece = pieces.items; piece != MK_END(pieces); piece++) {
        piece->places = piece->moves ? MK_NEW(f->job, pool, mk_vec3, count) : NULL;
        piece->rotations = piece->turns ? MK_NEW(f->job, pool, mk_quat, count) : NULL;
        piece->sizes = piece->scales ? MK_NEW(f->job, pool, mk_vec3, count) : NULL;
    }
    if (mk_job_failed(f->job) || !mk_follow_bodies(f, pieces, false))
        return false;
    for (mk_body *piece = pieces.items; piece != MK_END(pieces); piece++) {
        if (piece->soft)
            return mk_bad_input(f->job, "the cache of '%s' changed while it was read", f->mesh->name);
        turn_while_unseen(piece, count);
    }
    return true;
}

typedef struct keyer {
    mk_job *job;
    mk_clip *clip;
    const float *times;
    uint32_t first, count; // of the samples
} keyer;

// With no `keys` the channel holds `constant`, which needs a key only if the node rests otherwise.
static bool add_track(const keyer *k, uint32_t node, mk_channel channel, const void *keys,
                      const void *constant, const void *rest)
{
    mk_pool *pool = &k->clip->shared.pool;
    uint32_t width = mk_channel_width(channel);
    if (!keys && memcmp(constant, rest, width * sizeof(float)) == 0)
        return true;
    mk_curve curve = {.width = width,
                      .key_count = keys ? k->count : 1,
                      .times = k->times,
                      .values = keys ? (const float *)keys + (size_t)k->first * width
                                     : MK_COPY(k->job, pool, float, constant, width)};
    return curve.values && MK_PUSH(k->job, pool, &k->clip->tracks,
                                   (mk_track){.channel = channel, .target = node, .curve = curve});
}

bool mk_add_piece_tracks(mk_job *job, mk_clip *clip, const mk_vertex_track *track, uint32_t first_sample,
                         mk_bodies pieces, uint32_t first_node, const mk_rigid_pose *defaults)
{
    float *times = MK_NEW_RAW(job, &clip->shared.pool, float, track->frames->frame_count);
    keyer k = {job, clip, times, first_sample, track->frames->frame_count};
    for (uint32_t i = 0; times && i < k.count; i++)
        times[i] = (float)(track->frames->times[i] - track->time_offset);
    bool added = times != NULL;
    for (uint32_t i = 0; added && i < pieces.count; i++) {
        const mk_body *piece = &pieces.items[i];
        mk_transform held = mk_transform_of_pose(&piece->first), rest = mk_transform_of_pose(&defaults[i]);
        uint32_t node = first_node + i;
        added = add_track(&k, node, MK_CHANNEL_TRANSLATION, piece->places, &held.translation,
                          &rest.translation) &&
                add_track(&k, node, MK_CHANNEL_ROTATION, piece->rotations, &held.rotation, &rest.rotation) &&
                add_track(&k, node, MK_CHANNEL_SCALE, piece->sizes, &held.scale, &rest.scale);
    }
    return added;
}
