#include "info.h"

#include <meshkiln/merge.h>

#include <float.h>
#include <math.h>

typedef struct settings {
    bool transforms;
    const char *clip;
    double time;
} settings;

static const cli_flag flags[] = {
    {"--transforms", NULL, CLI_SWITCH, offsetof(settings, transforms),
     "add each node's local and world matrix"},
    {"--clip", "NAME", CLI_TEXT, offsetof(settings, clip),
     "the matrices are those of this clip, a name or #INDEX (default: the default pose)"},
    {"--time", "S", CLI_SECONDS, offsetof(settings, time),
     "seconds into the clip; past its end, the last pose holds"},
    {0},
};

uint32_t cli_triangle_count(const mk_mesh *mesh)
{
    uint32_t submesh_count;
    const mk_submesh *submeshes = mk_mesh_submeshes(mesh, &submesh_count);
    uint32_t count = 0;
    for (uint32_t i = 0; i < submesh_count; i++)
        count += submeshes[i].topology == MK_TRIANGLES ? submeshes[i].count / 3 : 0;
    return count;
}

uint32_t cli_most_influences(const mk_mesh *mesh)
{
    uint32_t most = 0;
    for (uint32_t v = 0; v < mk_mesh_vertex_count(mesh); v++) {
        uint32_t count;
        mk_mesh_influences(mesh, v, &count);
        most = count > most ? count : most;
    }
    return most;
}

const char *cli_morph_name(const mk_mesh *mesh, uint32_t morph)
{
    mk_morph_def view = {.size = sizeof view};
    return mk_mesh_morph(mesh, morph, &view) ? view.name : "";
}

uint32_t cli_name_changes(const cli_survey *survey, uint32_t instance, const char *words[CLI_MOST_CHANGES])
{
    mk_instance_changes changes = survey->changes[instance];
    const mk_mesh *mesh = mk_scene_mesh(survey->scene, mk_scene_instance_mesh(survey->scene, instance));
    const bool applies[CLI_MOST_CHANGES] = {changes.positions, changes.colors, changes.mesh,
                                            changes.visibility};
    const char *names[CLI_MOST_CHANGES] = {
        "positions", "colors", mk_mesh_particle_ids(mesh) ? "particles" : "topology", "visibility"};
    uint32_t count = 0;
    for (int i = 0; i < CLI_MOST_CHANGES; i++)
        if (applies[i])
            words[count++] = names[i];
    return count;
}

// Meshes that the default pose hides count too.
static void count_instances(cli_session *session, cli_survey *survey)
{
    const mk_scene *scene = survey->scene;
    survey->changes = cli_allocate(session, mk_scene_instance_count(scene), sizeof *survey->changes);
    for (uint32_t clip = 0; clip < mk_scene_clip_count(scene); clip++)
        mk_scene_clip_changes(scene, clip, survey->changes);
    for (uint32_t i = 0; i < mk_scene_instance_count(scene); i++) {
        const mk_mesh *mesh = mk_scene_mesh(scene, mk_scene_instance_mesh(scene, i));
        survey->vertices += mk_mesh_vertex_count(mesh);
        survey->triangles += cli_triangle_count(mesh);
    }
}

static mk_status measure(cli_session *session, cli_survey *survey, mk_error *error)
{
    mk_scene *frozen;
    if (mk_scene_freeze(&session->context, survey->scene, MK_NONE, 0, &frozen, error) != MK_OK)
        return error->status;
    mk_box *all = &survey->bounds;
    *all = (mk_box){{FLT_MAX, FLT_MAX, FLT_MAX}, {-FLT_MAX, -FLT_MAX, -FLT_MAX}};
    for (uint32_t i = 0; i < mk_scene_mesh_count(frozen); i++) {
        const mk_mesh *mesh = mk_scene_mesh(frozen, i);
        mk_box box = mk_mesh_bounds(mesh);
        all->min = (mk_vec3){fminf(all->min.x, box.min.x), fminf(all->min.y, box.min.y),
                             fminf(all->min.z, box.min.z)};
        all->max = (mk_vec3){fmaxf(all->max.x, box.max.x), fmaxf(all->max.y, box.max.y),
                             fmaxf(all->max.z, box.max.z)};
    }
    count_instances(session, survey);
    mk_scene_destroy(frozen);
    return MK_OK;
}

static void pose_nodes(cli_session *session, const settings *chosen, cli_survey *survey, mk_error *error)
{
    uint32_t clip = MK_NONE;
    if (chosen->clip && mk_scene_find_clip(survey->scene, chosen->clip, &clip, error) != MK_OK)
        return;
    mk_play_options options = {.size = sizeof options, .mode = MK_PLAY_CLAMP};
    if (mk_player_create(&session->context, survey->scene, &survey->player, error) == MK_OK &&
        mk_player_play(survey->player, clip, &options, error) == MK_OK)
        mk_player_seek(survey->player, chosen->time);
}

static int run(cli_session *session, void *argument)
{
    const settings *chosen = argument;
    mk_scene *scene;
    int status = cli_load(session, &scene);
    if (status != CLI_DONE)
        return status;
    const char *idle = chosen->clip && !chosen->transforms ? "--clip has no effect without --transforms"
                       : !chosen->clip && chosen->time > 0 ? "--time has no effect without --clip"
                                                           : NULL;
    if (idle)
        cli_warn(session, &(mk_warning){.code = "option-ignored",
                                        .file = session->models.items[0],
                                        .message = idle,
                                        .count = 1});
    mk_error error;
    cli_survey survey = {.scene = scene};
    if (measure(session, &survey, &error) == MK_OK && chosen->transforms)
        pose_nodes(session, chosen, &survey, &error);
    status = cli_report(session, &error);
    if (status == CLI_DONE && session->json)
        status = cli_print_json(session, cli_survey_json(&survey));
    else if (status == CLI_DONE)
        cli_print_survey(session, &survey);
    mk_player_destroy(survey.player);
    mk_scene_destroy(scene);
    return status;
}

const cli_command cli_info = {
    .name = "info",
    .operands = "MODEL...",
    .summary = "hierarchy, meshes, skins, clips and bounds",
    .examples = "meshkiln info hero.fbx\n"
                "meshkiln info walk.bvh --transforms --clip walk --time 0.5 --json",
    .flags = flags,
    .settings_size = sizeof(settings),
    .loads_models = true,
    .run = run,
};
