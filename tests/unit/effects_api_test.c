// Effects that a program supplies, as the player and a bake give them back.
#include "support/shelf.h"
#include "support/testing.h"

#include "base/job.h"

#include <meshkiln/meshkiln.h>

enum {
    PLATE,
    SPARKS
};

static const mk_vec3 corners[] = {{0, 0, 0}, {1, 0, 0}, {0, 1, 0}};
static const mk_vec3 leaning[] = {{0.6f, 0, 0.8f}, {0.6f, 0, 0.8f}, {0.6f, 0, 0.8f}};
static const mk_vec4 colors[] = {{1, 0, 0, 1}, {1, 0, 0, 1}, {1, 0, 0, 1},
                                 {0, 0, 1, 0}, {0, 0, 1, 0}, {0, 0, 1, 0}};

static mk_status add_instance(mk_scene *scene, const mk_mesh *mesh, mk_error *error)
{
    mk_transform doubled = mk_transform_identity();
    doubled.scale = (mk_vec3){2, 2, 2};
    mk_node_def node = {.size = sizeof node, .parent = MK_NONE, .transform = &doubled};
    mk_instance_def instance = {.size = sizeof instance};
    bool failed = mk_scene_add_node(scene, &node, &instance.node, error) ||
                  mk_scene_add_mesh(scene, mesh, &instance.mesh, error) ||
                  mk_scene_add_instance(scene, &instance, NULL, error);
    return failed ? error->status : MK_OK;
}

// At a frame a second: the plate fades, and is hidden from 0.5 to 1.5; there are 0, 1 and 3 sparks.
static mk_status make_effect(const mk_context *context, mk_scene **scene, mk_error *error)
{
    mk_mesh *plate = NULL, *sparks[3] = {0};
    mk_mesh_def triangle = {
        .size = sizeof triangle, .vertex_count = 3, .positions = corners, .normals = leaning};
    mk_particles_def one = {.size = sizeof one,
                            .count = 1,
                            .positions = corners,
                            .ids = (uint64_t[]){7, 8, 9},
                            .widths = (float[]){1, 1, 1},
                            .velocities = corners};
    mk_particles_def three = one;
    three.count = 3;
    mk_vertex_frames_def fade = {.size = sizeof fade,
                                 .instance = PLATE,
                                 .frame_count = 2,
                                 .frame_rate = 1,
                                 .vertex_count = 3,
                                 .colors = colors};
    mk_mesh_frames_def spray = {sizeof spray, SPARKS, 3, 1, (const mk_mesh *const *)sparks};
    mk_visibility_def blink = {sizeof blink, PLATE, 2, (double[]){0.5, 1.5}, false};
    mk_clip_def clip = {.size = sizeof clip,
                        .vertex_frames = &fade,
                        .vertex_frames_count = 1,
                        .mesh_frames = &spray,
                        .mesh_frames_count = 1,
                        .visibility = &blink,
                        .visibility_count = 1};
    bool failed =
        mk_scene_create(context, scene, error) || mk_mesh_create(context, &triangle, &plate, error) ||
        mk_mesh_create_particles(context, &one, &sparks[1], error) ||
        mk_mesh_create_particles(context, &three, &sparks[2], error) || add_instance(*scene, plate, error) ||
        add_instance(*scene, sparks[1], error) || mk_scene_add_clip(*scene, &clip, NULL, error);
    mk_mesh_release(plate);
    mk_mesh_release(sparks[1]);
    mk_mesh_release(sparks[2]);
    return failed ? error->status : MK_OK;
}

static int set_up(void **state)
{
    mk_error error;
    mk_scene *scene = NULL;
    mk_player *player = NULL;
    assert_ok(make_effect(NULL, &scene, &error), &error);
    assert_ok(mk_player_create(NULL, scene, &player, &error), &error);
    assert_ok(mk_player_play(player, 0,
                             &(mk_play_options){.size = sizeof(mk_play_options), .mode = MK_PLAY_CLAMP},
                             &error),
              &error);
    mk_scene_destroy(scene);
    *state = player;
    return 0;
}

static int tear_down(void **state)
{
    mk_player_destroy(*state);
    return 0;
}

static void colors_blend_and_leave_the_normals(void **state)
{
    mk_error error;
    mk_vec4 now[3];
    mk_vec3 positions[3], normals[3];
    mk_player_seek(*state, 0.25);
    assert_ok(mk_player_colors(*state, PLATE, now, &error), &error);
    assert_vec3_near(((mk_vec3){now[2].x, now[2].z, now[2].w}), ((mk_vec3){0.75f, 0.25f, 0.75f}), 1e-6);
    assert_ok(mk_player_vertices(*state, PLATE, 0, (mk_vertex_buffers){positions, normals, NULL}, &error),
              &error);
    assert_vec3_near(normals[0], leaning[0], 1e-6);
}

static void visibility_switches(void **state)
{
    for (int quarter = 0; quarter <= 8; quarter++) {
        mk_player_seek(*state, quarter / 4.0);
        assert_int_equal(mk_player_shows(*state, PLATE), quarter < 2 || quarter >= 6);
    }
}

