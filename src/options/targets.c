#include "options/targets.h"

// clang-format off
#define GLTF_AXES {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {0, 0, 0}}
// clang-format on

static const mk_target_traits TARGETS[MK_TARGET_COUNT] = {
#define MK_TARGET(value, name, ...) [value] = {__VA_ARGS__},
#include "options/targets.def"
};

const char *const mk_target_names[MK_TARGET_COUNT + 1] = {
#define MK_TARGET(value, name, ...) [value] = #name,
#include "options/targets.def"
};

const mk_target_traits *mk_traits_of(mk_target target)
{
    return &TARGETS[target];
}

static bool is_exr(mk_precision precision)
{
    return precision == MK_PRECISION_HALF || precision == MK_PRECISION_FLOAT;
}

bool mk_target_allows(mk_target target, mk_precision precision)
{
    return !(TARGETS[target].png_only && is_exr(precision));
}

bool mk_target_check_options(mk_job *job, const mk_bake_options *options)
{
    const mk_target_traits *traits = &TARGETS[options->target];
    if (!mk_target_allows(options->target, options->precision))
        return mk_bad_input(job, "%s does not load EXR images; use --precision split16", traits->engine);
    if (options->lookup_uv > traits->max_lookup_uv)
        return mk_bad_input(job, "the %s kit cannot read UV set %u; use --uv %u%s", traits->engine,
                            options->lookup_uv, traits->max_lookup_uv,
                            traits->max_lookup_uv > 1 ? " or lower" : "");
    if (traits->max_size && options->max_size > traits->max_size)
        return mk_bad_input(job, "%s would shrink a texture of more than %u texels a side; use --max-size %u",
                            traits->engine, traits->max_size, traits->max_size);
    return true;
}
