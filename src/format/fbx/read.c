#include "format/fbx/fbx.h"

#include "base/number.h"
#include "format/fbx/reader.h"

#define NEWER_TICKS_PER_SECOND 141120000.0

// Some programs name themselves only in the second of these.
static fbx_text find_creator(const fbx_tree *tree)
{
    fbx_text outer = fbx_child_string(&tree->root, "Creator");
    fbx_text inner = fbx_child_string(mk_fbx_child(&tree->root, "FBXHeaderExtension"), "Creator");
    return fbx_starts_with(outer, "Blender") ? outer : inner;
}

// Before 2.8, Blender's ReflectionFactor meant a mirror coating, and its ASCII exporter always wrote 1.
static bool is_old_blender(fbx_text creator)
{
    size_t at = 0;
    while (at < creator.size && (creator.data[at] < '0' || creator.data[at] > '9'))
        at++;
    double version = 0;
    return mk_parse_double(creator.data + at, creator.data + creator.size, &version) && version < 2.8;
}

static fbx_author find_author(fbx_text creator)
{
    if (fbx_starts_with(creator, "Blender"))
        return FBX_BY_BLENDER;
    return fbx_starts_with(creator, "meshkiln") ? FBX_BY_MESHKILN : FBX_BY_ANOTHER;
}

static double find_ticks_per_second(const fbx_tree *tree)
{
    const fbx_record *header = mk_fbx_child(&tree->root, "FBXHeaderExtension");
    const fbx_record *definition = mk_fbx_child(mk_fbx_child(header, "OtherFlags"), "TCDefinition");
    bool newer = mk_fbx_number(mk_fbx_child(header, "FBXHeaderVersion"), 0, 0) >= 1004 &&
                 mk_fbx_number(definition, 0, 127) != 127;
    return newer ? NEWER_TICKS_PER_SECOND : FBX_TICKS_PER_SECOND;
}

// 0 if the file does not say.
static double find_frame_rate(const fbx_reader *reader)
{
    const fbx_object *settings = &reader->graph.settings;
    uint32_t mode = fbx_index(mk_fbx_scalar(reader, settings, "TimeMode", -1), FBX_TIME_MODES);
    double rate = 0;
    if (mode == FBX_CUSTOM_TIME_MODE) {
        rate = mk_fbx_scalar(reader, settings, "CustomFrameRate", 0);
    } else if (mode != MK_NONE) {
        rate = fbx_frame_rate(mode);
    } else {
        const fbx_record *old_settings =
            mk_fbx_child(mk_fbx_child(&reader->tree.root, "Version5"), "Settings");
        fbx_text text = fbx_child_string(old_settings, "FrameRate");
        mk_parse_double(text.data, text.data + text.size, &rate);
    }
    return rate > 0 && isfinite(rate) ? rate : 0;
}

static void read_settings(fbx_reader *reader)
{
    fbx_text creator = find_creator(&reader->tree);
    reader->author = find_author(creator);
    reader->has_metalness =
        reader->author == FBX_BY_MESHKILN || (reader->author == FBX_BY_BLENDER && !is_old_blender(creator));
    reader->ticks_per_second = find_ticks_per_second(&reader->tree);
    reader->frame_rate = find_frame_rate(reader);
    double centimetres = mk_fbx_scalar(reader, &reader->graph.settings, "UnitScaleFactor", 1);
    if (!(centimetres > 0 && isfinite(centimetres))) {
        mk_warn(reader->job, "space-guessed", "UnitScaleFactor is %g; lengths are taken as centimetres",
                centimetres);
        centimetres = 1;
    }
    reader->metres = centimetres / 100;
    reader->scene->file_scale = mk_scale(mk_v3(1, 1, 1), (float)reader->metres);
}

static bool read_scene(fbx_reader *reader)
{
    const mk_read_request *request = reader->request;
    if (!mk_fbx_tree_parse(&reader->tree, request->contents, request->options->text_encoding) ||
        !mk_fbx_graph_build(&reader->tree, &reader->graph))
        return false;
    mk_at(reader->job, NULL, 0);
    read_settings(reader);
    if (!mk_fbx_read_nodes(reader) || !mk_fbx_index_pictures(reader) || !mk_fbx_read_instances(reader) ||
        !mk_fbx_read_clips(reader))
        return false;
    mk_at(reader->job, NULL, 0);
    return true;
}

bool mk_read_fbx(mk_job *job, const mk_read_request *request, mk_scene *scene)
{
    mk_pool pool = mk_pool_make(job);
    fbx_reader reader = {
        .job = job, .pool = &pool, .request = request, .scene = scene, .tree = {.job = job, .pool = &pool}};
    bool ok = read_scene(&reader);
    for (uint32_t i = 0; i < reader.caches.count; i++)
        mk_shared_release(&reader.caches.items[i].frames->shared);
    mk_fbx_tree_close(&reader.tree);
    mk_pool_free(&pool);
    return ok;
}
