// Instances whose whole mesh changes from frame to frame: fluids and particles.
#ifndef MK_EVAL_CHANGING_H
#define MK_EVAL_CHANGING_H

#include "eval/pose.h"

// NULL unless the clip gives the instance a new mesh each frame.
const mk_vertex_track *mk_find_changing_track(const mk_clip *clip, uint32_t instance);

// The track's mesh at that time of its clip, in the track's own space. The caller releases it.
mk_mesh *mk_changing_mesh(mk_job *job, const mk_vertex_track *track, double time);
// From that space to the world.
mk_affine mk_changing_matrix(const mk_pose *pose, const mk_vertex_track *track);

// A mesh with no weights or morphs, moved by a matrix: its normals, velocities, widths and winding too.
// The velocities are only turned and scaled, so they leave out any motion of the matrix itself.
mk_mesh *mk_mesh_moved(mk_job *job, const mk_mesh *mesh, const mk_affine *matrix);

// Those three together. Whether the instance shows is another matter. In a cross-fade, the stronger clip
// wins.
mk_mesh *mk_posed_changing_mesh(mk_job *job, const mk_pose *pose, uint32_t instance);

#endif
