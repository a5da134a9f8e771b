#include "frame.h"
#include "platform.h"

#include <string.h>

const cli_command *const cli_commands[] = {&cli_bake,   &cli_build, &cli_pose, &cli_convert,
                                           &cli_dress,  &cli_merge, &cli_info, &cli_check,
                                           &cli_verify, &cli_view,  NULL};

static const cli_command *find_command(const char *name)
{
    const cli_command *const *command = cli_commands;
    while (*command && strcmp((*command)->name, name) != 0)
        command++;
    return *command;
}

static int refuse_command(cli_session *session, const char *name)
{
    const char *names[sizeof cli_commands / sizeof(void *)];
    uint32_t count = 0;
    for (; cli_commands[count]; count++)
        names[count] = cli_commands[count]->name;
    return cli_wrong_usage(session, "'%s' is not a command%s", name,
                           cli_suggestion(session, name, names, count));
}

static bool has_word(int count, char **words, const char *wanted)
{
    for (int i = 0; i < count && strcmp(words[i], "--") != 0; i++) {
        if (strcmp(words[i], wanted) == 0)
            return true;
    }
    return false;
}

static int help(cli_session *session, const char *topic)
{
    if (topic && strcmp(topic, "--manual") == 0)
        cli_print_manual(session);
    else if (topic && strcmp(topic, "--completion") == 0)
        cli_print_completion(session);
    else if (topic && strcmp(topic, "--schema") == 0)
        return cli_print_schema(session);
    else if (topic && !find_command(topic))
        return refuse_command(session, topic);
    else
        cli_print_help(session, stdout, topic ? find_command(topic) : NULL);
    return CLI_DONE;
}

static int run(cli_session *session, int count, char **words)
{
    if (count == 0) {
        cli_print_help(session, stderr, NULL);
        return CLI_WRONG_USAGE;
    }
    if (strcmp(words[0], "--version") == 0) {
        printf("meshkiln %s\n", mk_version());
        return CLI_DONE;
    }
    // Known early, so that a usage error is JSON too.
    session->json = has_word(count, words, "--json");
    session->command = find_command(words[0]);
    if (strcmp(words[0], "help") == 0)
        return help(session, count > 1 ? words[1] : NULL);
    if (has_word(count, words, "--help") || has_word(count, words, "-h"))
        return help(session, session->command ? words[0] : NULL);
    if (!session->command)
        return refuse_command(session, words[0]);
    void *settings = cli_allocate(session, 1, session->command->settings_size);
    int status = cli_parse(session, settings, count - 1, words + 1);
    return status == CLI_DONE ? session->command->run(session, settings) : status;
}

int main(int argc, char **argv)
{
    argv = cli_platform_begin(&argc, argv);
    cli_session session;
    cli_session_begin(&session);
    int status = run(&session, argc - 1, argv + 1);
    cli_session_end(&session);
    if (fflush(stdout) != 0 || ferror(stdout)) {
        perror("meshkiln: cannot write to standard output");
        return status == CLI_DONE ? CLI_FAILED : status;
    }
    return status;
}
