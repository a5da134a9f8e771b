// Rigid pieces in vertex frames that a program supplies.
#include "support/meter.h"
#include "support/scenes.h"
#include "support/testing.h"

#include "base/job.h"
#include "math/quat.h"

#include <meshkiln/meshkiln.h>

#include <stdlib.h>

enum {
    FRAMES = 9,
    MOST_VERTICES = 12000
};

typedef struct motion {
    mk_vec3 centre, velocity, axis;
    float spin;     // radians a frame
    float leaves;   // the frame up to which it is still
    float from, to; // its scale at the ends
    float bend;     // which makes it soft
} motion;

// Triangle soup, at a frame a second.
typedef struct heap {
    uint32_t count, motion_count;
    mk_vec3 rest[MOST_VERTICES]; // from their motion's centre
    uint32_t owners[MOST_VERTICES];
    motion motions[MOST_VERTICES / 3];
    mk_vec3 shift;
    float noise;
    bool fades;
    uint64_t seed;
} heap;

static heap h;
static mk_vec3 posed[MOST_VERTICES], posed_normals[MOST_VERTICES];

static void begin_heap(uint64_t seed)
{
    h.count = h.motion_count = 0;
    h.shift = mk_v3(0, 0, 0);
    h.noise = 0;
    h.fades = false;
    h.seed = seed;
}

static motion *add_motion(void)
{
    motion *made = &h.motions[h.motion_count++];
    *made = (motion){.centre = random_vec3(&h.seed, 4), .from = 1, .to = 1};
    made->velocity = random_vec3(&h.seed, 1);
    made->axis = mk_normalise(random_vec3(&h.seed, 1));
    made->spin = random_between(&h.seed, 0.2f, 2.5f);
    return made;
}

// These belong to the last motion.
static void add_triangle(mk_vec3 a, mk_vec3 b, mk_vec3 c)
{
    const mk_vec3 corners[] = {a, b, c};
    for (int i = 0; i < 3; i++) {
        h.rest[h.count] = corners[i];
        h.owners[h.count++] = h.motion_count - 1;
    }
}

static void add_tetrahedron(mk_vec3 at)
{
    const mk_vec3 p[] = {mk_add(at, mk_v3(0.3f, 0.3f, 0.3f)), mk_add(at, mk_v3(0.3f, -0.3f, -0.3f)),
                         mk_add(at, mk_v3(-0.3f, 0.3f, -0.3f)), mk_add(at, mk_v3(-0.3f, -0.3f, 0.3f))};
    add_triangle(p[0], p[1], p[2]);
    add_triangle(p[0], p[3], p[1]);
    add_triangle(p[0], p[2], p[3]);
    add_triangle(p[1], p[3], p[2]);
}

static mk_vec3 truth(uint32_t vertex, float time)
{
    const motion *m = &h.motions[h.owners[vertex]];
    float gone = fmaxf(time - m->leaves, 0), scale = m->from + (m->to - m->from) * time / (FRAMES - 1);
    mk_vec3 arm = h.rest[vertex];
    arm.y += m->bend * time * (arm.x + arm.z);
    arm = mk_rotate(mk_quat_from_axis_angle(m->axis, m->spin * gone), mk_scale(arm, scale));
    return mk_add(mk_add(mk_add_scaled(m->centre, m->velocity, gone), arm), h.shift);
}

static mk_vec3 stored(uint32_t vertex, uint32_t frame)
{
    uint64_t seed = (vertex * (uint64_t)FRAMES + frame + 1) * 0x9E3779B97F4A7C15;
    return mk_add(truth(vertex, (float)frame), random_vec3(&seed, h.noise));
}

static bool fill_frame(void *user, uint32_t frame, double time, mk_vec3 *positions)
{
    (void)user, (void)time;
    for (uint32_t v = 0; v < h.count; v++)
        positions[v] = stored(v, frame);
    return true;
}

static bool fill_colors(void *user, uint32_t frame, double time, mk_vec4 *colors)
{
    (void)user, (void)time;
    for (uint32_t v = 0; v < h.count; v++)
        colors[v] = (mk_vec4){(float)h.owners[v], (float)frame, 0, 1};
    return true;
}

static void add_heap_clip(mk_scene *scene)
{
    mk_error error;
    mk_vertex_frames_def frames = {.size = sizeof frames,
                                   .frame_count = FRAMES,
                                   .frame_rate = 1,
                                   .vertex_count = h.count,
                                   .compute = fill_frame,
                                   .compute_colors = h.fades ? fill_colors : NULL};
    mk_visibility_def blink = {sizeof blink, 0, 1, (double[]){6.5}, false};
    mk_clip_def clip = {.size = sizeof clip,
                        .vertex_frames = &frames,
                        .vertex_frames_count = 1,
                        .visibility = &blink,
                        .visibility_count = h.fades};
    assert_ok(mk_scene_add_clip(scene, &clip, NULL, &error), &error);
}

