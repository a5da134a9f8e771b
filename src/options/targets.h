// What each engine needs of a bake. The rows are in targets.def.
#ifndef MK_OPTIONS_TARGETS_H
#define MK_OPTIONS_TARGETS_H

#include "base/job.h"
#include "math/affine.h"

#include <meshkiln/bake.h>

enum {
#define MK_TARGET(value, ...) value##_ROW,
#include "options/targets.def"
    MK_TARGET_COUNT,
};

typedef struct mk_target_traits {
    const char *engine;  // as messages call it
    mk_affine from_gltf; // a signed permutation times one scale
    bool flip_v;
    const char *mesh_extension;
    mk_precision default_precision;
    bool png_only;
    bool one_page;          // the kit binds plain textures, not arrays
    bool materials_by_name; // the kit writes materials of its own, which meshes find by name
    uint32_t max_lookup_uv; // the last UV set that the kit can read
    uint32_t max_size;      // of a texture's side; 0 if only the GPU limits it
} mk_target_traits;

// By mk_target, as the manifest and --target spell them; then NULL.
extern const char *const mk_target_names[MK_TARGET_COUNT + 1];

const mk_target_traits *mk_traits_of(mk_target target);

// For any texture of the bake; 8bit is allowed everywhere.
bool mk_target_allows(mk_target target, mk_precision precision);
// Each refusal gives its remedy.
bool mk_target_check_options(mk_job *job, const mk_bake_options *options);

#endif
