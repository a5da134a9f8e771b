// The search under a budget of bytes.
#ifndef MK_BAKE_SEARCH_BYTES_H
#define MK_BAKE_SEARCH_BYTES_H

#include "bake/search/choice.h"

// The most exact bake within the options' `max_bytes`, or an error that gives the smallest there is.
bool mk_choose_within_bytes(mk_job *job, const mk_bake_plan *plan, mk_choice *choice);

#endif
