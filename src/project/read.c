// Reads a project file. Each bake's keys, and the defaults that it does not set aside, are handed to the
// table of options as text, just as flags are, so the two cannot differ in what they accept.
#include "project/project.h"

#include "base/file.h"
#include "base/json_line.h"
#include "base/number.h"
#include "base/path.h"
#include "base/text.h"
#include "kits/template.h"
#include "project/keys.h"

#include <stdarg.h>

enum {
    MOST_BAKES = 10000,
    MOST_VALUES = 1000 // of one key
};

typedef struct reader {
    mk_job *job;
    mk_pool *pool;
    mk_project *project;
    const char *folder;
    const json_t *defaults;
    json_t *names; // of the bakes so far, folded, with their indices
    json_t *kits;  // their identifiers and numbers, each with the next number to try

    // The bake that is being read.
    mk_settings *settings;
    MK_ARRAY(mk_json_part) members;
} reader;

static MK_PRINTF(3) bool refuse(const reader *r, mk_json_part part, const char *format, ...)
{
    mk_buffer cause = mk_buffer_make(r->job, r->pool);
    va_list arguments;
    va_start(arguments, format);
    mk_append_formatted(&cause, format, arguments);
    va_end(arguments);
    mk_at(r->job, "line", mk_json_line(r->project->text, r->project->json, part));
    return mk_buffer_text(&cause) && mk_bad_input(r->job, "%s", cause.data);
}

static bool refuse_key(const reader *r, mk_json_part part, const char *const *keys, uint32_t count)
{
    const char *hint = mk_suggest(r->job, r->pool, part.key, keys, count);
    return hint && refuse(r, part, "there is no key '%s' here%s", part.key, hint);
}

// The keys of a bake or, with an `option`, those of an object that is one of its values.
static bool check_keys(const reader *r, const json_t *object, const mk_option_row *option)
{
    MK_ARRAY(const char *) keys = {0};
    bool ok = MK_PUSH(r->job, r->pool, &keys, option ? mk_main_key(option) : "model");
    const mk_option_row *row;
    for (uint32_t i = 0; ok && (row = mk_project_option_at(i)); i++)
        ok = (option && !mk_qualifies(row, option)) || MK_PUSH(r->job, r->pool, &keys, row->shown.key);
    const char *key;
    json_t *value;
    json_object_foreach((json_t *)object, key, value)
    {
        uint32_t i = 0;
        while (i < keys.count && strcmp(keys.items[i], key) != 0)
            i++;
        ok = ok && (i < keys.count || refuse_key(r, (mk_json_part){object, key, 0}, keys.items, keys.count));
    }
    mk_free(r->pool, keys.items);
    return ok;
}

static bool is_vector(const json_t *value)
{
    return json_array_size(value) == 3 && json_is_number(json_array_get(value, 0)) &&
           json_is_number(json_array_get(value, 1)) && json_is_number(json_array_get(value, 2));
}

// The value as it would be typed after the flag; NULL if it has no such form.
static const char *text_of(const reader *r, const json_t *value, bool is_switch)
{
    if (json_is_string(value))
        return strlen(json_string_value(value)) == json_string_length(value) ? json_string_value(value)
                                                                             : NULL;
    if (json_is_boolean(value))
        return !is_switch ? NULL : json_is_true(value) ? "true" : "false";
    if (json_is_number(value))
        return mk_format(r->job, r->pool, "%.15g", json_number_value(value));
    if (!is_vector(value))
        return NULL;
    return mk_format(r->job, r->pool, "%.15g,%.15g,%.15g", json_number_value(json_array_get(value, 0)),
                     json_number_value(json_array_get(value, 1)),
                     json_number_value(json_array_get(value, 2)));
}

static bool set_value(const reader *r, const mk_option_row *row, mk_json_part part)
{
    const mk_option *option = &row->shown;
    const char *text = text_of(r, mk_json_value(part), option->type == MK_OPTION_SWITCH);
    if (!text)
        return refuse(r, part, "'%s' takes %s", option->key,
                      option->type == MK_OPTION_SWITCH ? "true or false"
                      : option->repeats                ? "a string, or a list of them"
                                                       : "one string or number");
    mk_error error;
    mk_status status = mk_settings_set(r->settings, option->key, text, &error);
    if (status == MK_ERROR_ARGUMENT)
        return refuse(r, part, "'%s' is '%s': %s", option->key, text, error.cause);
    return status == MK_OK || mk_fail(r->job, status, "%s", error.cause);
}

static bool set_option(const reader *r, const mk_option_row *row, mk_json_part part);

