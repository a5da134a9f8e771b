// A scene's life, and its tables.
#include "scene/scene.h"

#include "base/path.h"
#include "base/text.h"

mk_scene *mk_scene_begin(mk_job *job)
{
    mk_pool pool = mk_pool_make(job);
    mk_scene *scene = MK_NEW(job, &pool, mk_scene, 1);
    if (scene) {
        scene->pool = pool;
        scene->sources.pool = &scene->pool;
        scene->file_scale = mk_v3(1, 1, 1);
    }
    return scene;
}

bool mk_job_begin_on_scene(mk_job *job, const mk_scene *scene)
{
    // Limits guard against files; what a program builds is its own affair.
    mk_context context = {
        .size = sizeof context, .threads = 1, .max_vertices = MK_NONE, .max_instances = MK_NONE};
    if (scene) {
        context.allocate = scene->pool.allocate;
        context.release = scene->pool.release;
        context.user = scene->pool.user;
    }
    return mk_job_begin(job, &context) && MK_GIVEN(job, scene);
}

void mk_scene_destroy(mk_scene *scene)
{
    if (!scene)
        return;
    for (uint32_t i = 0; i < scene->meshes.count; i++)
        mk_shared_release((const mk_shared *)scene->meshes.items[i]);
    for (uint32_t i = 0; i < scene->clips.count; i++)
        mk_clip_release(scene->clips.items[i]);
    for (uint32_t i = 0; i < scene->images.count; i++)
        mk_shared_release((const mk_shared *)scene->images.items[i]);
    mk_shared_release((const mk_shared *)scene->recipe);
    mk_pool_free(&scene->pool);
}

#define PUSHED_INDEX(job, scene, table, value)                                                               \
    (MK_PUSH(job, &(scene)->pool, &(scene)->table, value) ? (scene)->table.count - 1 : MK_NONE)

uint32_t mk_scene_push_node(mk_job *job, mk_scene *scene, const char *name, uint32_t parent,
                            mk_transform rest)
{
    if (!mk_within_limit(job, MK_LIMIT_INSTANCES, scene->nodes.count + 1.0))
        return MK_NONE;
    if (mk_transform_is_finite(&rest))
        rest.rotation = mk_quat_normalise(rest.rotation);
    mk_node node = {.name = mk_name_copy(job, &scene->pool, name), .parent = parent, .rest = rest};
    return node.name ? PUSHED_INDEX(job, scene, nodes, node) : MK_NONE;
}

uint32_t mk_scene_push_instance(mk_job *job, mk_scene *scene, uint32_t node, uint32_t mesh)
{
    if (!mk_within_limit(job, MK_LIMIT_INSTANCES, scene->instances.count + 1.0))
        return MK_NONE;
    mk_instance instance = {
        .node = node, .mesh = mesh, .skin = MK_NONE, .offset = MK_AFFINE_IDENTITY, .layers = 1};
    return PUSHED_INDEX(job, scene, instances, instance);
}

uint32_t mk_scene_push_material(mk_job *job, mk_scene *scene, const mk_material *material)
{
    mk_material copy = *material;
    copy.size = sizeof copy;
    copy.name = mk_name_copy(job, &scene->pool, material->name);
    return copy.name ? PUSHED_INDEX(job, scene, materials, copy) : MK_NONE;
}

uint32_t mk_scene_push_skin(mk_job *job, mk_scene *scene, const mk_skin *skin)
{
    mk_skin copy = {mk_name_copy(job, &scene->pool, skin->name), skin->joint_count,
                    MK_COPY(job, &scene->pool, uint32_t, skin->joints, skin->joint_count),
                    MK_COPY(job, &scene->pool, mk_affine, skin->inverse_binds, skin->joint_count)};
    return copy.name && copy.joints && copy.inverse_binds ? PUSHED_INDEX(job, scene, skins, copy) : MK_NONE;
}

