// Building a project, as a program would: when memory runs out, when it is cancelled, and on threads.
#include "support/shelf.h"
#include "support/testing.h"

#include <meshkiln/project.h>

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>

static char folder[] = P_tmpdir "/meshkiln-XXXXXX";

typedef struct path {
    char text[sizeof folder + 32];
} path;

static path in_folder(const char *name)
{
    path joined;
    (void)snprintf(joined.text, sizeof joined.text, "%s/%s", folder, name);
    return joined;
}

static void write_project(const char *name, const char *text)
{
    FILE *file = fopen(in_folder(name).text, "w");
    assert_non_null(file);
    assert_true(fputs(text, file) >= 0);
    assert_int_equal(fclose(file), 0);
}

static int set_up(void **state)
{
    (void)state;
    mk_error error;
    mk_scene *puppet = NULL;
    assert_non_null(mkdtemp(folder));
    assert_ok(make_puppet(NULL, 8, 0.3f, &puppet, &error), &error);
    assert_ok(mk_save(NULL, puppet, in_folder("a.glb").text, NULL, &error), &error);
    mk_scene_destroy(puppet);
    write_project("one.json", "{\"defaults\": {\"no-preview\": true, \"frames\": 2},"
                              " \"bakes\": [{\"model\": \"a.glb\", \"name\": \"only\"}]}");
    write_project("three.json", "{\"max-bytes\": \"12K\", \"defaults\": {\"model\": \"a.glb\"}, \"bakes\":"
                                " [{\"name\": \"a\"}, {\"name\": \"b\", \"scale\": 2}, {\"name\": \"c\"}]}");
    return 0;
}

static int remove_entry(const char *name, const struct stat *status, int type, struct FTW *place)
{
    (void)status, (void)type, (void)place;
    return remove(name);
}

static int tear_down(void **state)
{
    (void)state;
    return nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS); // NOLINT(concurrency-mt-unsafe)
}

// A bake's own failure is in the report.
static mk_status build_one(const mk_context *context, const void *options, mk_error *error)
{
    mk_build_report *report = NULL;
    mk_status status =
        mk_build(context, in_folder("one.json").text, in_folder("out").text, options, &report, error);
    assert_true((status == MK_OK) == (report != NULL));
    if (report && report->failures > 0) {
        *error = *mk_build_report_bake(report, 0)->error;
        status = error->status;
    }
    mk_build_report_destroy(report);
    return status;
}

static void running_out_of_memory_or_cancelling_leaks_nothing(void **state)
{
    (void)state;
    const mk_build_options forced = {.size = sizeof forced, .force = true};
    static meter counted;
    meter_init(&counted);
    assert_true(meter_sweep(&counted, MK_CANCELLED, build_one, &forced) > 0);
    fail_each_allocation(build_one, &forced);
    fail_each_allocation(build_one, NULL);
}

static uint64_t build_three(uint32_t threads, const char *output)
{
    mk_error error;
    mk_build_report *report = NULL;
    const mk_context context = {.size = sizeof context, .threads = threads};
    assert_ok(mk_build(&context, in_folder("three.json").text, in_folder(output).text, NULL, &report, &error),
              &error);
    assert_non_null(report);
    for (uint32_t i = 0; i < 3; i++)
        assert_int_equal(mk_build_report_bake(report, i)->outcome, MK_BUILD_BAKED);
    uint64_t bytes = report->texture_bytes;
    assert_in_range(bytes, 1, report->max_bytes);
    mk_build_report_destroy(report);
    return bytes;
}

static void threads_split_a_budget_as_one_does(void **state)
{
    (void)state;
    assert_int_equal(build_three(3, "together"), build_three(1, "in turn"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(running_out_of_memory_or_cancelling_leaks_nothing),
        cmocka_unit_test(threads_split_a_budget_as_one_does),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
