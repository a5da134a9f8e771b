// Removing the triangles of a body that garments cover.
#include "base/hash.h"
#include "base/parallel.h"
#include "dress/exposure.h"

enum {
    VERTICES_PER_ITEM = 512,
    MAX_RINGS = 32, // of triangles, down a protrusion
};

// One instance of the body.
typedef struct skin {
    const mk_covering *covering;
    const mk_mesh *mesh;
    mk_vertex_buffers vertices;
    mk_exposure *exposures;       // for each vertex
    float *heights;               // likewise
    const uint32_t *points;       // likewise: the first vertex in the same place
    bool *removed;                // for each index that starts a triangle
    MK_ARRAY(uint32_t) triangles; // those indices
} skin;

static bool test_vertices(void *argument, uint32_t item, uint32_t worker)
{
    (void)worker;
    const skin *s = argument;
    uint32_t first = item * VERTICES_PER_ITEM;
    for (uint32_t v = first; v < s->mesh->vertex_count && v - first < VERTICES_PER_ITEM; v++)
        s->exposures[v] =
            mk_exposure_at(s->covering, s->vertices.positions[v], s->vertices.normals[v], &s->heights[v]);
    return true;
}

// An ear comes through a hat on purpose. From bare skin down to the cloth it stays, or there would be a hole.
static bool spare_protrusions(mk_job *job, mk_pool *pool, skin *s)
{
    bool *protrudes = MK_NEW(job, pool, bool, s->mesh->vertex_count);
    if (!protrudes)
        return false;
    float lowest = 0.004f * s->covering->size;
    bool spread = true;
    for (int ring = 0; spread && ring < MAX_RINGS; ring++) {
        spread = false;
        for (size_t edge = 0; edge < 6 * (size_t)s->triangles.count; edge++) {
            const uint32_t *corners = s->mesh->indices + s->triangles.items[edge / 6];
            uint32_t from = corners[edge % 3], to = corners[(edge + 1 + edge % 2) % 3];
            bool descends = s->exposures[from] == MK_BARE ||
                            (protrudes[s->points[from]] && s->heights[to] < 0.9f * s->heights[from]);
            if (descends && !protrudes[s->points[to]] && s->exposures[to] != MK_ENCLOSED &&
                s->heights[to] > lowest)
                spread = protrudes[s->points[to]] = true;
        }
    }
    for (uint32_t v = 0; v < s->mesh->vertex_count; v++)
        if (protrudes[s->points[v]])
            s->exposures[v] = MK_MIN(s->exposures[v], MK_PROTRUDING);
    return true;
}

// A triangle at a garment's edge stays, so as to leave no gap, unless a corner of it shows through the cloth.
// A large one may span the space between two garments, so its middle counts too.
static bool is_triangle_covered(const skin *s, const uint32_t *corners)
{
    mk_vec3 sum = {0, 0, 0}, normal = {0, 0, 0};
    mk_exposure least = MK_POKING, most = MK_BARE;
    for (int k = 0; k < 3; k++) {
        least = MK_MIN(least, s->exposures[corners[k]]);
        most = MK_MAX(most, s->exposures[corners[k]]);
        sum = mk_add(sum, s->vertices.positions[corners[k]]);
        normal = mk_add(normal, s->vertices.normals[corners[k]]);
    }
    float height;
    if (least < MK_DOUBTFUL || (least == MK_DOUBTFUL && most != MK_POKING))
        return false;
    return mk_exposure_at(s->covering, mk_scale(sum, 1.0f / 3), normal, &height) >=
           (least == MK_DOUBTFUL ? MK_ENCLOSED : MK_DOUBTFUL);
}

static uint32_t island_of(uint32_t *links, uint32_t vertex)
{
    while (links[vertex] != vertex)
        vertex = links[vertex] = links[links[vertex]];
    return vertex;
}

// What is left in the midst of covered skin, with hardly a vertex that is plainly bare, is a scrap that
// would flicker through the cloth. A fingertip or a cut-out is mostly bare.
static bool remove_scraps(mk_job *job, mk_pool *pool, skin *s)
{
    uint32_t count = s->mesh->vertex_count;
    uint32_t *links = MK_COPY(job, pool, uint32_t, s->points, count);
    int64_t *bareness = MK_NEW(job, pool, int64_t, count);
    if (!links || !bareness)
        return false;
    for (uint32_t t = 0; t < s->triangles.count; t++) {
        const uint32_t *corners = s->mesh->indices + s->triangles.items[t];
        for (int k = 1; k < 3 && !s->removed[s->triangles.items[t]]; k++) {
            uint32_t island = island_of(links, corners[0]);
            links[island_of(links, corners[k])] = island;
        }
    }
    for (uint32_t t = 0; t < s->triangles.count; t++)
        for (uint32_t k = 0; k < 3 && !s->removed[s->triangles.items[t]]; k++) {
            uint32_t vertex = s->mesh->indices[s->triangles.items[t] + k];
            bareness[island_of(links, vertex)] += s->exposures[vertex] == MK_BARE ? 4 : -1;
        }
    for (uint32_t t = 0; t < s->triangles.count; t++)
        s->removed[s->triangles.items[t]] |=
            bareness[island_of(links, s->mesh->indices[s->triangles.items[t]])] < 0;
    return true;
}

