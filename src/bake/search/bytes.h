// The least error that a number of bytes allows. Errors here are shares of a model's size.
#ifndef MK_BAKE_SEARCH_BYTES_H
#define MK_BAKE_SEARCH_BYTES_H

#include "bake/search/choice.h"

// The size of the smallest bakes within an error, which may be an estimate if that is too large. It is
// UINT64_MAX if there are none, or they are far too large.
typedef bool mk_size_query(void *argument, double error, uint64_t *bytes);

// Asks for sizes, each nearer to `most_bytes`, until one all but fills it or no smaller error will fit. The
// caller keeps the answer that it likes best: those that fit come in order of falling error.
bool mk_close_in_on_bytes(uint64_t most_bytes, mk_size_query *query, void *argument);

// Searches of one plan under one error budget after another. It must not be moved.
typedef struct mk_sizer {
    mk_bake_plan plan;
    mk_search search;
    double size;       // of the model
    uint64_t smallest; // of all its answers
    mk_choice best;    // the most exact that fits; it has no trial until one does
    mk_pool pool;      // which that lives in; the caller frees it
} mk_sizer;

bool mk_sizer_begin(mk_job *job, const mk_bake_plan *plan, uint64_t most_bytes, mk_sizer *sizer);
// An mk_size_query, of a sizer.
bool mk_size_within(void *sizer, double error, uint64_t *bytes);

// The most exact bake within the options' `max_bytes`, or an error that gives the smallest there is.
bool mk_choose_within_bytes(mk_job *job, const mk_bake_plan *plan, mk_choice *choice);

#endif
