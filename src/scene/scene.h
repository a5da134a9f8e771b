// A scene: flat tables that refer to each other by index. Readers and operations push onto the tables,
// from the scene's pool, and mk_scene_validate checks the result.
#ifndef MK_SCENE_SCENE_H
#define MK_SCENE_SCENE_H

#include "base/file.h"
#include "math/affine.h"
#include "scene/clip.h"
#include "scene/mesh.h"
#include "scene/role.h"

#include <meshkiln/io.h>
#include <meshkiln/scene.h>

// What a node takes of its parent's scale. The parent's scale moves it in every mode.
typedef enum mk_inheritance {
    MK_INHERIT_MATRIX,         // the plain matrix product, which can shear
    MK_INHERIT_ALONG_OWN_AXES, // the parent's scale acts along this node's axes
    MK_INHERIT_NO_SCALE,       // the parent's own scale is dropped
} mk_inheritance;

typedef struct mk_node {
    const char *name; // never NULL
    uint32_t parent;  // an earlier node, or MK_NONE
    mk_transform rest;
    mk_vec3 remainder; // what rounding took from the translation; only from a reader to ops/far_places.h
    mk_inheritance inheritance;
    bool hidden;
    bool is_bone; // the file says so; joints of skins need not
    mk_role role;
} mk_node;

// A vertex goes to the weighted sum of world(joint) * inverse_bind * position: straight to world space.
typedef struct mk_skin {
    const char *name;
    uint32_t joint_count;
    const uint32_t *joints; // nodes; one may be listed twice
    const mk_affine *inverse_binds;
} mk_skin;

// A mesh on a node. A node may have several.
typedef struct mk_instance {
    uint32_t node;
    uint32_t mesh;
    uint32_t skin;              // or MK_NONE
    mk_affine offset;           // mesh space to node space, for vertices that no joint moves
    const uint32_t *materials;  // one for each submesh, or MK_NONE; NULL if there are none
    const float *morph_weights; // NULL: the mesh's own
    uint32_t layers;
    uint32_t source;   // which of the scene's sources it came from
    uint32_t addition; // which of the recipe's additions, from 1; 0 for none
    bool added;        // worn or attached, and so no part of the body
    bool unseen; // it does not show in the default pose, nor in a clip that has no visibility track for it
    bool is_sprite_shape; // no part of the model: a bake has added it, to draw a copy at each particle
} mk_instance;

typedef struct mk_image {
    mk_shared shared;
    const char *name;        // a file name with no folder, or a label; may be empty
    mk_bytes file;           // empty if it was not found
    const char *model;       // the file that named or held it; NULL if a program gave it
    const char *absent_path; // if it was not found, where the model says that it is; its reader has warned
} mk_image;

typedef struct mk_load_request {
    const char *const *models; // none for a model that came from memory
    uint32_t model_count;
    mk_load_options options;
} mk_load_request;

// How a scene was loaded, with absolute paths and no callbacks. Garments that a bake adds follow its options.
typedef struct mk_recipe {
    mk_shared shared;
    mk_load_request load;
} mk_recipe;

struct mk_scene {
    mk_pool pool;
    MK_ARRAY(mk_node) nodes;
    MK_ARRAY(mk_instance) instances;
    MK_ARRAY(mk_skin) skins;
    MK_ARRAY(mk_material) materials;
    // The scene holds a reference to each of these.
    MK_ARRAY(const mk_mesh *) meshes;
    MK_ARRAY(const mk_clip *) clips;
    MK_ARRAY(const mk_image *) images;

    // Where it came from: every file that was read, and how.
    mk_source_list sources;
    const mk_recipe *recipe; // the scene holds a reference; NULL if it was built in code
    bool edited;             // since it was loaded, so the recipe would not make it again
    const char *bone_map;    // the pairs made so far, as JSON, if the recipe has them written
    const char *title;       // what to call a bake of it; NULL if the first file's stem will do
    bool
        is_capture; // its file, a BVH, states no size, up axis or floor, and its default pose need be no body

    // How the first file became the scene, for a point cache that is in that file's coordinates.
    mk_vec3 file_scale;     // what the reader multiplied them by
    bool file_axes_in_root; // node 0 turns its axes into ours

    double far_origin[3]; // where its origin was in its file, until --origin applies; see ops/far_places.h
};

mk_scene *mk_scene_begin(mk_job *job);
// The scene if `done`; else it is destroyed and this is NULL.
static inline mk_scene *mk_scene_if(bool done, mk_scene *scene)
{
    if (!done)
        mk_scene_destroy(scene);
    return done ? scene : NULL;
}

// Its tables are its own to change; meshes, clips and images are shared.
mk_scene *mk_scene_clone(mk_job *job, const mk_scene *scene);
// Adds all of `other` to the end of `scene`'s tables, its sources too. `other`'s roots stay roots.
bool mk_scene_append(mk_job *job, mk_scene *scene, const mk_scene *other);
// Parts of that. Materials bring their images.
bool mk_scene_add_materials(mk_job *job, mk_scene *scene, const mk_scene *other);
bool mk_scene_add_sources(mk_job *job, mk_scene *scene, const mk_scene *other);

