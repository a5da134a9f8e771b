// The method is Mikkelsen's. Vertices that are equal in position, normal and UV count as one. Around each,
// the triangles that are joined by edges and mirrored alike form a fan. A fan's tangent is the mean of its
// triangles' tangents, each laid in the normal's plane and weighted by the triangle's angle there.
#include "ops/tangents.h"

#include "base/hash.h"

#include <stdlib.h>

typedef struct triangle {
    mk_vec3 tangent;
    float sign;     // 0 until a triangle whose UVs have no area joins a fan
    bool mapped;    // its UVs have an area, so it has a tangent
    bool collapsed; // two of its corners coincide
} triangle;

// The edge of a corner runs to the next corner.
typedef struct corner {
    uint32_t index;  // into the mesh's indices
    uint32_t vertex; // the first of the equal ones
    uint32_t across; // the corner whose edge is this one's reversed, or MK_NONE
    uint32_t fan;    // or MK_NONE
} corner;

typedef struct surface {
    mk_job *job;
    mk_pool *pool;
    const mk_mesh *mesh;
    const float *uvs;
    uint32_t corner_count;
    corner *corners;
    triangle *triangles;
    uint32_t fan_count;
    mk_vec4 *fans; // their tangents
} surface;

static uint32_t next_corner(uint32_t at)
{
    return at % 3 == 2 ? at - 2 : at + 1;
}

static uint32_t previous_corner(uint32_t at)
{
    return at % 3 == 0 ? at + 2 : at - 1;
}

static const uint32_t *find_equal_vertices(const surface *on)
{
    const mk_mesh *mesh = on->mesh;
    struct key {
        float values[8];
    } *keys = MK_NEW_RAW(on->job, on->pool, struct key, mesh->vertex_count);
    if (!keys)
        return NULL;
    for (size_t i = 0; i < mesh->vertex_count; i++) {
        mk_vec3 p = mesh->positions[i], n = mesh->normals[i];
        keys[i] = (struct key){{p.x, p.y, p.z, n.x, n.y, n.z, on->uvs[2 * i], on->uvs[2 * i + 1]}};
        for (int k = 0; k < 8; k++)
            keys[i].values[k] += 0.0f; // makes -0 the same bytes as 0
    }
    return mk_first_equal(on->job, on->pool, keys, mesh->vertex_count, sizeof *keys);
}

static triangle measure_triangle(const surface *on, const corner *corners)
{
    mk_vec3 p[3];
    const float *uv[3];
    for (int i = 0; i < 3; i++) {
        p[i] = on->mesh->positions[corners[i].vertex];
        uv[i] = on->uvs + 2 * (size_t)corners[i].vertex;
    }
    mk_vec3 first = mk_sub(p[1], p[0]), second = mk_sub(p[2], p[0]), none = mk_v3(0, 0, 0);
    float u1 = uv[1][0] - uv[0][0], v1 = uv[1][1] - uv[0][1], u2 = uv[2][0] - uv[0][0],
          v2 = uv[2][1] - uv[0][1];
    float area = u1 * v2 - v1 * u2;
    mk_vec3 along_u = mk_sub(mk_scale(first, v2), mk_scale(second, v1));
    mk_vec3 along_v = mk_sub(mk_scale(second, u1), mk_scale(first, u2));
    bool mapped = fabsf(area) > FLT_MIN && !mk_equal(along_u, none) && !mk_equal(along_v, none);
    float sign = area < 0 ? 1.0f : -1.0f;
    return (triangle){
        .tangent = mk_scale(mk_normalise_or(along_u, none), -sign),
        .sign = mapped ? sign : 0,
        .mapped = mapped,
        .collapsed = mk_equal(p[0], p[1]) || mk_equal(p[0], p[2]) || mk_equal(p[1], p[2]),
    };
}

static bool list_corners(surface *on)
{
    const mk_mesh *mesh = on->mesh;
    const uint32_t *equal = find_equal_vertices(on);
    size_t count = mk_mesh_triangle_count(mesh);
    on->corners = MK_NEW(on->job, on->pool, corner, count * 3);
    on->triangles = MK_NEW(on->job, on->pool, triangle, count);
    on->fans = MK_NEW(on->job, on->pool, mk_vec4, count * 3);
    if (!equal || !on->corners || !on->triangles || !on->fans)
        return false;
    for (uint32_t i = 0; i < mesh->submesh_count; i++) {
        mk_submesh submesh = mesh->submeshes[i];
        for (uint32_t at = submesh.first;
             submesh.topology == MK_TRIANGLES && at < submesh.first + submesh.count; at++)
            on->corners[on->corner_count++] = (corner){at, equal[mesh->indices[at]], MK_NONE, MK_NONE};
    }
    for (size_t i = 0; i < count; i++)
        on->triangles[i] = measure_triangle(on, on->corners + i * 3);
    return true;
}

