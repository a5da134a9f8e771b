// Images that live in files beside a model.
#include "base/path.h"
#include "base/text.h"
#include "base/warning.h"
#include "format/format.h"

#include <string.h>

typedef struct mk_found_image {
    const char *path, *reference;
    uint32_t image;
} found_image;

static const char *file_name_in(const char *reference)
{
    const char *name = mk_path_name(reference);
    return strrchr(name, '\\') ? strrchr(name, '\\') + 1 : name;
}

// The name of the folder that a reference puts its file in; empty if it names none.
static const char *last_folder(mk_job *job, mk_pool *pool, const char *reference)
{
    char *folders = mk_name_copy_n(job, pool, reference, (size_t)(file_name_in(reference) - reference));
    for (size_t end = folders ? strlen(folders) : 0; end > 0 && strchr("/\\.", folders[end - 1]);)
        folders[--end] = 0;
    return folders ? file_name_in(folders) : "";
}

static void warn_if_meant_apart(mk_job *job, mk_pool *pool, const found_image *first, const char *reference)
{
    const char *one = last_folder(job, pool, first->reference), *other = last_folder(job, pool, reference);
    if (*one && *other && !mk_equal_ignoring_case(one, other))
        mk_warn(
            job, "choice-guessed",
            "images '%s' and '%s' are both taken to be '%s'; if they differ, add the absent one in a folder "
            "of the name that the model gives",
            first->reference, reference, first->path);
}

static uint32_t find_copy(const mk_scene *scene, const char *name, mk_bytes file)
{
    for (uint32_t i = 0; file.size > 0 && i < scene->images.count; i++) {
        const mk_image *image = scene->images.items[i];
        if (image->file.size == file.size && mk_equal_ignoring_case(image->name, name) &&
            memcmp(image->file.data, file.data, file.size) == 0)
            return i;
    }
    return MK_NONE;
}

// A file can spell one path in any number of ways.
static uint32_t find_or_push_image(mk_job *job, mk_pool *pool, mk_image_log *log, mk_scene *scene,
                                   const char *path, const char *reference)
{
    for (uint32_t i = 0; i < log->found.count; i++) {
        if (strcmp(log->found.items[i].path, path) == 0) {
            warn_if_meant_apart(job, pool, &log->found.items[i], reference);
            return log->found.items[i].image;
        }
    }
    const char *name = file_name_in(reference);
    if (!mk_equal_ignoring_case(mk_path_extension(name), mk_path_extension(path))) {
        mk_warn(job, "choice-guessed", "image '%s' was not found; '%s' stands in", reference, path);
        name = mk_path_name(path);
    }
    mk_bytes file;
    if (!mk_read_file(job, pool, path, &file))
        return MK_NONE;
    found_image found = {mk_format(job, log->pool, "%s", path), mk_format(job, log->pool, "%s", reference),
                         find_copy(scene, name, file)};
    if (found.image == MK_NONE)
        found.image = mk_scene_push_image(job, scene, name, file);
    return !mk_job_failed(job) && MK_PUSH(job, log->pool, &log->found, found) ? found.image : MK_NONE;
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
    // Asset packs name the artist's working file, and ship an export of it.
    static const char *const exports[] = {".png", ".tga", ".jpg", ".jpeg", ".dds", ".bmp", ".psd", NULL};
    mk_pool pool = mk_pool_make(job);
    const char *path;
    uint32_t index = MK_NONE;
    if (mk_find_asset(job, &pool, &request->assets, reference, &path) &&
        (path || mk_find_asset_by_stem(job, &pool, &request->assets, reference, exports, &path)))
        index = path
                    ? find_or_push_image(job, &pool, request->images, scene, path, reference)
                    : push_absent_image(job, &pool, request->path, scene, file_name_in(reference), reference);
    mk_pool_free(&pool);
    return index;
}
