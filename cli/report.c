// Messages for people and JSON for programs.
#include "cli.h"
#include "terminal.h"

#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

static void print_escaped(FILE *stream, const char *format, va_list arguments)
{
    va_list again;
    va_copy(again, arguments);
    int length = vsnprintf(NULL, 0, format, again);
    va_end(again);
    char *line = length < 0 ? NULL : malloc((size_t)length + 1);
    if (!line)
        return;
    vsnprintf(line, (size_t)length + 1, format, arguments);
    cli_terminal_lock();
    for (const char *rest = line; *rest;) {
        size_t plain = 0;
        while ((unsigned char)rest[plain] >= 0x20 && rest[plain] != 0x7F)
            plain++;
        fwrite(rest, 1, plain, stream);
        rest += plain;
        if (*rest)
            fprintf(stream, "\\x%02x", *rest++);
    }
    fputc('\n', stream);
    cli_terminal_unlock();
    free(line);
}

void cli_print_line(FILE *stream, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print_escaped(stream, format, arguments);
    va_end(arguments);
}

void cli_say(const cli_session *session, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    if (!session->quiet)
        print_escaped(stderr, format, arguments);
    va_end(arguments);
}

json_t *cli_json_text(const char *text)
{
    json_t *string = json_string(text ? text : "");
    char *ascii = string || !text ? NULL : calloc(strlen(text) + 1, 1);
    for (size_t i = 0; ascii && text[i]; i++)
        ascii[i] = (char)((unsigned char)text[i] < 0x80 ? text[i] : '?');
    string = ascii ? json_string(ascii) : string;
    free(ascii);
    return string;
}

json_t *cli_json_number(double value)
{
    return isfinite(value) ? json_real(value) : json_null();
}

json_t *cli_json_if_measured(double error)
{
    return error >= 0 ? cli_json_number(error) : NULL;
}

json_t *cli_json_vector(mk_vec3 vector)
{
    return json_pack("[ooo]", cli_json_number(vector.x), cli_json_number(vector.y),
                     cli_json_number(vector.z));
}

json_t *cli_json_box(mk_box box)
{
    if (box.min.x > box.max.x)
        return json_null();
    return json_pack("{so so}", "min", cli_json_vector(box.min), "max", cli_json_vector(box.max));
}

int cli_print_json(cli_session *session, json_t *document)
{
    cli_terminal_lock();
    bool printed = json_object_set(document, "warnings", session->warnings.list) == 0 &&
                   json_dumpf(document, stdout, JSON_INDENT(2) | JSON_REAL_PRECISION(9)) == 0 &&
                   putchar('\n') != EOF;
    cli_terminal_unlock();
    json_decref(document);
    if (!printed)
        cli_print_line(stderr, "meshkiln: error: cannot print the JSON document");
    return printed ? CLI_DONE : CLI_FAILED;
}

void cli_print_error(const mk_error *error)
{
    if (error->status == MK_CANCELLED)
        cli_print_line(stderr, "meshkiln: cancelled; earlier output is untouched");
    else
        cli_print_line(stderr, "meshkiln: error: %s%s%s%s%s", error->file, error->file[0] ? ": " : "",
                       error->place, error->place[0] ? ": " : "", error->cause);
}

json_t *cli_error_json(const mk_error *error)
{
    static const char *const kinds[] = {"none", "argument", "input",  "unsupported",
                                        "io",   "limit",    "memory", "cancelled"};
    return json_pack("{ss so so so}", "kind", kinds[error->status], "file", cli_json_text(error->file),
                     "place", cli_json_text(error->place), "cause", cli_json_text(error->cause));
}

int cli_report(cli_session *session, const mk_error *error)
{
    if (error->status == MK_OK)
        return CLI_DONE;
    cli_print_error(error);
    if (session->json)
        cli_print_json(session, json_pack("{so}", "error", cli_error_json(error)));
    // The program's own arguments to the library come from its flags.
    return error->status == MK_CANCELLED        ? CLI_CANCELLED
           : error->status == MK_ERROR_ARGUMENT ? CLI_WRONG_USAGE
                                                : CLI_FAILED;
}

int cli_wrong_usage(cli_session *session, const char *format, ...)
{
    mk_error error = {.status = MK_ERROR_ARGUMENT};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error.cause, sizeof error.cause, format, arguments);
    va_end(arguments);
    int status = cli_report(session, &error);
    cli_print_line(stderr, "See `meshkiln %s%s--help`.", session->command ? session->command->name : "",
                   session->command ? " " : "");
    return status;
}
