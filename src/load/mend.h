// Faults in a file's meshes that spoil only their shading.
#ifndef MK_LOAD_MEND_H
#define MK_LOAD_MEND_H

#include "scene/scene.h"

// Replaces NaN and infinity in attributes and in morphs' normals and tangents, with a warning.
bool mk_mend_shading(mk_job *job, mk_scene *scene);
void mk_warn_of_black_colors(mk_job *job, const mk_scene *scene);

#endif
