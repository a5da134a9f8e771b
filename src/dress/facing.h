// Which way a humanoid faces in its default pose, to the nearest quarter turn, as a stance is seldom square.
#ifndef MK_DRESS_FACING_H
#define MK_DRESS_FACING_H

#include "scene/scene.h"

// Follows `*rotation` with the turn about Y that then makes the model face +Z. It warns if it cannot tell.
bool mk_turn_to_front(mk_job *job, const mk_scene *scene, mk_quat *rotation);
// Only where the bones' names leave no doubt.
bool mk_warn_of_facing(mk_job *job, const mk_scene *scene);

#endif
