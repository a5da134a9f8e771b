// Reading one file: picks its format, and finishes what the reader leaves.
#include "base/path.h"
#include "format/cache/cache.h"
#include "load/load.h"
#include "load/mend.h"
#include "ops/far_places.h"
#include "ops/normals.h"
#include "scene/far.h"

static mk_transform file_space(const mk_load_options *options)
{
    float unit = options->metres_per_unit > 0 ? (float)options->metres_per_unit : 1;
    mk_quat turn = options->up == MK_UP_Z ? mk_quat_from_euler(mk_v3(-90, 0, 0), MK_XYZ) : MK_QUAT_IDENTITY;
    return (mk_transform){.rotation = turn, .scale = {unit, unit, unit}};
}

static bool read_scene(mk_job *job, mk_pool *pool, mk_read_request request, bool has_contents,
                       mk_scene *scene)
{
    const mk_format_row *kind = mk_format_to_read(job, request.path);
    if (!kind)
        return false;
    if (has_contents)
        return mk_within_limit(job, MK_LIMIT_FILE_BYTES, (double)request.contents.size) &&
               kind->read(job, &request, scene);
    if (kind->read_sequence && strchr(mk_path_name(request.path), '#') &&
        !mk_file_exists(job, request.path)) {
        // Its frames must share their coordinates, so none may be anchored.
        mk_load_options unanchored = *request.options;
        unanchored.origin = MK_ORIGIN_KEEP;
        request.options = &unanchored;
        return kind->read_sequence(job, &request, scene);
    }
    return (kind->streams || mk_read_file(job, pool, request.path, &request.contents)) &&
           kind->read(job, &request, scene);
}

mk_scene *mk_load_file(mk_job *job, const char *path, const mk_bytes *contents,
                       const mk_load_options *options)
{
    mk_scene *scene = mk_scene_begin(job);
    if (!scene)
        return NULL;
    const char *outer_file = mk_job_enter_file(job, path);
    mk_source_list *outer_list = job->files_read;
    job->files_read = &scene->sources;
    mk_pool pool = mk_pool_make(job);
    mk_read_request request = {path,
                               contents ? *contents : (mk_bytes){0},
                               {path, options->asset_roots, options->asset_root_count},
                               options,
                               mk_read_cache,
                               &(mk_image_log){.pool = &pool}};
    bool done = mk_progress(job, "reading", 0) && read_scene(job, &pool, request, contents != NULL, scene) &&
                mk_scene_drop_unused_images(job, &pool, scene);
    mk_pool_free(&pool);

    mk_job_enter_file(job, path);
    done = done && (options->allow_nan || mk_mend_shading(job, scene)) &&
           mk_scene_validate(job, scene, options->allow_nan) &&
           (!mk_brings_near(options) || mk_bring_near(job, scene)) && mk_add_missing_normals(job, scene);
    if (done)
        mk_warn_of_black_colors(job, scene);
    mk_transform space = file_space(options);
    if (done && mk_lacks_space(path) && (options->up != MK_UP_Y || space.scale.x != 1)) {
        done = scene->file_axes_in_root = mk_scene_insert_root(job, scene, "Space", space);
        mk_turn_far_origin(scene, space.rotation, options->metres_per_unit > 0 ? options->metres_per_unit : 1,
                           scene->far_origin);
    }
    done = done && mk_warn_of_far_places(job, scene, mk_brings_near(options));
    job->files_read = outer_list;
    mk_job_enter_file(job, outer_file);
    return mk_scene_if(done && !mk_job_failed(job), scene);
}
