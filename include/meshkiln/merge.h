// Static geometry from a scene: one frozen pose, or a batch with one draw per material.
//
// Ownership: each call makes a new scene, which the caller destroys, and leaves its input as it was.
// Threads: any number of these may run at once, also on one scene.
#ifndef MESHKILN_MERGE_H
#define MESHKILN_MERGE_H

#include "scene.h"

MK_BEGIN_DECLARATIONS

// Each instance as it is `time` seconds into the clip (MK_NONE: in the default pose), in world space, on an
// identity node of its own. Instances and vertices keep their order. Past the clip's end, its last pose
// holds. What does not show then is left out, so there may be no instances at all.
MK_API mk_status mk_scene_freeze(const mk_context *context, const mk_scene *scene, uint32_t clip, double time,
                                 mk_scene **frozen, mk_error *error);

typedef struct mk_merge_options {
    size_t size;
    uint32_t max_vertices; // split into meshes of at most this many (65535 suits 16-bit indices); default:
                           // one mesh
    bool positions_only;   // bare triangles, welded by position, as a navmesh builder takes them
} mk_merge_options;

// The default pose of every instance, in world space and welded, as one mesh with a submesh for each distinct
// material. To merge several files, load them together.
MK_API mk_status mk_scene_merge(const mk_context *context, const mk_scene *scene,
                                const mk_merge_options *options, mk_scene **merged, mk_error *error);

MK_END_DECLARATIONS

#endif
