// The parts of a caller's clip that are effects.
#ifndef MK_SCENE_EFFECTS_CREATE_H
#define MK_SCENE_EFFECTS_CREATE_H

#include "scene/scene.h"

// 0 stands for the default.
static inline bool mk_is_frame_rate(double rate)
{
    return rate == 0 || (rate >= FLT_MIN && rate <= FLT_MAX);
}

// Adds the definition's mesh frames and visibility to the clip, and lengthens it to suit.
bool mk_take_clip_effects(mk_job *job, const mk_scene *scene, const mk_clip_def *def, mk_clip *clip);

#endif
