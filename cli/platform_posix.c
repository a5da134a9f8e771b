#include "platform.h"

#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#if defined(__GLIBC__)
#include <malloc.h>
#include <sys/mman.h>
#endif

static atomic_bool interrupted;
static pthread_mutex_t mutexes[] = {
    [CLI_SESSION] = PTHREAD_MUTEX_INITIALIZER, [CLI_TERMINAL] = PTHREAD_MUTEX_INITIALIZER};

static void note_interrupt(int number)
{
    (void)number;
    atomic_store(&interrupted, true);
}

char **cli_platform_begin(int *count, char **arguments)
{
    (void)count;
    struct sigaction action = {.sa_handler = note_interrupt, .sa_flags = SA_RESETHAND | SA_RESTART};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    // A file-size limit is then a failed write like any other.
    signal(SIGXFSZ, SIG_IGN);
    return arguments;
}

size_t cli_expand_wildcards(const char *operand, char ***paths)
{
    (void)operand;
    *paths = NULL;
    return 0;
}

bool cli_interrupted(void)
{
    return atomic_load(&interrupted);
}

bool cli_has_terminal(void)
{
    return isatty(STDERR_FILENO);
}

double cli_seconds(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

void cli_prepare_heap(void)
{
#if defined(__GLIBC__)
    const size_t huge_page = (size_t)2 << 20;
    const size_t room = 12 * huge_page;
    mallopt(M_MMAP_THRESHOLD, 32 << 20);
    mallopt(M_TRIM_THRESHOLD, 256 << 20);
    // The block is never touched, and once freed it is where the next ones come from.
    char *block = malloc(room);
    if (block)
        madvise(block + -(uintptr_t)block % huge_page, room - huge_page, MADV_HUGEPAGE);
    free(block);
#endif
}

uint32_t cli_core_count(void)
{
#if defined(__linux__)
    cpu_set_t cores;
    long count = sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
#else
    long count = sysconf(_SC_NPROCESSORS_ONLN);
#endif
    return count > 1 ? (uint32_t)count : 1;
}

typedef struct task {
    void (*work)(void *argument);
    void *argument;
} task;

static void *run_task(void *argument)
{
    const task *t = argument;
    t->work(t->argument);
    return NULL;
}

void cli_run_on_threads(uint32_t count, void (*work)(void *argument), void *argument)
{
    task t = {work, argument};
    pthread_t *threads = calloc(count, sizeof *threads);
    uint32_t started = 0;
    while (threads && started + 1 < count && pthread_create(&threads[started], NULL, run_task, &t) == 0)
        started++;
    work(argument);
    for (uint32_t i = 0; i < started; i++)
        pthread_join(threads[i], NULL);
    free(threads);
}

void cli_lock(cli_resource resource)
{
    pthread_mutex_lock(&mutexes[resource]);
}

void cli_unlock(cli_resource resource)
{
    pthread_mutex_unlock(&mutexes[resource]);
}

const char *cli_file_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

bool cli_is_same_file(const char *a, const char *b)
{
    struct stat first;
    struct stat second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

const char *cli_replace_file(const char *path, void (*print)(FILE *file, void *argument), void *argument)
{
    struct stat earlier;
    bool in_place = stat(path, &earlier) == 0 && !S_ISREG(earlier.st_mode);
    char *draft;
    if (asprintf(&draft, "%s.%ld.new", path, (long)getpid()) < 0)
        return strerror(ENOMEM);
    FILE *file = in_place ? fopen(path, "w") : fopen(draft, "wx");
    const char *reason = file ? NULL : strerror(errno);
    if (file) {
        print(file, argument);
        bool written = !ferror(file);
        if (fclose(file) != 0 || !written || (!in_place && rename(draft, path) != 0))
            reason = strerror(errno);
        if (reason && !in_place)
            remove(draft);
    }
    free(draft);
    return reason;
}
