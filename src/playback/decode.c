#include "playback/decode.h"

#include "bake/kinds/kind.h"

void mk_decode(const mk_baked *baked, const mk_baked_vertices *mesh, uint32_t clip, double time,
               mk_vertex_buffers out)
{
    mk_frame_pair now = mk_frames_at(baked, clip, time);
    baked->manifest.kind->decode(&now, mesh, out);
}

static mk_affine track_at(const mk_baked *baked, const mk_transform *track, uint32_t clip, double time)
{
    mk_transform transform = mk_track_at(track, mk_cursor_at(&baked->manifest.clips[clip], time));
    mk_affine matrix = mk_affine_from_transform(&transform);
    matrix = mk_affine_mul(&matrix, &baked->manifest.from_gltf);
    return mk_affine_mul(&baked->to_gltf, &matrix);
}

mk_affine mk_decode_root_motion(const mk_baked *baked, uint32_t clip, double time)
{
    const mk_transform *track = baked->manifest.clips[clip].root_motion;
    return track ? track_at(baked, track, clip, time) : MK_AFFINE_IDENTITY;
}

void mk_add_root_motion(const mk_baked *baked, uint32_t clip, double time, uint32_t count,
                        mk_vertex_buffers out)
{
    if (!baked->manifest.clips[clip].root_motion)
        return;
    mk_affine travel = mk_decode_root_motion(baked, clip, time);
    for (uint32_t v = 0; v < count; v++) {
        if (out.positions)
            out.positions[v] = mk_affine_point(&travel, out.positions[v]);
        if (out.normals)
            out.normals[v] = mk_affine_vector(&travel, out.normals[v]);
        if (out.tangents)
            out.tangents[v] = mk_v4(mk_affine_vector(&travel, mk_xyz(out.tangents[v])), out.tangents[v].w);
    }
}

mk_affine mk_decode_socket(const mk_baked *baked, uint32_t socket, uint32_t clip, double time)
{
    const mk_manifest_clip *entry = &baked->manifest.clips[clip];
    return track_at(baked, entry->sockets + (size_t)socket * entry->frame_count, clip, time);
}
