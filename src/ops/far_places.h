// Models that lie far from the origin, where floats are too coarse for them.
#ifndef MK_OPS_FAR_PLACES_H
#define MK_OPS_FAR_PLACES_H

#include "scene/scene.h"

// Moves a far scene that a reader has just made to the origin, in double precision, and sets its
// `far_origin`. It uses up the reader's anchors and remainders.
bool mk_bring_near(mk_job *job, mk_scene *scene);
// For a scene that now has this transform above it.
void mk_turn_far_origin(const mk_scene *scene, mk_quat rotation, double scale, double turned[3]);
// Moves `other` to its place beside `scene`.
bool mk_share_far_origin(mk_job *job, const mk_scene *scene, mk_scene *other);

// If rounding shows in the default pose. `was_brought_near` chooses the remedy.
bool mk_warn_of_far_places(mk_job *job, const mk_scene *scene, bool was_brought_near);

#endif
