// Loading and saving models. Formats are told apart by their extension, in any case.
//
// Ownership: options and the strings in them are read only during the call; a scene keeps a copy, for a
// bake's variants. The caller destroys the scene or the files that it is given.
// Threads: any number of loads and saves may run at once, also on one scene.
#ifndef MESHKILN_IO_H
#define MESHKILN_IO_H

#include "scene.h"

MK_BEGIN_DECLARATIONS

// The library makes these, and later releases may add fields at the end.
typedef struct mk_file_format {
    const char *name;
    const char *const *extensions; // in lower case, with the dot; up to a NULL
    bool readable, writable;
} mk_file_format;

// Each format of model that can be loaded or saved; NULL past the last.
MK_API const mk_file_format *mk_file_format_at(uint32_t index);

typedef enum mk_up_axis {
    MK_UP_Y,
    MK_UP_Z,
} mk_up_axis;

typedef enum mk_match {
    MK_MATCH_AUTO, // the others, from the surest down
    MK_MATCH_INDEX,
    MK_MATCH_NAME,
    MK_MATCH_STRUCTURE,
} mk_match;

typedef enum mk_fit {
    MK_FIT_SNAP, // a garment follows the model's joint positions
    MK_FIT_KEEP, // a garment stays where it was authored
} mk_fit;

typedef enum mk_retarget {
    MK_RETARGET_AUTO,
    MK_RETARGET_NONE, // apply borrowed tracks as they are
} mk_retarget;

// The axes and origin that a prop is placed in.
typedef enum mk_grip {
    MK_GRIP_BONE, // the bone's own
    MK_GRIP_HAND, // alike on every rig: in the fist, with +Y out past the thumb and +Z towards the knuckles
} mk_grip;

typedef enum mk_origin {
    MK_ORIGIN_KEEP,
    MK_ORIGIN_CENTRE, // of the default pose's bounds
    MK_ORIGIN_BASE,   // the middle of their bottom face
    MK_ORIGIN_POINT,
} mk_origin;

typedef enum mk_addition_kind {
    MK_WEAR,       // rebind the file's meshes to the model's skeleton
    MK_ATTACH,     // hang the file on one bone as a rigid prop
    MK_CLIPS_FROM, // add the clips of the file, or of every model in the folder
} mk_addition_kind;

// Another file, put on the model's skeleton.
typedef struct mk_addition {
    size_t size;
    mk_addition_kind kind;
    const char *path;
    const char *bone_map;  // path of a JSON bone map; default: that of the load options
    const char *bone;      // for a prop
    mk_vec3 grip_offset;   // for a prop, in metres along the grip's axes
    mk_vec3 grip_degrees;  // about X, then Y, then Z
    float grip_scale;      // default 1
    const char *rest_from; // for clips; default: that of the load options
    mk_grip grip;
    const char *const *carried_by; // for a prop: globs of the names of a bake's variants; default: all
    uint32_t carried_by_count;
} mk_addition;

struct mk_pairing;

// The steps run in the order of the fields, as far as `origin_point`.
typedef struct mk_load_options {
    size_t size;

    // Files that a model refers to are read only from its own folder tree and from these.
    const char *const *asset_roots;
    uint32_t asset_root_count;

    // What OBJ, .x and cache files do not say.
    double metres_per_unit; // default 1
    mk_up_axis up;
    double ticks_per_second;   // default 4800 for .x, 30 for PC2 and OBJ sequences
    const char *text_encoding; // an iconv name; default UTF-8

    // Which mesh of a bake's manifest to play.
    const char *bake_variant;
    uint32_t bake_lod;

    bool allow_nan; // load vertices that are not numbers, so that they can be checked

    const mk_addition *additions;
    uint32_t addition_count;
    mk_match match;
    const char *bone_map;
    const char *write_bone_map; // where to save the pairing, for editing; a bake adds its variants'
    // Told how the bones of each garment or clip file were paired; see dress.h.
    void (*on_pairing)(void *user, const struct mk_pairing *pairing);
    void *user;
    mk_fit fit;
    mk_retarget retarget;

    // Globs over node names. With no `select`, every mesh that is not excluded stays.
    const char *const *select;
    uint32_t select_count;
    const char *const *exclude;
    uint32_t exclude_count;

    bool hide_covered; // remove the body's triangles under its garments
    bool keep_bones;   // do not trim a dressed model's skins to the bones that carry weight
    bool trim_bones;   // trim them also when nothing is worn
    bool combine;      // one skinned mesh, with one draw per material
    // A bake's variants will add garments, so it is no mistake if `exclude` or `hide_covered` finds nothing
    // yet.
    bool awaits_variants;

    const char *cache; // a PC2, MDD or Maya point cache for the selected mesh; it becomes a clip
    bool cache_in_world_space;

    uint32_t influences; // keep this many of each vertex's largest weights; default: all

    // Corrections of the whole result.
    float scale;            // default 1
    mk_vec3 rotate_degrees; // about X, then Y, then Z
    mk_origin origin;
    mk_vec3 origin_point; // moves to (0, 0, 0); measured after scale and rotation

    bool lock_feet; // in borrowed clips, a foot that is planted in the source does not slide
    // A file that has the skeleton of borrowed clips at rest, such as the model that they were made for.
    const char *rest_from;

    double height;   // metres: in place of `scale`, make the default pose this tall once it is turned
    bool face_front; // after `rotate_degrees`, turn a humanoid about Y by quarter turns, to face +Z
    bool name_clips; // name a model's own clip after its file, where an exporter called it "mixamo.com" or so

    // Replace the models' own clips with one of this name, in which they all play, each from its own start.
    const char *join_clips;
    bool all_keys;            // a clip that moves before its start or past its end comes to span all its keys
    mk_vec3 origin_remainder; // added to `origin_point`, for survey coordinates that a float cannot hold

    bool pieces; // last of all, turn the parts of caches that move rigidly into nodes; see pieces.h

    const char *materials_from; // a model whose materials replace those of the same names

    // The variants to take in USD files, each as "SET=VARIANT", or "/PRIM:SET=VARIANT" for one prim.
    const char *const *usd_variants;
    uint32_t usd_variant_count;
} mk_load_options;

// Several paths make one scene. A path may be a bake's manifest, or a numbered OBJ sequence such as
// "cloth_####.obj".
MK_API mk_status mk_load(const mk_context *context, const char *const *paths, uint32_t path_count,
                         const mk_load_options *options, mk_scene **scene, mk_error *error);
// `name` gives the format, and the folder of any file that the model refers to.
MK_API mk_status mk_load_memory(const mk_context *context, const char *name, mk_bytes contents,
                                const mk_load_options *options, mk_scene **scene, mk_error *error);

// The files that were read to make the scene; NULL past the last.
MK_API const char *mk_scene_source(const mk_scene *scene, uint32_t index);

typedef struct mk_save_options {
    size_t size;
    bool binary;  // .x: binary tokens, not text
    bool flatten; // .x: meshes in world space, with no more frames than skins and clips need
} mk_save_options;

// Writes the model, with any side files. All of them appear, or none.
MK_API mk_status mk_save(const mk_context *context, const mk_scene *scene, const char *path,
                         const mk_save_options *options, mk_error *error);
MK_API mk_status mk_save_memory(const mk_context *context, const mk_scene *scene, const char *name,
                                const mk_save_options *options, mk_files **files, mk_error *error);

MK_END_DECLARATIONS

#endif
