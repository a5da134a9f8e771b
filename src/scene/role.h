// What a bone is in a humanoid body.
#ifndef MK_SCENE_ROLE_H
#define MK_SCENE_ROLE_H

#include <stdbool.h>
#include <stdint.h>

typedef enum mk_side {
    MK_SIDE_CENTRE,
    MK_SIDE_LEFT,
    MK_SIDE_RIGHT,
} mk_side;

static inline bool mk_opposite_sides(mk_side a, mk_side b)
{
    return a != b && a != MK_SIDE_CENTRE && b != MK_SIDE_CENTRE;
}

// Parts of a humanoid. A spine, a neck and a finger may have several bones; the others have one a side.
typedef enum mk_body_part {
    MK_PART_NONE,
    MK_PART_HIPS,
    MK_PART_SPINE,
    MK_PART_NECK,
    MK_PART_HEAD,
    MK_PART_JAW,
    MK_PART_EYE,
    MK_PART_CLAVICLE,
    MK_PART_UPPER_ARM,
    MK_PART_FOREARM,
    MK_PART_HAND,
    MK_PART_THUMB,
    MK_PART_INDEX,
    MK_PART_MIDDLE,
    MK_PART_RING,
    MK_PART_LITTLE,
    MK_PART_THIGH,
    MK_PART_SHIN,
    MK_PART_FOOT,
    MK_PART_TOE,
    MK_PART_COUNT,

    // Only names claim these. Schemes disagree on the first four, so the tree decides what they are.
    MK_CLAIM_SHOULDER,
    MK_CLAIM_ARM,
    MK_CLAIM_WRIST,
    MK_CLAIM_LEG,
    MK_CLAIM_ACCESSORY, // a skirt, a socket, an IK target: never a part of the body
} mk_body_part;

// A part that a file states outright, as VRM does. Such a file's default pose is a T pose.
typedef struct mk_role {
    mk_body_part part; // MK_PART_NONE if it states none
    mk_side side;
    uint32_t link; // in a spine or a finger, from 0 at its base; a rig may skip some
} mk_role;

#endif
