// Transforms. The file stacks operations; a scene has one plain transform for each of their samples.
#ifndef MK_FORMAT_ABC_XFORM_H
#define MK_FORMAT_ABC_XFORM_H

#include "format/abc/samples.h"
#include "scene/clip.h"

// At least one. Two at one time are a jump.
typedef struct mk_abc_keys {
    uint32_t count;
    double *times;
    mk_transform *transforms;
} mk_abc_keys;

typedef struct mk_abc_xform {
    mk_abc_keys keys;
    // An object that does not inherit drops all its ancestors' transforms.
    const mk_abc_property *inherits; // if that changes
    bool stands_alone;               // if it never inherits
} mk_abc_xform;

// The keys are in the fetch's pool. An object that is not a transform has the identity.
bool mk_abc_read_xform(const mk_abc_fetch *fetch, const mk_abc_object *object, mk_abc_xform *xform);

// Keys in world space for the first of `chain`, which goes on with its ancestors.
bool mk_abc_world_keys(const mk_abc_fetch *fetch, const mk_abc_xform *const *chain, uint32_t length,
                       mk_abc_keys *keys);

// A curve, in `pool`, for each of translation, rotation, scale and shear. One that is constant has no keys.
bool mk_abc_make_curves(mk_job *job, mk_pool *pool, const mk_abc_keys *keys, mk_curve curves[4]);

#endif
