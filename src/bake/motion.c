// Loops and jumps. Both are judged by how far vertices move, since keys can differ where nothing shows.
//
// A clip loops if its last pose is its first, or is about one frame's motion from it after going well away.
// Each time at which the source may jump is measured from just before to just after. It becomes a step unless
// holding still between its two frames would freeze more motion than the jump is worth.
#include "bake/timeline.h"

#include "bake/effects/effects.h"
#include "base/parallel.h"
#include "base/text.h"
#include "eval/keys.h"
#include "scene/clip_names.h"

// Shares of the model's size.
static const float loop_tolerance = 1e-3f;
static const float smallest_jump = 1e-4f;

// Holds one pose, and measures others against it.
typedef struct gauge {
    const mk_bake_plan *plan;
    mk_sample_space *space;
    mk_surface held;
    float *unused_errors;
} gauge;

static bool gauge_init(mk_job *job, mk_pool *pool, const mk_bake_plan *plan, gauge *g)
{
    g->plan = plan;
    g->space = mk_sample_space_create(job, pool, plan->sampler);
    g->unused_errors = MK_NEW(job, pool, float, MK_TILE + MK_KERNEL_SLACK);
    return g->space && g->unused_errors &&
           mk_surface_init(job, pool, &g->held, plan->slots.count, false, false);
}

static void hold(gauge *g, const mk_manifest_clip *clip, double time)
{
    mk_sample(g->space, clip->source_clip, clip->start + time, &g->held);
}

// The furthest that any vertex is from its held place.
static float distance_to(gauge *g, const mk_manifest_clip *clip, double time)
{
    float squared = 0;
    mk_sample_begin(g->space, clip->source_clip, clip->start + time, false);
    for (mk_tile tile; mk_sample_next(g->space, &tile);) {
        mk_planes held = mk_planes_from(g->held.position, tile.first);
        float furthest =
            g->plan->kernels->track_error(held, held, tile.surface.position, tile.count, g->unused_errors);
        squared = MK_MAX(squared, furthest);
    }
    return sqrtf(squared);
}

static bool matches_any(const char *const *globs, uint32_t count, const char *name)
{
    for (uint32_t i = 0; i < count; i++)
        if (mk_clip_name_matches(globs[i], name))
            return true;
    return false;
}

static bool warn_of_idle_globs(mk_job *job, mk_pool *pool, const mk_bake_plan *plan, const char *flag,
                               const char *const *globs, uint32_t count)
{
    const char **names = MK_NEW(job, pool, const char *, plan->clip_count);
    for (uint32_t i = 0; names && i < count; i++) {
        bool matched = false;
        for (uint32_t c = 0; c < plan->clip_count; c++) {
            names[c] = plan->clips[c].name;
            matched = matched || mk_clip_name_matches(globs[i], names[c]);
        }
        const char *near = matched ? NULL : mk_suggest(job, pool, globs[i], names, plan->clip_count);
        if (near)
            mk_warn(job, "pattern-unmatched", "%s '%s' matches no baked clip%s", flag, globs[i], near);
    }
    return !mk_job_failed(job);
}

// Many cycles leave out their last frame, which would repeat the first. The gauge holds the first pose.
static bool stops_a_frame_short(gauge *g, const mk_manifest_clip *clip, float seam, double frame_time)
{
    enum {
        PROBES = 16
    };
    frame_time = MK_MIN(frame_time, clip->duration);
    float first_step = distance_to(g, clip, frame_time);
    hold(g, clip, clip->duration);
    float last_step = distance_to(g, clip, clip->duration - frame_time);
    if (seam > 1.5f * MK_MAX(first_step, last_step))
        return false;
    // It must have gone somewhere and come back, not merely be slow.
    hold(g, clip, 0);
    for (int i = 1; i < PROBES; i++)
        if (distance_to(g, clip, clip->duration * i / PROBES) >= 3 * seam)
            return true;
    return false;
}

static bool is_loop(gauge *g, const mk_manifest_clip *clip)
{
    const mk_bake_options *options = g->plan->options;
    // The narrower wish is usually the exception: --loop '*' --once Die.
    if (matches_any(options->once, options->once_count, clip->name))
        return false;
    if (matches_any(options->loop, options->loop_count, clip->name))
        return true;
    if (clip->duration == 0)
        return false;
    const mk_clip *source = g->plan->scene->clips.items[clip->source_clip];
    if (source->loop && clip->start == 0 && fabs(clip->duration - source->duration) < 1e-4)
        return true;
    if (g->plan->effects && !g->plan->effects->clips[clip - g->plan->clips].returns)
        return false;
    hold(g, clip, 0);
    float seam = distance_to(g, clip, clip->duration);
    return seam <= loop_tolerance * g->plan->size ||
           stops_a_frame_short(g, clip, seam, 1 / mk_clip_rate(source));
}

bool mk_find_loops(mk_job *job, const mk_bake_plan *plan, mk_manifest_clip *clips)
{
    const mk_bake_options *options = plan->options;
    mk_pool pool = mk_pool_make(job);
    gauge g;
    bool ok = gauge_init(job, &pool, plan, &g) &&
              warn_of_idle_globs(job, &pool, plan, "--loop", options->loop, options->loop_count) &&
              warn_of_idle_globs(job, &pool, plan, "--once", options->once, options->once_count);
    for (uint32_t c = 0; ok && c < plan->clip_count; c++) {
        clips[c].loop = is_loop(&g, &plan->clips[c]);
        ok = mk_progress(job, "finding loops", (c + 1.0) / plan->clip_count);
    }
    mk_pool_free(&pool);
    return ok;
}

