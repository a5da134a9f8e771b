#include "pipeline/bake_warnings.h"

#include "bake/kinds/bone/design.h"
#include "base/warning.h"

// What an eye notices.
static const double VISIBLE_PERCENT = 0.5, VISIBLE_DEGREES = 20;

// Whoever gives an error budget has accepted that error.
static void warn_of_positions(mk_job *job, const mk_bake_plan *plan, const mk_manifest_clip *worst)
{
    const mk_bake_options *options = plan->options;
    double percent = plan->size > 0 ? 100 * worst->max_error / plan->size : 0;
    if (percent <= VISIBLE_PERCENT || options->max_error > 0)
        return;
    mk_warn_in(job, "error-large", mk_clip_file(plan->scene, worst->source_clip),
               "clip '%s' is up to %.*f mm off, which is %.1f%% of the model's size; %s", worst->name,
               worst->max_error < 0.1 ? 2 : 0, worst->max_error * 1000, percent,
               options->max_bytes > 0 ? "raise --max-bytes, or make room with --simplify or fewer clips"
               : options->frames > 0  ? "use --max-error 0.1% in place of --frames"
                                      : "add --max-error 0.1%, which is often smaller too");
}

static const char *remedy_for_normals(const mk_bake_options *options, bool fitted)
{
    if (options->max_bytes > 0 && options->max_error == 0)
        return fitted ? "use --mode bone without --max-bytes, or --mode vertex" : "raise --max-bytes";
    if (!fitted)
        return options->max_error > 0 ? "lower --max-error" : "add --max-error 0.1%";
    return options->bones == 0      ? "use --mode bone without --max-error, or --mode vertex"
           : options->max_error > 0 ? "use --mode bone without --bones and --max-error, or --mode vertex"
                                    : "use --mode bone without --bones, or --mode vertex";
}

static void warn_of_normals(mk_job *job, const mk_bake_plan *plan, const mk_design *design,
                            const mk_manifest_clip *worst)
{
    const mk_baked_rig *rig = design->skinning ? design->skinning->rig : NULL;
    bool fitted = rig && rig->binding.bone_count > rig->own_count;
    if (worst->normal_error >= VISIBLE_DEGREES)
        mk_warn_in(job, "normals-inexact", mk_clip_file(plan->scene, worst->source_clip),
                   "%s up to %.0f degrees from the source's, in clip '%s'; if the lighting shows it, %s",
                   fitted ? "fitted bones turn some normals" : "some normals are", worst->normal_error,
                   worst->name, remedy_for_normals(plan->options, fitted));
}

void mk_warn_of_errors(mk_job *job, const mk_bake_plan *plan, const mk_choice *choice,
                       const mk_manifest *manifest)
{
    const mk_manifest_clip *furthest = manifest->clips, *most_turned = manifest->clips;
    for (const mk_manifest_clip *clip = furthest; clip < manifest->clips + manifest->clip_count; clip++) {
        furthest = clip->max_error > furthest->max_error ? clip : furthest;
        most_turned = clip->normal_error > most_turned->normal_error ? clip : most_turned;
    }
    warn_of_positions(job, plan, furthest);
    warn_of_normals(job, plan, &choice->design, most_turned);
}
