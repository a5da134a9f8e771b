#include "format/transform_keys.h"

static bool has_vanished(const mk_transform *transform)
{
    return mk_equal(transform->scale, mk_v3(0, 0, 0));
}

void mk_steady_vanished_keys(mk_transform_keys *keys)
{
    mk_transform *t = keys->transforms;
    for (uint32_t k = 1; k < keys->count; k++)
        t[k].rotation = has_vanished(&t[k]) ? t[k - 1].rotation : t[k].rotation;
    for (uint32_t k = keys->count - 1; k > 0; k--)
        if (has_vanished(&t[k - 1]) && !has_vanished(&t[k]) && (k == 1 || has_vanished(&t[k - 2])))
            t[k - 1].rotation = t[k].rotation;
}

static void write_channel(const mk_transform_keys *keys, mk_channel channel, float *values)
{
    uint32_t width = mk_channel_width(channel);
    mk_quat rotation = MK_QUAT_IDENTITY;
    for (uint32_t k = 0; k < keys->count; k++) {
        const mk_transform *key = &keys->transforms[k];
        // Not every program that a converted clip reaches takes the short way round.
        rotation = mk_quat_scale(key->rotation, mk_quat_dot(key->rotation, rotation) < 0 ? -1 : 1);
        const void *parts[] = {&key->translation, &rotation, &key->scale, &key->shear};
        memcpy(values + (size_t)k * width, parts[channel], width * sizeof(float));
    }
}

bool mk_make_transform_curves(mk_job *job, mk_pool *pool, const mk_transform_keys *keys, mk_curve curves[4])
{
    memset(curves, 0, 4 * sizeof *curves);
    if (keys->count == 1)
        return true;
    float *times = MK_NEW_RAW(job, pool, float, keys->count);
    for (uint32_t k = 0; times && k < keys->count; k++)
        times[k] = (float)keys->times[k];
    for (mk_channel channel = MK_CHANNEL_TRANSLATION; channel <= MK_CHANNEL_SHEAR; channel++) {
        uint32_t width = mk_channel_width(channel);
        size_t count = (size_t)keys->count * width, same = width;
        float *values = MK_NEW_RAW(job, pool, float, count);
        if (!times || !values)
            return false;
        write_channel(keys, channel, values);
        // Taking a matrix apart leaves rounding in a scale that never changes.
        float slack = channel == MK_CHANNEL_SCALE ? 1e-6f : 0;
        while (same < count && fabsf(values[same] - values[same % width]) <= slack * fabsf(values[same]))
            same++;
        if (same < count)
            curves[channel] =
                (mk_curve){.width = width, .key_count = keys->count, .times = times, .values = values};
        else
            mk_free(pool, values);
    }
    return true;
}
