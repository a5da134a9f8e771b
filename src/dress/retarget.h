// One rig's motion on another. Each bone turns away from its bind pose as its source does, seen from outside;
// it keeps its own length, and moves by its source's travel, scaled.
#ifndef MK_DRESS_RETARGET_H
#define MK_DRESS_RETARGET_H

#include "dress/pairs.h"

typedef struct mk_retargeter mk_retargeter;

// It may switch the two rigs from their bind poses to their default ones.
mk_retargeter *mk_retargeter_create(mk_job *job, mk_pool *pool, mk_pairs *pairs);
// From the source's world to the target's.
mk_affine mk_retargeter_placement(const mk_retargeter *retargeter);
// Adds tracks for the target's nodes to `clip`, from one of the source scene's clips.
bool mk_retarget_clip(mk_job *job, mk_retargeter *retargeter, const mk_clip *source, mk_clip *clip);

#endif
