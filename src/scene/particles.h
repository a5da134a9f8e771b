// Particles are a mesh of points that has `particle_ids`. Its attributes give their widths and colours.
#ifndef MK_SCENE_PARTICLES_H
#define MK_SCENE_PARTICLES_H

#include "math/affine.h"
#include "scene/mesh.h"

// The custom attribute of diameters, in the mesh's own units.
#define MK_WIDTH_ATTRIBUTE "_WIDTH"

// Arrays with an entry for each particle. All but the positions may be NULL.
typedef struct mk_particle_arrays {
    const char *name;
    uint32_t count;
    const mk_vec3 *positions;
    const uint64_t *ids; // default: 0, 1, 2...
    const float *widths;
    const mk_vec4 *colors;
    const mk_vec3 *velocities;
} mk_particle_arrays;

// Finished, with copies of the arrays, and one submesh.
mk_mesh *mk_mesh_from_particles(mk_job *job, const mk_particle_arrays *particles);

// NULL if it has none.
const float *mk_mesh_widths(const mk_mesh *mesh);
// What a matrix does to a diameter: the scale that would change volumes as it does.
float mk_width_scale(const mk_affine *matrix);
// For an unfinished mesh, which need not have any.
bool mk_scale_widths(mk_job *job, mk_mesh *mesh, float scale);

#endif
