#include "platform/platform.h"

typedef struct worker {
    pthread_t thread;
    mk_task *task;
    void *argument;
    uint32_t number;
} worker;

static void *run_worker(void *argument)
{
    const worker *w = argument;
    w->task(w->argument, w->number);
    return NULL;
}

void mk_os_run_on_threads(mk_task *task, void *argument, uint32_t count)
{
    worker workers[MK_OS_MOST_THREADS];
    uint32_t running = 1;
    for (; running < count && running < MK_OS_MOST_THREADS; running++) {
        worker *w = &workers[running];
        *w = (worker){.task = task, .argument = argument, .number = running};
        if (pthread_create(&w->thread, NULL, run_worker, w) != 0)
            break;
    }
    task(argument, 0);
    for (uint32_t i = 1; i < running; i++)
        pthread_join(workers[i].thread, NULL);
}

void mk_os_enter(mk_os_monitor *monitor)
{
    pthread_mutex_lock(&monitor->mutex);
}

void mk_os_leave(mk_os_monitor *monitor)
{
    pthread_mutex_unlock(&monitor->mutex);
}

void mk_os_wait(mk_os_monitor *monitor)
{
    pthread_cond_wait(&monitor->changed, &monitor->mutex);
}

void mk_os_wake_all(mk_os_monitor *monitor)
{
    pthread_cond_broadcast(&monitor->changed);
}
