// Offsets that hold a foot still through each stance, and fade out in the swings between.
#ifndef MK_DRESS_STANCES_H
#define MK_DRESS_STANCES_H

#include "dress/contacts.h"

typedef struct mk_stances {
    const mk_foot_paths *paths;
    const mk_contacts *contacts; // at the same times
    int side;
    bool loops;
    bool toe_bends; // so its joint stays level, where a stiff foot rises onto its tip
} mk_stances;

// One for each time, or NULL on failure.
const mk_vec3 *mk_hold_stances(mk_job *job, mk_pool *pool, const mk_stances *stances);

static inline mk_vec3 mk_clamp_length(mk_vec3 a, float most)
{
    return mk_length(a) > most ? mk_scale(a, most / mk_length(a)) : a;
}

#endif
