#include "bake/layout.h"

static uint32_t divide_up(uint32_t amount, uint32_t by)
{
    return amount / by + (amount % by != 0);
}

bool mk_grid_for(mk_job *job, uint32_t entries, uint32_t max_size, mk_grid *grid)
{
    uint32_t rows = MK_MAX(divide_up(entries, max_size), 1);
    if (rows > max_size)
        return mk_bad_input(job,
                            "one frame takes %u texels, more than a texture of %u by %u has; raise "
                            "--max-size to %.0f or more",
                            entries, max_size, max_size, ceil(sqrt(entries)));
    *grid = (mk_grid){entries, divide_up(entries, rows), rows};
    return true;
}

void mk_place_clips(mk_manifest *manifest, uint32_t max_size, uint32_t rows_per_frame)
{
    uint32_t per_page = MK_MAX(max_size / rows_per_frame, 1);
    uint32_t next = 0;
    for (uint32_t c = 0; c < manifest->clip_count; c++) {
        mk_manifest_clip *clip = &manifest->clips[c];
        uint32_t room = per_page - next % per_page;
        if (clip->frame_count > room && clip->frame_count <= per_page)
            next += room;
        clip->first_frame = next;
        next += clip->frame_count;
    }
    manifest->frames_per_page = per_page;
}

uint32_t mk_page_count(const mk_manifest *manifest)
{
    const mk_manifest_clip *last = &manifest->clips[manifest->clip_count - 1];
    return divide_up(last->first_frame + last->frame_count, manifest->frames_per_page);
}

uint32_t mk_page_frames(const mk_manifest *manifest, uint32_t page)
{
    uint32_t first = page * manifest->frames_per_page;
    const mk_manifest_clip *last =
        &manifest->clips[mk_clip_of_frame(manifest, first + manifest->frames_per_page - 1)];
    return MK_MIN(last->first_frame + last->frame_count - first, manifest->frames_per_page);
}

uint32_t mk_clip_of_frame(const mk_manifest *manifest, uint32_t frame)
{
    uint32_t low = 0;
    uint32_t high = manifest->clip_count;
    while (high - low > 1) {
        uint32_t middle = low + (high - low) / 2;
        if (manifest->clips[middle].first_frame <= frame)
            low = middle;
        else
            high = middle;
    }
    return low;
}

uint32_t mk_texel_bytes(mk_precision precision)
{
    return precision == MK_PRECISION_FLOAT ? 16 : precision == MK_PRECISION_8BIT ? 4 : 8;
}

uint64_t mk_effects_gpu_bytes(const mk_manifest *manifest)
{
    return (uint64_t)manifest->effects.width * manifest->effects.rows_per_page *
           manifest->textures[MK_BAKED_EFFECTS].page_count * mk_texel_bytes(MK_PRECISION_8BIT);
}

uint32_t mk_texture_width(const mk_manifest *manifest, mk_texture_kind kind)
{
    return kind == MK_BAKED_BONE ? manifest->bones.width : manifest->width;
}

uint32_t mk_texture_rows(const mk_manifest *manifest, mk_texture_kind kind)
{
    return kind == MK_BAKED_BONE ? manifest->bones.rows_per_frame : manifest->rows_per_frame;
}
