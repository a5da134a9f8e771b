#include "cli.h"

#include <meshkiln/clip.h>
#include <meshkiln/merge.h>

typedef struct settings {
    const char *clip;
    double time;
} settings;

static const cli_flag flags[] = {
    {"--clip", "NAME", CLI_TEXT, offsetof(settings, clip),
     "a name or #INDEX (default: the file's default pose)"},
    {"--time", "S", CLI_SECONDS, offsetof(settings, time),
     "seconds into the clip; past its end, the last pose holds"},
    {0},
};

static int run(cli_session *session, void *argument)
{
    const settings *chosen = argument;
    mk_scene *scene;
    int status = cli_load(session, &scene);
    if (status != CLI_DONE)
        return status;
    if (!chosen->clip && chosen->time > 0)
        cli_warn(session,
                 &(mk_warning){.code = "option-ignored",
                               .file = session->models.items[0],
                               .message = "--time has no effect without --clip; this is the default pose",
                               .count = 1});
    mk_error error;
    mk_scene *frozen = NULL;
    uint32_t clip = MK_NONE;
    if (!chosen->clip || mk_scene_find_clip(scene, chosen->clip, &clip, &error) == MK_OK)
        mk_scene_freeze(&session->context, scene, clip, chosen->time, &frozen, &error);
    if (frozen) {
        json_t *name = chosen->clip ? cli_json_text(mk_scene_clip_name(scene, clip)) : json_null();
        status = cli_save(session, frozen, NULL, json_pack("{so sf}", "clip", name, "time", chosen->time));
    } else {
        status = cli_report(session, &error);
    }
    mk_scene_destroy(frozen);
    mk_scene_destroy(scene);
    return status;
}

const cli_command cli_pose = {
    .name = "pose",
    .operands = "MODEL... -o FILE",
    .summary = "one deformed frame, in world space",
    .examples = "meshkiln pose hero.glb --clip Walk --time 0.4 -o frame.obj\n"
                "meshkiln pose out/hero.bake.json --clip '#0' --time 1 -o decoded.glb",
    .flags = flags,
    .settings_size = sizeof(settings),
    .loads_models = true,
    .run = run,
};
