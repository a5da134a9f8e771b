// The pose in which a rig of clips matches a model at rest.
#ifndef MK_DRESS_REST_H
#define MK_DRESS_REST_H

#include "dress/align.h"
#include "dress/motion.h"

// Where the hips and the roots go.
typedef enum mk_travel {
    MK_TRAVEL_GROUNDED, // as far from their rest as their sources, but as high as the soles need
    MK_TRAVEL_RELATIVE, // as far from their rest as their sources
    MK_TRAVEL_ABSOLUTE, // where their sources are
} mk_travel;

typedef struct mk_found_rest {
    mk_rest kind;
    bool is_guess;
    mk_affine placement; // from the source's world to the target's
    mk_vec3 up;          // in the target's world
    bool is_biped;       // both rigs are upright humanoids
    bool lines_up_limbs; // the two rests may be an A and a T
    bool knows_height;   // it stands on its floor; otherwise only the motion says where that is
    mk_travel travel;
    mk_motion motion;
} mk_found_rest;

// Poses the rig as the same skeleton rests in `named`. Fails if it is another skeleton.
bool mk_take_named_rest(mk_job *job, mk_pool *pool, mk_rig *rig, const mk_scene *named);
// Sets the source's frames to its rest, in its world, and may switch the target's to its default pose.
// `named` says that mk_take_named_rest has posed the source.
bool mk_find_rest(mk_job *job, mk_pool *pool, mk_pairs *pairs, bool named, mk_found_rest *rest);

#endif
