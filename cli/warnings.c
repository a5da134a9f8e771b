// Warnings on the terminal and in JSON. The library folds repeats within one call; a command makes several
// calls, so they are folded again here.
#include "cli.h"
#include "platform.h"

enum {
    MOST_SHOWN = 20 // of one code
};

// Returns the sum.
static json_int_t add_to(json_t *object, const char *key, json_int_t amount)
{
    json_int_t sum = json_integer_value(json_object_get(object, key)) + amount;
    json_object_set_new(object, key, json_integer(sum));
    return sum;
}

static void show(cli_session *session, const mk_warning *warning)
{
    json_int_t number = add_to(session->warnings.code_counts, warning->code, 1);
    if (number <= MOST_SHOWN)
        cli_print_line(stderr, "meshkiln: warning: %s%s%s [%s]", warning->file, warning->file[0] ? ": " : "",
                       warning->message, warning->code);
    else if (number == MOST_SHOWN + 1)
        cli_print_line(stderr, "meshkiln: warning: there are more of this kind; --json lists them all [%s]",
                       warning->code);
}

void cli_warn(cli_session *session, const mk_warning *warning)
{
    char key[8192];
    snprintf(key, sizeof key, "%s\n%s\n%s", warning->code, warning->message, warning->file);
    cli_lock(CLI_SESSION);
    json_t *entry = json_object_get(session->warnings.by_text, key);
    if (!entry) {
        show(session, warning);
        entry = json_pack("{so so ss}", "file", cli_json_text(warning->file), "message",
                          cli_json_text(warning->message), "code", warning->code);
        json_object_set_nocheck(session->warnings.by_text, key, entry);
        json_array_append_new(session->warnings.list, entry);
    }
    // A call's full count includes the one that it reported at once.
    add_to(entry, "count", warning->count > 1 ? (json_int_t)warning->count - 1 : 1);
    cli_unlock(CLI_SESSION);
}
