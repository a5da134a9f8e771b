// Dressing from C: scenes in memory, and a player's outfits.
#include "support/meter.h"
#include "support/testing.h"

#include "dress/assign.h"
#include "dress/dress.h"

#include <meshkiln/dress.h>

static mk_error error;

enum {
    HIPS,
    SPINE,
    HEAD
};

static const mk_vec3 corners[] = {{0, 2, 0}, {1, 2, 0}, {0, 3, 0}};

static uint32_t add_node(mk_scene *scene, const char *name, uint32_t parent, float rise)
{
    mk_transform transform = mk_transform_identity();
    transform.translation.y = rise;
    uint32_t node;
    assert_ok(mk_scene_add_node(scene, &(mk_node_def){sizeof(mk_node_def), name, parent, &transform}, &node,
                                &error),
              &error);
    return node;
}

// Three bones up to a head at y = 2, and perhaps one more, with a triangle on the last that can puff out.
static mk_scene *figure(const char *extra_bone, bool skinned)
{
    mk_scene *scene;
    assert_ok(mk_scene_create(NULL, &scene, &error), &error);
    uint32_t joint = MK_NONE;
    if (skinned)
        joint = add_node(scene, "Head", add_node(scene, "Spine", add_node(scene, "Hips", MK_NONE, 1), 0.5f),
                         0.5f);
    if (extra_bone)
        joint = add_node(scene, extra_bone, joint, 0.25f);

    const mk_vec3 puff[] = {{0, 0, 1}, {0, 0, 1}, {0, 0, 1}};
    const mk_influence weights[] = {{0, 1}, {0, 1}, {0, 1}};
    mk_morph_def morph = {.size = sizeof morph, .name = "puff", .count = 3, .position_offsets = puff};
    mk_mesh_def def = {.size = sizeof def,
                       .vertex_count = 3,
                       .positions = corners,
                       .influences = skinned ? weights : NULL,
                       .influences_per_vertex = skinned,
                       .morphs = &morph,
                       .morph_count = 1};
    mk_mesh *mesh;
    uint32_t skin;
    mk_instance_def instance = {
        .size = sizeof instance, .node = add_node(scene, "mesh", MK_NONE, 0), .skin = skinned ? &skin : NULL};
    assert_ok(mk_mesh_create(NULL, &def, &mesh, &error), &error);
    assert_ok(mk_scene_add_mesh(scene, mesh, &instance.mesh, &error), &error);
    mk_mesh_release(mesh);
    if (skinned)
        assert_ok(
            mk_scene_add_skin(scene, &(mk_skin_def){sizeof(mk_skin_def), "", &joint, 1, NULL}, &skin, &error),
            &error);
    assert_ok(mk_scene_add_instance(scene, &instance, NULL, &error), &error);
    return scene;
}

// The hips go a metre along X each second.
static mk_scene *walking(mk_scene *scene)
{
    const float times[] = {0, 4}, values[] = {0, 4};
    mk_curve_def curve = {.size = sizeof curve,
                          .target = HIPS,
                          .component = MK_X,
                          .key_count = 2,
                          .times = times,
                          .values = values};
    mk_clip_def clip = {.size = sizeof clip, .name = "walk", .curves = &curve, .curve_count = 1};
    assert_ok(mk_scene_add_clip(scene, &clip, NULL, &error), &error);
    return scene;
}

static mk_player *playing(mk_scene *scene, double time)
{
    mk_player *player;
    assert_ok(mk_player_create(NULL, scene, &player, &error), &error);
    mk_scene_destroy(scene);
    assert_ok(mk_player_play(player, 0, NULL, &error), &error);
    mk_player_advance(player, time);
    return player;
}

static mk_vec3 first_vertex(mk_player *player, uint32_t instance)
{
    mk_vec3 positions[3];
    assert_ok(mk_player_vertices(player, instance, 0, (mk_vertex_buffers){.positions = positions}, &error),
              &error);
    return positions[0];
}

static uint32_t put_on(mk_player *player, mk_scene *garment, const mk_dress_options *options)
{
    uint32_t outfit;
    assert_ok(mk_player_equip(NULL, player, garment, options, &outfit, &error), &error);
    const mk_scene *scene = mk_player_scene(player);
    uint32_t mesh = mk_scene_instance_mesh(scene, mk_player_outfit_instances(player, outfit, NULL));
    assert_ptr_equal(mk_mesh_positions(mk_scene_mesh(scene, mesh)),
                     mk_mesh_positions(mk_scene_mesh(garment, 0)));
    mk_scene_destroy(garment);
    return outfit;
}

