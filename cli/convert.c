#include "cli.h"

static int run(cli_session *session, void *settings)
{
    (void)settings;
    const mk_save_options *options = mk_settings_save_options(session->options);
    mk_scene *scene;
    int status = cli_load(session, &scene);
    if (status == CLI_DONE)
        status = cli_save(session, scene, options, NULL);
    mk_scene_destroy(scene);
    return status;
}

const cli_command cli_convert = {
    .name = "convert",
    .operands = "MODEL... -o FILE",
    .summary = "to another format, by extension",
    .examples = "meshkiln convert hero.fbx -o hero.glb\n"
                "meshkiln convert old.x --unit cm --origin base -o new.fbx",
    .options = MK_OPTIONS_SAVE,
    .loads_models = true,
    .run = run,
};
