// Each allocation of each public call fails in turn: the call says so, and leaks nothing.
#include "support/awkward.h"
#include "support/shelf.h"
#include "support/testing.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    VERTICES = 8
};

static shelf models;
static mk_scene *puppet; // as loaded from the shelf

static const char *const formats[] = {"a.glb", "a.gltf", "a.fbx", "a.x", "a.obj"};
static const mk_bake_variant outfits[] = {
    {sizeof *outfits, "Other", NULL, 0, "coat.glb"},
    {sizeof *outfits, "Clad", (const char *const[]){"coat.glb"}, 1, NULL}};
static const mk_bake_options bakes[] = {
    {.name = "vertex", .tangents = true, .precision = MK_PRECISION_8BIT, .smooth_normals = true},
    {.name = "bone", .mode = MK_MODE_BONE, .compression = MK_COMPRESS_SMALL, .target = MK_TARGET_THREE},
    {.name = "crowd",
     .root_turning = true,
     .sockets = (const char *const[]){"Head"},
     .socket_count = 1,
     .lods = 1,
     .variants = outfits,
     .variant_count = 2},
    {.name = "fitted", .bones = 2, .simplify = 4},
    {.name = "searched", .max_error = 0.02},
};

static void sweep(meter_attempt *attempt, const void *argument)
{
    assert_true(meter_sweep(&models.meter, MK_ERROR_MEMORY, attempt, argument) > 0);
}

static mk_status bake_files(const mk_context *context, mk_bake_options options, mk_files **files,
                            mk_error *error)
{
    options.size = sizeof options;
    options.no_preview = true;
    mk_bake_report *report = NULL;
    mk_status status = mk_bake_memory(context, puppet, &options, files, &report, error);
    assert_true((status == MK_OK) == (report != NULL));
    mk_bake_report_destroy(report);
    return status;
}

static int set_up(void **state)
{
    (void)state;
    mk_error error;
    mk_scene *made = NULL;
    shelf_init(&models);
    assert_ok(make_puppet(NULL, 4, 0.4f, &made, &error), &error);
    shelf_save(&models, made, "coat.glb");
    mk_scene_destroy(made);
    assert_ok(make_puppet(NULL, VERTICES, 0.3f, &made, &error), &error);
    for (size_t i = 0; i < MK_COUNT(formats); i++)
        shelf_save(&models, made, formats[i]);
    mk_scene_destroy(made);
    const char map[] = "{\"Hips\": \"Hips\", \"#1\": \"Spine\"}";
    shelf_put(&models, "map.json", (mk_bytes){map, strlen(map)});
    assert_ok(mk_load(&models.meter.context, formats, 1, NULL, &puppet, &error), &error);
    for (size_t i = 0; i < MK_COUNT(bakes); i++) {
        mk_files *files = NULL;
        assert_ok(bake_files(&models.meter.context, bakes[i], &files, &error), &error);
        shelf_take(&models, files);
    }
    return 0;
}

static int tear_down(void **state)
{
    (void)state;
    mk_scene_destroy(puppet);
    shelf_free(&models);
    return 0;
}

// Destroys the scene that a call gives if, and only if, it succeeds.
static mk_status discard(mk_status status, mk_scene *const *scene)
{
    assert_true((status == MK_OK) == (*scene != NULL));
    mk_scene_destroy(*scene);
    return status;
}

static mk_status load(const mk_context *context, const void *path, mk_error *error)
{
    mk_scene *scene = NULL;
    return discard(mk_load(context, (const char *[]){path}, 1, NULL, &scene, error), &scene);
}

static mk_status load_with_every_step(const mk_context *context, const void *unused, mk_error *error)
{
    (void)unused;
    const mk_addition additions[] = {
        {.size = sizeof *additions, .kind = MK_WEAR, .path = "coat.glb", .bone_map = "map.json"},
        {.size = sizeof *additions, .kind = MK_ATTACH, .path = "a.obj", .bone = "Head"},
        {.size = sizeof *additions, .kind = MK_CLIPS_FROM, .path = "coat.glb"}};
    const mk_load_options options = {.size = sizeof options,
                                     .additions = additions,
                                     .addition_count = MK_COUNT(additions),
                                     .select = (const char *[]){"*"},
                                     .select_count = 1,
                                     .hide_covered = true,
                                     .combine = true,
                                     .influences = 1,
                                     .scale = 2,
                                     .origin = MK_ORIGIN_BASE};
    mk_scene *scene = NULL;
    return discard(mk_load(context, (const char *[]){"a.glb", "a.obj"}, 2, &options, &scene, error), &scene);
}

