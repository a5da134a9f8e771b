#include "options/record.h"

#include "base/json.h"
#include "base/path.h"
#include "base/text.h"
#include "options/fields.h"

static const mk_option_row models_row = {.shown.type = MK_OPTION_PATH,
                                         .field = "models",
                                         .storage = MK_STORES_STRINGS,
                                         .offset = offsetof(mk_load_request, models),
                                         .count_offset = offsetof(mk_load_request, model_count)};

// Raise one whenever a release comes to keep other triangles, or to give other poses. The first release did
// not record them.
enum {
    SIMPLIFIER = 2,
    RETARGETER = 2
};

static bool retargets(const mk_load_options *options)
{
    for (uint32_t i = 0; i < options->addition_count; i++)
        if (options->additions[i].kind == MK_CLIPS_FROM)
            return options->retarget != MK_RETARGET_NONE;
    return false;
}

typedef struct recorder {
    mk_job *job;
    mk_pool *pool;
    const char *folder;
} recorder;

// The writers pass on NULL, which is a failed allocation, and release what they were adding to.

static json_t *string_json(const recorder *r, const mk_option_row *row, const char *text)
{
    if (row->shown.type == MK_OPTION_PATH) {
        const char *path = mk_relative_path(r->job, r->pool, r->folder, text);
        text = path ? mk_path_to_text(r->job, r->pool, path) : NULL;
    } else {
        text = mk_name_copy(r->job, r->pool, text);
    }
    return text ? json_string(text) : NULL;
}

static json_t *with_fields(const recorder *r, json_t *object, const mk_option_table *table,
                           const void *owner);

static json_t *list_json(const recorder *r, const mk_option_row *row, const void *owner)
{
    json_t *list = json_array();
    for (uint32_t i = 0; i < MK_FIELD_COUNT(owner, row); i++) {
        json_t *item = row->items ? with_fields(r, json_object(), row->items, mk_option_item(owner, row, i))
                                  : string_json(r, row, MK_FIELD(const char **, owner, row)[i]);
        if (json_array_append_new(list, item) != 0) {
            json_decref(list);
            return NULL;
        }
    }
    return list;
}

static json_t *field_json(const recorder *r, const mk_option_row *row, const void *owner)
{
    switch (row->storage) {
    case MK_STORES_BOOL:
        return json_boolean(MK_FIELD(bool, owner, row));
    case MK_STORES_UINT32:
    case MK_STORES_UINT64:
        return json_integer((json_int_t)mk_get_number(row, owner));
    case MK_STORES_FLOAT:
        return mk_json_float(MK_FIELD(float, owner, row));
    case MK_STORES_VECTOR:
        return mk_json_floats(&MK_FIELD(float, owner, row), 3);
    case MK_STORES_STRING:
        return string_json(r, row, MK_FIELD(const char *, owner, row));
    case MK_STORES_STRINGS:
    case MK_STORES_STRUCTS:
        return list_json(r, row, owner);
    default:
        return json_real(mk_get_number(row, owner));
    }
}

static bool is_default(const mk_option_row *row, const void *owner)
{
    switch (row->storage) {
    case MK_STORES_VECTOR: {
        mk_vec3 vector = MK_FIELD(mk_vec3, owner, row);
        return vector.x == 0 && vector.y == 0 && vector.z == 0;
    }
    case MK_STORES_OPTIONAL:
    case MK_STORES_STRING:
        return !MK_FIELD(const void *, owner, row);
    case MK_STORES_STRINGS:
    case MK_STORES_STRUCTS:
        return MK_FIELD_COUNT(owner, row) == 0;
    default:
        return mk_get_number(row, owner) == 0;
    }
}

static json_t *with_field(const recorder *r, json_t *object, const mk_option_row *row, const void *owner)
{
    if ((is_default(row, owner) && !row->required) ||
        json_object_set_new(object, row->field, field_json(r, row, owner)) == 0)
        return object;
    json_decref(object);
    return NULL;
}

static json_t *with_fields(const recorder *r, json_t *object, const mk_option_table *table, const void *owner)
{
    MK_EACH_ROW (row, table)
        object = row->recorded ? with_field(r, object, row, owner) : object;
    return object;
}

const char *mk_write_option_record(mk_job *job, mk_pool *pool, const mk_scene *scene,
                                   const mk_bake_options *options, const char *folder)
{
    const recorder r = {job, pool, folder};
    json_t *record = json_object();
    const mk_load_request *load = scene->recipe && !scene->edited ? &scene->recipe->load : NULL;
    if (load && load->model_count > 0)
        record =
            with_fields(&r, with_field(&r, record, &models_row, load), &mk_load_option_table, &load->options);
    record = with_fields(&r, record, &mk_bake_option_table, options);
    bool whole =
        options->simplify == 0 || json_object_set_new(record, "simplifier", json_integer(SIMPLIFIER)) == 0;
    if (load && retargets(&load->options))
        whole = whole && json_object_set_new(record, "retargeter", json_integer(RETARGETER)) == 0;
    mk_buffer text = mk_buffer_make(job, pool);
    bool written = mk_json_append(&text, whole ? record : NULL, JSON_COMPACT);
    json_decref(record);
    return written ? text.data : NULL;
}

