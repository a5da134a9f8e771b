// Turns what a file format cannot hold into what it can, keeping every pose.
//
// For every format, the result has no gimbals, layers or extrapolation, and its nodes inherit plainly. Each
// track drives a whole value with one interpolation, and its keys ascend strictly from 0 to at most the
// duration. Instances and clips keep their indices, names and durations; nodes may gain helpers. An instance
// whose visibility is keyed has a node to itself, with no children.
#ifndef MK_OPS_LOWER_LOWER_H
#define MK_OPS_LOWER_LOWER_H

#include "scene/scene.h"

typedef enum mk_lowering {
    MK_LOWER_FOR_GLTF,
    MK_LOWER_FOR_FBX,
    MK_LOWER_FOR_XFILE
} mk_lowering;

mk_scene *mk_lower(mk_job *job, const mk_scene *scene, mk_lowering lowering);

#endif
