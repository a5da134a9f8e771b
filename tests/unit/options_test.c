// The table of options, settings made from text, and what a scene remembers of its load.
#include "support/shelf.h"
#include "support/testing.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static void set(mk_settings *settings, const char *key, const char *text)
{
    mk_error error;
    assert_ok(mk_settings_set(settings, key, text, &error), &error);
}

static void assert_refused(mk_settings *settings, const char *key, const char *text, const char *cause)
{
    mk_error error;
    assert_int_equal(mk_settings_set(settings, key, text, &error), MK_ERROR_ARGUMENT);
    assert_string_equal(error.place, key);
    assert_contains(error.cause, cause);
}

static mk_settings *new_settings(void)
{
    mk_error error;
    mk_settings *settings = NULL;
    assert_ok(mk_settings_create(NULL, &settings, &error), &error);
    return settings;
}

static void try_described_values(mk_settings *settings, const mk_option *option)
{
    if (option->follows)
        set(settings, option->follows, "prop.glb");
    if (option->type == MK_OPTION_SWITCH)
        set(settings, option->key, NULL);
    else
        assert_refused(settings, option->key, NULL, "needs a value");
    for (const char *const *choice = option->choices; choice && *choice; choice++)
        set(settings, option->key, *choice);
    if (option->type == MK_OPTION_WHOLE || option->type == MK_OPTION_NUMBER) {
        char text[64];
        snprintf(text, sizeof text, "%.17g", option->most);
        set(settings, option->key, text);
        snprintf(text, sizeof text, "%.17g", 2 * option->most + 1);
        assert_refused(settings, option->key, text, "expected a");
        snprintf(text, sizeof text, "%.17g", option->least - 1 - (option->least < 0 ? option->most : 0));
        assert_refused(settings, option->key, text, "expected a");
    }
}

static void every_option_takes_what_it_describes(void **state)
{
    (void)state;
    const char *keys[256];
    uint32_t count = 0;
    mk_settings *settings = new_settings();
    for (mk_option_group group = 0; mk_option_at(group, 0); group++) {
        const mk_option *option;
        for (uint32_t i = 0; (option = mk_option_at(group, i)); i++) {
            for (uint32_t earlier = 0; earlier < count; earlier++)
                assert_string_not_equal(keys[earlier], option->key);
            assert_true(count < 256 && option->help[0]);
            keys[count++] = option->key;
            bool needs_name = option->type != MK_OPTION_SWITCH && option->type != MK_OPTION_CHOICE;
            assert_true(needs_name == (option->value_name != NULL));
            try_described_values(settings, option);
        }
    }
    assert_true(count > 70);
    mk_settings_destroy(settings);
}

static const char *const typed[][2] = {
    {"wear", "coat.glb"}, {"bone-map", "coat.json"}, {"attach", "axe.glb"},  {"grip-offset", "1, 2,3"},
    {"unit", "CM"},       {"mode", "Bone"},          {"max-error", "0.5 %"}, {"from", "0"},
    {"clip", "Walk"},     {"clip", "Run"},           {"range", "a=b=1:30"},  {"variant", "x=,a.glb,,b.glb"},
    {"tangents", NULL},   {"tangents", "false"},     {"threads", "3"},       {"limit-file-bytes", "2K"},
};

static mk_status type_all(const mk_context *context, mk_settings **settings, mk_error *error)
{
    mk_status status = mk_settings_create(context, settings, error);
    for (size_t i = 0; status == MK_OK && i < sizeof typed / sizeof *typed; i++)
        status = mk_settings_set(*settings, typed[i][0], typed[i][1], error);
    return status;
}

static void text_reaches_the_fields(void **state)
{
    (void)state;
    mk_error error;
    mk_settings *settings;
    assert_ok(type_all(NULL, &settings, &error), &error);
    assert_refused(settings, "max-eror", "1mm", "did you mean 'max-error'");
    assert_refused(settings, "max-error", "1", "a length with its unit");
    assert_refused(settings, "grip-offset", "4,5", "X,Y,Z");
    const mk_load_options *load = mk_settings_load_options(settings);
    assert_true(load->addition_count == 2 && !load->bone_map && load->awaits_variants);
    assert_string_equal(load->additions[0].bone_map, "coat.json");
    assert_vec3_near(load->additions[1].grip_offset, ((mk_vec3){1, 2, 3}), 0);
    assert_near(load->metres_per_unit, 0.01, 0);
    const mk_bake_options *bake = mk_settings_bake_options(settings);
    assert_true(bake->mode == MK_MODE_BONE && bake->max_error == 0.5 && bake->max_error_is_percent);
    assert_true(bake->from_seconds && *bake->from_seconds == 0 && !bake->to_seconds && !bake->tangents);
    assert_true(bake->clip_count == 2 && bake->ranges[0].end_frame == 30 &&
                bake->variants[0].file_count == 2);
    assert_string_equal(bake->clips[1], "Run");
    assert_string_equal(bake->ranges[0].name, "a=b");
    assert_string_equal(bake->variants[0].files[1], "b.glb");
    const mk_context *context = mk_settings_context(settings);
    assert_true(context->threads == 3 && context->max_file_bytes == 2048);
    mk_settings_destroy(settings);
}

static mk_status attempt_typing(const mk_context *context, const void *argument, mk_error *error)
{
    (void)argument;
    mk_settings *settings = NULL;
    mk_status status = type_all(context, &settings, error);
    mk_settings_destroy(settings);
    return status;
}

