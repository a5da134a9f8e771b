#include "bake.h"
#include "platform.h"

#include <meshkiln/project.h>

static const cli_flag flags[] = {
    {"--each", NULL, CLI_SWITCH, offsetof(cli_bake_settings, each),
     "one bake for each MODEL, in DIR/NAME/, going on past failures"},
    {"--depfile", "FILE", CLI_TEXT, offsetof(cli_bake_settings, depfile),
     "write a Make rule that lists the files read"},
    {"--write-project", "FILE", CLI_TEXT, offsetof(cli_bake_settings, project),
     "add this bake to a project file for `meshkiln build`; without -o, only that"},
    {0},
};

static int bake_one(cli_session *session, const cli_bake_settings *settings)
{
    mk_scene *scene = NULL;
    int status = cli_load(session, &scene);
    if (status != CLI_DONE)
        return status;
    const mk_bake_options *options = mk_settings_bake_options(session->options);
    cli_baked baked = {.model = session->models.items[0], .folder = session->output};
    if (mk_bake(&session->context, scene, baked.folder, options, &baked.report, &baked.error) == MK_OK &&
        settings->depfile)
        cli_write_depfile(session, settings->depfile, &baked, 1, &baked.error);
    mk_scene_destroy(scene);

    status = cli_report(session, &baked.error);
    if (status == CLI_DONE && session->json)
        status = cli_print_json(session, cli_bake_json(session, &baked));
    else if (status == CLI_DONE)
        cli_say_bake(session, &baked);
    mk_bake_report_destroy(baked.report);
    return status;
}

static int write_project(cli_session *session, const cli_bake_settings *settings)
{
    mk_error error = {0};
    uint32_t together = settings->each ? 1 : session->models.count;
    for (uint32_t i = 0; error.status == MK_OK && i < session->models.count; i += together)
        mk_project_add(&session->context, settings->project, session->models.items + i, together,
                       session->options, &error);
    if (error.status != MK_OK)
        return cli_report(session, &error);
    cli_say(session, "Wrote %s", settings->project);
    if (!session->json || session->output)
        return CLI_DONE;
    return cli_print_json(session, json_pack("{so}", "project", cli_json_text(settings->project)));
}

static bool needs_no_output(const void *settings)
{
    return ((const cli_bake_settings *)settings)->project != NULL;
}

static int run(cli_session *session, void *given)
{
    const cli_bake_settings *settings = given;
    int status = settings->project ? write_project(session, settings) : CLI_DONE;
    if (status != CLI_DONE || !session->output)
        return status;
    cli_prepare_heap();
    return settings->each ? cli_bake_each(session, settings) : bake_one(session, settings);
}

const cli_command cli_bake = {
    .name = "bake",
    .operands = "MODEL... -o DIR",
    .summary = "textures, a mesh, a manifest, engine files and a preview",
    .examples =
        "meshkiln bake hero.glb --max-error 0.1% -o out/\n"
        "meshkiln bake hero.fbx --max-error 1mm --clip Walk --clip Run --target unity -o Assets/Hero/\n"
        "meshkiln bake hero.glb --max-bytes 500K -o out/\n"
        "meshkiln bake flag.obj --cache flag.pc2 --max-error 1cm -o out/\n"
        "meshkiln bake --each models/*.glb --max-error 0.1% -o baked/",
    .options = MK_OPTIONS_BAKE,
    .flags = flags,
    .settings_size = sizeof(cli_bake_settings),
    .loads_models = true,
    .needs_no_output = needs_no_output,
    .run = run,
};
