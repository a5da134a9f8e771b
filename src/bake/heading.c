#include "bake/heading.h"

enum {
    SAMPLES_A_SECOND = 60,
    MOST_INTERVALS = 1 << 15,
};

static float short_way(float radians)
{
    return remainderf(radians, 2 * (float)MK_PI);
}

bool mk_turn_between(const mk_affine *start, const mk_affine *now, float *radians)
{
    mk_affine back;
    mk_affine_invert(start, &back);
    mk_affine change = mk_affine_mul(now, &back);
    mk_quat q = mk_affine_to_transform(&change).rotation;
    bool upright = q.y * q.y + q.w * q.w > 0.25f; // tipped by less than 120 degrees
    *radians = upright ? short_way(2 * mk_atan2f(q.y, q.w)) : 0;
    return upright;
}

// Between two upright samples; past the last, it holds.
static void bridge(mk_heading *heading, uint32_t from, uint32_t to)
{
    struct mk_heading_sample *samples = heading->samples;
    float turn = to <= heading->intervals ? short_way(samples[to].radians - samples[from].radians) : 0;
    for (uint32_t k = from + 1; k < to; k++)
        samples[k].radians = samples[from].radians + turn * (float)(k - from) / (float)(to - from);
}

bool mk_trace_heading(mk_job *job, mk_pool *pool, mk_pose *pose, const mk_clip *clip, uint32_t node,
                      mk_heading *heading)
{
    uint32_t intervals = (uint32_t)fmin(floor(clip->duration * SAMPLES_A_SECOND) + 1, MOST_INTERVALS);
    mk_pose_sample(pose, clip, 0);
    *heading = (mk_heading){clip, node, pose->worlds[node], intervals,
                            MK_NEW(job, pool, struct mk_heading_sample, intervals + 1)};
    if (!heading->samples)
        return false;
    uint32_t last_upright = 0;
    for (uint32_t k = 0; k <= intervals; k++) {
        if (!mk_progress(job, "finding the root", (double)k / intervals))
            return false;
        struct mk_heading_sample *sample = &heading->samples[k];
        mk_pose_sample(pose, clip, clip->duration * k / intervals);
        sample->upright = mk_turn_between(&heading->start, &pose->worlds[node], &sample->radians);
        if (sample->upright) {
            bridge(heading, last_upright, k);
            last_upright = k;
        }
    }
    bridge(heading, last_upright, intervals + 1);
    return true;
}

float mk_heading_at(const mk_heading *heading, const mk_pose *pose)
{
    double duration = heading->clip->duration;
    double at = duration > 0 ? fmin(fmax(pose->moments[0].time / duration, 0), 1) * heading->intervals : 0;
    uint32_t k = MK_MIN((uint32_t)at, heading->intervals - 1);
    const struct mk_heading_sample *a = &heading->samples[k], *b = a + 1;
    float exact;
    if (a->upright && b->upright && mk_turn_between(&heading->start, &pose->worlds[heading->node], &exact))
        return exact;
    return a->radians + short_way(b->radians - a->radians) * (float)(at - k);
}
