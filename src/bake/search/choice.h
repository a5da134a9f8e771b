// Chooses how a bake is stored: its mode, and under an error budget its bones, precision and frames too.
#ifndef MK_BAKE_SEARCH_CHOICE_H
#define MK_BAKE_SEARCH_CHOICE_H

#include "bake/search/trial.h"

// Those that the target can load, the one that it likes best first.
typedef struct mk_precisions {
    mk_precision items[4];
    uint32_t count;
} mk_precisions;

typedef struct mk_choice {
    const mk_trial *trial; // confirmed; NULL for a plain vertex bake, which measures itself
    const mk_bake_candidate *candidates;
    uint32_t candidate_count;
    const char *hint;
} mk_choice;

// Whether mk_choose_bake may do more than give a hint.
bool mk_bake_needs_choice(const mk_bake_plan *plan);
// The plan's clips have their steps. Sets their frames and the options' precision.
bool mk_choose_bake(mk_job *job, mk_bake_plan *plan, const mk_precisions *precisions, mk_choice *choice);

// The chosen textures, in either mode: laid out in the manifest, and then written.
bool mk_plan_choice(mk_job *job, mk_bake_plan *plan, const mk_choice *choice);
bool mk_write_choice(mk_job *job, mk_output *output, mk_bake_plan *plan, const mk_choice *choice);

// The smallest bake within the search's budget, or an error that gives the best there is.
bool mk_search_bakes(mk_search *search, const mk_precisions *precisions, mk_choice *choice);

// The mode that the options come to: vertex, bone or auto.
mk_bake_mode mk_wanted_mode(const mk_bake_options *options);
// The scene's own rig or, with `bones` in the options, one of that many fitted bones. It is surveyed.
const mk_baked_rig *mk_first_rig(const mk_search *search);

#endif
