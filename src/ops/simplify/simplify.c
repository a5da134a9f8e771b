// The whole scene is simplified as one mesh, by meshoptimizer, which collapses the cheapest edges first. So
// the triangles go where they matter least: a small prop keeps its shape while the body has detail to spare,
// and meshes that touch keep their common border. joined.h has the steps that prepare that mesh.
#include "ops/simplify/simplify.h"

#include "ops/simplify/joined.h"

#include <meshoptimizer.h>

struct mk_simplifier {
    mk_joined joined;
};

const mk_simplifier *mk_simplifier_create(mk_job *job, mk_pool *pool, const mk_scene *scene)
{
    mk_simplifier *made = MK_NEW(job, pool, mk_simplifier, 1);
    bool ok = made && mk_join_corners(job, pool, scene, &made->joined) &&
              mk_pose_joined(job, pool, &made->joined) && mk_pin_pieces(job, pool, &made->joined);
    return ok ? made : NULL;
}

// Triangles, as three points each, in their old order.
typedef struct kept {
    uint32_t *points;
    size_t count; // of corners
    double error;
} kept;

static bool collapse(mk_job *job, mk_pool *pool, const mk_joined *from, double share, kept *out)
{
    *out = (kept){.points = MK_NEW(job, pool, uint32_t, from->corner_count)};
    if (!out->points || from->corner_count == 0)
        return out->points != NULL;
    const float *positions = &from->positions.items->x;
    size_t wanted = 3 * (size_t)(fmin(share, 1) * from->corner_count / 3);
    float relative = 0;
    out->count = meshopt_simplify(out->points, from->points, from->corner_count, positions,
                                  from->positions.count, sizeof(mk_vec3), wanted, 1, 0, &relative);
    out->error = relative * meshopt_simplifyScale(positions, from->positions.count, sizeof(mk_vec3));
    return mk_progress(job, "simplifying", 1);
}

bool mk_least_share(mk_job *job, const mk_simplifier *simplifier, double *share)
{
    mk_pool pool = mk_pool_make(job);
    kept least;
    bool ok = collapse(job, &pool, &simplifier->joined, 0, &least);
    *share = (double)least.count / MK_MAX(simplifier->joined.corner_count, 1);
    mk_pool_free(&pool);
    return ok;
}

// Of the vertices at a point, the one that faces most as the triangle does.
static uint32_t vertex_for(const mk_mesh *mesh, const mk_joined *from, const uint32_t triangle[3],
                           uint32_t point)
{
    const mk_joined_point *about = from->about.items;
    mk_vec3 corners[3];
    for (size_t i = 0; i < 3; i++)
        corners[i] = mesh->positions[from->vertices[about[triangle[i]].first_corner]];
    mk_vec3 facing = mk_cross(mk_sub(corners[1], corners[0]), mk_sub(corners[2], corners[0]));
    uint32_t best = from->vertices[about[point].first_corner];
    for (uint32_t corner = about[point].first_corner; mesh->normals && corner != MK_NONE;
         corner = from->next_corner[corner])
        if (mk_dot(mesh->normals[from->vertices[corner]], facing) >= mk_dot(mesh->normals[best], facing))
            best = from->vertices[corner];
    return best;
}

// Takes the instance's triangles off the front of `left`. A point collapses only into another of its own
// submesh, so each triangle stays in one.
static mk_mesh *take_mesh(mk_job *job, const mk_joined *from, const mk_mesh *mesh, uint32_t instance,
                          kept *left)
{
    size_t count = 0;
    while (count < left->count && from->about.items[left->points[count]].instance == instance)
        count += 3;
    mk_mesh *result = mk_mesh_derive(job, mesh);
    if (!result)
        return NULL;
    result->indices = MK_NEW(job, &result->shared.pool, uint32_t, count);
    result->submeshes = MK_COPY(job, &result->shared.pool, mk_submesh, mesh->submeshes, mesh->submesh_count);
    result->index_count = 0;
    for (uint32_t s = 0, i = 0; result->indices && result->submeshes && s < mesh->submesh_count; s++) {
        result->submeshes[s].first = i;
        for (; i < count && from->about.items[left->points[i - i % 3]].submesh == s; i++)
            result->indices[result->index_count++] =
                vertex_for(mesh, from, left->points + i - i % 3, left->points[i]);
        result->submeshes[s].count = i - result->submeshes[s].first;
    }
    left->points += count;
    left->count -= count;
    return mk_mesh_finished(job, result);
}

bool mk_simplify(mk_job *job, const mk_simplifier *simplifier, double share, mk_scene *scene, double *error)
{
    mk_pool pool = mk_pool_make(job);
    kept left;
    bool ok = collapse(job, &pool, &simplifier->joined, share, &left);
    *error = left.error;
    // Instances of one mesh may now differ.
    for (uint32_t i = 0; ok && i < scene->instances.count; i++) {
        const mk_mesh *mesh = mk_instance_mesh(scene, i);
        if (mk_mesh_triangle_count(mesh) == 0)
            continue;
        uint32_t index = mk_scene_push_mesh(job, scene, take_mesh(job, &simplifier->joined, mesh, i, &left));
        ok = index != MK_NONE;
        scene->instances.items[i].mesh = ok ? index : scene->instances.items[i].mesh;
    }
    mk_pool_free(&pool);
    return ok;
}
