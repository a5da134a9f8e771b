#include "playback/pager.h"

#include "bake/effects/table.h"
#include "bake/kinds/kind.h"
#include "bake/layout.h"
#include "base/path.h"

// How many frames of each page the clips reach.
static const uint32_t *count_frames(mk_job *job, mk_pool *pool, const mk_manifest *manifest, uint32_t pages)
{
    uint32_t *frames = MK_NEW(job, pool, uint32_t, pages), each = manifest->frames_per_page;
    for (uint32_t c = 0; frames && manifest->slots > 0 && c < manifest->clip_count; c++) {
        const mk_manifest_clip *clip = &manifest->clips[c];
        uint32_t end = clip->first_frame + clip->frame_count;
        for (uint32_t page = clip->first_frame / each; page <= (end - 1) / each; page++)
            frames[page] = MK_MAX(frames[page], MK_MIN(end - page * each, each));
    }
    return frames;
}

static bool check_picture(mk_job *job, const mk_manifest *manifest, mk_texture_kind kind, uint32_t frames,
                          const mk_image_format *format)
{
    mk_precision precision = manifest->textures[kind].precision;
    mk_pixels pixels = precision == MK_PRECISION_HALF    ? MK_PIXELS_HALF
                       : precision == MK_PRECISION_FLOAT ? MK_PIXELS_FLOAT
                                                         : MK_PIXELS_BYTE;
    if (format->pixels != pixels)
        return mk_bad_input(job, "its samples are not of the manifest's precision, %s",
                            mk_precision_name(precision));
    if (manifest->kind->interleaved)
        frames = manifest->frames_per_page;
    double rows = (double)frames * mk_texture_rows(manifest, kind);
    uint32_t width = mk_texture_width(manifest, kind);
    if (kind == MK_BAKED_EFFECTS) {
        width = manifest->effects.width;
        rows = manifest->effects.rows_per_page;
    }
    if (kind != MK_BAKED_SKIN && (format->width != width || format->height < rows))
        return mk_bad_input(job, "it is %u by %u, and the manifest needs %u by %.0f; was it resized?",
                            format->width, format->height, width, rows);
    return true;
}

static double size_of(const mk_picture *picture)
{
    return (double)mk_row_size(&picture->format) * picture->format.height;
}

static bool read_images(mk_job *job, mk_pager *pager, mk_texture_kind kind, uint32_t page)
{
    const mk_manifest *manifest = &pager->baked->manifest;
    const char *const *files = manifest->textures[kind].pages[page].files;
    bool ok = true;
    for (uint32_t i = 0; ok && i < 2 && files[i]; i++) {
        const char *path = mk_path_join(job, pager->pool, pager->folder, files[i]);
        const char *outer = mk_job_enter_file(job, path);
        mk_picture *picture = &pager->pages[kind][page].images[i];
        mk_bytes file = {0};
        ok = path && mk_read_file(job, pager->pool, path, &file) &&
             mk_image_read(job, pager->pool, file, picture) &&
             check_picture(job, manifest, kind, pager->frames[page], &picture->format) &&
             (kind != MK_BAKED_SKIN || manifest->kind->unpack(job, pager->pool, picture, pager->baked));
        mk_free(pager->pool, file.data);
        mk_job_enter_file(job, outer);
        pager->bytes += size_of(picture);
        ok = ok && mk_within_limit(job, MK_LIMIT_INFLATED_BYTES, pager->bytes);
    }
    return ok;
}

static bool has_page(const mk_pager *pager, mk_texture_kind kind, uint32_t page)
{
    return kind < MK_BAKED_SKIN && page < pager->baked->manifest.textures[kind].page_count;
}

static bool hold_page(mk_job *job, mk_pager *pager, uint32_t page)
{
    for (mk_texture_kind kind = 0; !pager->held[page] && kind < MK_BAKED_KINDS; kind++)
        if (has_page(pager, kind, page) && !read_images(job, pager, kind, page))
            return false;
    pager->held[page] = true;
    return true;
}

static void release_page(mk_pager *pager, uint32_t page)
{
    for (mk_texture_kind kind = 0; pager->held[page] && kind < MK_BAKED_KINDS; kind++) {
        for (size_t i = 0; has_page(pager, kind, page) && i < 2; i++) {
            mk_picture *picture = &pager->pages[kind][page].images[i];
            pager->bytes -= size_of(picture);
            mk_free(pager->pool, picture->rgb);
            *picture = (mk_picture){0};
        }
    }
    pager->held[page] = false;
}

static bool read_effects(mk_job *job, mk_pager *pager)
{
    const mk_manifest_texture *table = &pager->baked->manifest.textures[MK_BAKED_EFFECTS];
    for (uint32_t page = 0; page < table->page_count; page++)
        if (!read_images(job, pager, MK_BAKED_EFFECTS, page))
            return false;
    return table->page_count == 0 || mk_check_effects_table(job, pager->baked);
}

bool mk_pager_begin(mk_job *job, mk_pool *pool, const char *folder, mk_baked *baked, mk_pager *pager)
{
    const mk_manifest *manifest = &baked->manifest;
    if (!mk_within_limit(job, MK_LIMIT_FRAMES,
                         (double)mk_total_frames(manifest->clips, manifest->clip_count)) ||
        !mk_within_limit(job, MK_LIMIT_VERTICES, manifest->slots + mk_effect_slots(&manifest->effects)))
        return false;
    if (!mk_affine_invert(&manifest->from_gltf, &baked->to_gltf))
        return mk_bad_input(job, "\"from_gltf\" has no inverse");
    *pager = (mk_pager){.pool = pool, .folder = folder, .baked = baked};
    for (mk_texture_kind kind = 0; kind < MK_BAKED_KINDS; kind++) {
        uint32_t count = manifest->textures[kind].page_count;
        baked->pages[kind] = pager->pages[kind] = count ? MK_NEW(job, pool, mk_page_pictures, count) : NULL;
        pager->page_count = MK_MAX(pager->page_count, count);
    }
    pager->frames = count_frames(job, pool, manifest, pager->page_count);
    pager->held = MK_NEW(job, pool, bool, pager->page_count);
    return !mk_job_failed(job) &&
           (!pager->pages[MK_BAKED_SKIN] || read_images(job, pager, MK_BAKED_SKIN, 0)) &&
           read_effects(job, pager);
}

bool mk_hold_all_pages(mk_job *job, mk_pager *pager)
{
    for (uint32_t page = 0; page < pager->page_count; page++)
        if (!hold_page(job, pager, page) ||
            !mk_progress(job, "reading textures", (page + 1.0) / pager->page_count))
            return false;
    return true;
}

bool mk_hold_frames(mk_job *job, mk_pager *pager, uint32_t first, uint32_t last)
{
    uint32_t each = pager->baked->manifest.frames_per_page;
    const mk_context limits = job->context;
    for (uint32_t page = 0; pager->bytes > (double)limits.max_inflated_bytes && page < pager->page_count;
         page++)
        if (page < first / each || page > last / each)
            release_page(pager, page);
    job->context.max_file_bytes = MK_MAX(limits.max_file_bytes, limits.max_output_bytes);
    job->context.max_inflated_bytes = MK_MAX(limits.max_inflated_bytes, limits.max_output_bytes);
    bool ok = true;
    for (uint32_t page = first / each; ok && page <= last / each; page++)
        ok = hold_page(job, pager, page);
    job->context = limits;
    return ok;
}
