// Choosing clips by name. Blender's FBX files call a clip "Armature|Walk", and "Walk" finds that too.
#ifndef MK_SCENE_CLIP_NAMES_H
#define MK_SCENE_CLIP_NAMES_H

#include "scene/scene.h"

// Whether the glob matches the name, or what follows any '|' in it.
bool mk_clip_name_matches(const char *pattern, const char *name);

// The clips that `wanted` chooses, in order: one by its index or its whole name, else all that match it.
// Fails if there is none, or if a name that is no glob fits several. `clips` has room for all the scene's.
bool mk_find_clips(mk_job *job, const mk_scene *scene, const char *wanted, uint32_t *clips, uint32_t *count);

// Whether it says nothing of the clip, as "mixamo.com" and "Take 001" do.
bool mk_is_exporters_clip_name(const char *name);
// Those with such names become "walk", "walk_2" and so on, for walk.fbx.
bool mk_name_clips_after_file(mk_job *job, mk_scene *scene, const char *path);

#endif