static mk_scene *heap_scene(void)
{
    mk_scene *scene = make_scene();
    fill_frame(NULL, 0, 0, posed);
    for (uint32_t v = 0; v < h.count; v++)
        posed_normals[v] = mk_v3(0.6f, 0, 0.8f);
    add_mesh_on(scene, add_node_at(scene, MK_NONE, moved_by(0, 0, 0)), MK_NONE,
                (mk_mesh_def){.vertex_count = h.count, .positions = posed, .normals = posed_normals});
    add_heap_clip(scene);
    return scene;
}

static mk_pieces_report report;

// Takes over the scene.
static mk_player *play_pieces(mk_scene *scene)
{
    mk_error error;
    mk_scene *pieces = NULL;
    mk_player *player = NULL;
    report = (mk_pieces_report){.size = sizeof report};
    assert_ok(mk_scene_find_pieces(NULL, scene, &pieces, &report, &error), &error);
    mk_scene_destroy(scene);
    assert_ok(mk_player_create(NULL, pieces, &player, &error), &error);
    mk_scene_destroy(pieces);
    return player;
}

static void pose_clip(mk_player *player, uint32_t clip, uint32_t instance, double time)
{
    mk_error error;
    mk_play_options clamp = {.size = sizeof clamp, .mode = MK_PLAY_CLAMP};
    assert_ok(mk_player_play(player, clip, &clamp, &error), &error);
    mk_player_seek(player, time);
    assert_ok(
        mk_player_vertices(player, instance, 0, (mk_vertex_buffers){posed, posed_normals, NULL}, &error),
        &error);
}

// The first `count` vertices are the rigid ones.
static void assert_within_stated_error(mk_player *player, uint32_t clip, uint32_t count)
{
    for (uint32_t frame = 0; frame < FRAMES; frame++) {
        pose_clip(player, clip, 0, frame);
        for (uint32_t v = 0; v < count; v++)
            assert_near(mk_distance(posed[v], stored(v, frame)), 0, report.max_error);
    }
}

static void assert_pieces(uint32_t count, double most_error)
{
    mk_player *player = play_pieces(heap_scene());
    assert_int_equal(report.piece_count, count);
    assert_int_equal(report.soft_vertex_count, 0);
    assert_near(report.max_error, 0, most_error);
    assert_within_stated_error(player, 0, h.count);
    mk_player_destroy(player);
}

static void pieces_turn_between_samples_with_their_normals(void **state)
{
    (void)state;
    begin_heap(1);
    const motion *m = add_motion();
    add_tetrahedron(mk_v3(0, 0, 0));
    mk_player *player = play_pieces(heap_scene());
    pose_clip(player, 0, 0, 3.5);
    for (uint32_t v = 0; v < h.count; v++) {
        assert_vec3_near(posed[v], truth(v, 3.5f), 1e-5);
        assert_vec3_near(posed_normals[v],
                         mk_rotate(mk_quat_from_axis_angle(m->axis, 3.5f * m->spin), mk_v3(0.6f, 0, 0.8f)),
                         1e-5);
    }
    mk_player_destroy(player);
}

static void a_thousand_pieces_of_soup(void **state)
{
    (void)state;
    begin_heap(2);
    for (int i = 0; i < 1000; i++) {
        add_motion();
        add_tetrahedron(mk_v3(0, 0, 0));
    }
    assert_pieces(1000, 2e-5);
}

// The shells of each piece are far apart in the mesh's order.
static void shells_that_do_not_touch_are_one_piece(void **state)
{
    (void)state;
    begin_heap(3);
    for (int i = 0; i < 50; i++)
        add_motion()->spin *= (float)(i % 2);
    for (int shell = 0; shell < 4; shell++)
        for (h.motion_count = 1; h.motion_count <= 50; h.motion_count++)
            add_tetrahedron(mk_v3((float)shell, 0, 0));
    assert_pieces(50, 2e-5);
}

static void pieces_that_part_only_at_the_end_are_two(void **state)
{
    (void)state;
    begin_heap(4);
    for (int i = 0; i < 2; i++) {
        *add_motion() = (motion){.velocity = {0.01f * (float)i, 0, 0},
                                 .axis = {1, 0, 0},
                                 .leaves = FRAMES - 2,
                                 .from = 1,
                                 .to = 1};
        add_tetrahedron(mk_v3(0, 0, 0));
    }
    assert_pieces(2, 1e-6);
}

