// Which clips are baked and at which times, and what playback must know of them.
#ifndef MK_BAKE_TIMELINE_H
#define MK_BAKE_TIMELINE_H

#include "bake/plan.h"

// Each has its name, source, start, duration and frame count. There is always at least one.
mk_manifest_clip *mk_cut_clips(mk_job *job, mk_pool *pool, const mk_scene *scene,
                               const mk_bake_options *options, uint32_t *count);

// Sets `loop` in `clips`, which are the plan's: as the options or the source say, else by whether each ends
// as it began.
bool mk_find_loops(mk_job *job, const mk_bake_plan *plan, mk_manifest_clip *clips);
// Sets a clip's `steps` to suit its frame count; the clip need not be the plan's own. A jump is left out
// where holding still would be worse than smearing it, unless `every_jump` is set.
bool mk_find_steps(mk_job *job, const mk_bake_plan *plan, mk_manifest_clip *clip, bool every_jump);
// The plan, with the steps of its own frames.
bool mk_plan_with_steps(mk_job *job, const mk_bake_plan *plan, mk_bake_plan *with_steps);

// How far to either side of a source time one must go to be clear of a key there.
static inline double mk_time_margin(double time)
{
    return 1e-6 * MK_MAX(fabs(time), 1);
}

#endif
