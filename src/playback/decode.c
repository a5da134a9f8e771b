#include "playback/decode.h"

#include "bake/kinds/kind.h"
#include "bake/layout.h"
#include "base/path.h"

// How many frames of each page the clips reach.
static const uint32_t *count_frames(mk_job *job, mk_pool *pool, const mk_manifest *manifest, uint32_t pages)
{
    uint32_t *frames = MK_NEW(job, pool, uint32_t, pages), each = manifest->frames_per_page;
    for (uint32_t c = 0; frames && c < manifest->clip_count; c++) {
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
    if (kind != MK_BAKED_SKIN && (format->width != mk_texture_width(manifest, kind) || format->height < rows))
        return mk_bad_input(job, "it is %u by %u, and the manifest needs %u by %.0f; was it resized?",
                            format->width, format->height, mk_texture_width(manifest, kind), rows);
    return true;
}

static bool load_texture(mk_job *job, mk_pool *pool, const char *folder, mk_texture_kind kind,
                         mk_baked *baked, double *bytes)
{
    const mk_manifest *manifest = &baked->manifest;
    const mk_manifest_texture *texture = &manifest->textures[kind];
    uint32_t count = kind == MK_BAKED_SKIN ? 1 : texture->page_count;
    mk_page_pictures *pages = MK_NEW(job, pool, mk_page_pictures, count);
    const uint32_t *frames = kind == MK_BAKED_SKIN ? &count : count_frames(job, pool, manifest, count);
    bool ok = pages && frames;
    for (uint32_t page = 0; ok && page < count; page++) {
        for (uint32_t i = 0; ok && i < 2 && texture->pages[page].files[i]; i++) {
            const char *path = mk_path_join(job, pool, folder, texture->pages[page].files[i]);
            const char *outer = mk_job_enter_file(job, path);
            mk_picture *picture = &pages[page].images[i];
            mk_bytes file = {0};
            ok = path && mk_read_file(job, pool, path, &file) && mk_image_read(job, pool, file, picture) &&
                 check_picture(job, manifest, kind, frames[page], &picture->format);
            mk_free(pool, file.data);
            *bytes += (double)mk_row_size(&picture->format) * picture->format.height;
            ok = ok && (kind != MK_BAKED_SKIN || manifest->kind->unpack(job, pool, picture, baked));
            mk_job_enter_file(job, outer);
            ok = ok && mk_within_limit(job, MK_LIMIT_INFLATED_BYTES, *bytes) &&
                 mk_progress(job, "reading textures", (page + 1.0) / count);
        }
    }
    baked->pages[kind] = pages;
    return ok;
}

bool mk_baked_load(mk_job *job, mk_pool *pool, const char *folder, mk_baked *baked)
{
    double frames = 0, bytes = 0;
    for (uint32_t c = 0; c < baked->manifest.clip_count; c++)
        frames += baked->manifest.clips[c].frame_count;
    if (!mk_within_limit(job, MK_LIMIT_FRAMES, frames) ||
        !mk_within_limit(job, MK_LIMIT_VERTICES, baked->manifest.slots))
        return false;
    if (!mk_affine_invert(&baked->manifest.from_gltf, &baked->to_gltf))
        return mk_bad_input(job, "\"from_gltf\" has no inverse");
    for (mk_texture_kind kind = 0; kind < MK_BAKED_KINDS; kind++)
        if (baked->manifest.textures[kind].page_count &&
            !load_texture(job, pool, folder, kind, baked, &bytes))
            return false;
    return true;
}

void mk_decode(const mk_baked *baked, const mk_baked_vertices *mesh, uint32_t clip, double time,
               mk_vertex_buffers out)
{
    mk_frame_pair now = mk_frames_at(baked, clip, time);
    baked->manifest.kind->decode(&now, mesh, out);
}

static mk_affine track_at(const mk_baked *baked, const mk_transform *track, uint32_t clip, double time)
{
    mk_transform transform = mk_track_at(track, mk_cursor_at(&baked->manifest.clips[clip], time));
    mk_affine matrix = mk_affine_from_transform(&transform);
    matrix = mk_affine_mul(&matrix, &baked->manifest.from_gltf);
    return mk_affine_mul(&baked->to_gltf, &matrix);
}

mk_affine mk_decode_root_motion(const mk_baked *baked, uint32_t clip, double time)
{
    const mk_transform *track = baked->manifest.clips[clip].root_motion;
    return track ? track_at(baked, track, clip, time) : MK_AFFINE_IDENTITY;
}

mk_affine mk_decode_socket(const mk_baked *baked, uint32_t socket, uint32_t clip, double time)
{
    const mk_manifest_clip *entry = &baked->manifest.clips[clip];
    return track_at(baked, entry->sockets + (size_t)socket * entry->frame_count, clip, time);
}
