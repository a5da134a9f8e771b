#ifndef MK_LOAD_PIECES_H
#define MK_LOAD_PIECES_H

#include "scene/scene.h"

// Replaces a valid scene with one whose caches' rigid parts are nodes, and says what that came to.
bool mk_load_pieces(mk_job *job, mk_scene **scene);

#endif
