// A scene's nodes seen as a skeleton. Bone i is node i.
#ifndef MK_DRESS_RIG_H
#define MK_DRESS_RIG_H

#include "dress/frames.h"
#include "dress/names.h"
#include "scene/scene.h"

typedef struct mk_bone {
    const char *label;
    mk_bone_name name;
    uint32_t parent, first_child, next_sibling;
    uint32_t order, subtree; // its place in a depth-first walk, and how many bones that passes from it down
    uint32_t number;         // in joint order; MK_NONE unless it is skeletal

    bool is_joint;
    bool skeletal; // a joint or among joints; not a mesh's own node, nor the armature around the skeleton
    bool is_stray; // a camera or a marker, away from the skeleton
    bool only_holds_mesh;
    bool is_bound; // a skin gives its frame
    bool weighted;
    bool carries_weight; // itself or through a descendant

    mk_affine rest;  // in the world, in the default pose
    mk_affine frame; // in the world, in the pose that skins were bound in; always invertible

    mk_body_part claim; // what its name says
    mk_body_part part;  // what it is
    mk_side side;       // of that part
} mk_bone;

typedef struct mk_rig {
    const mk_scene *scene;
    mk_bone *bones;
    uint32_t count;
    uint32_t first_root;
    // The skeletal bones in joint order: as the skins list them, then the rest as the scene does.
    uint32_t *numbered;
    uint32_t skeletal_count;
    uint32_t joint_count;
    mk_box bounds; // of the skeletal bones
    float size;    // its diagonal
    bool has_anatomy;
    bool states_roles; // the file says which bone is which part
    bool mirrored;     // its names have left and right the wrong way round
} mk_rig;

// Of the scene's first `node_count` nodes and `instance_count` instances, with the anatomy that names give.
// The rig refers to the scene, which may grow meanwhile.
bool mk_rig_init(mk_job *job, mk_pool *pool, mk_rig *rig, const mk_scene *scene, uint32_t node_count,
                 uint32_t instance_count);
// Counts a node as skeletal after all, with what is below it.
void mk_rig_adopt(mk_rig *rig, uint32_t bone);
// Takes the default pose for the bind pose.
void mk_rig_use_rest(mk_rig *rig);
// Takes a matrix for each bone instead.
void mk_rig_use_pose(mk_rig *rig, const mk_affine *pose);
// A copy of each bone's frame.
mk_affine *mk_rig_frames(mk_job *job, mk_pool *pool, const mk_rig *rig);
// A step of mk_rig_init.
bool mk_mark_strays(mk_job *job, mk_pool *pool, mk_rig *rig);
// The labels of the skeletal bones, in joint order.
const char **mk_rig_labels(mk_job *job, mk_pool *pool, const mk_rig *rig);

// MK_NONE, as `bone`, stands above the roots.
static inline uint32_t mk_first_child(const mk_rig *rig, uint32_t bone)
{
    return bone == MK_NONE ? rig->first_root : rig->bones[bone].first_child;
}

// Strictly below. Nothing is below MK_NONE, nor is that below anything.
static inline bool mk_is_below(const mk_rig *rig, uint32_t bone, uint32_t ancestor)
{
    if (bone == MK_NONE || ancestor == MK_NONE)
        return false;
    const mk_bone *top = &rig->bones[ancestor];
    return rig->bones[bone].order > top->order && rig->bones[bone].order < top->order + top->subtree;
}

static inline mk_vec3 mk_bone_position(const mk_rig *rig, uint32_t bone)
{
    return rig->bones[bone].frame.translation;
}

static inline float mk_bone_distance(const mk_rig *rig, uint32_t a, uint32_t b)
{
    return mk_distance(mk_bone_position(rig, a), mk_bone_position(rig, b));
}

// The lowest bone that is, or is above, both. With one of them MK_NONE, so is the result.
uint32_t mk_common_ancestor(const mk_rig *rig, uint32_t a, uint32_t b);
uint32_t mk_skeletal_children(const mk_rig *rig, uint32_t bone);

// The first bone of that part after `after`, which is MK_NONE to start with.
uint32_t mk_next_of_part(const mk_rig *rig, mk_body_part part, mk_side side, uint32_t after);

static inline uint32_t mk_find_part(const mk_rig *rig, mk_body_part part, mk_side side)
{
    return mk_next_of_part(rig, part, side, MK_NONE);
}

// Does nothing to MK_NONE, or to a bone that has a part.
void mk_set_part(mk_rig *rig, uint32_t bone, mk_body_part part, mk_side side);

// The two ways to tell which bone is which part. If the second finds a humanoid, it adds what the first
// missed.
void mk_anatomy_from_names(mk_rig *rig);
bool mk_anatomy_from_shape(mk_job *job, mk_pool *pool, mk_rig *rig);
// Both end with this.
void mk_find_hanging_feet(mk_rig *rig);

// The shin, for a foot that hangs from the root; otherwise the parent.
uint32_t mk_anatomical_parent(const mk_rig *rig, uint32_t bone);
// All the bones, each after that parent.
uint32_t *mk_anatomical_order(mk_job *job, mk_pool *pool, const mk_rig *rig);
// Whether a bone is or hangs from the trunk or some other part of the body, as roots and controls do not.
bool mk_is_in_body(const mk_rig *rig, uint32_t bone, uint32_t trunk);

#endif
