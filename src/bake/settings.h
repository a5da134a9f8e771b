// A bake's options, settled once: checked, and with all that its kind and its target imply.
#ifndef MK_BAKE_SETTINGS_H
#define MK_BAKE_SETTINGS_H

#include "bake/manifest.h"
#include "scene/scene.h"

typedef struct mk_bake_settings {
    // Arrays of structs are at our own size. `precision` is left open only where a search will choose it.
    mk_bake_options options;
    const mk_bake_kind *kind; // as mk_wanted_kind gives it
    const mk_kernels *kernels;
    mk_affine from_gltf; // to the bake's space
    bool flip_v;
} mk_bake_settings;

const mk_bake_settings *mk_settle_bake(mk_job *job, mk_pool *pool, const mk_scene *source,
                                       const mk_bake_options *given);

// The `settle` of a kind that our own kits play.
bool mk_settle_for_target(mk_job *job, mk_bake_settings *settings);

// Whether a search chooses the frames and the precision.
static inline bool mk_has_budget(const mk_bake_options *options)
{
    return options->max_error > 0 || options->max_bytes > 0;
}

#endif
