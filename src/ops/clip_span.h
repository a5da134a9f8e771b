// Motion that lies before a clip's start or past its end, where nothing plays it.
#ifndef MK_OPS_CLIP_SPAN_H
#define MK_OPS_CLIP_SPAN_H

#include "scene/scene.h"

// With `widen`, each clip that has such motion comes to span all its keys. Otherwise there is a warning.
bool mk_settle_clip_spans(mk_job *job, mk_scene *scene, bool widen);

#endif
