#include "bake/options.h"

#include "base/path.h"
#include "options/targets.h"

#include <string.h>

enum {
    DEFAULT_MAX_SIZE = 4096,
    LARGEST_MAX_SIZE = 1 << 20,
    LAST_UV_SET = 7,
    MOST_LODS = 8,
    MOST_FITTED_BONES = 4096,
    LONGEST_NAME = 200, // leaves room for ".position.1234.high.png" in a file name
};

static bool check_names(mk_job *job, const char *field, const char *const *names, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        if (!names || !names[i])
            return mk_bad_argument(job, field, "entry %u is NULL", i);
    return true;
}

static bool check_choices(mk_job *job, const mk_bake_options *options)
{
    const struct {
        const char *field;
        uint32_t value, last;
    } choices[] = {
        {"mk_bake_options.mode", options->mode, MK_MODE_AUTO},
        {"mk_bake_options.precision", options->precision, MK_PRECISION_8BIT},
        {"mk_bake_options.compression", options->compression, MK_COMPRESS_SMALL},
        {"mk_bake_options.target", options->target, MK_TARGET_COUNT - 1},
        {"mk_bake_options.layout", options->layout, MK_LAYOUT_OPENVAT},
        {"mk_bake_options.lookup_uv", options->lookup_uv, LAST_UV_SET},
        {"mk_bake_options.max_size", options->max_size, LARGEST_MAX_SIZE},
    };
    for (size_t i = 0; i < MK_COUNT(choices); i++)
        if (choices[i].value > choices[i].last)
            return mk_bad_argument(job, choices[i].field, "%u is past the largest value, %u",
                                   choices[i].value, choices[i].last);
    if (!(options->max_error >= 0 && isfinite(options->max_error)))
        return mk_bad_argument(job, "mk_bake_options.max_error",
                               "the error budget must be a positive length");
    if (options->lods > MOST_LODS)
        return mk_bad_argument(job, NULL, "--lods is at most %d: each level halves the triangles", MOST_LODS);
    if (options->bones > MOST_FITTED_BONES)
        return mk_bad_argument(job, NULL, "--bones is at most %d", MOST_FITTED_BONES);
    if (options->bones > 0 && options->mode == MK_MODE_VERTEX)
        return mk_bad_argument(job, NULL, "--bones has no use in vertex mode");
    if (options->no_normals && options->tangents)
        return mk_bad_argument(job, NULL, "--tangents needs the normals that --no-normals leaves out");
    return true;
}

static bool check_span(mk_job *job, const double *from, const double *to, const char *from_flag,
                       const char *to_flag)
{
    if ((from && !isfinite(*from)) || (to && !isfinite(*to)))
        return mk_bad_argument(job, NULL, "%s and %s must be finite numbers", from_flag, to_flag);
    if (from && to && *to < *from)
        return mk_bad_argument(job, NULL, "%s %g comes before %s %g", to_flag, *to, from_flag, *from);
    return true;
}

static bool check_times(mk_job *job, const mk_bake_options *options)
{
    const double *from = options->from_seconds;
    const double *to = options->to_seconds;
    if (!(options->frame_rate >= 0 && isfinite(options->frame_rate)))
        return mk_bad_argument(job, "mk_bake_options.frame_rate", "the frame rate must be positive");
    if ((options->frame_rate > 0) + (options->frames > 0) + (options->skip > 0) > 1)
        return mk_bad_argument(job, NULL,
                               "--fps, --frames and --skip each set the frames' spacing; give one");
    if ((from && options->start_frame) || (to && options->end_frame))
        return mk_bad_argument(
            job, NULL, "give each end in seconds (--from, --to) or in frames (--start, --end), not both");
    if (options->range_count > 0 && (from || to || options->start_frame || options->end_frame))
        return mk_bad_argument(job, NULL,
                               "--range gives its own ends; leave out --from, --to, --start and --end");
    if ((from && *from < 0) || (to && *to < 0))
        return mk_bad_argument(job, NULL,
                               "--from and --to count seconds from the clip's start, and cannot be negative");
    return check_span(job, from, to, "--from", "--to") &&
           check_span(job, options->start_frame, options->end_frame, "--start", "--end");
}

