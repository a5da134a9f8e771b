// One instance's vertices in world space, exactly: vertex tracks, then morphs, then skin.
#ifndef MK_EVAL_DEFORM_H
#define MK_EVAL_DEFORM_H

#include "eval/skin_plan.h"

// An immutable plan for all of a scene's instances, which workers share.
typedef struct mk_deformer mk_deformer;
// One worker's scratch memory.
typedef struct mk_deform_space mk_deform_space;

const mk_deformer *mk_deformer_create(mk_job *job, mk_pool *pool, const mk_scene *scene);
// For many poses: it takes longer to make, and then deforms most meshes on the vector kernels.
const mk_deformer *mk_playback_deformer_create(mk_job *job, mk_pool *pool, const mk_scene *scene);
// Reading a frame that streams can fail. The error then goes to this job, which stops a parallel-for, and the
// mesh's own vertices are used. A space that outlives its job is given another before each use.
mk_deform_space *mk_deform_space_create(mk_job *job, mk_pool *pool, const mk_deformer *deformer);
void mk_deform_space_report_to(mk_deform_space *space, mk_job *job);

// `influences` limits the weights used for each vertex; 0 is all. Normals and tangents come out unit length,
// and are left alone if the mesh has none.
void mk_deform(const mk_deformer *deformer, mk_deform_space *space, const mk_pose *pose, uint32_t instance,
               uint32_t influences, mk_vertex_buffers out);

// For each vertex: the clip's colour, else the mesh's first, else white.
void mk_deform_colors(mk_deform_space *space, const mk_pose *pose, uint32_t instance, mk_vec4 *colors);

// The mesh's indices, with the triangles that the pose mirrors turned back to counter-clockwise.
void mk_deform_indices(mk_deform_space *space, const mk_pose *pose, uint32_t instance, uint32_t *indices);

// For a caller that morphs and skins by a plan: its vertices in a track's stored or streamed frames. False if
// they cannot be read.
bool mk_start_positions(mk_deform_space *space, const mk_skin_plan *plan, const mk_vertex_track *track,
                        double time, mk_planes out);

#endif
