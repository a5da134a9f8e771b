// Loads that work, but may not be what the user meant. Each is false only when memory runs out.
#ifndef MK_LOAD_LOAD_WARNINGS_H
#define MK_LOAD_LOAD_WARNINGS_H

#include "scene/scene.h"

#include <meshkiln/io.h>

bool mk_warn_of_repeated_rig(mk_job *job, const mk_scene *scene, const mk_scene *added);
bool mk_warn_of_hidden_meshes(mk_job *job, const mk_scene *scene);
bool mk_warn_of_repeated_clip_names(mk_job *job, const mk_scene *scene);
void mk_warn_of_unused_options(mk_job *job, const mk_scene *scene, const char *const *paths, uint32_t count,
                               const mk_load_options *options);
// Those that only the loaded scene shows to have no effect.
void mk_warn_of_idle_options(mk_job *job, const mk_scene *scene, const mk_load_options *options);

#endif
