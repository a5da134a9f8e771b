#include "load/recipe.h"

#include "base/path.h"
#include "base/text.h"
#include "load/load.h"

// The keys are part of the bake format: add to these tables, and never change them.

typedef enum field_kind {
    FLAG,
    WHOLE,
    REAL,
    FLOAT,
    VECTOR,
    TEXT,
    PATH,
    TEXTS,
    PATHS
} field_kind;

typedef struct field {
    const char *key;
    field_kind kind;
    size_t offset;
    size_t count_offset; // of a list
} field;

// The models, and the options that change the scene.
typedef struct recipe {
    const char *const *models;
    uint32_t model_count;
    mk_load_options options;
} recipe;

#define OPTION(name, kind)                                                                                   \
    {                                                                                                        \
#name, kind, offsetof(recipe, options.name), 0                                                       \
    }
#define OPTION_LIST(name, kind, count)                                                                       \
    {                                                                                                        \
#name, kind, offsetof(recipe, options.name), offsetof(recipe, options.count)                         \
    }
#define ADDITION(name, kind)                                                                                 \
    {                                                                                                        \
#name, kind, offsetof(mk_addition, name), 0                                                          \
    }

// clang-format off
static const field recipe_fields[] = {
    {"models", PATHS, offsetof(recipe, models), offsetof(recipe, model_count)},
    OPTION_LIST(asset_roots, PATHS, asset_root_count),
    OPTION(metres_per_unit, REAL), OPTION(up, WHOLE), OPTION(ticks_per_second, REAL), OPTION(text_encoding, TEXT),
    OPTION(bake_variant, TEXT), OPTION(bake_lod, WHOLE),
    OPTION(match, WHOLE), OPTION(bone_map, PATH), OPTION(fit, WHOLE), OPTION(retarget, WHOLE),
    OPTION_LIST(select, TEXTS, select_count), OPTION_LIST(exclude, TEXTS, exclude_count),
    OPTION(hide_covered, FLAG), OPTION(keep_bones, FLAG), OPTION(trim_bones, FLAG), OPTION(combine, FLAG),
    OPTION(awaits_variants, FLAG),
    OPTION(cache, PATH), OPTION(cache_in_world_space, FLAG), OPTION(influences, WHOLE),
    OPTION(scale, FLOAT), OPTION(rotate_degrees, VECTOR), OPTION(origin, WHOLE), OPTION(origin_point, VECTOR),
    {0},
};

static const field addition_fields[] = {
    ADDITION(kind, WHOLE), ADDITION(path, PATH), ADDITION(bone_map, PATH), ADDITION(bone, TEXT),
    ADDITION(grip_offset, VECTOR), ADDITION(grip_degrees, VECTOR), ADDITION(grip_scale, FLOAT),
    {0},
};
// clang-format on

static const size_t field_sizes[] = {sizeof(bool),   sizeof(uint32_t), sizeof(double),
                                     sizeof(float),  sizeof(mk_vec3),  sizeof(char *),
                                     sizeof(char *), sizeof(char *),   sizeof(char *)};

typedef struct translator {
    mk_job *job;
    mk_pool pool;
    const char *folder; // what paths in the JSON are relative to
} translator;

static json_t *string_json(translator *t, const char *text, bool is_path)
{
    text = is_path ? mk_relative_path(t->job, &t->pool, t->folder, text) : text;
    text = text ? mk_name_copy(t->job, &t->pool, text) : NULL;
    return text ? json_string(text) : NULL;
}

static json_t *appended(json_t *array, json_t *item)
{
    if (json_array_append_new(array, item) == 0)
        return array;
    json_decref(array);
    return NULL;
}

static json_t *field_json(translator *t, const field *f, const char *record)
{
    const void *value = record + f->offset;
    switch (f->kind) {
    case FLAG:
        return json_true();
    case WHOLE:
        return json_integer(*(const uint32_t *)value);
    case REAL:
        return json_real(*(const double *)value);
    case FLOAT:
        return mk_json_float(*(const float *)value);
    case VECTOR:
        return mk_json_floats(value, 3);
    case TEXT:
    case PATH:
        return string_json(t, *(const char *const *)value, f->kind == PATH);
    default: {
        json_t *list = json_array();
        for (uint32_t i = 0; i < *(const uint32_t *)(record + f->count_offset); i++)
            list = appended(list, string_json(t, (*(const char *const *const *)value)[i], f->kind == PATHS));
        return list;
    }
    }
}

static bool is_default(const field *f, const char *record)
{
    static const char zeros[sizeof(mk_vec3)] = {0};
    if (f->kind == TEXTS || f->kind == PATHS)
        return *(const uint32_t *)(record + f->count_offset) == 0;
    return memcmp(record + f->offset, zeros, field_sizes[f->kind]) == 0;
}

static json_t *with_member(json_t *object, const char *key, json_t *value)
{
    if (json_object_set_new(object, key, value) == 0)
        return object;
    json_decref(object);
    return NULL;
}

static json_t *record_json(translator *t, const field *fields, const void *record)
{
    json_t *object = json_object();
    for (const field *f = fields; f->key; f++) {
        if (!is_default(f, record))
            object = with_member(object, f->key, field_json(t, f, record));
    }
    return object;
}

static json_t *recipe_to_json(translator *t, const recipe *r)
{
    json_t *object = record_json(t, recipe_fields, r);
    if (r->options.addition_count > 0) {
        json_t *list = json_array();
        for (uint32_t i = 0; i < r->options.addition_count; i++)
            list = appended(list, record_json(t, addition_fields, &r->options.additions[i]));
        object = with_member(object, "additions", list);
    }
    if (!object)
        (void)mk_fail(t->job, MK_ERROR_MEMORY, "out of memory");
    return object;
}

