// Strings. Every name in a scene is valid UTF-8.
#ifndef MK_BASE_TEXT_H
#define MK_BASE_TEXT_H

#include "base/pool.h"

// A copy that is valid UTF-8: bad bytes become U+FFFD, and a NUL ends it. `text` may be NULL.
char *mk_name_copy(mk_job *job, mk_pool *pool, const char *text);
char *mk_name_copy_n(mk_job *job, mk_pool *pool, const char *text, size_t length);
// A path as valid UTF-8, and back. Each byte that is not UTF-8, or is part of a U+FFFD, becomes U+FFFD and
// two hexadecimal digits.
const char *mk_path_to_text(mk_job *job, mk_pool *pool, const char *path);
const char *mk_path_from_text(mk_job *job, mk_pool *pool, const char *text);
MK_PRINTF(3) char *mk_format(mk_job *job, mk_pool *pool, const char *format, ...);

bool mk_is_utf8(mk_bytes text);

// A file's text as UTF-8, with no byte-order mark. With no `encoding` (an iconv name), the bytes are passed
// through, and mk_name_copy deals with any that are not UTF-8.
bool mk_decode_text(mk_job *job, mk_pool *pool, mk_bytes raw, const char *encoding, mk_bytes *text);
bool mk_decode_base64(mk_job *job, mk_pool *pool, const char *text, size_t length, mk_bytes *bytes);

// Folds case and width (NFKC), for comparing names.
char *mk_fold_name(mk_job *job, mk_pool *pool, const char *name);

static inline char mk_lower_case(char c)
{
    return (char)(c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c);
}

// ASCII case only.
bool mk_equal_ignoring_case(const char *a, const char *b);
bool mk_ends_with_ignoring_case(const char *text, const char *suffix);
// Whether `part`, which is not empty, is among the bytes.
bool mk_contains(mk_bytes text, const char *part);
// Shell patterns. A name always matches itself, whatever it contains.
bool mk_glob_matches(const char *pattern, const char *name);

// "; did you mean 'Walk' or 'Walk2'?" or, with nothing near, "; there are 'Idle', 'Run'". May be empty.
const char *mk_suggest(mk_job *job, mk_pool *pool, const char *name, const char *const *names,
                       uint32_t count);

// For UTF-8 that was truncated, which may have cut its last character in two.
void mk_drop_partial_character(char *text);

#endif