typedef struct jump {
    mk_step step;
    float size; // 0 if it needs no step
} jump;

typedef struct jump_search {
    const mk_manifest_clip *clip;
    const double *times; // in the source clip
    bool every_jump;
    gauge *gauges; // one a worker
    jump *jumps;
} jump_search;

// A jump on a frame belongs before or after it by which side that frame shows. The gauge holds the pose just
// before the jump. False if that puts it outside the clip.
static bool place_jump(gauge *g, const mk_manifest_clip *clip, double time, float size, mk_step *step)
{
    double margin = mk_time_margin(clip->start + time);
    double position = time / clip->duration * (clip->frame_count - 1);
    double nearest = mk_frame_time(clip, (uint32_t)MK_MIN(MK_MAX(round(position), 0), clip->frame_count - 1));
    double frame = floor(position);
    if (fabs(time - nearest) <= margin) {
        bool arrived = distance_to(g, clip, nearest) > size / 2;
        frame = arrived ? round(position) - 1 : round(position);
        time = arrived ? MK_MIN(time, nearest) : nearest + margin;
    }
    if (!(frame >= 0 && frame < clip->frame_count - 1))
        return false;
    *step = (mk_step){(uint32_t)frame, time};
    return true;
}

static bool weigh_jump(void *argument, uint32_t item, uint32_t worker)
{
    const jump_search *search = argument;
    const mk_manifest_clip *clip = search->clip;
    gauge *g = &search->gauges[worker];
    jump *found = &search->jumps[item];
    double time = search->times[item] - clip->start;
    double margin = 2 * mk_time_margin(search->times[item]);
    hold(g, clip, time - margin);
    float size = distance_to(g, clip, time + margin);
    if (!(size > smallest_jump * g->plan->size) || !place_jump(g, clip, time, size, &found->step))
        return true;
    if (!search->every_jump) {
        // A step freezes whatever else moves between its two frames.
        float before = distance_to(g, clip, mk_frame_time(clip, found->step.frame));
        hold(g, clip, time + margin);
        float after = distance_to(g, clip, mk_frame_time(clip, found->step.frame + 1));
        if (size < MK_MAX(before, after) / 2)
            return true;
    }
    found->size = size;
    return true;
}

// Of several jumps between two frames, the largest.
static bool keep_largest(mk_job *job, mk_pool *pool, const jump *jumps, uint32_t count,
                         mk_manifest_clip *clip)
{
    mk_step *steps = MK_NEW(job, pool, mk_step, MK_MIN(count, clip->frame_count));
    uint32_t kept = 0;
    float kept_size = 0;
    for (uint32_t i = 0; steps && i < count; i++) {
        if (jumps[i].size == 0 || (kept > 0 && jumps[i].step.frame < steps[kept - 1].frame))
            continue;
        if (kept == 0 || jumps[i].step.frame > steps[kept - 1].frame)
            kept++;
        else if (jumps[i].size <= kept_size)
            continue;
        steps[kept - 1] = jumps[i].step;
        kept_size = jumps[i].size;
    }
    clip->steps = steps;
    clip->step_count = kept;
    return steps != NULL;
}

static bool search_jumps(mk_job *job, mk_pool *pool, const mk_bake_plan *plan, mk_manifest_clip *clip,
                         bool every_jump)
{
    mk_times times = {0};
    if (!mk_clip_jump_times(job, pool, plan->scene->clips.items[clip->source_clip], &times))
        return false;
    uint32_t count = 0;
    for (uint32_t i = 0; i < times.count; i++) {
        double time = times.items[i];
        if (fabs(time - (clip->start + clip->duration / 2)) <= clip->duration / 2 + mk_time_margin(time))
            times.items[count++] = time;
    }
    if (count == 0)
        return true;
    uint32_t workers = mk_worker_count(job, count);
    jump_search search = {clip, times.items, every_jump, MK_NEW(job, pool, gauge, workers),
                          MK_NEW(job, pool, jump, count)};
    if (!search.gauges || !search.jumps)
        return false;
    for (uint32_t w = 0; w < workers; w++)
        if (!gauge_init(job, pool, plan, &search.gauges[w]))
            return false;
    return mk_parallel_for(job, "finding jumps", count, weigh_jump, &search) &&
           keep_largest(job, plan->pool, search.jumps, count, clip);
}

bool mk_find_steps(mk_job *job, const mk_bake_plan *plan, mk_manifest_clip *clip, bool every_jump)
{
    clip->steps = NULL;
    clip->step_count = 0;
    if (clip->duration == 0 || clip->frame_count < 2)
        return true;
    mk_pool pool = mk_pool_make(job);
    bool ok = search_jumps(job, &pool, plan, clip, every_jump);
    mk_pool_free(&pool);
    return ok;
}

bool mk_plan_with_steps(mk_job *job, const mk_bake_plan *plan, mk_bake_plan *with_steps)
{
    mk_manifest_clip *clips = MK_COPY(job, plan->pool, mk_manifest_clip, plan->clips, plan->clip_count);
    if (!clips)
        return false;
    for (uint32_t c = 0; c < plan->clip_count; c++)
        if (!mk_find_steps(job, plan, &clips[c], false))
            return false;
    *with_steps = mk_plan_with_clips(plan, clips);
    return true;
}
