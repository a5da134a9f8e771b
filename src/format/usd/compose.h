// Composition: finding a prim's opinions from its parent's.
#ifndef MK_FORMAT_USD_COMPOSE_H
#define MK_FORMAT_USD_COMPOSE_H

#include "format/usd/opinions.h"

// One of the load options' `usd_variants`, and what has come of it.
typedef struct mk_usd_choice {
    const char *prim; // NULL for any
    const char *set, *variant;
    bool is_taken;
    MK_ARRAY(const char *) offered; // by a set of that name that lacks the variant
} mk_usd_choice;

typedef struct mk_usd_composer {
    mk_usd_files *files;
    mk_usd_choice *choices;
    uint32_t choice_count, arc_count;
} mk_usd_composer;

// Reads the choices, and gives the opinions of the stage's root.
bool mk_usd_begin_composing(mk_usd_composer *composer, mk_usd_files *files, const mk_usd_layer *root,
                            mk_usd_opinions *opinions);
// For the prim at `path`, whose parent has `above` for its children. `within` are those for its own.
bool mk_usd_compose(mk_usd_composer *composer, const mk_usd_opinions *above, const char *name,
                    const char *path, mk_usd_opinions *opinions, mk_usd_opinions *within);
// Refuses a choice that its set lacks, and warns of one with no set.
bool mk_usd_check_choices(const mk_usd_composer *composer);

#endif
