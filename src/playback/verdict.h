// Whether a bake keeps the promises of its manifest, given how it compared with its source.
#ifndef MK_PLAYBACK_VERDICT_H
#define MK_PLAYBACK_VERDICT_H

#include "playback/compare.h"

#include <meshkiln/decode.h>

typedef struct mk_bake_evidence {
    mk_comparison *clips; // over all the meshes
    uint32_t meshes;
    const char *mesh_fault; // which fails every clip
    bool poses_unchecked;   // the clips were compared only with their bounds
} mk_bake_evidence;

// `source` is the scene that was baked.
mk_verdict *mk_judge_bake(mk_job *job, const mk_baked *baked, const mk_scene *source,
                          const mk_bake_evidence *evidence);

#endif
