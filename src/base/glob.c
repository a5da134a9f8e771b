// Shell patterns, byte by byte and the same in every locale: * ? [a-z] [!a-z] [[:digit:]] and \ to escape.
#include "base/text.h"

#include <ctype.h>
#include <string.h>

// If a class such as "[:digit:]" starts at `at`, returns its end and notes whether it holds `c`.
static const char *match_class(const char *at, unsigned char c, bool *found)
{
    static const struct {
        const char *name;
        int (*holds)(int);
    } classes[] = {{"[:alnum:]", isalnum}, {"[:alpha:]", isalpha}, {"[:blank:]", isblank},
                   {"[:cntrl:]", iscntrl}, {"[:digit:]", isdigit}, {"[:graph:]", isgraph},
                   {"[:lower:]", islower}, {"[:print:]", isprint}, {"[:punct:]", ispunct},
                   {"[:space:]", isspace}, {"[:upper:]", isupper}, {"[:xdigit:]", isxdigit}};
    for (size_t i = 0; *at == '[' && i < MK_COUNT(classes); i++) {
        size_t length = strlen(classes[i].name);
        if (strncmp(at, classes[i].name, length) == 0) {
            *found = *found || (c < 0x80 && classes[i].holds(c));
            return at + length;
        }
    }
    return NULL;
}

// Steps over one byte, which may be escaped. At the pattern's end it is 0, and stays there.
static unsigned char take_byte(const char **at)
{
    *at += **at == '\\';
    unsigned char c = (unsigned char)**at;
    *at += c != 0;
    return c;
}

// `at` follows a '['. Returns what follows the set's ']', or NULL if it has none.
static const char *match_set(const char *at, unsigned char c, bool *matches)
{
    bool negated = *at == '!' || *at == '^';
    bool found = false;
    at += negated;
    for (const char *first = at; *at && (*at != ']' || at == first);) {
        const char *class_end = match_class(at, c, &found);
        if (class_end) {
            at = class_end;
            continue;
        }
        unsigned char low = take_byte(&at);
        unsigned char high = low;
        if (at[0] == '-' && at[1] != ']') {
            at++;
            high = take_byte(&at);
        }
        found = found || (c >= low && c <= high);
    }
    *matches = found != negated;
    return *at ? at + 1 : NULL;
}

// What follows the pattern's first element, if that matches `c`; else NULL.
static const char *match_one(const char *pattern, unsigned char c)
{
    if (*pattern == '?')
        return pattern + 1;
    bool matches = false;
    const char *set_end = *pattern == '[' ? match_set(pattern + 1, c, &matches) : NULL;
    if (set_end)
        return matches ? set_end : NULL;
    return take_byte(&pattern) == c ? pattern : NULL;
}

bool mk_glob_matches(const char *pattern, const char *name)
{
    if (strcmp(pattern, name) == 0)
        return true;
    // After a mismatch the latest star takes one more byte. Earlier ones never need to.
    const char *after_star = NULL;
    const char *star_reach = NULL;
    while (*name || *pattern == '*') {
        if (*pattern == '*') {
            after_star = ++pattern;
            star_reach = name;
            continue;
        }
        pattern = match_one(pattern, (unsigned char)*name++);
        if (pattern)
            continue;
        if (!after_star)
            return false;
        pattern = after_star;
        name = ++star_reach;
    }
    return !*pattern;
}
