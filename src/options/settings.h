// What the public mk_settings holds.
#ifndef MK_OPTIONS_SETTINGS_H
#define MK_OPTIONS_SETTINGS_H

#include "options/table.h"

struct mk_settings {
    mk_pool pool;
    mk_context context;
    mk_load_options load;
    mk_bake_options bake;
    mk_save_options save;
    mk_merge_options merge;
};

// The garment, prop or clip file that was named last; NULL if there is none.
static inline mk_addition *mk_last_addition(const mk_settings *settings)
{
    const mk_load_options *load = &settings->load;
    return load->addition_count > 0 ? (mk_addition *)&load->additions[load->addition_count - 1] : NULL;
}

#endif
