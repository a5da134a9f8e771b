// Normals, tangents and winding, which true poses from other programs do not cover.
#include "math/affine.h"
#include "support/scenes.h"
#include "support/testing.h"

static const mk_vec3 slanted[3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};

static mk_vec3 face_normal(const mk_vec3 *positions, const uint32_t *triangle)
{
    return mk_normalise(mk_cross(mk_sub(positions[triangle[1]], positions[triangle[0]]),
                                 mk_sub(positions[triangle[2]], positions[triangle[0]])));
}

// The normal stays square to the face and on its front, and the tangent and bitangent along its edges.
static void expect_true_frame(const mk_scene *scene, uint32_t clip, float tangent_sign)
{
    mk_scene *frozen;
    assert_int_equal(mk_scene_freeze(NULL, scene, clip, 1, &frozen, NULL), MK_OK);
    const mk_mesh *mesh = mk_scene_mesh(frozen, 0);
    const mk_vec3 *positions = mk_mesh_positions(mesh);
    for (int v = 0; v < 3; v++) {
        assert_vec3_near(mk_mesh_normals(mesh)[v], face_normal(positions, mk_mesh_indices(mesh, NULL)), 1e-5);
        assert_vec3_near(mk_xyz(mk_mesh_tangents(mesh)[v]), mk_normalise(mk_sub(positions[1], positions[0])),
                         1e-5);
        assert_near(mk_mesh_tangents(mesh)[v].w, tangent_sign, 0);
    }
    mk_scene_destroy(frozen);
}

static uint32_t add_slanted_triangle(mk_scene *scene, uint32_t skin)
{
    const mk_vec3 normals[3] = {{1, 1, 1}, {1, 1, 1}, {1, 1, 1}};
    const mk_vec4 tangents[3] = {{-1, 1, 0, 1}, {-1, 1, 0, 1}, {-1, 1, 0, 1}};
    const mk_influence halves[6] = {{0, 1}, {1, 1}, {0, 1}, {1, 1}, {0, 1}, {1, 1}};
    const mk_attribute uvs = {MK_ATTRIBUTE_UV, 2, NULL, (const float[]){0, 0, 1, 0, 0, 1}};
    return add_mesh_on(scene, 0, skin,
                       (mk_mesh_def){.vertex_count = 3,
                                     .positions = slanted,
                                     .normals = normals,
                                     .tangents = tangents,
                                     .attributes = &uvs,
                                     .attribute_count = 1,
                                     .influences = halves,
                                     .influences_per_vertex = 2});
}

static void frames_survive_non_uniform_scale_and_mirrors(void **state)
{
    (void)state;
    for (int trial = 0; trial < 4; trial++) {
        float sign = trial % 2 ? -1.0f : 1.0f;
        mk_scene *scene = make_scene();
        uint32_t joints[2] = {add_node_at(scene, MK_NONE, mk_transform_identity()),
                              add_node_at(scene, 0, moved_by(0, 1, 0))};
        add_slanted_triangle(scene, trial < 2 ? MK_NONE : add_joints(scene, joints, 2));
        mk_transform squashed = scaled_by(sign * 3, 0.5f, 1);
        mk_transform turned = {.rotation = mk_quat_from_axis_angle(mk_v3(1, 2, 3), 0.8f), .scale = {1, 2, 1}};
        mk_scene_set_transform(scene, 0, &squashed, NULL);
        mk_scene_set_transform(scene, 1, &turned, NULL);
        expect_true_frame(scene, MK_NONE, sign);
        mk_scene_destroy(scene);
    }
}

static void frames_follow_computed_positions(void **state)
{
    (void)state;
    mk_scene *scene = make_scene();
    add_node_at(scene, MK_NONE, scaled_by(-1, 2, 1));
    const mk_vec3 positions[6] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {0, 0, 0}, {0, 0, -2}, {1, 3, 0}};
    mk_vertex_frames_def frames = {
        sizeof frames, add_slanted_triangle(scene, MK_NONE), 2, 0.5, 3, positions, NULL, NULL, NULL, NULL};
    mk_clip_def clip = {.size = sizeof clip, .vertex_frames = &frames, .vertex_frames_count = 1};
    assert_int_equal(mk_scene_add_clip(scene, &clip, NULL, NULL), MK_OK);
    assert_near(mk_scene_clip_duration(scene, 0), 2, 0);
    expect_true_frame(scene, 0, -1);
    mk_scene_destroy(scene);
}

static void derived_normals_follow_a_morph(void **state)
{
    (void)state;
    mk_morph_def morph = {.size = sizeof morph,
                          .weight = 1,
                          .count = 1,
                          .vertices = (uint32_t[]){2},
                          .position_offsets = &(mk_vec3){0, 0, 1}};
    mk_scene *scene = make_scene();
    add_mesh_on(
        scene, add_node_at(scene, MK_NONE, mk_transform_identity()), MK_NONE,
        (mk_mesh_def){.vertex_count = 3, .positions = unit_triangle, .morphs = &morph, .morph_count = 1});
    mk_mesh *flat;
    mk_scene *frozen;
    assert_int_equal(mk_mesh_compute_normals(NULL, mk_scene_mesh(scene, 0), 0, &flat, NULL), MK_OK);
    assert_int_equal(mk_scene_set_mesh(scene, 0, flat, NULL), MK_OK);
    assert_int_equal(mk_scene_freeze(NULL, scene, MK_NONE, 0, &frozen, NULL), MK_OK);
    assert_vec3_near(mk_mesh_normals(mk_scene_mesh(frozen, 0))[0], mk_normalise(mk_v3(0, -1, 1)), 1e-6);
    mk_mesh_release(flat);
    mk_scene_destroy(frozen);
    mk_scene_destroy(scene);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(frames_survive_non_uniform_scale_and_mirrors),
        cmocka_unit_test(frames_follow_computed_positions),
        cmocka_unit_test(derived_normals_follow_a_morph),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
