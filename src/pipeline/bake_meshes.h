// A bake's meshes: one for each variant at each level of detail, all looking up the same slots.
#ifndef MK_PIPELINE_BAKE_MESHES_H
#define MK_PIPELINE_BAKE_MESHES_H

#include "kits/preview/preview.h"
#include "pipeline/bake_publish.h"
#include "pipeline/variants.h"

typedef struct mk_bake_meshes {
    const mk_manifest_variant *variants; // a bake with none has one, with no name or parts
    MK_ARRAY(mk_preview_mesh) staged;    // the main mesh first
    mk_shared_images images;             // of several meshes; a lone one holds its own
} mk_bake_meshes;

// The manifest has its textures. End `meshes` even if this fails.
bool mk_write_bake_meshes(mk_job *job, const mk_bake_plan *plan, const mk_manifest *manifest,
                          const mk_outfits *outfits, const mk_bake_site *site, mk_bake_meshes *meshes);
void mk_bake_meshes_end(mk_bake_meshes *meshes);

#endif
