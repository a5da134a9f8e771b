#include "pipeline/bake_advice.h"

#include "base/warning.h"
#include "eval/keys.h"
#include "eval/pose.h"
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

// Several nodes leap in the first source frame, and then all but stop.
static bool opens_with_a_leap(mk_pose poses[3], const mk_clip *clip, double start, double rate)
{
    const float leap = 15 * MK_RADIANS_PER_DEGREE;
    for (int i = 0; i < 3; i++)
        mk_pose_sample_locals(&poses[i], clip, start + i / rate);
    uint32_t leaps = 0;
    float widest[2] = {0, 0};
    for (uint32_t node = 0; node < poses->scene->nodes.count; node++) {
        for (int i = 0; i < 2; i++) {
            float turn =
                mk_quat_angle_between(poses[i].locals[node].rotation, poses[i + 1].locals[node].rotation);
            widest[i] = fmaxf(widest[i], turn);
            leaps += i == 0 && turn > leap;
        }
    }
    return leaps >= 4 && widest[1] < widest[0] / 10;
}

// CMU's captures, and the packs made from them, begin with one frame of a T pose. It shows as a flash, and a
// search spends hundreds of frames a second on it.
bool mk_advise_on_clips(mk_job *job, const mk_bake_plan *plan)
{
    mk_pool pool = mk_pool_make(job);
    mk_pose poses[3];
    bool ok = true;
    for (int i = 0; ok && i < 3; i++)
        ok = mk_pose_init(job, &pool, &poses[i], plan->scene);
    for (const mk_manifest_clip *baked = plan->clips; ok && baked < plan->clips + plan->clip_count; baked++) {
        const mk_clip *clip = mk_clip_at(plan->scene, baked->source_clip);
        double rate = clip ? mk_clip_rate(clip) : 0;
        if (clip && baked->duration * rate > 3 && opens_with_a_leap(poses, clip, baked->start, rate))
            mk_warn_in(job, "first-frame-apart", mk_clip_file(plan->scene, baked->source_clip),
                       "clip '%s' leaps from its first frame to the next, as from a T pose put before a "
                       "capture; --start %.0f leaves that frame out",
                       baked->name, clip->first_frame + baked->start * rate + 1);
    }
    mk_pool_free(&pool);
    return ok;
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
