// What every command shares: its description, its flags, and the session that runs it.
#ifndef CLI_CLI_H
#define CLI_CLI_H

#include <meshkiln/options.h>

#include <jansson.h>
#include <stdio.h>

#define CLI_PRINTF(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))

enum {
    CLI_DONE = 0,
    CLI_FAILED = 1,
    CLI_WRONG_USAGE = 2,
    CLI_CANCELLED = 130
};

typedef struct cli_list {
    const char **items;
    uint32_t count;
} cli_list;

typedef struct cli_session cli_session;

typedef enum cli_flag_kind {
    CLI_SWITCH,  // sets a bool
    CLI_TEXT,    // a const char *
    CLI_SECONDS, // a double
    CLI_OPTION,  // one of the library's options
} cli_flag_kind;

// Commands list only the flags that the library knows nothing of. The rest come from its table of options.
typedef struct cli_flag {
    const char *name;  // "--clip"; NULL ends a table
    const char *value; // "NAME", or the choices as "half|float"; NULL for a switch
    cli_flag_kind kind;
    size_t offset; // of the field in the command's settings
    const char *help;
} cli_flag;

typedef struct cli_command {
    const char *name;
    const char *operands;       // "MODEL... -o DIR". "..." allows several, "[]" none; "-o" is then required.
    const char *summary;        // one line
    const char *examples;       // command lines, one a line
    mk_option_group options;    // the library's that it takes, besides the general ones; may be left out
    const char *const *without; // those of `options` that it does not take, up to a NULL; may be NULL
    const cli_flag *flags;      // may be NULL
    size_t settings_size;       // the settings start zeroed
    bool loads_models;          // it takes the loading flags
    bool (*needs_no_output)(const void *settings);    // with these flags, -o may be left out; may be NULL
    int (*run)(cli_session *session, void *settings); // returns the exit status
} cli_command;

extern const cli_command cli_bake, cli_pose, cli_convert, cli_dress, cli_merge, cli_info, cli_check,
    cli_verify, cli_view, cli_build;

typedef struct cli_warnings {
    json_t *list;        // as --json prints it
    json_t *by_text;     // the same entries, by code, message and file
    json_t *code_counts; // how many entries each code has
} cli_warnings;

struct cli_session {
    const cli_command *command;
    cli_list models;    // the operands
    const char *output; // -o
    bool json;
    bool quiet;
    // Prints warnings, draws progress and cancels on Ctrl-C. Its callbacks may run on several threads.
    mk_context context;
    mk_load_options load;
    mk_settings *options; // as the flags set them

    cli_warnings warnings;
    void **blocks; // for cli_allocate
    size_t block_count;
};

// Zeroed memory that lasts as long as the session. Exits if there is none.
void *cli_allocate(cli_session *session, size_t count, size_t size);

// Text that lasts as long as the session.
CLI_PRINTF(2) const char *cli_format(cli_session *session, const char *format, ...);
// Whether `text` is the first `length` bytes of `word`, in any ASCII case.
bool cli_equal_ignoring_case(const char *text, const char *word, size_t length);

// Loads the operands with the loading flags, reporting any error. Returns the exit status.
int cli_load(cli_session *session, mk_scene **scene);

// Each of these prints to stderr and, with --json, a document with an "error" to stdout, and returns the exit
// status. cli_report prints nothing and is CLI_DONE when the error's status is MK_OK.
int cli_report(cli_session *session, const mk_error *error);
CLI_PRINTF(2) int cli_wrong_usage(cli_session *session, const char *format, ...);
// The stderr half of cli_report, and the "error" object, for a command that goes on after a failure.
void cli_print_error(const mk_error *error);
json_t *cli_error_json(const mk_error *error);

// Shows a warning, unless it is a repeat or one of too many, and lists it for --json. For any thread.
void cli_warn(cli_session *session, const mk_warning *warning);

// Prints the command's one JSON document, adding "warnings", and releases it. Returns the exit status.
int cli_print_json(cli_session *session, json_t *document);
// A line for people, on stderr; nothing with --quiet. Control characters in it are escaped.
CLI_PRINTF(2) void cli_say(const cli_session *session, const char *format, ...);
// Prints one line, with control characters escaped, so that names from a file cannot drive the terminal.
CLI_PRINTF(2) void cli_print_line(FILE *stream, const char *format, ...);

// A JSON string from any bytes: if they are not UTF-8, those past ASCII become '?'.
json_t *cli_json_text(const char *text);
// null when it is not finite.
json_t *cli_json_number(double value);
// NULL for a negative error, which was not measured; json_pack leaves that out under "o*".
json_t *cli_json_if_measured(double error);
json_t *cli_json_vector(mk_vec3 vector);
// null when it is empty.
json_t *cli_json_box(mk_box box);

// Saves the scene as the -o file, and reports it: `document` (taken over; may be NULL) gains "output".
int cli_save(cli_session *session, const mk_scene *scene, const mk_save_options *options, json_t *document);

#endif
