// The promise of an error budget, on generated rigs at random times, through the public decoder.
// MESHKILN_SEEDS in the environment runs more rigs.
#include "support/testing.h"

#include "eval/pose.h"
#include "ops/snapshot.h"

#include <meshkiln/decode.h>

#include <stdlib.h>
#include <string.h>

enum {
    VERTICES = 30,
    MOST_JOINTS = 7,
    INFLUENCES = 6,
    KEYS = 5,
    TIMES = 300,
};

typedef struct rig {
    uint64_t seed;
    mk_scene *scene;
    uint32_t joints;
    float times[KEYS]; // of every curve
    bool jumps;
} rig;

static void add_joints(rig *r)
{
    mk_error error;
    uint32_t joints[MOST_JOINTS];
    for (uint32_t i = 0; i < r->joints; i++) {
        mk_transform rest = {random_vec3(&r->seed, 0.4f), random_rotation(&r->seed), {1, 1, 1}, {0, 0, 0}};
        rest.scale.x = random_below(&r->seed, 6) ? 1 : -1.5f;
        mk_node_def def = {sizeof def, i + 1 == r->joints ? "Hand" : "Joint",
                           i ? random_below(&r->seed, i) : MK_NONE, &rest};
        assert_ok(mk_scene_add_node(r->scene, &def, &joints[i], &error), &error);
    }
    mk_skin_def skin = {.size = sizeof skin, .joints = joints, .joint_count = r->joints};
    assert_ok(mk_scene_add_skin(r->scene, &skin, NULL, &error), &error);
}

// Each vertex has its own number as its UV, which finds it again in the bake.
static void add_mesh(rig *r)
{
    mk_vec3 positions[VERTICES], offsets[VERTICES] = {0};
    float numbers[VERTICES][2] = {0};
    mk_influence influences[VERTICES][INFLUENCES] = {0};
    for (uint32_t v = 0; v < VERTICES; v++) {
        positions[v] = random_vec3(&r->seed, 0.6f);
        numbers[v][0] = (float)v;
        if (random_below(&r->seed, 3) == 0)
            offsets[v] = random_vec3(&r->seed, 0.1f);
        for (uint32_t i = 0, count = 1 + random_below(&r->seed, INFLUENCES); i < count; i++)
            influences[v][i] =
                (mk_influence){random_below(&r->seed, r->joints), random_between(&r->seed, 0.01f, 1)};
    }
    mk_morph_def morph = {.size = sizeof morph, .count = VERTICES, .position_offsets = offsets};
    mk_attribute uvs = {.kind = MK_ATTRIBUTE_UV, .values = numbers[0]};
    mk_mesh_def def = {.size = sizeof def,
                       .vertex_count = VERTICES,
                       .positions = positions,
                       .attributes = &uvs,
                       .attribute_count = 1,
                       .influences = influences[0],
                       .influences_per_vertex = INFLUENCES,
                       .morphs = &morph,
                       .morph_count = 1};
    mk_mesh *mesh;
    mk_error error;
    const uint32_t skin = 0;
    mk_instance_def instance = {.size = sizeof instance, .skin = &skin};
    assert_ok(mk_mesh_create(NULL, &def, &mesh, &error), &error);
    assert_ok(mk_scene_add_mesh(r->scene, mesh, NULL, &error), &error);
    assert_ok(mk_scene_add_instance(r->scene, &instance, NULL, &error), &error);
    mk_mesh_release(mesh);
}

static void fill_keys(rig *r, const mk_curve_def *curve, float *values)
{
    mk_transform rest = mk_scene_node_transform(r->scene, curve->target);
    for (size_t key = 0; key < KEYS; key++) {
        mk_vec3 change = random_vec3(&r->seed, 0.3f);
        mk_quat turned =
            mk_quat_mul(rest.rotation, mk_quat_from_axis_angle(mk_normalise(change), 3 * change.x));
        mk_vec3 moved = mk_add(curve->property == MK_SCALE ? rest.scale : rest.translation, change);
        if (curve->property == MK_MORPH_WEIGHT)
            values[key] = 3 * change.x;
        else if (curve->property == MK_ROTATION)
            memcpy(values + 4 * key, &turned, sizeof turned);
        else
            memcpy(values + 3 * key, &moved, sizeof moved);
    }
}

