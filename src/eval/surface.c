#include "eval/surface.h"

#include "base/hash.h"
#include "math/quat.h"

const uint32_t *mk_smooth_groups(mk_job *job, mk_pool *pool, const mk_mesh *mesh)
{
    // Where the points were split at seams, only position can tell which were one.
    const uint32_t *points = mesh->points_are_split ? NULL : mesh->vertex_points;
    struct key {
        uint32_t point;
        mk_vec3 position, normal;
    } *keys = MK_NEW(job, pool, struct key, mesh->vertex_count);
    if (!keys)
        return NULL;
    const mk_vec3 zero = {0, 0, 0}; // adding it turns -0 into 0
    for (uint32_t v = 0; v < mesh->vertex_count; v++) {
        keys[v].point = mesh->faceted ? v : points ? points[v] : 0;
        keys[v].position = mk_add(mesh->positions[v], zero);
        keys[v].normal = mesh->normals ? mk_add(mesh->normals[v], zero) : zero;
    }
    const uint32_t *groups = mk_first_equal(job, pool, keys, mesh->vertex_count, sizeof *keys);
    mk_free(pool, keys);
    return groups;
}

// Within 0.0001 radians (Abramowitz and Stegun, 4.4.45), which is plenty for a weight.
static inline float quick_arc_cosine(float cosine)
{
    float x = MK_MIN(fabsf(cosine), 1);
    float angle = sqrtf(1 - x) * (1.5707288f + x * (-0.2121144f + x * (0.0742610f - x * 0.0187293f)));
    return cosine < 0 ? (float)MK_PI - angle : angle;
}

// Zero if it has none. Floats do for all but the tiniest and hugest vectors.
static inline mk_vec3 direction_of(mk_vec3 vector)
{
    float squared = mk_dot(vector, vector);
    return squared > 1e-30f && squared < 1e30f ? mk_scale(vector, 1 / sqrtf(squared))
                                               : mk_normalise_or(vector, mk_v3(0, 0, 0));
}

mk_vec3 mk_triangle_normal(const mk_vec3 *positions, const uint32_t *triangle, float angles[3])
{
    mk_vec3 ab = direction_of(mk_sub(positions[triangle[1]], positions[triangle[0]]));
    mk_vec3 bc = direction_of(mk_sub(positions[triangle[2]], positions[triangle[1]]));
    mk_vec3 ca = direction_of(mk_sub(positions[triangle[0]], positions[triangle[2]]));
    mk_vec3 normal = direction_of(mk_cross(ab, bc));
    bool degenerate = mk_equal(normal, mk_v3(0, 0, 0));
    angles[0] = degenerate ? 0 : quick_arc_cosine(-mk_dot(ab, ca));
    angles[1] = degenerate ? 0 : quick_arc_cosine(-mk_dot(bc, ab));
    angles[2] = degenerate ? 0 : quick_arc_cosine(-mk_dot(ca, bc));
    return normal;
}

// The direction in which U grows across a triangle.
static mk_vec3 triangle_tangent(const mk_vec3 *positions, const float *uvs, const uint32_t *triangle)
{
    const float *a = uvs + 2 * (size_t)triangle[0];
    const float *b = uvs + 2 * (size_t)triangle[1];
    const float *c = uvs + 2 * (size_t)triangle[2];
    float area = (b[0] - a[0]) * (c[1] - a[1]) - (c[0] - a[0]) * (b[1] - a[1]);
    mk_vec3 along = mk_sub(mk_scale(mk_sub(positions[triangle[1]], positions[triangle[0]]), c[1] - a[1]),
                           mk_scale(mk_sub(positions[triangle[2]], positions[triangle[0]]), b[1] - a[1]));
    return mk_normalise_or(mk_scale(along, (float)((area > 0) - (area < 0))), mk_v3(0, 0, 0));
}

static void add_triangle(const uint32_t *triangle, const uint32_t *groups, const float *uvs,
                         mk_vertex_buffers vertices)
{
    float angles[3];
    mk_vec3 normal = mk_triangle_normal(vertices.positions, triangle, angles);
    mk_vec3 tangent = uvs ? triangle_tangent(vertices.positions, uvs, triangle) : mk_v3(0, 0, 0);
    for (int i = 0; i < 3; i++) {
        if (groups) {
            mk_vec3 *sum = &vertices.normals[groups[triangle[i]]];
            *sum = mk_add_scaled(*sum, normal, angles[i]);
        }
        if (uvs && vertices.tangents) {
            mk_vec4 *own = &vertices.tangents[triangle[i]];
            *own = mk_v4(mk_add_scaled(mk_xyz(*own), tangent, angles[i]), 0);
        }
    }
}

// With no `groups`, the normals are left alone.
static void add_triangles(const mk_mesh *mesh, const uint32_t *groups, const mk_attribute *uvs,
                          mk_vertex_buffers vertices)
{
    for (uint32_t s = 0; s < mesh->submesh_count; s++) {
        const mk_submesh *submesh = &mesh->submeshes[s];
        for (uint32_t i = 0; submesh->topology == MK_TRIANGLES && i < submesh->count; i += 3)
            add_triangle(mesh->indices + submesh->first + i, groups, uvs ? uvs->values : NULL, vertices);
    }
}

// Where the UVs give no direction, the mesh's tangent turns as its normal has.
static void settle_tangents(const mk_mesh *mesh, float sign, mk_vertex_buffers vertices)
{
    for (uint32_t v = 0; v < mesh->vertex_count; v++) {
        mk_vec3 normal = vertices.normals[v];
        mk_vec3 tangent = mk_xyz(vertices.tangents[v]);
        tangent = mk_add_scaled(tangent, normal, -mk_dot(tangent, normal));
        if (mk_length(tangent) < 1e-6f)
            tangent = mk_rotate(mk_quat_between(mesh->normals[v], normal), mk_xyz(mesh->tangents[v]));
        vertices.tangents[v] = mk_v4(mk_normalise(tangent), sign * mesh->tangents[v].w);
    }
}

void mk_follow_surface(const mk_mesh *mesh, const uint32_t *groups, bool mirrored, mk_vertex_buffers vertices)
{
    const mk_attribute *uvs = vertices.tangents ? mk_mesh_attribute(mesh, MK_ATTRIBUTE_UV, 0) : NULL;
    memset(vertices.normals, 0, mesh->vertex_count * sizeof(mk_vec3));
    if (vertices.tangents)
        memset(vertices.tangents, 0, mesh->vertex_count * sizeof(mk_vec4));
    add_triangles(mesh, groups, uvs, vertices);
    float sign = mirrored ? -1.0f : 1.0f;
    for (uint32_t v = 0; v < mesh->vertex_count; v++) {
        mk_vec3 sum = vertices.normals[groups[v]];
        vertices.normals[v] = groups[v] < v ? sum : mk_normalise_or(mk_scale(sum, sign), mesh->normals[v]);
    }
    if (vertices.tangents)
        settle_tangents(mesh, sign, vertices);
}

void mk_follow_normals(const mk_mesh *mesh, mk_vertex_buffers vertices)
{
    const mk_attribute *uvs = mk_mesh_attribute(mesh, MK_ATTRIBUTE_UV, 0);
    memset(vertices.tangents, 0, mesh->vertex_count * sizeof(mk_vec4));
    add_triangles(mesh, NULL, uvs, vertices);
    settle_tangents(mesh, 1, vertices);
}