// One value of an option that has qualifiers, then the bake's qualifiers for it, then its own.
static bool set_qualified(const reader *r, const mk_option_row *row, mk_json_part part)
{
    const json_t *object = json_is_object(mk_json_value(part)) ? mk_json_value(part) : NULL;
    mk_json_part main = object ? (mk_json_part){object, mk_main_key(row), 0} : part;
    if (!check_keys(r, object, row))
        return false;
    if (!mk_json_value(main))
        return refuse(r, part, "each '%s' needs a '%s'", row->shown.key, main.key);
    bool ok = set_value(r, row, main);
    for (const mk_json_part *member = r->members.items; member != MK_END(r->members); member++) {
        const mk_option_row *other = mk_project_option(member->key);
        if (other && other->shown.follows && mk_qualifies(other, row) &&
            !json_object_get(object, member->key))
            ok = ok && set_option(r, other, *member);
    }
    const char *key;
    json_t *value;
    json_object_foreach((json_t *)object, key, value)
    {
        if (strcmp(key, main.key) != 0)
            ok = ok && set_option(r, mk_project_option(key), (mk_json_part){object, key, 0});
    }
    return ok;
}

static bool set_option(const reader *r, const mk_option_row *row, mk_json_part part)
{
    const json_t *value = mk_json_value(part);
    bool (*set)(const reader *, const mk_option_row *, mk_json_part) =
        mk_has_qualifiers(row) ? set_qualified : set_value;
    if (!row->shown.repeats || !json_is_array(value))
        return json_is_null(value) || set(r, row, part);
    if (json_array_size(value) > MOST_VALUES)
        return refuse(r, part, "'%s' has more than %d values", part.key, MOST_VALUES);
    bool ok = true;
    for (size_t i = 0; ok && i < json_array_size(value); i++)
        ok = set(r, row, (mk_json_part){value, NULL, i});
    return ok;
}

static const mk_json_part *find_member(const reader *r, const char *key)
{
    for (uint32_t i = 0; i < r->members.count; i++) {
        if (strcmp(r->members.items[i].key, key) == 0)
            return &r->members.items[i];
    }
    return NULL;
}

static bool gather_members(reader *r, const json_t *bake)
{
    const char *key, *own;
    json_t *value;
    bool ok = true;
    r->members.count = 0;
    json_object_foreach((json_t *)r->defaults, key, value)
    {
        bool set_aside = false;
        json_object_foreach((json_t *)bake, own, value) set_aside |= mk_are_rivals(key, own);
        ok = ok && (set_aside || MK_PUSH(r->job, r->pool, &r->members, (mk_json_part){r->defaults, key, 0}));
    }
    json_object_foreach((json_t *)bake, key, value) ok =
        ok && MK_PUSH(r->job, r->pool, &r->members, (mk_json_part){bake, key, 0});
    return ok;
}

// Options that have qualifiers come last. The order of keys then means nothing: a "bone-map" of the bake's is
// for every file, wherever it stands.
static bool set_members(const reader *r)
{
    bool ok = true;
    for (int qualified = 0; qualified <= 1; qualified++) {
        for (uint32_t i = 0; ok && i < r->members.count; i++) {
            mk_json_part member = r->members.items[i];
            const mk_option_row *row = mk_project_option(member.key);
            if (!row || mk_has_qualifiers(row) != qualified)
                continue;
            if (!row->shown.follows)
                ok = set_option(r, row, member);
            else if (member.container != r->defaults && !find_member(r, row->shown.follows))
                ok = refuse(r, member, "'%s' is for '%s', and this bake has none", member.key,
                            row->shown.follows);
        }
    }
    return ok;
}

// Returns the models as they are written.
static const char **read_models(const reader *r, mk_json_part whole, mk_project_bake *bake)
{
    const mk_json_part *member = find_member(r, "model");
    const json_t *value = member ? mk_json_value(*member) : NULL;
    bake->model_count = json_is_array(value) ? (uint32_t)json_array_size(value) : 1;
    bake->models = MK_NEW(r->job, r->pool, const char *, bake->model_count);
    const char **written = MK_NEW(r->job, r->pool, const char *, bake->model_count);
    bool ok = bake->models && written && bake->model_count > 0;
    for (uint32_t i = 0; ok && i < bake->model_count; i++) {
        written[i] = json_string_value(json_is_array(value) ? json_array_get(value, i) : value);
        ok = written[i] && written[i][0] &&
             (bake->models[i] = mk_path_from_project(r->job, r->pool, r->folder, written[i]));
    }
    if (!ok)
        refuse(r, member ? *member : whole, "a bake needs a 'model': a file, or a list of files");
    return ok ? written : NULL;
}

