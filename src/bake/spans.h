// Where to look for a clip's errors. Between a baked frame and a key of the source both move smoothly, so a
// few samples of each such span tell what happens at any time, once turns.h has cut the fastest motion finer.
#ifndef MK_BAKE_SPANS_H
#define MK_BAKE_SPANS_H

#include "bake/manifest.h"
#include "eval/keys.h"
#include "scene/scene.h"

// Seconds to either side of a jump in which no error is promised.
#define MK_JUMP_BLUR 0.001

// In a baked clip's own time, ascending. They do not depend on its frames.
typedef struct mk_breakpoints {
    mk_times keys, jumps;
} mk_breakpoints;

bool mk_find_breakpoints(mk_job *job, mk_pool *pool, const mk_scene *scene, const mk_manifest_clip *clip,
                         mk_breakpoints *breakpoints);
// Takes times of the source to the clip's own, and drops those outside it.
void mk_keep_within_clip(mk_times *times, const mk_manifest_clip *clip);
bool mk_is_near_jump(const mk_breakpoints *breakpoints, double time, double reach);

typedef struct mk_span {
    double from, to;
} mk_span;

typedef MK_ARRAY(mk_span) mk_spans;

// Fills an empty array with short spans that cover the clip, but for its jumps. A frame that none of them
// touches has a span of no length; without `breakpoints` there are only those.
bool mk_list_spans(mk_job *job, mk_pool *pool, const mk_manifest_clip *clip,
                   const mk_breakpoints *breakpoints, mk_spans *spans);
// Replaces `times` with the ends and middles of those spans.
bool mk_list_span_times(mk_job *job, mk_pool *pool, const mk_manifest_clip *clip,
                        const mk_breakpoints *breakpoints, mk_times *times);

#endif
