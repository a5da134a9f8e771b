// Reading one file: picks its format, and finishes what the reader leaves.
#include "base/path.h"
#include "base/text.h"
#include "format/bvh/bvh.h"
#include "format/cache/cache.h"
#include "format/fbx/fbx.h"
#include "format/gltf/gltf.h"
#include "format/obj/obj.h"
#include "format/xfile/xfile.h"
#include "load/load.h"
#include "load/sequence.h"
#include "ops/normals.h"
#include "playback/bake_model.h"

typedef struct format {
    const char *extension;
    mk_reader *read;
    bool lacks_space;   // it says nothing of its unit and up axis
    const char *remedy; // for one that we do not read
} format;

#define ALEMBIC                                                                                              \
    "Alembic is not read; export the mesh as FBX or OBJ and its motion as PC2 or MDD for --cache, or bake "  \
    "it with the Blender add-on"
#define USD                                                                                                  \
    "USD is not read; export glTF or FBX, or a mesh with a PC2 or MDD for --cache, or bake it with the "     \
    "Blender add-on"
#define CACHE "a point cache has no faces; name the mesh as the model, and this file with --cache"
#define PROJECT "this is an authoring program's own file; export glTF or FBX from it"
#define OTHER "this format is not read; convert it to glTF, FBX or BVH"

static const format formats[] = {
    {".glb", mk_read_gltf, false, NULL},  {".gltf", mk_read_gltf, false, NULL},
    {".vrm", mk_read_gltf, false, NULL},  {".fbx", mk_read_fbx, false, NULL},
    {".vrma", mk_read_gltf, false, NULL}, {".x", mk_read_xfile, true, NULL},
    {".obj", mk_read_obj, true, NULL},    {".json", mk_read_bake, false, NULL},
    {".bvh", mk_read_bvh, true, NULL},    {".abc", NULL, false, ALEMBIC},
    {".usd", NULL, false, USD},           {".usda", NULL, false, USD},
    {".usdc", NULL, false, USD},          {".usdz", NULL, false, USD},
    {".pc2", NULL, false, CACHE},         {".mdd", NULL, false, CACHE},
    {".mc", NULL, false, CACHE},          {".mcx", NULL, false, CACHE},
    {".blend", NULL, false, PROJECT},     {".max", NULL, false, PROJECT},
    {".ma", NULL, false, PROJECT},        {".mb", NULL, false, PROJECT},
    {".c4d", NULL, false, PROJECT},       {".bip", NULL, false, PROJECT},
    {".anim", NULL, false, PROJECT},      {".dae", NULL, false, OTHER},
    {".3ds", NULL, false, OTHER},         {".smd", NULL, false, OTHER},
    {".md5anim", NULL, false, OTHER},     {".pmx", NULL, false, OTHER},
    {".vmd", NULL, false, OTHER},         {".amc", NULL, false, OTHER},
    {".c3d", NULL, false, OTHER},
};

static const format unknown = {.remedy =
                                   "unknown kind of model; meshkiln reads .glb, .gltf, .vrm, .vrma, .fbx, "
                                   ".x, .obj, .bvh and .bake.json"};

static const format *format_of(const char *path)
{
    for (size_t i = 0; i < MK_COUNT(formats); i++) {
        if (mk_equal_ignoring_case(mk_path_extension(path), formats[i].extension))
            return &formats[i];
    }
    return &unknown;
}

bool mk_is_model_path(const char *path)
{
    return format_of(path)->read && format_of(path)->read != mk_read_bake;
}

const char *mk_unread_model_remedy(const char *path)
{
    return format_of(path) == &unknown ? NULL : format_of(path)->remedy;
}

bool mk_lacks_space(const char *path)
{
    return format_of(path)->lacks_space;
}

static mk_transform file_space(const mk_load_options *options)
{
    float unit = options->metres_per_unit > 0 ? (float)options->metres_per_unit : 1;
    mk_quat turn = options->up == MK_UP_Z ? mk_quat_from_euler(mk_v3(-90, 0, 0), MK_XYZ) : MK_QUAT_IDENTITY;
    return (mk_transform){.rotation = turn, .scale = {unit, unit, unit}};
}

static bool read_scene(mk_job *job, mk_pool *pool, mk_read_request request, bool has_contents,
                       mk_scene *scene)
{
    const format *kind = format_of(request.path);
    if (!kind->read && mk_is_folder(request.path))
        return mk_fail(job, MK_ERROR_IO, "it is a folder; name the models in it");
    if (!kind->read)
        return mk_fail(job, MK_ERROR_UNSUPPORTED, "%s", kind->remedy);
    if (has_contents)
        return mk_within_limit(job, MK_LIMIT_FILE_BYTES, (double)request.contents.size) &&
               kind->read(job, &request, scene);
    if (kind->read == mk_read_obj && strchr(mk_path_name(request.path), '#') &&
        !mk_file_exists(job, request.path))
        return mk_read_sequence(job, &request, scene);
    return mk_read_file(job, pool, request.path, &request.contents) && kind->read(job, &request, scene);
}

mk_scene *mk_load_file(mk_job *job, const char *path, const mk_bytes *contents,
                       const mk_load_options *options)
{
    mk_scene *scene = mk_scene_begin(job);
    if (!scene)
        return NULL;
    const char *outer_file = mk_job_enter_file(job, path);
    mk_source_list *outer_list = job->files_read;
    job->files_read = &scene->sources;
    mk_pool pool = mk_pool_make(job);
    mk_read_request request = {path,
                               contents ? *contents : (mk_bytes){0},
                               {path, options->asset_roots, options->asset_root_count},
                               options,
                               mk_read_cache};
    bool done = mk_progress(job, "reading", 0) && read_scene(job, &pool, request, contents != NULL, scene);
    mk_pool_free(&pool);

    mk_job_enter_file(job, path);
    done = done && mk_scene_validate(job, scene, options->allow_nan) && mk_add_missing_normals(job, scene);
    mk_transform space = file_space(options);
    if (done && mk_lacks_space(path) && (options->up != MK_UP_Y || space.scale.x != 1))
        done = scene->file_axes_in_root = mk_scene_insert_root(job, scene, "Space", space);
    job->files_read = outer_list;
    mk_job_enter_file(job, outer_file);
    return mk_scene_if(done && !mk_job_failed(job), scene);
}
