// New meshes from old ones.
#include "base/text.h"
#include "scene/mesh.h"

#include <stdlib.h>
#include <string.h>

mk_mesh *mk_mesh_derive(mk_job *job, const mk_mesh *mesh)
{
    mk_mesh *derived = mk_shared_create(job, sizeof *derived);
    if (!derived || !mk_shared_borrow(job, &derived->shared, &mesh->shared)) {
        mk_mesh_release(derived);
        return NULL;
    }
    const size_t head = offsetof(mk_mesh, name);
    memcpy((char *)derived + head, (const char *)mesh + head, sizeof *mesh - head);
    return derived;
}

typedef struct gathering {
    mk_job *job;
    mk_pool *pool;
    const uint32_t *vertices;
    uint32_t count;
    // The new vertices that copy old vertex v are first_copy[v], then next_copy[] of each, up to MK_NONE.
    uint32_t *first_copy;
    uint32_t *next_copy;
} gathering;

// NULL stays NULL. Failure is left in the job.
static void *gather_items(const gathering *g, const void *items, size_t size, const uint32_t *picks,
                          uint32_t count)
{
    char *out = items ? mk_alloc_raw(g->job, g->pool, count, size) : NULL;
    for (size_t i = 0; out && i < count; i++)
        memcpy(out + i * size, (const char *)items + picks[i] * size, size);
    return out;
}

static void *gather_stream(const gathering *g, const void *items, size_t size)
{
    return gather_items(g, items, size, g->vertices, g->count);
}

static bool gather_attributes(const gathering *g, const mk_mesh *mesh, mk_mesh *out)
{
    out->attributes = MK_COPY(g->job, g->pool, mk_attribute, mesh->attributes, mesh->attribute_count);
    if (!out->attributes)
        return false;
    out->attribute_count = mesh->attribute_count;
    for (uint32_t i = 0; i < out->attribute_count; i++) {
        mk_attribute *attribute = &out->attributes[i];
        attribute->name = attribute->name ? mk_name_copy(g->job, g->pool, attribute->name) : NULL;
        attribute->values = gather_stream(g, attribute->values, attribute->width * sizeof(float));
    }
    return true;
}

static bool gather_influences(const gathering *g, const mk_mesh *mesh, mk_mesh *out)
{
    const uint32_t *starts = mesh->influence_starts;
    if (!starts)
        return true;
    uint64_t total = 0;
    for (uint32_t i = 0; i < g->count; i++)
        total += starts[g->vertices[i] + 1] - starts[g->vertices[i]];
    if (total >= MK_NONE)
        return mk_fail(g->job, MK_ERROR_LIMIT, "mesh '%s' would have too many weights", mesh->name);
    out->influence_starts = MK_NEW(g->job, g->pool, uint32_t, g->count + (size_t)1);
    out->influences = MK_NEW_RAW(g->job, g->pool, mk_influence, total);
    if (!out->influence_starts || !out->influences)
        return false;
    for (uint32_t i = 0; i < g->count; i++) {
        uint32_t start = starts[g->vertices[i]];
        uint32_t count = starts[g->vertices[i] + 1] - start;
        memcpy(out->influences + out->influence_starts[i], mesh->influences + start,
               count * sizeof(mk_influence));
        out->influence_starts[i + 1] = out->influence_starts[i] + count;
    }
    return true;
}

static int ascending(const void *a, const void *b)
{
    return (*(const uint32_t *)a > *(const uint32_t *)b) - (*(const uint32_t *)a < *(const uint32_t *)b);
}

// `entry_of` and `picks` are scratch, with an element for each new vertex.
static bool gather_shape(const gathering *g, mk_shape *shape, uint32_t *entry_of, uint32_t *picks)
{
    uint32_t count = 0;
    for (uint32_t entry = 0; entry < shape->count; entry++) {
        for (uint32_t v = g->first_copy[shape->vertices[entry]]; v != MK_NONE; v = g->next_copy[v]) {
            entry_of[v] = entry;
            picks[count++] = v;
        }
    }
    qsort(picks, count, sizeof *picks, ascending);
    shape->count = count;
    shape->vertices = MK_COPY(g->job, g->pool, uint32_t, picks, count);
    for (uint32_t i = 0; i < count; i++)
        picks[i] = entry_of[picks[i]];
    shape->positions = gather_items(g, shape->positions, sizeof(mk_vec3), picks, count);
    shape->normals = gather_items(g, shape->normals, sizeof(mk_vec3), picks, count);
    shape->tangents = gather_items(g, shape->tangents, sizeof(mk_vec3), picks, count);
    return !mk_job_failed(g->job);
}

