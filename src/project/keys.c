#include "project/keys.h"

const mk_option_row *mk_project_option_at(uint32_t index)
{
    static const mk_option_group groups[] = {MK_OPTIONS_BAKE, MK_OPTIONS_LOAD, MK_OPTIONS_GENERAL,
                                             MK_OPTIONS_LIMITS};
    const mk_option_row *row = NULL;
    for (size_t g = 0; !row && g < MK_COUNT(groups); g++)
        row = mk_keyed_row(mk_table_of_group(groups[g]), &index);
    return row;
}

const mk_option_row *mk_project_option(const char *key)
{
    const mk_option_row *row;
    for (uint32_t i = 0; (row = mk_project_option_at(i)) && strcmp(row->shown.key, key) != 0; i++)
        ;
    return row;
}

bool mk_qualifies(const mk_option_row *qualifier, const mk_option_row *option)
{
    if (qualifier->shown.follows)
        return strcmp(qualifier->shown.follows, option->shown.key) == 0;
    for (const char *const *key = qualifier->may_follow; key && *key; key++) {
        if (strcmp(*key, option->shown.key) == 0)
            return true;
    }
    return false;
}

bool mk_has_qualifiers(const mk_option_row *option)
{
    const mk_option_row *row;
    for (uint32_t i = 0; option->shown.repeats && (row = mk_project_option_at(i)); i++) {
        if (mk_qualifies(row, option))
            return true;
    }
    return false;
}

const char *mk_main_key(const mk_option_row *option)
{
    return option->shown.type == MK_OPTION_PATH ? "file" : option->shown.key;
}

static bool is_among(const char *key, const char *const *keys)
{
    while (*keys && strcmp(*keys, key) != 0)
        keys++;
    return *keys != NULL;
}

bool mk_sets_exactness(const char *key)
{
    return is_among(key, (const char *const[]){"max-error", "max-bytes", "mode", "frames", NULL});
}

bool mk_are_rivals(const char *a, const char *b)
{
    static const char *const questions[][4] = {{"max-error", "max-bytes"},
                                               {"fps", "frames", "skip"},
                                               {"from", "start"},
                                               {"to", "end"},
                                               {"scale", "height"}};
    for (size_t i = 0; i < MK_COUNT(questions); i++) {
        if (is_among(a, questions[i]) && is_among(b, questions[i]))
            return true;
    }
    return strcmp(a, b) == 0;
}
