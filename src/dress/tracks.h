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

// Call it at each key of a long loop. False if the job is cancelled.
static inline bool mk_report_key(mk_job *job, const mk_key_plan *keys, uint32_t key)
{
    return key % 256 != 255 || mk_progress(job, "retargeting", (double)key / keys->count);
}

// Raises values, one for each key, until they change by at most `speed` a second: a need is met in good time,
// and let go gently. In a loop the two ends stay equal.
void mk_spread_peaks(const mk_key_plan *keys, float *values, float speed, bool loops);

#endif
