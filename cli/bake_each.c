// `bake --each`: one bake for each model, several at once.
#include "bake.h"
#include "platform.h"

#include <ctype.h>
#include <stdatomic.h>
#include <string.h>

typedef struct library {
    cli_session *session;
    mk_bake_options options;
    cli_baked *bakes;
    uint32_t count, threads;
    atomic_uint next, done;
    atomic_bool stopped;
} library;

enum {
    STEM_SIZE = 256,
};

// Returns its length.
static int copy_stem(char stem[STEM_SIZE], const char *model)
{
    const char *name = cli_file_name(model);
    name += strspn(name, ".");
    const char *dot = strrchr(name, '.');
    int length = (int)(dot ? (size_t)(dot - name) : strlen(name));
    return snprintf(stem, STEM_SIZE, "%.*s", length < 200 ? length : 200, name);
}

// In a kit's identifiers, each run of punctuation is one underscore, or nothing at the end.
static void copy_kit_name(char name[STEM_SIZE], const char *model)
{
    copy_stem(name, model);
    char *end = name;
    bool gap = false;
    for (const char *at = name; *at; at++) {
        bool kept = (unsigned char)*at >= 0x80 || isalnum((unsigned char)*at);
        if (kept && gap)
            *end++ = '_';
        if (kept)
            *end++ = *at;
        gap = !kept;
    }
    *end = '\0';
}

// Counts on from `--kit-number` for each earlier model whose kit would have the same names.
static uint32_t kit_number(const library *all, uint32_t index)
{
    char own[STEM_SIZE], other[STEM_SIZE];
    copy_kit_name(own, all->bakes[index].model);
    uint32_t namesakes = 0;
    for (uint32_t i = 0; i < index; i++) {
        copy_kit_name(other, all->bakes[i].model);
        // Unreal's paths ignore case.
        bool same = all->options.target == MK_TARGET_UNREAL ? cli_equal_ignoring_case(other, own, strlen(own))
                                                            : strcmp(other, own) == 0;
        namesakes += same || (all->options.name && all->options.name[0]);
    }
    uint32_t first = all->options.kit_number;
    return namesakes > 0 ? (first > 0 ? first : 1) + namesakes : first;
}

// The model's name, numbered if an earlier one has it. Case is ignored, as some file systems ignore it.
static const char *choose_folder(cli_session *session, const cli_baked *earlier, uint32_t count,
                                 const char *model)
{
    char stem[STEM_SIZE];
    for (uint32_t number = 1;; number++) {
        int used = copy_stem(stem, model);
        if (number > 1 || used == 0)
            snprintf(stem + used, sizeof stem - (size_t)used, "-%u", number);
        uint32_t i = 0;
        while (i < count && !cli_equal_ignoring_case(cli_file_name(earlier[i].folder), stem, strlen(stem)))
            i++;
        if (i == count)
            return cli_path_in(session, session->output[0] ? session->output : ".", stem);
    }
}

// One bar for the whole library, in place of each bake's own.
static bool show_progress(void *user, const char *stage, double done)
{
    (void)stage;
    (void)done;
    library *all = user;
    const mk_context *outer = &all->session->context;
    return outer->on_progress(outer->user, "baking", (double)atomic_load(&all->done) / all->count);
}

static void pass_warning(void *user, const mk_warning *warning)
{
    cli_warn(((library *)user)->session, warning);
}

static void bake_model(library *all, uint32_t index)
{
    cli_baked *baked = &all->bakes[index];
    mk_context context = all->session->context;
    context.user = all;
    context.on_progress = show_progress;
    context.on_coded_warning = pass_warning;
    // The last few share the cores that the queue no longer fills.
    uint32_t left = all->count - index;
    context.threads = (all->threads + left - 1) / left;
    mk_bake_options options = all->options;
    options.kit_number = kit_number(all, index);
    mk_scene *scene = NULL;
    if (mk_load(&context, &baked->model, 1, &all->session->load, &scene, &baked->error) == MK_OK)
        mk_bake(&context, scene, baked->folder, &options, &baked->report, &baked->error);
    mk_scene_destroy(scene);
    atomic_fetch_add(&all->done, 1);

    // Wrong flags are wrong for every model.
    if (baked->error.status == MK_CANCELLED || baked->error.status == MK_ERROR_ARGUMENT) {
        atomic_store(&all->stopped, true);
    } else if (baked->report && !all->session->json) {
        cli_lock(CLI_SESSION);
        cli_say_bake_briefly(all->session, baked);
        cli_unlock(CLI_SESSION);
    }
}

static void work(void *argument)
{
    library *all = argument;
    for (uint32_t index;
         !atomic_load(&all->stopped) && (index = atomic_fetch_add(&all->next, 1)) < all->count;)
        bake_model(all, index);
}

static json_t *library_json(const library *all)
{
    json_t *bakes = json_array();
    json_t *failures = json_array();
    for (uint32_t i = 0; i < all->count; i++) {
        const cli_baked *baked = &all->bakes[i];
        json_t *entry = baked->report ? cli_bake_json(all->session, baked)
                                      : json_pack("{so}", "error", cli_error_json(&baked->error));
        json_object_set_new(entry, "model", cli_json_text(baked->model));
        json_array_append_new(baked->report ? bakes : failures, entry);
    }
    return json_pack("{so so}", "bakes", bakes, "failures", failures);
}

static int sum_up(const library *all, const char *depfile)
{
    cli_session *session = all->session;
    uint32_t failures = 0;
    for (uint32_t i = 0; i < all->count; i++) {
        const mk_error *error = &all->bakes[i].error;
        if (error->status == MK_CANCELLED || error->status == MK_ERROR_ARGUMENT)
            return cli_report(session, error);
        failures += error->status != MK_OK;
    }
    cli_say(session, "Baked %u of %u models%s", all->count - failures, all->count,
            failures > 0 ? ". These failed:" : ".");
    for (uint32_t i = 0; i < all->count; i++) {
        const cli_baked *baked = &all->bakes[i];
        if (!baked->report && strcmp(baked->error.file, baked->model) != 0)
            cli_print_line(stderr, "meshkiln: while baking %s:", baked->model);
        if (!baked->report)
            cli_print_error(&baked->error);
    }
    mk_error error;
    if (depfile && cli_write_depfile(session, depfile, all->bakes, all->count, &error) != MK_OK)
        return cli_report(session, &error);
    int status = session->json ? cli_print_json(session, library_json(all)) : CLI_DONE;
    return failures > 0 ? CLI_FAILED : status;
}

int cli_bake_each(cli_session *session, const cli_bake_settings *settings)
{
    library all = {.session = session,
                   .options = *mk_settings_bake_options(session->options),
                   .bakes = cli_allocate(session, session->models.count, sizeof(cli_baked)),
                   .count = session->models.count,
                   .threads = session->context.threads > 0 ? session->context.threads : cli_core_count()};
    for (uint32_t i = 0; i < all.count; i++) {
        all.bakes[i].model = session->models.items[i];
        all.bakes[i].folder = choose_folder(session, all.bakes, i, all.bakes[i].model);
    }
    cli_run_on_threads(all.threads < all.count ? all.threads : all.count, work, &all);
    int status = sum_up(&all, settings->depfile);
    for (uint32_t i = 0; i < all.count; i++)
        mk_bake_report_destroy(all.bakes[i].report);
    return status;
}
