// A page that held all of a large bake would take long to write and to open. It gets every Nth frame instead,
// copied from the written pages bit for bit, and each clip's last.
#ifndef MK_KITS_PREVIEW_THIN_H
#define MK_KITS_PREVIEW_THIN_H

#include "bake/manifest.h"
#include "base/output.h"

// The smallest N that brings the textures within `budget` bytes, or else leaves only the clips' ends.
uint32_t mk_thinning_stride(const mk_manifest *manifest, uint64_t budget);

typedef struct mk_thinning {
    const mk_manifest *manifest;
    const mk_output *from;
    mk_output *to;
    uint32_t stride;
} mk_thinning;

// Writes the animated textures to `to`. `thinned` describes their layout; it has no steps or tracks.
bool mk_thin_textures(mk_job *job, mk_pool *pool, const mk_thinning *thinning, mk_manifest *thinned);

#endif
