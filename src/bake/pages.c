#include "bake/pages.h"

#include "base/parallel.h"
#include "base/text.h"
#include "image/image.h"

enum {
    // A block stays in the last-level cache from filling to writing, and small bakes still have several.
    BLOCK_BYTES = 2 << 20,
    MOST_BLOCK_FRAMES = 32,
    // For a large mesh it grows up to this, to hold the frames that a task takes at once.
    LARGEST_BLOCK_BYTES = 32 << 20,
    MOST_IMAGES = 2 * MK_BAKED_KINDS,
    MOST_PAGES = 10000,
};

static uint32_t images_of(const mk_page_texture *texture)
{
    return texture->packing.precision == MK_PRECISION_SPLIT16 ? 2 : 1;
}

static mk_image_format format_of(const mk_bake_plan *plan, const mk_page_texture *texture, uint32_t frames)
{
    mk_precision precision = texture->packing.precision;
    mk_pixels pixels = mk_is_quantised(precision)        ? MK_PIXELS_BYTE
                       : precision == MK_PRECISION_FLOAT ? MK_PIXELS_FLOAT
                                                         : MK_PIXELS_HALF;
    return (mk_image_format){pixels, texture->grid.width, frames * texture->grid.rows_per_frame,
                             plan->options->compression};
}

static uint64_t frame_bytes(const mk_bake_plan *plan, const mk_page_set *set)
{
    uint64_t bytes = 0;
    for (uint32_t t = 0; t < set->count; t++) {
        mk_image_format format = format_of(plan, &set->textures[t], 1);
        bytes += (uint64_t)mk_row_size(&format) * format.height * images_of(&set->textures[t]);
    }
    return bytes;
}

static bool name_pages(mk_job *job, const mk_bake_plan *plan, const mk_page_texture *texture,
                       mk_manifest *manifest)
{
    static const char *const split_endings[] = {"high.png", "low.png"};
    const mk_packing *packing = &texture->packing;
    uint32_t count = mk_page_count(manifest);
    mk_page *pages = MK_NEW(job, plan->pool, mk_page, count);
    for (uint32_t page = 0; pages && page < count; page++) {
        for (uint32_t i = 0; i < images_of(texture); i++) {
            const char *name = plan->options->name;
            const char *kind = mk_texture_name(texture->kind);
            const char *ending = images_of(texture) == 2               ? split_endings[i]
                                 : mk_is_quantised(packing->precision) ? "png"
                                                                       : "exr";
            pages[page].files[i] = count > 1
                                       ? mk_format(job, plan->pool, "%s.%s.%u.%s", name, kind, page, ending)
                                       : mk_format(job, plan->pool, "%s.%s.%s", name, kind, ending);
        }
    }
    manifest->textures[texture->kind] =
        (mk_manifest_texture){packing->precision, packing->scale, packing->bias, pages, count};
    return !mk_job_failed(job);
}

bool mk_add_texture(mk_job *job, const mk_bake_plan *plan, mk_texture_kind kind, uint32_t entries,
                    mk_packing packing, mk_page_set *set)
{
    mk_grid grid;
    if (!mk_grid_for(job, entries, plan->options->max_size, &grid))
        return false;
    set->textures[set->count++] = (mk_page_texture){kind, grid, packing};
    return true;
}

bool mk_add_channels(mk_job *job, const mk_bake_plan *plan, uint32_t slots, mk_precision precision,
                     const mk_affine *space, mk_box range, mk_page_set *set)
{
    for (mk_texture_kind kind = 0; kind < MK_BAKED_CHANNELS; kind++) {
        const mk_baked_channel *channel = &mk_baked_channels[kind];
        if (channel->is_wanted(plan->options) &&
            !mk_add_texture(job, plan, kind, slots, channel->packing(precision, space, range), set))
            return false;
    }
    return true;
}

uint64_t mk_frame_gpu_bytes(const mk_page_set *set)
{
    uint64_t bytes = 0;
    for (const mk_page_texture *texture = set->textures; texture < set->textures + set->count; texture++)
        bytes += (uint64_t)texture->grid.width * texture->grid.rows_per_frame *
                 mk_texel_bytes(texture->packing.precision);
    return bytes;
}

