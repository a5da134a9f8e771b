// The few vertices of a model that can be its lowest, and how low they are in a pose.
#ifndef MK_DRESS_OUTLINE_H
#define MK_DRESS_OUTLINE_H

#include "dress/rig.h"

// Bits, so that several can be asked for at once.
typedef enum mk_region {
    MK_REGION_FEET = 1, // with the shins
    MK_REGION_TRUNK = 2,
    MK_REGION_HEAD = 4,
    MK_REGION_LEFT_ARM = 8, // with all that the hand holds
    MK_REGION_RIGHT_ARM = 16,
} mk_region;

// The outermost of the vertices that one bone moves in one instance.
typedef struct mk_outline_piece {
    uint32_t instance, bone;
    uint32_t first, count; // of the outline's vertices
    float span;            // none is further than this from the first, in lengths of the bone's X axis
} mk_outline_piece;

typedef struct mk_outline {
    const mk_scene *scene;
    uint8_t *regions; // for each bone; 0 leaves it out. The caller may change any that is not 0
    MK_ARRAY(mk_outline_piece) pieces;
    MK_ARRAY(uint32_t) vertices;
} mk_outline;

// Garments count. It keeps `regions`.
bool mk_find_outline(mk_job *job, mk_pool *pool, const mk_rig *rig, uint8_t *regions, mk_outline *outline);
// FLT_MAX if the regions have no vertices.
float mk_outline_height(const mk_outline *outline, unsigned regions, const mk_affine *worlds, mk_vec3 up);
// `places` needs room for all of the outline's vertices. Returns how many the regions have.
uint32_t mk_outline_places(const mk_outline *outline, unsigned regions, const mk_affine *worlds,
                           mk_vec3 *places);

#endif
