#include "support/awkward.h"

#include "support/testing.h"

enum {
    NODES = 7,
    JOINTS = 6,
    KEYS = 4,
    MORPHS = 2,
    INSTANCES = 3,
};

typedef struct maker {
    mk_job *job;
    uint64_t seed;
    unsigned features;
    mk_scene *scene;
} maker;

static bool chance(maker *make, unsigned feature)
{
    return (make->features & feature) && random_below(&make->seed, 2);
}

static float *random_floats(maker *make, mk_pool *pool, size_t count, float low, float high)
{
    float *values = MK_NEW(make->job, pool, float, count);
    assert_non_null(values);
    for (size_t i = 0; i < count; i++)
        values[i] = random_between(&make->seed, low, high);
    return values;
}

static mk_transform random_transform(maker *make)
{
    mk_transform made = mk_transform_identity();
    made.translation = random_vec3(&make->seed, 1);
    made.rotation = random_rotation(&make->seed);
    made.scale = mk_scale(made.scale, random_between(&make->seed, 0.8f, 1.2f));
    if (chance(make, AWKWARD_INHERITANCE | AWKWARD_SHEAR))
        made.scale = mk_add(made.scale, random_vec3(&make->seed, 0.3f));
    if (chance(make, AWKWARD_SHEAR))
        made.shear = random_vec3(&make->seed, 0.4f);
    return made;
}

static mk_affine random_affine(maker *make)
{
    mk_transform transform = random_transform(make);
    return mk_affine_from_transform(&transform);
}

static void add_nodes(maker *make)
{
    for (uint32_t i = 0; i < NODES; i++) {
        bool root = i == 0 || (i == 4 && (make->features & AWKWARD_SKINS));
        uint32_t parent = root ? MK_NONE : i - 1 - random_below(&make->seed, MK_MIN(i, 2u));
        assert_int_equal(
            mk_scene_push_node(make->job, make->scene, "a \"node\"", parent, random_transform(make)), i);
        if (make->features & AWKWARD_INHERITANCE)
            make->scene->nodes.items[i].inheritance = random_below(&make->seed, 3);
    }
}

static void add_morphs(maker *make, mk_mesh *mesh)
{
    static const uint32_t moved[] = {0, 2, 3, 5, 8};
    static const float stops[] = {-0.5f, 0.4f, 1};
    mk_pool *pool = &mesh->shared.pool;
    mk_shape *shapes = MK_NEW(make->job, pool, mk_shape, MK_COUNT(stops));
    mesh->morphs = MK_NEW(make->job, pool, mk_morph, MORPHS);
    assert_true(shapes && mesh->morphs);
    for (uint32_t i = 0; i < MK_COUNT(stops); i++)
        shapes[i] = (mk_shape){stops[i], 5 - i, moved, (mk_vec3 *)random_floats(make, pool, 15, -0.3f, 0.3f),
                               NULL,     NULL};
    bool several = make->features & AWKWARD_IN_BETWEENS;
    mesh->morphs[0] = (mk_morph){"first", 0.25f, several ? shapes : shapes + 2, several ? 3 : 1};
    mesh->morphs[1] = (mk_morph){"second", 0, shapes + 2, 1};
    mesh->morph_count = MORPHS;
}

static void add_weights(maker *make, mk_mesh *mesh)
{
    mk_pool *pool = &mesh->shared.pool;
    uint32_t *starts = mesh->influence_starts = MK_NEW(make->job, pool, uint32_t, AWKWARD_VERTICES + 1);
    mesh->influences = MK_NEW(make->job, pool, mk_influence, (size_t)AWKWARD_VERTICES * JOINTS);
    assert_true(starts && mesh->influences);
    for (uint32_t vertex = 0; vertex < AWKWARD_VERTICES; vertex++) {
        uint32_t count = make->features & AWKWARD_SKINS ? vertex % (JOINTS + 1) : 1 + vertex % JOINTS;
        for (uint32_t i = 0; i < count; i++)
            mesh->influences[starts[vertex] + i] =
                (mk_influence){(vertex + i) % JOINTS, random_between(&make->seed, 0.1f, 1)};
        starts[vertex + 1] = starts[vertex] + count;
    }
    if (make->features & AWKWARD_DUAL_QUATERNIONS)
        mesh->dual_quaternion_shares = random_floats(make, pool, AWKWARD_VERTICES, 0, 1);
}

