#ifndef MK_OPS_JOIN_CLIPS_H
#define MK_OPS_JOIN_CLIPS_H

#include "scene/scene.h"

// Replaces the scene's clips with one in which they all play, each from its own start.
bool mk_join_clips(mk_job *job, mk_scene *scene, const char *name);

// Whether there are several clips that move things, and no two of them move the same thing.
bool mk_clips_are_disjoint(mk_job *job, const mk_scene *scene);

#endif
