// Transforms. The file stacks operations; a scene has one plain transform for each of their samples.
#ifndef MK_FORMAT_ABC_XFORM_H
#define MK_FORMAT_ABC_XFORM_H

#include "format/abc/samples.h"
#include "format/transform_keys.h"

typedef struct mk_abc_xform {
    mk_transform_keys keys;
    // An object that does not inherit drops all its ancestors' transforms.
    const mk_abc_property *inherits; // if that changes
    bool stands_alone;               // if it never inherits
} mk_abc_xform;

// The keys are in the fetch's pool. An object that is not a transform has the identity.
bool mk_abc_read_xform(const mk_fetch *fetch, const mk_abc_object *object, mk_abc_xform *xform);

// Keys in world space for the first of `chain`, which goes on with its ancestors.
bool mk_abc_world_keys(const mk_fetch *fetch, const mk_abc_xform *const *chain, uint32_t length,
                       mk_transform_keys *keys);

#endif