static void a_door_parts_from_its_hinge(void **state)
{
    (void)state;
    begin_heap(5);
    for (int i = 0; i < 2; i++) {
        *add_motion() = (motion){.axis = {0, 1, 0}, .spin = 0.3f * (float)i, .from = 1, .to = 1};
        add_triangle(mk_v3(0, 0, 0), mk_v3(1, 0, 0), mk_v3(0, 1, 0));
        add_triangle(mk_v3(1, 0, 0), mk_v3(1, 1, 0), mk_v3(0, 1, 0));
    }
    assert_pieces(2, 2e-6);
}

// Its first triangle is still, and the others stretch.
static void a_soft_surface_of_soup_has_no_pieces(void **state)
{
    (void)state;
    begin_heap(10);
    *add_motion() = (motion){.axis = {0, 1, 0}, .from = 1, .to = 1, .bend = 0.1f};
    add_triangle(mk_v3(0, 0, 0), mk_v3(1, 0, -1), mk_v3(0, 1, 0));
    add_triangle(mk_v3(0, 0, 0), mk_v3(0, 1, 0), mk_v3(1, 0, 0));
    mk_player_destroy(play_pieces(heap_scene()));
    assert_int_equal(report.piece_count, 0);
    assert_int_equal(report.soft_vertex_count, 6);
}

static void a_speck_that_is_mostly_noise_goes_with_its_piece(void **state)
{
    (void)state;
    begin_heap(11);
    h.noise = 2e-6f;
    for (int i = 0; i < 20; i++) {
        add_motion();
        add_tetrahedron(mk_v3(0, 0, 0));
        add_triangle(mk_v3(0, 0, 0), mk_v3(2e-5f, 0, 0), mk_v3(0, 2e-5f, 0));
    }
    assert_pieces(20, 3e-5);
}

static void degenerate_pieces(void **state)
{
    (void)state;
    begin_heap(6);
    const mk_vec3 thirds[] = {{0, 1, 0}, {2, 0, 0}, {1, 0, 0}, {0.5f, 1e-6f, 0}, {0.5f, 1e-4f, 0}};
    for (size_t i = 0; i < MK_COUNT(thirds); i++) {
        add_motion();
        add_triangle(mk_v3(0, 0, 0), mk_v3(1, 0, 0), thirds[i]);
    }
    add_motion();
    add_triangle(mk_v3(1, 0, 0), mk_v3(1, 0, 0), mk_v3(1, 0, 0));
    assert_pieces(MK_COUNT(thirds) + 1, 2e-5);
}

static void pieces_scale_from_and_to_nothing(void **state)
{
    (void)state;
    begin_heap(7);
    add_motion()->to = 0;
    add_tetrahedron(mk_v3(0, 0, 0));
    add_motion()->from = 0;
    add_tetrahedron(mk_v3(0, 0, 0));
    assert_pieces(2, 1e-5);
    // The second grows already turned as it will be.
    mk_player *player = play_pieces(heap_scene());
    pose_clip(player, 0, 0, 0.5);
    assert_vec3_near(mk_sub(posed[13], posed[12]), mk_scale(mk_sub(truth(13, 1), truth(12, 1)), 0.5f), 1e-5);
    mk_player_destroy(player);
}

static mk_scene *mixed_scene(void)
{
    begin_heap(8);
    h.fades = true;
    add_motion();
    add_tetrahedron(mk_v3(0, 0, 0));
    add_tetrahedron(mk_v3(1, 0, 0));
    add_motion()->bend = 0.01f;
    add_tetrahedron(mk_v3(0.1f, 0, 0));
    return heap_scene();
}

static void soft_parts_stay_and_both_keep_colors_and_visibility(void **state)
{
    (void)state;
    mk_error error;
    mk_player *player = play_pieces(mixed_scene());
    assert_int_equal(report.piece_count, 1);
    assert_int_equal(report.soft_vertex_count, 12);
    assert_within_stated_error(player, 0, 24);
    pose_clip(player, 0, 1, 2.5);
    for (uint32_t v = 0; v < 12; v++)
        assert_vec3_near(posed[v], mk_lerp(stored(24 + v, 2), stored(24 + v, 3), 0.5f), 1e-6);
    for (uint32_t instance = 0; instance < 2; instance++) {
        mk_vec4 colors[24];
        mk_player_seek(player, 2.5);
        assert_true(mk_player_shows(player, instance));
        assert_ok(mk_player_colors(player, instance, colors, &error), &error);
        assert_vec3_near(mk_xyz(colors[11]), mk_v3((float)instance, 2.5f, 0), 1e-6);
        mk_player_seek(player, 7);
        assert_false(mk_player_shows(player, instance));
    }
    mk_player_destroy(player);
}

static void what_parts_in_any_clip_is_two_pieces(void **state)
{
    (void)state;
    begin_heap(9);
    add_motion();
    add_tetrahedron(mk_v3(0, 0, 0));
    *add_motion() = h.motions[0];
    add_tetrahedron(mk_v3(1, 0, 0));
    mk_scene *scene = heap_scene();
    h.motions[1].spin = 0;
    add_heap_clip(scene);
    mk_player *player = play_pieces(scene);
    assert_int_equal(report.piece_count, 2);
    assert_within_stated_error(player, 1, h.count);
    h.motions[1].spin = h.motions[0].spin;
    assert_within_stated_error(player, 0, h.count);
    mk_player_destroy(player);
}