static void settings_survive_each_failed_allocation(void **state)
{
    (void)state;
    shelf empty;
    shelf_init(&empty);
    assert_true(meter_sweep(&empty.meter, MK_ERROR_MEMORY, attempt_typing, NULL) > 0);
    shelf_free(&empty);
}

static void a_field_out_of_range_is_named(void **state)
{
    (void)state;
    mk_error error;
    mk_scene *scene;
    mk_addition addition = {.size = sizeof addition, .kind = (mk_addition_kind)9, .path = "a.glb"};
    mk_load_options options = {.size = sizeof options, .additions = &addition, .addition_count = 1};
    assert_int_equal(mk_load(NULL, &addition.path, 1, &options, &scene, &error), MK_ERROR_ARGUMENT);
    assert_string_equal(error.place, "mk_addition.kind");
    options = (mk_load_options){.size = sizeof options, .up = (mk_up_axis)2};
    assert_int_equal(mk_load(NULL, &addition.path, 1, &options, &scene, &error), MK_ERROR_ARGUMENT);
    assert_string_equal(error.place, "mk_load_options.up");
}

// A scratch folder to work in, with body.glb, coat.glb and a folder `elsewhere`.
static int enter_folder(void **state)
{
    static char folder[64];
    snprintf(folder, sizeof folder, "/tmp/meshkiln-options-XXXXXX");
    assert_true(mkdtemp(folder) && chdir(folder) == 0 && mkdir("elsewhere", 0700) == 0);
    *state = folder;
    mk_error error;
    mk_scene *puppet = NULL;
    assert_ok(make_puppet(NULL, 8, 0.4f, &puppet, &error), &error);
    assert_ok(mk_save(NULL, puppet, "body.glb", NULL, &error), &error);
    assert_ok(mk_save(NULL, puppet, "coat.glb", NULL, &error), &error);
    mk_scene_destroy(puppet);
    return 0;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
    (void)status, (void)kind, (void)walk;
    return remove(path);
}

static int leave_folder(void **state)
{
    return chdir("/") || nftw(*state, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

static mk_scene *load_body(const mk_load_options *options)
{
    mk_error error;
    mk_scene *scene = NULL;
    assert_ok(mk_load(NULL, (const char *const[]){"body.glb"}, 1, options, &scene, &error), &error);
    return scene;
}

// Of the textures and meshes. The manifest comes first, and names no source once the scene is edited.
static uint32_t digest_variant_bake(const mk_scene *scene, const char *coat)
{
    mk_error error;
    mk_files *files = NULL;
    mk_bake_variant variant = {.size = sizeof variant, .name = "Clad", .files = &coat, .file_count = 1};
    mk_bake_options options = {
        .size = sizeof options, .variants = &variant, .variant_count = 1, .no_preview = true};
    assert_ok(mk_bake_memory(NULL, scene, &options, &files, NULL, &error), &error);
    uint32_t digest = 0;
    for (uint32_t i = 1; i < mk_files_count(files); i++) {
        mk_bytes contents = mk_files_contents(files, i);
        for (size_t k = 0; k < contents.size; k++)
            digest = 31 * digest + ((const uint8_t *)contents.data)[k];
    }
    mk_files_destroy(files);
    return digest;
}

static void variants_follow_the_load_options_after_an_edit(void **state)
{
    (void)state;
    FILE *map = fopen("map.json", "w");
    assert_true(map && fputs("[\"Hips\", \"Head\", \"Spine\"]", map) >= 0 && fclose(map) == 0);
    mk_scene *plain = load_body(NULL);
    mk_scene *mapped = load_body(&(mk_load_options){.size = sizeof(mk_load_options), .bone_map = "map.json"});
    uint32_t wanted = digest_variant_bake(mapped, "coat.glb");
    assert_int_not_equal(digest_variant_bake(plain, "coat.glb"), wanted);

    mk_error error;
    assert_ok(mk_scene_set_layers(mapped, 0, 1, &error), &error);
    assert_int_equal(chdir("elsewhere"), 0);
    assert_int_equal(digest_variant_bake(mapped, "../coat.glb"), wanted);
    mk_scene_destroy(plain);
    mk_scene_destroy(mapped);
}

static void sources_are_known_after_a_change_of_folder(void **state)
{
    (void)state;
    mk_error error;
    mk_scene *scene = load_body(NULL);
    assert_int_equal(chdir("elsewhere"), 0);
    assert_int_equal(mk_save(NULL, scene, "../body.glb", NULL, &error), MK_ERROR_IO);
    assert_contains(error.cause, "one of the inputs");
    // This one only has the input's name.
    for (int again = 0; again < 2; again++)
        assert_ok(mk_save(NULL, scene, "body.glb", NULL, &error), &error);
    assert_string_equal(mk_scene_source(scene, 0), "body.glb");

    mk_verdict *verdict = NULL;
    assert_ok(mk_bake(NULL, scene, "..", NULL, NULL, &error), &error);
    assert_int_equal(remove("body.glb"), 0);
    assert_ok(mk_verify(NULL, "../body.bake.json", &verdict, &error), &error);
    assert_true(verdict && verdict->passed);
    mk_verdict_destroy(verdict);
    mk_scene_destroy(scene);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_option_takes_what_it_describes),
        cmocka_unit_test(text_reaches_the_fields),
        cmocka_unit_test(settings_survive_each_failed_allocation),
        cmocka_unit_test(a_field_out_of_range_is_named),
        cmocka_unit_test_setup_teardown(variants_follow_the_load_options_after_an_edit, enter_folder,
                                        leave_folder),
        cmocka_unit_test_setup_teardown(sources_are_known_after_a_change_of_folder, enter_folder,
                                        leave_folder),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
