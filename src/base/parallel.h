// Work spread over the context's threads.
#ifndef MK_BASE_PARALLEL_H
#define MK_BASE_PARALLEL_H

#include "base/job.h"
#include "platform/platform.h"

// `worker` is below mk_worker_count, and no two items run on one worker at once: it picks a workspace.
// Return false after recording an error.
typedef bool mk_item_task(void *argument, uint32_t item, uint32_t worker);

uint32_t mk_worker_count(const mk_job *job, uint32_t item_count);

// Runs each item once. Items start in ascending order, and none starts after the job has failed.
// With a `stage`, progress is reported and cancellation noticed between items.
bool mk_parallel_for(mk_job *job, const char *stage, uint32_t item_count, mk_item_task *task, void *argument);

enum {
    MK_MOST_WORKERS = MK_OS_MOST_THREADS,
    MK_DEEPEST_OUTBOX = MK_MOST_WORKERS + 1
};

// Delivers the results of a parallel-for one at a time and in order (to append them to a file, say) without
// making a worker wait for its turn. Item i keeps its result in the caller's buffer i % depth. Every item
// that starts must reserve and post, even after a failure.
typedef struct mk_outbox {
    mk_os_monitor monitor;
    uint32_t depth;
    void (*deliver)(void *argument, uint32_t item);
    void *argument;
    uint32_t next;
    bool delivering;
    bool posted[MK_DEEPEST_OUTBOX];
} mk_outbox;

#define MK_OUTBOX_INIT .monitor = MK_OS_MONITOR_INIT

// Waits until the item's buffer is free.
void mk_outbox_reserve(mk_outbox *outbox, uint32_t item);
// Delivers whatever is now due, unless another worker is already at it.
void mk_outbox_post(mk_outbox *outbox, uint32_t item);

#endif
