#include "load/load_options.h"

#include "math/vector.h"

static bool check_strings(mk_job *job, const char *field, const char *const *strings, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        if (!strings || !strings[i])
            return mk_bad_argument(job, field, "string %u of %u is NULL", i, count);
    }
    return true;
}

bool mk_check_paths(mk_job *job, const char *const *paths, uint32_t count)
{
    return count > 0 ? check_strings(job, "paths", paths, count)
                     : mk_bad_argument(job, "path_count", "must be at least 1");
}

static bool take_additions(mk_job *job, mk_pool *pool, mk_load_options *options)
{
    const mk_addition *theirs = options->additions;
    mk_addition *ours = MK_NEW(job, pool, mk_addition, options->addition_count);
    options->additions = ours;
    for (uint32_t i = 0; ours && i < options->addition_count; i++) {
        mk_addition *addition = &ours[i];
        if (!mk_read_options(job, "mk_addition", addition, sizeof *addition, theirs, i) ||
            !MK_REQUIRE(job, mk_addition, path, addition->path, "must not be NULL") ||
            !MK_REQUIRE(job, mk_addition, kind, (unsigned)addition->kind <= MK_CLIPS_FROM,
                        "is not an mk_addition_kind") ||
            !MK_REQUIRE(job, mk_addition, grip_offset, mk_is_finite(addition->grip_offset),
                        "is not a number") ||
            !MK_REQUIRE(job, mk_addition, grip_degrees, mk_is_finite(addition->grip_degrees),
                        "is not a number") ||
            !MK_REQUIRE(job, mk_addition, grip_scale, isfinite(addition->grip_scale), "is not a number"))
            return false;
    }
    return ours != NULL;
}

static bool is_size(double value)
{
    return value >= 0 && value <= FLT_MAX;
}

#define REQUIRE(field, condition, message) MK_REQUIRE(job, mk_load_options, field, condition, message)

bool mk_take_load_options(mk_job *job, mk_pool *pool, mk_load_options *ours, const mk_load_options *theirs)
{
    return MK_READ_OPTIONS(job, mk_load_options, ours, theirs) &&
           check_strings(job, "mk_load_options.asset_roots", ours->asset_roots, ours->asset_root_count) &&
           check_strings(job, "mk_load_options.select", ours->select, ours->select_count) &&
           check_strings(job, "mk_load_options.exclude", ours->exclude, ours->exclude_count) &&
           REQUIRE(metres_per_unit, is_size(ours->metres_per_unit), "must be positive") &&
           REQUIRE(ticks_per_second, is_size(ours->ticks_per_second), "must be positive") &&
           REQUIRE(up, (unsigned)ours->up <= MK_UP_Z, "is not an mk_up_axis") &&
           REQUIRE(match, (unsigned)ours->match <= MK_MATCH_STRUCTURE, "is not an mk_match") &&
           REQUIRE(fit, (unsigned)ours->fit <= MK_FIT_KEEP, "is not an mk_fit") &&
           REQUIRE(retarget, (unsigned)ours->retarget <= MK_RETARGET_NONE, "is not an mk_retarget") &&
           REQUIRE(origin, (unsigned)ours->origin <= MK_ORIGIN_POINT, "is not an mk_origin") &&
           REQUIRE(scale, isfinite(ours->scale), "is not a number") &&
           REQUIRE(rotate_degrees, mk_is_finite(ours->rotate_degrees), "is not a number") &&
           REQUIRE(origin_point, mk_is_finite(ours->origin_point), "is not a number") &&
           take_additions(job, pool, ours);
}
