// What each engine needs of a bake, and the files that make it play there.
#ifndef MK_KITS_TARGET_H
#define MK_KITS_TARGET_H

#include "bake/manifest.h"
#include "base/output.h"
#include "scene/scene.h"

// A finished bake, whose meshes and textures are staged in `output`.
typedef struct mk_kit {
    mk_output *output;
    const char *name;          // what its files start with; a safe file name
    const char *manifest_name; // written after the kit
    const mk_manifest *manifest;
    const mk_scene *scene; // what was baked, after mk_target_adapt; only its materials and images are read
} mk_kit;

// `pool` is freed after the call.
typedef bool mk_kit_writer(mk_job *job, mk_pool *pool, const mk_kit *kit);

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
    mk_kit_writer *write;
} mk_target_traits;

const mk_target_traits *mk_traits_of(mk_target target);

// For any texture of the bake; 8bit is allowed everywhere.
bool mk_target_allows(mk_target target, mk_precision precision);

// The steps of a bake, in order. Each refusal gives its remedy.
bool mk_target_check_options(mk_job *job, const mk_bake_options *options);
// Changes the baker's own copy of the scene, before any mesh is built from it.
bool mk_target_adapt(mk_job *job, const mk_bake_options *options, mk_scene *scene);
// Needs only the planned layout: target, clips, frames_per_page and the rows a frame (those of `bones` too).
bool mk_target_check_layout(mk_job *job, const mk_manifest *manifest);
// A baked mesh as its file is to hold it: where the kit has the materials, the file only names them.
mk_scene *mk_target_mesh(mk_job *job, const mk_bake_options *options, const mk_scene *baked);
// Checks the layout too.
bool mk_write_kit(mk_job *job, const mk_kit *kit);

#endif
