// A context that counts its memory, and can fail one allocation or cancel at one report of progress.
#ifndef TESTS_SUPPORT_METER_H
#define TESTS_SUPPORT_METER_H

#include <meshkiln/core.h>

#include <stdatomic.h>

// It must stay where it is. Any number of threads may use it.
typedef struct meter {
    mk_context context;
    atomic_long live_blocks, allocations, reports;
    long failing_allocation, cancelling_report; // counted from 1
} meter;

// With one thread, and nothing set to fail.
void meter_init(meter *m);
// Makes the `turn`th allocation from now fail (MK_ERROR_MEMORY), or that report cancel (MK_CANCELLED).
void meter_arm(meter *m, mk_status failure, long turn);
bool meter_tripped(const meter *m);

// Destroys whatever it makes.
typedef mk_status meter_attempt(const mk_context *context, const void *argument, mk_error *error);

// Opens the manifest at `path`.
meter_attempt attempt_decoding;

// Arms each turn until one is never reached. Every attempt must report its failure and leak nothing, and the
// last must succeed. Returns how many failed.
long meter_sweep(meter *m, mk_status failure, meter_attempt *attempt, const void *argument);
// The same for allocations, with a fresh meter.
void fail_each_allocation(meter_attempt *attempt, const void *argument);

#endif