// The readers are false for a value of the wrong type or range, which read_field then reports.

static bool read_string(const recorder *r, const mk_option_row *row, const json_t *json, const char **out)
{
    const char *text = json_string_value(json);
    if (!text || (row->required && !text[0]))
        return false;
    if (row->shown.type == MK_OPTION_PATH) {
        const char *path = mk_path_from_text(r->job, r->pool, text);
        *out = path ? mk_path_join(r->job, r->pool, r->folder, path) : NULL;
    } else {
        *out = mk_name_copy(r->job, r->pool, text);
    }
    return *out != NULL;
}

static bool read_fields(const recorder *r, const json_t *object, const mk_option_table *table, void *owner);

static bool read_list(const recorder *r, const mk_option_row *row, const json_t *json, void *owner)
{
    uint32_t count = MK_FIELD_COUNT(owner, row) = (uint32_t)json_array_size(json);
    void *items = mk_alloc(r->job, r->pool, count, row->items ? row->items->size : sizeof(char *));
    MK_FIELD(void *, owner, row) = items;
    bool ok = items && json_is_array(json);
    for (uint32_t i = 0; ok && i < count; i++)
        ok = row->items ? read_fields(r, json_array_get(json, i), row->items, mk_option_item(owner, row, i))
                        : read_string(r, row, json_array_get(json, i), (const char **)items + i);
    return ok;
}

static bool read_vector(const json_t *json, float vector[3])
{
    for (size_t i = 0; i < 3; i++) {
        const json_t *number = json_array_get(json, i);
        if (!json_is_number(number) || fabs(json_number_value(number)) > FLT_MAX)
            return false;
        vector[i] = (float)json_number_value(number);
    }
    return true;
}

static bool read_value(const recorder *r, const mk_option_row *row, const json_t *json, void *owner)
{
    switch (row->storage) {
    case MK_STORES_BOOL:
        MK_FIELD(bool, owner, row) = json_is_true(json);
        return json_is_boolean(json);
    case MK_STORES_VECTOR:
        return read_vector(json, &MK_FIELD(float, owner, row));
    case MK_STORES_STRING:
        return read_string(r, row, json, &MK_FIELD(const char *, owner, row));
    case MK_STORES_STRINGS:
    case MK_STORES_STRUCTS:
        return read_list(r, row, json, owner);
    default: {
        double value = json_number_value(json);
        return json_is_number(json) && (value == 0 || mk_in_range(row, value)) &&
               mk_set_number(r->job, r->pool, row, owner, value);
    }
    }
}

static bool read_field(const recorder *r, const json_t *object, const mk_option_row *row, void *owner)
{
    const json_t *member = json_object_get(object, row->field);
    return (member ? read_value(r, row, member, owner) : !row->required) ||
           mk_fail_at(r->job, MK_ERROR_INPUT, "source.options", "'%s' %s", row->field,
                      member ? "has the wrong type, or is out of range" : "is missing");
}

static bool read_fields(const recorder *r, const json_t *object, const mk_option_table *table, void *owner)
{
    memcpy(owner, &table->size, sizeof table->size);
    MK_EACH_ROW (row, table) {
        if (row->recorded && !read_field(r, object, row, owner))
            return false;
    }
    return true;
}

bool mk_read_option_record(mk_job *job, mk_pool *pool, const char *text, const char *folder,
                           mk_load_request *load, mk_bake_options *options, mk_outdated_steps *outdated)
{
    const recorder r = {job, pool, folder};
    text = text ? text : "{}";
    json_t *record = mk_json_parse(job, (mk_bytes){text, strlen(text)});
    *load = (mk_load_request){0};
    bool read = record && read_field(&r, record, &models_row, load) &&
                read_fields(&r, record, &mk_load_option_table, &load->options) &&
                read_fields(&r, record, &mk_bake_option_table, options);
    outdated->simplifier =
        options->simplify > 0 && json_integer_value(json_object_get(record, "simplifier")) != SIMPLIFIER;
    outdated->retargeter = read && retargets(&load->options) &&
                           json_integer_value(json_object_get(record, "retargeter")) != RETARGETER;
    json_decref(record);
    return read &&
           (load->model_count > 0 ||
            mk_bad_input(job, "the bake names no source model: its scene was built or edited in code"));
}
