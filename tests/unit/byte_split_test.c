#include "support/testing.h"

#include "pipeline/byte_split.h"
#include "support/random_rig.h"

#include <math.h>

enum {
    BAKES = 2,
    TOTAL = 150000
};

static double error_within(const mk_scene *scene, mk_bake_options options, uint64_t *bytes)
{
    mk_error error;
    mk_files *files;
    mk_bake_report *report;
    assert_ok(mk_bake_memory(NULL, scene, &options, &files, &report, &error), &error);
    double found = report->max_error;
    *bytes += report->texture_bytes;
    mk_bake_report_destroy(report);
    mk_files_destroy(files);
    return found;
}

static void a_split_beats_equal_shares(void **state)
{
    (void)state;
    mk_scene *scenes[BAKES] = {random_rig(1, 12, false), random_rig(1, 120, false)};
    const mk_bake_options options = {.size = sizeof options, .mode = MK_MODE_VERTEX, .no_preview = true};
    mk_byte_share shares[BAKES] = {{scenes[0], options}, {scenes[1], options}};
    mk_job job;
    assert_true(mk_job_begin(&job, NULL));
    assert_true(mk_split_bytes(&job, shares, BAKES, TOTAL));
    assert_true(shares[0].options.max_bytes + shares[1].options.max_bytes <= TOTAL);
    uint64_t split_bytes = 0, equal_bytes = 0;
    double split_error = 0, equal_error = 0;
    for (size_t i = 0; i < BAKES; i++) {
        split_error = fmax(split_error, error_within(scenes[i], shares[i].options, &split_bytes));
        shares[i].options.max_bytes = TOTAL / BAKES;
        equal_error = fmax(equal_error, error_within(scenes[i], shares[i].options, &equal_bytes));
    }
    assert_in_range(split_bytes, TOTAL * 8 / 10, TOTAL);
    assert_true(split_error < 0.8 * equal_error);

    assert_false(mk_split_bytes(&job, shares, BAKES, 100));
    assert_contains(job.error.cause, "do not fit in 100 bytes");
    for (size_t i = 0; i < BAKES; i++)
        mk_scene_destroy(scenes[i]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_split_beats_equal_shares)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
