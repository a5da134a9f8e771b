#include "cli.h"

#include <meshkiln/check.h>

typedef struct settings {
    bool strict;
} settings;

static const cli_flag flags[] = {
    {"--strict", NULL, CLI_SWITCH, offsetof(settings, strict),
     "fail on notes (unused bones, an odd size) as well as on faults"},
    {0},
};

typedef struct findings {
    json_t *list; // NULL unless --json is given
    unsigned faults, notes;
} findings;

static void take_finding(void *user, const mk_finding *finding)
{
    findings *found = user;
    const char *severity = finding->is_fault ? "fault" : "note";
    found->faults += finding->is_fault;
    found->notes += !finding->is_fault;
    if (found->list) {
        json_array_append_new(
            found->list, json_pack("{ss ss so sI so ss}", "kind", finding->kind, "severity", severity, "mesh",
                                   cli_json_text(finding->mesh), "count", (json_int_t)finding->count,
                                   "problem", cli_json_text(finding->problem), "remedy", finding->remedy));
        return;
    }
    cli_print_line(stdout, "%s: mesh '%s': %s", severity, finding->mesh, finding->problem);
    cli_print_line(stdout, "    remedy: %s", finding->remedy);
}

static int run(cli_session *session, void *argument)
{
    const settings *chosen = argument;
    mk_scene *scene;
    session->load.allow_nan = true;
    int status = cli_load(session, &scene);
    if (status != CLI_DONE)
        return status;
    mk_error error;
    findings found = {.list = session->json ? json_array() : NULL};
    mk_scene_check(&session->context, scene, take_finding, &found, &error);
    mk_scene_destroy(scene);
    bool passed = found.faults == 0 && (!chosen->strict || found.notes == 0);
    status = cli_report(session, &error);
    if (status == CLI_DONE && session->json)
        status = cli_print_json(session, json_pack("{sb sO}", "ok", passed, "findings", found.list));
    else if (status == CLI_DONE)
        printf("%u %s, %u %s\n", found.faults, found.faults == 1 ? "fault" : "faults", found.notes,
               found.notes == 1 ? "note" : "notes");
    json_decref(found.list);
    return status == CLI_DONE && !passed ? CLI_FAILED : status;
}

const cli_command cli_check = {
    .name = "check",
    .operands = "MODEL...",
    .summary = "what would spoil a bake, with remedies",
    .examples = "meshkiln check hero.fbx\n"
                "meshkiln check hero.fbx --wear armour.glb --strict --json",
    .flags = flags,
    .settings_size = sizeof(settings),
    .loads_models = true,
    .run = run,
};
