// The decoder's cursor against the moments of tests/fixtures/playback.json, which every player is held to.
#include "support/testing.h"

#include "bake/manifest.h"

enum {
    MOST_STEPS = 4,
};

static double number_at(const json_t *object, const char *key)
{
    assert_true(json_is_number(json_object_get(object, key)));
    return json_number_value(json_object_get(object, key));
}

static mk_manifest_clip read_clip(const json_t *entry, mk_step steps[MOST_STEPS])
{
    const json_t *list = json_object_get(entry, "steps");
    mk_manifest_clip clip = {.first_frame = (uint32_t)number_at(entry, "first_frame"),
                             .frame_count = (uint32_t)number_at(entry, "frame_count"),
                             .duration = number_at(entry, "duration"),
                             .steps = steps,
                             .step_count = (uint32_t)json_array_size(list)};
    assert_true(clip.step_count <= MOST_STEPS);
    for (uint32_t i = 0; i < clip.step_count; i++) {
        const json_t *step = json_array_get(list, i);
        steps[i] = (mk_step){(uint32_t)number_at(step, "frame"), number_at(step, "time")};
    }
    return clip;
}

static void every_moment_has_its_cursor(void **state)
{
    (void)state;
    json_t *table = json_load_file("tests/fixtures/playback.json", 0, NULL);
    const json_t *clips = json_object_get(json_object_get(table, "manifest"), "clips");
    const json_t *moments = json_object_get(table, "moments");
    assert_true(json_array_size(moments) > 0);
    for (size_t i = 0; i < json_array_size(moments); i++) {
        const json_t *moment = json_array_get(moments, i);
        mk_step steps[MOST_STEPS];
        mk_manifest_clip clip = read_clip(json_array_get(clips, (size_t)number_at(moment, "clip")), steps);
        // The decoder clamps but never wraps, so it is given a loop's time after wrapping.
        bool loop = json_is_true(json_object_get(moment, "loop"));
        mk_cursor cursor = mk_cursor_at(&clip, number_at(moment, loop ? "time" : "seconds"));

        const double got[] = {clip.first_frame + cursor.a, clip.first_frame + cursor.b, cursor.blend};
        for (size_t k = 0; k < MK_COUNT(got); k++)
            if (got[k] != json_number_value(json_array_get(json_object_get(moment, "cursor"), k)))
                fail_msg("%s: the cursor is %g, %g, %g", json_string_value(json_object_get(moment, "name")),
                         got[0], got[1], got[2]);
    }
    json_decref(table);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_moment_has_its_cursor)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
