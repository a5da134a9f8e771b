#include "info.h"

#include <meshkiln/merge.h>

static int save(cli_session *session, const mk_scene *merged)
{
    json_int_t vertices = 0;
    json_int_t triangles = 0;
    json_int_t draws = 0;
    json_int_t meshes = mk_scene_mesh_count(merged);
    for (uint32_t i = 0; i < meshes; i++) {
        uint32_t submesh_count;
        mk_mesh_submeshes(mk_scene_mesh(merged, i), &submesh_count);
        vertices += mk_mesh_vertex_count(mk_scene_mesh(merged, i));
        triangles += cli_triangle_count(mk_scene_mesh(merged, i));
        draws += submesh_count;
    }
    cli_say(session, "Merged: %lld vertices and %lld triangles, in %lld %s and %lld %s", vertices, triangles,
            meshes, meshes == 1 ? "mesh" : "meshes", draws, draws == 1 ? "draw" : "draws");
    return cli_save(session, merged, NULL,
                    json_pack("{sI sI sI sI}", "meshes", meshes, "draws", draws, "vertices", vertices,
                              "triangles", triangles));
}

static int run(cli_session *session, void *settings)
{
    (void)settings;
    const mk_merge_options *options = mk_settings_merge_options(session->options);
    mk_scene *scene;
    int status = cli_load(session, &scene);
    if (status != CLI_DONE)
        return status;
    mk_error error;
    mk_scene *merged;
    mk_scene_merge(&session->context, scene, options, &merged, &error);
    status = merged ? save(session, merged) : cli_report(session, &error);
    mk_scene_destroy(merged);
    mk_scene_destroy(scene);
    return status;
}

const cli_command cli_merge = {
    .name = "merge",
    .operands = "MODEL... -o FILE",
    .summary = "a static batch, with one draw per material",
    .examples = "meshkiln merge rocks.glb trees.fbx --max-vertices 65535 -o scenery.glb\n"
                "meshkiln merge level.fbx --positions-only -o navigation.obj",
    .options = MK_OPTIONS_MERGE,
    .loads_models = true,
    .run = run,
};
