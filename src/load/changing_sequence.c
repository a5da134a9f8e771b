// Each file is parsed once now, for its faults and materials, and again whenever its frame is wanted. A
// context's file callbacks serve only during the call, so with those the meshes are kept instead.
#include "load/changing_sequence.h"

#include "base/deflate.h"
#include "base/text.h"
#include "format/obj/frame.h"

typedef struct stream {
    mk_obj_form form;
    mk_load_options options; // only those that parsing reads
    mk_source_file *files;   // for each frame
} stream;

bool mk_parse_sequence_frame(mk_job *job, mk_pool *pool, mk_bytes contents, const mk_load_options *options,
                             mk_obj_file *file)
{
    return mk_obj_parse(job, pool, contents.size > 0 ? contents : (mk_bytes){"\n", 1}, options, file);
}

static mk_mesh *read_again(mk_job *job, const stream *from, uint32_t frame)
{
    const mk_source_file *source = &from->files[frame];
    mk_pool pool = mk_pool_make(job);
    mk_bytes contents;
    mk_obj_file file;
    mk_job_enter_file(job, source->path);
    bool read =
        mk_read_unlisted_file(job, &pool, source->path, &contents) &&
        ((contents.size == source->size && mk_crc32(0, contents) == source->crc32) ||
         mk_fail(job, MK_ERROR_IO,
                 "the file changed while it was being read; try again once nothing is writing to it")) &&
        mk_parse_sequence_frame(job, &pool, contents, &from->options, &file);
    mk_mesh *mesh = read ? mk_obj_frame_mesh(job, &from->form, &file) : NULL;
    mk_pool_free(&pool);
    return mesh;
}

// Parsing sets a job's file and place, which a worker must not do to the one that it shares.
static mk_mesh *stream_frame(mk_job *job, const mk_vertex_frames *frames, uint32_t frame)
{
    mk_job own = {.context = job->context};
    own.context.open_file = NULL;
    own.context.on_progress = NULL;
    mk_mesh *mesh = read_again(&own, frames->state, frame);
    if (!mesh)
        mk_record_file_error(job, own.error.file, own.error.status, "%s", own.error.cause);
    return mesh;
}

// Notes the first frame that has faces.
static bool survey_file(mk_job *job, mk_pool *pool, mk_read_request request, stream *state, uint32_t frame,
                        mk_scene *scene, uint32_t *first_drawn)
{
    mk_pool scratch = mk_pool_make(job);
    mk_obj_file file = {0};
    mk_job_enter_file(job, request.path);
    request.assets.model_path = request.path;
    bool read = mk_read_file(job, &scratch, request.path, &request.contents) &&
                mk_parse_sequence_frame(job, &scratch, request.contents, request.options, &file) &&
                mk_obj_form_include(job, pool, &request, &file, &state->form, scene);
    if (read)
        state->files[frame] = (mk_source_file){
            .path = job->context.open_file ? request.path : mk_absolute_path(job, pool, request.path),
            .size = request.contents.size,
            .crc32 = mk_crc32(0, request.contents)};
    if (file.face_groups.count > 0)
        *first_drawn = MK_MIN(*first_drawn, frame);
    mk_pool_free(&scratch);
    return !mk_job_failed(job);
}

static bool add_instance(mk_job *job, const stream *state, uint32_t frame, mk_scene *scene)
{
    uint32_t mesh = mk_scene_push_mesh(job, scene, read_again(job, state, frame));
    uint32_t node = mesh == MK_NONE
                        ? MK_NONE
                        : mk_scene_push_node(job, scene, state->form.name, MK_NONE, mk_transform_identity());
    uint32_t instance = node == MK_NONE ? MK_NONE : mk_scene_push_instance(job, scene, node, mesh);
    uint32_t count = state->form.materials.count + 1;
    uint32_t *materials = instance == MK_NONE ? NULL : MK_NEW_RAW(job, &scene->pool, uint32_t, count);
    if (!materials)
        return false;
    for (uint32_t i = 0; i < count; i++)
        materials[i] = i == 0 ? MK_NONE : i - 1;
    scene->instances.items[instance].materials = materials;
    return true;
}

static bool keep_meshes(mk_job *job, const stream *state, mk_vertex_frames *frames)
{
    bool kept = true;
    for (uint32_t f = 0; kept && f < frames->frame_count; f++) {
        mk_mesh *mesh = read_again(job, state, f);
        kept = mesh && mk_keep_mesh(job, frames, f, mesh);
        mk_mesh_release(mesh);
    }
    return kept;
}

static bool fill_frames(mk_job *job, const mk_read_request *request, const mk_sequence_frame *listed,
                        const char *name, mk_vertex_frames *frames, mk_scene *scene)
{
    mk_pool *pool = &frames->shared.pool;
    stream *state = MK_NEW(job, pool, stream, 1);
    if (!state || !mk_obj_form_init(job, pool, name, &state->form))
        return false;
    const char *encoding = request->options->text_encoding;
    state->options.text_encoding = encoding ? mk_format(job, pool, "%s", encoding) : NULL;
    state->options.allow_nan = request->options->allow_nan;
    state->files = MK_NEW(job, pool, mk_source_file, frames->frame_count);
    uint32_t first_drawn = MK_NONE;
    for (uint32_t f = 0;
         mk_progress(job, "reading frames", (double)f / frames->frame_count) && f < frames->frame_count;
         f++) {
        mk_read_request own = *request;
        own.path = listed[f].path;
        frames->times[f] = listed[f].time;
        survey_file(job, pool, own, state, f, scene, &first_drawn);
    }
    mk_job_enter_file(job, request->path);
    if (mk_job_failed(job) ||
        (first_drawn == MK_NONE && !mk_bad_input(job, "none of its frames has faces")) ||
        !add_instance(job, state, first_drawn, scene))
        return false;
    if (job->context.open_file)
        return keep_meshes(job, state, frames);
    frames->state = state;
    frames->read_mesh = stream_frame;
    return true;
}

bool mk_read_changing_sequence(mk_job *job, const mk_read_request *request, const mk_sequence_frame *listed,
                               uint32_t count, mk_scene *scene, mk_clip *clip)
{
    mk_vertex_frames *frames =
        job->context.open_file ? mk_kept_meshes_create(job, count) : mk_vertex_frames_begin(job, 0, count);
    bool read =
        frames && fill_frames(job, request, listed, clip->name, frames, scene) &&
        mk_clip_add_vertex_track(job, clip, (mk_vertex_track){.frames = frames, .space_node = MK_NONE});
    mk_job_enter_file(job, request->path);
    mk_shared_release((mk_shared *)frames);
    return read;
}
