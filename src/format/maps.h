// Maps that other kinds of material have and ours lack, turned into the nearest of ours. A reader calls these
// on a material that it has not pushed yet. What cannot be done is a warning, so false means a failed job.
#ifndef MK_FORMAT_MAPS_H
#define MK_FORMAT_MAPS_H

#include "format/format.h"

static inline mk_texture mk_no_texture(void)
{
    return mk_default_material().textures[0];
}

// Makes the material blend, by the map's alpha or, if it has none, its brightness.
bool mk_apply_opacity_map(mk_job *job, const mk_read_request *request, mk_scene *scene, const mk_texture *map,
                          mk_material *material);

// Glass becomes a thin blended surface. The red of `map`, which may have no image, scales `transmission`.
bool mk_apply_transmission(mk_job *job, const mk_read_request *request, mk_scene *scene,
                           const mk_texture *map, float transmission, mk_material *material);

// Files put both normal maps and heights in their bump slots. The first kind becomes the material's normal
// map, unless it has one; the second is dropped.
bool mk_apply_bump_map(mk_job *job, const mk_read_request *request, const mk_scene *scene,
                       const mk_texture *map, mk_material *material);

typedef struct mk_channel_map {
    mk_texture texture; // may have no image
    uint32_t channel;   // 0 to 3
} mk_channel_map;

// Gives the material one texture with roughness in its green and metalness in its blue.
bool mk_apply_finish_maps(mk_job *job, const mk_read_request *request, mk_scene *scene,
                          mk_channel_map roughness, mk_channel_map metalness, mk_material *material);

typedef struct mk_gloss {
    mk_vec3 specular;
    float glossiness;
    mk_texture map; // sRGB specular, and glossiness in its alpha; may have no image
} mk_gloss;

// The material comes with the diffuse colour and map as its base, and leaves as metallic-roughness.
bool mk_apply_gloss(mk_job *job, const mk_read_request *request, mk_scene *scene, const mk_gloss *gloss,
                    mk_material *material);

#endif
