// One moment of a scene, frozen.
#ifndef MK_OPS_SNAPSHOT_H
#define MK_OPS_SNAPSHOT_H

#include "scene/scene.h"

// A static scene: each instance deformed, in world space, on an identity node of its own, in the same order
// and with the same vertices and materials. `clip` may be NULL for the default pose.
mk_scene *mk_snapshot(mk_job *job, const mk_scene *scene, const mk_clip *clip, double time);

// The same, but of only what shows, which may be nothing, and with each changing mesh as it then is, where
// mk_snapshot has its stand-in.
mk_scene *mk_snapshot_shown(mk_job *job, const mk_scene *scene, const mk_clip *clip, double time);

#endif
