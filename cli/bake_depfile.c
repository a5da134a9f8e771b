// Make rules, in the part of the syntax that Make and Ninja read alike.
#include "bake.h"
#include "platform.h"

#include <string.h>

// What has no such escape becomes '?'. Make expands that to the file; Ninja finds none, and builds again.
static void print_path(FILE *file, const char *path, bool is_target)
{
    for (const char *c = path; *c; c++) {
        // Make and Ninja take either of Windows' separators, and this one needs no escape.
        if (*c == '\\' && !*cli_file_name("a\\")) {
            fputc('/', file);
            continue;
        }
        bool ends_archive_member = *c == ')' && !c[1];
        if ((unsigned char)*c < ' ' || strchr(";=|\\*", *c) || (is_target && *c == '%') ||
            ends_archive_member) {
            fputc('?', file);
            continue;
        }
        if (strchr(" #:$", *c))
            fputc(*c == '$' ? '$' : '\\', file);
        fputc(*c, file);
    }
}

static void print_rule(FILE *file, const char *manifest, const mk_bake_report *report)
{
    print_path(file, manifest, true);
    fputc(':', file);
    const char *source;
    for (uint32_t i = 0; (source = mk_bake_report_source(report, i)); i++) {
        fputc(' ', file);
        print_path(file, source, false);
    }
    fputc('\n', file);
}

typedef struct rules {
    cli_session *session;
    const cli_baked *bakes;
    uint32_t count;
} rules;

static void print_rules(FILE *file, void *argument)
{
    const rules *all = argument;
    for (const cli_baked *baked = all->bakes; baked < all->bakes + all->count; baked++)
        if (baked->report)
            print_rule(file, cli_path_in(all->session, baked->folder, baked->report->manifest),
                       baked->report);
}

static bool belongs_to(cli_session *session, const cli_baked *baked, const char *path)
{
    bool found = cli_is_same_file(path, baked->model);
    for (uint32_t i = 0; mk_bake_report_source(baked->report, i); i++)
        found = found || cli_is_same_file(path, mk_bake_report_source(baked->report, i));
    const mk_baked_file *written;
    for (uint32_t i = 0; (written = mk_bake_report_file(baked->report, i)); i++)
        found = found || cli_is_same_file(path, cli_path_in(session, baked->folder, written->name));
    return found;
}

static mk_status fail(mk_error *error, const char *path, const char *cause)
{
    *error = (mk_error){.status = MK_ERROR_IO};
    snprintf(error->file, sizeof error->file, "%s", path);
    snprintf(error->cause, sizeof error->cause, "cannot write the depfile: %s", cause);
    return error->status;
}

mk_status cli_write_depfile(cli_session *session, const char *path, const cli_baked *bakes, uint32_t count,
                            mk_error *error)
{
    for (uint32_t i = 0; i < count; i++)
        if (belongs_to(session, &bakes[i], path))
            return fail(error, path, "the bake reads or writes this file itself");
    const char *reason = cli_replace_file(path, print_rules, &(rules){session, bakes, count});
    return reason ? fail(error, path, reason) : MK_OK;
}
