// The session: its memory, its context, and loading and saving through it.
#include "frame.h"
#include "platform.h"
#include "terminal.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdlib.h>

void *cli_allocate(cli_session *session, size_t count, size_t size)
{
    void **blocks = realloc(session->blocks, (session->block_count + 1) * sizeof *blocks);
    void *block = blocks ? calloc(count + 1, size > 0 ? size : 1) : NULL;
    if (!block) {
        cli_print_line(stderr, "meshkiln: error: out of memory");
        exit(CLI_FAILED);
    }
    session->blocks = blocks;
    blocks[session->block_count++] = block;
    return block;
}

const char *cli_format(cli_session *session, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    size_t size = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
    va_end(arguments);
    char *text = cli_allocate(session, size, 1);
    va_start(arguments, format);
    vsnprintf(text, size, format, arguments);
    va_end(arguments);
    return text;
}

bool cli_equal_ignoring_case(const char *text, const char *word, size_t length)
{
    size_t i = 0;
    while (i < length && tolower((unsigned char)text[i]) == tolower((unsigned char)word[i]))
        i++;
    return i == length && !text[i];
}

static void take_warning(void *user, const mk_warning *warning)
{
    cli_warn(user, warning);
}

static bool show_progress(void *user, const char *stage, double done)
{
    const cli_session *session = user;
    if (!session->quiet)
        cli_terminal_progress(stage, done);
    return !cli_interrupted();
}

void cli_session_begin(cli_session *session)
{
    *session = (cli_session){
        .context = {.size = sizeof(mk_context),
                    .user = session,
                    .on_coded_warning = take_warning,
                    .on_progress = show_progress},
        .warnings = {json_array(), json_object(), json_object()},
    };
    cli_terminal_begin();
}

void cli_session_end(cli_session *session)
{
    cli_terminal_lock();
    cli_terminal_unlock();
    mk_settings_destroy(session->options);
    json_decref(session->warnings.list);
    json_decref(session->warnings.by_text);
    json_decref(session->warnings.code_counts);
    for (size_t i = 0; i < session->block_count; i++)
        free(session->blocks[i]);
    free(session->blocks);
}

int cli_load(cli_session *session, mk_scene **scene)
{
    mk_error error;
    mk_load(&session->context, session->models.items, session->models.count, &session->load, scene, &error);
    return cli_report(session, &error);
}

int cli_save(cli_session *session, const mk_scene *scene, const mk_save_options *options, json_t *document)
{
    mk_error error;
    if (mk_save(&session->context, scene, session->output, options, &error) == MK_OK)
        cli_say(session, "Wrote %s", session->output);
    if (error.status != MK_OK || !session->json) {
        json_decref(document);
        return cli_report(session, &error);
    }
    document = document ? document : json_object();
    json_object_set_new(document, "output", cli_json_text(session->output));
    return cli_print_json(session, document);
}
