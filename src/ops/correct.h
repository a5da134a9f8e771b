// Corrections that spare a re-export.
#ifndef MK_OPS_CORRECT_H
#define MK_OPS_CORRECT_H

#include "scene/scene.h"

#include <meshkiln/io.h>

// Keeps each vertex's `count` heaviest influences.
bool mk_limit_influences(mk_job *job, mk_scene *scene, uint32_t count);

// Applies the options' scale or height and their origin, as a new root node. `rotation` is theirs, and then
// any turn about Y.
bool mk_correct_placement(mk_job *job, mk_scene *scene, const mk_load_options *options, mk_quat rotation);

#endif
