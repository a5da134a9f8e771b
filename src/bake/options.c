// The table of options checks each one alone. Here they are checked against each other.
#include "bake/options.h"

#include "base/path.h"
#include "options/fields.h"

#include <string.h>

enum {
    DEFAULT_MAX_SIZE = 4096,
    LONGEST_NAME = 200, // leaves room for ".position.1234.high.png" in a file name
};

static bool check_conflicts(mk_job *job, const mk_bake_options *options)
{
    if (options->bones > 0 && options->mode == MK_MODE_VERTEX)
        return mk_bad_argument(job, NULL, "--bones has no use in vertex mode");
    if (options->no_normals && options->tangents)
        return mk_bad_argument(job, NULL, "--tangents needs the normals that --no-normals leaves out");
    return true;
}

static bool check_span(mk_job *job, const double *from, const double *to, const char *from_flag,
                       const char *to_flag)
{
    if (from && to && *to < *from)
        return mk_bad_argument(job, NULL, "%s %g comes before %s %g", to_flag, *to, from_flag, *from);
    return true;
}

static bool check_times(mk_job *job, const mk_bake_options *options)
{
    const double *from = options->from_seconds;
    const double *to = options->to_seconds;
    if ((options->frame_rate > 0) + (options->frames > 0) + (options->skip > 0) > 1)
        return mk_bad_argument(job, NULL,
                               "--fps, --frames and --skip each set the frames' spacing; give one");
    if ((from && options->start_frame) || (to && options->end_frame))
        return mk_bad_argument(
            job, NULL, "give each end in seconds (--from, --to) or in frames (--start, --end), not both");
    if (options->range_count > 0 && (from || to || options->start_frame || options->end_frame))
        return mk_bad_argument(job, NULL,
                               "--range gives its own ends; leave out --from, --to, --start and --end");
    return check_span(job, from, to, "--from", "--to") &&
           check_span(job, options->start_frame, options->end_frame, "--start", "--end");
}

static bool check_ranges(mk_job *job, const mk_bake_range *ranges, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        if (!check_span(job, &ranges[i].start_frame, &ranges[i].end_frame, "its start", "the range's end"))
            return false;
        for (uint32_t earlier = 0; earlier < i; earlier++)
            if (strcmp(ranges[earlier].name, ranges[i].name) == 0)
                return mk_bad_argument(job, NULL, "two ranges are called '%s'", ranges[i].name);
    }
    return true;
}

static bool check_variants(mk_job *job, const mk_bake_variant *variants, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        for (uint32_t earlier = 0; earlier < i; earlier++)
            if (strcmp(variants[earlier].name, variants[i].name) == 0)
                return mk_bad_argument(job, NULL, "two variants are called '%s'", variants[i].name);
    return true;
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
    if (!mk_take_options(job, pool, &mk_bake_option_table, options, given))
        return false;
    options->root_motion |= options->root_turning;
    options->lookup_uv = options->lookup_uv ? options->lookup_uv : 1;
    options->max_size = options->max_size ? options->max_size : DEFAULT_MAX_SIZE;
    return check_conflicts(job, options) && check_times(job, options) &&
           check_ranges(job, options->ranges, options->range_count) &&
           check_variants(job, options->variants, options->variant_count) &&
           choose_name(job, pool, scene, options);
}
