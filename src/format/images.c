// Images that live in files beside a model.
#include "base/path.h"
#include "base/text.h"
#include "base/warning.h"
#include "format/format.h"

#include <string.h>

// A file can spell one path in any number of ways.
static uint32_t find_or_push_image(mk_job *job, mk_scene *scene, const char *name, mk_bytes file)
{
    for (uint32_t i = 0; file.size > 0 && i < scene->images.count; i++) {
        const mk_image *image = scene->images.items[i];
        if (image->file.size == file.size && mk_equal_ignoring_case(image->name, name) &&
            memcmp(image->file.data, file.data, file.size) == 0)
            return i;
    }
    return mk_scene_push_image(job, scene, name, file);
}

// Models in one folder often share their textures, so the warning is about the path.
static uint32_t push_absent_image(mk_job *job, mk_pool *pool, const char *model, mk_scene *scene,
                                  const char *name, const char *reference)
{
    const char *folder = mk_path_folder(job, pool, model);
    const char *joined = folder ? mk_path_join(job, pool, folder, reference) : NULL;
    const char *path = joined ? mk_path_normalise(job, pool, joined) : NULL;
    if (!path)
        return MK_NONE;
    mk_warn_about(job, "texture-absent", path,
                  "image '%s' was not found in the model's folder; put it there, or name its folder with "
                  "--asset-root",
                  reference);
    return mk_scene_push_absent_image(job, scene, name, path);
}

uint32_t mk_load_image(mk_job *job, const mk_read_request *request, mk_scene *scene, const char *reference)
{
    const char *name = mk_path_name(reference);
    name = strrchr(name, '\\') ? strrchr(name, '\\') + 1 : name;
    mk_pool pool = mk_pool_make(job);
    const char *path;
    mk_bytes contents = {0};
    bool done = mk_find_asset(job, &pool, &request->assets, reference, &path) &&
                (!path || mk_read_file(job, &pool, path, &contents));
    uint32_t index = MK_NONE;
    if (done)
        index = path ? find_or_push_image(job, scene, name, contents)
                     : push_absent_image(job, &pool, request->path, scene, name, reference);
    mk_pool_free(&pool);
    return index;
}

static const char *file_name_for(mk_job *job, mk_pool *pool, const mk_image *image)
{
    const char *extension = mk_image_extension(image);
    bool has_it = mk_ends_with_ignoring_case(image->name, extension) ||
                  (strcmp(extension, ".jpg") == 0 && mk_ends_with_ignoring_case(image->name, ".jpeg"));
    const char *name =
        mk_format(job, pool, "%s%s", image->name[0] ? image->name : "image", has_it ? "" : extension);
    return name ? mk_safe_file_name(job, pool, name) : NULL;
}

const char **mk_write_images(mk_job *job, mk_pool *pool, mk_output *output, const mk_scene *scene)
{
    const char **names = MK_NEW(job, pool, const char *, scene->images.count);
    for (uint32_t i = 0; names && i < scene->images.count; i++) {
        const mk_image *image = scene->images.items[i];
        names[i] = file_name_for(job, pool, image);
        if (names[i] && image->file.size > 0)
            names[i] = mk_output_put_asset(job, output, names[i], image->file);
        if (!names[i])
            return NULL;
    }
    return names;
}
