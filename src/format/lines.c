#include "format/lines.h"

#include "base/number.h"
#include "base/text.h"
#include "format/legacy_text.h"

#include <string.h>

static bool is_blank(char c)
{
    return (unsigned char)c <= ' ';
}

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static mk_text_span trimmed(mk_text_span span)
{
    while (span.at < span.end && is_blank(*span.at))
        span.at++;
    while (span.at < span.end && is_blank(span.end[-1]))
        span.end--;
    return span;
}

// Text that was pasted from a web page has no-break spaces between its words.
static bool make_spaces_plain(mk_job *job, mk_pool *pool, mk_bytes *text)
{
    if (!mk_contains(*text, "\xc2\xa0"))
        return true;
    const char *from = text->data;
    char *plain = mk_alloc_raw(job, pool, text->size, 1);
    size_t size = 0;
    for (size_t i = 0; plain && i < text->size; i++) {
        bool no_break = i + 1 < text->size && memcmp(from + i, "\xc2\xa0", 2) == 0;
        plain[size++] = no_break ? ' ' : from[i];
        i += no_break;
    }
    *text = (mk_bytes){plain, size};
    return plain != NULL;
}

bool mk_lines_begin(mk_job *job, mk_pool *pool, mk_bytes raw, const char *encoding, mk_lines *lines)
{
    mk_bytes text;
    if (!mk_decode_text(job, pool, raw, encoding, &text) || !make_spaces_plain(job, pool, &text))
        return false;
    const char *start = text.size ? text.data : "";
    *lines = (mk_lines){.job = job, .rest = {start, start + text.size}, .joined = mk_buffer_make(job, pool)};
    mk_text_span body = trimmed(lines->rest);
    if (memchr(body.at, 0, (size_t)(body.end - body.at)))
        return mk_bad_input(job, "this is not UTF-8 text; if it is UTF-16, pass --text-encoding UTF-16");
    return true;
}

static mk_text_span take_raw_line(mk_lines *lines)
{
    const char *start = lines->rest.at, *end = lines->rest.end, *stop = start;
    while (stop < end && *stop != '\n' && *stop != '\r')
        stop++;
    const char *next = stop < end ? stop + 1 : end;
    if (next < end && *stop == '\r' && *next == '\n')
        next++;
    lines->rest.at = next;
    lines->number++;
    return trimmed((mk_text_span){start, stop});
}

static bool is_continued(mk_text_span line)
{
    return line.at < line.end && line.end[-1] == '\\';
}

static mk_text_span join_lines(mk_lines *lines, mk_text_span line)
{
    mk_buffer *joined = &lines->joined;
    joined->size = 0;
    for (; is_continued(line); line = take_raw_line(lines)) {
        mk_text_span part = trimmed((mk_text_span){line.at, line.end - 1});
        mk_append(joined, part.at, (size_t)(part.end - part.at));
        mk_append_char(joined, ' ');
    }
    mk_append(joined, line.at, (size_t)(line.end - line.at));
    return joined->failed ? (mk_text_span){line.at, line.at}
                          : trimmed((mk_text_span){joined->data, joined->data + joined->size});
}

bool mk_next_line(mk_lines *lines, mk_text_span *line)
{
    while (lines->rest.at < lines->rest.end && !mk_job_failed(lines->job)) {
        *line = take_raw_line(lines);
        mk_at(lines->job, "line", lines->number);
        // A comment is never continued: many end in a Windows folder.
        if (!mk_span_is_spent(*line) && is_continued(*line))
            *line = join_lines(lines, *line);
        if (!mk_span_is_spent(*line))
            return true;
    }
    return false;
}

static void skip_blanks(mk_text_span *line)
{
    while (line->at < line->end && is_blank(*line->at))
        line->at++;
}

mk_text_span mk_take_word(mk_text_span *line)
{
    mk_text_span word = {line->at, line->at};
    while (word.end < line->end && !is_blank(*word.end))
        word.end++;
    line->at = word.end;
    skip_blanks(line);
    return word;
}

// Exporters that print in the user's locale write "1,5". Returns where the number stops, or NULL.
static const char *parse_decimal_comma(mk_text_span line, const char *comma, double *value)
{
    char text[64];
    mk_text_span word = mk_take_word(&line);
    size_t length = (size_t)(word.end - word.at);
    if (length > sizeof text || memchr(word.at, '.', length))
        return NULL;
    memcpy(text, word.at, length);
    text[comma - word.at] = '.';
    return mk_parse_double(text, text + length, value) == text + length ? word.end : NULL;
}

// Returns where the word stops, or NULL if it is not a number.
static const char *parse_number(mk_text_span line, double *value)
{
    const char *stop = mk_parse_printed_double(line.at, line.end, value);
    if (!stop || stop == line.end || is_blank(*stop) || *stop == '#')
        return stop;
    if (*stop == ',' && stop + 1 < line.end && is_digit(stop[1]))
        return parse_decimal_comma(line, stop, value);
    bool stray_separator = (*stop == ',' || *stop == ';') && (stop + 1 == line.end || is_blank(stop[1]));
    return stray_separator ? stop + 1 : NULL;
}

bool mk_peek_doubles(mk_text_span line, double *values, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        line.at = line.at < line.end ? parse_number(line, &values[i]) : NULL;
        if (!line.at)
            return false;
        skip_blanks(&line);
    }
    return true;
}

uint32_t mk_take_numbers(mk_text_span *line, float *values, uint32_t capacity)
{
    uint32_t count = 0;
    while (count < capacity && line->at < line->end) {
        double value = 0;
        const char *stop = parse_number(*line, &value);
        if (!stop)
            break;
        values[count++] = (float)value;
        line->at = stop;
        skip_blanks(line);
    }
    return count;
}

bool mk_span_is(mk_text_span span, const char *word)
{
    for (; span.at < span.end && *word; span.at++, word++)
        if ((*span.at >= 'A' && *span.at <= 'Z' ? *span.at - 'A' + 'a' : *span.at) != *word)
            return false;
    return span.at == span.end && !*word;
}

char *mk_span_copy(mk_job *job, mk_pool *pool, mk_text_span span)
{
    size_t length = (size_t)(span.end - span.at);
    if (length >= 2 && *span.at == '"' && memchr(span.at + 1, '"', length - 1) == span.end - 1)
        return mk_raw_name(job, pool, span.at + 1, length - 2);
    return mk_raw_name(job, pool, span.at, length);
}
