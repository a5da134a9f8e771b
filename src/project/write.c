// Adds a bake to a project file: the reverse of read.c.
#include "project/keys.h"
#include "project/project.h"
#include "project/save_json.h"

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "options/fields.h"
#include "options/parse.h"

#include <meshkiln/project.h>

#include <math.h>

typedef struct writer {
    mk_job *job;
    mk_pool *pool;
    const char *folder;
} writer;

// Each of these takes over `value`, and passes on the failure of a NULL.

static bool stored(const writer *w, int result)
{
    return result == 0 || mk_fail(w->job, MK_ERROR_MEMORY, "out of memory");
}

static bool put(const writer *w, json_t *object, const mk_option_row *row, json_t *value)
{
    const char *key = row->shown.key;
    if (!row->shown.repeats)
        return stored(w, json_object_set_new(object, key, value));
    if (!json_object_get(object, key))
        json_object_set_new(object, key, json_array());
    return stored(w, json_array_append_new(json_object_get(object, key), value));
}

static json_t *string_of(const writer *w, const char *text)
{
    const char *valid = text ? mk_name_copy(w->job, w->pool, text) : NULL;
    if (valid && strcmp(valid, text) != 0)
        (void)mk_bad_input(w->job, "'%s' is not UTF-8, so a project file cannot hold it", valid);
    return mk_job_failed(w->job) ? NULL : json_string(valid);
}

static const char *from_project(const writer *w, const char *path)
{
    const char *relative = mk_relative_path(w->job, w->pool, w->folder, path);
    return relative && !relative[0] ? "." : relative;
}

// For "NAME=FILE,...".
static const char *with_files_from_project(const writer *w, const char *text)
{
    mk_buffer moved = mk_buffer_make(w->job, w->pool);
    const char *rest = strchr(text, '=') + 1;
    mk_append(&moved, text, (size_t)(rest - text));
    for (const char *comma = ""; *(rest += strspn(rest, ",")); rest += strcspn(rest, ","), comma = ",") {
        const char *file = mk_format(w->job, w->pool, "%.*s", (int)strcspn(rest, ","), rest);
        if (!file || !(file = from_project(w, file)))
            return NULL;
        if (strchr(file, ','))
            (void)mk_bad_input(w->job, "'%s' has a comma, so it cannot be in a list of files", file);
        mk_appendf(&moved, "%s%s", comma, file);
    }
    return mk_buffer_text(&moved);
}

static json_t *value_of(const writer *w, const mk_given_option *given)
{
    const mk_option *option = &given->row->shown;
    if (option->type == MK_OPTION_SWITCH)
        return json_boolean(mk_equal_ignoring_case(given->text, "true"));
    if (option->type == MK_OPTION_PATH)
        return string_of(w, from_project(w, given->text));
    if (option->value_name && strstr(option->value_name, "=FILE"))
        return string_of(w, with_files_from_project(w, given->text));
    for (const char *const *choice = option->choices; choice && *choice; choice++) {
        if (mk_equal_ignoring_case(given->text, *choice))
            return json_string(*choice);
    }
    if (option->type != MK_OPTION_WHOLE && option->type != MK_OPTION_NUMBER)
        return string_of(w, given->text);
    double number = 0;
    mk_scan_number(given->text, &number);
    return fabs(number) < 1e15 && number == floor(number) ? json_integer((json_int_t)number)
                                                          : json_real(number);
}

// The last value of `option`, turned into an object if it is not one yet.
static json_t *object_to_qualify(json_t *bake, const mk_option_row *option)
{
    json_t *list = json_object_get(bake, option->shown.key);
    size_t last = json_array_size(list) - 1;
    if (!json_is_object(json_array_get(list, last)) &&
        json_array_set_new(list, last, json_pack("{sO}", mk_main_key(option), json_array_get(list, last))) !=
            0)
        return NULL;
    return json_array_get(list, last);
}

