// Keeping a borrowed clip's feet from sliding.
#ifndef MK_DRESS_LOCK_FEET_H
#define MK_DRESS_LOCK_FEET_H

#include "dress/pairs.h"

// Replaces the last clip of `scene`, the target's, which was made from `source`. `to_target` takes the
// source's world to the target's. Rigs that lack two legs get a warning.
bool mk_lock_feet(mk_job *job, mk_scene *scene, const mk_pairs *pairs, const mk_affine *to_target,
                  const mk_clip *source);

#endif
