// Where a hand holds a handle, found from its anatomy, whatever way the rig's own axes point.
#ifndef MK_DRESS_GRIP_H
#define MK_DRESS_GRIP_H

#include "dress/rig.h"

// A frame in the rig's world and pose, of unit scale: the origin in the closed fist, +Y out past the thumb
// and index finger, and +Z towards the knuckles. Fails unless `bone` is a hand or hangs from one; a
// forearm with fingers on it is a hand too.
bool mk_find_grip(mk_job *job, const mk_rig *rig, uint32_t bone, mk_affine *grip);
// The bone that moves a hand, if `node` is only a mesh that is named after it; otherwise `node`.
uint32_t mk_hand_meant(const mk_rig *rig, uint32_t node);

#endif
