#include "bake/manifest.h"

#include "bake/kinds/kind.h"
#include "options/targets.h"

const char *mk_mode_name(mk_bake_mode mode)
{
    static const char *const names[] = {"default", "vertex", "bone", "auto", "remesh", "sprite"};
    return names[mode];
}

mk_bake_mode mk_manifest_mode(const mk_manifest *manifest)
{
    const mk_part_layout *parts = manifest->effects.parts;
    return parts[MK_EFFECT_REMESH].lists > 0   ? MK_MODE_REMESH
           : parts[MK_EFFECT_SPRITE].lists > 0 ? MK_MODE_SPRITE
                                               : manifest->kind->mode;
}

const char *mk_precision_name(mk_precision precision)
{
    static const char *const names[] = {"default", "half", "float", "split16", "8bit"};
    return names[precision];
}

const char *mk_target_name(mk_target target)
{
    return mk_target_names[target];
}

bool mk_manifest_has(const mk_manifest *manifest, mk_texture_kind channel)
{
    const mk_manifest_bones *bones = &manifest->bones;
    const bool skinned[MK_BAKED_CHANNELS] = {bones->count > 0, bones->normals, bones->tangents};
    return skinned[channel] || manifest->textures[channel].page_count > 0;
}

uint64_t mk_total_frames(const mk_manifest_clip *clips, uint32_t count)
{
    uint64_t total = 0;
    for (uint32_t i = 0; i < count; i++)
        total += clips[i].frame_count;
    return total;
}

mk_baked_clip mk_public_clip(const mk_manifest_clip *clip)
{
    return (mk_baked_clip){clip->name,       clip->first_frame, clip->frame_count,
                           clip->step_count, clip->start,       clip->duration,
                           clip->loop,       clip->max_error,   clip->normal_error};
}

static const mk_step *find_step(const mk_manifest_clip *clip, uint32_t frame)
{
    uint32_t low = 0, high = clip->step_count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (clip->steps[middle].frame < frame)
            low = middle + 1;
        else
            high = middle;
    }
    return low < clip->step_count && clip->steps[low].frame == frame ? &clip->steps[low] : NULL;
}

mk_cursor mk_cursor_at(const mk_manifest_clip *clip, double time)
{
    if (clip->frame_count < 2 || !(clip->duration > 0))
        return (mk_cursor){0, 0, 0};
    time = time > 0 ? fmin(time, clip->duration) : 0;
    double frames = time / clip->duration * (clip->frame_count - 1);
    uint32_t frame = MK_MIN((uint32_t)frames, clip->frame_count - 2);
    mk_cursor cursor = {frame, frame + 1, (float)(frames - frame)};
    const mk_step *step = find_step(clip, frame);
    // Keys are floats, so a time within a float's rounding of a jump is at the jump.
    if (step)
        cursor.blend = time < step->time * (1 - FLT_EPSILON) ? 0.0f : 1.0f;
    return cursor;
}

double mk_frame_time(const mk_manifest_clip *clip, uint32_t frame)
{
    if (clip->frame_count < 2)
        return 0;
    return frame + 1 == clip->frame_count ? clip->duration : frame * clip->duration / (clip->frame_count - 1);
}

mk_quat mk_blend_rotations(mk_quat a, mk_quat b, float blend)
{
    float towards = mk_quat_dot(a, b) < 0 ? -blend : blend;
    return mk_quat_normalise(mk_quat_add_scaled(mk_quat_scale(a, 1 - blend), b, towards));
}

mk_transform mk_track_at(const mk_transform *track, mk_cursor cursor)
{
    const mk_transform *a = &track[cursor.a], *b = &track[cursor.b];
    return (mk_transform){.translation = mk_lerp(a->translation, b->translation, cursor.blend),
                          .rotation = mk_blend_rotations(a->rotation, b->rotation, cursor.blend),
                          .scale = mk_lerp(a->scale, b->scale, cursor.blend)};
}