bool mk_plan_pages(mk_job *job, const mk_bake_plan *plan, const mk_page_set *set, mk_manifest *manifest)
{
    uint64_t frames = plan->frame_count;
    if (!mk_within_limit(job, MK_LIMIT_OUTPUT_BYTES, (double)frames * (double)frame_bytes(plan, set)))
        return false;
    uint32_t rows = 1;
    for (uint32_t t = 0; t < set->count; t++)
        rows = MK_MAX(rows, set->textures[t].grid.rows_per_frame);
    mk_place_clips(manifest, plan->options->max_size, rows);
    if (mk_page_count(manifest) > MOST_PAGES)
        return mk_fail(job, MK_ERROR_LIMIT,
                       "each texture would have %u pages, and a bake has at most %d; raise "
                       "--max-size or bake fewer frames",
                       mk_page_count(manifest), MOST_PAGES);
    manifest->texture_bytes = frames * mk_frame_gpu_bytes(set) + mk_effects_gpu_bytes(manifest);
    for (uint32_t t = 0; t < set->count; t++)
        if (!name_pages(job, plan, &set->textures[t], manifest))
            return false;
    return true;
}

static uint32_t block_frames(const mk_bake_plan *plan, const mk_manifest *manifest, const mk_page_set *set)
{
    uint64_t bytes = MK_MAX(frame_bytes(plan, set), 1);
    uint64_t fewest = MK_MAX(MK_MIN(set->frames_at_once, LARGEST_BLOCK_BYTES / bytes), 1);
    uint64_t frames = MK_MAX(BLOCK_BYTES / bytes / fewest, 1) * fewest;
    uint64_t most = MK_MIN(plan->frame_count, manifest->frames_per_page);
    return (uint32_t)MK_MIN(frames, MK_MIN(most, MOST_BLOCK_FRAMES));
}

uint32_t mk_page_workers(const mk_job *job, const mk_bake_plan *plan, const mk_manifest *manifest,
                         const mk_page_set *set)
{
    uint32_t frames = (uint32_t)MK_MIN(plan->frame_count, manifest->frames_per_page);
    return mk_worker_count(job, (frames - 1) / block_frames(plan, manifest, set) + 1);
}

// One block of frames. Image i of texture t is at 2 * t + i, here and below.
struct mk_frame_rows {
    const mk_page_set *set;
    const mk_kernels *kernels;
    mk_band *bands[MOST_IMAGES];
};

typedef struct page_writer {
    mk_job *job;
    const mk_bake_plan *plan;
    const mk_manifest *manifest;
    const mk_page_set *set;
    mk_frame_task *task;
    void *argument;
    uint32_t block_frames;
    struct mk_frame_rows *blocks; // `depth` of them, used in turn
    uint64_t frames_done, total_frames;

    uint32_t first_frame, frame_count; // of the page
    mk_image_writer *images[MOST_IMAGES];
    // One for each file, so that workers write to different files at once.
    mk_outbox outboxes[MOST_IMAGES];
    uint32_t depth; // a block more than there are workers, so that a quick one need not wait for a slow one
} page_writer;

void mk_frame_put(const mk_frame *frame, uint32_t texture, uint32_t first_entry, const mk_texels *texels)
{
    const struct mk_frame_rows *block = frame->rows;
    const mk_page_texture *own = &block->set->textures[texture];
    mk_band *const *bands = &block->bands[(size_t)2 * texture];
    uint32_t width = own->grid.width;
    uint32_t row = frame->place * own->grid.rows_per_frame + first_entry / width;
    uint32_t column = first_entry % width;
    for (uint32_t done = 0; done < texels->count; row++, column = 0) {
        mk_texels part = mk_texels_part(texels, done, MK_MIN(texels->count - done, width - column));
        uint8_t *const rows[2] = {mk_band_row(bands[0], row), bands[1] ? mk_band_row(bands[1], row) : NULL};
        mk_pack_texels(&own->packing, block->kernels, &part, rows, width, column);
        done += part.count;
    }
}

static bool fill_block(const page_writer *writer, uint32_t worker, struct mk_frame_rows *block,
                       uint32_t first, uint32_t count)
{
    const mk_manifest *manifest = writer->manifest;
    for (uint32_t place = 0; place < count;) {
        uint32_t number = writer->first_frame + first + place;
        uint32_t clip = mk_clip_of_frame(manifest, number);
        uint32_t index = number - manifest->clips[clip].first_frame;
        uint32_t left = MK_MIN(count - place, manifest->clips[clip].frame_count - index);
        mk_frame frame = {clip,  index, worker, MK_MIN(left, MK_MAX(writer->set->frames_at_once, 1)),
                          block, place};
        if (!writer->task(writer->argument, &frame))
            return false;
        place += frame.count;
    }
    return true;
}

