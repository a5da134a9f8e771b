#include "bake/frames.h"

#include "bake/kinds/kind.h"
#include "bake/layout.h"

static float from_half(uint16_t bits)
{
    uint32_t exponent = bits >> 10 & 31, fraction = bits & 1023;
    float size = exponent == 31  ? (fraction ? NAN : INFINITY)
                 : exponent == 0 ? (float)fraction * 0x1p-24f
                                 : (float)(fraction + 1024) * (float)(1U << exponent) * 0x1p-25f;
    return bits >> 15 ? -size : size;
}

static float sample_at(mk_precision precision, const mk_picture *images, size_t at)
{
    const uint8_t *high = images[0].rgb, *low = images[1].rgb;
    switch (precision) {
    case MK_PRECISION_HALF:
        return from_half(((const uint16_t *)images[0].rgb)[at]);
    case MK_PRECISION_FLOAT:
        return ((const float *)images[0].rgb)[at];
    case MK_PRECISION_SPLIT16:
        return (float)(256 * high[at] + low[at]) / 65535;
    default:
        return (float)high[at] / 255;
    }
}

static mk_frame_view view_frame(const mk_baked *baked, mk_texture_kind kind, uint32_t frame)
{
    const mk_manifest *manifest = &baked->manifest;
    uint32_t width = mk_texture_width(manifest, kind), frames = manifest->frames_per_page;
    bool in_blocks = manifest->kind->interleaved;
    size_t row = (size_t)(frame % frames) * (in_blocks ? 1 : mk_texture_rows(manifest, kind));
    return (mk_frame_view){&manifest->textures[kind], baked->pages[kind][frame / frames].images, row * width,
                           in_blocks ? (size_t)(frames - 1) * width : 0, width};
}

mk_vec3 mk_entry_at(const mk_frame_view *view, uint32_t entry)
{
    mk_precision precision = view->texture->precision;
    size_t at = 3 * (view->first + entry + (view->gap ? entry / view->width * view->gap : 0));
    mk_vec3 rgb = {sample_at(precision, view->images, at), sample_at(precision, view->images, at + 1),
                   sample_at(precision, view->images, at + 2)};
    return mk_add(mk_mul(rgb, view->texture->scale), view->texture->bias);
}

mk_frame_pair mk_frames_at(const mk_baked *baked, uint32_t clip, double time)
{
    uint32_t first = baked->manifest.clips[clip].first_frame;
    mk_cursor cursor = mk_cursor_at(&baked->manifest.clips[clip], time);
    mk_frame_pair now = {.baked = baked, .blend = cursor.blend};
    for (mk_texture_kind kind = 0; kind < MK_COUNT(now.frames); kind++) {
        if (!baked->pages[kind])
            continue;
        now.frames[kind][0] = view_frame(baked, kind, first + cursor.a);
        now.frames[kind][1] = view_frame(baked, kind, first + cursor.b);
    }
    return now;
}

mk_vec3 mk_channel_at(const mk_frame_pair *now, mk_texture_kind channel, uint32_t slot)
{
    const mk_frame_view *frames = now->frames[channel];
    if (!frames->images)
        return mk_v3(0, 0, 0);
    return mk_lerp(mk_entry_at(&frames[0], slot), mk_entry_at(&frames[1], slot), now->blend);
}
