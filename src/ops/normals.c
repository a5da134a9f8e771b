#include "ops/normals.h"

#include "base/hash.h"
#include "eval/surface.h"

// Past this many faces at one point, comparing each pair would be too slow, and a sample stands for them.
enum {
    MOST_NEIGHBOURS = 1024
};

// A corner is a position in the mesh's indices.
typedef struct corner {
    uint32_t vertex;
    uint32_t face; // tells apart corners that must not be joined; else 0
    mk_vec3 normal;
} corner;

// Gives each corner its own face's normal. Corners of lines and points get no angle.
static void measure_faces(const mk_mesh *mesh, corner *corners, float *angles)
{
    for (uint32_t i = 0; i < mesh->index_count; i++)
        corners[i].vertex = mesh->indices[i];
    for (uint32_t s = 0; s < mesh->submesh_count; s++) {
        const mk_submesh *submesh = &mesh->submeshes[s];
        for (uint32_t i = submesh->first;
             submesh->topology == MK_TRIANGLES && i < submesh->first + submesh->count; i += 3) {
            mk_vec3 normal = mk_triangle_normal(mesh->positions, mesh->indices + i, angles + i);
            // Exactly, so that faces in one axis plane get the same bits and share their vertices.
            normal = mk_normalise_or(normal, normal);
            for (uint32_t k = 0; k < 3; k++)
                corners[i + k] = (corner){mesh->indices[i + k], i, normal};
        }
    }
}

// The corners at each distinct position: those of vertex v are members[starts[place[v]]] and on.
typedef struct fans {
    const uint32_t *place;
    uint32_t *starts;
    uint32_t *members;
} fans;

static bool find_fans(mk_job *job, mk_pool *pool, const mk_mesh *mesh, fans *found)
{
    mk_vec3 *positions = MK_NEW_RAW(job, pool, mk_vec3, mesh->vertex_count);
    if (!positions)
        return false;
    for (uint32_t v = 0; v < mesh->vertex_count; v++)
        positions[v] = mk_add(mesh->positions[v], mk_v3(0, 0, 0)); // -0 becomes 0
    found->place = mk_first_equal(job, pool, positions, mesh->vertex_count, sizeof *positions);
    found->starts = MK_NEW(job, pool, uint32_t, mesh->vertex_count + (size_t)2);
    found->members = MK_NEW_RAW(job, pool, uint32_t, mesh->index_count);
    if (!found->place || !found->starts || !found->members)
        return false;
    for (uint32_t i = 0; i < mesh->index_count; i++)
        found->starts[found->place[mesh->indices[i]] + 2]++;
    for (uint32_t v = 0; v < mesh->vertex_count; v++)
        found->starts[v + 2] += found->starts[v + 1];
    for (uint32_t i = 0; i < mesh->index_count; i++)
        found->members[found->starts[found->place[mesh->indices[i]] + 1]++] = i;
    return true;
}

static bool smooth_corners(mk_job *job, mk_pool *pool, const mk_mesh *mesh, float crease_degrees,
                           corner *corners, const float *angles)
{
    fans around;
    const corner *faces = MK_COPY(job, pool, corner, corners, mesh->index_count);
    if (!faces || !find_fans(job, pool, mesh, &around))
        return false;
    float least_cosine = (float)mk_cos(crease_degrees * MK_RADIANS_PER_DEGREE) - 1e-6f;
    for (uint32_t i = 0; i < mesh->index_count; i++) {
        const uint32_t *start = &around.starts[around.place[faces[i].vertex]];
        uint32_t stride = (start[1] - start[0]) / MOST_NEIGHBOURS + 1;
        mk_vec3 sum = {0, 0, 0};
        for (uint64_t m = start[0]; m < start[1]; m += stride) {
            uint32_t other = around.members[m];
            if (angles[i] == 0 || mk_dot(faces[i].normal, faces[other].normal) >= least_cosine)
                sum = mk_add_scaled(sum, faces[other].normal, angles[other]);
        }
        corners[i].normal = mk_normalise_or(sum, faces[i].normal);
    }
    return true;
}

