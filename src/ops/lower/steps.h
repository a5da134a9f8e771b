// The steps of lowering, in the order that they run, and what they share.
#ifndef MK_OPS_LOWER_STEPS_H
#define MK_OPS_LOWER_STEPS_H

#include "ops/resample.h"
#include "scene/scene.h"

// What a format holds.
typedef struct mk_abilities {
    bool cubic_keys;
    bool shear;
    bool instance_offsets; // and several instances on a node
    bool loose_skins;      // a joint listed twice, joints under several roots, vertices with no weight
    bool morphs;           // without them, morphs, vertex tracks and dual quaternions are left to the writer
    bool derived_normals;  // importers work out a morph's normals from its positions
    bool in_betweens;
    bool separate_morph_keys; // each morph of an instance has keys of its own
    bool dual_quaternions;
    bool visibility; // keyed, on nodes
} mk_abilities;

typedef struct mk_lowerer {
    mk_job *job;
    mk_pool *pool; // freed at the end
    mk_abilities can;
    const mk_scene *source;
    mk_scene *scene; // the result so far
    double made_bytes;
} mk_lowerer;

// This makes the source of the rest.
mk_scene *mk_without_effects(mk_job *job, const mk_scene *scene, mk_abilities can);
bool mk_lower_curves(mk_lowerer *lowerer);
bool mk_lower_morph_normals(mk_lowerer *lowerer);
bool mk_lower_deformers(mk_lowerer *lowerer);
bool mk_lower_in_betweens(mk_lowerer *lowerer);
bool mk_lower_inheritance(mk_lowerer *lowerer);
bool mk_lower_instances(mk_lowerer *lowerer);
bool mk_lower_shear(mk_lowerer *lowerer);
bool mk_lower_morph_keys(mk_lowerer *lowerer);
bool mk_lower_visibility(mk_lowerer *lowerer);

// Replaces each clip with an edited copy. `clip` starts as a copy of clip `index`, which is `old`.
typedef bool mk_clip_edit(void *state, uint32_t index, const mk_clip *old, mk_clip *clip);
bool mk_lower_edit_clips(mk_lowerer *lowerer, mk_clip_edit *edit, void *state);
bool mk_lower_add_track(mk_lowerer *lowerer, mk_clip *clip, mk_channel channel, uint32_t target,
                        uint32_t element, mk_curve curve);
// In a finished clip that has been through mk_lower_curves. NULL if there is none.
const mk_curve *mk_lower_find_curve(const mk_clip *clip, mk_channel channel, uint32_t target,
                                    uint32_t element);
// Counts what lowering makes against the limit, since a few keys can repeat without end.
bool mk_lower_spend(mk_lowerer *lowerer, double bytes);
// Keys for `clip` from a signal that is computed from the curves of `inputs`. The signal's timing and
// allow_cubic are filled in here.
bool mk_lower_resample(mk_lowerer *lowerer, mk_clip *clip, mk_signal signal, const mk_track *inputs,
                       uint32_t input_count, mk_curve *curve);
// Whether no key differs from `value` by more than rounding.
bool mk_lower_curve_holds(const mk_curve *curve, const void *value);

// A node named after `like`, plus a suffix, and hidden if that is.
uint32_t mk_lower_add_node(mk_lowerer *lowerer, uint32_t like, const char *suffix, uint32_t parent,
                           mk_transform rest);
// Puts a chain of `helpers[n]` identity nodes between each node and its parent, named after the node and
// `role`. Returns each node's new index; its helpers come just before it.
const uint32_t *mk_lower_insert_helpers(mk_lowerer *lowerer, const uint8_t *helpers, const char *role);

// The weight that a morph has when nothing drives it.
static inline float mk_lower_morph_weight(const mk_scene *scene, uint32_t instance, uint32_t morph)
{
    const float *own = scene->instances.items[instance].morph_weights;
    return own ? own[morph] : mk_instance_mesh(scene, instance)->morphs[morph].weight;
}

#endif
