// Trials: how many frames a design needs to stay within an error budget.
//
// Measuring every slot is slow, so frame counts are first estimated roughly, on a few hundred test slots from
// all over the mesh. Only a promising design is then confirmed on every slot. Where that fails, the worst
// slots join the test slots, for this trial and all later ones, and the clip gets more frames until it
// passes.
#ifndef MK_BAKE_SEARCH_TRIAL_H
#define MK_BAKE_SEARCH_TRIAL_H

#include "bake/measure.h"

typedef enum mk_trial_state {
    MK_TRIAL_UNTRIED, // `bytes` is a lower bound
    MK_TRIAL_ESTIMATED,
    MK_TRIAL_CONFIRMED,
    MK_TRIAL_UNFIT,
} mk_trial_state;

typedef struct mk_trial {
    mk_design design;
    mk_trial_state state;
    mk_manifest_clip *clips; // the plan's, with frames, steps and, once confirmed, errors and bounds
    uint64_t bytes;
    double error;             // of an unfit one: the next, if that is too much, else at the plan's own frames
    double frame_error;       // the part that no frame rate removes; negative until it is found
    uint32_t test_slot_count; // when it was estimated
    float *slot_errors;       // once confirmed
} mk_trial;

// What the trials of one bake share.
typedef struct mk_search {
    mk_job *job;
    const mk_bake_plan *plan;
    double budget;       // metres; 0 accepts any error
    uint64_t most_bytes; // no larger trial is confirmed
    bool fixed_frames;
    const mk_breakpoints *breakpoints; // for each clip
    double *worst_times;               // likewise: the time at which it last did worst
    bool *is_test_slot;
    mk_subset test_slots;
} mk_search;

// All of it lives in the plan's pool.
bool mk_search_begin(mk_job *job, const mk_bake_plan *plan, double budget, mk_search *search);
// Some of the slots whose errors are largest, and more than `least`.
bool mk_add_test_slots(mk_search *search, const float *errors, double least);
bool mk_trial_begin(const mk_search *search, const mk_design *design, mk_trial *trial);
// With two frames a clip, unless its frames are fixed.
uint64_t mk_trial_least_bytes(const mk_search *search, const mk_trial *trial);
// Once only.
bool mk_trial_find_frame_error(const mk_search *search, mk_trial *trial);
// Leaves the trial untried if it turns out to need more than `most_bytes`. The frames of a `similar` trial,
// which may be NULL, are where it starts looking.
bool mk_trial_estimate(const mk_search *search, mk_trial *trial, uint64_t most_bytes,
                       const mk_trial *similar);
// Gives it the plan's own frames, with their size and error.
bool mk_trial_rule_out(const mk_search *search, mk_trial *trial);
bool mk_trial_confirm(mk_search *search, mk_trial *trial);

// About the least error that any frame rate gives a trial, and where that is.
typedef struct mk_best_error {
    double error, time;
    mk_manifest_clip clip; // with the frames that were tried
    bool limited;          // by the limit on frames
} mk_best_error;

bool mk_trial_best_error(const mk_search *search, const mk_trial *trial, mk_best_error *best);

uint64_t mk_trial_frames(const mk_search *search, const mk_trial *trial);

#endif