static void outfits_come_and_go_while_a_clip_plays(void **state)
{
    (void)state;
    mk_player *player = playing(walking(figure(NULL, true)), 1);
    uint32_t body_nodes = mk_scene_node_count(mk_player_scene(player));
    mk_dress_options grip = {.size = sizeof grip, .bone = "spine", .grip_offset = {0, 0, 3}};
    uint32_t hat = put_on(player, figure("Feather", true), NULL),
             prop = put_on(player, figure(NULL, false), &grip);
    uint32_t scarf = put_on(player, figure(NULL, false), NULL);
    assert_near(mk_player_time(player), 1, 0);
    assert_int_equal(
        mk_scene_node_parent(mk_player_scene(player), mk_scene_find_node(mk_player_scene(player), "Feather")),
        HEAD);
    assert_vec3_near(first_vertex(player, 1), ((mk_vec3){1, 2, 0}), 1e-6);
    assert_vec3_near(first_vertex(player, 2), ((mk_vec3){1, 3.5f, 3}), 1e-6);

    assert_ok(mk_player_unequip(NULL, player, hat, &error), &error);
    mk_player_advance(player, 1);
    assert_int_equal(mk_player_outfit_instances(player, hat, NULL), MK_NONE);
    assert_int_equal(mk_player_unequip(NULL, player, hat, &error), MK_ERROR_ARGUMENT);
    assert_vec3_near(first_vertex(player, 0), ((mk_vec3){2, 2, 0}), 1e-6);
    assert_vec3_near(first_vertex(player, mk_player_outfit_instances(player, prop, NULL)),
                     ((mk_vec3){2, 3.5f, 3}), 1e-6);
    assert_vec3_near(first_vertex(player, mk_player_outfit_instances(player, scarf, NULL)),
                     ((mk_vec3){2, 2, 0}), 1e-6);

    assert_ok(mk_player_unequip(NULL, player, scarf, &error), &error);
    assert_ok(mk_player_unequip(NULL, player, prop, &error), &error);
    assert_int_equal(mk_scene_node_count(mk_player_scene(player)), body_nodes);
    assert_int_equal(mk_scene_mesh_count(mk_player_scene(player)), 1);
    mk_player_destroy(player);
}

static void overrides_outlast_a_change_and_reach_the_outfit(void **state)
{
    (void)state;
    mk_player *player = playing(walking(figure(NULL, true)), 1);
    mk_transform raised = mk_transform_identity();
    raised.translation.y = 1.5f;
    assert_ok(mk_player_set_transform(player, HEAD, &raised, &error), &error);
    assert_ok(mk_player_set_morph_weight(player, 0, 0, &(float){0.5f}, &error), &error);
    uint32_t first = put_on(player, figure("A", true), NULL);
    put_on(player, figure("B", true), NULL);
    assert_vec3_near(first_vertex(player, 1), ((mk_vec3){1, 3, 0.5f}), 1e-6);

    raised.translation.y = 1.25f;
    assert_ok(
        mk_player_set_transform(player, mk_scene_find_node(mk_player_scene(player), "B"), &raised, &error),
        &error);
    assert_ok(mk_player_set_morph_weight(player, 2, 0, &(float){0.25f}, &error), &error);
    assert_ok(mk_player_unequip(NULL, player, first, &error), &error);
    assert_vec3_near(first_vertex(player, 1), ((mk_vec3){1, 4, 0.25f}), 1e-6);
    mk_player_destroy(player);
}

static void note_pairing(void *user, const mk_pairing *pairing)
{
    assert_string_equal(pairing->bones[0].source, "Feather");
    assert_string_equal(pairing->bones[0].target, "Spine");
    *(mk_paired_by *)user = pairing->bones[0].how;
}

static void scenes_in_memory_are_dressed_and_lend_clips(void **state)
{
    (void)state;
    mk_scene *body = figure(NULL, true), *hat = walking(figure("Feather", true)), *dressed, *animated;
    mk_paired_by how = MK_UNPAIRED;
    mk_dress_options options = {.size = sizeof options,
                                .bone_map = "{\"Feather\": \"Spine\"}",
                                .on_pairing = note_pairing,
                                .user = &how};
    assert_ok(mk_scene_wear(NULL, body, hat, &options, &dressed, &error), &error);
    assert_int_equal(how, MK_PAIRED_BY_MAP);
    assert_int_equal(mk_scene_instance_count(body), 1);
    assert_int_equal(mk_scene_clip_count(dressed), 0);
    assert_ok(mk_scene_borrow_clips(NULL, dressed, hat, NULL, &animated, &error), &error);
    mk_scene_destroy(dressed);
    assert_int_equal(mk_scene_wear(NULL, body, NULL, NULL, &dressed, &error), MK_ERROR_ARGUMENT);
    assert_int_equal(mk_scene_borrow_clips(NULL, hat, body, NULL, &dressed, &error), MK_ERROR_INPUT);
    mk_scene_destroy(body);
    mk_scene_destroy(hat);
    mk_player *player = playing(animated, 3);
    assert_vec3_near(first_vertex(player, 1), ((mk_vec3){3, 1.25f, 0}), 1e-6);
    mk_player_destroy(player);
}

static void note_rest(void *user, const mk_pairing *pairing)
{
    *(mk_rest *)user = pairing->rest;
}

