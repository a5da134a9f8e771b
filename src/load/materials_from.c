#include "load/materials_from.h"

#include "base/warning.h"
#include "format/names.h"

// The other file's are added to the scene's table, which gives them its images, and then moved into place.
static bool replace_namesakes(mk_job *job, mk_pool *pool, mk_scene *scene, const mk_scene *other)
{
    uint32_t own = scene->materials.count, unmatched = 0;
    const char *first_unmatched = NULL;
    mk_names names;
    if (!mk_names_init(job, pool, &names, other->materials.count) ||
        !mk_scene_add_sources(job, scene, other) || !mk_scene_add_materials(job, scene, other))
        return false;
    mk_material *materials = scene->materials.items;
    for (uint32_t i = scene->materials.count; i-- > own;)
        *mk_names_slot(&names, 0, materials[i].name) = i;
    for (uint32_t i = 0; i < own; i++) {
        uint32_t namesake = mk_names_value(&names, 0, materials[i].name);
        if (namesake != MK_NONE)
            materials[i] = materials[namesake];
        else if (unmatched++ == 0)
            first_unmatched = materials[i].name;
    }
    scene->materials.count = own;
    if (own == 0)
        mk_warn(job, "material-absent", "the model names no materials, so it takes none from this file");
    else if (unmatched > 0)
        mk_warn(job, "material-absent",
                "it lacks %u of the model's materials, such as '%s'; they stay as they are", unmatched,
                first_unmatched);
    return mk_scene_drop_unused_images(job, pool, scene);
}

bool mk_load_materials_from(mk_job *job, mk_scene *scene, const mk_load_options *options)
{
    mk_scene *other = mk_load_file(job, options->materials_from, NULL, options);
    mk_pool pool = mk_pool_make(job);
    const char *outer = mk_job_enter_file(job, options->materials_from);
    bool done = other && replace_namesakes(job, &pool, scene, other);
    mk_job_enter_file(job, outer);
    mk_pool_free(&pool);
    mk_scene_destroy(other);
    return done;
}
