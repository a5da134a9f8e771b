#include "ops/simplify/joined.h"

#include "base/hash.h"

// What must be equal for two corners to be one. Normals need not, or a flat-shaded mesh would be all seams.
typedef struct corner_key {
    mk_vec3 position;
    float uv[2];
    uint32_t submesh, weights;
} corner_key;

static corner_key key_of(const mk_mesh *mesh, const mk_attribute *uvs, uint32_t submesh, uint32_t vertex)
{
    uint32_t count = 0;
    const mk_influence *influences = mk_mesh_influences(mesh, vertex, &count);
    corner_key key = {.position = mk_add(mesh->positions[vertex], mk_v3(0, 0, 0)), .submesh = submesh};
    key.weights = influences ? (uint32_t)mk_hash(0, influences, count * sizeof *influences) : 0;
    if (uvs)
        memcpy(key.uv, uvs->values + 2 * (size_t)vertex, sizeof key.uv);
    return key;
}

static bool join_instance(mk_job *job, mk_pool *pool, mk_pool *scratch, uint32_t instance, mk_joined *out)
{
    const mk_mesh *mesh = mk_instance_mesh(out->scene, instance);
    corner_key *keys = MK_NEW(job, scratch, corner_key, 3 * (size_t)mk_mesh_triangle_count(mesh));
    const mk_attribute *uvs = mk_mesh_attribute(mesh, MK_ATTRIBUTE_UV, 0);
    uint32_t base = out->corner_count, count = 0;
    for (uint32_t s = 0; keys && s < mesh->submesh_count; s++) {
        for (uint32_t i = 0; mesh->submeshes[s].topology == MK_TRIANGLES && i < mesh->submeshes[s].count;
             i++) {
            uint32_t vertex = out->vertices[out->corner_count++] =
                mesh->indices[mesh->submeshes[s].first + i];
            keys[count++] = key_of(mesh, uvs, s, vertex);
        }
    }
    const uint32_t *first = keys ? mk_first_equal(job, scratch, keys, count, sizeof *keys) : NULL;
    for (uint32_t i = 0, corner = base; first && i < count; i++, corner++) {
        out->points[corner] = first[i] == i ? out->about.count : out->points[base + first[i]];
        if (first[i] == i &&
            !MK_PUSH(job, pool, &out->about, (mk_joined_point){instance, keys[i].submesh, MK_NONE}))
            return false;
        mk_joined_point *point = &out->about.items[out->points[corner]];
        out->next_corner[corner] = point->first_corner;
        point->first_corner = corner;
    }
    return first != NULL;
}

bool mk_join_corners(mk_job *job, mk_pool *pool, const mk_scene *scene, mk_joined *joined)
{
    uint64_t count = 0;
    for (uint32_t i = 0; i < scene->instances.count; i++)
        count += 3 * (uint64_t)mk_mesh_triangle_count(mk_instance_mesh(scene, i));
    if (count > INT32_MAX)
        return mk_fail(job, MK_ERROR_LIMIT, "the meshes have too many triangles to simplify");
    *joined = (mk_joined){.scene = scene,
                          .vertices = MK_NEW(job, pool, uint32_t, count),
                          .points = MK_NEW(job, pool, uint32_t, count),
                          .next_corner = MK_NEW(job, pool, uint32_t, count),
                          .first_points = MK_NEW(job, pool, uint32_t, scene->instances.count + (size_t)1)};
    mk_pool scratch = mk_pool_make(job);
    for (uint32_t i = 0; !mk_job_failed(job) && i < scene->instances.count; i++) {
        join_instance(job, pool, &scratch, i, joined);
        joined->first_points[i + 1] = joined->about.count;
        mk_pool_free(&scratch);
    }
    return !mk_job_failed(job);
}
