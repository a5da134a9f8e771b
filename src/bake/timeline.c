#include "bake/timeline.h"

#include "base/text.h"
#include "base/warning.h"
#include "eval/keys.h"
#include "scene/clip_names.h"

// The part of a source clip to bake, in seconds.
typedef struct cut {
    const char *name;
    uint32_t source;
    double from, to;
    bool on_source_frames;
} cut;

typedef struct cutter {
    mk_pool *pool;
    const mk_scene *scene;
    const mk_bake_options *options;
    mk_manifest_clip *clips;
    uint32_t clip_count;
} cutter;

static double frame_to_seconds(const mk_clip *clip, double rate, double frame)
{
    return (frame - clip->first_frame) / rate;
}

// Lengths are often float32, and a hair off a whole number of frames.
static double whole_steps(double steps)
{
    return floor(steps + 1e-3 + steps * 1e-6);
}

// Changing meshes and particles are exact only on their samples, which a shutter may put between the file's
// frames.
static double rate_of_samples(const mk_clip *clip, double rate)
{
    const double most_a_frame = 16;
    double shortest = 1 / rate;
    for (uint32_t t = 0; t < clip->vertex_tracks.count; t++) {
        const mk_vertex_frames *frames = clip->vertex_tracks.items[t].frames;
        for (uint32_t f = 1; frames->read_mesh && f < frames->frame_count; f++)
            shortest = fmin(shortest, frames->times[f] - frames->times[f - 1]);
    }
    return rate * fmin(round(1 / (shortest * rate)), most_a_frame);
}

static bool add_clip(mk_job *job, cutter *cuts, cut part, double rate)
{
    const mk_bake_options *options = cuts->options;
    double duration = part.to - part.from;
    double intervals = 0;
    if (options->frames > 0) {
        intervals = options->frames - 1;
    } else if (options->frame_rate == 0 && (part.on_source_frames || options->skip > 0)) {
        double stride = options->skip + 1.0;
        intervals = whole_steps(duration * rate / stride);
        duration = intervals * stride / rate;
    } else if (duration > 0) {
        if (options->max_error > 0)
            rate = rate_of_samples(cuts->scene->clips.items[part.source], rate);
        intervals = MK_MAX(round(duration * (options->frame_rate > 0 ? options->frame_rate : rate)), 1);
    }
    if (!mk_within_limit(job, MK_LIMIT_FRAMES, intervals + 1))
        return false;
    if (!(intervals < INT32_MAX))
        return mk_fail(job, MK_ERROR_LIMIT, "clip '%s' has more frames than a bake can number", part.name);
    cuts->clips[cuts->clip_count++] = (mk_manifest_clip){
        .name = part.name,
        .frame_count = (uint32_t)intervals + 1,
        .start = part.from,
        .duration = intervals > 0 ? duration : 0,
        .max_error = -1,
        .normal_error = -1,
        .source_clip = part.source,
    };
    return true;
}

static bool add_cut(mk_job *job, cutter *cuts, cut part, double rate)
{
    const mk_clip *clip = cuts->scene->clips.items[part.source];
    if (part.from < -1e-6 || part.from > clip->duration + 1e-6)
        mk_warn_in(
            job, "range-outside-clip", clip->file,
            "'%s' starts outside clip '%s', which lasts %g s (frames %g to %g); the nearest pose holds",
            part.name, clip->name, clip->duration, clip->first_frame,
            clip->first_frame + clip->duration * rate);
    return add_clip(job, cuts, part, rate);
}

static bool add_whole_clip(mk_job *job, cutter *cuts, uint32_t source)
{
    const mk_bake_options *options = cuts->options;
    const mk_clip *clip = cuts->scene->clips.items[source];
    double rate = mk_clip_rate(clip);
    cut part = {clip->name, source, 0, clip->duration, options->start_frame || options->end_frame};
    if (options->from_seconds)
        part.from = *options->from_seconds;
    if (options->start_frame)
        part.from = frame_to_seconds(clip, rate, *options->start_frame);
    if (options->to_seconds)
        part.to = *options->to_seconds;
    if (options->end_frame)
        part.to = frame_to_seconds(clip, rate, *options->end_frame);
    if (options->trim)
        part.from = MK_MAX(part.from, MK_MIN(mk_clip_first_key(clip), part.to));
    if (part.to < part.from && (options->to_seconds || options->end_frame))
        mk_warn_in(job, "range-outside-clip", clip->file,
                   "the end that was given comes before the start of clip '%s'; one frame is baked",
                   clip->name);
    part.to = MK_MAX(part.to, part.from);
    return add_cut(job, cuts, part, rate);
}

