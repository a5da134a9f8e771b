// Playing a written bake on the CPU, as its shaders do, and checking one against its sources. Whatever the
// bake's target, everything here is in glTF's space. mk_load also reads a manifest, as a model.
//
// Ownership: the caller destroys each decoder and each verdict that it is given. Views live as long as
// what they came from.
// Threads: a decoder never changes, and any number of threads may use it at once.
#ifndef MESHKILN_DECODE_H
#define MESHKILN_DECODE_H

#include "bake.h"

MK_BEGIN_DECLARATIONS

typedef struct mk_decoder mk_decoder;

// Which of the bake's meshes to play.
typedef struct mk_decoder_options {
    size_t size;
    const char *variant; // default: the first
    uint32_t lod;        // 0 is the full mesh
} mk_decoder_options;

// Reads the manifest, the mesh and all the textures.
MK_API mk_status mk_decoder_open(const mk_context *context, const char *manifest_path,
                                 const mk_decoder_options *options, mk_decoder **decoder, mk_error *error);
MK_API void mk_decoder_destroy(mk_decoder *decoder);

// Views. Each list gives NULL past its last.

// The mesh as it was written: still, in world space, and with no clips.
MK_API const mk_scene *mk_decoder_scene(const mk_decoder *decoder);
MK_API const mk_baked_clip *mk_decoder_clip(const mk_decoder *decoder, uint32_t index);
MK_API const char *mk_decoder_socket_name(const mk_decoder *decoder, uint32_t index);
MK_API const char *mk_decoder_variant_name(const mk_decoder *decoder, uint32_t index);

// Time is in seconds, and holds at either end of the clip. None of these allocates.

// The vertices of one of that scene's instances, without root motion. False if an index is out of range.
// Those that do not show are at the origin, and particles' cards face +Z.
MK_API bool mk_decoder_sample(const mk_decoder *decoder, uint32_t instance, uint32_t clip, double time,
                              mk_vertex_buffers out);
// Their first colours and first UVs, which effects may animate. Either may be NULL.
MK_API bool mk_decoder_shade(const mk_decoder *decoder, uint32_t instance, uint32_t clip, double time,
                             mk_vec4 *colors, mk_vec2 *uvs);
// What takes those vertices, and the sockets, to where the source had them. An index out of range, or a bake
// with no such track, gives the identity.
MK_API mk_mat4 mk_decoder_root_motion(const mk_decoder *decoder, uint32_t clip, double time);
MK_API mk_mat4 mk_decoder_socket(const mk_decoder *decoder, uint32_t socket, uint32_t clip, double time);

// What a check found. The library makes these structs, and later releases may add fields at their ends.
typedef struct mk_verdict {
    bool passed;
    uint32_t meshes;  // that were decoded: the variants and their levels of detail
    double max_error; // metres, over all clips
    // An earlier release retargeted the clips, so no error could be measured, and each is given as 0.
    bool poses_unchecked;
} mk_verdict;

typedef struct mk_clip_verdict {
    const char *name;
    uint32_t frame_count;
    double max_error;    // metres, on and between frames
    double stated_error; // the manifest's; negative if it has none
    double normal_error; // degrees, on frames; negative if normals are not baked
    const char *fault;   // what is wrong, or NULL
} mk_clip_verdict;

// Loads the bake's sources again and compares every mesh and track with them. MK_OK means that the check
// ran: see `passed`. A source that is absent or has changed is an error.
MK_API mk_status mk_verify(const mk_context *context, const char *manifest_path, mk_verdict **verdict,
                           mk_error *error);
// NULL past the last.
MK_API const mk_clip_verdict *mk_verdict_clip(const mk_verdict *verdict, uint32_t index);
MK_API void mk_verdict_destroy(mk_verdict *verdict);

MK_END_DECLARATIONS

#endif
