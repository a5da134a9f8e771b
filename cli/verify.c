#include "cli.h"

#include <meshkiln/decode.h>

static json_t *verdict_json(const mk_verdict *verdict)
{
    json_t *clips = json_array();
    const mk_clip_verdict *clip;
    for (uint32_t i = 0; (clip = mk_verdict_clip(verdict, i)); i++)
        json_array_append_new(
            clips, json_pack("{so si so so* so* sb so*}", "name", cli_json_text(clip->name), "frame_count",
                             (int)clip->frame_count, "max_error", cli_json_number(clip->max_error),
                             "stated_error", cli_json_if_measured(clip->stated_error), "normal_error",
                             cli_json_if_measured(clip->normal_error), "passed", !clip->fault, "fault",
                             clip->fault ? cli_json_text(clip->fault) : NULL));
    return json_pack("{sb sb si so so}", "passed", verdict->passed, "poses_unchecked",
                     verdict->poses_unchecked, "meshes", (int)verdict->meshes, "max_error",
                     cli_json_number(verdict->max_error), "clips", clips);
}

static void say_verdict(const cli_session *session, const mk_verdict *verdict)
{
    const char *manifest = session->models.items[0];
    const mk_clip_verdict *clip;
    for (uint32_t i = 0; (clip = mk_verdict_clip(verdict, i)); i++) {
        char stated[64] = "none stated", normals[64] = "";
        if (clip->stated_error >= 0)
            snprintf(stated, sizeof stated, "%.3f mm stated", 1000 * clip->stated_error);
        if (clip->normal_error >= 0)
            snprintf(normals, sizeof normals, ", normals %.1f degrees", clip->normal_error);
        if (clip->fault)
            cli_print_line(stderr, "%s: clip '%s' fails: %s", manifest, clip->name, clip->fault);
        else if (!verdict->poses_unchecked)
            cli_say(session, "  %s: error %.3f mm (%s)%s", clip->name, 1000 * clip->max_error, stated,
                    normals);
    }
    if (verdict->passed && verdict->poses_unchecked)
        cli_say(session, "%s is whole, and its sources are unchanged.", manifest);
    else if (verdict->passed)
        cli_say(session, "%s matches its sources, to %.3f mm.", manifest, 1000 * verdict->max_error);
}

static int run(cli_session *session, void *settings)
{
    (void)settings;
    mk_error error;
    mk_verdict *verdict;
    if (mk_verify(&session->context, session->models.items[0], &verdict, &error) != MK_OK)
        return cli_report(session, &error);
    say_verdict(session, verdict);
    int status = session->json ? cli_print_json(session, verdict_json(verdict)) : CLI_DONE;
    if (status == CLI_DONE && !verdict->passed)
        status = CLI_FAILED;
    mk_verdict_destroy(verdict);
    return status;
}

const cli_command cli_verify = {
    .name = "verify",
    .operands = "MANIFEST",
    .summary = "decode a written bake and compare it with its sources",
    .examples = "meshkiln verify out/hero.bake.json\n"
                "meshkiln verify out/hero.bake.json --json",
    .run = run,
};
