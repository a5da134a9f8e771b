// What the public mk_settings holds.
#ifndef MK_OPTIONS_SETTINGS_H
#define MK_OPTIONS_SETTINGS_H

#include "options/table.h"

typedef struct mk_given_option {
    const mk_option_row *row;
    const char *text;
} mk_given_option;

struct mk_settings {
    mk_pool pool;
    mk_context context;
    mk_load_options load;
    mk_bake_options bake;
    mk_save_options save;
    mk_merge_options merge;
    MK_ARRAY(mk_given_option) given; // all that has been set, in order
    const char *project_folder;      // if they come from a project file, whose paths start there
};

// A project file is shared between systems, so a backslash is a separator on them all.
char *mk_path_from_project(mk_job *job, mk_pool *pool, const char *folder, const char *path);

// The garment, prop or clip file that was named last; NULL if there is none.
static inline mk_addition *mk_last_addition(const mk_settings *settings)
{
    const mk_load_options *load = &settings->load;
    return load->addition_count > 0 ? (mk_addition *)&load->additions[load->addition_count - 1] : NULL;
}

#endif
