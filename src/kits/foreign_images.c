// Row = block * frames + frame, where a block is `width` slots. Unreal's layout is the case of one block.
#include "kits/foreign.h"

#include "bake/extent.h"
#include "bake/layout.h"
#include "bake/packing.h"
#include "base/text.h"
#include "image/image.h"
#include "kits/template.h"

#include <string.h>

enum {
    BAND_ROWS = 16,
    LARGEST_HALF = 65504,
};

typedef struct foreign_image {
    mk_packing packing;
    mk_band *band;
    mk_image_writer *writer;
} foreign_image;

typedef struct foreign_bake {
    mk_job *job;
    mk_pool *pool;
    mk_output *output;
    mk_bake_plan *plan;
    mk_sample_space *space;
    mk_surface pose;
    double low[3], high[3]; // what the offsets lie within, in the layout's space
    foreign_image images[2];
    uint32_t image_count;
} foreign_bake;

static void sample_frame(const foreign_bake *bake, uint32_t frame)
{
    const mk_manifest *manifest = &bake->plan->manifest;
    const mk_manifest_clip *clip = &manifest->clips[mk_clip_of_frame(manifest, frame)];
    double time = clip->start + mk_frame_time(clip, frame - clip->first_frame);
    mk_sample(bake->space, clip->source_clip, time, &bake->pose);
}

// Finds each clip's bounds, and the range of the offsets, widened to tenths as OpenVAT does.
static bool measure(foreign_bake *bake)
{
    mk_bake_plan *plan = bake->plan;
    mk_manifest *manifest = &plan->manifest;
    mk_extent offsets = mk_extent_empty();
    for (uint32_t c = 0; c < manifest->clip_count; c++) {
        mk_manifest_clip *clip = &manifest->clips[c];
        mk_extent bounds = mk_extent_empty();
        for (uint32_t frame = clip->first_frame; frame < clip->first_frame + clip->frame_count; frame++) {
            if (!mk_progress(bake->job, "measuring", (double)frame / manifest->frames_per_page))
                return false;
            sample_frame(bake, frame);
            mk_extent_include(&bounds, plan->kernels, bake->pose.position, (mk_planes){0}, manifest->slots);
            mk_extent_include(&offsets, plan->kernels, bake->pose.position, plan->first.position,
                              manifest->slots);
        }
        if (!mk_extent_is_finite(&bounds) || !mk_extent_is_finite(&offsets))
            return mk_fail_not_finite(bake->job, clip);
        clip->bounds = mk_affine_box(&manifest->from_gltf, mk_extent_box(&bounds));
    }
    mk_box range = mk_affine_box(&manifest->from_gltf, mk_extent_box(&offsets));
    for (uint32_t axis = 0; axis < 3; axis++) {
        bake->low[axis] = floor(10.0 * mk_axis(range.min, axis)) / 10;
        bake->high[axis] = fmax(ceil(10.0 * mk_axis(range.max, axis)) / 10, bake->low[axis] + 0.1);
        if (manifest->layout == MK_LAYOUT_EPIC && fmax(-bake->low[axis], bake->high[axis]) > LARGEST_HALF)
            return mk_bad_input(bake->job,
                                "a vertex moves more than 655 m, which the epic layout cannot hold; use "
                                "--scale or --unit, or leave out --layout");
    }
    return true;
}

// Unreal's are plain offsets. OpenVAT's run from 0 to 1 over the range.
static mk_packing position_packing(const foreign_bake *bake)
{
    mk_packing packing = mk_packing_for(MK_PRECISION_FLOAT, &bake->plan->manifest.from_gltf, (mk_box){0});
    packing.precision = bake->plan->options.precision;
    if (bake->plan->manifest.layout == MK_LAYOUT_EPIC)
        return packing;
    float span[3];
    for (size_t c = 0; c < 3; c++) {
        span[c] = (float)(bake->high[c] - bake->low[c]);
        float gain = (packing.precision == MK_PRECISION_8BIT ? 255.0f : 1.0f) / span[c];
        packing.gains[c] *= gain;
        packing.offsets[c] = (float)-bake->low[c] * gain;
    }
    packing.scale = mk_v3(span[0], span[1], span[2]);
    packing.bias = mk_v3((float)bake->low[0], (float)bake->low[1], (float)bake->low[2]);
    return packing;
}

