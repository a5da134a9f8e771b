#include "pipeline/bake_advice.h"

#include "ops/join_clips.h"

#define LARGE_BAKE_BYTES (UINT64_C(1) << 30)

static void warn_of_idle_options(mk_job *job, const mk_scene *scene, const mk_bake_options *options)
{
    bool is_still = scene->clips.count == 0;
    const char *no_clips = "on a model with no clips";
    const struct {
        bool idle;
        const char *flag, *why;
    } flags[] = {
        {options->mobile && options->mode == MK_MODE_VERTEX, "--mobile",
         "with --mode vertex, but to keep four influences a vertex"},
        {options->trim && options->range_count > 0, "--trim", "with --range, which gives its own start"},
        {is_still && options->trim, "--trim", no_clips},
        {is_still && options->frame_rate > 0, "--fps", no_clips},
        {is_still && options->frames > 1, "--frames", no_clips},
        {is_still && options->skip > 0, "--skip", no_clips},
        {is_still && options->from_seconds, "--from", no_clips},
        {is_still && options->to_seconds, "--to", no_clips},
        {is_still && options->start_frame, "--start", no_clips},
        {is_still && options->end_frame, "--end", no_clips},
    };
    for (size_t i = 0; i < MK_COUNT(flags); i++)
        if (flags[i].idle)
            mk_warn(job, "option-ignored", "%s has no effect %s", flags[i].flag, flags[i].why);
}

void mk_advise_on_options(mk_job *job, const mk_scene *scene, const mk_bake_options *options)
{
    warn_of_idle_options(job, scene, options);
    if (options->clip_count == 0 && options->range_count == 0 && mk_clips_are_disjoint(job, scene))
        mk_warn(job, "clips-disjoint",
                "each of the %u clips moves different things, and is baked alone while the rest stand still; "
                "--join-clips NAME plays them together",
                scene->clips.count);
}

bool mk_advise_on_size(mk_job *job, const mk_manifest *manifest)
{
    if (manifest->texture_bytes > LARGE_BAKE_BYTES)
        mk_warn(job, "bake-large",
                "the textures will take %.1f GB; --max-error, --max-bytes, --mode bone, a lower --fps%s make "
                "them smaller",
                (double)manifest->texture_bytes / 1e9,
                manifest->clip_count > 1 ? ", fewer clips (--clip) or --join-clips" : " or --simplify");
    return !mk_job_failed(job);
}
