// Standard error as a shared resource: messages and the progress bar.
#ifndef CLI_TERMINAL_H
#define CLI_TERMINAL_H

void cli_terminal_begin(void);
// Takes the terminal from other threads and wipes the progress bar off it, until the unlock.
void cli_terminal_lock(void);
void cli_terminal_unlock(void);
// Draws the bar now and then, if standard error is a terminal.
void cli_terminal_progress(const char *stage, double done);

#endif
