// More breakpoints, where a clip moves so fast between two keys that even samples would miss the motion.
#ifndef MK_BAKE_TURNS_H
#define MK_BAKE_TURNS_H

#include "bake/spans.h"

// Adds to the keys of `breakpoints`, which are the clip's.
bool mk_cut_fast_motion(mk_job *job, mk_pool *pool, const mk_scene *scene, const mk_manifest_clip *clip,
                        mk_breakpoints *breakpoints);

#endif
