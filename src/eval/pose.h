// The state of a scene at one moment. Each worker has its own; nothing here allocates after the init.
#ifndef MK_EVAL_POSE_H
#define MK_EVAL_POSE_H

#include "scene/scene.h"

typedef struct mk_pose {
    const mk_scene *scene;
    mk_transform *locals;   // for each node
    mk_affine *worlds;      // for each node
    float *morph_weights;   // those of instance i start at morph_starts[i]
    uint32_t *morph_starts; // one more than there are instances
    bool *shown;            // for each instance

    // Vertex tracks are sampled only when a mesh is deformed, so the pose remembers where it is. In a
    // cross-fade, `fade` is the share of the second.
    struct mk_moment {
        const mk_clip *clip;
        double time;
    } moments[2];
    float fade;

    mk_gimbal *gimbals;                  // room for any of the scene's clips
    struct mk_scale_chain *scale_chains; // NULL if every node inherits plainly
} mk_pose;

// In the default pose. The scene must outlive it, unchanged.
bool mk_pose_init(mk_job *job, mk_pool *pool, mk_pose *pose, const mk_scene *scene);

// Sets everything, worlds too. `clip` is one of the scene's, or NULL for the default pose. Past either end of
// the clip, that end's pose holds.
void mk_pose_sample(mk_pose *pose, const mk_clip *clip, double time);
// The two halves of that, for changing locals in between.
void mk_pose_sample_locals(mk_pose *pose, const mk_clip *clip, double time);
void mk_pose_update_worlds(mk_pose *pose);
// Of one node, whose parent's is up to date.
void mk_pose_update_world(mk_pose *pose, uint32_t node);
// Moves the locals and morph weights towards another pose's.
void mk_pose_blend(mk_pose *pose, const mk_pose *towards, float share);

// What cannot be blended, such as visibility, changes over halfway through a cross-fade.
static inline struct mk_moment mk_stronger_moment(const mk_pose *pose)
{
    return pose->moments[pose->fade >= 0.5f];
}

// Mesh space to world space, for vertices that no joint moves.
mk_affine mk_pose_instance_matrix(const mk_pose *pose, uint32_t instance);
// Mesh space to world space for each joint of the instance's skin, if it has one, and last the matrix above.
uint32_t mk_palette_size(const mk_scene *scene, uint32_t instance);
void mk_pose_palette(const mk_pose *pose, uint32_t instance, mk_affine *palette);
mk_affine mk_pose_palette_entry(const mk_pose *pose, uint32_t instance, uint32_t entry);

// The two shapes that a morph's weight blends, and how much of each. A shape may be NULL.
typedef struct mk_shape_mix {
    const mk_shape *shapes[2];
    float weights[2];
} mk_shape_mix;

mk_shape_mix mk_morph_mix(const mk_morph *morph, float weight);

bool mk_shows_at(const mk_visibility_track *track, double time);

// NULL if the clip is, or has none for the instance.
const mk_vertex_track *mk_find_vertex_track(const mk_clip *clip, uint32_t instance);

#endif
