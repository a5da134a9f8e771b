// The command line: flags, their values and operands.
#include "frame.h"
#include "platform.h"

#include <float.h>
#include <stdlib.h>
#include <string.h>

const char *cli_suggestion(cli_session *session, const char *word, const char *const *names, uint32_t count)
{
    enum {
        MOST = 3,
        SIZE = 256
    };
    uint32_t nearest[MOST];
    uint32_t found = mk_near_names(word, names, count, nearest, MOST);
    char *text = cli_allocate(session, SIZE, 1);
    for (uint32_t i = 0; i < found; i++) {
        size_t used = strlen(text);
        snprintf(text + used, SIZE - used, "%s'%s'%s",
                 i == 0          ? "; did you mean "
                 : i + 1 < found ? ", "
                                 : " or ",
                 names[nearest[i]], i + 1 == found ? "?" : "");
    }
    return text;
}

typedef struct parser {
    cli_session *session;
    void *settings;
    cli_flag_group groups[CLI_FLAG_GROUPS];
} parser;

// `*owner` becomes the struct that its offset is into.
static const cli_flag *find_flag(const parser *p, const char *name, void **owner)
{
    for (unsigned g = 0; g < CLI_FLAG_GROUPS; g++) {
        *owner = g == CLI_OWN_FLAGS ? p->settings : p->session;
        for (uint32_t i = 0; i < p->groups[g].count; i++) {
            if (strcmp(p->groups[g].flags[i].name, name) == 0)
                return &p->groups[g].flags[i];
        }
    }
    return NULL;
}

static int refuse_flag(const parser *p, const char *name)
{
    uint32_t count = 0;
    for (unsigned g = 0; g < CLI_FLAG_GROUPS; g++)
        count += p->groups[g].count;
    const char **names = cli_allocate(p->session, count, sizeof *names);
    for (unsigned g = 0, at = 0; g < CLI_FLAG_GROUPS; g++) {
        for (uint32_t i = 0; i < p->groups[g].count; i++)
            names[at++] = p->groups[g].flags[i].name;
    }
    return cli_wrong_usage(p->session, "%s has no flag '%s'%s", p->session->command->name, name,
                           cli_suggestion(p->session, name, names, count));
}

// The program never sets a locale, so numbers have a decimal point.
static int set_seconds(cli_session *session, const cli_flag *flag, const char *text, double *seconds)
{
    char *end;
    *seconds = strtod(text, &end);
    if (end != text && !*end && *seconds >= 0 && *seconds <= FLT_MAX)
        return CLI_DONE;
    return cli_wrong_usage(session, "%s '%s': expected a number %s", flag->name, text,
                           *end == ',' ? "with a decimal point, not a comma" : "from 0 up");
}

static int set_option(cli_session *session, const cli_flag *flag, const char *text)
{
    mk_error error;
    if (mk_settings_set(session->options, flag->name + strlen("--"), text, &error) == MK_ERROR_ARGUMENT)
        return cli_wrong_usage(session, "%s '%s': %s", flag->name, text ? text : "", error.cause);
    return cli_report(session, &error);
}

// Takes "--flag", "--flag=value" or "--flag value", moving `*at` past what it took.
static int parse_flag(const parser *p, int count, char **words, int *at)
{
    cli_session *session = p->session;
    char *name = words[(*at)++];
    char *text = strchr(name, '=');
    if (text)
        *text++ = 0;
    void *owner;
    const cli_flag *flag = find_flag(p, strcmp(name, "--output") == 0 ? "-o" : name, &owner);
    if (!flag)
        return refuse_flag(p, name);
    if (text && !flag->value)
        return cli_wrong_usage(session, "%s takes no value", name);
    if (flag->value && !text && *at == count)
        return cli_wrong_usage(session, "%s needs a value: %s", name, flag->value);
    if (flag->value && !text)
        text = words[(*at)++];
    void *field = (char *)owner + flag->offset;
    if (flag->kind == CLI_OPTION)
        return set_option(session, flag, text);
    if (!text)
        *(bool *)field = true;
    else if (flag->kind == CLI_TEXT)
        *(const char **)field = text;
    else
        return set_seconds(session, flag, text, field);
    return CLI_DONE;
}

static int check_operands(cli_session *session, const void *settings)
{
    const cli_command *command = session->command;
    const char *output = strstr(command->operands, "-o ");
    size_t first_length = strcspn(command->operands, " .");
    if (session->models.count == 0 && command->operands[0] != '[')
        return cli_wrong_usage(session, "%s needs a %.*s", command->name, (int)first_length,
                               command->operands);
    if (session->models.count > 1 && command->operands[first_length] != '.')
        return cli_wrong_usage(session, "%s takes one %.*s, so '%s' is one too many", command->name,
                               (int)first_length, command->operands, session->models.items[1]);
    bool needs_output = session->output || !command->needs_no_output || !command->needs_no_output(settings);
    if (output && needs_output && (!session->output || !session->output[0]))
        return cli_wrong_usage(session, "%s needs %s", command->name, output);
    if (!output && session->output)
        return cli_wrong_usage(session, "%s writes no file, so it takes no -o", command->name);
    for (uint32_t i = 0; i < session->load.addition_count; i++) {
        if (session->load.additions[i].kind == MK_ATTACH && !session->load.additions[i].bone)
            return cli_wrong_usage(session, "--attach '%s' needs --bone NAME after it",
                                   session->load.additions[i].path);
    }
    return CLI_DONE;
}

// The list always keeps room for all the `word_count` words.
static void add_operand(cli_session *session, const char *word, int word_count)
{
    cli_list *models = &session->models;
    char **paths;
    size_t count = cli_expand_wildcards(word, &paths);
    if (count > 1) {
        const char **items = cli_allocate(session, models->count + count + (size_t)word_count, sizeof *items);
        models->items = memcpy(items, models->items, models->count * sizeof *items);
    }
    if (count == 0)
        models->items[models->count++] = word;
    for (size_t i = 0; i < count; i++)
        models->items[models->count++] = paths[i];
}

int cli_parse(cli_session *session, void *settings, int count, char **words)
{
    mk_error error;
    if (mk_settings_create(&session->context, &session->options, &error) != MK_OK)
        return cli_report(session, &error);
    parser p = {.session = session, .settings = settings};
    for (unsigned g = 0; g < CLI_FLAG_GROUPS; g++)
        p.groups[g] = cli_group(session, session->command, g);
    session->models.items = cli_allocate(session, (size_t)count, sizeof *session->models.items);
    bool flags_ended = false;
    for (int at = 0, status; at < count;) {
        if (flags_ended || words[at][0] != '-') {
            add_operand(session, words[at++], count);
        } else if (strcmp(words[at], "--") == 0) {
            flags_ended = true;
            at++;
        } else if ((status = parse_flag(&p, count, words, &at)) != CLI_DONE) {
            return status;
        }
    }
    session->context = *mk_settings_context(session->options);
    session->load = *mk_settings_load_options(session->options);
    return check_operands(session, settings);
}