static bool put_settings(const writer *w, json_t *bake, const mk_settings *settings)
{
    const mk_option_row *last_qualified = NULL;
    bool has_exactness = settings->bake.layout != MK_LAYOUT_MESHKILN;
    for (const mk_given_option *given = settings->given.items; given != MK_END(settings->given); given++) {
        const mk_option_row *row = given->row;
        // How many cores to use is the machine's business.
        if (!mk_project_option(row->shown.key) || strcmp(row->shown.key, "threads") == 0)
            continue;
        const mk_option_row *owner =
            row->shown.follows ? mk_project_option(row->shown.follows) : last_qualified;
        json_t *value = value_of(w, given);
        if (!put(w, owner && mk_qualifies(row, owner) ? object_to_qualify(bake, owner) : bake, row, value))
            return false;
        // Only garments, props and clip files can come between another and its optional qualifiers.
        last_qualified = row->shown.type == MK_OPTION_PATH && mk_has_qualifiers(row) ? row : last_qualified;
        has_exactness |= mk_sets_exactness(row->shown.key);
    }
    // Else the project would give it a budget, which the command did not.
    return has_exactness || stored(w, json_object_set_new(bake, "max-error", json_null()));
}

static bool put_models(const writer *w, json_t *bake, const char *const *models, uint32_t count)
{
    if (count == 1)
        return stored(w, json_object_set_new(bake, "model", string_of(w, from_project(w, models[0]))));
    json_t *list = json_array();
    bool ok = stored(w, json_object_set_new(bake, "model", list));
    for (uint32_t i = 0; ok && i < count; i++)
        ok = stored(w, json_array_append_new(list, string_of(w, from_project(w, models[i]))));
    return ok;
}

static bool place_bake(const writer *w, const mk_project *project, const char *name, json_t *bake)
{
    json_t *bakes = json_object_get(project->json, "bakes");
    const char *folded = name ? mk_fold_name(w->job, w->pool, name) : NULL;
    for (uint32_t i = 0; folded && i < project->bakes.count; i++) {
        const char *other = mk_fold_name(w->job, w->pool, project->bakes.items[i].name);
        if (!other || strcmp(other, folded) != 0)
            continue;
        if (json_equal(json_object_get(json_array_get(bakes, i), "model"), json_object_get(bake, "model")))
            return stored(w, json_array_set(bakes, i, bake));
        mk_at(w->job, "line", mk_bake_line(project, &project->bakes.items[i]));
        return mk_bad_input(w->job, "another model's bake is called '%s' too; give this one a --name", name);
    }
    return !mk_job_failed(w->job) && stored(w, json_array_append(bakes, bake));
}

static bool add(mk_job *job, mk_pool *pool, const char *path, const char *const *models, uint32_t model_count,
                const mk_settings *settings)
{
    mk_job_enter_file(job, path);
    writer w = {job, pool, mk_path_folder(job, pool, path)};
    w.folder = w.folder && !w.folder[0] ? "." : w.folder;
    mk_project project = {0};
    json_t *bake = json_object();
    bool ok =
        w.folder && (mk_file_exists(job, path) ? mk_read_project(job, pool, path, &project)
                                               : stored(&w, !(project.json = json_pack("{s[]}", "bakes"))));
    ok = ok && put_models(&w, bake, models, model_count) && put_settings(&w, bake, settings) &&
         place_bake(&w, &project, mk_project_bake_name(job, pool, settings->bake.name, models[0]), bake) &&
         mk_save_json(job, pool, path, project.json);
    json_decref(bake);
    mk_project_end(&project);
    return ok;
}

mk_status mk_project_add(const mk_context *context, const char *project_path, const char *const *models,
                         uint32_t model_count, const mk_settings *settings, mk_error *error)
{
    mk_job job;
    if (mk_job_begin(&job, context) && MK_GIVEN(&job, project_path) && MK_GIVEN(&job, settings) &&
        (model_count > 0 || mk_bad_argument(&job, "model_count", "must be at least 1")) &&
        mk_check_strings(&job, "models", models, model_count)) {
        mk_pool pool = mk_pool_make(&job);
        add(&job, &pool, project_path, models, model_count, settings);
        mk_pool_free(&pool);
    }
    return mk_job_end(&job, error);
}
