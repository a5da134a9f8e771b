// What the files of one search under an error budget share.
#ifndef MK_BAKE_SEARCH_DESIGNS_H
#define MK_BAKE_SEARCH_DESIGNS_H

#include "bake/kinds/bone/design.h"
#include "bake/search/choice.h"

typedef struct mk_design_search {
    mk_search *search;
    mk_precisions precisions;
    MK_ARRAY(mk_trial) trials;
} mk_design_search;

// With `tried`, only among those that are known or thought to fit. NULL if there is none.
mk_trial *mk_smallest_trial(const mk_design_search *s, bool tried);
// Of the smallest that fits; UINT64_MAX if none does.
uint64_t mk_bytes_to_beat(const mk_design_search *s);
// No more than that. Past the search's most bytes, a size still tells how far off the budget is; but far past
// them it is not worth finding.
uint64_t mk_bytes_of_interest(const mk_design_search *s);

// How far the bones alone may leave a slot. Level 0 is the most, and each of the others gives more slots a
// residue.
mk_tolerance mk_misfit_tolerance(const mk_search *search, size_t level);
// Sets `flags`, if given, for those slots.
uint32_t mk_count_misfits(const mk_baked_rig *rig, mk_tolerance tolerance, bool *flags);

// These add trials.
bool mk_try_rig(mk_design_search *s, const mk_baked_rig *rig);
bool mk_try_fitted_bones(mk_design_search *s, const mk_baked_rig *own);

// Records the least error that any trial could have, and its cause.
bool mk_fail_with_best(const mk_design_search *s);
bool mk_list_candidates(const mk_design_search *s, mk_choice *choice);

#endif
