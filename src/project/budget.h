// Splits one byte budget among bakes, so that the worst error, as a share of each model's size, is least.
#ifndef MK_PROJECT_BUDGET_H
#define MK_PROJECT_BUDGET_H

#include "base/pool.h"

// Error budgets come from a fixed ladder, from 0.001% up, in steps of about an eighth. So a small change to
// one model seldom moves the others, and sizes that were found once can be kept.
enum {
    MK_BUDGET_STEPS = 100
};

double mk_step_percent(int step);

#define MK_OUT_OF_REACH UINT64_MAX

// A bake's texture bytes at each step: 0 until it is known.
typedef struct mk_size_curve {
    uint64_t bytes[MK_BUDGET_STEPS];
} mk_size_curve;

typedef struct mk_share {
    mk_size_curve *sizes;
    int step;
    bool settled;
} mk_share;

// Fills in the size at `step` of each share that is not settled.
typedef bool mk_size_finder(void *argument, int step);

// Sets every step. If even the last step takes more than `budget`, that is the step, and `*bytes` shows it.
bool mk_split_budget(mk_share *shares, uint32_t count, uint64_t budget, mk_size_finder *find, void *argument,
                     uint64_t *bytes);

#endif
