#include "bake.h"
#include "platform.h"

static const cli_flag flags[] = {
    {"--each", NULL, CLI_SWITCH, offsetof(cli_bake_settings, each),
     "one bake for each MODEL, in DIR/NAME/, going on past failures"},
    {"--depfile", "FILE", CLI_TEXT, offsetof(cli_bake_settings, depfile),
     "write a Make rule that lists the files read"},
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

static int run(cli_session *session, void *given)
{
    const cli_bake_settings *settings = given;
    cli_prepare_heap();
    return settings->each ? cli_bake_each(session, settings) : bake_one(session, settings);
}

const cli_command cli_bake = {
    .name = "bake",
    .operands = "MODEL... -o DIR",
    .summary = "textures, a mesh, a manifest, engine files and a preview",
    .examples = "meshkiln bake Fox.glb -o out/\n"
                "meshkiln bake hero.fbx --clip Walk --clip Run --target unity -o Assets/Hero/\n"
                "meshkiln bake hero.glb --max-error 1mm -o out/\n"
                "meshkiln bake flag.obj --cache flag.pc2 -o out/\n"
                "meshkiln bake --each models/*.glb -o baked/",
    .options = MK_OPTIONS_BAKE,
    .flags = flags,
    .settings_size = sizeof(cli_bake_settings),
    .loads_models = true,
    .run = run,
};
