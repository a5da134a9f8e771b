#include "load/formats.h"

#include "base/buffer.h"
#include "base/path.h"
#include "base/text.h"
#include "format/abc/abc.h"
#include "format/bvh/bvh.h"
#include "format/fbx/fbx.h"
#include "format/gltf/gltf.h"
#include "format/obj/obj.h"
#include "format/usd/usd.h"
#include "format/xfile/xfile.h"
#include "load/bake_file.h"
#include "load/sequence.h"

// clang-format off
#define EXTENSIONS(...) .shown.extensions = (const char *const[]){__VA_ARGS__, NULL}
#define FORMAT(title, ...) .shown.name = (title), EXTENSIONS(__VA_ARGS__)
#define READ(reader) .shown.readable = true, .read = (reader)
#define WRITE(writer) .shown.writable = true, .write = (writer)

// Those that are only recognised, so as to give a remedy, come last.
static const mk_format_row formats[] = {
    {FORMAT("binary glTF", ".glb"), READ(mk_read_gltf),
     WRITE(mk_write_gltf), .lowering = MK_LOWER_FOR_GLTF, .binary = true, .holds_double_sided = true},
    {FORMAT("glTF", ".gltf"), READ(mk_read_gltf),
     WRITE(mk_write_gltf), .lowering = MK_LOWER_FOR_GLTF, .holds_double_sided = true},
    {FORMAT("VRM", ".vrm", ".vrma"), READ(mk_read_gltf)},
    {FORMAT("FBX", ".fbx"), READ(mk_read_fbx),
     WRITE(mk_write_fbx), .lowering = MK_LOWER_FOR_FBX, .binary = true},
    {FORMAT("DirectX", ".x"), READ(mk_read_xfile), .lacks_space = true,
     WRITE(mk_write_xfile), .lowering = MK_LOWER_FOR_XFILE, .takes_save_options = true},
    {FORMAT("Wavefront OBJ", ".obj"), READ(mk_read_obj), .read_sequence = mk_read_sequence, .lacks_space = true,
     WRITE(mk_write_obj), .holds_one_pose = true},
    {FORMAT("Alembic", ".abc"), READ(mk_read_abc), .streams = true, .lacks_space = true},
    {FORMAT("USD", ".usd", ".usda", ".usdc", ".usdz"), READ(mk_read_usd), .streams = true},
    {FORMAT("BVH", ".bvh"), READ(mk_read_bvh), .lacks_space = true},
    {FORMAT("meshkiln bake", ".bake.json"), READ(mk_read_bake)},

    {EXTENSIONS(".pc2", ".mdd", ".mc", ".mcx"),
     .remedy = "a point cache has no faces; name the mesh as the model, and this file with --cache"},
    {EXTENSIONS(".blend", ".max", ".ma", ".mb", ".c4d", ".bip", ".anim"),
     .remedy = "this is an authoring program's own file; export glTF or FBX from it"},
    {EXTENSIONS(".dae", ".3ds", ".smd", ".md5anim", ".pmx", ".vmd", ".amc", ".c3d"),
     .remedy = "this format is not read; convert it to glTF, FBX or BVH"},
};
// clang-format on

const mk_file_format *mk_file_format_at(uint32_t index)
{
    return index < MK_COUNT(formats) && !formats[index].remedy ? &formats[index].shown : NULL;
}

// Only the last part of an extension counts, so a manifest may be called anything that ends in ".json".
static const mk_format_row *format_of(const char *path)
{
    static const mk_format_row unknown;
    for (size_t i = 0; i < MK_COUNT(formats); i++) {
        for (const char *const *extension = formats[i].shown.extensions; *extension; extension++) {
            if (mk_equal_ignoring_case(mk_path_extension(path), strrchr(*extension, '.')))
                return &formats[i];
        }
    }
    return &unknown;
}

static void refuse_unknown(mk_job *job, bool writing)
{
    mk_pool pool = mk_pool_make(job);
    mk_buffer list = mk_buffer_make(job, &pool);
    const char *last = NULL;
    for (size_t i = 0; i < MK_COUNT(formats); i++) {
        bool listed = writing ? formats[i].shown.writable : formats[i].shown.readable;
        for (const char *const *extension = formats[i].shown.extensions; listed && *extension; extension++) {
            if (last)
                mk_appendf(&list, "%s%s", list.size > 0 ? ", " : "", last);
            last = *extension;
        }
    }
    if (mk_buffer_text(&list))
        (void)mk_fail(job, MK_ERROR_UNSUPPORTED, "unknown kind of %s %s and %s",
                      writing ? "output; meshkiln writes" : "model; meshkiln reads", list.data, last);
    mk_pool_free(&pool);
}

const mk_format_row *mk_format_to_read(mk_job *job, const char *path)
{
    const mk_format_row *format = format_of(path);
    if (format->read)
        return format;
    if (mk_is_folder(path))
        (void)mk_fail(job, MK_ERROR_IO, "it is a folder; name the models in it");
    else if (format->remedy)
        (void)mk_fail(job, MK_ERROR_UNSUPPORTED, "%s", format->remedy);
    else
        refuse_unknown(job, false);
    return NULL;
}

const mk_format_row *mk_format_to_write(mk_job *job, const char *path)
{
    const mk_format_row *format = format_of(path);
    if (format->write)
        return format;
    refuse_unknown(job, true);
    return NULL;
}

bool mk_is_model_path(const char *path)
{
    return format_of(path)->read && format_of(path)->read != mk_read_bake;
}

const char *mk_unread_model_remedy(const char *path)
{
    return format_of(path)->remedy;
}

bool mk_is_usd_path(const char *path)
{
    return format_of(path)->read == mk_read_usd;
}

bool mk_lacks_space(const char *path)
{
    return format_of(path)->lacks_space;
}
