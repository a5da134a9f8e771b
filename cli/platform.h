// The program's every call to the system. The rest of cli/ is plain C11. Paths and arguments are UTF-8.
#ifndef CLI_PLATFORM_H
#define CLI_PLATFORM_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

// Call it first. Sets up Ctrl-C and the standard streams, and returns main's arguments in UTF-8.
char **cli_platform_begin(int *count, char **arguments);
// Where the shell leaves wildcards to the program, gives the paths that match, in order and for the life of
// the process. Returns how many; 0 means that the operand stands as it is.
size_t cli_expand_wildcards(const char *operand, char ***paths);
// The user has asked the program to stop. Asking twice ends it on the spot.
bool cli_interrupted(void);
// Standard error is a terminal that takes ANSI escapes.
bool cli_has_terminal(void);
// On a clock that never goes back.
double cli_seconds(void);

// Page faults are half the time of a short run. This has freed memory reused, and the start of the heap
// backed by huge pages where the system allows. Call it early, on one thread.
void cli_prepare_heap(void);

// The cores that this process may use.
uint32_t cli_core_count(void);
// Calls `work` on up to `count` threads at once, this one included, and waits for them all.
void cli_run_on_threads(uint32_t count, void (*work)(void *argument), void *argument);

// A thread that needs both takes the session first.
typedef enum cli_resource {
    CLI_SESSION,
    CLI_TERMINAL
} cli_resource;

void cli_lock(cli_resource resource);
void cli_unlock(cli_resource resource);

// What follows a path's root and its last separator.
const char *cli_file_name(const char *path);
// Both exist and are one file, by whatever names or links.
bool cli_is_same_file(const char *a, const char *b);
// Replaces a file, whole or not at all, with what `print` writes. A device or a pipe is written to instead.
// Returns NULL, or the reason for failing.
const char *cli_replace_file(const char *path, void (*print)(FILE *file, void *argument), void *argument);

#endif
