// Putting other scenes on a body's skeleton. Everything here edits a scene that is still being made, and may
// leave it fit only to be destroyed when it fails.
#ifndef MK_DRESS_DRESS_H
#define MK_DRESS_DRESS_H

#include "dress/pairs.h"

// A scene whose first nodes and instances are the body's own.
typedef struct mk_wearer {
    mk_scene *scene;
    uint32_t body_nodes, body_instances;
} mk_wearer;

static inline mk_wearer mk_wearer_of(mk_scene *scene)
{
    return (mk_wearer){scene, scene->nodes.count, scene->instances.count};
}

typedef struct mk_fitting {
    mk_dress_options options; // its `bone_map` is not read
    mk_bone_map *map;         // optional
    mk_bone_map *record;      // optional: the pairs are added to it, from `record_pool`
    mk_pool *record_pool;
} mk_fitting;

// These only append to the scene's nodes and instances.
bool mk_wear(mk_job *job, const mk_wearer *wearer, const mk_scene *garment, const mk_fitting *fitting);
bool mk_attach(mk_job *job, const mk_wearer *wearer, const mk_scene *prop, const char *name,
               const mk_dress_options *options);
// A clip is called `fallback_name` if its own name is taken or says nothing.
bool mk_borrow_clips(mk_job *job, const mk_wearer *wearer, const mk_scene *lender, const char *fallback_name,
                     const mk_fitting *fitting);

// How many of its clips are not empty.
uint32_t mk_lendable_clips(const mk_scene *lender);

// A copy of the wearer's scene with `other` worn, attached or borrowed from, as a caller's options say.
mk_scene *mk_scene_with(mk_job *job, const mk_wearer *wearer, const mk_scene *other, mk_addition_kind kind,
                        const mk_dress_options *options);

typedef enum mk_layering {
    MK_BODY,
    MK_GARMENT,
    MK_PROP, // neither covers nor is covered
} mk_layering;

// `layering` has an entry for each instance. Unless `keep_vertices`, those left unused are removed, and so is
// an instance that is wholly covered.
bool mk_hide_covered(mk_job *job, mk_scene *scene, const mk_layering *layering, bool keep_vertices);
bool mk_trim_skins(mk_job *job, mk_scene *scene);
bool mk_combine(mk_job *job, mk_scene *scene);

// Whether some clip replaces the instance's vertices, which then have to stay as they are.
bool mk_has_vertex_track(const mk_scene *scene, uint32_t instance);

#endif