// The old normals' morph offsets and tangents do not fit the new normals.
static void drop_stale_directions(mk_mesh *mesh)
{
    mesh->tangents = NULL;
    for (uint32_t m = 0; m < mesh->morph_count; m++) {
        mk_shape *shapes = (mk_shape *)mesh->morphs[m].shapes;
        for (uint32_t s = 0; s < mesh->morphs[m].shape_count; s++)
            shapes[s].normals = shapes[s].tangents = NULL;
    }
}

// Each distinct corner becomes a vertex. A vertex's first keeps its index, so a smooth mesh keeps its order.
static mk_mesh *split_vertices(mk_job *job, mk_pool *pool, const mk_mesh *mesh, const corner *corners)
{
    const uint32_t *first = mk_first_equal(job, pool, corners, mesh->index_count, sizeof *corners);
    uint32_t *indices = MK_NEW_RAW(job, pool, uint32_t, mesh->index_count);
    bool *claimed = MK_NEW(job, pool, bool, mesh->vertex_count);
    MK_ARRAY(uint32_t) sources = {0};
    if (!first || !indices || !claimed ||
        !MK_RESERVE(job, pool, &sources, (size_t)mesh->vertex_count + mesh->index_count))
        return NULL;
    for (; sources.count < mesh->vertex_count; sources.count++)
        sources.items[sources.count] = sources.count;
    for (uint32_t i = 0; i < mesh->index_count; i++) {
        uint32_t vertex = corners[i].vertex;
        indices[i] = first[i] < i ? indices[first[i]] : claimed[vertex] ? sources.count : vertex;
        if (first[i] == i && claimed[vertex])
            sources.items[sources.count++] = vertex;
        claimed[vertex] = true;
    }
    mk_mesh *out = mk_mesh_gather(job, mesh, sources.items, sources.count);
    if (!out)
        return NULL;
    out->indices = MK_COPY(job, &out->shared.pool, uint32_t, indices, mesh->index_count);
    out->index_count = mesh->index_count;
    out->normals = MK_NEW(job, &out->shared.pool, mk_vec3, out->vertex_count);
    for (uint32_t i = 0; out->normals && i < mesh->index_count; i++)
        out->normals[indices[i]] = corners[i].normal;
    return out;
}

mk_mesh *mk_with_normals(mk_job *job, const mk_mesh *mesh, float crease_degrees)
{
    mk_pool pool = mk_pool_make(job);
    corner *corners = MK_NEW(job, &pool, corner, mesh->index_count);
    float *angles = MK_NEW(job, &pool, float, mesh->index_count);
    mk_mesh *out = NULL;
    if (corners && angles) {
        measure_faces(mesh, corners, angles);
        // Faces that are level now may not be once a morph has moved them.
        bool faceted = crease_degrees <= 0 && mesh->morph_count > 0;
        bool ready = crease_degrees <= 0 || smooth_corners(job, &pool, mesh, crease_degrees, corners, angles);
        for (uint32_t i = 0; i < mesh->index_count; i++)
            corners[i] = (corner){corners[i].vertex, faceted ? corners[i].face : 0,
                                  mk_add(corners[i].normal, mk_v3(0, 0, 0))};
        out = ready ? split_vertices(job, &pool, mesh, corners) : NULL;
        if (out) {
            drop_stale_directions(out);
            out->normals_follow_surface = true;
            out->faceted = faceted || (crease_degrees <= 0 && out->points_are_split);
        }
    }
    mk_pool_free(&pool);
    return mk_mesh_finished(job, out);
}

bool mk_add_missing_normals(mk_job *job, mk_scene *scene)
{
    for (uint32_t i = 0; i < scene->meshes.count; i++) {
        const mk_mesh *mesh = scene->meshes.items[i];
        if (!mesh->normals && mk_mesh_triangle_count(mesh) > 0 &&
            !mk_scene_replace_mesh(scene, i, mk_with_normals(job, mesh, 0)))
            return false;
    }
    return true;
}
