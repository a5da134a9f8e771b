#include "terminal.h"

#include "platform.h"

#include <math.h>
#include <string.h>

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

// Nobody knows how many stages are to come, so each takes a share of what is left of the bar.
static double advance(const char *stage, double done)
{
    static char current[41];
    static double position, start, span, done_at_start;
    if (strncmp(stage, current, sizeof current - 1) != 0) {
        snprintf(current, sizeof current, "%s", stage);
        bool is_main = strcmp(stage, "baking") == 0 || strcmp(stage, "writing") == 0;
        start = position;
        span = (1 - position) * (is_main ? 0.9 : 0.15);
        done_at_start = done;
    }
    position = fmax(position, start + (done - done_at_start) * span);
    return position;
}

void cli_terminal_progress(const char *stage, double done)
{
    if (!is_terminal)
        return;
    cli_lock(CLI_TERMINAL);
    done = advance(stage, done);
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
