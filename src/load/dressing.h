// The load options that put other files on a model's skeleton.
#ifndef MK_LOAD_DRESSING_H
#define MK_LOAD_DRESSING_H

#include "format/format.h"

// Runs the additions, then mk_select_meshes, then hide_covered, keep_bones and combine. It may replace
// `*scene`, which the caller destroys either way. Called only if there are additions or `combine` is set. The
// options' additions are at our own size.
bool mk_dress_loaded(mk_job *job, mk_scene **scene, const mk_load_options *options);

// Puts one more garment file on a scene, all of which counts as the body. Its instances come last.
bool mk_wear_file(mk_job *job, mk_scene *scene, const char *path, const mk_load_options *options);
// Saves the pairs of all that the scene has been dressed in, if the options ask for them.
bool mk_write_bone_map(mk_job *job, const mk_scene *scene, const mk_load_options *options);

#endif