// Bounds are of what a shader decodes, and a byte's rounding can take a vertex out of the source's.
static void allow_for_rounding(mk_manifest *manifest, const mk_packing *packing)
{
    mk_vec3 margin = mk_scale(packing->scale, packing->precision == MK_PRECISION_8BIT ? 0.5f / 255 : 0);
    for (mk_manifest_clip *clip = manifest->clips; clip < manifest->clips + manifest->clip_count; clip++)
        clip->bounds = (mk_box){mk_sub(clip->bounds.min, margin), mk_add(clip->bounds.max, margin)};
}

static bool open_image(foreign_bake *bake, mk_texture_kind kind, const char *ending, mk_packing packing)
{
    mk_bake_plan *plan = bake->plan;
    mk_manifest *manifest = &plan->manifest;
    mk_pixels pixels = packing.precision == MK_PRECISION_8BIT   ? MK_PIXELS_BYTE
                       : packing.precision == MK_PRECISION_HALF ? MK_PIXELS_HALF
                                                                : MK_PIXELS_FLOAT;
    mk_image_format format = {pixels, manifest->width, manifest->rows_per_frame * manifest->frames_per_page,
                              plan->options.compression};
    const char *name = mk_format(bake->job, plan->pool, "%s%s%s", plan->options.name, ending,
                                 pixels == MK_PIXELS_BYTE ? ".png" : ".exr");
    mk_page *page = name ? MK_COPY(bake->job, plan->pool, mk_page, &(mk_page){{name}}, 1) : NULL;
    if (!page)
        return false;
    manifest->textures[kind] = (mk_manifest_texture){packing.precision, packing.scale, packing.bias, page, 1};

    foreign_image *image = &bake->images[bake->image_count++];
    image->packing = packing;
    image->band = mk_band_create(bake->job, bake->pool, &format, BAND_ROWS);
    image->writer = image->band ? mk_image_begin(bake->job, bake->pool, bake->output, name, &format) : NULL;
    return image->writer != NULL;
}

static bool open_images(foreign_bake *bake)
{
    const mk_bake_plan *plan = bake->plan;
    bool epic = plan->manifest.layout == MK_LAYOUT_EPIC;
    mk_packing offsets = position_packing(bake);
    allow_for_rounding(&bake->plan->manifest, &offsets);
    return open_image(bake, MK_BAKED_POSITION, epic ? "" : "_vat", offsets) &&
           (plan->options.no_normals ||
            open_image(bake, MK_BAKED_NORMAL, epic ? "_Normals" : "_vnrm",
                       mk_packing_for_directions(MK_PRECISION_8BIT, &plan->manifest.from_gltf)));
}

// Past the last slot a row keeps what the band held before, which no vertex reads.
static void fill_row(const foreign_bake *bake, uint32_t row)
{
    const mk_bake_plan *plan = bake->plan;
    const mk_manifest *manifest = &plan->manifest;
    uint32_t first = row / manifest->frames_per_page * manifest->width;
    uint32_t count = MK_MIN(manifest->width, manifest->slots - first);
    sample_frame(bake, row % manifest->frames_per_page);
    const mk_texels attributes[2] = {{.values = bake->pose.position, .origin = plan->first.position},
                                     {.values = bake->pose.normal}};
    for (uint32_t i = 0; i < bake->image_count; i++) {
        mk_texels texels = mk_texels_part(&attributes[i], first, count);
        uint8_t *const rows[2] = {mk_band_row(bake->images[i].band, row % BAND_ROWS), NULL};
        mk_pack_texels(&bake->images[i].packing, plan->kernels, &texels, rows, manifest->width, 0);
    }
}

