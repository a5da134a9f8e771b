#include "base/parallel.h"

typedef struct team {
    mk_job *job;
    const char *stage;
    mk_item_task *task;
    void *argument;
    uint32_t item_count;
    atomic_uint_fast64_t next_item;
    atomic_uint items_done;
} team;

uint32_t mk_worker_count(const mk_job *job, uint32_t item_count)
{
    uint32_t workers = MK_MIN(MK_MIN(job->context.threads, item_count), MK_MOST_WORKERS);
    return MK_MAX(workers, 1);
}

static void work(void *argument, uint32_t worker)
{
    team *t = argument;
    while (!mk_job_failed(t->job)) {
        uint64_t item = atomic_fetch_add(&t->next_item, 1);
        if (item >= t->item_count || !t->task(t->argument, (uint32_t)item, worker))
            return;
        if (t->stage)
            mk_progress(t->job, t->stage, (atomic_fetch_add(&t->items_done, 1) + 1.0) / t->item_count);
    }
}

bool mk_parallel_for(mk_job *job, const char *stage, uint32_t item_count, mk_item_task *task, void *argument)
{
    team t = {.job = job, .stage = stage, .task = task, .argument = argument, .item_count = item_count};
    uint32_t workers = mk_worker_count(job, item_count);
    if (workers > 1 && job->context.parallel_for)
        job->context.parallel_for(job->context.user, work, &t, workers);
    else
        mk_os_run_on_threads(work, &t, workers);
    return !mk_job_failed(job);
}

void mk_outbox_reserve(mk_outbox *outbox, uint32_t item)
{
    mk_os_enter(&outbox->monitor);
    while (item - outbox->next >= outbox->depth)
        mk_os_wait(&outbox->monitor);
    mk_os_leave(&outbox->monitor);
}

void mk_outbox_post(mk_outbox *outbox, uint32_t item)
{
    mk_os_enter(&outbox->monitor);
    outbox->posted[item % outbox->depth] = true;
    while (!outbox->delivering && outbox->posted[outbox->next % outbox->depth]) {
        uint32_t due = outbox->next;
        outbox->delivering = true;
        mk_os_leave(&outbox->monitor);
        outbox->deliver(outbox->argument, due);
        mk_os_enter(&outbox->monitor);
        outbox->delivering = outbox->posted[due % outbox->depth] = false;
        outbox->next++;
        mk_os_wake_all(&outbox->monitor);
    }
    mk_os_leave(&outbox->monitor);
}