static void particles_come_as_a_mesh_in_world_space(void **state)
{
    mk_error error;
    mk_mesh *mesh = NULL;
    mk_player_seek(*state, 0.9);
    assert_ok(mk_player_mesh(NULL, *state, SPARKS, &mesh, &error), &error);
    assert_true(mesh && mk_mesh_vertex_count(mesh) == 0);
    mk_mesh_release(mesh);
    mk_player_seek(*state, 2);
    assert_ok(mk_player_mesh(NULL, *state, SPARKS, &mesh, &error), &error);
    assert_int_equal(mk_mesh_particle_ids(mesh)[2], 9);
    assert_near(mk_mesh_particle_widths(mesh)[2], 2, 1e-6);
    assert_vec3_near(mk_mesh_positions(mesh)[2], ((mk_vec3){0, 2, 0}), 0);
    assert_vec3_near(mk_mesh_velocities(mesh)[1], ((mk_vec3){2, 0, 0}), 0);
    mk_mesh_release(mesh);

    mk_vec3 position;
    assert_int_equal(
        mk_player_vertices(*state, SPARKS, 0, (mk_vertex_buffers){.positions = &position}, &error),
        MK_ERROR_UNSUPPORTED);
    assert_ok(mk_player_mesh(NULL, *state, PLATE, &mesh, &error), &error);
    assert_null(mesh);
}

static void boxes_hold_every_frame(void **state)
{
    mk_error error;
    mk_box boxes[2];
    assert_ok(mk_scene_boxes(NULL, mk_player_scene(*state), 0, boxes, &error), &error);
    assert_vec3_near(boxes[SPARKS].max, ((mk_vec3){3, 3, 1}), 1e-5);
}

static void frames_must_suit_their_instance(void **state)
{
    mk_error error;
    mk_scene *scene = NULL;
    assert_ok(mk_scene_copy(NULL, mk_player_scene(*state), &scene, &error), &error);
    mk_mesh_frames_def frames = {sizeof frames, SPARKS, 2, 0,
                                 (const mk_mesh *[]){NULL, mk_scene_mesh(scene, PLATE)}};
    mk_clip_def clip = {.size = sizeof clip, .mesh_frames = &frames, .mesh_frames_count = 1};
    assert_int_equal(mk_scene_add_clip(scene, &clip, NULL, &error), MK_ERROR_ARGUMENT);
    assert_string_equal(error.place, "mk_clip_def.mesh_frames[0].meshes");
    assert_contains(error.cause, "frame 1");
    mk_visibility_def backwards = {sizeof backwards, PLATE, 2, (double[]){2, 1}, false};
    clip = (mk_clip_def){.size = sizeof clip, .visibility = &backwards, .visibility_count = 1};
    assert_int_equal(mk_scene_add_clip(scene, &clip, NULL, &error), MK_ERROR_ARGUMENT);
    assert_string_equal(error.place, "mk_clip_def.visibility[0].switch_times");
    mk_scene_destroy(scene);
}

static mk_status make_and_freeze(const mk_context *context, const void *unused, mk_error *error)
{
    (void)unused;
    mk_scene *scene = NULL, *frozen = NULL;
    mk_status status = make_effect(context, &scene, error);
    status = status ? status : mk_scene_freeze(context, scene, 0, 2, &frozen, error);
    mk_scene_destroy(frozen);
    mk_scene_destroy(scene);
    return status;
}

static void a_bake_gives_them_back(void **state)
{
    mk_error error;
    mk_files *files = NULL;
    mk_decoder *decoder = NULL;
    shelf baked;
    shelf_init(&baked);
    mk_bake_options options = {.size = sizeof options, .name = "effect", .frame_rate = 1, .no_preview = true};
    assert_ok(mk_bake_memory(NULL, mk_player_scene(*state), &options, &files, NULL, &error), &error);
    shelf_take(&baked, files);
    assert_ok(mk_decoder_open(&baked.meter.context, "effect.bake.json", NULL, &decoder, &error), &error);
    // The plate, then a card for each spark.
    mk_vec3 positions[3 + 3 * 4];
    mk_vec4 now[3 + 3 * 4];
    assert_int_equal(mk_mesh_vertex_count(mk_scene_mesh(mk_decoder_scene(decoder), 0)), MK_COUNT(positions));
    assert_true(mk_decoder_shade(decoder, 0, 0, 0.25, now, NULL));
    assert_vec3_near(((mk_vec3){now[2].x, now[2].z, now[2].w}), ((mk_vec3){0.75f, 0.25f, 0.75f}), 1e-6);
    assert_true(mk_decoder_sample(decoder, 0, 0, 1, (mk_vertex_buffers){.positions = positions}));
    assert_vec3_near(positions[1], ((mk_vec3){0, 0, 0}), 0);
    assert_true(mk_decoder_sample(decoder, 0, 0, 2, (mk_vertex_buffers){.positions = positions}));
    assert_vec3_near(positions[1], ((mk_vec3){2, 0, 0}), 1e-4);
    assert_vec3_near(positions[MK_COUNT(positions) - 1], ((mk_vec3){-1, 3, 0}), 1e-4);
    mk_decoder_destroy(decoder);
    shelf_free(&baked);
}

static void each_allocation_may_fail(void **state)
{
    (void)state;
    meter counter;
    meter_init(&counter);
    assert_true(meter_sweep(&counter, MK_ERROR_MEMORY, make_and_freeze, NULL) > 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(colors_blend_and_leave_the_normals),
        cmocka_unit_test(visibility_switches),
        cmocka_unit_test(particles_come_as_a_mesh_in_world_space),
        cmocka_unit_test(boxes_hold_every_frame),
        cmocka_unit_test(frames_must_suit_their_instance),
        cmocka_unit_test(each_allocation_may_fail),
        cmocka_unit_test(a_bake_gives_them_back),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
