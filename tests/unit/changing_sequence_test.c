// The frames of an OBJ sequence whose topology changes are read again when they are wanted.
#include "support/shelf.h"
#include "support/testing.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define POINTS "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\n"

static const char *const names[] = {"drop_0.obj", "drop_1.obj"};
static const char *const texts[] = {POINTS "f 1 2 3\n", POINTS "usemtl Foam\nf 1 2 3 4\n"};
static const char *const pattern = "drop_#.obj";
static char folder[] = P_tmpdir "/meshkiln-XXXXXX";

static void write_text(const char *name, const char *text)
{
    FILE *file = fopen(name, "wb");
    assert_true(file && fputs(text, file) >= 0 && fclose(file) == 0);
}

static int set_up(void **state)
{
    (void)state;
    return !mkdtemp(folder) || chdir(folder) != 0;
}

static int tear_down(void **state)
{
    (void)state;
    return remove(names[0]) || remove(names[1]) || rmdir(folder);
}

static int write_frames(void **state)
{
    (void)state;
    for (int i = 0; i < 2; i++)
        write_text(names[i], texts[i]);
    return 0;
}

static mk_status freeze_last_frame(const mk_context *context, const mk_scene *scene, mk_error *error)
{
    mk_scene *frozen = NULL;
    uint32_t index_count = 0;
    mk_status status = mk_scene_freeze(context, scene, 0, 1, &frozen, error);
    mk_mesh_indices(mk_scene_mesh(frozen, 0), &index_count);
    assert_int_equal(index_count, status == MK_OK ? 6 : 0);
    mk_scene_destroy(frozen);
    return status;
}

static void a_file_that_has_changed_is_named(void **state)
{
    (void)state;
    mk_error error;
    mk_scene *scene = NULL;
    assert_ok(mk_load(NULL, &pattern, 1, NULL, &scene, &error), &error);
    write_text(names[1], texts[0]);
    assert_int_equal(freeze_last_frame(NULL, scene, &error), MK_ERROR_IO);
    assert_contains(error.file, names[1]);
    mk_scene_destroy(scene);
}

static void frames_from_callbacks_are_kept(void **state)
{
    (void)state;
    static shelf files;
    mk_error error;
    mk_scene *scene = NULL;
    shelf_init(&files);
    for (int i = 0; i < 2; i++)
        shelf_put(&files, names[i], (mk_bytes){texts[i], strlen(texts[i])});
    write_text(names[1], "");
    assert_ok(mk_load(&files.meter.context, &pattern, 1, NULL, &scene, &error), &error);
    assert_ok(freeze_last_frame(NULL, scene, &error), &error);
    mk_scene_destroy(scene);
    shelf_free(&files);
}

static mk_status load_and_freeze(const mk_context *context, const void *unused, mk_error *error)
{
    (void)unused;
    mk_scene *scene = NULL;
    mk_status status = mk_load(context, &pattern, 1, NULL, &scene, error);
    status = status ? status : freeze_last_frame(context, scene, error);
    mk_scene_destroy(scene);
    return status;
}

static void each_allocation_may_fail(void **state)
{
    (void)state;
    fail_each_allocation(load_and_freeze, NULL);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(a_file_that_has_changed_is_named, write_frames),
        cmocka_unit_test_setup(frames_from_callbacks_are_kept, write_frames),
        cmocka_unit_test_setup(each_allocation_may_fail, write_frames),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
