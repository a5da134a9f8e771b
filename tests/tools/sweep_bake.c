// sweep_bake MODEL: bakes the file in several ways, then decodes, poses, converts and verifies the bake. Each
// runs with each allocation failing in turn, and is cancelled at each report. Then the bake's files are cut
// at each length. Prints how many attempts failed as they should. Anything else, or a leak, ends the program.
#include "support/shelf.h"
#include "support/testing.h"

#include "base/file.h"

#include <stdio.h>

static shelf files;
static mk_scene *model;

static const mk_bake_options bakes[] = {
    {.mode = MK_MODE_BONE, .frames = 3, .sprite_mesh = "shard.obj"},
    {.mode = MK_MODE_REMESH, .max_bytes = 2000},
    {.frames = 3, .max_size = 16},
};

static mk_status bake_files(const mk_context *context, mk_bake_options options, mk_files **baked,
                            mk_error *error)
{
    options.size = sizeof options;
    options.name = "baked";
    options.no_preview = true;
    return mk_bake_memory(context, model, &options, baked, NULL, error);
}

static mk_status bake(const mk_context *context, const void *options, mk_error *error)
{
    mk_files *baked = NULL;
    mk_status status = bake_files(context, *(const mk_bake_options *)options, &baked, error);
    mk_files_destroy(baked);
    return status;
}

static mk_status convert(const mk_context *context, const void *name, mk_error *error)
{
    mk_files *saved = NULL;
    mk_status status = mk_save_memory(context, model, name, NULL, &saved, error);
    mk_files_destroy(saved);
    return status;
}

static mk_status pose(const mk_context *context, const void *path, mk_error *error)
{
    mk_scene *scene = NULL, *frozen = NULL;
    mk_status status = mk_load(context, (const char *[]){path}, 1, NULL, &scene, error);
    status = status ? status : mk_scene_freeze(context, scene, 0, 0.6, &frozen, error);
    mk_scene_destroy(frozen);
    mk_scene_destroy(scene);
    return status;
}

static mk_status verify(const mk_context *context, const void *path, mk_error *error)
{
    mk_verdict *verdict = NULL;
    mk_status status = mk_verify(context, path, &verdict, error);
    assert_true(status == MK_OK ? verdict->passed : !verdict);
    mk_verdict_destroy(verdict);
    return status;
}

static long sweep(meter_attempt *attempt, const void *argument)
{
    return meter_sweep(&files.meter, MK_ERROR_MEMORY, attempt, argument) +
           meter_sweep(&files.meter, MK_CANCELLED, attempt, argument);
}

// A cut that loses only a file's closing bytes may still be read.
static long count_refused_cuts(mk_job *job, mk_pool *pool, const char *name)
{
    mk_bytes whole = shelf_get(&files, name);
    whole.data = MK_COPY(job, pool, char, whole.data, whole.size);
    long refused = 0, held = files.meter.live_blocks;
    for (size_t size = 0; size <= whole.size; size++) {
        mk_error error;
        shelf_put(&files, name, (mk_bytes){whole.data, size});
        mk_status status = pose(&files.meter.context, "baked.bake.json", &error);
        assert_true(status == MK_ERROR_INPUT ? error.file[0] : status == MK_OK && size + 24 > whole.size);
        assert_int_equal(files.meter.live_blocks, held);
        refused += status != MK_OK;
    }
    return refused;
}

int main(int count, char **words)
{
    mk_job job;
    mk_error error;
    mk_bytes source;
    if (count != 2 || !mk_job_begin(&job, NULL))
        return 2;
    mk_pool pool = mk_pool_make(&job);
    assert_true(mk_read_file(&job, &pool, words[1], &source));
    const char shard[] = "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n";
    shelf_init(&files);
    shelf_put(&files, words[1], source);
    shelf_put(&files, "shard.obj", (mk_bytes){shard, sizeof shard - 1});
    assert_ok(mk_load(&files.meter.context, (const char *[]){words[1]}, 1, NULL, &model, &error), &error);

    long failed = sweep(convert, "saved.glb") + sweep(convert, "saved.fbx");
    for (size_t i = 0; i < MK_COUNT(bakes); i++)
        failed += sweep(bake, &bakes[i]);
    mk_files *baked = NULL;
    assert_ok(bake_files(&files.meter.context, bakes[MK_COUNT(bakes) - 1], &baked, &error), &error);
    shelf_take(&files, baked);
    failed += sweep(attempt_decoding, "baked.bake.json") + sweep(pose, "baked.bake.json") +
              sweep(verify, "baked.bake.json");
    failed += count_refused_cuts(&job, &pool, "baked.effects.1.png") +
              count_refused_cuts(&job, &pool, "baked.bake.json");
    printf("%ld\n", failed);
    mk_scene_destroy(model);
    shelf_free(&files);
    mk_pool_free(&pool);
    return 0;
}
