// Lowering keeps every pose, and leaves nothing that the format cannot hold.
#include "eval/deform.h"
#include "ops/lower/lower.h"
#include "support/awkward.h"
#include "support/testing.h"

#include <meshkiln/io.h>

enum {
    SEEDS = 12
};

// Of the model's size. Each of some twenty curves along a chain may be off by 1e-4.
static const double tolerance = 5e-4;

typedef struct player {
    const mk_scene *scene;
    mk_pose pose;
    const mk_deformer *deformer;
    mk_deform_space *space;
    mk_vec3 points[3][AWKWARD_VERTICES];
} player;

static void player_init(mk_job *job, mk_pool *pool, player *play, const mk_scene *scene)
{
    assert_int_equal(scene->instances.count, MK_COUNT(play->points));
    play->scene = scene;
    play->deformer = mk_deformer_create(job, pool, scene);
    play->space = mk_deform_space_create(job, pool, play->deformer);
    assert_true(play->space && mk_pose_init(job, pool, &play->pose, scene));
}

static void play_at(player *play, uint32_t clip, double time)
{
    mk_pose_sample(&play->pose, mk_clip_at(play->scene, clip), time);
    for (uint32_t i = 0; i < MK_COUNT(play->points); i++)
        mk_deform(play->deformer, play->space, &play->pose, i, 0,
                  (mk_vertex_buffers){.positions = play->points[i]});
}

// A file lists instances in the order of their nodes, so any instance may stand for any other.
static void assert_same_pose(player *source, player *result, uint32_t clip, double time)
{
    play_at(source, clip, time);
    play_at(result, clip, time);
    mk_box box = mk_box_empty();
    for (size_t i = 0; i < MK_COUNT(source->points); i++)
        box = mk_box_union(box, mk_box_of_points(source->points[i], AWKWARD_VERTICES));
    for (size_t i = 0; i < MK_COUNT(source->points); i++) {
        float nearest = FLT_MAX;
        for (size_t k = 0; k < MK_COUNT(result->points); k++) {
            float worst = 0;
            for (size_t v = 0; v < AWKWARD_VERTICES; v++) {
                float distance = mk_distance(source->points[i][v], result->points[k][v]);
                worst = distance <= worst ? worst : isnan(distance) ? FLT_MAX : distance;
            }
            nearest = fminf(nearest, worst);
        }
        assert_near(nearest / mk_box_diagonal(box), 0, tolerance);
    }
}

static void assert_same_poses(mk_job *job, const mk_scene *scene, const mk_scene *other, bool on_frames)
{
    mk_pool pool = mk_pool_make(job);
    player source, result;
    player_init(job, &pool, &source, scene);
    player_init(job, &pool, &result, other);
    assert_same_pose(&source, &result, MK_NONE, 0);
    assert_int_equal(other->clips.count, scene->clips.count);
    for (uint32_t i = 0; i < scene->clips.count; i++) {
        const mk_clip *clip = scene->clips.items[i];
        assert_string_equal(other->clips.items[i]->name, clip->name);
        assert_near(other->clips.items[i]->duration, clip->duration, 1e-6);
        int steps = on_frames ? (int)(clip->duration * 30) : 47;
        for (int step = 0; step <= steps; step++)
            assert_same_pose(&source, &result, i, clip->duration * step / steps);
        // Just before, at and just after a key is where a blurred or misplaced jump shows.
        for (uint32_t k = 0; !on_frames && k < clip->tracks.count; k++)
            for (int side = -1; side <= 1; side++)
                assert_same_pose(&source, &result, i, clip->tracks.items[k].curve.times[2] + side * 2e-5);
    }
    mk_pool_free(&pool);
}

static void assert_plain_clip(const mk_clip *clip, mk_lowering format)
{
    assert_int_equal(clip->gimbals.count + clip->layers.count, 0);
    assert_true(format == MK_LOWER_FOR_XFILE || clip->vertex_tracks.count == 0);
    for (uint32_t i = 0; i < clip->tracks.count; i++) {
        const mk_track *track = &clip->tracks.items[i];
        const mk_curve *curve = &track->curve;
        assert_int_equal(curve->width, mk_channel_width(track->channel));
        assert_true(!curve->segments && !curve->in_weights && !curve->before.mode && !curve->after.mode);
        assert_true(curve->segment <= (format == MK_LOWER_FOR_XFILE ? MK_SEGMENT_STEP : MK_SEGMENT_CUBIC));
        assert_true(format == MK_LOWER_FOR_XFILE || track->channel != MK_CHANNEL_SHEAR);
        assert_true(curve->times[0] >= 0 && curve->times[curve->key_count - 1] <= clip->duration);
        for (uint32_t key = 1; key < curve->key_count; key++)
            assert_true(curve->times[key] > curve->times[key - 1]);
    }
}

static void assert_plain(const mk_scene *scene, mk_lowering format)
{
    for (uint32_t i = 0; i < scene->nodes.count; i++) {
        assert_int_equal(scene->nodes.items[i].inheritance, MK_INHERIT_MATRIX);
        assert_true(format == MK_LOWER_FOR_XFILE || mk_length(scene->nodes.items[i].rest.shear) == 0);
    }
    for (uint32_t i = 0; i < scene->clips.count; i++)
        assert_plain_clip(scene->clips.items[i], format);
}

