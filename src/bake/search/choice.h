// Chooses how a bake is stored: its mode, and under an error budget its bones, precision and frames too.
#ifndef MK_BAKE_SEARCH_CHOICE_H
#define MK_BAKE_SEARCH_CHOICE_H

#include "bake/kinds/bone/rig.h"
#include "bake/search/trial.h"

// Those that the target can load, the one that it likes best first.
typedef struct mk_precisions {
    mk_precision items[4];
    uint32_t count;
} mk_precisions;

typedef struct mk_choice {
    mk_design design;
    const mk_manifest_clip *clips; // the plan's, with their frames and steps
    const mk_trial *trial;         // which has measured the design; NULL if the writer is to do that
    double budget;                 // metres; 0 if there is none
    const mk_bake_candidate *candidates;
    uint32_t candidate_count;
    const char *hint;
} mk_choice;

bool mk_choose_bake(mk_job *job, const mk_bake_plan *plan, mk_choice *choice);

// Whether mk_choose_bake may change more of the plain choice than its steps and its hint.
bool mk_bake_needs_choice(const mk_bake_plan *plan);
// The kind, precision and frames that the options give.
mk_choice mk_plain_choice(const mk_bake_plan *plan);

// For the files of this folder.

// Advice, if bones would make a vertex bake far smaller. From the meshes alone, so that it costs nothing.
const char *mk_hint_at_bones(mk_job *job, const mk_bake_plan *plan, mk_precision precision);
// The smallest bake within the search's budget, or an error that gives the best there is.
bool mk_search_bakes(mk_search *search, mk_choice *choice);
// The same, but the choice is left without a trial if none is within the budget and the search's
// `most_bytes`. `bytes` is then an estimate, or UINT64_MAX if there is none or it is far too large.
bool mk_try_budget(mk_search *search, mk_choice *choice, uint64_t *bytes);
mk_precisions mk_precisions_to_try(const mk_bake_options *options);
// What a percentage is of. A first frame that is scaled to nothing has no size: then, all that the clips
// reach.
bool mk_model_size(mk_job *job, const mk_bake_plan *plan, double *size);

// The scene's own rig or, with `bones` in the options, one of that many fitted bones. It is surveyed.
const mk_baked_rig *mk_first_rig(const mk_search *search);

#endif
