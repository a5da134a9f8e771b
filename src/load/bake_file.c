#include "load/bake_file.h"

#include "load/load.h"
#include "playback/decoder.h"

static mk_scene *load_mesh(mk_job *job, const char *file, const char *path)
{
    if (!mk_is_model_path(file)) {
        mk_record_error(job, MK_ERROR_INPUT, NULL, "its mesh, '%s', is not a model file", file);
        return NULL;
    }
    return mk_load_file(job, path, NULL, &(mk_load_options){.size = sizeof(mk_load_options)});
}

mk_open_bake *mk_open_bake_file(mk_job *job, const char *path)
{
    return mk_bake_open(job, path, NULL, load_mesh);
}

bool mk_read_bake(mk_job *job, const mk_read_request *request, mk_scene *scene)
{
    mk_open_bake *bake = mk_bake_open(job, request->path, &request->contents, load_mesh);
    if (!bake)
        return false;
    bool ok = mk_bake_as_model(job, bake, request->options, scene);
    mk_shared_release(&bake->shared);
    return ok;
}

mk_status mk_decoder_open(const mk_context *context, const char *manifest_path,
                          const mk_decoder_options *options, mk_decoder **decoder, mk_error *error)
{
    mk_job job;
    mk_decoder_options ours;
    if (decoder)
        *decoder = NULL;
    if (mk_job_begin(&job, context) && MK_GIVEN(&job, manifest_path) && MK_GIVEN(&job, decoder) &&
        MK_READ_OPTIONS(&job, mk_decoder_options, &ours, options)) {
        mk_job_enter_file(&job, manifest_path);
        mk_open_bake *bake = mk_open_bake_file(&job, manifest_path);
        *decoder = bake ? mk_decoder_create(&job, bake, &ours) : NULL;
        if (bake && !*decoder)
            mk_shared_release(&bake->shared);
    }
    return mk_job_end(&job, error);
}
