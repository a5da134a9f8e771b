// Posed triangles in a tree of boxes, for finding the nearest one and casting rays.
#ifndef MK_DRESS_FACET_TREE_H
#define MK_DRESS_FACET_TREE_H

#include "dress/rig.h"

// The world-space vertices of every instance, in the pose of the rig's frames. The rig has all the nodes.
mk_vertex_buffers *mk_pose_vertices(mk_job *job, mk_pool *pool, const mk_rig *rig);

typedef struct mk_facet {
    mk_vec3 corners[3];
    uint32_t instance;
    uint32_t first_index; // in its mesh
    float sort_key;
} mk_facet;

typedef struct mk_facet_tree {
    MK_ARRAY(mk_facet) facets;
    struct mk_facet_range *ranges; // a complete binary tree; the root is at 1
    uint32_t first_leaf;
    mk_box bounds;
} mk_facet_tree;

// Does nothing with a submesh that is not of triangles.
bool mk_facet_tree_add(mk_job *job, mk_pool *pool, mk_facet_tree *surface, const mk_scene *scene,
                       uint32_t instance, uint32_t submesh, const mk_vec3 *positions);
bool mk_facet_tree_finish(mk_job *job, mk_pool *pool, mk_facet_tree *surface);

typedef struct mk_contact {
    const mk_facet *facet; // NULL if there is none
    float distance;
    mk_vec3 shares; // of the nearest point: its barycentric coordinates
} mk_contact;

mk_contact mk_facet_tree_nearest(const mk_facet_tree *surface, mk_vec3 point);
// The first facet, from either side, that is within `reach` along the unit vector `direction`.
mk_contact mk_facet_tree_cast(const mk_facet_tree *surface, mk_vec3 origin, mk_vec3 direction, float reach);

#endif
