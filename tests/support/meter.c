#include "support/meter.h"

#include "support/testing.h"

#include <meshkiln/decode.h>

#include <stdlib.h>

static void *allocate(void *user, size_t bytes)
{
    meter *m = user;
    if (++m->allocations == m->failing_allocation)
        return NULL;
    m->live_blocks++;
    return malloc(bytes);
}

static void release(void *user, void *block)
{
    ((meter *)user)->live_blocks--;
    free(block);
}

// Progress that is out of range cancels too, which no test expects.
static bool on_progress(void *user, const char *stage, double done)
{
    meter *m = user;
    return stage && done >= 0 && done <= 1 && ++m->reports != m->cancelling_report;
}

void meter_init(meter *m)
{
    *m = (meter){.context = {.size = sizeof(mk_context),
                             .user = m,
                             .allocate = allocate,
                             .release = release,
                             .on_progress = on_progress,
                             .threads = 1}};
}

void meter_arm(meter *m, mk_status failure, long turn)
{
    m->failing_allocation = failure == MK_ERROR_MEMORY ? m->allocations + turn : 0;
    m->cancelling_report = failure == MK_CANCELLED ? m->reports + turn : 0;
}

bool meter_tripped(const meter *m)
{
    return (m->failing_allocation > 0 && m->allocations >= m->failing_allocation) ||
           (m->cancelling_report > 0 && m->reports >= m->cancelling_report);
}

long meter_sweep(meter *m, mk_status failure, meter_attempt *attempt, const void *argument)
{
    long live_before = m->live_blocks;
    for (long turn = 1;; turn++) {
        meter_arm(m, failure, turn);
        mk_error error = {0};
        mk_status status = attempt(&m->context, argument, &error);
        bool tripped = meter_tripped(m);
        if (status != (tripped ? failure : MK_OK) || m->live_blocks != live_before)
            fail_msg("turn %ld%s: status %d, %ld blocks leaked: %s: %s", turn, tripped ? "" : ", not reached",
                     status, m->live_blocks - live_before, error.file, error.cause);
        if (!tripped) {
            meter_arm(m, MK_OK, 0);
            return turn - 1;
        }
    }
}

void fail_each_allocation(meter_attempt *attempt, const void *argument)
{
    meter m;
    meter_init(&m);
    assert_true(meter_sweep(&m, MK_ERROR_MEMORY, attempt, argument) > 0);
}

mk_status attempt_decoding(const mk_context *context, const void *path, mk_error *error)
{
    mk_decoder *decoder = NULL;
    mk_status status = mk_decoder_open(context, path, NULL, &decoder, error);
    mk_decoder_destroy(decoder);
    return status;
}