static void add_clip(rig *r)
{
    mk_curve_def curves[3 * MOST_JOINTS + 1];
    float values[3 * MOST_JOINTS + 1][4 * KEYS];
    uint32_t count = 0;
    for (uint32_t i = 0; i <= 3 * r->joints; i++) {
        mk_property property = i == 3 * r->joints ? MK_MORPH_WEIGHT : (mk_property)(i % 3);
        if (property != MK_ROTATION && random_below(&r->seed, 3))
            continue;
        curves[count] = (mk_curve_def){.size = sizeof(mk_curve_def),
                                       .target = property == MK_MORPH_WEIGHT ? 0 : i / 3,
                                       .property = property,
                                       .interpolation = r->jumps && count == 0      ? MK_STEP
                                                        : random_below(&r->seed, 2) ? MK_LINEAR
                                                                                    : MK_HERMITE,
                                       .key_count = KEYS,
                                       .times = r->times,
                                       .values = values[count]};
        fill_keys(r, &curves[count], values[count]);
        count++;
    }
    mk_error error;
    mk_clip_def def = {.size = sizeof def, .name = "Move", .curves = curves, .curve_count = count};
    assert_ok(mk_scene_add_clip(r->scene, &def, NULL, &error), &error);
}

static rig make_rig(uint64_t seed)
{
    rig r = {.seed = seed};
    mk_error error;
    r.joints = 1 + random_below(&r.seed, MOST_JOINTS);
    r.jumps = random_below(&r.seed, 5) == 0;
    for (size_t key = 1; key < KEYS; key++)
        r.times[key] = r.times[key - 1] + random_between(&r.seed, 0.08f, 0.4f);
    assert_ok(mk_scene_create(NULL, &r.scene, &error), &error);
    add_joints(&r);
    add_mesh(&r);
    add_clip(&r);
    add_clip(&r);
    return r;
}

static bool open_baked_file(void *user, const char *path, mk_bytes *contents)
{
    const mk_files *files = user;
    for (uint32_t i = 0; i < mk_files_count(files); i++) {
        *contents = mk_files_contents(files, i);
        if (strcmp(mk_files_name(files, i), path) == 0)
            return true;
    }
    return false;
}

static mk_decoder *bake_and_open(const rig *r, const mk_bake_options *options)
{
    mk_error error;
    mk_files *files;
    mk_decoder *decoder;
    mk_context context = {.size = sizeof context, .threads = 1, .open_file = open_baked_file};
    assert_ok(mk_bake_memory(&context, r->scene, options, &files, NULL, &error), &error);
    context.user = files;
    assert_ok(mk_decoder_open(&context, mk_files_name(files, 0), NULL, &decoder, &error), &error);
    mk_files_destroy(files);
    return decoder;
}

static double error_at(const rig *r, const mk_decoder *decoder, uint32_t clip, double time)
{
    mk_job job;
    assert_true(mk_job_begin(&job, NULL));
    mk_scene *truth = mk_snapshot(&job, r->scene, r->scene->clips.items[clip], time);
    assert_non_null(truth);
    const mk_mesh *baked = mk_scene_mesh(mk_decoder_scene(decoder), 0);
    assert_int_equal(mk_mesh_vertex_count(baked), VERTICES);
    mk_vec3 decoded[VERTICES];
    assert_true(mk_decoder_sample(decoder, 0, clip, time, (mk_vertex_buffers){.positions = decoded}));
    mk_mat4 travel = mk_decoder_root_motion(decoder, clip, time);
    double worst = 0;
    for (size_t v = 0; v < VERTICES; v++) {
        long number = lroundf(mk_mesh_attribute(baked, MK_ATTRIBUTE_UV, 0)->values[2 * v]);
        double error =
            mk_distance(mk_mat4_point(&travel, decoded[v]), mk_instance_mesh(truth, 0)->positions[number]);
        worst = error <= worst ? worst : isnan(error) ? INFINITY : error;
    }
    mk_scene_destroy(truth);
    return worst;
}

