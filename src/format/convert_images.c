// Pictures that browsers and engines do not all read become PNG, for writing.
#include "base/path.h"
#include "base/text.h"
#include "base/warning.h"
#include "format/format.h"
#include "image/bitmap.h"

// By its contents, as names can lie.
static bool is_kept_as_it_is(const mk_image *image)
{
    static const char *const kept[] = {".png", ".jpg", ".webp", ".ktx2"};
    const char *extension = mk_image_extension(&(mk_image){.name = "", .file = image->file});
    for (size_t i = 0; i < MK_COUNT(kept); i++) {
        if (strcmp(extension, kept[i]) == 0)
            return true;
    }
    return image->file.size == 0;
}

static bool convert(mk_job *job, mk_pool *pool, mk_scene *scene, uint32_t index)
{
    const mk_image *image = scene->images.items[index];
    const char *stem = mk_path_stem(job, pool, image->name);
    const char *name = stem ? mk_format(job, pool, "%s%s", stem, stem[0] ? ".png" : "") : NULL;
    mk_bitmap bitmap;
    mk_bytes file;
    if (!name || !mk_bitmap_decode(job, pool, image->file, &bitmap) ||
        !mk_bitmap_encode(job, pool, &bitmap, &file) ||
        mk_scene_push_image(job, scene, name, file) == MK_NONE)
        return false;
    scene->images.items[index] = scene->images.items[--scene->images.count];
    mk_shared_release(&image->shared);
    return true;
}

bool mk_convert_images(mk_job *job, mk_scene *scene)
{
    for (uint32_t i = 0; i < scene->images.count; i++) {
        const mk_image *image = scene->images.items[i];
        if (is_kept_as_it_is(image))
            continue;
        mk_pool pool = mk_pool_make(job);
        bool converted = convert(job, &pool, scene, i);
        mk_pool_free(&pool);
        if (converted)
            continue;
        mk_error why = job->error;
        if (!mk_job_recover(job))
            return false;
        mk_warn_in(job, "texture-dropped", image->model,
                   "the texture '%s' cannot be turned into a PNG, so glTF and previews leave it out, and "
                   "other formats get it as it is: %s",
                   image->name, why.cause);
    }
    return true;
}
