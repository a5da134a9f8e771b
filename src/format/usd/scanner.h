// The words of a text layer, read through a window so that the file need not fit in memory.
#ifndef MK_FORMAT_USD_SCANNER_H
#define MK_FORMAT_USD_SCANNER_H

#include "base/buffer.h"
#include "format/usd/layer.h"

enum {
    MK_USD_END = -1 // of the file, and all that follows a failure
};

typedef struct mk_usd_scanner {
    mk_usd_loader *loader;
    const mk_usd_layer *layer;
    uint8_t *window;
    uint64_t window_start, line;
    size_t at, filled;
    mk_buffer word;
} mk_usd_scanner;

bool mk_usd_begin_scanning(mk_usd_scanner *scanner, mk_usd_loader *loader, const mk_usd_layer *layer,
                           mk_pool *scratch);

// The next character that is no space or comment, without taking it.
int mk_usd_peek(mk_usd_scanner *scanner);
// Takes it if it is next.
bool mk_usd_accept(mk_usd_scanner *scanner, char wanted);
bool mk_usd_expect(mk_usd_scanner *scanner, char wanted);
// An error that names the line. It is false.
bool mk_usd_expected(mk_usd_scanner *scanner, const char *what);

// These last until the next is read, and are NULL on failure. A name may have colons and dots in it.
const char *mk_usd_scan_name(mk_usd_scanner *scanner);
// What is within quotes, @s or angle brackets.
const char *mk_usd_scan_quoted(mk_usd_scanner *scanner);
// A copy that lasts. NULL stays NULL.
const char *mk_usd_keep(mk_usd_scanner *scanner, const char *word);

bool mk_usd_scan_number(mk_usd_scanner *scanner, double *number);
// Passes over a number, a tuple, or the rest of an array whose bracket has been taken, and notes its range
// and count.
bool mk_usd_pass_numbers(mk_usd_scanner *scanner, bool in_array, mk_usd_value *value);
// Passes over a value of any kind.
bool mk_usd_pass_value(mk_usd_scanner *scanner);

static inline bool mk_usd_opens_quote(int c)
{
    return c == '"' || c == '\'' || c == '@' || c == '<';
}

static inline bool mk_usd_parts_numbers(int c)
{
    return c == ' ' || c == ',' || c == '(' || c == ')' || c == '[' || c == ']' || c == '\n' || c == '\r' ||
           c == '\t' || c == '#';
}

#endif
