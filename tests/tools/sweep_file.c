// sweep_file MODEL [--pieces]: loads and poses the file cut at each length, and whole with each allocation
// failing in turn. Prints how many cuts were refused. Anything but a model or a clear refusal, or a leak,
// ends the program.
#include "support/meter.h"
#include "support/testing.h"

#include "base/file.h"

#include <meshkiln/meshkiln.h>

#include <stdio.h>

typedef struct model {
    const char *name;
    mk_bytes contents;
    mk_load_options options;
} model;

static mk_status load(const mk_context *context, const void *argument, mk_error *error)
{
    const model *file = argument;
    mk_scene *scene = NULL;
    mk_status status = mk_load_memory(context, file->name, file->contents, &file->options, &scene, error);
    // Some formats read their samples only now.
    mk_scene *frozen = NULL;
    if (status == MK_OK && mk_scene_clip_count(scene) > 0)
        status = mk_scene_freeze(context, scene, 0, 0.75 * mk_scene_clip_duration(scene, 0), &frozen, error);
    mk_scene_destroy(frozen);
    mk_scene_destroy(scene);
    return status;
}

// In a block of exactly that size, so that a sanitizer sees a read past the cut.
static bool is_refused(mk_job *job, mk_pool *pool, model whole, size_t size)
{
    meter m;
    meter_init(&m);
    model cut = {whole.name, {MK_COPY(job, pool, char, whole.contents.data, size), size}, whole.options};
    mk_error error;
    mk_status status = load(&m.context, &cut, &error);
    mk_free(pool, cut.contents.data);
    bool refused = (status == MK_ERROR_INPUT || status == MK_ERROR_UNSUPPORTED) && error.file[0];
    if (!refused)
        assert_ok(status, &error);
    assert_int_equal(m.live_blocks, 0);
    return refused;
}

int main(int count, char **words)
{
    mk_job job;
    if (count < 2 || !mk_job_begin(&job, NULL))
        return 2;
    mk_pool pool = mk_pool_make(&job);
    model file = {words[1], {0}, {.size = sizeof file.options, .pieces = count > 2}};
    assert_true(mk_read_file(&job, &pool, file.name, &file.contents));
    size_t refused = 0;
    for (size_t size = 0; size < file.contents.size; size++)
        refused += is_refused(&job, &pool, file, size);
    fail_each_allocation(load, &file);
    mk_pool_free(&pool);
    printf("%zu\n", refused);
    return 0;
}
