// Garments, props and clips from one scene, put on the skeleton of another. mk_load does the same to files.
//
// Ownership: the scenes that are passed in stay as they are, and may be destroyed afterwards. The caller
// destroys the result, which shares their meshes, clips and images. A pairing lasts as long as its callback.
// Threads: any number of these calls may run at once, also on the same scenes; but one thread at a time
// uses a player.
#ifndef MESHKILN_DRESS_H
#define MESHKILN_DRESS_H

#include "io.h"
#include "player.h"

MK_BEGIN_DECLARATIONS

typedef enum mk_paired_by {
    MK_UNPAIRED,
    MK_PAIRED_BY_MAP,
    MK_PAIRED_BY_INDEX,
    MK_PAIRED_BY_NAME,
    MK_PAIRED_BY_SIMILAR_NAME, // apart from namespaces, affixes, case and width
    MK_PAIRED_BY_ROLE,         // both are the same part of a humanoid
    MK_PAIRED_BY_SHAPE,        // by their places in the tree and in space
} mk_paired_by;

typedef struct mk_bone_pair {
    const char *source;
    const char *target; // NULL if it has none
    // For a bone with no target: the body's bone that it follows, or NULL.
    const char *follows;
    mk_paired_by how;
    bool weighted;
} mk_bone_pair;

// Where the rest pose of borrowed clips came from.
typedef enum mk_rest {
    MK_REST_NONE,         // none was needed: for a garment, or with MK_RETARGET_NONE
    MK_REST_SHARED,       // the two are one skeleton, so the tracks apply
    MK_REST_FILE,         // the file or scene that the caller named
    MK_REST_STATED,       // the T pose that VRM guarantees
    MK_REST_BIND_POSE,    // of the clips' own skin
    MK_REST_MODEL,        // the model's: the skeleton has its names and axes, but other proportions
    MK_REST_T_POSE,       // a T or A pose that is in the file
    MK_REST_LIMBS,        // a T pose built from the limbs
    MK_REST_DEFAULT_POSE, // the file's
} mk_rest;

typedef struct mk_pairing {
    const char *file; // empty for a scene that was passed in
    mk_addition_kind kind;
    const mk_bone_pair *bones; // the source's, in joint order
    uint32_t bone_count;
    mk_rest rest;
    bool rest_is_guess; // there is a warning too
} mk_pairing;

typedef struct mk_dress_options {
    size_t size;
    mk_match match;
    const char *bone_map; // the text of a JSON bone map
    mk_fit fit;
    mk_retarget retarget;

    // With a `bone`, the garment is a rigid prop that hangs there.
    const char *bone;
    mk_vec3 grip_offset;  // in metres, along the grip's axes
    mk_vec3 grip_degrees; // about X, then Y, then Z
    float grip_scale;     // default 1

    void (*on_pairing)(void *user, const mk_pairing *pairing);
    void *user;

    mk_grip grip;   // for a prop
    bool lock_feet; // in borrowed clips, a foot that is planted in the source does not slide
    // For clips: a scene that has their skeleton at rest, such as the model that they were made for.
    const mk_scene *rest_from;
} mk_dress_options;

// The body's nodes, instances and clips keep their indices, and what is added comes after them.
MK_API mk_status mk_scene_wear(const mk_context *context, const mk_scene *body, const mk_scene *garment,
                               const mk_dress_options *options, mk_scene **dressed, mk_error *error);
MK_API mk_status mk_scene_borrow_clips(const mk_context *context, const mk_scene *body,
                                       const mk_scene *lender, const mk_dress_options *options,
                                       mk_scene **animated, mk_error *error);

// Puts a garment or a prop on a player, which plays on undisturbed. Its meshes are shared, not copied, and
// become instances of mk_player_scene that the one pose drives. `outfit` is a number that is never reused.
// These two calls end the life of views into mk_player_scene, and leave the player as it was if they fail.
MK_API mk_status mk_player_equip(const mk_context *context, mk_player *player, const mk_scene *garment,
                                 const mk_dress_options *options, uint32_t *outfit, mk_error *error);
// The body's nodes, instances and clips keep their indices. Anything else may move down.
MK_API mk_status mk_player_unequip(const mk_context *context, mk_player *player, uint32_t outfit,
                                   mk_error *error);
// The first of an outfit's instances, which are in the garment's order; MK_NONE if it is not being worn.
MK_API uint32_t mk_player_outfit_instances(const mk_player *player, uint32_t outfit, uint32_t *count);

MK_END_DECLARATIONS

#endif
