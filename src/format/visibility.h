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

// For formats with several clips, in which a node that is hidden but never keyed is drawn all the same.
typedef struct mk_keyed_node {
    uint32_t clip, node;
    mk_visibility_keys keys;
    bool hidden_at_rest; // and so in the clips that do not key it
} mk_keyed_node;

typedef MK_ARRAY(mk_keyed_node) mk_keyed_nodes; // by ascending clip; of two for one node, the later wins

// Gives the scene's clips their tracks, while its reader still owns them. `independent` is optional, and
// flags the nodes that take nothing from their parents.
bool mk_add_keyed_visibility(mk_job *job, mk_scene *scene, const mk_keyed_nodes *keyed,
                             const bool *independent);

// For writers: steps of 1 or 0, at times that ascend strictly from 0 to at most the clip's duration.
bool mk_visibility_curve(mk_job *job, mk_pool *pool, const mk_clip *clip, const mk_visibility_track *track,
                         mk_curve *curve);

#endif