typedef struct edge {
    uint64_t ends; // the lower vertex, then the higher
    uint32_t descends;
    uint32_t corner;
} edge;

static int compare_edges(const void *a, const void *b)
{
    const edge *left = a, *right = b;
    if (left->ends != right->ends)
        return left->ends < right->ends ? -1 : 1;
    if (left->descends != right->descends)
        return left->descends < right->descends ? -1 : 1;
    return (left->corner > right->corner) - (left->corner < right->corner);
}

// Where more than two triangles meet at an edge, they pair off in order.
static bool join_edges(surface *on)
{
    edge *edges = MK_NEW_RAW(on->job, on->pool, edge, on->corner_count);
    if (!edges)
        return false;
    uint32_t count = 0;
    for (uint32_t at = 0; at < on->corner_count; at++) {
        uint64_t from = on->corners[at].vertex, to = on->corners[next_corner(at)].vertex;
        if (!on->triangles[at / 3].collapsed)
            edges[count++] = (edge){MK_MIN(from, to) << 32 | MK_MAX(from, to), from > to, at};
    }
    qsort(edges, count, sizeof *edges, compare_edges);
    for (uint32_t i = 0, waiting = 0; i < count; i++) {
        if (edges[i].ends != edges[waiting].ends)
            waiting = i;
        if (edges[i].descends && !edges[waiting].descends) {
            on->corners[edges[i].corner].across = edges[waiting].corner;
            on->corners[edges[waiting++].corner].across = edges[i].corner;
        }
    }
    return true;
}

static mk_vec3 flatten(mk_vec3 direction, mk_vec3 normal)
{
    return mk_normalise_or(mk_across(direction, normal), mk_v3(0, 0, 0));
}

// Adds a corner to the fan being made, if it belongs there.
static bool join_fan(surface *on, uint32_t at, float sign, mk_vec3 *sum)
{
    corner *here = &on->corners[at];
    triangle *face = &on->triangles[at / 3];
    if (here->fan != MK_NONE || face->sign == -sign)
        return false;
    here->fan = on->fan_count;
    face->sign = sign;
    if (face->mapped) {
        const mk_vec3 *positions = on->mesh->positions, apex = positions[here->vertex];
        mk_vec3 normal = on->mesh->normals[here->vertex];
        mk_vec3 ahead = flatten(mk_sub(positions[on->corners[next_corner(at)].vertex], apex), normal);
        mk_vec3 behind = flatten(mk_sub(positions[on->corners[previous_corner(at)].vertex], apex), normal);
        float angle = (float)mk_acos((double)fmaxf(-1, fminf(1, mk_dot(ahead, behind))));
        *sum = mk_add_scaled(*sum, flatten(face->tangent, normal), angle);
    }
    return true;
}

// For a vertex that the UVs give no direction.
static mk_vec3 any_tangent(mk_vec3 normal)
{
    return flatten(fabsf(normal.x) < 0.9f ? mk_v3(1, 0, 0) : mk_v3(0, 1, 0), normal);
}

static void make_fan(surface *on, uint32_t start)
{
    const corner *corners = on->corners;
    float sign = on->triangles[start / 3].sign;
    mk_vec3 sum = mk_v3(0, 0, 0);
    join_fan(on, start, sign, &sum);
    uint32_t at = corners[start].across;
    while (at != MK_NONE && join_fan(on, next_corner(at), sign, &sum))
        at = corners[next_corner(at)].across;
    at = corners[previous_corner(start)].across;
    while (at != MK_NONE && join_fan(on, at, sign, &sum))
        at = corners[previous_corner(at)].across;
    mk_vec3 tangent = mk_normalise_or(sum, any_tangent(on->mesh->normals[corners[start].vertex]));
    on->fans[on->fan_count++] = mk_v4(tangent, sign);
}

// A corner that no fan reached borrows the first that its vertex has, if there is one.
static bool make_fans(surface *on)
{
    for (uint32_t at = 0; at < on->corner_count; at++) {
        const triangle *face = &on->triangles[at / 3];
        if (face->mapped && !face->collapsed && on->corners[at].fan == MK_NONE)
            make_fan(on, at);
    }
    uint32_t *firsts = MK_NEW(on->job, on->pool, uint32_t, on->mesh->vertex_count); // plus one
    if (!firsts)
        return false;
    for (const corner *at = on->corners; at < on->corners + on->corner_count; at++)
        if (!firsts[at->vertex])
            firsts[at->vertex] = at->fan + 1;
    for (corner *at = on->corners; at < on->corners + on->corner_count; at++)
        if (at->fan == MK_NONE)
            at->fan = firsts[at->vertex] - 1;
    return true;
}

