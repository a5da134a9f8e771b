// Fewer triangles over the same vertices, so that weights, morphs, caches and baked textures still fit.
#ifndef MK_OPS_SIMPLIFY_SIMPLIFY_H
#define MK_OPS_SIMPLIFY_SIMPLIFY_H

#include "scene/scene.h"

typedef struct mk_simplifier mk_simplifier;

// The scene must outlive it.
const mk_simplifier *mk_simplifier_create(mk_job *job, mk_pool *pool, const mk_scene *scene);

// Gives `scene`, which is the simplifier's or a clone of it, about `share` of the triangles, or as few as its
// seams allow. `*error` is about how far the surface moved, in metres.
bool mk_simplify(mk_job *job, const mk_simplifier *simplifier, double share, mk_scene *scene, double *error);
// The least share that its seams allow.
bool mk_least_share(mk_job *job, const mk_simplifier *simplifier, double *share);

#endif