static void add_mesh(maker *make)
{
    static const uint32_t indices[] = {0, 1, 2, 3, 4, 5, 6, 7, 8};
    static const mk_submesh submeshes[] = {{MK_TRIANGLES, 0, 6}, {MK_TRIANGLES, 6, 0}, {MK_TRIANGLES, 6, 3}};
    mk_mesh *mesh = mk_mesh_begin(make->job, "mesh");
    assert_non_null(mesh);
    mk_pool *pool = &mesh->shared.pool;
    mesh->vertex_count = mesh->index_count = AWKWARD_VERTICES;
    mesh->positions = (mk_vec3 *)random_floats(make, pool, (size_t)AWKWARD_VERTICES * 3, -1, 1);
    mesh->normals = (mk_vec3 *)random_floats(make, pool, (size_t)AWKWARD_VERTICES * 3, -1, 1);
    mesh->indices = MK_COPY(make->job, pool, uint32_t, indices, AWKWARD_VERTICES);
    mesh->submesh_count = MK_COUNT(submeshes);
    mesh->submeshes = MK_COPY(make->job, pool, mk_submesh, submeshes, mesh->submesh_count);
    add_morphs(make, mesh);
    add_weights(make, mesh);
    assert_int_equal(mk_scene_push_mesh(make->job, make->scene, mk_mesh_finished(make->job, mesh)), 0);
}

static void add_instances(maker *make)
{
    mk_scene *scene = make->scene;
    uint32_t joints[JOINTS] = {1, 2, 3, 4, 6, make->features & AWKWARD_SKINS ? 2 : 5};
    mk_affine binds[JOINTS];
    for (int i = 0; i < JOINTS; i++)
        binds[i] = random_affine(make);
    assert_int_equal(mk_scene_push_skin(make->job, scene, &(mk_skin){"skin", JOINTS, joints, binds}), 0);
    for (uint32_t i = 0; i < INSTANCES; i++)
        assert_int_equal(mk_scene_push_instance(make->job, scene, NODES - 1, 0), i);
    mk_instance *instances = scene->instances.items;
    instances[0].skin = 0;
    instances[0].offset = random_affine(make);
    instances[1].offset = random_affine(make);
    instances[2].morph_weights = random_floats(make, &scene->pool, MORPHS, -1, 1.5f);
}

static mk_curve random_curve(maker *make, mk_clip *clip, uint32_t width, float low, float high)
{
    mk_pool *pool = &clip->shared.pool;
    bool wild = chance(make, AWKWARD_CURVES);
    float *times = random_floats(make, pool, KEYS, 0.15f, 0.4f),
          slope = (high - low) / (width == 4 ? 4.0f : 1.0f);
    times[0] -= wild ? 0.3f : 0;
    for (int key = 1; key < KEYS; key++)
        times[key] += times[key - 1];
    float *values = random_floats(make, pool, (size_t)KEYS * width, low, high);
    for (size_t key = 0; width == 4 && key < KEYS; key++) {
        mk_vec3 lean = random_vec3(&make->seed, 0.4f);
        mk_quat unit = mk_quat_normalise((mk_quat){lean.x, lean.y, lean.z, 1});
        memcpy(values + key * 4, &unit, sizeof unit);
    }
    mk_curve curve = {width,
                      KEYS,
                      times,
                      values,
                      random_below(&make->seed, 3),
                      .in_slopes = random_floats(make, pool, (size_t)KEYS * width, -slope, slope),
                      .out_slopes = random_floats(make, pool, (size_t)KEYS * width, -slope, slope)};
    if (!wild)
        return curve;
    uint8_t segments[KEYS];
    for (int key = 0; key < KEYS; key++)
        segments[key] = (uint8_t)random_below(&make->seed, 4);
    curve.segments = MK_COPY(make->job, pool, uint8_t, segments, KEYS);
    curve.in_weights = random_floats(make, pool, KEYS, 0.1f, 0.6f);
    curve.out_weights = random_floats(make, pool, KEYS, 0.1f, 0.6f);
    // Running on in a straight line could take a scale through zero or a quaternion to nothing.
    curve.after.mode = low == -high && width < 4 ? random_below(&make->seed, 5) : MK_EXTRAPOLATE_MIRROR;
    curve.before.mode = MK_EXTRAPOLATE_REPEAT;
    return curve;
}

// In half of the cases, it adds nothing.
static void add_track(maker *make, mk_clip *clip, mk_track track, float low, float high)
{
    if (random_below(&make->seed, 2))
        return;
    uint32_t width = mk_channel_width(track.channel);
    if (width == 3 && chance(make, AWKWARD_CURVES)) {
        track.component = MK_X + random_below(&make->seed, 3);
        width = 1;
    }
    track.layer = random_below(&make->seed, MK_MAX(clip->layers.count, 1u));
    track.curve = random_curve(make, clip, width, low, high);
    assert_true(MK_PUSH(make->job, &clip->shared.pool, &clip->tracks, track));
}

