// A written effects table against the source that it was baked from.
#ifndef MK_PLAYBACK_COMPARE_EFFECTS_H
#define MK_PLAYBACK_COMPARE_EFFECTS_H

#include "playback/compare.h"

// Raises the figures of each clip. Whatever is wrong and is not a distance sets `*fault`, in the plan's pool.
bool mk_compare_effects(mk_job *job, const mk_baked *baked, const mk_bake_plan *source, mk_comparison *clips,
                        const char **fault);

#endif