static bool is_near_jump(const rig *r, double time)
{
    for (size_t key = 0; r->jumps && key < KEYS; key++)
        if (fabs(time - r->times[key]) < 0.001)
            return true;
    return false;
}

static void no_time_exceeds_the_budget(void **state)
{
    (void)state;
    const char *more = getenv("MESHKILN_SEEDS");
    const mk_target targets[] = {MK_TARGET_GENERIC, MK_TARGET_UNREAL, MK_TARGET_UNITY};
    double closest = 0;
    for (uint64_t seed = 1; seed <= (more ? strtoul(more, NULL, 10) : 18); seed++) {
        rig r = make_rig(seed);
        mk_bake_options options = {.size = sizeof options,
                                   .mode = (mk_bake_mode)(seed % 3),
                                   .target = targets[seed / 3 % 3],
                                   .max_size = 8192,
                                   .max_error = random_between(&r.seed, 0.002f, 0.03f),
                                   .root_motion = seed % 4 == 0,
                                   .root_turning = seed % 4 == 2,
                                   .no_preview = true};
        mk_decoder *decoder = bake_and_open(&r, &options);
        for (uint32_t i = 0; i < TIMES; i++) {
            const mk_baked_clip *clip = mk_decoder_clip(decoder, i % 2);
            double time = random_between(&r.seed, 0, (float)clip->duration);
            if (i % 10 < 2)
                time = r.times[random_below(&r.seed, KEYS)] +
                       (r.jumps ? random_between(&r.seed, -0.002f, 0.002f) : 0);
            double error = is_near_jump(&r, time) ? 0 : error_at(&r, decoder, i % 2, time);
            if (!(error <= clip->max_error && clip->max_error <= options.max_error * (1 + 1e-6)))
                fail_msg("seed %d at %g s: error %g, stated %g, budget %g", (int)seed, time, error,
                         clip->max_error, options.max_error);
            closest = fmax(closest, error / options.max_error);
        }
        mk_decoder_destroy(decoder);
        mk_scene_destroy(r.scene);
    }
    // A bake far better than was asked for would be needlessly large.
    assert_true(closest > 0.8);
}

static void the_decoder_gives_sockets_and_refuses_bad_indices(void **state)
{
    (void)state;
    rig r = make_rig(3);
    const char *hand = "Hand";
    mk_bake_options options = {.size = sizeof options,
                               .target = MK_TARGET_UNREAL,
                               .sockets = &hand,
                               .socket_count = 1,
                               .no_preview = true};
    mk_decoder *decoder = bake_and_open(&r, &options);
    mk_job job;
    mk_pose pose;
    assert_true(mk_job_begin(&job, NULL));
    mk_pool pool = mk_pool_make(&job);
    assert_true(mk_pose_init(&job, &pool, &pose, r.scene));
    mk_pose_sample(&pose, r.scene->clips.items[1], 99);
    mk_mat4 socket = mk_decoder_socket(decoder, 0, 1, 99);
    assert_vec3_near(mk_mat4_point(&socket, mk_v3(0, 0, 0)), pose.worlds[r.joints - 1].translation, 1e-5);
    assert_string_equal(mk_decoder_socket_name(decoder, 0), "Hand");
    assert_null(mk_decoder_socket_name(decoder, 1));
    assert_null(mk_decoder_variant_name(decoder, 0));
    assert_null(mk_decoder_clip(decoder, 2));
    assert_false(mk_decoder_sample(decoder, 1, 0, 0, (mk_vertex_buffers){0}));
    assert_false(mk_decoder_sample(decoder, 0, 2, 0, (mk_vertex_buffers){0}));
    mk_pool_free(&pool);
    mk_decoder_destroy(decoder);
    mk_scene_destroy(r.scene);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_time_exceeds_the_budget),
        cmocka_unit_test(the_decoder_gives_sockets_and_refuses_bad_indices),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
