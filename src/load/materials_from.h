// Materials taken from another file, for formats such as Alembic that hold only their names.
#ifndef MK_LOAD_MATERIALS_FROM_H
#define MK_LOAD_MATERIALS_FROM_H

#include "load/load.h"

// Replaces each material with the first of its name in `options->materials_from`.
bool mk_load_materials_from(mk_job *job, mk_scene *scene, const mk_load_options *options);

#endif
