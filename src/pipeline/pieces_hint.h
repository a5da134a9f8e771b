#ifndef MK_PIPELINE_PIECES_HINT_H
#define MK_PIPELINE_PIECES_HINT_H

#include "bake/search/choice.h"

// Replaces the choice's hint if the bake is large, and mostly of a cache that seems to move rigidly.
bool mk_hint_at_pieces(mk_job *job, const mk_bake_plan *plan, const mk_manifest *manifest, mk_choice *choice);

#endif