static void add_gimbal(maker *make, mk_clip *clip, uint32_t node)
{
    mk_gimbal gimbal = {.node = node, .order = random_below(&make->seed, 6)};
    for (int part = 0; part < MK_GIMBAL_PARTS; part++)
        gimbal.parts[part] = random_vec3(&make->seed, 0.5f);
    gimbal.parts[MK_GIMBAL_SCALE] = mk_v3(1, 1, 1);
    gimbal.parts[MK_GIMBAL_PRE_ROTATION] = random_vec3(&make->seed, 90);
    mk_track track = {
        .channel = MK_CHANNEL_GIMBAL, .target = clip->gimbals.count, .element = MK_GIMBAL_ROTATION};
    assert_true(MK_PUSH(make->job, &clip->shared.pool, &clip->gimbals, gimbal));
    add_track(make, clip, track, -150, 150);
    track.element = MK_GIMBAL_ROTATION_PIVOT;
    add_track(make, clip, track, -0.5f, 0.5f);
}

static void add_vertex_track(maker *make, mk_clip *clip, uint32_t instance)
{
    mk_vertex_frames *frames = mk_vertex_frames_create(make->job, AWKWARD_VERTICES, KEYS);
    assert_non_null(frames);
    for (int frame = 0; frame < KEYS; frame++)
        frames->times[frame] = 0.45 * frame;
    for (int i = 0; i < KEYS * AWKWARD_VERTICES; i++)
        frames->points[i] = random_vec3(&make->seed, 1);
    assert_true(
        mk_clip_add_vertex_track(make->job, clip, (mk_vertex_track){instance, frames, 0.2, false, MK_NONE}));
    mk_shared_release(&frames->shared);
}

static void animate(maker *make, mk_clip *clip)
{
    mk_layer layers[] = {{.weight = 1},
                         {MK_LAYER_BLEND, 1, random_curve(make, clip, 1, 0.2f, 0.9f), true, true}};
    if (chance(make, AWKWARD_GIMBALS))
        assert_true(MK_EXTEND(make->job, &clip->shared.pool, &clip->layers, layers, 2));
    for (uint32_t node = 0; node < NODES; node++) {
        if (chance(make, AWKWARD_GIMBALS)) {
            add_gimbal(make, clip, node);
            continue;
        }
        add_track(make, clip, (mk_track){.channel = MK_CHANNEL_TRANSLATION, .target = node}, -1, 1);
        add_track(make, clip, (mk_track){.channel = MK_CHANNEL_ROTATION, .target = node}, -1, 1);
        if (chance(make, AWKWARD_INHERITANCE | AWKWARD_SHEAR))
            add_track(make, clip, (mk_track){.channel = MK_CHANNEL_SCALE, .target = node}, 0.7f, 1.3f);
        if (chance(make, AWKWARD_SHEAR))
            add_track(make, clip, (mk_track){.channel = MK_CHANNEL_SHEAR, .target = node}, -0.4f, 0.4f);
    }
    for (uint32_t i = 0; i < INSTANCES; i++) {
        for (uint32_t morph = 0; morph < MORPHS; morph++)
            add_track(make, clip, (mk_track){.channel = MK_CHANNEL_MORPH, .target = i, .element = morph}, -1,
                      1);
        if (chance(make, AWKWARD_VERTEX_TRACKS))
            add_vertex_track(make, clip, i);
    }
}

mk_scene *awkward_scene(mk_job *job, uint64_t seed, unsigned features)
{
    static const char *const names[] = {"one", "two", "empty"};
    maker make = {job, seed, features, mk_scene_begin(job)};
    assert_non_null(make.scene);
    add_nodes(&make);
    add_mesh(&make);
    add_instances(&make);
    for (uint32_t i = 0; i < MK_COUNT(names); i++) {
        mk_clip *clip = mk_clip_begin(job, names[i]);
        assert_non_null(clip);
        clip->duration = 2 - 0.5 * i;
        if (i + 1 < MK_COUNT(names))
            animate(&make, clip);
        mk_scene_push_clip(job, make.scene, mk_clip_finished(job, clip));
    }
    return mk_scene_if(!mk_job_failed(job) && mk_scene_validate(job, make.scene, false), make.scene);
}
