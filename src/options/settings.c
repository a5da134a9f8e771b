// The public calls that describe options and set them by key.
#include "options/settings.h"

#include "base/path.h"
#include "base/text.h"
#include "options/parse.h"

const mk_option_row *mk_keyed_row(const mk_option_table *table, uint32_t *index)
{
    MK_EACH_ROW (row, table) {
        if (row->shown.key && (*index)-- == 0)
            return row;
        const mk_option_row *inner = row->items ? mk_keyed_row(row->items, index) : NULL;
        if (inner)
            return inner;
    }
    return NULL;
}

static const mk_option_row *row_at(mk_option_group group, uint32_t index)
{
    return mk_table_of_group(group) ? mk_keyed_row(mk_table_of_group(group), &index) : NULL;
}

const mk_option *mk_option_at(mk_option_group group, uint32_t index)
{
    const mk_option_row *row = row_at(group, index);
    return row ? &row->shown : NULL;
}

mk_status mk_settings_create(const mk_context *context, mk_settings **settings, mk_error *error)
{
    mk_job job;
    bool begun = mk_job_begin(&job, context);
    if (!MK_GIVEN(&job, settings))
        return mk_job_end(&job, error);
    mk_pool pool = mk_pool_make(&job);
    mk_settings *made = *settings = begun ? MK_NEW(&job, &pool, mk_settings, 1) : NULL;
    if (made) {
        *made = (mk_settings){.pool = pool,
                              .load.size = sizeof made->load,
                              .bake.size = sizeof made->bake,
                              .save.size = sizeof made->save,
                              .merge.size = sizeof made->merge};
        MK_READ_OPTIONS(&job, mk_context, &made->context, context);
    }
    return mk_job_end(&job, error);
}

static void *struct_of(mk_settings *settings, mk_option_group group)
{
    switch (group) {
    case MK_OPTIONS_LOAD:
        return &settings->load;
    case MK_OPTIONS_BAKE:
        return &settings->bake;
    case MK_OPTIONS_SAVE:
        return &settings->save;
    case MK_OPTIONS_MERGE:
        return &settings->merge;
    default:
        return &settings->context;
    }
}

static bool assign(mk_job *job, mk_settings *settings, mk_option_group group, const mk_option_row *row,
                   const char *text)
{
    mk_assignment assignment = {job, &settings->pool, settings, row, struct_of(settings, group), text};
    if (!text && row->shown.type != MK_OPTION_SWITCH)
        return mk_bad_argument(job, row->shown.key, "needs a value");
    if (row->shown.follows && !(assignment.owner = mk_addition_to_qualify(&assignment)))
        return false;
    mk_given_option given = {row, mk_format(job, &settings->pool, "%s", text ? text : "true")};
    return given.text && MK_RESERVE(job, &settings->pool, &settings->given, 1) &&
           (row->parse ? row->parse : mk_parse_by_type)(&assignment) &&
           MK_PUSH(job, &settings->pool, &settings->given, given);
}

static bool set(mk_job *job, mk_pool *scratch, mk_settings *settings, const char *key, const char *text)
{
    MK_ARRAY(const char *) others = {0};
    for (mk_option_group group = 0; mk_table_of_group(group); group++) {
        const mk_option_row *row;
        for (uint32_t i = 0; (row = row_at(group, i)); i++) {
            if (strcmp(row->shown.key, key) == 0)
                return assign(job, settings, group, row, text);
            if (!MK_PUSH(job, scratch, &others, row->shown.key))
                return false;
        }
    }
    const char *hint = mk_suggest(job, scratch, key, others.items, others.count);
    return mk_bad_argument(job, key, "there is no such option%s", hint ? hint : "");
}

mk_status mk_settings_set(mk_settings *settings, const char *key, const char *text, mk_error *error)
{
    mk_job job;
    if (mk_job_begin(&job, mk_settings_context(settings)) && MK_GIVEN(&job, settings) &&
        MK_GIVEN(&job, key)) {
        mk_pool scratch = mk_pool_make(&job);
        set(&job, &scratch, settings, key, text);
        mk_pool_free(&scratch);
    }
    return mk_job_end(&job, error);
}

char *mk_path_from_project(mk_job *job, mk_pool *pool, const char *folder, const char *path)
{
    char *copy = mk_format(job, pool, "%s", path);
    for (char *c = copy; c && *c; c++)
        *c = *c == '\\' ? '/' : *c;
    return copy ? mk_path_join(job, pool, folder, copy) : NULL;
}

void mk_settings_destroy(mk_settings *settings)
{
    if (settings)
        mk_pool_free(&settings->pool);
}

const mk_context *mk_settings_context(const mk_settings *settings)
{
    return settings ? &settings->context : NULL;
}

const mk_load_options *mk_settings_load_options(const mk_settings *settings)
{
    return settings ? &settings->load : NULL;
}

const mk_bake_options *mk_settings_bake_options(const mk_settings *settings)
{
    return settings ? &settings->bake : NULL;
}

const mk_save_options *mk_settings_save_options(const mk_settings *settings)
{
    return settings ? &settings->save : NULL;
}

const mk_merge_options *mk_settings_merge_options(const mk_settings *settings)
{
    return settings ? &settings->merge : NULL;
}
