// Help, the manual page and shell completion, all from the tables of commands and flags.
#include "frame.h"

#include <meshkiln/project.h>

#include <string.h>

#define PURPOSE "bakes mesh animation into textures"

// A command that writes no file still knows -o, so as to refuse it clearly.
static bool is_shown(const cli_command *command, const cli_flag *flag)
{
    return strcmp(flag->name, "-o") != 0 || strstr(command->operands, "-o ");
}

// `indent` starts each of the two lines.
static void print_formats(FILE *stream, const char *indent)
{
    for (int writing = 0; writing <= 1; writing++) {
        fprintf(stream, "%s%s", indent, writing ? "Writes" : "Reads");
        const mk_file_format *format;
        for (uint32_t i = 0; (format = mk_file_format_at(i)); i++) {
            bool listed = writing ? format->writable : format->readable;
            for (const char *const *extension = format->extensions; listed && *extension; extension++)
                fprintf(stream, " %s", *extension);
        }
        fputc('\n', stream);
    }
}

static void print_overview(FILE *stream)
{
    fputs("meshkiln " PURPOSE ".\n\nUsage:\n", stream);
    for (const cli_command *const *command = cli_commands; *command; command++)
        fprintf(stream, "  meshkiln %-8s%-30s %s\n", (*command)->name, (*command)->operands,
                (*command)->summary);
    fputs("\nFormats:\n", stream);
    print_formats(stream, "  ");
    fputs("\nExamples:\n"
          "  meshkiln bake hero.glb --max-error 0.1% -o out/\n"
          "  meshkiln bake hero.fbx --max-error 0.1% --wear armour.glb --clips-from run.fbx --target unity "
          "-o out/\n"
          "\n`meshkiln COMMAND --help` lists a command's flags; `meshkiln --version` gives the version.\n",
          stream);
}

static void print_flag(FILE *stream, const cli_flag *flag)
{
    enum {
        HELP_COLUMN = 30
    };
    int used = fprintf(stream, "  %s %s", flag->name, flag->value ? flag->value : "");
    if (used >= HELP_COLUMN)
        fputc('\n', stream);
    fprintf(stream, "%*s%s\n", used >= HELP_COLUMN ? HELP_COLUMN : HELP_COLUMN - used, "", flag->help);
}

static void print_lines(FILE *stream, const char *indent, const char *text)
{
    while (*text) {
        size_t length = strcspn(text, "\n");
        fprintf(stream, "%s%.*s\n", indent, (int)length, text);
        text += length + (text[length] == '\n');
    }
}

void cli_print_help(cli_session *session, FILE *stream, const cli_command *command)
{
    if (!command) {
        print_overview(stream);
        return;
    }
    fprintf(stream, "meshkiln %s %s\n  %s\n\nExamples:\n", command->name, command->operands,
            command->summary);
    print_lines(stream, "  ", command->examples);
    if (command == &cli_convert) {
        fputs("\nFormats:\n", stream);
        print_formats(stream, "  ");
    }
    for (unsigned g = 0; g < CLI_FLAG_GROUPS; g++) {
        cli_flag_group group = cli_group(session, command, g);
        if (group.count > 0)
            fprintf(stream, "\n%s:\n", group.title);
        for (const cli_flag *flag = group.flags; flag < group.flags + group.count; flag++) {
            if (is_shown(command, flag))
                print_flag(stream, flag);
        }
    }
}

// A bare hyphen may be typeset as a dash, which cannot be pasted into a shell.
static void print_roff(const char *before, const char *text, const char *after)
{
    fputs(before, stdout);
    for (; *text; text++) {
        if (*text == '-' || *text == '\\')
            putchar('\\');
        putchar(*text == '\\' ? 'e' : *text);
    }
    fputs(after, stdout);
}

