#include "bake/settings.h"

#include "bake/kinds/kind.h"
#include "bake/options.h"
#include "options/targets.h"

const mk_bake_settings *mk_settle_bake(mk_job *job, mk_pool *pool, const mk_scene *source,
                                       const mk_bake_options *given)
{
    mk_bake_settings *settings = MK_NEW(job, pool, mk_bake_settings, 1);
    if (!settings || !mk_read_bake_options(job, pool, source, given, &settings->options))
        return NULL;
    const char *wanted = settings->options.instruction_set;
    settings->kernels = wanted ? mk_kernels_named(wanted) : mk_kernels_best();
    if (!settings->kernels) {
        mk_record_error(job, MK_ERROR_UNSUPPORTED, NULL,
                        "this processor has no instruction set '%s'; its widest is %s", wanted,
                        mk_kernels_best()->name);
        return NULL;
    }
    settings->kind = mk_wanted_kind(&settings->options);
    return settings->kind->settle(job, settings) ? settings : NULL;
}

bool mk_settle_for_target(mk_job *job, mk_bake_settings *settings)
{
    mk_bake_options *options = &settings->options;
    if (!mk_target_check_options(job, options))
        return false;
    const mk_target_traits *target = mk_traits_of(options->target);
    settings->from_gltf = target->from_gltf;
    settings->flip_v = target->flip_v;
    if (options->precision == MK_PRECISION_DEFAULT && !mk_has_budget(options))
        options->precision = target->default_precision;
    return true;
}
