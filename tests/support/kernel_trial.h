// Runs every kernel of a set, but the fit's (see fit_test.c), on seeded input, hard cases included, and
// digests all that it writes. It needs no test library, so that it can also be built for another processor.
#ifndef TESTS_SUPPORT_KERNEL_TRIAL_H
#define TESTS_SUPPORT_KERNEL_TRIAL_H

#include "kernel/kernel.h"

enum {
    TRIAL_KERNELS = 13
};

typedef struct kernel_trial {
    uint64_t digests[TRIAL_KERNELS]; // in the order of mk_kernels
} kernel_trial;

kernel_trial run_kernel_trial(const mk_kernels *kernels);

#endif
