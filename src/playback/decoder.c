#include "playback/decoder.h"

struct mk_decoder {
    mk_open_bake *bake; // whose pool holds this struct
    mk_scene *scene;
    const mk_baked_vertices *vertices;
    mk_baked_clip *clips;
};

mk_decoder *mk_decoder_create(mk_job *job, mk_open_bake *bake, const mk_decoder_options *options)
{
    const mk_manifest *manifest = &bake->baked.manifest;
    mk_decoder *decoder = MK_NEW(job, &bake->shared.pool, mk_decoder, 1);
    mk_baked_clip *clips = MK_NEW(job, &bake->shared.pool, mk_baked_clip, manifest->clip_count);
    const char *file = mk_choose_baked_mesh(job, manifest, options->variant, options->lod);
    if (!decoder || !clips || !file || !mk_hold_all_pages(job, &bake->pager))
        return NULL;
    for (uint32_t c = 0; c < manifest->clip_count; c++)
        clips[c] = mk_public_clip(&manifest->clips[c]);
    *decoder = (mk_decoder){.bake = bake, .clips = clips};
    decoder->scene = mk_load_baked_mesh(job, bake, file, &decoder->vertices);
    return decoder->scene ? decoder : NULL;
}

void mk_decoder_destroy(mk_decoder *decoder)
{
    if (!decoder)
        return;
    mk_scene_destroy(decoder->scene);
    mk_shared_release(&decoder->bake->shared);
}

// An empty one for NULL, which puts every index out of range.
static const mk_manifest *manifest_of(const mk_decoder *decoder)
{
    static const mk_manifest empty = {0};
    return decoder ? &decoder->bake->baked.manifest : &empty;
}

const mk_scene *mk_decoder_scene(const mk_decoder *decoder)
{
    return decoder ? decoder->scene : NULL;
}

const mk_baked_clip *mk_decoder_clip(const mk_decoder *decoder, uint32_t index)
{
    return index < manifest_of(decoder)->clip_count ? &decoder->clips[index] : NULL;
}

const char *mk_decoder_socket_name(const mk_decoder *decoder, uint32_t index)
{
    return index < manifest_of(decoder)->socket_count ? manifest_of(decoder)->sockets[index] : NULL;
}

const char *mk_decoder_variant_name(const mk_decoder *decoder, uint32_t index)
{
    return index < manifest_of(decoder)->variant_count ? manifest_of(decoder)->variants[index].name : NULL;
}

bool mk_decoder_sample(const mk_decoder *decoder, uint32_t instance, uint32_t clip, double time,
                       mk_vertex_buffers out)
{
    if (clip >= manifest_of(decoder)->clip_count || instance >= decoder->scene->instances.count)
        return false;
    mk_decode_as_shown(&decoder->bake->baked, &decoder->vertices[instance], clip, time, out);
    return true;
}

bool mk_decoder_shade(const mk_decoder *decoder, uint32_t instance, uint32_t clip, double time,
                      mk_vec4 *colors, mk_vec2 *uvs)
{
    if (clip >= manifest_of(decoder)->clip_count || instance >= decoder->scene->instances.count)
        return false;
    const mk_mesh *mesh = mk_instance_mesh(decoder->scene, instance);
    if (colors)
        mk_copy_colors(mesh, colors);
    if (uvs)
        memcpy(uvs, mk_mesh_attribute(mesh, MK_ATTRIBUTE_UV, 0)->values, mesh->vertex_count * sizeof *uvs);
    mk_decode_shading(&decoder->bake->baked, &decoder->vertices[instance], clip, time, colors, uvs);
    return true;
}

mk_mat4 mk_decoder_root_motion(const mk_decoder *decoder, uint32_t clip, double time)
{
    mk_affine travel = MK_AFFINE_IDENTITY;
    if (clip < manifest_of(decoder)->clip_count)
        travel = mk_decode_root_motion(&decoder->bake->baked, clip, time);
    return mk_affine_to_mat4(&travel);
}

mk_mat4 mk_decoder_socket(const mk_decoder *decoder, uint32_t socket, uint32_t clip, double time)
{
    mk_affine place = MK_AFFINE_IDENTITY;
    if (clip < manifest_of(decoder)->clip_count && socket < manifest_of(decoder)->socket_count)
        place = mk_decode_socket(&decoder->bake->baked, socket, clip, time);
    return mk_affine_to_mat4(&place);
}
