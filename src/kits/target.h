// The steps that fit a bake to its target's kit, and write the kit.
#ifndef MK_KITS_TARGET_H
#define MK_KITS_TARGET_H

#include "bake/manifest.h"
#include "base/output.h"
#include "options/targets.h"
#include "scene/scene.h"

// A finished bake, whose meshes and textures are staged in `output`.
typedef struct mk_kit {
    mk_output *output;
    const char *name;          // what its files start with; a safe file name
    const char *manifest_name; // written after the kit
    const mk_manifest *manifest;
    const mk_scene *scene; // what was baked, after mk_target_adapt; only its materials and images are read
    uint32_t number;       // the option kit_number
    const char *identity;  // what its identifier and GUIDs come from; NULL for its name
} mk_kit;

// `pool` is freed after the call.
typedef bool mk_kit_writer(mk_job *job, mk_pool *pool, const mk_kit *kit);

// In the order of a bake. Each refusal gives its remedy.

// Changes the baker's own copy of the scene, before any mesh is built from it.
bool mk_target_adapt(mk_job *job, const mk_bake_options *options, mk_scene *scene);
// Needs only the planned layout: target, clips, frames_per_page and the rows a frame (those of `bones` too).
bool mk_target_check_layout(mk_job *job, const mk_manifest *manifest);
// A baked mesh as its file is to hold it: where the kit has the materials, the file only names them.
mk_scene *mk_target_mesh(mk_job *job, const mk_bake_options *options, const mk_scene *baked);
// Checks the layout too.
bool mk_write_kit(mk_job *job, const mk_kit *kit);

#endif
