// Our patterns and searches against the C library's.
#include "base/text.h"
#include "support/testing.h"

#include <fnmatch.h>

static void random_text(uint64_t *seed, const char *const *pieces, uint32_t count, uint32_t most,
                        char text[128])
{
    *text = 0;
    for (uint32_t left = random_below(seed, most + 1); left > 0; left--)
        text = stpcpy(text, pieces[random_below(seed, count)]);
}

static void patterns_match_as_fnmatch_does(void **state)
{
    (void)state;
    static const char *const pieces[] = {"a",   "b", "c", "1", "-", "]", "[",     "!",    "^",
                                         "\\",  "*", "*", "?", "/", "é", "[a-c]", "[!a]", "[[:digit:]b]",
                                         "[]a]"};
    uint64_t seed = 1;
    uint32_t matches = 0;
    for (int i = 0; i < 1000000; i++) {
        char pattern[128];
        char name[128];
        random_text(&seed, pieces, MK_COUNT(pieces), 6, pattern);
        random_text(&seed, pieces, 15, 4, name);
        // A range that the pattern's end cuts off has no one meaning.
        if (strchr(pattern, '[') && mk_ends_with_ignoring_case(pattern, "-"))
            continue;
        bool wanted = strcmp(pattern, name) == 0 || fnmatch(pattern, name, 0) == 0;
        if (mk_glob_matches(pattern, name) != wanted)
            fail_msg("'%s' should %smatch '%s'", pattern, wanted ? "" : "not ", name);
        matches += wanted;
    }
    assert_true(matches > 10000);
}

static void parts_are_found_as_strstr_finds_them(void **state)
{
    (void)state;
    uint64_t seed = 1;
    for (int i = 0; i < 1000; i++) {
        char text[128];
        random_text(&seed, (const char *[]){"a", "b"}, 2, 8, text);
        assert_int_equal(mk_contains((mk_bytes){text, strlen(text)}, "aab"), strstr(text, "aab") != NULL);
    }
    assert_false(mk_contains((mk_bytes){"aab", 2}, "ab"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(patterns_match_as_fnmatch_does),
        cmocka_unit_test(parts_are_found_as_strstr_finds_them),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