static bool write_block(void *argument, uint32_t item, uint32_t worker)
{
    page_writer *writer = argument;
    struct mk_frame_rows *block = &writer->blocks[item % writer->depth];
    mk_band *const *bands = block->bands;
    for (uint32_t i = 0; i < MOST_IMAGES; i++)
        if (bands[i])
            mk_outbox_reserve(&writer->outboxes[i], item);
    uint32_t first = item * writer->block_frames;
    uint32_t count = MK_MIN(writer->frame_count - first, writer->block_frames);
    bool ok = fill_block(writer, worker, block, first, count);
    for (uint32_t i = 0; ok && i < MOST_IMAGES; i++) {
        uint32_t rows = bands[i] ? writer->set->textures[i / 2].grid.rows_per_frame : 0;
        if (bands[i])
            mk_band_pack(bands[i], first * rows, count * rows);
    }
    for (uint32_t i = 0; i < MOST_IMAGES; i++)
        if (bands[i])
            mk_outbox_post(&writer->outboxes[i], item);
    return ok && mk_progress(writer->job, "baking",
                             (double)(writer->frames_done + first + count) / (double)writer->total_frames);
}

typedef struct page_image {
    const page_writer *writer;
    uint32_t index;
} page_image;

// A failure is left in the job.
static void append_block(void *argument, uint32_t item)
{
    const page_image *image = argument;
    const page_writer *writer = image->writer;
    if (!mk_job_failed(writer->job))
        mk_image_append(writer->job, writer->images[image->index],
                        writer->blocks[item % writer->depth].bands[image->index]);
}

static bool write_page(mk_pool *pool, mk_output *output, page_writer *writer, uint32_t page)
{
    mk_job *job = writer->job;
    const mk_manifest *manifest = writer->manifest;
    page_image images[MOST_IMAGES];
    writer->first_frame = page * manifest->frames_per_page;
    writer->frame_count = mk_page_frames(manifest, page);
    for (uint32_t i = 0; i < MOST_IMAGES; i++) {
        if (!writer->blocks[0].bands[i])
            continue;
        const mk_page_texture *texture = &writer->set->textures[i / 2];
        mk_image_format format = format_of(writer->plan, texture, writer->frame_count);
        images[i] = (page_image){writer, i};
        writer->outboxes[i] = (mk_outbox){MK_OUTBOX_INIT, .depth = writer->depth, .deliver = append_block,
                                          .argument = &images[i]};
        writer->images[i] = mk_image_begin(
            job, pool, output, manifest->textures[texture->kind].pages[page].files[i % 2], &format);
        if (!writer->images[i])
            return false;
    }
    if (!mk_parallel_for(job, NULL, (writer->frame_count - 1) / writer->block_frames + 1, write_block,
                         writer))
        return false;
    writer->frames_done += writer->frame_count;
    for (uint32_t i = 0; i < MOST_IMAGES; i++)
        if (writer->images[i] && !mk_image_end(job, writer->images[i]))
            return false;
    return true;
}

static bool make_bands(mk_pool *pool, const page_writer *writer, struct mk_frame_rows *block)
{
    *block = (struct mk_frame_rows){.set = writer->set, .kernels = writer->plan->kernels};
    for (uint32_t t = 0; t < writer->set->count; t++) {
        const mk_page_texture *texture = &writer->set->textures[t];
        mk_image_format format = format_of(writer->plan, texture, writer->block_frames);
        for (uint32_t i = 0; i < images_of(texture); i++) {
            block->bands[2 * t + i] = mk_band_create(writer->job, pool, &format, format.height);
            if (!block->bands[2 * t + i])
                return false;
        }
    }
    return true;
}

bool mk_write_pages(mk_job *job, mk_output *output, const mk_bake_plan *plan, const mk_manifest *manifest,
                    const mk_page_set *set, mk_frame_task *task, void *argument)
{
    mk_pool pool = mk_pool_make(job);
    uint32_t workers = mk_page_workers(job, plan, manifest, set);
    uint32_t depth = workers + (workers > 1);
    page_writer writer = {.job = job,
                          .plan = plan,
                          .manifest = manifest,
                          .set = set,
                          .task = task,
                          .argument = argument,
                          .block_frames = block_frames(plan, manifest, set),
                          .depth = depth,
                          .blocks = MK_NEW(job, &pool, struct mk_frame_rows, depth),
                          .total_frames = plan->frame_count};
    bool ok = writer.blocks != NULL;
    for (uint32_t w = 0; ok && w < depth; w++)
        ok = make_bands(&pool, &writer, &writer.blocks[w]);
    for (uint32_t page = 0; ok && page < mk_page_count(manifest); page++)
        ok = write_page(&pool, output, &writer, page);
    for (uint32_t w = 0; writer.blocks && w < depth; w++)
        for (uint32_t i = 0; i < MOST_IMAGES; i++)
            mk_band_destroy(writer.blocks[w].bands[i]);
    mk_pool_free(&pool);
    return ok;
}
