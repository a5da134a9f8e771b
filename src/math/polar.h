// The rotation in a matrix. Only the linear parts of the matrices count here.
#ifndef MK_MATH_POLAR_H
#define MK_MATH_POLAR_H

#include "math/affine.h"

// m = rotation * stretch, with a symmetric stretch.
typedef struct mk_polar {
    mk_quat rotation;
    mk_vec3 diagonal; // xx, yy, zz
    mk_vec3 shear;    // xy, xz, yz
} mk_polar;

// A mirror or a flattening splits in more than one way. The way that turns least from `previous` is taken, so
// that a scale may pass through zero without a spin.
mk_polar mk_polar_split(const mk_affine *m, mk_quat previous);
mk_affine mk_polar_join(const mk_polar *polar);

#endif
