// The flags that a command takes: the library's options, and the program's own.
#include "frame.h"

#include <string.h>

static const cli_flag general_flags[] = {
    {"-o", "PATH", CLI_TEXT, offsetof(cli_session, output), "where to write"},
    {"--json", NULL, CLI_SWITCH, offsetof(cli_session, json),
     "print one JSON document, and nothing else, on standard output"},
    {"--quiet", NULL, CLI_SWITCH, offsetof(cli_session, quiet),
     "print only warnings and errors on standard error"},
    {0},
};

static cli_flag flag_for(cli_session *session, const mk_option *option)
{
    cli_flag flag = {.name = cli_format(session, "--%s", option->key),
                     .value = option->value_name,
                     .kind = CLI_OPTION,
                     .help = option->repeats ? cli_format(session, "%s; repeatable", option->help)
                                             : option->help};
    for (const char *const *choice = option->choices; choice && *choice; choice++)
        flag.value = flag.value ? cli_format(session, "%s|%s", flag.value, *choice) : *choice;
    return flag;
}

static bool takes_option(const cli_command *command, const mk_option *option)
{
    for (const char *const *key = command->without; key && *key; key++) {
        if (strcmp(option->key, *key) == 0)
            return false;
    }
    return true;
}

cli_flag_group cli_group(cli_session *session, const cli_command *command, unsigned index)
{
    const struct {
        const char *title;
        bool has_options;
        mk_option_group options;
        const cli_flag *flags;
    } sources[CLI_FLAG_GROUPS] = {
        [CLI_OWN_FLAGS] = {"Flags", command->options != MK_OPTIONS_GENERAL, command->options, command->flags},
        [CLI_LOADING_FLAGS] = {"Loading", command->loads_models, MK_OPTIONS_LOAD, NULL},
        [CLI_GENERAL_FLAGS] = {"General", true, MK_OPTIONS_GENERAL, general_flags},
        [CLI_LIMIT_FLAGS] = {"Limits", true, MK_OPTIONS_LIMITS, NULL},
    };
    uint32_t option_count = 0, own_count = 0, count = 0;
    while (sources[index].has_options && mk_option_at(sources[index].options, option_count))
        option_count++;
    while (sources[index].flags && sources[index].flags[own_count].name)
        own_count++;
    cli_flag *flags = cli_allocate(session, (size_t)option_count + own_count, sizeof *flags);
    for (uint32_t i = 0; i < option_count; i++) {
        const mk_option *option = mk_option_at(sources[index].options, i);
        if (takes_option(command, option))
            flags[count++] = flag_for(session, option);
    }
    for (uint32_t i = 0; i < own_count; i++)
        flags[count++] = sources[index].flags[i];
    return (cli_flag_group){sources[index].title, flags, count};
}
