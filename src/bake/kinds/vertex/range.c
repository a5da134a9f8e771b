#include "bake/kinds/vertex/vertex.h"

#include "bake/extent.h"
#include "base/parallel.h"

typedef struct range_worker {
    mk_sample_space *space;
    mk_extent extent;
    uint32_t clip, clip_first; // where it has got to, in frames counted with no gaps
} range_worker;

typedef struct range_search {
    mk_job *job;
    const mk_bake_plan *plan;
    range_worker *workers;
} range_search;

static bool range_of_frame(void *argument, uint32_t item, uint32_t worker)
{
    const range_search *search = argument;
    const mk_bake_plan *plan = search->plan;
    range_worker own = search->workers[worker];
    while (item >= own.clip_first + plan->clips[own.clip].frame_count)
        own.clip_first += plan->clips[own.clip++].frame_count;
    const mk_manifest_clip *clip = &plan->clips[own.clip];
    mk_sample_begin(own.space, clip->source_clip, clip->start + mk_frame_time(clip, item - own.clip_first),
                    false);
    for (mk_tile tile; mk_sample_next(own.space, &tile);)
        mk_extent_include(&own.extent, plan->kernels, tile.surface.position,
                          mk_planes_from(plan->first.position, tile.first), tile.count);
    search->workers[worker] = own;
    return (mk_extent_is_finite(&own.extent) && isfinite(mk_box_diagonal(mk_extent_box(&own.extent)))) ||
           mk_fail_not_finite(search->job, clip);
}

bool mk_offset_range(mk_job *job, const mk_bake_plan *plan, mk_box *range)
{
    mk_pool pool = mk_pool_make(job);
    uint32_t frames = (uint32_t)plan->frame_count;
    uint32_t count = mk_worker_count(job, frames);
    range_search search = {job, plan, MK_NEW(job, &pool, range_worker, count)};
    for (uint32_t w = 0; search.workers && w < count; w++)
        search.workers[w] =
            (range_worker){mk_sample_space_create(job, &pool, plan->sampler), mk_extent_empty(), 0, 0};
    bool ok = search.workers && !mk_job_failed(job) &&
              mk_parallel_for(job, "finding the range", frames, range_of_frame, &search);
    mk_extent extent = mk_extent_empty();
    for (uint32_t w = 0; ok && w < count; w++)
        mk_extent_merge(&extent, &search.workers[w].extent);
    *range = mk_extent_box(&extent);
    mk_pool_free(&pool);
    return ok;
}
