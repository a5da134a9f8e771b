// The parts of the program that commands do not see.
#ifndef CLI_FRAME_H
#define CLI_FRAME_H

#include "cli.h"

// NULL-terminated.
extern const cli_command *const cli_commands[];

enum {
    CLI_OWN_FLAGS,
    CLI_LOADING_FLAGS,
    CLI_GENERAL_FLAGS,
    CLI_LIMIT_FLAGS,
    CLI_FLAG_GROUPS
};

typedef struct cli_flag_group {
    const char *title;
    const cli_flag *flags; // the offsets are into the session, but for the command's own
    uint32_t count;
} cli_flag_group;

// Those that the command takes, which may be none.
cli_flag_group cli_group(cli_session *session, const cli_command *command, unsigned index);

// Returns the exit status: CLI_DONE to go on.
int cli_parse(cli_session *session, void *settings, int count, char **words);
// "; did you mean 'X'?", or nothing.
const char *cli_suggestion(cli_session *session, const char *word, const char *const *names, uint32_t count);

void cli_session_begin(cli_session *session);
void cli_session_end(cli_session *session);

// With no command, the overview.
void cli_print_help(cli_session *session, FILE *stream, const cli_command *command);
void cli_print_manual(cli_session *session);
void cli_print_completion(cli_session *session);
// Of project files. Returns the exit status.
int cli_print_schema(cli_session *session);

#endif