static bool read_string(translator *t, const json_t *json, bool is_path, const char **out)
{
    const char *text = json_string_value(json);
    if (text)
        *out =
            is_path ? mk_path_join(t->job, &t->pool, t->folder, text) : mk_name_copy(t->job, &t->pool, text);
    return text && *out;
}

static bool read_strings(translator *t, const field *f, const json_t *json, char *record)
{
    const char **list = MK_NEW(t->job, &t->pool, const char *, json_array_size(json));
    for (size_t i = 0; i < json_array_size(json); i++) {
        if (!list || !read_string(t, json_array_get(json, i), f->kind == PATHS, &list[i]))
            return false;
    }
    *(const char ***)(record + f->offset) = list;
    *(uint32_t *)(record + f->count_offset) = (uint32_t)json_array_size(json);
    return json_is_array(json);
}

static bool read_float(const json_t *json, float *value)
{
    bool fits = json_is_number(json) && fabs(json_number_value(json)) <= FLT_MAX;
    *value = fits ? (float)json_number_value(json) : 0;
    return fits;
}

static bool read_field(translator *t, const field *f, const json_t *json, char *record)
{
    void *value = record + f->offset;
    switch (f->kind) {
    case FLAG:
        *(bool *)value = json_is_true(json);
        return json_is_boolean(json);
    case WHOLE:
        *(uint32_t *)value = (uint32_t)json_integer_value(json);
        return json_is_integer(json) && *(uint32_t *)value == json_integer_value(json);
    case REAL:
        *(double *)value = json_number_value(json);
        return json_is_number(json);
    case FLOAT:
        return read_float(json, value);
    case VECTOR:
        return read_float(json_array_get(json, 0), &((mk_vec3 *)value)->x) &&
               read_float(json_array_get(json, 1), &((mk_vec3 *)value)->y) &&
               read_float(json_array_get(json, 2), &((mk_vec3 *)value)->z);
    case TEXT:
    case PATH:
        return read_string(t, json, f->kind == PATH, value);
    default:
        return read_strings(t, f, json, record);
    }
}

static bool read_record(translator *t, const field *fields, const json_t *object, void *record)
{
    for (const field *f = fields; f->key; f++) {
        const json_t *member = json_object_get(object, f->key);
        if (member && !read_field(t, f, member, record))
            return mk_fail_at(t->job, MK_ERROR_INPUT, "source.options", "'%s' has the wrong type", f->key);
    }
    return true;
}

static bool recipe_from_json(translator *t, const json_t *object, recipe *r)
{
    const json_t *list = json_object_get(object, "additions");
    uint32_t count = (uint32_t)json_array_size(list);
    mk_addition *additions = MK_NEW(t->job, &t->pool, mk_addition, count);
    *r = (recipe){.options = {.size = sizeof r->options, .additions = additions, .addition_count = count}};
    for (uint32_t i = 0; additions && i < count; i++) {
        additions[i].size = sizeof(mk_addition);
        if (!read_record(t, addition_fields, json_array_get(list, i), &additions[i]))
            return false;
    }
    return additions && read_record(t, recipe_fields, object, r);
}

// A scene's own recipe is relative to the root, so that it survives a change of working folder.
#define ROOT "/"

bool mk_record_recipe(mk_job *job, mk_scene *scene, const char *const *paths, uint32_t path_count,
                      const mk_load_options *options)
{
    translator t = {job, mk_pool_make(job), ROOT};
    json_t *json = recipe_to_json(&t, &(recipe){paths, path_count, *options});
    mk_buffer text = mk_buffer_make(job, &scene->pool);
    scene->recipe = mk_json_append(&text, json, JSON_COMPACT) ? text.data : NULL;
    json_decref(json);
    mk_pool_free(&t.pool);
    return scene->recipe != NULL;
}

static bool recall(translator *t, const mk_scene *scene, recipe *r)
{
    const char *text = scene->recipe ? scene->recipe : "{}";
    json_t *stored = mk_json_parse(t->job, (mk_bytes){text, strlen(text)});
    bool done = stored && recipe_from_json(t, stored, r);
    json_decref(stored);
    return done;
}

json_t *mk_recipe_json(mk_job *job, const mk_scene *scene, const char *folder)
{
    translator t = {job, mk_pool_make(job), ROOT};
    recipe r;
    bool recalled = recall(&t, scene, &r);
    t.folder = folder ? folder : "";
    json_t *json = recalled ? recipe_to_json(&t, &r) : NULL;
    mk_pool_free(&t.pool);
    return json;
}

bool mk_recipe_options(mk_job *job, mk_pool *pool, const mk_scene *scene, mk_load_options *options)
{
    translator t = {job, mk_pool_make(job), ROOT};
    recipe r = {0};
    bool recalled = recall(&t, scene, &r);
    *options = r.options;
    mk_pool_absorb(pool, &t.pool);
    return recalled;
}

mk_scene *mk_load_recipe(mk_job *job, const json_t *json, const char *folder)
{
    translator t = {job, mk_pool_make(job), folder};
    recipe r;
    bool ready = recipe_from_json(&t, json, &r) &&
                 (r.model_count > 0 ||
                  mk_bad_input(job, "the bake names no source model: its scene was built or edited in code"));
    mk_scene *scene = ready ? mk_load_models(job, r.models, r.model_count, &r.options) : NULL;
    mk_pool_free(&t.pool);
    return scene;
}
