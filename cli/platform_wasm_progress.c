// Takes the place of terminal.c in the build that runs in memory, on one thread, whose caller shows progress.
#include "platform/wasm/host.h"
#include "terminal.h"

void cli_terminal_begin(void)
{
}

void cli_terminal_lock(void)
{
}

void cli_terminal_unlock(void)
{
}

void cli_terminal_progress(const char *stage, double done)
{
    mk_host_progress(stage, done);
}