static uint32_t push_image(mk_job *job, mk_scene *scene, const char *name, mk_bytes file,
                           const char *absent_path)
{
    mk_image *image = mk_shared_create(job, sizeof *image);
    if (!image)
        return MK_NONE;
    mk_pool *pool = &image->shared.pool;
    image->name = mk_name_copy(job, pool, name);
    image->file = (mk_bytes){mk_copy(job, pool, file.data, file.size, 1), file.size};
    image->model = job->file ? mk_format(job, pool, "%s", job->file) : NULL;
    image->absent_path = absent_path ? mk_format(job, pool, "%s", absent_path) : NULL;
    uint32_t index = mk_job_failed(job) ? MK_NONE : PUSHED_INDEX(job, scene, images, image);
    if (index == MK_NONE)
        mk_shared_release(&image->shared);
    return index;
}

uint32_t mk_scene_push_image(mk_job *job, mk_scene *scene, const char *name, mk_bytes file)
{
    return push_image(job, scene, name, file, NULL);
}

uint32_t mk_scene_push_absent_image(mk_job *job, mk_scene *scene, const char *name, const char *path)
{
    return push_image(job, scene, name, (mk_bytes){0}, path);
}

const char *mk_instance_file(const mk_scene *scene, uint32_t instance)
{
    uint32_t source = scene->instances.items[instance].source;
    return source > 0 && source < scene->sources.files.count ? scene->sources.files.items[source].path : NULL;
}

uint32_t mk_scene_push_mesh(mk_job *job, mk_scene *scene, const mk_mesh *mesh)
{
    uint32_t index = mesh ? PUSHED_INDEX(job, scene, meshes, mesh) : MK_NONE;
    if (index == MK_NONE)
        mk_shared_release((const mk_shared *)mesh);
    return index;
}

uint32_t mk_scene_push_clip(mk_job *job, mk_scene *scene, const mk_clip *clip)
{
    uint32_t index = clip ? PUSHED_INDEX(job, scene, clips, clip) : MK_NONE;
    if (index == MK_NONE)
        mk_clip_release(clip);
    return index;
}

bool mk_scene_replace_mesh(mk_scene *scene, uint32_t index, const mk_mesh *mesh)
{
    if (!mesh)
        return false;
    mk_shared_release((const mk_shared *)scene->meshes.items[index]);
    scene->meshes.items[index] = mesh;
    return true;
}

bool mk_scene_replace_clip(mk_scene *scene, uint32_t index, const mk_clip *clip)
{
    if (!clip)
        return false;
    mk_clip_release(scene->clips.items[index]);
    scene->clips.items[index] = clip;
    return true;
}

mk_material mk_default_material(void)
{
    mk_material material = {.size = sizeof material,
                            .name = "",
                            .base_color = {1, 1, 1, 1},
                            .roughness = 1,
                            .alpha_cutoff = 0.5f};
    for (int role = 0; role < MK_TEXTURE_ROLES; role++)
        material.textures[role] = (mk_texture){.image = MK_NONE, .strength = 1, .scale = {1, 1}};
    return material;
}

void mk_material_init(mk_material *material, size_t size)
{
    if (!material || size < sizeof material->size)
        return;
    mk_material defaults = mk_default_material();
    material->size = size;
    mk_write_options(material, &defaults, sizeof defaults);
}

const char *mk_image_extension(const mk_image *image)
{
    static const struct {
        size_t offset;
        const char *magic;
        const char *extension;
    } kinds[] = {{0, "\x89PNG", ".png"}, {0, "\xFF\xD8\xFF", ".jpg"}, {8, "WEBP", ".webp"},
                 {1, "KTX 20", ".ktx2"}, {0, "DDS ", ".dds"},         {0, "BM", ".bmp"}};
    for (size_t i = 0; i < MK_COUNT(kinds); i++) {
        size_t length = strlen(kinds[i].magic);
        if (image->file.size >= kinds[i].offset + length &&
            memcmp((const char *)image->file.data + kinds[i].offset, kinds[i].magic, length) == 0)
            return kinds[i].extension;
    }
    return mk_path_extension(image->name);
}