static void the_callback_hears_which_rest_was_used(void **state)
{
    (void)state;
    mk_scene *body = figure(NULL, true), *lender = walking(figure(NULL, true)), *animated;
    mk_rest rest = MK_REST_NONE;
    mk_dress_options options = {.size = sizeof options, .on_pairing = note_rest, .user = &rest};
    for (int named = 0; named < 2; named++) {
        options.rest_from = named ? lender : NULL;
        assert_ok(mk_scene_borrow_clips(NULL, body, lender, &options, &animated, &error), &error);
        assert_int_equal(rest, named ? MK_REST_FILE : MK_REST_SHARED);
        mk_player *player = playing(animated, 3);
        assert_vec3_near(first_vertex(player, 0), ((mk_vec3){3, 2, 0}), 1e-5);
        mk_player_destroy(player);
    }
    mk_scene_destroy(body);
    mk_scene_destroy(lender);
}

static void a_change_that_runs_out_of_memory_leaves_the_player_whole(void **state)
{
    (void)state;
    meter m;
    meter_init(&m);
    mk_player *player = playing(walking(figure(NULL, true)), 1);
    for (int skinned = 0; skinned < 2; skinned++) {
        mk_scene *garment = figure(skinned ? "Feather" : NULL, skinned);
        uint32_t outfit = MK_NONE;
        for (int step = 0, failing = 0; step < 2; failing++) {
            meter_arm(&m, MK_ERROR_MEMORY, failing + 1);
            mk_status status = step ? mk_player_unequip(&m.context, player, outfit, &error)
                                    : mk_player_equip(&m.context, player, garment, NULL, &outfit, &error);
            assert_int_equal(status, meter_tripped(&m) ? MK_ERROR_MEMORY : MK_OK);
            step += status == MK_OK;
            failing = status == MK_OK ? -1 : failing;
            assert_int_equal(mk_scene_instance_count(mk_player_scene(player)), 1 + (step == 1));
            assert_vec3_near(first_vertex(player, step == 1), ((mk_vec3){1, 2, 0}), 1e-6);
        }
        mk_scene_destroy(garment);
    }
    mk_player_destroy(player);
}

static mk_status run_every_step(const mk_context *context, const void *argument, mk_error *failure)
{
    const mk_scene *const *scenes = argument;
    mk_job job;
    assert_true(mk_job_begin(&job, context));
    mk_scene *scene = mk_scene_clone(&job, scenes[0]);
    if (scene) {
        mk_wearer wearer = mk_wearer_of(scene);
        mk_fitting by_shape = {.options.match = MK_MATCH_STRUCTURE};
        bool done = mk_wear(&job, &wearer, scenes[1], &by_shape) &&
                    mk_borrow_clips(&job, &wearer, scenes[2], "lent", &(mk_fitting){0}) &&
                    mk_hide_covered(&job, scene, (mk_layering[]){MK_BODY, MK_GARMENT}, false) &&
                    mk_trim_skins(&job, scene) && mk_combine(&job, scene);
        assert_true(done || mk_job_failed(&job));
    }
    mk_scene_destroy(scene);
    return mk_job_end(&job, failure);
}

static void every_step_reports_running_out_of_memory(void **state)
{
    (void)state;
    mk_scene *body = walking(figure(NULL, true)), *garment = figure(NULL, true),
             *lender = walking(figure(NULL, true));
    lender->nodes.items[HEAD].rest.translation.y = 0.7f;
    fail_each_allocation(run_every_step, (const mk_scene *[]){body, garment, lender});
    mk_scene_destroy(body);
    mk_scene_destroy(garment);
    mk_scene_destroy(lender);
}

// Tries each way to give four rows a column or none.
static float best_total(const mk_assignment_problem *problem)
{
    float best = 0;
    for (uint32_t choice = 0; choice < 6 * 6 * 6 * 6; choice++) {
        float total = 0;
        for (uint32_t row = 0, rest = choice, taken = 0; row < problem->rows; row++, rest /= 6) {
            if (rest % 6 < problem->columns && !(taken >> rest % 6 & 1))
                total += problem->gains[row][rest % 6];
            taken |= 1U << rest % 6;
        }
        best = total > best ? total : best;
    }
    return best;
}

static void assignments_are_the_best_there_are(void **state)
{
    (void)state;
    uint64_t seed = 1;
    for (int trial = 0; trial < 300; trial++) {
        mk_assignment_problem problem = {.rows = random_below(&seed, 5), .columns = random_below(&seed, 6)};
        for (uint32_t i = 0; i < 20; i++)
            problem.gains[i / 5][i % 5] = (float)random_below(&seed, 6);
        assert_near(mk_assign(&problem), best_total(&problem), 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(outfits_come_and_go_while_a_clip_plays),
        cmocka_unit_test(overrides_outlast_a_change_and_reach_the_outfit),
        cmocka_unit_test(scenes_in_memory_are_dressed_and_lend_clips),
        cmocka_unit_test(the_callback_hears_which_rest_was_used),
        cmocka_unit_test(a_change_that_runs_out_of_memory_leaves_the_player_whole),
        cmocka_unit_test(every_step_reports_running_out_of_memory),
        cmocka_unit_test(assignments_are_the_best_there_are),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
