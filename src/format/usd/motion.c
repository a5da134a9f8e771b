#include "format/usd/motion.h"

bool mk_usd_add_track(mk_usd_reader *r, mk_track track)
{
    return mk_usd_reader_spend(r, sizeof track + sizeof(float) * (double)track.curve.key_count) &&
           MK_PUSH(r->job, &r->clip->shared.pool, &r->clip->tracks, track);
}

uint32_t mk_usd_add_node(mk_usd_reader *r, const char *name, uint32_t parent, const mk_usd_motion *motion)
{
    if (!name || !mk_usd_reader_spend(r, (double)(sizeof(mk_node) + strlen(name))) ||
        !mk_within_limit(r->job, MK_LIMIT_INSTANCES, r->scene->nodes.count + 1.0))
        return MK_NONE;
    uint32_t node = mk_scene_push_node(r->job, r->scene, name, parent, motion->rest),
             gimbal = r->clip->gimbals.count;
    bool added = node != MK_NONE;
    if (added && motion->gimbal &&
        (added = MK_PUSH(r->job, &r->clip->shared.pool, &r->clip->gimbals, *motion->gimbal)))
        r->clip->gimbals.items[gimbal].node = node;
    for (uint32_t i = 0; added && i < MK_COUNT(motion->curves); i++) {
        mk_track track = motion->gimbal
                             ? (mk_track){.channel = MK_CHANNEL_GIMBAL, .target = gimbal, .element = i}
                             : (mk_track){.channel = i, .target = node};
        track.curve = motion->curves[i];
        added = track.curve.key_count == 0 || mk_usd_add_track(r, track);
    }
    return added ? node : MK_NONE;
}

bool mk_usd_make_curve(mk_usd_reader *r, const mk_usd_table *table, uint32_t column, uint32_t width,
                       mk_curve *curve)
{
    const float *from = table->values + column;
    size_t same = 1, size = width * sizeof(float);
    while (same < table->count &&
           memcmp((const void *)from, (const void *)(from + same * table->width), size) == 0)
        same++;
    uint32_t count = same < table->count ? table->count : 1;
    float *times = MK_NEW_RAW(r->job, &r->clip->shared.pool, float, (size_t)count *(1 + width)),
          *values = times ? times + count : NULL;
    mk_quat turn = MK_QUAT_IDENTITY;
    for (size_t k = 0; times && k < count; k++) {
        times[k] = count > 1 ? (float)table->times[k] : 0;
        memcpy(values + k * width, from + k * table->width, size);
        if (width == 4) {
            mk_quat *key = (mk_quat *)values + k;
            *key = turn = mk_quat_scale(mk_quat_normalise(*key), mk_quat_dot(*key, turn) < 0 ? -1 : 1);
        }
    }
    *curve = (mk_curve){.width = width, .key_count = count, .times = times, .values = values};
    return times != NULL;
}

bool mk_usd_key_motion(mk_usd_reader *r, mk_transform_keys keys, mk_usd_motion *motion)
{
    mk_steady_vanished_keys(&keys);
    mk_frame_blend start = mk_frames_around(keys.times, keys.count, 0);
    motion->rest = start.share > 0 ? mk_transform_blend(&keys.transforms[start.first],
                                                        &keys.transforms[start.second], start.share)
                                   : keys.transforms[start.first];
    return mk_make_transform_curves(r->job, &r->clip->shared.pool, &keys, motion->curves);
}
