#include "bake.h"
#include "platform.h"

#include <meshkiln/project.h>

#include <string.h>

static const cli_flag flags[] = {
    {"--force", NULL, CLI_SWITCH, offsetof(mk_build_options, force), "bake even what is up to date"},
    {"--dry-run", NULL, CLI_SWITCH, offsetof(mk_build_options, dry_run),
     "check the project file, and print each bake as a command; needs no -o"},
    {0},
};

static const char *const outcomes[] = {"not run", "baked", "up to date", "failed"};

static json_t *built_json(const mk_built *built)
{
    json_t *words = json_array();
    for (const char *const *word = built->arguments; *word; word++)
        json_array_append_new(words, cli_json_text(*word));
    json_t *entry =
        json_pack("{so ss so so*}", "name", cli_json_text(built->name), "outcome", outcomes[built->outcome],
                  "arguments", words, "error", built->error ? cli_error_json(built->error) : NULL);
    if (built->manifest)
        json_object_update_new(entry,
                               json_pack("{so ss si sI so* so}", "manifest", cli_json_text(built->manifest),
                                         "mode", cli_mode_name(built->mode), "frames", (int)built->frames,
                                         "texture_bytes", (json_int_t)built->texture_bytes, "max_error",
                                         cli_json_if_measured(built->max_error), "model_size",
                                         cli_json_number(built->model_size)));
    return entry;
}

static json_t *report_json(const mk_build_report *report)
{
    json_t *bakes = json_array();
    for (uint32_t i = 0; mk_build_report_bake(report, i); i++)
        json_array_append_new(bakes, built_json(mk_build_report_bake(report, i)));
    return json_pack("{so sI so*}", "bakes", bakes, "texture_bytes", (json_int_t)report->texture_bytes,
                     "max_bytes", report->max_bytes > 0 ? json_integer((json_int_t)report->max_bytes) : NULL);
}

// For a POSIX shell.
static const char *quoted(cli_session *session, const char *word)
{
    if (word[0] && !strpbrk(word, " \t!\"#$&'()*;<>?[\\]^`{|}~"))
        return word;
    const char *text = "";
    for (const char *quote; (quote = strchr(word, '\'')); word = quote + 1)
        text = cli_format(session, "%s%.*s'\\''", text, (int)(quote - word), word);
    return cli_format(session, "'%s%s'", text, word);
}

static void print_commands(cli_session *session, const mk_build_report *report)
{
    const mk_built *built;
    for (uint32_t i = 0; (built = mk_build_report_bake(report, i)); i++) {
        const char *line = "meshkiln bake";
        for (const char *const *word = built->arguments; *word; word++)
            line = cli_format(session, "%s %s", line, quoted(session, *word));
        const char *folder = cli_path_in(session, session->output ? session->output : ".", built->name);
        cli_print_line(stdout, "%s -o %s", line, quoted(session, folder));
    }
}

static void say_table(cli_session *session, const mk_build_report *report)
{
    int width = (int)strlen("total");
    const mk_built *built;
    for (uint32_t i = 0; (built = mk_build_report_bake(report, i)); i++)
        width = (int)strlen(built->name) > width ? (int)strlen(built->name) : width;
    cli_say(session, "%-*s  %-10s  %-6s %7s %10s %11s %8s", width, "bake", "", "mode", "frames", "textures",
            "error", "of size");
    for (uint32_t i = 0; (built = mk_build_report_bake(report, i)); i++) {
        if (!built->manifest) {
            cli_say(session, "%-*s  %s", width, built->name, outcomes[built->outcome]);
            continue;
        }
        bool measured = built->max_error >= 0 && built->model_size > 0;
        cli_say(session, "%-*s  %-10s  %-6s %7u %10s %11s %8s", width, built->name, outcomes[built->outcome],
                cli_mode_name(built->mode), built->frames, cli_size(built->texture_bytes).text,
                measured ? cli_length(built->max_error).text : "-",
                measured ? cli_format(session, "%.3f%%", 100 * built->max_error / built->model_size) : "-");
    }
    const char *share = report->max_bytes == 0
                            ? ""
                            : cli_format(session, ", %.0f%% of the budget",
                                         100.0 * (double)report->texture_bytes / (double)report->max_bytes);
    cli_say(session, "%-*s %37s%s", width + 1, "total", cli_size(report->texture_bytes).text, share);
}

static int sum_up(cli_session *session, const mk_build_options *options, const mk_build_report *report)
{
    const mk_built *built;
    for (uint32_t i = 0; (built = mk_build_report_bake(report, i)); i++) {
        if (built->error) {
            cli_print_line(stderr, "meshkiln: while baking %s:", built->name);
            cli_print_error(built->error);
        }
    }
    int status = CLI_DONE;
    if (session->json)
        status = cli_print_json(session, report_json(report));
    else if (options->dry_run)
        print_commands(session, report);
    else
        say_table(session, report);
    return report->failures > 0 ? CLI_FAILED : status;
}

static int run(cli_session *session, void *settings)
{
    mk_build_options *options = settings;
    options->size = sizeof *options;
    const char *project = session->models.count > 0 ? session->models.items[0] : "meshkiln.json";
    cli_prepare_heap();
    mk_build_report *report;
    mk_error error;
    if (mk_build(&session->context, project, session->output, options, &report, &error) != MK_OK)
        return cli_report(session, &error);
    int status = sum_up(session, options, report);
    mk_build_report_destroy(report);
    return status;
}

static bool needs_no_output(const void *settings)
{
    return ((const mk_build_options *)settings)->dry_run;
}

const cli_command cli_build = {
    .name = "build",
    .operands = "[PROJECT] -o DIR",
    .summary = "every bake of a project file (default meshkiln.json) that is out of date",
    .examples = "meshkiln bake knight.glb --max-error 0.1% --write-project meshkiln.json\n"
                "meshkiln build -o Assets/Army/\n"
                "meshkiln help --schema > meshkiln.schema.json",
    .flags = flags,
    .settings_size = sizeof(mk_build_options),
    .needs_no_output = needs_no_output,
    .run = run,
};
