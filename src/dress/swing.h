// Arms, what they hold, and heads that would go through the ground on a body of other proportions.
#ifndef MK_DRESS_SWING_H
#define MK_DRESS_SWING_H

#include "dress/ground.h"
#include "dress/tracks.h"

enum {
    MK_SWINGING_LIMBS = 3, // the left arm, the right arm and the head
    MK_SWING_WAYS = 5,     // straight out, and to either side of that
};

typedef struct mk_swinging_limb {
    uint32_t pivot;               // a bone of the target that has a source; MK_NONE leaves the limb alone
    float *angles[MK_SWING_WAYS]; // at each key
    float costs[MK_SWING_WAYS];
    int way; // the cheapest
} mk_swinging_limb;

// For one clip: note each key, settle, and then swing at each key that needs it.
typedef struct mk_swinger {
    const mk_ground *ground;
    mk_swinging_limb limbs[MK_SWINGING_LIMBS];
    mk_vec3 *places; // scratch
} mk_swinger;

bool mk_swinger_init(mk_job *job, mk_pool *pool, mk_swinger *swinger, const mk_ground *ground, uint32_t keys);
void mk_note_swings(mk_swinger *swinger, uint32_t key, const mk_pose *source, const mk_pose *target);
void mk_settle_swings(mk_swinger *swinger, const mk_key_plan *keys, bool loops);
bool mk_swings_at(const mk_swinger *swinger, uint32_t key);
void mk_swing(const mk_swinger *swinger, uint32_t key, mk_pose *target);

#endif
