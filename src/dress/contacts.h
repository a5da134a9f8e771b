// When the feet of a clip are planted.
#ifndef MK_DRESS_CONTACTS_H
#define MK_DRESS_CONTACTS_H

#include "base/pool.h"
#include "math/vector.h"

// Two points of each foot, left then right.
enum {
    MK_ANKLE,
    MK_TOE,
    MK_FOOT_POINTS
};

// Where they go, with Y up.
typedef struct mk_foot_paths {
    uint32_t count; // at least 2
    const float *times;
    mk_vec3 *points[2][MK_FOOT_POINTS];
    float leg_length;
} mk_foot_paths;

typedef struct mk_contacts {
    mk_vec3 ground_velocity;          // under a clip that walks in place; otherwise zero
    float low_toes[2];                // of the grounded body: the height up to which each is on the floor
    bool *planted[2][MK_FOOT_POINTS]; // from each time to the next
} mk_contacts;

// `grounded` is the same motion on a body whose soles are on the ground, and `toe_height` the most that its
// toes are then.
bool mk_find_contacts(mk_job *job, mk_pool *pool, const mk_foot_paths *paths, const mk_foot_paths *grounded,
                      float toe_height, mk_contacts *contacts);

#endif
