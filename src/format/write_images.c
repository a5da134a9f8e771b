// Images that are written to files beside a model.
#include "base/path.h"
#include "base/text.h"
#include "format/format.h"

#include <string.h>

static const char *file_name_for(mk_job *job, mk_pool *pool, const char *prefix, const mk_image *image)
{
    const char *extension = mk_image_extension(image);
    bool has_it = mk_ends_with_ignoring_case(image->name, extension) ||
                  (strcmp(extension, ".jpg") == 0 && mk_ends_with_ignoring_case(image->name, ".jpeg"));
    const char *name = mk_format(job, pool, "%s%s%s", prefix, image->name[0] ? image->name : "image",
                                 has_it ? "" : extension);
    return name ? mk_safe_file_name(job, pool, name) : NULL;
}

static const char *write_image(mk_job *job, mk_pool *pool, mk_output *output, const char *prefix,
                               const mk_image *image)
{
    const char *name = file_name_for(job, pool, prefix, image);
    return name ? mk_output_put_asset(job, output, name, image->file) : NULL;
}

static const char *write_once(mk_job *job, mk_output *output, mk_shared_images *shared, const mk_image *image)
{
    for (uint32_t i = 0; i < shared->files.count; i++)
        if (shared->files.items[i].image == image)
            return shared->files.items[i].name;
    const char *name = write_image(job, shared->pool, output, shared->prefix, image);
    if (!name || !MK_PUSH(job, shared->pool, &shared->files, (mk_image_file){image, name}))
        return NULL;
    mk_shared_retain(&image->shared);
    return name;
}

const char **mk_write_images(mk_job *job, mk_pool *pool, const mk_write_request *request,
                             const mk_scene *scene)
{
    const char **names = MK_NEW(job, pool, const char *, scene->images.count);
    for (uint32_t i = 0; names && i < scene->images.count; i++) {
        const mk_image *image = scene->images.items[i];
        if (image->file.size == 0)
            names[i] = file_name_for(job, pool, "", image);
        else if (request->shared_images)
            names[i] = write_once(job, request->output, request->shared_images, image);
        else
            names[i] = write_image(job, pool, request->output, "", image);
        if (!names[i])
            return NULL;
    }
    return names;
}

void mk_shared_images_end(mk_shared_images *images)
{
    for (uint32_t i = 0; i < images->files.count; i++)
        mk_shared_release(&images->files.items[i].image->shared);
}
