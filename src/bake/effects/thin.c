// Under a budget of bytes alone, precision goes first (design.c) and frames only then, as a skipped sample
// nearly always costs more error than rounding does.
#include "bake/effects/effects.h"

#include "base/warning.h"

// Ordinary slots are left room for 8-bit positions and normals, up to this share of the budget.
static const double ORDINARY_SHARE = 0.25, ORDINARY_BYTES = 8;

static double least_bytes(const mk_bake_plan *plan)
{
    double vertices = 0;
    for (uint32_t i = 0; i < plan->scene->instances.count; i++)
        vertices += mk_instance_mesh(plan->scene, i)->vertex_count;
    return (double)mk_cost_of_effects(plan, INFINITY).once +
           fmin(ORDINARY_BYTES * vertices * (double)plan->frame_count,
                ORDINARY_SHARE * (double)plan->options->max_bytes);
}

mk_effects *mk_thin_effects(mk_job *job, mk_bake_plan *plan, mk_manifest_clip *clips, mk_effects *effects)
{
    const mk_bake_options *options = plan->options;
    if (options->max_bytes == 0 || options->max_error > 0 || options->frames > 0 || options->frame_rate > 0 ||
        options->skip > 0 || effects->source->emitters.count == 0)
        return effects;
    const mk_clip_survey *whole = effects->clips;
    double stride = 1;
    while (effects && plan->frame_count > 2 * (uint64_t)plan->clip_count) {
        plan->effects = effects;
        double excess = least_bytes(plan) / (double)options->max_bytes;
        if (excess <= 1)
            break;
        stride = fmax(stride + 1, floor(stride * excess));
        for (uint32_t c = 0; c < plan->clip_count; c++)
            clips[c].frame_count = (uint32_t)ceil((whole[c].frame_count - 1) / stride) + 1;
        *plan = mk_plan_with_clips(plan, clips);
        effects = mk_survey_effects(job, plan, effects->source);
    }
    if (effects && stride > 1)
        mk_warn(job, "animation-dropped",
                "only one frame in %.0f of the changing meshes and particles fits; raise --max-bytes to keep "
                "more",
                stride);
    return effects;
}