static void loading(void **state)
{
    (void)state;
    for (size_t i = 0; i < MK_COUNT(formats); i++)
        sweep(load, formats[i]);
    sweep(load, "vertex.bake.json");
    sweep(load, "crowd.bake.json");
    sweep(load_with_every_step, NULL);
}

static mk_status load_and_save(const mk_context *context, const void *path, mk_error *error)
{
    mk_scene *scene = NULL;
    mk_files *files = NULL;
    mk_status status = mk_load(context, (const char *[]){path}, 1, NULL, &scene, error);
    if (status == MK_OK)
        status = mk_save_memory(context, scene, "out.glb", NULL, &files, error);
    mk_files_destroy(files);
    mk_scene_destroy(scene);
    return status;
}

static void converting_pictures(void **state)
{
    (void)state;
    const uint8_t tga[] = {[2] = 2, [12] = 2, [14] = 1, [16] = 24, [18] = 10, 20, 30, 200, 100, 50};
    const char obj[] = "mtllib b.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nusemtl M\nf 1 2 3\n";
    const char mtl[] = "newmtl M\nmap_Kd color.psd\nmap_d other.tga\nbump other.tga\n";
    shelf_put(&models, "color.tga", (mk_bytes){tga, sizeof tga});
    shelf_put(&models, "other.tga", (mk_bytes){tga, sizeof tga});
    shelf_put(&models, "b.obj", (mk_bytes){obj, strlen(obj)});
    shelf_put(&models, "b.mtl", (mk_bytes){mtl, strlen(mtl)});
    sweep(load_and_save, "b.obj");
}

typedef struct saving_case {
    const mk_scene *scene;
    const char *name;
} saving_case;

static mk_status save(const mk_context *context, const void *argument, mk_error *error)
{
    const saving_case *what = argument;
    mk_files *files = NULL;
    mk_status status = mk_save_memory(context, what->scene, what->name, NULL, &files, error);
    assert_true((status == MK_OK) == (files != NULL));
    mk_files_destroy(files);
    return status;
}

static void saving(void **state)
{
    (void)state;
    for (size_t i = 0; i < MK_COUNT(formats); i++)
        sweep(save, &(saving_case){puppet, formats[i]});
    mk_job job;
    assert_true(mk_job_begin(&job, NULL));
    mk_scene *awkward = awkward_scene(&job, 1, AWKWARD_SKINS | AWKWARD_IN_BETWEENS | AWKWARD_VERTEX_TRACKS);
    assert_non_null(awkward);
    sweep(save, &(saving_case){awkward, "a.glb"});
    mk_scene_destroy(awkward);
}

static mk_status build_and_edit(const mk_context *context, const void *unused, mk_error *error)
{
    (void)unused;
    const mk_vec3 frames[2 * VERTICES] = {{0, 0, 1}};
    mk_vertex_frames_def cache = {
        .size = sizeof cache, .frame_count = 2, .vertex_count = VERTICES, .positions = frames};
    mk_clip_def clip = {
        .size = sizeof clip, .name = "Cache", .vertex_frames = &cache, .vertex_frames_count = 1};
    mk_scene *scene = NULL, *copy = NULL;
    mk_mesh *lit = NULL, *bumped = NULL, *welded = NULL;
    uint32_t index;
    mk_status status = make_puppet(context, VERTICES, 0.3f, &scene, error);
    status = status ? status : mk_scene_copy(context, scene, &copy, error);
    status = status ? status : mk_scene_add_clip(copy, &clip, NULL, error);
    status = status ? status : mk_mesh_compute_normals(context, mk_scene_mesh(scene, 0), 30, &lit, error);
    status = status ? status : mk_mesh_compute_tangents(context, lit, 0, &bumped, error);
    status = status ? status : mk_mesh_weld(context, bumped, &welded, error);
    status = status ? status : mk_scene_unshare_material(scene, 0, 0, &index, error);
    status = status ? status : mk_scene_unshare_mesh(scene, 0, &index, error);
    status = status ? status : mk_scene_set_mesh(scene, index, welded, error);
    mk_mesh_release(lit);
    mk_mesh_release(bumped);
    mk_mesh_release(welded);
    mk_scene_destroy(copy);
    mk_scene_destroy(scene);
    return status;
}