static mk_scene *through_glb(const mk_scene *scene)
{
    mk_error error;
    mk_files *files;
    mk_scene *read;
    assert_ok(mk_save_memory(NULL, scene, "a.glb", NULL, &files, &error), &error);
    assert_ok(mk_load_memory(NULL, "a.glb", mk_files_contents(files, 0), NULL, &read, &error), &error);
    mk_files_destroy(files);
    return read;
}

static void check_features(unsigned features)
{
    // Corrective morphs are exact on their frames only.
    bool on_frames = features & AWKWARD_DUAL_QUATERNIONS;
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        mk_job job;
        mk_job_begin(&job, NULL);
        mk_scene *scene = awkward_scene(&job, seed, features);
        assert_ok(job.error.status, &job.error);
        for (int format = MK_LOWER_FOR_GLTF; format <= MK_LOWER_FOR_XFILE; format++) {
            mk_scene *lowered = mk_lower(&job, scene, format);
            assert_ok(job.error.status, &job.error);
            assert_true(mk_scene_validate(&job, lowered, false));
            assert_plain(lowered, format);
            assert_same_poses(&job, scene, lowered, on_frames);
            mk_scene_destroy(lowered);
        }
        mk_scene *read = through_glb(scene);
        assert_same_poses(&job, scene, read, on_frames);
        mk_scene_destroy(read);
        mk_scene_destroy(scene);
    }
}

static void keeps_poses(void **state)
{
    check_features(*(const unsigned *)*state);
}

static void leaves_plain_keys_alone(void **state)
{
    (void)state;
    mk_job job;
    mk_job_begin(&job, NULL);
    mk_scene *scene = awkward_scene(&job, 1, 0), *lowered = mk_lower(&job, scene, MK_LOWER_FOR_FBX);
    assert_non_null(lowered);
    assert_int_equal(lowered->nodes.count, scene->nodes.count);
    const mk_clip *before = scene->clips.items[0], *after = lowered->clips.items[0];
    assert_int_equal(after->tracks.count, before->tracks.count);
    for (uint32_t i = 0; i < before->tracks.count; i++)
        assert_ptr_equal(after->tracks.items[i].curve.values, before->tracks.items[i].curve.values);
    mk_scene_destroy(lowered);
    mk_scene_destroy(scene);
}

static void a_compensated_scale_may_be_zero(void **state)
{
    (void)state;
    mk_job job;
    mk_job_begin(&job, NULL);
    mk_scene *scene = awkward_scene(&job, 1, 0);
    for (uint32_t i = 0; i < scene->nodes.count; i++)
        scene->nodes.items[i].inheritance = MK_INHERIT_NO_SCALE;
    scene->nodes.items[0].rest.scale = mk_v3(0, 0, 0);
    mk_scene *read = through_glb(scene);
    assert_same_poses(&job, scene, read, false);
    mk_scene_destroy(read);
    mk_scene_destroy(scene);
}

static void says_when_deformers_become_morphs(void **state)
{
    (void)state;
    listener heard;
    listener_init(&heard);
    mk_job job;
    mk_job_begin(&job, &heard.context);
    mk_scene *scene = awkward_scene(&job, 1, AWKWARD_DUAL_QUATERNIONS);
    mk_scene_destroy(mk_lower(&job, scene, MK_LOWER_FOR_GLTF));
    assert_contains(heard.warnings, "morph targets instead");

    mk_clip *slow = mk_clip_begin(&job, "slow");
    assert_non_null(slow);
    slow->duration = 600;
    mk_scene_push_clip(&job, scene, mk_clip_finished(&job, slow));
    mk_scene_destroy(mk_lower(&job, scene, MK_LOWER_FOR_GLTF));
    assert_contains(heard.warnings, "skinned linearly");
    mk_scene_destroy(scene);
    mk_job_end(&job, NULL);
}

#define KEEPS_POSES(features)                                                                                \
    {                                                                                                        \
        "keeps poses: " #features, keeps_poses, NULL, NULL, &(unsigned)                                      \
        {                                                                                                    \
            features                                                                                         \
        }                                                                                                    \
    }

int main(void)
{
    const struct CMUnitTest tests[] = {
        KEEPS_POSES(0),
        KEEPS_POSES(AWKWARD_CURVES),
        KEEPS_POSES(AWKWARD_GIMBALS),
        KEEPS_POSES(AWKWARD_INHERITANCE),
        KEEPS_POSES(AWKWARD_SHEAR),
        KEEPS_POSES(AWKWARD_SKINS),
        KEEPS_POSES(AWKWARD_IN_BETWEENS),
        KEEPS_POSES(AWKWARD_VERTEX_TRACKS),
        KEEPS_POSES(AWKWARD_DUAL_QUATERNIONS),
        KEEPS_POSES(AWKWARD_CURVES | AWKWARD_GIMBALS | AWKWARD_INHERITANCE | AWKWARD_SKINS |
                    AWKWARD_IN_BETWEENS),
        KEEPS_POSES(AWKWARD_INHERITANCE | AWKWARD_SHEAR | AWKWARD_SKINS | AWKWARD_VERTEX_TRACKS),
        cmocka_unit_test(leaves_plain_keys_alone),
        cmocka_unit_test(a_compensated_scale_may_be_zero),
        cmocka_unit_test(says_when_deformers_become_morphs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