// With noise no two corners are ever in one place, so only their motion can group the triangles.
static void random_heaps(void **state)
{
    (void)state;
    for (uint64_t seed = 100; seed < 220; seed++) {
        begin_heap(seed);
        float distance = (float[]){0, 100, 5000}[seed % 3];
        h.shift = mk_v3(distance, -distance, 0.5f * distance);
        h.noise = seed % 2 ? 2e-6f : 0;
        uint32_t count = 1 + random_below(&h.seed, 40);
        for (uint32_t i = 0; i < count; i++) {
            motion *m = add_motion();
            m->leaves = (float)random_below(&h.seed, FRAMES - 2);
            m->to = random_below(&h.seed, 4) == 0 ? 0 : 1;
            m->from = m->to == 1 && random_below(&h.seed, 4) == 0 ? 0 : 1;
            for (uint32_t shells = 1 + random_below(&h.seed, 3); shells > 0; shells--)
                add_tetrahedron(random_vec3(&h.seed, 1));
        }
        assert_pieces(count, 5e-5 + 5 * FLT_EPSILON * mk_length(h.shift));
    }
}

static void frames_are_found_in_whatever_order_they_were_given(void **state)
{
    (void)state;
    mk_error error;
    mk_scene *scene = make_scene();
    mk_vertex_frames_def frames[4];
    mk_vec3 points[4][3] = {0};
    for (uint32_t i = 0; i < 5; i++)
        add_mesh_on(scene, add_node_at(scene, MK_NONE, moved_by(0, 0, 0)), MK_NONE,
                    (mk_mesh_def){.vertex_count = 3, .positions = unit_triangle});
    for (uint32_t i = 0; i < 4; i++) {
        uint32_t instance = (uint32_t[]){4, 0, 3, 1}[i];
        points[i][0].z = (float)instance + 1;
        frames[i] = (mk_vertex_frames_def){sizeof *frames, instance, 1, 1, 3, .positions = points[i]};
    }
    mk_clip_def clip = {.size = sizeof clip, .vertex_frames = frames, .vertex_frames_count = 4};
    mk_player *player = NULL;
    assert_ok(mk_scene_add_clip(scene, &clip, NULL, &error), &error);
    assert_ok(mk_player_create(NULL, scene, &player, &error), &error);
    for (uint32_t instance = 0; instance < 5; instance++) {
        pose_clip(player, 0, instance, 0);
        assert_near(posed[0].z, instance == 2 ? 0 : instance + 1, 0);
    }
    mk_player_destroy(player);
    mk_scene_destroy(scene);
}

static mk_status find(const mk_context *context, const void *scene, mk_error *error)
{
    mk_scene *pieces = NULL;
    mk_status status = mk_scene_find_pieces(context, scene, &pieces, NULL, error);
    assert_true((status == MK_OK) == (pieces != NULL));
    mk_scene_destroy(pieces);
    return status;
}

static void each_allocation_may_fail_and_each_report_cancel(void **state)
{
    (void)state;
    mk_scene *scene = mixed_scene();
    meter counted;
    meter_init(&counted);
    assert_true(meter_sweep(&counted, MK_ERROR_MEMORY, find, scene) > 50);
    assert_true(meter_sweep(&counted, MK_CANCELLED, find, scene) > 0);
    mk_error error;
    assert_int_equal(find(NULL, NULL, &error), MK_ERROR_ARGUMENT);
    mk_scene_destroy(scene);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pieces_turn_between_samples_with_their_normals),
        cmocka_unit_test(a_thousand_pieces_of_soup),
        cmocka_unit_test(shells_that_do_not_touch_are_one_piece),
        cmocka_unit_test(pieces_that_part_only_at_the_end_are_two),
        cmocka_unit_test(a_door_parts_from_its_hinge),
        cmocka_unit_test(a_soft_surface_of_soup_has_no_pieces),
        cmocka_unit_test(a_speck_that_is_mostly_noise_goes_with_its_piece),
        cmocka_unit_test(degenerate_pieces),
        cmocka_unit_test(pieces_scale_from_and_to_nothing),
        cmocka_unit_test(soft_parts_stay_and_both_keep_colors_and_visibility),
        cmocka_unit_test(what_parts_in_any_clip_is_two_pieces),
        cmocka_unit_test(random_heaps),
        cmocka_unit_test(frames_are_found_in_whatever_order_they_were_given),
        cmocka_unit_test(each_allocation_may_fail_and_each_report_cancel),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
