// Reads a written bake's textures into its mk_baked: all at once, or a few pages at a time.
#ifndef MK_PLAYBACK_PAGER_H
#define MK_PLAYBACK_PAGER_H

#include "bake/frames.h"

typedef struct mk_pager {
    mk_pool *pool;
    const char *folder;
    mk_baked *baked;
    mk_page_pictures *pages[MK_BAKED_KINDS]; // the baked's
    const uint32_t *frames;                  // how many of each page's the clips reach
    uint32_t page_count;
    bool *held;
    double bytes; // of those
} mk_pager;

// Reads only the skin and effects tables that `baked->manifest` has. Each page is checked when it is read.
bool mk_pager_begin(mk_job *job, mk_pool *pool, const char *folder, mk_baked *baked, mk_pager *pager);
// Within the limit on inflated bytes.
bool mk_hold_all_pages(mk_job *job, mk_pager *pager);
// The pages of these frames, counted over all clips. Others are let go once they pass that limit, and one
// page may be as large as a bake may write.
bool mk_hold_frames(mk_job *job, mk_pager *pager, uint32_t first, uint32_t last);

#endif
