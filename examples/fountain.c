// An effect from code: sparks that are born and die, over a plate that glows and then goes. Its pose after
// one second is saved as the GLB that the first argument names. mk_bake takes the same scene, as in ripple.c.
#include <meshkiln/meshkiln.h>

#include <math.h>
#include <stdio.h>

enum {
    FRAMES = 61,
    BIRTHS = 8, // in each of the first frames
    LIFE = 24,  // in frames
    CORNERS = 4
};

static mk_status make_sparks(uint32_t frame, mk_mesh **mesh, mk_error *error)
{
    mk_vec3 positions[BIRTHS * LIFE];
    mk_vec4 colors[BIRTHS * LIFE];
    uint64_t ids[BIRTHS * LIFE];
    float widths[BIRTHS * LIFE];
    mk_particles_def def = {
        .size = sizeof def, .positions = positions, .ids = ids, .widths = widths, .colors = colors};
    for (uint32_t id = 0; id < BIRTHS * (FRAMES - LIFE - 1); id++) {
        uint32_t birth = id / BIRTHS;
        if (frame < birth || frame >= birth + LIFE)
            continue;
        float age = (float)(frame - birth) / LIFE, heading = 2.4f * (float)id;
        positions[def.count] = (mk_vec3){age * cosf(heading), 6 * age * (1 - age), age * sinf(heading)};
        colors[def.count] = (mk_vec4){1, 1 - age, 0.2f, 1};
        widths[def.count] = 0.08f - 0.06f * age;
        ids[def.count++] = id;
    }
    return mk_mesh_create_particles(NULL, &def, mesh, error);
}

static mk_status add_instance(mk_scene *scene, const char *name, const mk_mesh *mesh, uint32_t *index,
                              mk_error *error)
{
    mk_node_def node = {.size = sizeof node, .name = name, .parent = MK_NONE};
    mk_instance_def instance = {.size = sizeof instance};
    bool failed = mk_scene_add_node(scene, &node, &instance.node, error) ||
                  mk_scene_add_mesh(scene, mesh, &instance.mesh, error) ||
                  mk_scene_add_instance(scene, &instance, index, error);
    return failed ? error->status : MK_OK;
}

static bool cool(void *user, uint32_t frame, double time, mk_vec4 *colors)
{
    (void)user;
    (void)frame;
    for (int v = 0; v < CORNERS; v++)
        colors[v] = (mk_vec4){1 - (float)time / 2, 0.2f, 0.1f, 1};
    return true;
}

int main(int argc, char **argv)
{
    if (argc != 2) {
        fprintf(stderr, "usage: %s FILE.glb\n", argv[0]);
        return 2;
    }
    static const mk_vec3 corners[CORNERS] = {{-1, 0, -1}, {-1, 0, 1}, {1, 0, 1}, {1, 0, -1}};
    static const double gone = 1.9;
    mk_mesh *sparks[FRAMES] = {0}, *plate = NULL;
    mk_mesh_def square = {
        .size = sizeof square, .vertex_count = CORNERS, .positions = corners, .topology = MK_TRIANGLE_FAN};
    mk_mesh_frames_def spray = {
        .size = sizeof spray, .frame_count = FRAMES, .meshes = (const mk_mesh *const *)sparks};
    mk_vertex_frames_def glow = {
        .size = sizeof glow, .frame_count = FRAMES, .vertex_count = CORNERS, .compute_colors = cool};
    mk_visibility_def going = {.size = sizeof going, .switch_times = &gone, .switch_count = 1};
    mk_clip_def clip = {.size = sizeof clip,
                        .name = "Fountain",
                        .vertex_frames = &glow,
                        .vertex_frames_count = 1,
                        .mesh_frames = &spray,
                        .mesh_frames_count = 1,
                        .visibility = &going,
                        .visibility_count = 1};

    mk_error error;
    mk_scene *scene = NULL, *pose = NULL;
    // MK_OK is 0, so `||` stops at the first failure.
    bool failed = mk_scene_create(NULL, &scene, &error) || mk_mesh_create(NULL, &square, &plate, &error);
    for (uint32_t frame = 0; frame < FRAMES; frame++)
        failed = failed || make_sparks(frame, &sparks[frame], &error);
    failed = failed || add_instance(scene, "Sparks", sparks[LIFE], &spray.instance, &error) ||
             add_instance(scene, "Plate", plate, &glow.instance, &error);
    going.instance = glow.instance;
    failed = failed || mk_scene_add_clip(scene, &clip, NULL, &error) ||
             mk_scene_freeze(NULL, scene, 0, 1, &pose, &error) || mk_save(NULL, pose, argv[1], NULL, &error);
    if (failed)
        fprintf(stderr, "%s %s: %s\n", error.file, error.place, error.cause);
    mk_scene_destroy(pose);
    mk_scene_destroy(scene);
    mk_mesh_release(plate);
    for (uint32_t frame = 0; frame < FRAMES; frame++)
        mk_mesh_release(sparks[frame]);
    return failed;
}
