// The JSON Schema of project files, from the table of options.
#include "base/json.h"
#include "base/output.h"
#include "project/keys.h"

#include <meshkiln/project.h>

#include <float.h>

// These pass on NULL, which is a failed allocation, and release what they were adding to.

static json_t *with(json_t *object, const char *key, json_t *value)
{
    if (json_object_set_new(object, key, value) == 0)
        return object;
    json_decref(object);
    return NULL;
}

static json_t *choices_of(const mk_option *option)
{
    json_t *choices = json_array();
    for (const char *const *choice = option->choices; choices && *choice; choice++) {
        if (json_array_append_new(choices, json_string(*choice)) != 0) {
            json_decref(choices);
            choices = NULL;
        }
    }
    return json_pack("{so}", "enum", choices);
}

// A number may be a string too, as in a flag.
static json_t *number_of(const mk_option *option)
{
    json_t *schema =
        json_pack("{s[ss]}", "type", option->type == MK_OPTION_WHOLE ? "integer" : "number", "string");
    if (option->least > -FLT_MAX)
        schema = with(schema, option->nonzero && option->least == 0 ? "exclusiveMinimum" : "minimum",
                      json_real(option->least));
    return option->most < UINT32_MAX ? with(schema, "maximum", json_real(option->most)) : schema;
}

static json_t *one_value_of(const mk_option *option)
{
    if (option->type == MK_OPTION_SWITCH)
        return json_pack("{ss}", "type", "boolean");
    if (option->type == MK_OPTION_CHOICE)
        return choices_of(option);
    if (option->type == MK_OPTION_WHOLE || option->type == MK_OPTION_NUMBER)
        return number_of(option);
    if (option->type == MK_OPTION_PATH)
        return json_pack("{ss si}", "type", "string", "minLength", 1);
    if (strstr(option->value_name, "X,Y,Z"))
        return json_pack("{s[ss] s{ss} si si}", "type", "string", "array", "items", "type", "number",
                         "minItems", 3, "maxItems", 3);
    return json_pack("{s[ss]}", "type", "string", "number");
}

static json_t *object_of(json_t *properties)
{
    return json_pack("{ss so sb}", "type", "object", "properties", properties, "additionalProperties", false);
}

static json_t *property_of(const mk_option_row *row);

static json_t *qualified_value_of(const mk_option_row *option)
{
    json_t *properties = with(json_object(), mk_main_key(option), one_value_of(&option->shown));
    const mk_option_row *row;
    for (uint32_t i = 0; (row = mk_project_option_at(i)); i++)
        properties =
            mk_qualifies(row, option) ? with(properties, row->shown.key, property_of(row)) : properties;
    json_t *object = with(object_of(properties), "required", json_pack("[s]", mk_main_key(option)));
    return json_pack("{s[oo]}", "anyOf", one_value_of(&option->shown), object);
}

static const char *group_of(const mk_option *option)
{
    static const char *const names[] = {[MK_OPTIONS_GENERAL] = "general",
                                        [MK_OPTIONS_LIMITS] = "limits",
                                        [MK_OPTIONS_LOAD] = "load",
                                        [MK_OPTIONS_BAKE] = "bake"};
    for (size_t group = 0; group < MK_COUNT(names); group++) {
        const mk_option *member;
        for (uint32_t i = 0; (member = mk_option_at((mk_option_group)group, i)); i++) {
            if (member == option)
                return names[group];
        }
    }
    return NULL;
}

// null sets a default aside. The keywords that start with "x-" are for front ends, which make forms from
// them.
static json_t *property_of(const mk_option_row *row)
{
    json_t *value = mk_has_qualifiers(row) ? qualified_value_of(row) : one_value_of(&row->shown);
    json_t *list = row->shown.repeats ? json_pack("{ss sO}", "type", "array", "items", value) : NULL;
    return json_pack("{ss ss ss* s[o o* {ss}]}", "description", row->shown.help, "x-group",
                     group_of(&row->shown), "x-value", row->shown.value_name, "anyOf", value, list, "type",
                     "null");
}

static json_t *schema_of_projects(void)
{
    json_t *properties =
        json_pack("{s{ss s[ss] s{ss} si}}", "model", "description", "a file, or several that make one scene",
                  "type", "string", "array", "items", "type", "string", "minItems", 1);
    const mk_option_row *row;
    for (uint32_t i = 0; (row = mk_project_option_at(i)); i++)
        properties = with(properties, row->shown.key, property_of(row));
    const char *bake = "#/definitions/bake";
    json_t *schema = object_of(json_pack(
        "{s{ss} s{ss s[sss]} s{ss} s{ss s{ss}}}", "$schema", "type", "string", "max-bytes", "description",
        "the texture memory of all the bakes together, such as 8M", "type", "string", "number", "null",
        "defaults", "$ref", bake, "bakes", "type", "array", "items", "$ref", bake));
    schema = with(schema, "required", json_pack("[s]", "bakes"));
    schema = with(schema, "definitions", json_pack("{so}", "bake", object_of(properties)));
    schema = with(schema, "title", json_string("meshkiln project"));
    return with(schema, "$schema", json_string("http://json-schema.org/draft-07/schema#"));
}

mk_status mk_project_schema(const mk_context *context, mk_files **files, mk_error *error)
{
    static const char name[] = "meshkiln.schema.json";
    mk_job job;
    bool begun = mk_job_begin(&job, context);
    if (!MK_GIVEN(&job, files))
        return mk_job_end(&job, error);
    mk_pool pool = mk_pool_make(&job);
    mk_buffer text = mk_buffer_make(&job, &pool);
    json_t *schema = schema_of_projects();
    mk_output *output =
        begun && mk_json_append(&text, schema, JSON_INDENT(2)) ? mk_output_begin(&job, NULL, name) : NULL;
    *files = output && mk_output_put(&job, output, name, mk_buffer_bytes(&text))
                 ? mk_output_take_files(&job, output)
                 : NULL;
    mk_output_end(output);
    json_decref(schema);
    mk_pool_free(&pool);
    return mk_job_end(&job, error);
}
