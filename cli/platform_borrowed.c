// The calls that the Windows and WebAssembly programs take straight from the library's platform layer.
#include "platform.h"

#include "platform/platform.h"

#include <string.h>

uint32_t cli_core_count(void)
{
    return mk_os_core_count();
}

typedef struct task {
    void (*work)(void *argument);
    void *argument;
} task;

static void run_task(void *argument, uint32_t number)
{
    (void)number;
    const task *t = argument;
    t->work(t->argument);
}

void cli_run_on_threads(uint32_t count, void (*work)(void *argument), void *argument)
{
    mk_os_run_on_threads(run_task, &(task){work, argument}, count);
}

const char *cli_file_name(const char *path)
{
    const char *name = path + mk_os_root_length(path);
    for (const char *separator; (separator = strpbrk(name, mk_os_separators()));)
        name = separator + 1;
    return name;
}

bool cli_is_same_file(const char *a, const char *b)
{
    mk_os_status first = mk_os_path_status(a);
    mk_os_status second = mk_os_path_status(b);
    return first.kind != MK_OS_ABSENT && first.kind == second.kind && first.volume == second.volume &&
           first.number == second.number;
}