typedef struct use {
    uint32_t vertex;
    mk_vec4 tangent;
} use;

static use use_of(const surface *on, uint32_t vertex, uint32_t fan)
{
    if (fan != MK_NONE)
        return (use){vertex, on->fans[fan]};
    return (use){vertex, mk_v4(any_tangent(on->mesh->normals[vertex]), 1)};
}

// The result's vertices, and which of them each index names.
typedef struct splitting {
    uint32_t count;
    uint32_t *sources;
    mk_vec4 *tangents;
    uint32_t *indices;
} splitting;

static bool split_vertices(const surface *on, splitting *split)
{
    const mk_mesh *mesh = on->mesh;
    use *uses = MK_NEW(on->job, on->pool, use, on->corner_count);
    bool *taken = MK_NEW(on->job, on->pool, bool, mesh->vertex_count);
    size_t most = (size_t)mesh->vertex_count + on->corner_count;
    *split = (splitting){mesh->vertex_count, MK_NEW_RAW(on->job, on->pool, uint32_t, most),
                         MK_NEW_RAW(on->job, on->pool, mk_vec4, most),
                         MK_COPY(on->job, on->pool, uint32_t, mesh->indices, mesh->index_count)};
    if (!uses || !taken || !split->sources || !split->tangents || !split->indices)
        return false;
    for (uint32_t i = 0; i < mesh->vertex_count; i++) {
        split->sources[i] = i;
        split->tangents[i] = use_of(on, i, MK_NONE).tangent;
    }
    for (uint32_t at = 0; at < on->corner_count; at++)
        uses[at] = use_of(on, mesh->indices[on->corners[at].index], on->corners[at].fan);
    const uint32_t *first = mk_first_equal(on->job, on->pool, uses, on->corner_count, sizeof *uses);
    for (uint32_t at = 0; first && at < on->corner_count; at++) {
        uint32_t *index = &split->indices[on->corners[at].index];
        if (first[at] != at) {
            *index = split->indices[on->corners[first[at]].index];
            continue;
        }
        *index = taken[uses[at].vertex] ? split->count++ : uses[at].vertex;
        taken[uses[at].vertex] = true;
        split->sources[*index] = uses[at].vertex;
        split->tangents[*index] = uses[at].tangent;
    }
    return first != NULL;
}

static mk_mesh *build_mesh(mk_job *job, const mk_mesh *mesh, const splitting *split)
{
    mk_mesh *result = mk_mesh_gather(job, mesh, split->sources, split->count);
    if (!result)
        return NULL;
    result->tangents = MK_COPY(job, &result->shared.pool, mk_vec4, split->tangents, split->count);
    result->indices = MK_COPY(job, &result->shared.pool, uint32_t, split->indices, mesh->index_count);
    result->index_count = mesh->index_count;
    // The morphs' offsets belonged to the old tangents. Gathering gave this mesh shapes of its own.
    for (uint32_t i = 0; i < result->morph_count; i++)
        for (uint32_t k = 0; k < result->morphs[i].shape_count; k++)
            ((mk_shape *)result->morphs[i].shapes)[k].tangents = NULL;
    return mk_mesh_finished(job, result);
}

mk_mesh *mk_with_tangents(mk_job *job, const mk_mesh *mesh, uint32_t uv_set)
{
    const mk_attribute *uvs = mk_mesh_attribute(mesh, MK_ATTRIBUTE_UV, uv_set);
    if (!mesh->normals || !uvs) {
        (void)mk_fail(job, MK_ERROR_ARGUMENT, "tangents need normals and UV set %u, but mesh '%s' has no %s",
                      uv_set, mesh->name, uvs ? "normals" : "such set");
        return NULL;
    }
    mk_pool pool = mk_pool_make(job);
    surface on = {.job = job, .pool = &pool, .mesh = mesh, .uvs = uvs->values};
    splitting split;
    bool ok = list_corners(&on) && join_edges(&on) && make_fans(&on) && split_vertices(&on, &split);
    mk_mesh *result = ok ? build_mesh(job, mesh, &split) : NULL;
    mk_pool_free(&pool);
    return result;
}
