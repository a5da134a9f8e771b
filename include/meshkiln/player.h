// A small animation runtime: one character's or prop's playback, and the pose that it gives.
// All of a scene's meshes share the one pose, which is worked out once after each change, when it is first
// read.
//
// Ownership: a player keeps its own cheap copy of the scene, which shares the meshes and clips; the original
// may be edited or destroyed. Results go to the caller's buffers. Only the calls that take a context
// allocate, and those that read vertices from a file that streams, such as Alembic.
// Threads: one thread at a time uses a player, even to read it. Separate players may run at once.
#ifndef MESHKILN_PLAYER_H
#define MESHKILN_PLAYER_H

#include "clip.h"

MK_BEGIN_DECLARATIONS

typedef struct mk_player mk_player;

typedef enum mk_play_mode {
    MK_PLAY_LOOP,
    MK_PLAY_ONCE, // then the default pose returns
    MK_PLAY_PING_PONG,
    MK_PLAY_CLAMP, // then the last pose holds
} mk_play_mode;

typedef struct mk_play_options {
    size_t size;
    mk_play_mode mode;
    double speed;        // default 1; negative plays backwards
    double start;        // seconds into the clip; default: its start, or its end when it plays backwards
    double fade_seconds; // cross-fade from what was playing; default: cut
} mk_play_options;

// It starts in the default pose.
MK_API mk_status mk_player_create(const mk_context *context, const mk_scene *scene, mk_player **player,
                                  mk_error *error);
MK_API void mk_player_destroy(mk_player *player);
// The scene that the player's indices refer to.
MK_API const mk_scene *mk_player_scene(const mk_player *player);

// MK_NONE plays the default pose.
MK_API mk_status mk_player_play(mk_player *player, uint32_t clip, const mk_play_options *options,
                                mk_error *error);
// These three ignore a number that is not finite. A speed of 0 pauses the clip, but not a fade.
MK_API void mk_player_advance(mk_player *player, double seconds);
MK_API void mk_player_seek(mk_player *player, double time);
MK_API void mk_player_set_speed(mk_player *player, double speed);
// Where the clip is, from 0 to its duration.
MK_API double mk_player_time(const mk_player *player);
// Whether a clip that plays once or clamps has reached its end.
MK_API bool mk_player_finished(const mk_player *player);

// These overrule the clips, until they are called again with NULL.
MK_API mk_status mk_player_set_transform(mk_player *player, uint32_t node, const mk_transform *local,
                                         mk_error *error);
MK_API mk_status mk_player_set_morph_weight(mk_player *player, uint32_t instance, uint32_t morph,
                                            const float *weight, mk_error *error);

// An index out of range gives the identity or 0.
MK_API mk_transform mk_player_local_transform(mk_player *player, uint32_t node);
MK_API mk_mat4 mk_player_world_matrix(mk_player *player, uint32_t node);
MK_API float mk_player_morph_weight(mk_player *player, uint32_t instance, uint32_t morph);

// Matrices from mesh space to world space, for a GPU: one for each joint of the instance's skin, and last one
// for vertices with no weights, which is all that an unskinned instance has. Writes up to `capacity`, and
// returns how many there are.
MK_API uint32_t mk_player_palette(mk_player *player, uint32_t instance, mk_mat4 *matrices, uint32_t capacity);

// The instance's vertices in world space. `influences` limits the weights used for each (1, 2, 4...); 0 is
// all. A buffer for normals or tangents is left alone if the mesh has none. This fails while the clip
// gives the instance a new mesh each frame: use mk_player_mesh then.
MK_API mk_status mk_player_vertices(mk_player *player, uint32_t instance, uint32_t influences,
                                    mk_vertex_buffers out, mk_error *error);
// The mesh's indices, with any triangle that the pose mirrors turned back to counter-clockwise.
MK_API mk_status mk_player_indices(mk_player *player, uint32_t instance, uint32_t *indices, mk_error *error);
// A colour for each vertex: the clip's, else the mesh's first set, else white.
MK_API mk_status mk_player_colors(mk_player *player, uint32_t instance, mk_vec4 *colors, mk_error *error);

// Colours, visibility and changing meshes do not cross-fade: they change over halfway.

// Whether the instance is to be drawn.
MK_API bool mk_player_shows(mk_player *player, uint32_t instance);
// While the clip gives the instance a new mesh each frame: that mesh, in world space and perhaps empty, for
// the caller to release. Otherwise NULL.
MK_API mk_status mk_player_mesh(const mk_context *context, mk_player *player, uint32_t instance,
                                mk_mesh **mesh, mk_error *error);

MK_END_DECLARATIONS

#endif
