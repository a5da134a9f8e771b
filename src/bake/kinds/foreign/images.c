// Row = block * frames + frame, where a block is `width` slots. Unreal's layout is the case of one block.
#include "bake/kinds/foreign/foreign.h"

#include "bake/extent.h"
#include "base/text.h"
#include "image/image.h"

enum {
    BAND_ROWS = 16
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
    const mk_bake_plan *plan;
    mk_manifest *manifest;
    mk_sample_space *space;
    mk_surface pose;
    foreign_image images[2];
    uint32_t image_count;
} foreign_bake;

static void sample_frame(const foreign_bake *bake, uint32_t frame)
{
    const mk_manifest *manifest = bake->manifest;
    const mk_manifest_clip *clip = &manifest->clips[mk_clip_of_frame(manifest, frame)];
    double time = clip->start + mk_frame_time(clip, frame - clip->first_frame);
    mk_sample(bake->space, clip->source_clip, time, &bake->pose);
}

static bool find_extents(const foreign_bake *bake, mk_box *range)
{
    const mk_bake_plan *plan = bake->plan;
    mk_manifest *manifest = bake->manifest;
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
    *range = mk_affine_box(&manifest->from_gltf, mk_extent_box(&offsets));
    return true;
}

static bool open_image(foreign_bake *bake, mk_texture_kind kind, const char *ending, mk_packing packing)
{
    const mk_bake_plan *plan = bake->plan;
    mk_manifest *manifest = bake->manifest;
    mk_pixels pixels = packing.precision == MK_PRECISION_8BIT   ? MK_PIXELS_BYTE
                       : packing.precision == MK_PRECISION_HALF ? MK_PIXELS_HALF
                                                                : MK_PIXELS_FLOAT;
    mk_image_format format = {pixels, manifest->width, manifest->rows_per_frame * manifest->frames_per_page,
                              plan->options->compression};
    const char *name = mk_format(bake->job, plan->pool, "%s%s%s", plan->options->name, ending,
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

// Past the last slot a row keeps what the band held before, which no vertex reads.
static void fill_row(const foreign_bake *bake, uint32_t row)
{
    const mk_bake_plan *plan = bake->plan;
    const mk_manifest *manifest = bake->manifest;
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
    uint32_t height = bake->manifest->rows_per_frame * bake->manifest->frames_per_page;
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

static bool begin_sampling(foreign_bake *bake, bool normals)
{
    bake->space = mk_sample_space_create(bake->job, bake->pool, bake->plan->sampler);
    return bake->space &&
           mk_surface_init(bake->job, bake->pool, &bake->pose, bake->plan->slots.count, normals, false);
}

bool mk_foreign_find_extents(mk_job *job, const mk_bake_plan *plan, mk_manifest *manifest, mk_box *offsets)
{
    mk_pool pool = mk_pool_make(job);
    foreign_bake bake = {.job = job, .pool = &pool, .plan = plan, .manifest = manifest};
    bool ok = begin_sampling(&bake, false) && find_extents(&bake, offsets);
    mk_pool_free(&pool);
    return ok;
}

bool mk_foreign_write(mk_job *job, mk_output *output, const mk_bake_plan *plan,
                      const mk_foreign_images *images, mk_manifest *manifest)
{
    mk_pool pool = mk_pool_make(job);
    foreign_bake bake = {.job = job, .pool = &pool, .output = output, .plan = plan, .manifest = manifest};
    bool normals = !plan->options->no_normals;
    bool ok = begin_sampling(&bake, normals) &&
              open_image(&bake, MK_BAKED_POSITION, images->offsets_ending, images->offsets) &&
              (!normals || open_image(&bake, MK_BAKED_NORMAL, images->normals_ending,
                                      mk_packing_for_directions(MK_PRECISION_8BIT, &plan->from_gltf))) &&
              write_rows(&bake);
    for (uint32_t i = 0; i < bake.image_count; i++)
        mk_band_destroy(bake.images[i].band);
    mk_pool_free(&pool);
    return ok;
}
