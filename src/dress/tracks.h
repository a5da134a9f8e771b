// Sampling a clip so that straight lines between the samples follow it, and making tracks of the samples.
#ifndef MK_DRESS_TRACKS_H
#define MK_DRESS_TRACKS_H

#include "scene/scene.h"

typedef struct mk_key_plan {
    uint32_t count;
    double *moments;         // where to sample
    float *times;            // where that key goes; a jump is two keys at one time
    bool stepped;            // nothing moves between keys
    const float *kept_times; // the clip's copy of `times`, once it has one
} mk_key_plan;

bool mk_choose_key_times(mk_job *job, mk_pool *pool, const mk_clip *source, mk_key_plan *sampling);
// One track for each of the node's channels that ever leaves `rest`.
bool mk_add_sampled_tracks(mk_job *job, mk_clip *clip, mk_key_plan *sampling, uint32_t node,
                           const mk_transform *rest, const mk_transform *samples);

#endif
