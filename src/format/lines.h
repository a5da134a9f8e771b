// The lines and words of OBJ, MTL and BVH text.
#ifndef MK_FORMAT_LINES_H
#define MK_FORMAT_LINES_H

#include "base/buffer.h"

typedef struct mk_text_span {
    const char *at, *end;
} mk_text_span;

typedef struct mk_lines {
    mk_job *job;
    mk_text_span rest;
    uint64_t number;
    mk_buffer joined; // the last line that was continued with a backslash
} mk_lines;

// `encoding` may be NULL for UTF-8.
bool mk_lines_begin(mk_job *job, mk_pool *pool, mk_bytes raw, const char *encoding, mk_lines *lines);
// The next line that is neither blank nor a comment, trimmed. It becomes the job's place, and lasts until the
// next call. False at the end, and once the job has failed.
bool mk_next_line(mk_lines *lines, mk_text_span *line);

// Takes the first word off the line; it is empty at the line's end.
mk_text_span mk_take_word(mk_text_span *line);
// The line's first numbers, unrounded; false if it has too few.
bool mk_peek_doubles(mk_text_span line, double *values, uint32_t count);
// Takes up to `capacity` numbers off the line, stopping at the first word that is not one.
uint32_t mk_take_numbers(mk_text_span *line, float *values, uint32_t capacity);
// In any ASCII case; `word` is in lower case.
bool mk_span_is(mk_text_span span, const char *word);
// The bytes as they are, less any quotes around them, as a string.
char *mk_span_copy(mk_job *job, mk_pool *pool, mk_text_span span);

// Whether only a comment, or nothing, is left.
static inline bool mk_span_is_spent(mk_text_span span)
{
    return span.at == span.end || *span.at == '#';
}

// For printing with "%.*s".
#define MK_SPAN_TEXT(span) (int)MK_MIN((span).end - (span).at, 40), (span).at

#endif
