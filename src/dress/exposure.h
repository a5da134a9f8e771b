// Whether garments cover a point of skin. They do where it cannot be seen from any side, and also where it
// pokes through them: garments are made slimmer than a body that is expected to go.
#ifndef MK_DRESS_EXPOSURE_H
#define MK_DRESS_EXPOSURE_H

#include "dress/dress.h"
#include "dress/facet_tree.h"

enum {
    MK_OUTWARD_RAYS = 32,
    MK_INWARD_RAYS = 9,
};

typedef struct mk_covering {
    const mk_scene *scene;
    const mk_vertex_buffers *posed; // for each instance, in the bind pose
    mk_facet_tree body, garments;
    float size;                                               // of the body
    mk_vec3 outward[MK_OUTWARD_RAYS], inward[MK_INWARD_RAYS]; // around +Z
} mk_covering;

typedef enum mk_exposure {
    MK_BARE,
    MK_PROTRUDING, // the foot of something bare that stands out through a garment; only its neighbours can
                   // tell
    MK_DOUBTFUL,   // at a garment's edge, or grazing it
    MK_ENCLOSED,
    MK_POKING,
} mk_exposure;

bool mk_covering_init(mk_job *job, mk_pool *pool, mk_covering *covering, const mk_scene *scene,
                      const mk_layering *layering);
// `height` is how far the skin stands above cloth that is under it; 0 if there is none.
mk_exposure mk_exposure_at(const mk_covering *covering, mk_vec3 point, mk_vec3 normal, float *height);

#endif
