// Files key the visibility of nodes, which their descendants inherit. A clip has it for each instance.
#ifndef MK_FORMAT_VISIBILITY_H
#define MK_FORMAT_VISIBILITY_H

#include "scene/scene.h"

typedef enum mk_showing {
    MK_AS_PARENT,
    MK_HIDDEN,
    MK_SHOWN, // whatever its parent does
} mk_showing;

// Each key holds until the next, and the first also before its time. None means MK_AS_PARENT.
typedef struct mk_visibility_keys {
    uint32_t count;
    const double *times; // never descending
    const uint8_t *values;
} mk_visibility_keys;

// What roots inherit.
#define MK_ALWAYS_SHOWN ((mk_visibility_track){.shown_at_first = true})

// Turns a parent's track into its child's. New switches come from `pool`, and are added to `bytes`, which
// is held to the limit on what a file expands to.
bool mk_inherit_visibility(mk_job *job, mk_pool *pool, mk_visibility_keys keys, double *bytes,
                           mk_visibility_track *track);

#endif
