#include "load/bake_source.h"

#include "bake/manifest_fields.h"
#include "base/path.h"
#include "base/text.h"
#include "load/recipe.h"

#include <string.h>

static json_t *variant_json(mk_job *job, mk_pool *pool, const mk_bake_variant *variant, const char *folder)
{
    json_t *files = json_array();
    for (uint32_t f = 0; files && f < variant->file_count; f++) {
        const char *path = mk_relative_path(job, pool, folder, variant->files[f]);
        path = path ? mk_name_copy(job, pool, path) : NULL;
        if (!path || json_array_append_new(files, json_string(path)) != 0) {
            json_decref(files);
            return NULL;
        }
    }
    return json_pack("{ss so}", "name", mk_name_copy(job, pool, variant->name), "files", files);
}

static bool add_options(mk_job *job, mk_pool *pool, const mk_bake_options *options, const char *folder,
                        json_t *recipe)
{
    bool ok = (!options->smooth_normals || json_object_set_new(recipe, "smooth_normals", json_true()) == 0) &&
              (!options->mobile || json_object_set_new(recipe, "mobile", json_true()) == 0) &&
              (!options->simplify ||
               json_object_set_new(recipe, "simplify", json_integer(options->simplify)) == 0) &&
              (!options->variant_count || json_object_set_new(recipe, "variants", json_array()) == 0);
    for (uint32_t v = 0; ok && v < options->variant_count; v++)
        ok = json_array_append_new(json_object_get(recipe, "variants"),
                                   variant_json(job, pool, &options->variants[v], folder)) == 0;
    return ok || mk_fail(job, MK_ERROR_MEMORY, "out of memory");
}

const char *mk_record_source_options(mk_job *job, mk_pool *pool, const mk_scene *source,
                                     const mk_bake_options *options, const char *folder)
{
    json_t *recipe = mk_recipe_json(job, source, folder);
    mk_buffer text = mk_buffer_make(job, pool);
    bool ok = recipe && add_options(job, pool, options, folder, recipe) &&
              mk_json_append(&text, recipe, JSON_COMPACT);
    json_decref(recipe);
    return ok ? mk_buffer_text(&text) : NULL;
}

static void read_variant(mk_field field, const char *folder, mk_bake_variant *variant)
{
    mk_field list = mk_field_member(&field, "files");
    *variant =
        (mk_bake_variant){.size = sizeof *variant, .name = mk_field_text(mk_field_member(&field, "name"))};
    const char **files = (const char **)mk_field_items(&list, sizeof *files, &variant->file_count);
    for (uint32_t f = 0; f < variant->file_count; f++)
        files[f] = mk_path_join(field.job, field.pool, folder, mk_field_text(mk_field_item(&list, f)));
    variant->files = files;
}

static bool read_options(mk_job *job, mk_pool *pool, const json_t *recipe, const char *folder,
                         mk_bake_options *options)
{
    const mk_field root = {0}, field = {job, pool, recipe, &root, "source.options", 0};
    mk_field mobile = mk_field_member(&field, "mobile"), triangles = mk_field_member(&field, "simplify");
    mk_field list = mk_field_member(&field, "variants");
    options->smooth_normals = json_is_true(json_object_get(recipe, "smooth_normals"));
    options->mobile = mobile.value && mk_field_flag(mobile);
    options->simplify = triangles.value ? mk_field_whole(triangles, 0, UINT32_MAX) : 0;
    mk_bake_variant *variants =
        list.value ? mk_field_items(&list, sizeof *variants, &options->variant_count) : NULL;
    for (uint32_t v = 0; variants && v < options->variant_count; v++)
        read_variant(mk_field_item(&list, v), folder, &variants[v]);
    options->variants = variants;
    return !mk_job_failed(job);
}

mk_scene *mk_load_bake_source(mk_job *job, mk_pool *pool, const char *record, const char *folder,
                              mk_bake_options *options)
{
    const char *text = record ? record : "{}";
    json_t *recipe = mk_json_parse(job, (mk_bytes){text, strlen(text)});
    mk_scene *scene = recipe && read_options(job, pool, recipe, folder, options)
                          ? mk_load_recipe(job, recipe, folder)
                          : NULL;
    json_decref(recipe);
    return scene;
}
