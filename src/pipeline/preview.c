#include <meshkiln/preview.h>

#include "base/output.h"
#include "base/path.h"
#include "base/text.h"
#include "kits/preview/preview.h"
#include "pipeline/bake.h"

#include <string.h>

static bool check_arguments(mk_job *job, const mk_scene *scene, const char *path,
                            const mk_bake_options *options)
{
    if (!MK_GIVEN(job, scene) || !MK_GIVEN(job, path))
        return false;
    if (!mk_ends_with_ignoring_case(path, ".html") && !mk_ends_with_ignoring_case(path, ".htm"))
        return mk_bad_argument(job, NULL, "the name of a preview page must end in .html, and '%s' does not",
                               path);
    if (options->no_preview || options->layout != MK_LAYOUT_MESHKILN)
        return mk_bad_argument(job, NULL, "with --no-preview or --layout there is no page to write");
    return true;
}

// A thinned page with no texture files beside it could never play every frame, and a bone bake seldom needs
// thinning. Point caches have no bones to bake.
static bool prefers_bones(const mk_scene *scene)
{
    const double bytes_a_vertex_frame = 12, usual_rate = 30;
    double vertices = 0, frames = 0;
    for (uint32_t i = 0; i < scene->instances.count; i++)
        vertices += mk_instance_mesh(scene, i)->vertex_count;
    for (uint32_t i = 0; i < scene->clips.count; i++) {
        const mk_clip *clip = scene->clips.items[i];
        if (clip->vertex_tracks.count > 0)
            return false;
        frames += 1 + clip->duration * (clip->frame_rate > 0 ? clip->frame_rate : usual_rate);
    }
    return vertices * frames * bytes_a_vertex_frame > MK_PREVIEW_TEXTURE_BYTES;
}

static mk_bytes find_file(const mk_files *files, const char *name)
{
    uint32_t index = 0;
    while (index < mk_files_count(files) && strcmp(mk_files_name(files, index), name) != 0)
        index++;
    return mk_files_contents(files, index);
}

static void save_page(mk_job *job, const mk_scene *scene, const char *path, mk_bytes page)
{
    mk_job_enter_file(job, NULL); // a failure from here on is not the model's
    mk_pool pool = mk_pool_make(job);
    const char *folder = mk_path_folder(job, &pool, path), *name = mk_path_name(path);
    mk_output *output = folder ? mk_output_begin(job, folder, name) : NULL;
    const mk_commit commit = {.inputs = scene->sources.files.items,
                              .input_count = scene->sources.files.count};
    if (output && mk_output_put(job, output, name, page))
        mk_output_commit(job, output, &commit);
    mk_output_end(output);
    mk_pool_free(&pool);
}

mk_status mk_save_preview(const mk_context *context, const mk_scene *scene, const char *path,
                          const mk_bake_options *options, mk_error *error)
{
    mk_job job;
    mk_bake_options ours;
    if (!mk_job_begin(&job, context) || !MK_READ_OPTIONS(&job, mk_bake_options, &ours, options) ||
        !check_arguments(&job, scene, path, &ours))
        return mk_job_end(&job, error);
    ours.size = sizeof ours;
    if (ours.mode == MK_MODE_DEFAULT && ours.max_error == 0 && prefers_bones(scene))
        ours.mode = MK_MODE_BONE;

    mk_files *files = NULL;
    mk_bake_report *report = NULL;
    mk_bake_for_preview(&job, scene, &ours, &files, &report);
    if (report)
        save_page(&job, scene, path, find_file(files, report->preview));
    mk_bake_report_destroy(report);
    mk_files_destroy(files);
    return mk_job_end(&job, error);
}