static void ignore_finding(void *user, const mk_finding *finding)
{
    (void)user;
    assert_non_null(finding->problem);
}

static mk_status look_over(const mk_context *context, const void *unused, mk_error *error)
{
    (void)unused;
    mk_scene *frozen = NULL, *merged = NULL;
    mk_box box;
    const mk_merge_options split = {.size = sizeof split, .max_vertices = 5};
    mk_status status = mk_scene_check(context, puppet, ignore_finding, NULL, error);
    status = status ? status : mk_scene_boxes(context, puppet, 0, &box, error);
    status = status ? status : discard(mk_scene_freeze(context, puppet, 0, 0.5, &frozen, error), &frozen);
    return status ? status : discard(mk_scene_merge(context, puppet, &split, &merged, error), &merged);
}

// A mesh keeps what its first player works out, so each attempt has its own.
static mk_status play(const mk_context *context, const void *unused, mk_error *error)
{
    (void)unused;
    mk_scene *scene = NULL;
    mk_player *player = NULL;
    mk_status status = make_puppet(context, VERTICES, 0.3f, &scene, error);
    status = status ? status : mk_player_create(context, scene, &player, error);
    mk_scene_destroy(scene);
    mk_player_destroy(player);
    return status;
}

static void building_checking_merging_and_playing(void **state)
{
    (void)state;
    sweep(build_and_edit, NULL);
    sweep(look_over, NULL);
    sweep(play, NULL);
}

static mk_status bake(const mk_context *context, const void *options, mk_error *error)
{
    mk_files *files = NULL;
    mk_status status = bake_files(context, *(const mk_bake_options *)options, &files, error);
    mk_files_destroy(files);
    return status;
}

static void baking(void **state)
{
    (void)state;
    for (size_t i = 0; i < MK_COUNT(bakes); i++) {
        sweep(bake, &bakes[i]);
        assert_true(meter_sweep(&models.meter, MK_CANCELLED, bake, &bakes[i]) > 0);
    }
}

static mk_status verify(const mk_context *context, const void *path, mk_error *error)
{
    mk_verdict *verdict = NULL;
    mk_status status = mk_verify(context, path, &verdict, error);
    assert_true(status == MK_OK ? verdict->passed : !verdict);
    mk_verdict_destroy(verdict);
    return status;
}

static void decoding_and_verifying(void **state)
{
    (void)state;
    sweep(attempt_decoding, "crowd.bake.json");
    sweep(attempt_decoding, "fitted.bake.json");
    sweep(verify, "vertex.bake.json");
    sweep(verify, "crowd.bake.json");
}

// The folder is left empty, whatever happens.
static mk_status view(const mk_context *context, const void *folder, mk_error *error)
{
    char page[64];
    (void)snprintf(page, sizeof page, "%s/a.html", (const char *)folder);
    mk_status status = mk_save_preview(context, puppet, page, NULL, error);
    assert_true((status == MK_OK) == (remove(page) == 0));
    return status;
}

static void viewing(void **state)
{
    (void)state;
    char folder[] = P_tmpdir "/meshkiln-XXXXXX";
    assert_non_null(mkdtemp(folder));
    sweep(view, folder);
    assert_int_equal(rmdir(folder), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(loading), cmocka_unit_test(converting_pictures),
        cmocka_unit_test(saving),  cmocka_unit_test(building_checking_merging_and_playing),
        cmocka_unit_test(baking),  cmocka_unit_test(decoding_and_verifying),
        cmocka_unit_test(viewing),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