// Each returns the new index, or MK_NONE on failure, and copies any name.
uint32_t mk_scene_push_node(mk_job *job, mk_scene *scene, const char *name, uint32_t parent,
                            mk_transform rest);
// With no skin, offset or materials, and on layer 1.
uint32_t mk_scene_push_instance(mk_job *job, mk_scene *scene, uint32_t node, uint32_t mesh);
uint32_t mk_scene_push_material(mk_job *job, mk_scene *scene, const mk_material *material);
uint32_t mk_scene_push_skin(mk_job *job, mk_scene *scene, const mk_skin *skin); // copies its arrays
uint32_t mk_scene_push_image(mk_job *job, mk_scene *scene, const char *name, mk_bytes file);
uint32_t mk_scene_push_absent_image(mk_job *job, mk_scene *scene, const char *name, const char *path);
// These take over the caller's reference, also on failure, and pass on the failure of a NULL.
uint32_t mk_scene_push_mesh(mk_job *job, mk_scene *scene, const mk_mesh *mesh);
uint32_t mk_scene_push_clip(mk_job *job, mk_scene *scene, const mk_clip *clip);
bool mk_scene_replace_mesh(mk_scene *scene, uint32_t index, const mk_mesh *mesh);
bool mk_scene_replace_clip(mk_scene *scene, uint32_t index, const mk_clip *clip);

// Keeps the instances whose flag is set, with the clips' tracks following. Nodes stay.
bool mk_scene_keep_instances(mk_job *job, mk_scene *scene, const bool *keep);
// Removes the meshes, skins, materials and images that no instance uses.
bool mk_scene_drop_unused(mk_job *job, mk_scene *scene);
// Only the images that no material uses.
bool mk_scene_drop_unused_images(mk_job *job, mk_pool *scratch, mk_scene *scene);
// Keeps the first of images with the same bytes, and drops the unused.
bool mk_scene_merge_images(mk_job *job, mk_pool *scratch, mk_scene *scene);
// Puts a new node 0 above all the roots.
bool mk_scene_insert_root(mk_job *job, mk_scene *scene, const char *name, mk_transform rest);

// Every index, count and number that evaluation relies on, and the limits.
bool mk_scene_validate(mk_job *job, const mk_scene *scene, bool allow_nan);
bool mk_check_clip_targets(mk_job *job, const mk_scene *scene, const mk_clip *clip);
// The field that is invalid, or NULL.
const char *mk_material_fault(const mk_scene *scene, const mk_material *material);

// For public calls that take a scene and no context: a job on the scene's allocator. False if it is NULL.
bool mk_job_begin_on_scene(mk_job *job, const mk_scene *scene);

// The first file that was read, for errors to name; NULL if there is none.
static inline const char *mk_scene_main_file(const mk_scene *scene)
{
    return scene->sources.files.count > 0 ? scene->sources.files.items[0].path : NULL;
}

// The file that an instance came from, for warnings to name; NULL for the main model, which jobs name anyway.
const char *mk_instance_file(const mk_scene *scene, uint32_t instance);

// Likewise for a clip, or MK_NONE.
static inline const char *mk_clip_file(const mk_scene *scene, uint32_t clip)
{
    return clip == MK_NONE ? NULL : scene->clips.items[clip]->file;
}

mk_material mk_default_material(void);
// ".png", ".jpg" and so on, by the file's contents; else by its name.
const char *mk_image_extension(const mk_image *image);
// By name or "#INDEX"; fails with the near matches.
bool mk_find_clip(mk_job *job, const mk_scene *scene, const char *name, uint32_t *clip);

// For a caller's clip index, where MK_NONE means the default pose and gives NULL.
static inline bool mk_check_clip_index(mk_job *job, const mk_scene *scene, uint32_t clip)
{
    return clip == MK_NONE || clip < scene->clips.count ||
           mk_bad_argument(job, "clip", "is %u, but there are %u clips", clip, scene->clips.count);
}

static inline const mk_clip *mk_clip_at(const mk_scene *scene, uint32_t clip)
{
    return clip < scene->clips.count ? scene->clips.items[clip] : NULL;
}

static inline const mk_mesh *mk_instance_mesh(const mk_scene *scene, uint32_t instance)
{
    return scene->meshes.items[scene->instances.items[instance].mesh];
}

// What users know an instance by: its node's name, or failing that its mesh's.
static inline const char *mk_instance_name(const mk_scene *scene, uint32_t instance)
{
    const char *name = scene->nodes.items[scene->instances.items[instance].node].name;
    return name[0] ? name : mk_instance_mesh(scene, instance)->name;
}

static inline uint32_t mk_instance_material(const mk_instance *instance, uint32_t submesh)
{
    return instance->materials ? instance->materials[submesh] : MK_NONE;
}

#endif
