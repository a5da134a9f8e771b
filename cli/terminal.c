#include "terminal.h"

#include "platform.h"

enum {
    BAR_WIDTH = 30
};
#define REDRAW_SECONDS 0.08

static bool is_terminal;
static bool bar_is_showing;
static double last_drawn;

void cli_terminal_begin(void)
{
    is_terminal = cli_has_terminal();
    last_drawn = cli_seconds();
}

void cli_terminal_lock(void)
{
    cli_lock(CLI_TERMINAL);
    if (bar_is_showing)
        fputs("\r\033[K", stderr);
    bar_is_showing = false;
}

void cli_terminal_unlock(void)
{
    cli_unlock(CLI_TERMINAL);
}

void cli_terminal_progress(const char *stage, double done)
{
    if (!is_terminal)
        return;
    cli_lock(CLI_TERMINAL);
    if (cli_seconds() - last_drawn >= REDRAW_SECONDS) {
        char bar[BAR_WIDTH + 1] = {0};
        for (int i = 0; i < BAR_WIDTH; i++)
            bar[i] = i < done * BAR_WIDTH ? '#' : '.';
        fprintf(stderr, "\r[%s] %3.0f%% %.40s\033[K", bar, 100 * done, stage);
        bar_is_showing = true;
        last_drawn = cli_seconds();
    }
    cli_unlock(CLI_TERMINAL);
}
