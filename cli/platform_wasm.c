// With platform_borrowed.c, the program under Node or in memory. npm/ is its other half.
#include "platform.h"

#include "platform/wasm/host.h"

#include <emscripten.h>
#include <errno.h>
#include <stdatomic.h>
#include <stdlib.h>

static atomic_bool interrupted;
static mk_os_monitor locks[] = {[CLI_SESSION] = MK_OS_MONITOR_INIT, [CLI_TERMINAL] = MK_OS_MONITOR_INIT};

// Node's main thread calls this on a signal, while the program runs on others.
void cli_interrupt(void);
EMSCRIPTEN_KEEPALIVE void cli_interrupt(void)
{
    atomic_store(&interrupted, true);
}

char **cli_platform_begin(int *count, char **arguments)
{
    (void)count;
    // Each write waits for Node's main thread, so few and large ones are best.
    static char buffer[1 << 16];
    setvbuf(stdout, buffer, _IOFBF, sizeof buffer);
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
    return mk_host_has_terminal();
}

double cli_seconds(void)
{
    return emscripten_get_now() / 1000;
}

void cli_prepare_heap(void)
{
}

void cli_lock(cli_resource resource)
{
    mk_os_enter(&locks[resource]);
}

void cli_unlock(cli_resource resource)
{
    if (resource == CLI_TERMINAL)
        fflush(stdout);
    mk_os_leave(&locks[resource]);
}

static mk_os_error replace_with(const char *path, mk_bytes text)
{
    mk_os_kind kind = mk_os_path_status(path).kind;
    if (kind != MK_OS_ABSENT && kind != MK_OS_FILE)
        return mk_host_overwrite(path, text.data, text.size);
    char draft[MK_OS_PATH_SIZE + 32];
    snprintf(draft, sizeof draft, "%s.%u.new", path, mk_host_process_id());
    mk_os_file file;
    mk_os_error error = mk_os_create(draft, &file);
    if (error)
        return error;
    error = mk_os_write(file, 0, text);
    mk_os_error closing = mk_os_close(file);
    if (error || (error = closing) != 0 || (error = mk_os_replace(draft, path)) != 0)
        mk_os_remove_file(draft);
    return error;
}

const char *cli_replace_file(const char *path, void (*print)(FILE *file, void *argument), void *argument)
{
    static _Thread_local char reason[256];
    char *text = NULL;
    size_t size = 0;
    FILE *memory = open_memstream(&text, &size);
    if (memory)
        print(memory, argument);
    bool printed = memory && !ferror(memory);
    printed = memory && fclose(memory) == 0 && printed;
    mk_os_error error = printed ? replace_with(path, (mk_bytes){text, size}) : ENOMEM;
    free(text);
    mk_os_describe(error, reason, sizeof reason);
    return error ? reason : NULL;
}
