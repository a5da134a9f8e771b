// Parsers for the values of flags. The program never sets a locale, so numbers have a decimal point.
#include "cli.h"

#include <ctype.h>
#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

// Every parser has one signature, and few need all of it.
#pragma GCC diagnostic ignored "-Wunused-parameter"

const char *cli_scan_number(const char *text, double *value)
{
    char *end;
    *value = strtod(text, &end);
    return end != text && fabs(*value) <= FLT_MAX ? end : NULL;
}

bool cli_equal_ignoring_case(const char *text, const char *word, size_t length)
{
    size_t i = 0;
    while (i < length && tolower((unsigned char)text[i]) == tolower((unsigned char)word[i]))
        i++;
    return i == length && !text[i];
}

double cli_metres_in(const char *unit)
{
    static const struct {
        const char *name;
        double metres;
    } units[] = {{"mm", 0.001},  {"cm", 0.01},     {"dm", 0.1},    {"m", 1},      {"km", 1000},
                 {"in", 0.0254}, {"inch", 0.0254}, {"ft", 0.3048}, {"yd", 0.9144}};
    for (size_t i = 0; i < sizeof units / sizeof units[0]; i++) {
        if (cli_equal_ignoring_case(unit, units[i].name, strlen(units[i].name)))
            return units[i].metres;
    }
    return 0;
}

const char *cli_switch(cli_session *session, const cli_flag *flag, const char *text, void *field)
{
    *(bool *)field = true;
    return NULL;
}

const char *cli_text(cli_session *session, const cli_flag *flag, const char *text, void *field)
{
    *(const char **)field = text;
    return NULL;
}

const char *cli_texts(cli_session *session, const cli_flag *flag, const char *text, void *field)
{
    cli_list *list = field;
    // The room doubles whenever the count reaches a power of two.
    if ((list->count & (list->count - 1)) == 0) {
        const char **items = cli_allocate(session, 2 * (size_t)list->count + 1, sizeof *items);
        for (uint32_t i = 0; i < list->count; i++)
            items[i] = list->items[i];
        list->items = items;
    }
    list->items[list->count++] = text;
    return NULL;
}

const char *cli_choice(cli_session *session, const cli_flag *flag, const char *text, void *field)
{
    const char *choice = flag->value;
    for (uint32_t index = 0; *choice; index++) {
        size_t length = strcspn(choice, "|");
        if (cli_equal_ignoring_case(text, choice, length)) {
            memcpy(field, &index, sizeof index);
            return NULL;
        }
        choice += length + (choice[length] == '|');
    }
    return flag->value;
}

const char *cli_choice_from_1(cli_session *session, const cli_flag *flag, const char *text, void *field)
{
    uint32_t index = 0;
    const char *expected = cli_choice(session, flag, text, &index);
    index++;
    memcpy(field, &index, sizeof index);
    return expected;
}

const char *cli_number(cli_session *session, const cli_flag *flag, const char *text, void *field)
{
    const char *end = cli_scan_number(text, field);
    return end && !*end         ? NULL
           : end && *end == ',' ? "a number with a decimal point, not a comma"
                                : "a number";
}

const char *cli_non_negative(cli_session *session, const cli_flag *flag, const char *text, void *field)
{
    const char *expected = cli_number(session, flag, text, field);
    return expected ? expected : *(double *)field >= 0 ? NULL : "a number from 0 up";
}

const char *cli_positive(cli_session *session, const cli_flag *flag, const char *text, void *field)
{
    const char *expected = cli_number(session, flag, text, field);
    return expected ? expected : *(double *)field > 0 ? NULL : "a positive number";
}

const char *cli_whole(cli_session *session, const cli_flag *flag, const char *text, void *field)
{
    double value;
    if (cli_non_negative(session, flag, text, &value) || value != floor(value) || value >= UINT32_MAX)
        return "a whole number from 0 up";
    *(uint32_t *)field = (uint32_t)value;
    return NULL;
}

const char *cli_count(cli_session *session, const cli_flag *flag, const char *text, void *field)
{
    return cli_whole(session, flag, text, field) || *(uint32_t *)field == 0 ? "a whole number from 1 up"
                                                                            : NULL;
}

const char *cli_vector(cli_session *session, const cli_flag *flag, const char *text, void *field)
{
    double values[3];
    for (int i = 0; i < 3; i++) {
        text = cli_scan_number(text, &values[i]);
        if (!text || *text++ != (i < 2 ? ',' : 0))
            return "three numbers, as X,Y,Z";
    }
    *(mk_vec3 *)field = (mk_vec3){(float)values[0], (float)values[1], (float)values[2]};
    return NULL;
}
