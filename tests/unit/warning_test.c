// What the two callbacks hear of a job's warnings, and when.
#include "base/warning.h"

#include "support/meter.h"
#include "support/testing.h"

#include <stdio.h>
#include <string.h>

static char plain[256], coded[256];
static long calls;

static void hear_plain(void *user, const char *file, const char *message)
{
    (void)user;
    snprintf(plain + strlen(plain), sizeof plain - strlen(plain), "%s: %s\n", file, message);
}

static void hear_coded(void *user, const mk_warning *warning)
{
    (void)user;
    assert_int_equal(warning->size, sizeof *warning);
    snprintf(coded + strlen(coded), sizeof coded - strlen(coded), "%s %s: %s x%d\n", warning->code,
             warning->file, warning->message, (int)warning->count);
    calls++;
}

static void begin(mk_job *job, mk_context context)
{
    plain[0] = coded[0] = 0;
    calls = 0;
    context.on_warning = hear_plain;
    context.on_coded_warning = hear_coded;
    assert_true(mk_job_begin(job, &context));
    mk_job_enter_file(job, "a.glb");
}

static void the_first_is_heard_at_once_and_the_count_at_the_end(void **state)
{
    (void)state;
    mk_job job;
    begin(&job, (mk_context){.size = sizeof(mk_context)});
    mk_warn(&job, "x", "once");
    for (int i = 0; i < 3; i++)
        mk_warn(&job, "x", "thrice");
    assert_string_equal(coded, "x a.glb: once x1\nx a.glb: thrice x1\n");
    assert_int_equal(mk_job_end(&job, NULL), MK_OK);
    assert_string_equal(coded, "x a.glb: once x1\nx a.glb: thrice x1\nx a.glb: thrice x3\n");
    assert_string_equal(plain, "a.glb: once\na.glb: thrice\n");
}

static void another_code_file_or_place_is_another_thing(void **state)
{
    (void)state;
    mk_job job;
    begin(&job, (mk_context){.size = sizeof(mk_context)});
    mk_warn(&job, "x", "odd");
    mk_warn(&job, "y", "odd");
    mk_at(&job, "line", 2);
    mk_warn(&job, "x", "odd");
    mk_warn_in(&job, "x", "b.glb", "odd");
    mk_job_end(&job, NULL);
    assert_string_equal(plain, "a.glb: odd\na.glb: odd\na.glb: line 2: odd\nb.glb: odd\n");
}

static void one_subject_is_one_thing(void **state)
{
    (void)state;
    mk_job job;
    begin(&job, (mk_context){.size = sizeof(mk_context)});
    mk_silence_subject(&job, "x", "skin.png");
    for (int i = 0; i < 2; i++) {
        mk_warn_about(&job, "x", "wool.png", "wool %d", i);
        mk_warn_about(&job, "x", "skin.png", "skin %d", i);
        mk_job_enter_file(&job, "b.glb");
    }
    mk_job_end(&job, NULL);
    assert_string_equal(coded, "x a.glb: wool 0 x1\nx a.glb: wool 0 x2\n");
}

static void a_context_from_before_codes_still_hears(void **state)
{
    (void)state;
    mk_job job;
    begin(&job, (mk_context){.size = offsetof(mk_context, on_coded_warning)});
    mk_warn(&job, "x", "odd");
    mk_warn(&job, "x", "odd");
    mk_job_end(&job, NULL);
    assert_string_equal(plain, "a.glb: odd\n");
    assert_string_equal(coded, "");
}

static void none_is_lost_past_what_is_remembered(void **state)
{
    (void)state;
    mk_job job;
    begin(&job, (mk_context){.size = sizeof(mk_context)});
    for (int i = 0; i < 10000; i++)
        mk_warn(&job, "x", "number %d", i);
    mk_warn(&job, "x", "number 0");
    assert_int_equal(calls, 10000);
    mk_job_end(&job, NULL);
}

static void no_memory_for_folding_loses_nothing_and_fails_nothing(void **state)
{
    (void)state;
    meter m;
    long turn = 0;
    do {
        mk_job job;
        meter_init(&m);
        meter_arm(&m, MK_ERROR_MEMORY, ++turn);
        begin(&job, m.context);
        mk_warn(&job, "x", "odd");
        mk_warn(&job, "x", "odd");
        assert_int_equal(mk_job_end(&job, NULL), MK_OK);
        assert_contains(plain, "a.glb: odd\n");
        assert_int_equal(calls, 2);
        assert_int_equal(m.live_blocks, 0);
    } while (meter_tripped(&m));
    assert_true(turn > 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_first_is_heard_at_once_and_the_count_at_the_end),
        cmocka_unit_test(another_code_file_or_place_is_another_thing),
        cmocka_unit_test(one_subject_is_one_thing),
        cmocka_unit_test(a_context_from_before_codes_still_hears),
        cmocka_unit_test(none_is_lost_past_what_is_remembered),
        cmocka_unit_test(no_memory_for_folding_loses_nothing_and_fails_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
