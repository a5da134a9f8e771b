// Turning a stage into a scene. A prim may be met many times, as a prototype is, and many prims may be alike,
// so what is read from one is kept apart from the nodes and instances that are made of it.
#ifndef MK_FORMAT_USD_READER_H
#define MK_FORMAT_USD_READER_H

#include "format/transform_keys.h"
#include "format/usd/attribute.h"
#include "format/visibility.h"

typedef struct mk_usd_reader {
    mk_job *job;
    mk_pool pool;
    mk_usd_stage *stage;
    mk_scene *scene;
    mk_clip *clip;
    mk_names materials;
    uint32_t look_count;
    double vertices; // for the limit
} mk_usd_reader;

static inline bool mk_usd_reader_spend(mk_usd_reader *r, double bytes)
{
    return mk_usd_spend(&r->stage->loader, bytes);
}

// A node's transform in time.
typedef struct mk_usd_motion {
    mk_transform rest;
    bool resets;             // it takes nothing from its ancestors
    mk_curve curves[4];      // by channel; a still one has no keys
    const mk_gimbal *gimbal; // if it is set, the curves are of its first parts instead
} mk_usd_motion;

// The prim's own. Each is NULL until it has been read.
typedef struct mk_usd_made {
    bool is_entered;
    struct mk_usd_placement *placement;
    struct mk_usd_part *part;
    const struct mk_usd_part *shared_part; // of the last prim like this one that needed a mesh of its own
    struct mk_usd_look *look;
    struct mk_usd_rig *rig;
    struct mk_usd_copies *copies;
} mk_usd_made;

// NULL on failure.
static inline mk_usd_made *mk_usd_made_of(mk_usd_reader *r, mk_usd_prim *prim)
{
    return prim->made ? prim->made : (prim->made = MK_NEW(r->job, &r->pool, mk_usd_made, 1));
}

#endif
