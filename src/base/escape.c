#include "base/escape.h"

#include <string.h>

// The length of a character that some language would take for more than text, or 0.
static size_t special_character(const unsigned char *at, unsigned *code)
{
    if (at[0] < 0x20 || at[0] == 0x7f || at[0] == '<') {
        *code = at[0];
        return 1;
    }
    if (at[0] == 0xc2 && at[1] >= 0x80 && at[1] < 0xa0) {
        *code = at[1];
        return 2;
    }
    if ((at[0] == 0xe2 || at[0] == 0xef) && at[1] && at[2]) {
        *code = (at[0] & 0xfU) << 12 | (at[1] & 0x3fU) << 6 | (at[2] & 0x3fU);
        bool breaks_line = *code == 0x2028 || *code == 0x2029;
        return breaks_line || *code == 0xfeff || *code >= 0xfffe ? 3 : 0;
    }
    return 0;
}

static void append_string(mk_buffer *out, const char *text)
{
    while (*text) {
        unsigned code = 0;
        size_t length = special_character((const unsigned char *)text, &code);
        if (length > 0) {
            mk_appendf(out, "\\u%04x", code);
            text += length;
            continue;
        }
        if (*text == '"' || *text == '\\')
            mk_append_char(out, '\\');
        mk_append_char(out, *text++);
    }
}

static void append_html(mk_buffer *out, const char *text)
{
    for (; *text; text++) {
        if (strchr("&<>\"'", *text))
            mk_appendf(out, "&#%d;", *text);
        else
            mk_append_char(out, *text);
    }
}

void mk_append_escaped(mk_buffer *out, const char *text, mk_escape escape)
{
    if (!text)
        out->failed = true;
    else if (escape == MK_AS_STRING)
        append_string(out, text);
    else if (escape == MK_AS_HTML)
        append_html(out, text);
    else
        mk_append_text(out, text);
}
