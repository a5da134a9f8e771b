// A written bake read back: its manifest, textures and meshes, and all of it as a model.
#ifndef MK_PLAYBACK_BAKE_MODEL_H
#define MK_PLAYBACK_BAKE_MODEL_H

#include "bake/decode.h"
#include "format/format.h"

// Reference-counted, as the clips of a model keep it alive.
typedef struct mk_open_bake {
    mk_shared shared;
    const char *folder;
    mk_baked baked;
} mk_open_bake;

// With no `contents`, the manifest is read from `path`.
mk_open_bake *mk_bake_open(mk_job *job, const char *path, const mk_bytes *contents);
// The file of a variant (NULL for the first) at a level of detail (0 for the full mesh).
const char *mk_choose_baked_mesh(mk_job *job, const mk_manifest *manifest, const char *variant, uint32_t lod);
// A still scene in world space. `*vertices` has an entry for each instance, and lives as long as the bake.
mk_scene *mk_load_baked_mesh(mk_job *job, mk_open_bake *bake, const char *file,
                             const mk_baked_vertices **vertices);

// Its clips move the vertices, root motion included, and a node for each socket.
bool mk_read_bake(mk_job *job, const mk_read_request *request, mk_scene *scene);

#endif
