// One budget of bytes for several bakes.
#ifndef MK_PIPELINE_BYTE_SPLIT_H
#define MK_PIPELINE_BYTE_SPLIT_H

#include "base/job.h"

#include <meshkiln/bake.h>

typedef struct mk_byte_share {
    const mk_scene *scene;
    mk_bake_options options; // as for mk_bake, with no `max_error`. The split sets `max_bytes`.
} mk_byte_share;

// Splits `total` so that the worst error, as a share of its model's size, is least. It gives no warnings, as
// the bakes will.
bool mk_split_bytes(mk_job *job, mk_byte_share *shares, uint32_t count, uint64_t total);

#endif
