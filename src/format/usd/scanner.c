#include "format/usd/scanner.h"

#include "base/number.h"
#include "base/text.h"

#include <math.h>

enum {
    WINDOW_BYTES = 64 << 10
};

bool mk_usd_begin_scanning(mk_usd_scanner *s, mk_usd_loader *loader, const mk_usd_layer *layer,
                           mk_pool *scratch)
{
    *s = (mk_usd_scanner){
        .loader = loader,
        .layer = layer,
        .window = MK_NEW_RAW(loader->job, scratch, uint8_t, MK_MIN(layer->range.size, WINDOW_BYTES)),
        .line = 1,
        .word = mk_buffer_make(loader->job, scratch)};
    return s->window != NULL;
}

static void slide_window(mk_usd_scanner *s)
{
    s->window_start += s->at;
    s->at = 0;
    s->filled = (size_t)MK_MIN(s->layer->range.size - s->window_start, WINDOW_BYTES);
    if (!mk_progress(s->loader->job, "reading", 0) ||
        !mk_usd_read(s->loader->job, s->layer, s->window_start, s->window, s->filled))
        s->filled = 0;
}

static inline int ahead(mk_usd_scanner *s, size_t distance)
{
    if (s->at + distance >= s->filled)
        slide_window(s);
    return s->at + distance < s->filled ? s->window[s->at + distance] : MK_USD_END;
}

static inline int take(mk_usd_scanner *s)
{
    int c = ahead(s, 0);
    s->at += c != MK_USD_END;
    s->line += c == '\n';
    return c;
}

static bool take_text(mk_usd_scanner *s, const char *text)
{
    size_t length = 0;
    for (; text[length]; length++)
        if (ahead(s, length) != (uint8_t)text[length])
            return false;
    s->at += length;
    return true;
}

static void pass_line(mk_usd_scanner *s)
{
    for (int c = 0; c != '\n' && c != MK_USD_END;)
        c = take(s);
}

int mk_usd_peek(mk_usd_scanner *s)
{
    while (!mk_job_failed(s->loader->job)) {
        int c = ahead(s, 0);
        if (c == ' ' || c == '\n' || c == '\r' || c == '\t') {
            take(s);
        } else if (c == '#' || (c == '/' && ahead(s, 1) == '/')) {
            pass_line(s);
        } else if (c == '/' && take_text(s, "/*")) {
            while (!take_text(s, "*/") && take(s) != MK_USD_END) {
            }
        } else if (s->line > 1 || !take_text(s, "\xEF\xBB\xBF")) {
            return c;
        }
    }
    return MK_USD_END;
}

bool mk_usd_accept(mk_usd_scanner *s, char wanted)
{
    return mk_usd_peek(s) == wanted && take(s) == wanted;
}

bool mk_usd_expected(mk_usd_scanner *s, const char *what)
{
    return mk_usd_damaged(s->loader->job, s->layer, "line %llu: %s is expected%s",
                          (unsigned long long)s->line, what,
                          ahead(s, 0) == MK_USD_END ? ", but the file ends" : "");
}

bool mk_usd_expect(mk_usd_scanner *s, char wanted)
{
    return mk_usd_accept(s, wanted) || mk_usd_expected(s, (char[]){'\'', wanted, '\'', '\0'});
}

static bool is_in_number(int c)
{
    return (c >= '0' && c <= '9') || ((c | 32) >= 'a' && (c | 32) <= 'z') || c == '.' || c == '-' || c == '+';
}

static bool is_in_name(int c)
{
    return is_in_number(c) || c == '_' || c == ':' || c >= 128;
}

static bool add_to_word(mk_usd_scanner *s, int c)
{
    mk_append_char(&s->word, (char)c);
    return !s->word.failed && (s->word.size % WINDOW_BYTES || mk_usd_spend(s->loader, WINDOW_BYTES));
}

static const char *scan_word(mk_usd_scanner *s, bool (*belongs)(int), const char *what)
{
    s->word.size = 0;
    if (!belongs(mk_usd_peek(s)) && !mk_usd_expected(s, what))
        return NULL;
    while (belongs(ahead(s, 0)))
        if (!add_to_word(s, take(s)))
            return NULL;
    return mk_buffer_text(&s->word);
}

const char *mk_usd_scan_name(mk_usd_scanner *s)
{
    return scan_word(s, is_in_name, "a name");
}

const char *mk_usd_scan_quoted(mk_usd_scanner *s)
{
    int first = mk_usd_peek(s);
    if (!mk_usd_opens_quote(first) && !mk_usd_expected(s, "text in quotes"))
        return NULL;
    char closing[] = {(char)first, (char)first, (char)first, '\0'};
    bool is_long = take_text(s, closing);
    if (!is_long) {
        closing[0] = (char)(take(s) == '<' ? '>' : first);
        closing[1] = '\0';
    }
    s->word.size = 0;
    while (!take_text(s, closing)) {
        int c = ahead(s, 0);
        if ((c == MK_USD_END || (c == '\n' && !is_long)) && !mk_usd_expected(s, "a closing quote"))
            return NULL;
        take(s);
        // In an asset, a backslash is a separator of Windows.
        if (!add_to_word(s, c == '\\' && first != '@' ? take(s) : c))
            return NULL;
    }
    return s->word.size > 0 ? mk_buffer_text(&s->word) : "";
}

const char *mk_usd_keep(mk_usd_scanner *s, const char *word)
{
    return word && mk_usd_spend(s->loader, (double)strlen(word) + 32)
               ? mk_name_copy(s->loader->job, s->loader->pool, word)
               : NULL;
}

bool mk_usd_scan_number(mk_usd_scanner *s, double *number)
{
    const char *word = scan_word(s, is_in_number, "a number");
    return word && ((mk_parse_double(word, word + s->word.size, number) == word + s->word.size &&
                     isfinite(*number)) ||
                    mk_usd_expected(s, "a number"));
}

bool mk_usd_pass_numbers(mk_usd_scanner *s, bool in_array, mk_usd_value *value)
{
    (void)mk_usd_peek(s);
    value->at = s->window_start + s->at;
    uint64_t count = 0, open = in_array;
    do {
        int c = ahead(s, 0);
        if (is_in_number(c)) {
            count++;
            while (is_in_number(ahead(s, 0)))
                s->at++;
        } else if (!mk_usd_parts_numbers(c) || (open == 0 && c != '(')) {
            return mk_usd_expected(s, "a number");
        } else if (c == '#') {
            pass_line(s);
        } else {
            take(s);
            open += c == '(' || c == '[';
            open -= c == ')' || c == ']';
        }
    } while (open > 0);
    value->size = s->window_start + s->at - value->at;
    value->count = (uint32_t)count;
    return count < MK_NONE || mk_usd_expected(s, "a shorter array");
}

bool mk_usd_pass_value(mk_usd_scanner *s)
{
    uint64_t open = 0;
    do {
        int c = mk_usd_peek(s);
        bool closes = c == ')' || c == ']' || c == '}';
        if (c == MK_USD_END || (closes && open == 0))
            return mk_usd_expected(s, open ? "a closing bracket" : "a value");
        if (mk_usd_opens_quote(c) || is_in_name(c)) {
            if (!(is_in_name(c) ? mk_usd_scan_name : mk_usd_scan_quoted)(s))
                return false;
        } else {
            take(s);
            open += c == '(' || c == '[' || c == '{';
            open -= closes;
        }
    } while (open > 0);
    return true;
}
