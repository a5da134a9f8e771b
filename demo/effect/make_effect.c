// make_effect FOLDER bakes the effect there, as geyser.bake.json and geyser.html. No format that meshkiln
// writes can hold it, so it goes from the scene straight to the bake.
#include "effect.h"

#include <meshkiln/bake.h>

#include <stdio.h>

enum {
    STONES = 15
};

static mk_status make_stones(mk_mesh **mesh, mk_error *error)
{
    shape stones[STONES];
    for (uint32_t i = 0; i < STONES; i++) {
        float angle = 2 * PI * (float)i / STONES, size = 0.09f + 0.05f * chance(i, 5);
        mk_vec3 middle = {0.78f * cosf(angle), 0.03f, 0.78f * sinf(angle)};
        mk_vec3 round = {-sinf(angle), 0.4f * chance(i, 6) - 0.2f, cosf(angle)};
        stones[i] = (shape){.from = along(middle, round, -0.19f),
                            .to = along(middle, round, 0.19f),
                            .radii = {size, size, size},
                            .taper = 0.8f,
                            .rings = 8,
                            .sides = 9};
    }
    paint paints[PAINTS];
    return build_piece(&(piece){"Stones", stones, STONES}, false, mesh, paints, error);
}

// A wave of heat runs round their inner sides.
static bool heat_stones(void *user, uint32_t frame, double time, mk_vec4 *colors)
{
    (void)time;
    const mk_mesh *stones = user;
    for (uint32_t v = 0; v < mk_mesh_vertex_count(stones); v++) {
        mk_vec3 point = mk_mesh_positions(stones)[v];
        float wave = 0.6f + 0.4f * sinf(2 * atan2f(point.z, point.x) + 2 * PI * (float)frame / PERIOD);
        float heat = wave * ramp(0.8f, 0.66f, hypotf(point.x, point.z));
        colors[v] = (mk_vec4){0.07f + 0.9f * heat, 0.065f + 0.15f * heat * heat, 0.075f - 0.06f * heat, 1};
    }
    return true;
}

// With a white material, as the vertices have the colours.
static mk_status add_part(mk_scene *scene, const char *name, const mk_mesh *mesh, mk_vec3 emissive,
                          uint32_t *index, mk_error *error)
{
    mk_material material;
    mk_material_init(&material, sizeof material);
    material.name = name;
    material.roughness = 0.5f;
    material.emissive = emissive;
    material.unlit = mk_mesh_particle_ids(mesh) != NULL;
    uint32_t material_index;
    mk_node_def node = {.size = sizeof node, .name = name, .parent = MK_NONE};
    mk_instance_def instance = {.size = sizeof instance, .materials = &material_index, .material_count = 1};
    bool failed = mk_scene_add_material(scene, &material, &material_index, error) ||
                  mk_scene_add_node(scene, &node, &instance.node, error) ||
                  mk_scene_add_mesh(scene, mesh, &instance.mesh, error) ||
                  mk_scene_add_instance(scene, &instance, index, error);
    return failed ? error->status : MK_OK;
}

// The last of `meshes` repeats the first.
static mk_status add_changing_part(mk_scene *scene, const char *name, frame_maker *make, mk_vec3 emissive,
                                   mk_mesh **meshes, mk_mesh_frames_def *frames, mk_error *error)
{
    *frames = (mk_mesh_frames_def){.size = sizeof *frames,
                                   .frame_count = PERIOD + 1,
                                   .frame_rate = FRAME_RATE,
                                   .meshes = (const mk_mesh *const *)meshes};
    for (uint32_t frame = 0; frame <= PERIOD; frame++)
        if (make((float)(frame % PERIOD) / PERIOD, &meshes[frame], error) != MK_OK)
            return error->status;
    return add_part(scene, name, meshes[0], emissive, &frames->instance, error);
}

int main(int count, char **words)
{
    if (count != 2) {
        (void)fputs("usage: make_effect FOLDER\n", stderr);
        return 2;
    }
    const mk_vec3 dark = {0}, molten = {0.22f, 0.02f, 0};
    mk_mesh *lava[PERIOD + 1] = {0}, *sparks[PERIOD + 1] = {0}, *stones = NULL;
    mk_mesh_frames_def frames[2];
    mk_vertex_frames_def heat = {.size = sizeof heat,
                                 .frame_count = PERIOD + 1,
                                 .frame_rate = FRAME_RATE,
                                 .compute_colors = heat_stones};
    mk_clip_def clip = {.size = sizeof clip,
                        .name = "Erupt",
                        .frame_rate = FRAME_RATE,
                        .loop = true,
                        .vertex_frames = &heat,
                        .vertex_frames_count = 1,
                        .mesh_frames = frames,
                        .mesh_frames_count = COUNT(frames)};
    mk_bake_options options = {.size = sizeof options, .name = "geyser"};
    mk_scene *scene = NULL;
    mk_error error;
    // MK_OK is 0, so `||` stops at the first failure.
    bool failed = mk_scene_create(NULL, &scene, &error) || make_stones(&stones, &error);
    heat.user = stones;
    heat.vertex_count = mk_mesh_vertex_count(stones);
    failed = failed || add_part(scene, "Stones", stones, dark, &heat.instance, &error) ||
             add_changing_part(scene, "Lava", make_lava, molten, lava, &frames[0], &error) ||
             add_changing_part(scene, "Sparks", make_sparks, dark, sparks, &frames[1], &error) ||
             mk_scene_add_clip(scene, &clip, NULL, &error) ||
             mk_bake(NULL, scene, words[1], &options, NULL, &error);
    if (failed)
        (void)fprintf(stderr, "%s: %s %s\n", words[1], error.place, error.cause);
    mk_scene_destroy(scene);
    mk_mesh_release(stones);
    for (uint32_t frame = 0; frame <= PERIOD; frame++) {
        mk_mesh_release(lava[frame]);
        mk_mesh_release(sparks[frame]);
    }
    return failed;
}
