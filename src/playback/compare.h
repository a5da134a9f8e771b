// A decoded mesh against the source that it was baked from.
#ifndef MK_PLAYBACK_COMPARE_H
#define MK_PLAYBACK_COMPARE_H

#include "bake/plan.h"
#include "playback/decode.h"
#include "playback/pager.h"

// The worst that one clip showed. Lengths are in metres.
typedef struct mk_comparison {
    double error, frame_error; // anywhere; and on frames only
    double normal_error;       // degrees, on frames
    double tangent_error;      // likewise
    double outside;            // how far a vertex left the clip's bounds
    double reach;              // how far from the origin the source goes
} mk_comparison;

// `source` is a plan with the bake's own clips and a sampler. Raises the figures of each clip, and flags the
// vertices that start nowhere on the source.
bool mk_compare_mesh(mk_job *job, mk_pager *pager, const mk_baked_vertices *mesh, const mk_bake_plan *source,
                     mk_comparison *clips, bool *unmatched);
// With no source: decodes every frame, and sets only `outside` and `reach`.
bool mk_compare_bounds(mk_job *job, mk_pager *pager, const mk_baked_vertices *mesh, mk_comparison *clips);

#endif