const char *mk_project_bake_name(mk_job *job, mk_pool *pool, const char *given, const char *model)
{
    char *stem = given && given[0] ? NULL : mk_path_stem(job, pool, model);
    // "cloth_####" is "cloth".
    size_t length = stem ? strlen(stem) : 0;
    if (length > 0 && stem[length - 1] == '#') {
        while (length > 1 && strchr("#_.- ", stem[length - 1]))
            stem[--length] = 0;
    }
    return mk_job_failed(job) ? NULL : mk_safe_file_name(job, pool, stem ? stem : given);
}

// Names that differ only in case are one folder on Windows and macOS.
static bool name_bake(const reader *r, mk_json_part whole, mk_project_bake *bake)
{
    bake->name = mk_project_bake_name(r->job, r->pool, bake->settings->bake.name, bake->models[0]);
    const char *folded = bake->name ? mk_fold_name(r->job, r->pool, bake->name) : NULL;
    if (!folded)
        return false;
    const json_t *earlier = json_object_get(r->names, folded);
    if (earlier)
        return refuse(r, whole, "the bake on line %u is called '%s' too; give one of them another 'name'",
                      mk_bake_line(r->project, &r->project->bakes.items[json_integer_value(earlier)]),
                      bake->name);
    if (!bake->settings->bake.name)
        bake->settings->bake.name = bake->name;
    return json_object_set_new_nocheck(r->names, folded, json_integer(bake->index)) == 0 ||
           mk_fail(r->job, MK_ERROR_MEMORY, "out of memory");
}

// "big orc" and "big-orc" make one identifier, so the later kit takes the next free number.
static bool number_kit(const reader *r, mk_project_bake *bake)
{
    const mk_bake_options *options = &bake->settings->bake;
    mk_target target = options->target;
    if (options->layout != MK_LAYOUT_MESHKILN ||
        (target != MK_TARGET_UNITY && target != MK_TARGET_UNREAL && target != MK_TARGET_COCOS))
        return true;
    const char *identifier = mk_identifier(r->job, r->pool, bake->name);
    if (identifier && target == MK_TARGET_UNREAL) // whose paths ignore case
        identifier = mk_fold_name(r->job, r->pool, identifier);
    if (!identifier)
        return false;

    json_int_t wanted = MK_MAX(options->kit_number, 1), number = wanted;
    char key[128];
    for (json_t *taken;; number = json_integer_value(taken)) {
        mk_print(key, sizeof key, "%d %lld %s", (int)target, (long long)number, identifier);
        if (!(taken = json_object_get(r->kits, key)))
            break;
    }
    if (json_object_set_new_nocheck(r->kits, key, json_integer(number + 1)) != 0)
        return mk_fail(r->job, MK_ERROR_MEMORY, "out of memory");
    if (number == wanted)
        return true;
    mk_print(key, sizeof key, "%d %lld %s", (int)target, (long long)wanted, identifier);
    json_integer_set(json_object_get(r->kits, key), number + 1);

    mk_error error;
    mk_print(key, sizeof key, "%lld", (long long)number);
    mk_status status = mk_settings_set(bake->settings, "kit-number", key, &error);
    return status == MK_OK || mk_fail(r->job, status, "kit-number %s: %s", key, error.cause);
}

// Other tools' layouts state no error, and so can have no budget.
static bool give_budget(const reader *r, mk_project_bake *bake)
{
    bool is_settled = bake->settings->bake.layout != MK_LAYOUT_MESHKILN;
    for (uint32_t i = 0; i < r->members.count; i++)
        is_settled |= mk_sets_exactness(r->members.items[i].key);
    bake->shares_budget = !is_settled && r->project->max_bytes > 0;
    return is_settled || bake->shares_budget ||
           mk_settings_set(bake->settings, "max-error", "0.1%", NULL) == MK_OK ||
           mk_fail(r->job, MK_ERROR_MEMORY, "out of memory");
}

static bool list_arguments(const reader *r, const char **models, mk_project_bake *bake)
{
    const mk_settings *settings = bake->settings;
    const char **words =
        MK_NEW(r->job, r->pool, const char *, bake->model_count + 2 * settings->given.count + 1);
    if (!(bake->arguments = words))
        return false;
    for (uint32_t i = 0; i < bake->model_count; i++)
        *words++ = mk_format(r->job, r->pool, "%s%s", models[i][0] == '-' ? "./" : "", models[i]);
    for (const mk_given_option *given = settings->given.items; given != MK_END(settings->given); given++) {
        bool is_switch = given->row->shown.type == MK_OPTION_SWITCH;
        if (!is_switch || mk_equal_ignoring_case(given->text, "true"))
            *words++ = mk_format(r->job, r->pool, "--%s", given->row->shown.key);
        if (!is_switch)
            *words++ = mk_name_copy(r->job, r->pool, given->text);
    }
    return !mk_job_failed(r->job);
}

