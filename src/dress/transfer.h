// Weights for a garment that has none.
#ifndef MK_DRESS_TRANSFER_H
#define MK_DRESS_TRANSFER_H

#include "dress/dress.h"

// Skins each flagged instance as the nearest point of the body's surface is skinned.
bool mk_transfer_weights(mk_job *job, mk_pool *pool, const mk_wearer *wearer, const bool *flagged);

#endif
