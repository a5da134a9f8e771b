// Rigid pieces in caches: what a shattered wall needs to bake as bones, and to turn between its samples.
//
// Ownership: the call makes a new scene, which the caller destroys, and leaves its input as it was.
// Threads: any number of these may run at once, also on one scene.
#ifndef MESHKILN_PIECES_H
#define MESHKILN_PIECES_H

#include "scene.h"

MK_BEGIN_DECLARATIONS

typedef struct mk_pieces_report {
    size_t size;
    uint32_t piece_count;
    uint32_t soft_vertex_count; // that vertex frames still move
    double max_error;           // metres: no vertex is further from any of its frames
} mk_pieces_report;

// What the load option `pieces` does, for any scene. Each part of an instance that its vertex frames move
// rigidly becomes a keyed node, and a joint of that instance's new skin. If the instance has soft parts too,
// they go to a new one, which keeps the frames. `report` may be NULL; else set its `size` first.
MK_API mk_status mk_scene_find_pieces(const mk_context *context, const mk_scene *scene, mk_scene **result,
                                      mk_pieces_report *report, mk_error *error);

MK_END_DECLARATIONS

#endif
