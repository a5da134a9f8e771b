#include "support/meter.h"
#include "support/testing.h"

#include "kits/template.h"
#include "scene/scene.h"
#include "support/random_rig.h"

#include <meshkiln/bake.h>

static void check_filled(const char *text, const char *value, mk_escape escape, const char *wanted)
{
    mk_job job;
    assert_true(mk_job_begin(&job, NULL));
    mk_pool pool = mk_pool_make(&job);
    mk_buffer out = mk_buffer_make(&job, &pool);
    mk_append_filled(&out, text, (const mk_template_field[]){{"A", value, escape}, {"AB", "2", escape}, {0}});
    assert_string_equal(mk_buffer_text(&out), wanted);
    mk_pool_free(&pool);
}

static void fields_are_filled_once(void **state)
{
    (void)state;
    check_filled("___A___x __AB__ __VERSION__ __A", "1", MK_AS_CODE, "_1_x 2 __VERSION__ __A");
    check_filled("__A__", "__AB__", MK_AS_CODE, "__AB__");
}

static void text_is_escaped_for_its_place(void **state)
{
    (void)state;
    check_filled("__A__", "\"\\\n</\xc2\x85\u2028\ufeff\u72d0", MK_AS_STRING,
                 "\\\"\\\\\\u000a\\u003c/\\u0085\\u2028\\ufeff\u72d0");
    check_filled("__A__", "<a b='&\">", MK_AS_HTML, "&#60;a b=&#39;&#38;&#34;&#62;");
}

static void identifiers_suit_every_language(void **state)
{
    (void)state;
    mk_job job;
    assert_true(mk_job_begin(&job, NULL));
    mk_pool pool = mk_pool_make(&job);
    assert_string_equal(mk_identifier(&job, &pool, "Red fox__2."), "Red_fox_2");
    assert_string_equal(mk_identifier(&job, &pool, "3d"), "M3d");
    assert_string_equal(mk_identifier(&job, &pool, ""), "M");
    // Scripts refer to a kit's types by name, so this must never change.
    assert_string_equal(mk_identifier(&job, &pool, "\u72d0"), "M_6cf9be85");
    assert_string_not_equal(mk_identifier(&job, &pool, "\u72d0"), mk_identifier(&job, &pool, "\u72ac"));
    mk_pool_free(&pool);
}

static mk_scene *painted_rig(void)
{
    mk_scene *scene = random_rig(2, 6, false);
    mk_job job;
    assert_true(mk_job_begin(&job, NULL));
    mk_material material = mk_default_material();
    material.textures[MK_TEXTURE_BASE_COLOR].image =
        mk_scene_push_image(&job, scene, "a.png", (mk_bytes){"png", 3});
    assert_int_not_equal(mk_scene_push_material(&job, scene, &material), MK_NONE);
    return scene;
}

typedef struct kit {
    const mk_scene *scene;
    mk_bake_options options;
} kit;

static mk_status bake_kit(const mk_context *context, const void *argument, mk_error *error)
{
    const kit *wanted = argument;
    mk_files *files = NULL;
    mk_status status = mk_bake_memory(context, wanted->scene, &wanted->options, &files, NULL, error);
    mk_files_destroy(files);
    return status;
}

static void sweep(const mk_scene *scene, mk_target target, mk_layout layout)
{
    const mk_bake_options options = {
        .size = sizeof options, .frames = 2, .target = target, .layout = layout, .no_preview = true};
    fail_each_allocation(bake_kit, &(kit){scene, options});
}

static void each_allocation_of_a_kit_may_fail(void **state)
{
    (void)state;
    mk_scene *scene = painted_rig();
    for (mk_target target = MK_TARGET_UNITY; target <= MK_TARGET_COCOS; target++)
        sweep(scene, target, MK_LAYOUT_MESHKILN);
    sweep(scene, MK_TARGET_GENERIC, MK_LAYOUT_EPIC);
    sweep(scene, MK_TARGET_GENERIC, MK_LAYOUT_OPENVAT);
    mk_scene_destroy(scene);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(fields_are_filled_once),
        cmocka_unit_test(text_is_escaped_for_its_place),
        cmocka_unit_test(identifiers_suit_every_language),
        cmocka_unit_test(each_allocation_of_a_kit_may_fail),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
