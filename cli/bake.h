// The parts of `meshkiln bake`.
#ifndef CLI_BAKE_H
#define CLI_BAKE_H

#include "cli.h"

#include <meshkiln/bake.h>

typedef struct cli_bake_settings {
    bool each;
    const char *depfile;
    const char *project;
} cli_bake_settings;

// One bake and how it went. Without a report it failed.
typedef struct cli_baked {
    const char *model, *folder;
    mk_bake_report *report;
    mk_error error;
} cli_baked;

int cli_bake_each(cli_session *session, const cli_bake_settings *settings);

// Returned by value, so that several can go into one line.
typedef struct cli_phrase {
    char text[64];
} cli_phrase;

cli_phrase cli_size(uint64_t bytes);
cli_phrase cli_length(double metres);
const char *cli_mode_name(mk_bake_mode mode);

const char *cli_path_in(cli_session *session, const char *folder, const char *name);
void cli_say_bake(cli_session *session, const cli_baked *baked);
void cli_say_bake_briefly(cli_session *session, const cli_baked *baked);
json_t *cli_bake_json(cli_session *session, const cli_baked *baked);

// A Make rule for each bake that has a report. The file appears whole or not at all.
mk_status cli_write_depfile(cli_session *session, const char *path, const cli_baked *bakes, uint32_t count,
                            mk_error *error);

#endif
