// Where entries and frames go in the pages of a texture.
#ifndef MK_BAKE_LAYOUT_H
#define MK_BAKE_LAYOUT_H

#include "bake/manifest.h"

// One frame of one texture.
typedef struct mk_grid {
    uint32_t entries, width, rows_per_frame;
} mk_grid;

// The fewest rows, evenly filled. Fails if one frame would not fit a page.
bool mk_grid_for(mk_job *job, uint32_t entries, uint32_t max_size, mk_grid *grid);

// Sets `frames_per_page`, from the tallest grid's rows, and each clip's `first_frame`.
void mk_place_clips(mk_manifest *manifest, uint32_t max_size, uint32_t rows_per_frame);

uint32_t mk_page_count(const mk_manifest *manifest);
// How many frames the page holds. Gaps come only at a page's end, and take no room.
uint32_t mk_page_frames(const mk_manifest *manifest, uint32_t page);
// The last clip that starts at or before the frame.
uint32_t mk_clip_of_frame(const mk_manifest *manifest, uint32_t frame);

// Of one frame of an animated texture.
uint32_t mk_texture_width(const mk_manifest *manifest, mk_texture_kind kind);
uint32_t mk_texture_rows(const mk_manifest *manifest, mk_texture_kind kind);

// On the GPU, where RGB counts as RGBA.
uint32_t mk_texel_bytes(mk_precision precision);
uint64_t mk_effects_gpu_bytes(const mk_manifest *manifest);

#endif