static void print_manual_flags(cli_flag_group group)
{
    for (const cli_flag *flag = group.flags; flag < group.flags + group.count; flag++) {
        print_roff(".TP\n\\fB", flag->name, "\\fR ");
        print_roff("\\fI", flag->value ? flag->value : "", "\\fR\n");
        print_roff("\\&", flag->help, "\n");
    }
}

void cli_print_manual(cli_session *session)
{
    printf(".TH MESHKILN 1 \"\" \"meshkiln %s\"\n.SH NAME\nmeshkiln \\- " PURPOSE "\n.SH SYNOPSIS\n.nf\n",
           mk_version());
    for (const cli_command *const *command = cli_commands; *command; command++) {
        printf("\\fBmeshkiln %s\\fR ", (*command)->name);
        print_roff("", (*command)->operands, "\n");
    }
    puts(".fi\n.SH COMMANDS");
    for (const cli_command *const *command = cli_commands; *command; command++) {
        printf(".SS %s\n", (*command)->name);
        print_roff("", (*command)->summary, "\n.PP\n");
        print_roff(".nf\n", (*command)->examples, "\n.fi\n");
        print_manual_flags(cli_group(session, *command, CLI_OWN_FLAGS));
    }
    puts(".SH FORMATS");
    print_formats(stdout, ".PP\n");
    puts(".SH LOADING\nEvery command that loads a model takes these.");
    print_manual_flags(cli_group(session, &cli_bake, CLI_LOADING_FLAGS));
    puts(".SH GENERAL FLAGS");
    print_manual_flags(cli_group(session, &cli_bake, CLI_GENERAL_FLAGS));
    puts(".SH LIMITS\nInput past a limit is refused.");
    print_manual_flags(cli_group(session, &cli_bake, CLI_LIMIT_FLAGS));
    puts(".SH EXIT STATUS\n0 done; 1 bad input, a failed check or a failed write; 2 wrong usage; 130 "
         "cancelled.");
}

static void print_choices(const cli_flag *flag)
{
    if (!flag->value || !strchr(flag->value, '|'))
        return;
    printf("            %s) words='", flag->name);
    for (const char *c = flag->value; *c; c++)
        putchar(*c == '|' ? ' ' : *c);
    puts("' ;;");
}

static void print_command_completion(cli_session *session, const cli_command *command)
{
    cli_flag_group groups[CLI_FLAG_GROUPS];
    printf("    %s)\n        [[ $current == -* ]] && words='--help", command->name);
    for (unsigned g = 0; g < CLI_FLAG_GROUPS; g++) {
        groups[g] = cli_group(session, command, g);
        for (uint32_t i = 0; i < groups[g].count; i++) {
            if (is_shown(command, &groups[g].flags[i]))
                printf(" %s", groups[g].flags[i].name);
        }
    }
    puts("'\n        case $previous in");
    for (unsigned g = 0; g < CLI_FLAG_GROUPS; g++) {
        for (uint32_t i = 0; i < groups[g].count; i++)
            print_choices(&groups[g].flags[i]);
    }
    puts("        esac ;;");
}

void cli_print_completion(cli_session *session)
{
    puts("_meshkiln() {\n"
         "    local current=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD-1]} words=\n"
         "    case ${COMP_WORDS[1]} in");
    for (const cli_command *const *command = cli_commands; *command; command++)
        print_command_completion(session, *command);
    fputs("    esac\n    ((COMP_CWORD == 1)) && words='help", stdout);
    for (const cli_command *const *command = cli_commands; *command; command++)
        printf(" %s", (*command)->name);
    puts("'\n    mapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$current\")\n}\n"
         "complete -o default -F _meshkiln meshkiln");
}

int cli_print_schema(cli_session *session)
{
    mk_files *files;
    mk_error error;
    if (mk_project_schema(&session->context, &files, &error) == MK_OK) {
        mk_bytes text = mk_files_contents(files, 0);
        printf("%.*s\n", (int)text.size, (const char *)text.data);
    }
    mk_files_destroy(files);
    return cli_report(session, &error);
}