static bool covers(const mk_clip *clip, const mk_bake_range *range)
{
    return range->start_frame > clip->first_frame - 0.5 &&
           range->end_frame < clip->first_frame + clip->duration * mk_clip_rate(clip) + 0.5;
}

static bool add_range(mk_job *job, cutter *cuts, const mk_bake_range *range, const uint32_t *sources,
                      uint32_t source_count)
{
    uint32_t source = sources[0];
    uint32_t covering = 0;
    for (uint32_t i = source_count; i-- > 0;) {
        if (covers(cuts->scene->clips.items[sources[i]], range)) {
            source = sources[i];
            covering++;
        }
    }
    const mk_clip *clip = cuts->scene->clips.items[source];
    if (source_count > 1 && covering != 1)
        mk_warn_in(job, "choice-guessed", clip->file,
                   "range '%s' is cut from clip '%s'; --clip chooses another", range->name, clip->name);
    double rate = mk_clip_rate(clip);
    cut part = {mk_name_copy(job, cuts->pool, range->name), source,
                frame_to_seconds(clip, rate, range->start_frame),
                frame_to_seconds(clip, rate, range->end_frame), true};
    return part.name && add_cut(job, cuts, part, rate);
}

// In the order given, each once.
static uint32_t *choose_sources(mk_job *job, const cutter *cuts, uint32_t *count)
{
    const mk_bake_options *options = cuts->options;
    uint32_t available = cuts->scene->clips.count;
    uint32_t *sources = MK_NEW(job, cuts->pool, uint32_t, available);
    uint32_t *found = MK_NEW(job, cuts->pool, uint32_t, available);
    bool *chosen = MK_NEW(job, cuts->pool, bool, available);
    if (!sources || !found || !chosen)
        return NULL;
    for (; options->clip_count == 0 && *count < available; ++*count)
        sources[*count] = *count;
    for (uint32_t i = 0, found_count; i < options->clip_count; i++) {
        if (!mk_find_clips(job, cuts->scene, options->clips[i], found, &found_count))
            return NULL;
        for (uint32_t k = 0; k < found_count; k++) {
            if (!chosen[found[k]])
                sources[(*count)++] = found[k];
            chosen[found[k]] = true;
        }
    }
    return sources;
}

static bool add_default_pose(mk_job *job, cutter *cuts)
{
    if (cuts->options->range_count > 0)
        return mk_bad_input(job, "the model has no clips to cut range '%s' from",
                            cuts->options->ranges[0].name);
    mk_warn(job, "clips-absent", "the model has no clips, so its default pose is baked");
    cuts->clips[cuts->clip_count++] = (mk_manifest_clip){
        .name = "default", .frame_count = 1, .max_error = -1, .normal_error = -1, .source_clip = MK_NONE};
    return true;
}

static bool add_clips(mk_job *job, cutter *cuts)
{
    const mk_bake_options *options = cuts->options;
    uint32_t source_count = 0;
    const uint32_t *sources = choose_sources(job, cuts, &source_count);
    uint32_t count = options->range_count > 0 ? options->range_count : source_count;
    cuts->clips = MK_NEW(job, cuts->pool, mk_manifest_clip, MK_MAX(count, 1));
    if (!sources || !cuts->clips)
        return false;
    if (source_count == 0)
        return add_default_pose(job, cuts);
    for (uint32_t i = 0; i < count; i++) {
        bool ok = options->range_count > 0 ? add_range(job, cuts, &options->ranges[i], sources, source_count)
                                           : add_whole_clip(job, cuts, sources[i]);
        if (!ok)
            return false;
    }
    uint64_t total = mk_total_frames(cuts->clips, cuts->clip_count);
    return mk_within_limit(job, MK_LIMIT_FRAMES, (double)total) &&
           (total < INT32_MAX ||
            mk_fail(job, MK_ERROR_LIMIT, "the clips have more frames than a bake can number"));
}

mk_manifest_clip *mk_cut_clips(mk_job *job, mk_pool *pool, const mk_scene *scene,
                               const mk_bake_options *options, uint32_t *count)
{
    cutter cuts = {.pool = pool, .scene = scene, .options = options};
    bool ok = add_clips(job, &cuts);
    *count = cuts.clip_count;
    return ok ? cuts.clips : NULL;
}
