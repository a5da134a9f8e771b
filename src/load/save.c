#include "load/save.h"

#include "base/path.h"
#include "load/formats.h"
#include "ops/snapshot.h"

static mk_scene *frozen_for_obj(mk_job *job, const mk_scene *scene)
{
    bool deforms = scene->clips.count > 0 || scene->skins.count > 0;
    for (uint32_t i = 0; i < scene->meshes.count; i++)
        deforms |= scene->meshes.items[i]->morph_count > 0;
    if (deforms)
        mk_warn(job, "animation-dropped",
                "OBJ holds no clips, skins or morphs, so they are dropped and the default pose is written");
    return mk_snapshot_shown(job, scene, NULL, 0);
}

bool mk_write_model(mk_job *job, mk_output *output, const char *name, const mk_scene *scene,
                    const mk_save_options *options, mk_shared_images *shared_images)
{
    const mk_format_row *kind = mk_format_to_write(job, name);
    if (!kind)
        return false;
    mk_write_request request = {output, name,
                                kind->binary || (kind->takes_save_options && options && options->binary),
                                options && options->flatten, shared_images};
    if (options && !kind->takes_save_options && (options->binary || options->flatten))
        mk_warn(job, "option-ignored", "--binary and --flatten are for .x files, and are ignored");
    mk_scene *lowered =
        kind->holds_one_pose ? frozen_for_obj(job, scene) : mk_lower(job, scene, kind->lowering);
    bool done = lowered && mk_convert_images(job, lowered) && kind->write(job, &request, lowered);
    mk_scene_destroy(lowered);
    return done;
}

// Not for a bake's mesh, whose engine files carry this themselves.
static void warn_of_lost_back_faces(mk_job *job, const mk_scene *scene)
{
    for (uint32_t i = 0; i < scene->materials.count; i++) {
        if (scene->materials.items[i].double_sided) {
            mk_warn(job, "material-changed",
                    "only glTF can say that a material, such as '%s', is double-sided",
                    scene->materials.items[i].name);
            return;
        }
    }
}

// With no `folder`, to memory.
static mk_output *stage(mk_job *job, const mk_scene *scene, const char *folder, const char *name,
                        const mk_save_options *theirs)
{
    mk_save_options options;
    const mk_format_row *kind =
        MK_READ_OPTIONS(job, mk_save_options, &options, theirs) ? mk_format_to_write(job, name) : NULL;
    if (!kind || !mk_scene_validate(job, scene, false))
        return NULL;
    if (!kind->holds_double_sided)
        warn_of_lost_back_faces(job, scene);
    mk_output *output = mk_output_begin(job, folder, name);
    if (output && mk_write_model(job, output, name, scene, &options, NULL))
        return output;
    mk_output_end(output);
    return NULL;
}

mk_status mk_save(const mk_context *context, const mk_scene *scene, const char *path,
                  const mk_save_options *options, mk_error *error)
{
    mk_job job;
    if (!mk_job_begin(&job, context) || !MK_GIVEN(&job, scene) || !MK_GIVEN(&job, path))
        return mk_job_end(&job, error);
    mk_job_enter_file(&job, path);
    mk_pool pool = mk_pool_make(&job);
    const char *folder = mk_path_folder(&job, &pool, path);
    mk_output *output = folder ? stage(&job, scene, folder, mk_path_name(path), options) : NULL;
    if (output)
        mk_output_commit(
            &job, output,
            &(mk_commit){.inputs = scene->sources.files.items, .input_count = scene->sources.files.count});
    mk_output_end(output);
    mk_pool_free(&pool);
    return mk_job_end(&job, error);
}

mk_status mk_save_memory(const mk_context *context, const mk_scene *scene, const char *name,
                         const mk_save_options *options, mk_files **files, mk_error *error)
{
    mk_job job;
    bool begun = mk_job_begin(&job, context) && MK_GIVEN(&job, scene) && MK_GIVEN(&job, name);
    if (MK_GIVEN(&job, files)) {
        mk_job_enter_file(&job, name);
        mk_output *output = begun ? stage(&job, scene, NULL, mk_path_name(name), options) : NULL;
        *files = output ? mk_output_take_files(&job, output) : NULL;
        mk_output_end(output);
    }
    return mk_job_end(&job, error);
}
