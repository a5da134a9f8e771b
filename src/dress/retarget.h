// One rig's motion on another.
#ifndef MK_DRESS_RETARGET_H
#define MK_DRESS_RETARGET_H

#include "dress/rest.h"

typedef struct mk_retargeter mk_retargeter;

// It refers to the pairs and to their rest.
mk_retargeter *mk_retargeter_create(mk_job *job, mk_pool *pool, const mk_pairs *pairs,
                                    const mk_found_rest *rest);
// From the source's world to the target's.
mk_affine mk_retargeter_placement(const mk_retargeter *retargeter);
// Adds tracks for the target's nodes to `clip`, from one of the source scene's clips.
bool mk_retarget_clip(mk_job *job, mk_retargeter *retargeter, const mk_clip *source, mk_clip *clip);

#endif