static bool begin_settings(reader *r)
{
    if (mk_settings_create(&r->job->context, &r->settings, NULL) != MK_OK)
        return mk_fail(r->job, MK_ERROR_MEMORY, "out of memory");
    r->settings->project_folder = r->folder;
    return true;
}

static bool read_bake(reader *r, mk_json_part whole)
{
    const json_t *object = mk_json_value(whole);
    if (!json_is_object(object))
        return refuse(r, whole, "a bake is an object, such as {\"model\": \"hero.glb\"}");
    if (!check_keys(r, object, NULL) || !gather_members(r, object) ||
        !MK_RESERVE(r->job, r->pool, &r->project->bakes, 1) || !begin_settings(r))
        return false;
    mk_project_bake *bake = &r->project->bakes.items[r->project->bakes.count++];
    *bake = (mk_project_bake){.settings = r->settings, .index = (uint32_t)whole.index};
    const char **models = read_models(r, whole, bake);
    return models && set_members(r) && name_bake(r, whole, bake) && number_kit(r, bake) &&
           give_budget(r, bake) && list_arguments(r, models, bake);
}

static bool read_budget(reader *r, mk_json_part part)
{
    if (!begin_settings(r))
        return false;
    bool ok = set_option(r, mk_project_option(part.key), part);
    r->project->max_bytes = r->settings->bake.max_bytes;
    mk_settings_destroy(r->settings);
    return ok;
}

static bool read_top_level(reader *r, const json_t *root)
{
    static const char *const keys[] = {"bakes", "defaults", "max-bytes", "$schema"};
    const char *key;
    json_t *value;
    json_object_foreach((json_t *)root, key, value)
    {
        mk_json_part part = {root, key, 0};
        if (strcmp(key, "max-bytes") == 0) {
            if (!read_budget(r, part))
                return false;
        } else if (strcmp(key, "defaults") == 0) {
            if (!json_is_object(value))
                return refuse(r, part, "'defaults' is an object, such as {\"target\": \"godot\"}");
            r->defaults = value;
        } else if (mk_project_option(key)) {
            return refuse(r, part, "'%s' belongs in 'defaults', or in a bake", key);
        } else if (strcmp(key, "bakes") != 0 && strcmp(key, "$schema") != 0) {
            return refuse_key(r, part, keys, MK_COUNT(keys));
        }
    }
    return check_keys(r, r->defaults, NULL);
}

static bool read_bakes(reader *r, const json_t *root)
{
    mk_json_part part = {root, "bakes", 0};
    const json_t *bakes = mk_json_value(part);
    if (!json_is_array(bakes))
        return refuse(r, part, "a project needs a list of bakes: {\"bakes\": [{\"model\": \"hero.glb\"}]}");
    if (json_array_size(bakes) > MOST_BAKES)
        return mk_fail(r->job, MK_ERROR_LIMIT, "a project may have at most %d bakes", MOST_BAKES);
    bool ok = true;
    for (size_t i = 0; ok && i < json_array_size(bakes); i++)
        ok = read_bake(r, (mk_json_part){bakes, NULL, i});
    return ok;
}

bool mk_read_project(mk_job *job, mk_pool *pool, const char *path, mk_project *project)
{
    *project = (mk_project){.path = path};
    mk_job_enter_file(job, path);
    reader r = {.job = job, .pool = pool, .project = project, .folder = mk_path_folder(job, pool, path)};
    if (!r.folder || !mk_read_file(job, pool, path, &project->text) ||
        !(project->json = mk_json_parse_typed(job, project->text)))
        return false;
    r.names = json_object();
    r.kits = json_object();
    bool ok = read_top_level(&r, project->json) && read_bakes(&r, project->json);
    json_decref(r.names);
    json_decref(r.kits);
    return ok;
}

void mk_project_end(mk_project *project)
{
    for (uint32_t i = 0; i < project->bakes.count; i++)
        mk_settings_destroy(project->bakes.items[i].settings);
    json_decref(project->json);
}

uint32_t mk_bake_line(const mk_project *project, const mk_project_bake *bake)
{
    mk_json_part part = {json_object_get(project->json, "bakes"), NULL, bake->index};
    return mk_json_line(project->text, project->json, part);
}
