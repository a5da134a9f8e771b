// Other tools' layouts, for shaders that users already have. docs/engines.md describes them.
// Both are one image of offsets and one of normals, looked up by texel centres.
#ifndef MK_KITS_FOREIGN_H
#define MK_KITS_FOREIGN_H

#include "bake/plan.h"
#include "base/output.h"

// The steps of such a bake, in order.

// Refuses what the layout cannot hold, and sets what it implies.
bool mk_foreign_options(mk_job *job, mk_bake_options *options);
// Needs the plan's sampler and loops. Fills in the manifest's layout and space.
bool mk_foreign_plan(mk_job *job, mk_bake_plan *plan);
// The images, and any file that describes them.
bool mk_foreign_write(mk_job *job, mk_output *output, mk_bake_plan *plan);
// What follows the bake's name in the mesh file's, before the extension.
const char *mk_foreign_mesh_ending(const mk_bake_plan *plan);
mk_scene *mk_foreign_mesh(mk_job *job, const mk_bake_plan *plan);

#endif
