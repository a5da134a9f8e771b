// A written bake read back: its manifest, textures and meshes, and all of it as a model.
#ifndef MK_PLAYBACK_BAKE_MODEL_H
#define MK_PLAYBACK_BAKE_MODEL_H

#include "playback/decode.h"
#include "playback/pager.h"
#include "scene/scene.h"

#include <meshkiln/io.h>

// A bake is itself a format that load/ reads, so load/ lends the means to read its meshes. `file` is as the
// manifest names it.
typedef mk_scene *mk_mesh_loader(mk_job *job, const char *file, const char *path);

// Reference-counted, as the clips of a model keep it alive.
typedef struct mk_open_bake {
    mk_shared shared;
    const char *folder;
    mk_mesh_loader *load_mesh;
    mk_baked baked;
    mk_pager pager;
} mk_open_bake;

// With no `contents`, the manifest is read from `path`. No page is held yet.
mk_open_bake *mk_bake_open(mk_job *job, const char *path, const mk_bytes *contents,
                           mk_mesh_loader *load_mesh);
// The file of a variant (NULL for the first) at a level of detail (0 for the full mesh).
const char *mk_choose_baked_mesh(mk_job *job, const mk_manifest *manifest, const char *variant, uint32_t lod);
// A still scene in world space. `*vertices` has an entry for each instance, and lives as long as the bake.
mk_scene *mk_load_baked_mesh(mk_job *job, mk_open_bake *bake, const char *file,
                             const mk_baked_vertices **vertices);

// Fills an empty scene. Its clips move the vertices, root motion included, and a node for each socket.
bool mk_bake_as_model(mk_job *job, mk_open_bake *bake, const mk_load_options *options, mk_scene *scene);

#endif
