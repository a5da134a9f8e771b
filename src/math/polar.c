// After Horn (1987): the trace of transpose(R) * m is a quadratic form in R's quaternion. The form's four
// eigenvectors are the rotations that leave a symmetric matrix, and the largest is the nearest rotation.
#include "math/polar.h"

typedef struct eigensystem {
    double form[4][4];    // ends up diagonal: the eigenvalues
    double vectors[4][4]; // one a row
} eigensystem;

static void turn(double *a, double *b, double cosine, double sine)
{
    double first = cosine * *a - sine * *b;
    *b = sine * *a + cosine * *b;
    *a = first;
}

// One Jacobi rotation. False if the element was small enough already.
static bool clear_element(eigensystem *system, int p, int q)
{
    double(*form)[4] = system->form;
    double element = form[p][q];
    if (!(fabs(element) > 1e-11))
        return false;
    double half_gap = (form[q][q] - form[p][p]) / 2;
    double tangent = element / (half_gap + copysign(sqrt(half_gap * half_gap + element * element), half_gap));
    double cosine = 1 / sqrt(1 + tangent * tangent), sine = tangent * cosine;
    form[p][p] -= tangent * element;
    form[q][q] += tangent * element;
    form[p][q] = form[q][p] = 0;
    for (int i = 0; i < 4; i++) {
        turn(&system->vectors[p][i], &system->vectors[q][i], cosine, sine);
        if (i == p || i == q)
            continue;
        turn(&form[p][i], &form[q][i], cosine, sine);
        form[i][p] = form[p][i];
        form[i][q] = form[q][i];
    }
    return true;
}

static float largest_column(const mk_affine *m)
{
    return fmaxf(mk_length(m->x), fmaxf(mk_length(m->y), mk_length(m->z)));
}

// `pull` towards `previous` settles ties.
static eigensystem solve(const mk_affine *m, mk_quat previous, double pull)
{
    const double xx = m->x.x, xy = m->y.x, xz = m->z.x, yx = m->x.y, yy = m->y.y, yz = m->z.y;
    const double zx = m->x.z, zy = m->y.z, zz = m->z.z;
    eigensystem system = {{{xx - yy - zz, xy + yx, xz + zx, zy - yz},
                           {xy + yx, yy - xx - zz, yz + zy, xz - zx},
                           {xz + zx, yz + zy, zz - xx - yy, yx - xy},
                           {zy - yz, xz - zx, yx - xy, xx + yy + zz}},
                          {{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}, {0, 0, 0, 1}}};
    const double near[4] = {previous.x, previous.y, previous.z, previous.w};
    double size = largest_column(m), unit = size > 0 ? 1 / size : 0;
    for (int i = 0; i < 4; i++)
        for (int j = 0; j < 4; j++)
            system.form[i][j] = system.form[i][j] * unit + pull * near[i] * near[j];
    for (int sweep = 0, changed = 1; changed && sweep < 16; sweep++) {
        changed = 0;
        for (int p = 0; p < 3; p++)
            for (int q = p + 1; q < 4; q++)
                changed |= clear_element(&system, p, q);
    }
    return system;
}

static mk_quat eigenvector(const eigensystem *system, int index)
{
    const double *v = system->vectors[index];
    return (mk_quat){(float)v[0], (float)v[1], (float)v[2], (float)v[3]};
}

static mk_quat largest_eigenvector(const eigensystem *system)
{
    int best = 0;
    for (int i = 1; i < 4; i++)
        if (system->form[i][i] > system->form[best][best])
            best = i;
    return eigenvector(system, best);
}

// As nearly every bone is.
static bool is_rotation(const mk_affine *m)
{
    const float tolerance = 1e-5f;
    return fabsf(mk_dot(m->x, m->x) - 1) < tolerance && fabsf(mk_dot(m->y, m->y) - 1) < tolerance &&
           fabsf(mk_dot(m->x, m->y)) < tolerance && mk_distance(mk_cross(m->x, m->y), m->z) < tolerance;
}

static mk_quat rotation_in(const mk_affine *m, mk_quat previous)
{
    if (is_rotation(m))
        return mk_quat_from_axes(m->x, m->y, m->z);
    double size = largest_column(m);
    bool plain = mk_affine_determinant(m) > 1e-9 * size * size * size;
    eigensystem system = solve(m, previous, plain ? 0 : 1e-5);
    mk_quat best = largest_eigenvector(&system);
    for (int i = 0; !plain && i < 4; i++) {
        mk_quat other = eigenvector(&system, i);
        if (fabsf(mk_quat_dot(other, previous)) > fabsf(mk_quat_dot(best, previous)))
            best = other;
    }
    return best;
}

mk_polar mk_polar_split(const mk_affine *m, mk_quat previous)
{
    mk_quat rotation = rotation_in(m, previous), back = mk_quat_conjugate(rotation);
    mk_vec3 x = mk_rotate(back, m->x), y = mk_rotate(back, m->y), z = mk_rotate(back, m->z);
    return (mk_polar){rotation, {x.x, y.y, z.z}, {(x.y + y.x) / 2, (x.z + z.x) / 2, (y.z + z.y) / 2}};
}

mk_affine mk_polar_join(const mk_polar *polar)
{
    mk_vec3 d = polar->diagonal, s = polar->shear;
    return (mk_affine){mk_rotate(polar->rotation, mk_v3(d.x, s.x, s.y)),
                       mk_rotate(polar->rotation, mk_v3(s.x, d.y, s.z)),
                       mk_rotate(polar->rotation, mk_v3(s.y, s.z, d.z)),
                       {0, 0, 0}};
}
