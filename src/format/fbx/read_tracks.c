// An animated property becomes tracks on a gimbal or on morphs, or keys of visibility.
#include "format/fbx/reader.h"

static bool read_component(fbx_reader *reader, fbx_take *take, const fbx_component_source *source)
{
    if (!mk_fbx_read_keys(reader, source->curve, take->start))
        return false;
    if (reader->keys.count > 0) {
        take->last_key = fmax(take->last_key, reader->keys.items[reader->keys.count - 1].time);
        return true;
    }
    return !isfinite(source->still) || MK_PUSH(reader->job, reader->pool, &reader->keys,
                                               (fbx_key){.value = source->still, .flags = FBX_KEY_LINEAR});
}

static bool push_track(fbx_reader *reader, fbx_take *take, mk_track track)
{
    track.layer = take->layer;
    return mk_fbx_spend(&reader->tree, sizeof track) &&
           MK_PUSH(reader->job, &take->clip->shared.pool, &take->clip->tracks, track);
}

static uint32_t find_gimbal(fbx_reader *reader, fbx_take *take, uint32_t node)
{
    mk_clip *clip = take->clip;
    uint32_t *known = &reader->node_gimbals[node]; // left as earlier takes had it
    if (*known < clip->gimbals.count && clip->gimbals.items[*known].node == node)
        return *known;
    *known = clip->gimbals.count;
    return MK_PUSH(reader->job, &clip->shared.pool, &clip->gimbals, reader->gimbals.items[node]) ? *known
                                                                                                 : MK_NONE;
}

static bool animate_part(fbx_reader *reader, fbx_take *take, const fbx_object *model, mk_gimbal_part part,
                         const fbx_component_source sources[3])
{
    if ((part == MK_GIMBAL_PRE_ROTATION || part == MK_GIMBAL_POST_ROTATION) &&
        !mk_fbx_rotation_is_active(reader, model))
        return true;
    double scale = mk_fbx_parts[part].is_length ? reader->metres : 1;
    for (unsigned axis = 0; axis < 3; axis++) {
        if (!read_component(reader, take, &sources[axis]))
            return false;
        if (reader->keys.count == 0)
            continue;
        mk_track track = {.channel = MK_CHANNEL_GIMBAL,
                          .target = find_gimbal(reader, take, model->index),
                          .element = part,
                          .component = (mk_component)(MK_X + axis)};
        if (track.target == MK_NONE)
            return false;
        // Exporters key everything, though most of it stands still. That costs nothing to play without a
        // track.
        if (take->layer == 0 && mk_fbx_keys_are_level(reader)) {
            mk_vec3 *held = &take->clip->gimbals.items[track.target].parts[part];
            *(axis == 0   ? &held->x
              : axis == 1 ? &held->y
                          : &held->z) = (float)(reader->keys.items[0].value * scale);
        } else if (!mk_fbx_make_curve(reader, take->clip, sources[axis].curve, scale, &track.curve) ||
                   !push_track(reader, take, track)) {
            return false;
        }
    }
    return true;
}

static bool animate_morphs(fbx_reader *reader, fbx_take *take, const fbx_object *driver, fbx_text property,
                           const fbx_component_source *source)
{
    if (fbx_ends_with(property, " (Shape)")) // MotionBuilder's name for it
        property.size -= strlen(" (Shape)");
    mk_track track = {.channel = MK_CHANNEL_MORPH};
    for (const fbx_morph_use *use = driver->morph_uses; use; use = use->next) {
        if (!mk_fbx_spend(&reader->tree, sizeof *use))
            return false;
        if (!fbx_same(use->property, property))
            continue;
        if (track.curve.key_count == 0) {
            if (!read_component(reader, take, source))
                return false;
            if (reader->keys.count == 0)
                return true;
            if (!mk_fbx_make_curve(reader, take->clip, source->curve, FBX_PERCENT, &track.curve))
                return false;
        }
        track.target = use->instance;
        track.element = use->morph;
        if (!push_track(reader, take, track))
            return false;
    }
    return true;
}

// 3ds Max fades it, and a mesh shows while it is above zero: from the frame after the start of a fade in.
static bool animate_visibility(fbx_reader *reader, fbx_take *take, const fbx_object *model,
                               const fbx_record *curve)
{
    if (!read_component(reader, take, &(fbx_component_source){curve, NAN}))
        return false;
    uint32_t count = reader->keys.count;
    if (count == 0)
        return true;
    double *times = MK_NEW_RAW(reader->job, reader->pool, double, count);
    uint8_t *values = MK_NEW_RAW(reader->job, reader->pool, uint8_t, count);
    if (!times || !values ||
        !mk_fbx_spend(&reader->tree, sizeof(mk_keyed_node) + (size_t)count * sizeof(double)))
        return false;
    const fbx_key *keys = reader->keys.items;
    double frame = 1 / (reader->frame_rate > 0 ? reader->frame_rate : 30);
    for (uint32_t k = 0; k < count; k++) {
        values[k] = keys[k].value > 0 ? MK_AS_PARENT : MK_HIDDEN;
        bool fades_in = k > 0 && values[k] != MK_HIDDEN && !(keys[k - 1].flags & FBX_KEY_CONSTANT);
        times[k] = fades_in ? fmin(keys[k].time, keys[k - 1].time + frame) : keys[k].time;
    }
    mk_keyed_node keyed = {reader->scene->clips.count,
                           model->index,
                           {count, times, values},
                           mk_fbx_scalar(reader, model, "Visibility", 1) == 0};
    return MK_PUSH(reader->job, reader->pool, &reader->visibility, keyed);
}

static bool warn_if_changing(fbx_reader *reader, fbx_take *take, const fbx_object *model,
                             const fbx_component_source sources[3])
{
    for (unsigned axis = 0; axis < 3; axis++) {
        if (!read_component(reader, take, &sources[axis]))
            return false;
        if (!mk_fbx_keys_are_level(reader) && mk_fbx_notice(reader, FBX_NOTICE_ANIMATED_GEOMETRIC))
            mk_warn(reader->job, "animation-dropped",
                    "animated geometric transformation is dropped, as on '%s'",
                    reader->scene->nodes.items[model->index].name);
    }
    return true;
}

bool mk_fbx_animate(fbx_reader *reader, fbx_take *take, const fbx_object *target, fbx_text property,
                    const fbx_component_source sources[3])
{
    if (target->kind == FBX_MODEL) {
        for (unsigned part = 0; part < MK_GIMBAL_PARTS; part++)
            if (fbx_is(property, mk_fbx_parts[part].property))
                return animate_part(reader, take, target, (mk_gimbal_part)part, sources);
        if (fbx_is(property, "Visibility"))
            return animate_visibility(reader, take, target, sources[0].curve);
        if (fbx_is(property, "GeometricTranslation") || fbx_is(property, "GeometricRotation") ||
            fbx_is(property, "GeometricScaling"))
            return warn_if_changing(reader, take, target, sources);
    }
    return animate_morphs(reader, take, target, property, &sources[0]);
}
