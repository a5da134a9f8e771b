// Vertex cache deformers: positions in a file beside the model, which replace the mesh's own in every take.
#include "format/fbx/reader.h"

#define DEFAULT_FRAME_RATE 30

// One reference, or NULL in `*frames` if the deformer gives no positions.
static bool open_cache(fbx_reader *reader, const fbx_object *deformer, const char *mesh_name,
                       mk_vertex_frames **frames)
{
    const fbx_object *cache = fbx_first_source(deformer, FBX_CACHE, NULL);
    *frames = NULL;
    if (!cache || mk_fbx_scalar(reader, deformer, "Active", 1) == 0)
        return true;
    fbx_text relative = mk_fbx_text(reader, cache, "CacheFileName");
    fbx_text absolute = mk_fbx_text(reader, cache, "CacheAbsoluteFileName");
    const char *channel = mk_fbx_name(reader, mk_fbx_text(reader, deformer, "ChannelName"));
    const char *written = mk_fbx_name(reader, relative.size > 0 ? relative : absolute);
    const char *path;
    if (!channel || !written || !mk_fbx_visit_object(&reader->tree, cache) ||
        !mk_fbx_find_file(reader, relative, absolute, &path))
        return false;
    if (!path) {
        mk_warn(reader->job, "cache-absent",
                "the point cache '%s' was not found, so '%s' keeps its shape; try --asset-root", written,
                mesh_name);
        return true;
    }
    double rate = reader->frame_rate > 0 ? reader->frame_rate : DEFAULT_FRAME_RATE;
    *frames = reader->request->read_cache(reader->job, &reader->request->assets, path,
                                          *channel ? channel : NULL, rate);
    if (!*frames)
        return false;
    if ((*frames)->frame_count == 0) {
        mk_shared_release(&(*frames)->shared);
        *frames = NULL;
    }
    return true;
}

// Takes over the reference.
static bool push_track(fbx_reader *reader, mk_vertex_track track)
{
    if (MK_PUSH(reader->job, reader->pool, &reader->caches, track))
        return true;
    mk_shared_release(&track.frames->shared);
    return false;
}

static bool fit_frames(fbx_reader *reader, const mk_mesh *mesh, const mk_affine *offset,
                       mk_vertex_frames *frames)
{
    if (frames->point_count != mesh->point_count)
        return mk_bad_input(reader->job,
                            "the point cache has %u vertices in frame 0, but the mesh '%s' has %u",
                            frames->point_count, mesh->name, mesh->point_count);
    size_t count = (size_t)frames->point_count * frames->frame_count;
    for (size_t i = 0; i < count; i++)
        frames->points[i] = mk_affine_point(offset, mk_scale(frames->points[i], (float)reader->metres));
    return true;
}

bool mk_fbx_read_cache(fbx_reader *reader, fbx_geometry *geometry, uint32_t index)
{
    const mk_instance *instance = &reader->scene->instances.items[index];
    const mk_mesh *mesh = mk_instance_mesh(reader->scene, index);
    // A cache records the mesh with its skin and shapes already applied.
    mk_vertex_track track = {.instance = index,
                             .frames = geometry->frames,
                             .final = instance->skin != MK_NONE || mesh->morph_count > 0,
                             .space_node = instance->node};
    if (geometry->has_no_cache)
        return true;
    if (track.frames) {
        mk_shared_retain(&track.frames->shared);
        return push_track(reader, track);
    }
    FBX_EACH_SOURCE (link, geometry->object, FBX_DEFORMER, "VertexCacheDeformer") {
        mk_vertex_frames *frames;
        if (fbx_ends_with(mk_fbx_text(reader, link->source, "ChannelName"), "_normals"))
            continue;
        if (!mk_fbx_visit_object(&reader->tree, link->source) ||
            !open_cache(reader, link->source, mesh->name, &frames))
            return false;
        if (!frames)
            continue;
        track.frames = frames;
        geometry->frames = track.final ? NULL : frames;
        double bytes = (double)frames->point_count * frames->frame_count * sizeof(mk_vec3);
        return push_track(reader, track) && mk_fbx_spend(&reader->tree, bytes) &&
               fit_frames(reader, mesh, track.final ? &instance->offset : &MK_AFFINE_IDENTITY, frames);
    }
    geometry->has_no_cache = true;
    return true;
}