static bool gather_morphs(gathering *g, mk_pool *scratch, const mk_mesh *mesh, mk_mesh *out)
{
    g->first_copy = MK_NEW_RAW(g->job, scratch, uint32_t, mesh->vertex_count);
    g->next_copy = MK_NEW_RAW(g->job, scratch, uint32_t, g->count);
    uint32_t *entry_of = MK_NEW_RAW(g->job, scratch, uint32_t, g->count);
    uint32_t *picks = MK_NEW_RAW(g->job, scratch, uint32_t, g->count);
    out->morphs = MK_COPY(g->job, g->pool, mk_morph, mesh->morphs, mesh->morph_count);
    if (!g->first_copy || !g->next_copy || !entry_of || !picks || !out->morphs)
        return false;
    memset(g->first_copy, 0xFF, mesh->vertex_count * sizeof(uint32_t));
    for (uint32_t v = g->count; v-- > 0;) {
        g->next_copy[v] = g->first_copy[g->vertices[v]];
        g->first_copy[g->vertices[v]] = v;
    }
    out->morph_count = mesh->morph_count;
    for (uint32_t m = 0; m < out->morph_count; m++) {
        mk_morph *morph = &out->morphs[m];
        mk_shape *shapes = MK_COPY(g->job, g->pool, mk_shape, morph->shapes, morph->shape_count);
        morph->name = mk_name_copy(g->job, g->pool, morph->name);
        morph->shapes = shapes;
        for (uint32_t s = 0; s < morph->shape_count; s++) {
            if (!shapes || !gather_shape(g, &shapes[s], entry_of, picks))
                return false;
        }
    }
    return true;
}

mk_mesh *mk_mesh_gather(mk_job *job, const mk_mesh *mesh, const uint32_t *vertices, uint32_t count)
{
    mk_mesh *out = mk_within_limit(job, MK_LIMIT_VERTICES, count) ? mk_mesh_begin(job, mesh->name) : NULL;
    if (!out)
        return NULL;
    gathering g = {.job = job, .pool = &out->shared.pool, .vertices = vertices, .count = count};
    out->vertex_count = count;
    out->positions = gather_stream(&g, mesh->positions, sizeof(mk_vec3));
    out->normals = gather_stream(&g, mesh->normals, sizeof(mk_vec3));
    out->tangents = gather_stream(&g, mesh->tangents, sizeof(mk_vec4));
    out->velocities = gather_stream(&g, mesh->velocities, sizeof(mk_vec3));
    out->particle_ids = gather_stream(&g, mesh->particle_ids, sizeof(uint64_t));
    out->dual_quaternion_shares = gather_stream(&g, mesh->dual_quaternion_shares, sizeof(float));
    out->vertex_points = mesh->vertex_points ? gather_stream(&g, mesh->vertex_points, sizeof(uint32_t))
                                             : MK_COPY(job, g.pool, uint32_t, vertices, count);
    out->point_count = mesh->vertex_points ? mesh->point_count : mesh->vertex_count;
    out->points_are_split = !mesh->vertex_points || mesh->points_are_split;
    out->submeshes = MK_COPY(job, g.pool, mk_submesh, mesh->submeshes, mesh->submesh_count);
    out->submesh_count = mesh->submesh_count;
    out->normals_follow_surface = mesh->normals_follow_surface;
    out->faceted = mesh->faceted;
    out->unnormalised_vertices = mesh->unnormalised_vertices;

    mk_pool scratch = mk_pool_make(job);
    bool done = gather_attributes(&g, mesh, out) && gather_influences(&g, mesh, out) &&
                (mesh->morph_count == 0 || gather_morphs(&g, &scratch, mesh, out));
    mk_pool_free(&scratch);
    if (done && !mk_job_failed(job))
        return out;
    mk_mesh_release(out);
    return NULL;
}
