// The few vertices of a model's feet that can be its lowest, and how low they are in a pose.
#ifndef MK_DRESS_SOLES_H
#define MK_DRESS_SOLES_H

#include "dress/body.h"

typedef struct mk_sole_point {
    uint32_t instance, vertex;
} mk_sole_point;

typedef struct mk_soles {
    const mk_scene *scene;
    MK_ARRAY(mk_sole_point) points; // by instance; none if no mesh is on the feet
} mk_soles;

// Boots count. The body must stand.
bool mk_find_soles(mk_job *job, mk_pool *pool, const mk_rig *rig, const mk_body *body, mk_soles *soles);
// FLT_MAX if there are no points.
float mk_sole_height(const mk_soles *soles, const mk_affine *worlds, mk_vec3 up);

#endif
