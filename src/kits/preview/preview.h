// The preview: one HTML page that holds a bake and plays it, opened from disk with no network.
#ifndef MK_KITS_PREVIEW_PREVIEW_H
#define MK_KITS_PREVIEW_PREVIEW_H

#include "bake/manifest.h"
#include "format/format.h"

enum {
    MK_PREVIEW_TEXTURE_BYTES = 40 * 1000 * 1000 // a larger bake is thinned; see thin.h
};

typedef struct mk_preview_mesh {
    const char *file; // as the manifest names it
    const mk_scene *scene;
} mk_preview_mesh;

typedef struct mk_preview {
    const char *title;
    const mk_manifest *manifest; // complete, but for `files`
    const mk_scene *source;      // for its node tree
    const float *slot_errors;    // each slot's worst, in metres; NULL if it was not measured
    // The page reads GLB only, so it needs the scene of each mesh, level and variant written as anything
    // else.
    const mk_preview_mesh *meshes;
    uint32_t mesh_count;
    const mk_shared_images *images; // those that the bake's meshes refer to
    bool alone;                     // no other file of the bake will be kept
} mk_preview;

// Stages the page as `name`. The manifest's meshes and pages are read back from `output`.
bool mk_preview_write(mk_job *job, mk_output *output, const char *name, const mk_preview *preview);

#endif