static bool write_rows(const foreign_bake *bake)
{
    uint32_t height = bake->plan->manifest.rows_per_frame * bake->plan->manifest.frames_per_page;
    for (uint32_t top = 0; top < height; top += BAND_ROWS) {
        uint32_t count = MK_MIN(BAND_ROWS, height - top);
        for (uint32_t row = top; row < top + count; row++)
            fill_row(bake, row);
        for (uint32_t i = 0; i < bake->image_count; i++) {
            const foreign_image *image = &bake->images[i];
            mk_band_pack(image->band, top, count);
            if (!mk_image_append(bake->job, image->writer, image->band) ||
                (top + count == height && !mk_image_end(bake->job, image->writer)))
                return false;
        }
        if (!mk_progress(bake->job, "baking", (double)(top + count) / height))
            return false;
    }
    return true;
}

// Clips are keys here, so a name that has come before gets its index added.
static void append_animation(mk_buffer *json, const mk_manifest *manifest, uint32_t index)
{
    const mk_manifest_clip *clip = &manifest->clips[index];
    bool repeated = false;
    for (uint32_t i = 0; i < index; i++)
        repeated = repeated || strcmp(manifest->clips[i].name, clip->name) == 0;
    mk_append_text(json, index ? ",\n    \"" : "\n    \"");
    mk_append_escaped(json, clip->name, MK_AS_STRING);
    if (repeated)
        mk_appendf(json, " #%u", index);
    double rate = clip->frame_count > 1 && clip->duration > 0 ? (clip->frame_count - 1) / clip->duration : 30;
    mk_appendf(json, "\": {\"startFrame\": %u, \"endFrame\": %u, \"framerate\": %g, \"looping\": %s}",
               clip->first_frame + 1, clip->first_frame + clip->frame_count, rate,
               clip->loop ? "true" : "false");
}

static bool write_remap_info(const foreign_bake *bake)
{
    const mk_manifest *manifest = &bake->plan->manifest;
    mk_buffer json = mk_buffer_make(bake->job, bake->pool);
    mk_appendf(
        &json,
        "{\n  \"os-remap\": {\"Min\": [%.1f, %.1f, %.1f], \"Max\": [%.1f, %.1f, %.1f], \"Frames\": %u},\n",
        bake->low[0], bake->low[1], bake->low[2], bake->high[0], bake->high[1], bake->high[2],
        manifest->frames_per_page);
    mk_append_text(&json, "  \"animations\": {");
    for (uint32_t i = 0; i < manifest->clip_count; i++)
        append_animation(&json, manifest, i);
    mk_append_text(&json, "\n  }\n}\n");
    const char *name = mk_format(bake->job, bake->pool, "%s-remap_info.json", bake->plan->options.name);
    return name && !json.failed && mk_output_put(bake->job, bake->output, name, mk_buffer_bytes(&json));
}

bool mk_foreign_write(mk_job *job, mk_output *output, mk_bake_plan *plan)
{
    mk_pool pool = mk_pool_make(job);
    foreign_bake bake = {.job = job, .pool = &pool, .output = output, .plan = plan};
    bake.space = mk_sample_space_create(job, &pool, plan->sampler);
    bool ok = bake.space &&
              mk_surface_init(job, &pool, &bake.pose, plan->slots.count, !plan->options.no_normals, false) &&
              measure(&bake) && open_images(&bake) && write_rows(&bake) &&
              (plan->manifest.layout == MK_LAYOUT_EPIC || write_remap_info(&bake));
    for (uint32_t i = 0; i < bake.image_count; i++)
        mk_band_destroy(bake.images[i].band);
    mk_pool_free(&pool);
    return ok;
}
