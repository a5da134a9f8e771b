// Which vertices have a place in the textures, and which share one.
#ifndef MK_BAKE_SLOTS_H
#define MK_BAKE_SLOTS_H

#include "scene/scene.h"

// Consecutive slots of one instance: slot first + i is its vertex vertices[i].
typedef struct mk_slot_span {
    uint32_t instance;
    uint32_t first, count;
    const uint32_t *vertices;
} mk_slot_span;

// The spans are in the order of their slots, with no gaps. An instance may have several, or none.
typedef struct mk_slots {
    uint32_t count;
    const mk_slot_span *spans;
    uint32_t span_count;
    // For each instance, the slot of each vertex; MK_NONE for a vertex that no triangle uses.
    const uint32_t *const *of_vertex;
} mk_slots;

// One span for each instance that has triangles, ordered for the kernels. Vertices share a slot if they are
// always equal in position and in the attributes that are asked for.
bool mk_assign_slots(mk_job *job, mk_pool *pool, const mk_scene *scene, bool normals, bool tangents,
                     mk_slots *slots);

// What moves an instance's vertices, apart from its nodes, skin and morphs.
typedef struct mk_instance_traits {
    bool vertex_tracks;
    bool computed_frames; // a vertex track that gives each vertex, not each point, its own place
    bool changes;         // one that gives it a new mesh each frame
} mk_instance_traits;

// One for each instance, over all of the scene's clips.
const mk_instance_traits *mk_find_instance_traits(mk_job *job, mk_pool *pool, const mk_scene *scene);

#endif
