// A point instancer's copies, each of which becomes a node with its prototype under it.
#ifndef MK_FORMAT_USD_INSTANCER_H
#define MK_FORMAT_USD_INSTANCER_H

#include "format/usd/reader.h"

typedef struct mk_usd_copy {
    mk_usd_prim *prototype;
    uint64_t id;
    mk_usd_motion motion;
    mk_visibility_keys visibility;
} mk_usd_copy;

typedef struct mk_usd_copies {
    mk_usd_copy *items;
    uint32_t count;
} mk_usd_copies;

// In the reader's pool. NULL on failure.
mk_usd_copies *mk_usd_read_copies(mk_usd_reader *r, const mk_usd_prim *instancer);

#endif
