// Paths need the same care here as in the library, so this file borrows its platform layer.
#include "platform.h"

#include "platform/windows/system.h"

#include <errno.h>
#include <fcntl.h>
#include <io.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

// The C runtime's own splitting of the command line, which no header declares.
// NOLINTNEXTLINE(bugprone-reserved-identifier)
int __wgetmainargs(int *count, wchar_t ***words, wchar_t ***environment, int expand, int *new_mode);

static atomic_bool interrupted;
static SRWLOCK locks[] = {[CLI_SESSION] = SRWLOCK_INIT, [CLI_TERMINAL] = SRWLOCK_INIT};
static UINT earlier_code_page;

static void *or_exit(void *memory)
{
    if (!memory) {
        fputs("meshkiln: out of memory\n", stderr);
        exit(1);
    }
    return memory;
}

// The shell goes on using the console.
static void restore_console(void)
{
    fflush(NULL);
    SetConsoleOutputCP(earlier_code_page);
}

static BOOL WINAPI note_interrupt(DWORD event)
{
    if (atomic_exchange(&interrupted, true)) {
        SetConsoleOutputCP(earlier_code_page);
        return FALSE;
    }
    // When its window closes, the process ends as this returns, so give it time to clear up.
    if (event != CTRL_C_EVENT && event != CTRL_BREAK_EVENT)
        Sleep(4000);
    return TRUE;
}

char **cli_platform_begin(int *count, char **arguments)
{
    SetConsoleCtrlHandler(note_interrupt, TRUE);
    earlier_code_page = GetConsoleOutputCP();
    SetConsoleOutputCP(CP_UTF8);
    atexit(restore_console);
    // Unbuffered, the bytes of one character would reach the console apart. cli_unlock flushes.
    for (int stream = 1; stream <= 2; stream++) {
        _setmode(stream, _O_BINARY);
        setvbuf(stream == 1 ? stdout : stderr, NULL, _IOFBF, 1 << 14);
    }

    wchar_t **words;
    wchar_t **environment;
    __wgetmainargs(count, &words, &environment, false, &(int){0});
    arguments = or_exit(calloc((size_t)*count + 1, sizeof *arguments));
    for (int i = 0; i < *count; i++) {
        int size = WideCharToMultiByte(CP_UTF8, 0, words[i], -1, NULL, 0, NULL, NULL);
        arguments[i] = or_exit(malloc((size_t)size));
        WideCharToMultiByte(CP_UTF8, 0, words[i], -1, arguments[i], size, NULL, NULL);
    }
    return arguments;
}

typedef struct matches {
    char **paths;
    size_t count;
} matches;

// A pattern, about the first of its names that has a wildcard.
typedef struct expansion {
    matches *found;
    const char *pattern, *name, *rest;
} expansion;

static void expand(matches *found, const char *pattern, size_t settled);

static bool expand_match(void *argument, const char *name)
{
    const expansion *e = argument;
    int start = (int)(e->name - e->pattern);
    char path[MK_OS_PATH_SIZE];
    if ((name[0] != '.' || e->name[0] == '.') &&
        snprintf(path, sizeof path, "%.*s%s%s", start, e->pattern, name, e->rest) < MK_OS_PATH_SIZE)
        expand(e->found, path, (size_t)start + strlen(name));
    return true;
}

static void expand(matches *found, const char *pattern, size_t settled)
{
    const char *wildcard = strpbrk(pattern + settled, "*?");
    if (wildcard) {
        const char *rest = wildcard + strcspn(wildcard, mk_os_separators());
        char *head = or_exit(_strdup(pattern));
        head[rest - pattern] = 0;
        mk_list_matches(head, expand_match,
                        &(expansion){found, pattern, pattern + (cli_file_name(head) - head), rest});
        free(head);
    } else if (mk_os_path_status(pattern).kind != MK_OS_ABSENT) {
        found->paths = or_exit(realloc(found->paths, (found->count + 1) * sizeof *found->paths));
        found->paths[found->count++] = or_exit(_strdup(pattern));
    }
}

static int compare_paths(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

size_t cli_expand_wildcards(const char *operand, char ***paths)
{
    matches found = {0};
    size_t root = mk_os_root_length(operand);
    if (strpbrk(operand + root, "*?"))
        expand(&found, operand, root);
    if (found.count > 0)
        qsort(found.paths, found.count, sizeof *found.paths, compare_paths);
    *paths = found.paths;
    return found.count;
}

bool cli_interrupted(void)
{
    return atomic_load(&interrupted);
}

bool cli_has_terminal(void)
{
    HANDLE console = GetStdHandle(STD_ERROR_HANDLE);
    DWORD mode;
    return GetConsoleMode(console, &mode) &&
           SetConsoleMode(console, mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
}

double cli_seconds(void)
{
    LARGE_INTEGER ticks;
    LARGE_INTEGER rate;
    QueryPerformanceCounter(&ticks);
    QueryPerformanceFrequency(&rate);
    return (double)ticks.QuadPart / (double)rate.QuadPart;
}

void cli_prepare_heap(void)
{
}

void cli_lock(cli_resource resource)
{
    AcquireSRWLockExclusive(&locks[resource]);
}

void cli_unlock(cli_resource resource)
{
    if (resource == CLI_TERMINAL) {
        fflush(stdout);
        fflush(stderr);
    }
    ReleaseSRWLockExclusive(&locks[resource]);
}

static mk_os_error print_to(HANDLE handle, void (*print)(FILE *file, void *argument), void *argument)
{
    FILE *file = or_exit(_fdopen(_open_osfhandle((intptr_t)handle, _O_BINARY), "wb"));
    print(file, argument);
    bool written = !ferror(file);
    return fclose(file) == 0 && written ? 0 : errno == ENOSPC ? ERROR_DISK_FULL : ERROR_WRITE_FAULT;
}

const char *cli_replace_file(const char *path, void (*print)(FILE *file, void *argument), void *argument)
{
    static _Thread_local char reason[256];
    mk_os_kind kind = mk_os_path_status(path).kind;
    bool in_place = kind != MK_OS_ABSENT && kind != MK_OS_FILE;
    char draft[MK_OS_PATH_SIZE + 32];
    snprintf(draft, sizeof draft, "%s.%lu.new", path, GetCurrentProcessId());
    HANDLE handle;
    mk_os_error error = mk_open_handle(in_place ? path : draft, GENERIC_WRITE, MK_SHARE_ALL,
                                       in_place ? OPEN_EXISTING : CREATE_NEW, 0, &handle);
    if (!error) {
        error = print_to(handle, print, argument);
        if (!in_place && (error || (error = mk_os_replace(draft, path)) != 0))
            mk_os_remove_file(draft);
    }
    if (error)
        mk_os_describe(error, reason, sizeof reason);
    return error ? reason : NULL;
}
