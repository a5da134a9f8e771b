#include "cli.h"

#include <meshkiln/preview.h>

static int run(cli_session *session, void *settings)
{
    (void)settings;
    mk_scene *scene = NULL;
    int status = cli_load(session, &scene);
    if (status != CLI_DONE)
        return status;

    mk_error error;
    const mk_bake_options *options = mk_settings_bake_options(session->options);
    mk_status saved = mk_save_preview(&session->context, scene, session->output, options, &error);
    mk_scene_destroy(scene);
    if (saved != MK_OK)
        return cli_report(session, &error);
    cli_say(session, "Wrote %s; open it in a browser", session->output);
    return session->json
               ? cli_print_json(session, json_pack("{s:o}", "output", cli_json_text(session->output)))
               : CLI_DONE;
}

const cli_command cli_view = {
    .name = "view",
    .operands = "MODEL... -o FILE.html",
    .summary = "Write one page that plays a model; bake's flags apply",
    .examples = "meshkiln view hero.fbx -o hero.html\n"
                "meshkiln view body.glb --wear cloak.glb --clips-from clips/ --mode bone -o hero.html",
    .options = MK_OPTIONS_BAKE,
    .without = (const char *const[]){"layout", "no-preview", NULL},
    .loads_models = true,
    .run = run,
};
