// How high a retargeted animal goes: any rig that is not known to be an upright humanoid.
#ifndef MK_DRESS_ANIMAL_GROUND_H
#define MK_DRESS_ANIMAL_GROUND_H

#include "dress/ground.h"

// The parts of mk_find_ground and mk_ground_correction for such a source.
bool mk_find_animal_ground(mk_job *job, mk_pool *pool, mk_ground *ground);
// How far its lowest joint is above the floor, in legs.
float mk_animal_clearance(const mk_ground *ground, const mk_affine *source);
float mk_animal_correction(const mk_ground *ground, const mk_affine *source, const mk_affine *target);

#endif
