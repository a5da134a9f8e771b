#include "kits/preview/thin.h"

#include "image/image.h"

#include <string.h>

static uint32_t kept_frames(const mk_manifest_clip *clip, uint32_t stride)
{
    return (clip->frame_count - 1 + stride - 1) / stride + 1;
}

static uint32_t all_kept_frames(const mk_manifest *manifest, uint32_t stride)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < manifest->clip_count; i++)
        count += kept_frames(&manifest->clips[i], stride);
    return count;
}

uint32_t mk_thinning_stride(const mk_manifest *manifest, uint64_t budget)
{
    if (mk_has_effects(&manifest->effects)) // whose table has no rows to leave out
        return 1;
    double allowed = (double)budget / (double)manifest->texture_bytes * all_kept_frames(manifest, 1);
    uint32_t low = 1, high = 1;
    for (uint32_t i = 0; i < manifest->clip_count; i++)
        high = MK_MAX(high, manifest->clips[i].frame_count - 1);
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (all_kept_frames(manifest, middle) <= allowed)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

// The frames to keep, counted over all clips, in ascending order.
typedef struct frame_list {
    uint32_t *frames;
    uint32_t count;
} frame_list;

static bool thin_clips(mk_job *job, mk_pool *pool, uint32_t stride, mk_manifest *thinned, frame_list *kept)
{
    *kept = (frame_list){MK_NEW(job, pool, uint32_t, all_kept_frames(thinned, stride)), 0};
    thinned->clips = MK_COPY(job, pool, mk_manifest_clip, thinned->clips, thinned->clip_count);
    if (!kept->frames || !thinned->clips)
        return false;
    for (uint32_t i = 0; i < thinned->clip_count; i++) {
        mk_manifest_clip *clip = &thinned->clips[i];
        uint32_t first = kept->count, count = kept_frames(clip, stride);
        for (uint32_t k = 0; k < count; k++)
            kept->frames[kept->count++] = clip->first_frame + MK_MIN(k * stride, clip->frame_count - 1);
        clip->first_frame = first;
        clip->frame_count = count;
        clip->step_count = 0;
        clip->root_motion = clip->sockets = NULL;
    }
    thinned->root_motion = false;
    thinned->socket_count = 0;
    return true;
}

// One file of each page of one texture, as its kept frames are collected.
typedef struct plane {
    const mk_manifest_texture *texture;
    uint32_t file; // 1 for split16's low bytes
    uint32_t rows_per_frame;
    mk_image_format format;
    char *frames;
} plane;

// Copies from the page that holds kept frame `*next` all the kept frames that it has.
static bool collect_page(mk_job *job, mk_pool *pool, const mk_thinning *thinning, frame_list kept, plane *p,
                         uint32_t *next)
{
    uint32_t per_page = thinning->manifest->frames_per_page, page = kept.frames[*next] / per_page;
    uint32_t first = *next;
    while (*next < kept.count && kept.frames[*next] / per_page == page)
        ++*next;

    mk_pool scratch = mk_pool_make(job);
    uint32_t row_count = (*next - first) * p->rows_per_frame;
    uint32_t *rows = MK_NEW(job, &scratch, uint32_t, row_count);
    for (uint32_t i = 0; rows && i < row_count; i++)
        rows[i] =
            kept.frames[first + i / p->rows_per_frame] % per_page * p->rows_per_frame + i % p->rows_per_frame;
    mk_bytes file;
    mk_picture picture = {0};
    bool ok = rows && mk_progress(job, "preview", (double)first / kept.count) &&
              mk_output_read(job, &scratch, thinning->from, p->texture->pages[page].files[p->file], &file) &&
              mk_image_read_rows(job, &scratch, file, rows, row_count, &picture);

    size_t frame_size = mk_row_size(&picture.format) * p->rows_per_frame;
    if (ok && !p->frames) {
        p->format = picture.format;
        p->frames = mk_alloc_raw(job, pool, kept.count, frame_size);
        ok = p->frames != NULL;
    }
    if (ok)
        memcpy(p->frames + first * frame_size, picture.rgb, (*next - first) * frame_size);
    mk_pool_free(&scratch);
    return ok;
}

// The thinned pages take the names of the first written ones.
static bool thin_plane(mk_job *job, mk_pool *pool, const mk_thinning *thinning, frame_list kept, plane p)
{
    for (uint32_t next = 0; next < kept.count;) {
        if (!collect_page(job, pool, thinning, kept, &p, &next))
            return false;
    }
    uint32_t per_page = thinning->manifest->frames_per_page;
    for (uint32_t first = 0; first < kept.count; first += per_page) {
        mk_picture picture = {p.format, p.frames + mk_row_size(&p.format) * p.rows_per_frame * first};
        picture.format.height = MK_MIN(per_page, kept.count - first) * p.rows_per_frame;
        picture.format.compression = MK_COMPRESS_FAST;
        if (!mk_image_write(job, thinning->to, p.texture->pages[first / per_page].files[p.file], &picture))
            return false;
    }
    mk_free(pool, p.frames);
    return true;
}

bool mk_thin_textures(mk_job *job, mk_pool *pool, const mk_thinning *thinning, mk_manifest *thinned)
{
    const mk_manifest *manifest = thinning->manifest;
    frame_list kept;
    *thinned = *manifest;
    if (!thin_clips(job, pool, thinning->stride, thinned, &kept))
        return false;

    for (int kind = 0; kind < MK_BAKED_KINDS; kind++) {
        const mk_manifest_texture *texture = &manifest->textures[kind];
        if (kind >= MK_BAKED_SKIN || texture->page_count == 0)
            continue;
        uint32_t rows = kind == MK_BAKED_BONE ? manifest->bones.rows_per_frame : manifest->rows_per_frame;
        for (uint32_t file = 0; file < (texture->precision == MK_PRECISION_SPLIT16 ? 2U : 1U); file++) {
            plane p = {.texture = texture, .file = file, .rows_per_frame = rows};
            if (!thin_plane(job, pool, thinning, kept, p))
                return false;
        }
        thinned->textures[kind].page_count = (kept.count - 1) / manifest->frames_per_page + 1;
    }
    return true;
}
