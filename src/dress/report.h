// Telling the caller how bones were paired.
#ifndef MK_DRESS_REPORT_H
#define MK_DRESS_REPORT_H

#include "dress/dress.h"
#include "dress/rest.h"

// To the fitting's callback and its record. `rest` is NULL if none was needed.
bool mk_report_pairs(mk_job *job, mk_pool *pool, const mk_pairs *pairs, mk_addition_kind kind,
                     const mk_found_rest *rest, const mk_fitting *fitting);

#endif
