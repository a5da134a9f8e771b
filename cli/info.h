// The two forms of `meshkiln info`.
#ifndef CLI_INFO_H
#define CLI_INFO_H

#include "cli.h"

#include <meshkiln/player.h>

typedef struct cli_survey {
    const mk_scene *scene;
    mk_player *player;            // in the chosen pose; NULL unless transforms are wanted
    mk_instance_changes *changes; // for each instance, over all the clips
    mk_box bounds;
    uint64_t vertices, triangles;
} cli_survey;

uint32_t cli_triangle_count(const mk_mesh *mesh);
enum {
    CLI_MOST_CHANGES = 4
};

// Words for what the clips do to an instance, and how many.
uint32_t cli_name_changes(const cli_survey *survey, uint32_t instance, const char *words[CLI_MOST_CHANGES]);
uint32_t cli_most_influences(const mk_mesh *mesh);
const char *cli_morph_name(const mk_mesh *mesh, uint32_t morph);

void cli_print_survey(cli_session *session, const cli_survey *survey);
json_t *cli_survey_json(const cli_survey *survey);

#endif