static bool read_ranges(mk_job *job, mk_pool *pool, mk_bake_options *options)
{
    if (options->range_count > 0 && !options->ranges)
        return mk_bad_argument(job, "mk_bake_options.ranges", "the array is NULL");
    mk_bake_range *ranges = MK_NEW(job, pool, mk_bake_range, options->range_count);
    for (uint32_t i = 0; ranges && i < options->range_count; i++) {
        mk_bake_range *range = &ranges[i];
        if (!mk_read_options(job, "mk_bake_range", range, sizeof *range, options->ranges, i) ||
            !check_span(job, &range->start_frame, &range->end_frame, "its start", "the range's end"))
            return false;
        if (!range->name || !range->name[0])
            return mk_bad_argument(job, "mk_bake_options.ranges", "range %u has no name", i);
        for (uint32_t earlier = 0; earlier < i; earlier++)
            if (strcmp(ranges[earlier].name, range->name) == 0)
                return mk_bad_argument(job, NULL, "two ranges are called '%s'", range->name);
    }
    options->ranges = ranges;
    return ranges != NULL;
}

static bool read_variants(mk_job *job, mk_pool *pool, mk_bake_options *options)
{
    if (options->variant_count > 0 && !options->variants)
        return mk_bad_argument(job, "mk_bake_options.variants", "the array is NULL");
    mk_bake_variant *variants = MK_NEW(job, pool, mk_bake_variant, options->variant_count);
    for (uint32_t i = 0; variants && i < options->variant_count; i++) {
        mk_bake_variant *variant = &variants[i];
        if (!mk_read_options(job, "mk_bake_variant", variant, sizeof *variant, options->variants, i) ||
            !check_names(job, "mk_bake_variant.files", variant->files, variant->file_count))
            return false;
        if (!variant->name || !variant->name[0])
            return mk_bad_argument(job, "mk_bake_options.variants", "variant %u has no name", i);
        for (uint32_t earlier = 0; earlier < i; earlier++)
            if (strcmp(variants[earlier].name, variant->name) == 0)
                return mk_bad_argument(job, NULL, "two variants are called '%s'", variant->name);
    }
    options->variants = variants;
    return variants != NULL;
}

static bool choose_name(mk_job *job, mk_pool *pool, const mk_scene *scene, mk_bake_options *options)
{
    const char *wanted = options->name && options->name[0] ? options->name : scene->title;
    if (!wanted)
        wanted = mk_scene_main_file(scene) ? mk_path_stem(job, pool, mk_scene_main_file(scene)) : "bake";
    char *name = wanted ? mk_safe_file_name(job, pool, wanted) : NULL;
    if (!name)
        return false;
    size_t length = strlen(name);
    while (length > LONGEST_NAME || (name[length] & 0xc0) == 0x80)
        length--;
    name[length] = '\0';
    if (options->name && options->name[0] && strcmp(name, options->name) != 0)
        mk_warn(job, "name-changed", "'%s' is not a safe file name; the bake is called '%s'", options->name,
                name);
    options->name = name;
    return true;
}

bool mk_read_bake_options(mk_job *job, mk_pool *pool, const mk_scene *scene, const mk_bake_options *given,
                          mk_bake_options *options)
{
    if (!MK_READ_OPTIONS(job, mk_bake_options, options, given))
        return false;
    options->lookup_uv = options->lookup_uv ? options->lookup_uv : 1;
    options->max_size = options->max_size ? options->max_size : DEFAULT_MAX_SIZE;
    return check_choices(job, options) && check_times(job, options) &&
           check_names(job, "mk_bake_options.clips", options->clips, options->clip_count) &&
           check_names(job, "mk_bake_options.loop", options->loop, options->loop_count) &&
           check_names(job, "mk_bake_options.once", options->once, options->once_count) &&
           check_names(job, "mk_bake_options.sockets", options->sockets, options->socket_count) &&
           read_ranges(job, pool, options) && read_variants(job, pool, options) &&
           choose_name(job, pool, scene, options);
}