static bool choose_triangles(mk_job *job, mk_pool *pool, skin *s)
{
    const mk_mesh *mesh = s->mesh;
    s->exposures = MK_NEW(job, pool, mk_exposure, mesh->vertex_count);
    s->heights = MK_NEW(job, pool, float, mesh->vertex_count);
    s->points = mk_first_equal(job, pool, s->vertices.positions, mesh->vertex_count, sizeof(mk_vec3));
    s->removed = MK_NEW(job, pool, bool, mesh->index_count);
    if (!s->exposures || !s->heights || !s->points || !s->removed ||
        !mk_parallel_for(job, "hiding", mesh->vertex_count / VERTICES_PER_ITEM + 1, test_vertices, s))
        return false;
    for (const mk_submesh *run = mesh->submeshes; run < mesh->submeshes + mesh->submesh_count; run++)
        for (uint32_t i = run->first; run->topology == MK_TRIANGLES && i < run->first + run->count; i += 3)
            if (!MK_PUSH(job, pool, &s->triangles, i))
                return false;
    if (!spare_protrusions(job, pool, s))
        return false;
    for (uint32_t t = 0; t < s->triangles.count; t++)
        s->removed[s->triangles.items[t]] = is_triangle_covered(s, mesh->indices + s->triangles.items[t]);
    return remove_scraps(job, pool, s);
}

typedef struct remainder_list {
    uint32_t *indices, index_count;
    mk_submesh *submeshes;
} remainder_list;

static void list_uncovered(const bool *removed, const mk_mesh *mesh, remainder_list *left)
{
    for (uint32_t s = 0; s < mesh->submesh_count; s++) {
        mk_submesh run = mesh->submeshes[s];
        uint32_t first = left->index_count, step = run.topology == MK_TRIANGLES ? 3 : 1;
        for (uint32_t i = run.first; i < run.first + run.count; i += step) {
            if (step == 3 && removed[i])
                continue;
            for (uint32_t k = 0; k < step; k++)
                left->indices[left->index_count++] = mesh->indices[i + k];
        }
        left->submeshes[s] = (mk_submesh){run.topology, first, left->index_count - first};
    }
}

// Vertices that nothing uses would still take up texels in a bake. It renumbers the indices.
static mk_mesh *without_unused_vertices(mk_job *job, mk_pool *pool, const mk_mesh *mesh, remainder_list *left)
{
    uint32_t *renumbered = MK_NEW(job, pool, uint32_t, mesh->vertex_count);
    uint32_t *kept = MK_NEW(job, pool, uint32_t, mesh->vertex_count), count = 0;
    if (!renumbered || !kept)
        return NULL;
    for (uint32_t i = 0; i < left->index_count; i++)
        renumbered[left->indices[i]] = 1;
    for (uint32_t v = 0; v < mesh->vertex_count; v++)
        if (renumbered[v]) {
            renumbered[v] = count;
            kept[count++] = v;
        }
    for (uint32_t i = 0; i < left->index_count; i++)
        left->indices[i] = renumbered[left->indices[i]];
    return mk_mesh_gather(job, mesh, kept, count);
}

// Without `keep`, the instance and its vertices stay whatever is left of its triangles.
static bool uncover_instance(mk_job *job, mk_pool *pool, mk_scene *scene, const mk_covering *c,
                             uint32_t instance, bool *keep)
{
    const mk_mesh *mesh = mk_instance_mesh(scene, instance);
    size_t listed = 0;
    for (uint32_t s = 0; s < mesh->submesh_count; s++)
        listed += mesh->submeshes[s].count;
    skin body = {.covering = c, .mesh = mesh, .vertices = c->posed[instance]};
    remainder_list left = {.indices = MK_NEW(job, pool, uint32_t, listed),
                           .submeshes = MK_NEW(job, pool, mk_submesh, mesh->submesh_count)};
    if (!left.indices || !left.submeshes || !choose_triangles(job, pool, &body))
        return false;
    list_uncovered(body.removed, mesh, &left);
    if (left.index_count == listed)
        return true;
    if (keep && left.index_count == 0) {
        *keep = false;
        return true;
    }

    mk_mesh *rest = !keep || mk_has_vertex_track(scene, instance)
                        ? mk_mesh_derive(job, mesh)
                        : without_unused_vertices(job, pool, mesh, &left);
    uint32_t index = mk_scene_push_mesh(job, scene, rest);
    if (index == MK_NONE)
        return false;
    scene->instances.items[instance].mesh = index;
    rest->index_count = left.index_count;
    rest->indices = MK_COPY(job, &rest->shared.pool, uint32_t, left.indices, left.index_count);
    rest->submeshes = MK_COPY(job, &rest->shared.pool, mk_submesh, left.submeshes, mesh->submesh_count);
    return rest->indices && rest->submeshes && mk_mesh_finish(job, rest);
}

static bool hide(mk_job *job, mk_pool *pool, mk_scene *scene, const mk_layering *layering, bool keep_vertices)
{
    mk_covering c;
    bool *keep = MK_NEW(job, pool, bool, scene->instances.count);
    if (!keep || !mk_covering_init(job, pool, &c, scene, layering))
        return false;
    if (c.garments.facets.count == 0)
        return true;
    for (uint32_t i = 0; i < scene->instances.count; i++) {
        keep[i] = true;
        if (layering[i] == MK_BODY &&
            !uncover_instance(job, pool, scene, &c, i, keep_vertices ? NULL : &keep[i]))
            return false;
    }
    return mk_scene_keep_instances(job, scene, keep) && mk_scene_drop_unused(job, scene);
}

bool mk_hide_covered(mk_job *job, mk_scene *scene, const mk_layering *layering, bool keep_vertices)
{
    mk_pool pool = mk_pool_make(job);
    bool hidden = hide(job, &pool, scene, layering, keep_vertices);
    mk_pool_free(&pool);
    return hidden;
}
