// A written bake's frames, read back texel by texel: what every kind's decoder stands on. It shares no code
// with packing.h, so that it can catch the writers' mistakes.
#ifndef MK_BAKE_FRAMES_H
#define MK_BAKE_FRAMES_H

#include "bake/manifest.h"
#include "image/image.h"

typedef struct mk_page_pictures {
    mk_picture images[2];
} mk_page_pictures;

// A bake's manifest and textures in memory. Any thread may decode the frames whose pages are held.
typedef struct mk_baked {
    mk_manifest manifest;
    const mk_page_pictures *pages[MK_BAKED_KINDS];
    const struct mk_binding *binding; // in a kind with a skin table
    mk_affine to_gltf;
} mk_baked;

// A mesh of the bake, in canonical space.
typedef struct mk_baked_vertices {
    uint32_t count;
    const uint32_t *slots; // each below the manifest's count
    const mk_vec3 *positions, *normals;
    const mk_vec4 *tangents; // optional
} mk_baked_vertices;

// One frame of one texture. Entry i is texel `first + i`, plus a `gap` for each row before its own.
typedef struct mk_frame_view {
    const mk_manifest_texture *texture;
    const mk_picture *images;
    size_t first, gap;
    uint32_t width;
} mk_frame_view;

mk_vec3 mk_entry_at(const mk_frame_view *view, uint32_t entry);

// One time in one clip: the frames of each animated texture at either side, and the share of the second.
typedef struct mk_frame_pair {
    const mk_baked *baked;
    mk_frame_view frames[MK_BAKED_SKIN][2];
    float blend;
} mk_frame_pair;

mk_frame_pair mk_frames_at(const mk_baked *baked, uint32_t clip, double time);
// In the bake's space; zero if the channel has no texture.
mk_vec3 mk_channel_at(const mk_frame_pair *now, mk_texture_kind channel, uint32_t slot);

// These take a direction in the bake's space to a vertex of `out`. Where it is zero, the mesh's own is used.

static inline void mk_put_normal(const mk_baked *baked, const mk_baked_vertices *mesh, uint32_t vertex,
                                 mk_vec3 normal, mk_vertex_buffers out)
{
    out.normals[vertex] = mk_normalise_or(mk_affine_vector(&baked->to_gltf, normal), mesh->normals[vertex]);
}

static inline void mk_put_tangent(const mk_baked *baked, const mk_baked_vertices *mesh, uint32_t vertex,
                                  mk_vec3 tangent, mk_vertex_buffers out)
{
    mk_vec4 own = mesh->tangents[vertex];
    out.tangents[vertex] =
        mk_v4(mk_normalise_or(mk_affine_vector(&baked->to_gltf, tangent), mk_xyz(own)), own.w);
}

#endif
