// The parts of caches that move rigidly, as keyed nodes.
#ifndef MK_OPS_PIECES_PIECES_H
#define MK_OPS_PIECES_PIECES_H

#include "scene/scene.h"

#include <meshkiln/pieces.h>

// A new scene, from one that is valid.
mk_scene *mk_with_pieces(mk_job *job, const mk_scene *scene, mk_pieces_report *report);

// From a few samples: the share of the scene's vertices that caches move and pieces could.
bool mk_guess_rigid_share(mk_job *job, const mk_scene *scene, double *share);

#endif
