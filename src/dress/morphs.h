// Morphs of one name move together, on whichever meshes they are.
#ifndef MK_DRESS_MORPHS_H
#define MK_DRESS_MORPHS_H

#include "ops/join.h"

typedef struct mk_morph_ref {
    uint32_t instance, morph;
} mk_morph_ref;

// Gives the morphs of the instances from `first` on the weights and tracks of their namesakes on the body.
bool mk_follow_morphs(mk_job *job, mk_pool *pool, mk_scene *scene, uint32_t body_instances, uint32_t first);

// The body's morph of the same name. Its `morph` is MK_NONE if there is none.
mk_morph_ref mk_leading_morph(const mk_scene *scene, uint32_t body_instances, mk_morph_ref follower);
// The morph of that name, or MK_NONE. A deformer's name and a dot may come before it, as Maya writes.
uint32_t mk_find_morph(const mk_mesh *mesh, const char *name);
float mk_default_morph_weight(const mk_scene *scene, mk_morph_ref ref);
bool mk_drives_morph(const mk_track *track, mk_morph_ref ref);
// Adds to `clip` the tracks that `lender` has for `from`, as tracks for `to`. It borrows their keys.
bool mk_copy_morph_tracks(mk_job *job, mk_clip *clip, mk_morph_ref to, const mk_clip *lender,
                          mk_morph_ref from);

// The joined mesh's morphs, and the clips' tracks for them.
bool mk_join_morphs(mk_joining *c);

#endif
