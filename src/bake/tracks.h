// Root motion and sockets: transforms that a bake records beside its textures.
#ifndef MK_BAKE_TRACKS_H
#define MK_BAKE_TRACKS_H

#include "bake/plan.h"

void mk_pose_baked_frame(mk_pose *pose, const mk_manifest_clip *clip, uint32_t frame);

// Fails, with the near matches, on a socket that names no node.
bool mk_find_socket(mk_job *job, const mk_scene *scene, const char *name, uint32_t *node);
// Sets the tracks of `clips`, which are the plan's with their final frames.
bool mk_record_tracks(mk_job *job, const mk_bake_plan *plan, mk_manifest_clip *clips);

#endif
