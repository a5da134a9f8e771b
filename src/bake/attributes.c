#include "bake/attributes.h"

#include "bake/slots.h"
#include "base/warning.h"
#include "ops/normals.h"
#include "ops/tangents.h"

// Tangents follow the UVs of the normal map.
static uint32_t tangent_uv_set(const mk_scene *scene, const mk_instance *instance, const mk_mesh *mesh)
{
    for (uint32_t s = 0; s < mesh->submesh_count; s++) {
        uint32_t material = mk_instance_material(instance, s);
        if (material == MK_NONE)
            continue;
        const mk_texture *map = &scene->materials.items[material].textures[MK_TEXTURE_NORMAL];
        if (map->image != MK_NONE && map->uv_set < mk_mesh_attribute_sets(mesh, MK_ATTRIBUTE_UV))
            return map->uv_set;
    }
    return 0;
}

// With no UVs to follow, any direction along the surface will do.
static mk_mesh *with_any_tangents(mk_job *job, const mk_scene *scene, uint32_t instance)
{
    const mk_mesh *mesh = mk_instance_mesh(scene, instance);
    mk_warn_in(job, "uvs-absent", mk_instance_file(scene, instance),
               "mesh '%s' has no UVs, so its tangents point along the surface in no chosen direction",
               mk_instance_name(scene, instance));
    mk_mesh *result = mk_mesh_derive(job, mesh);
    if (!result)
        return NULL;
    result->tangents = MK_NEW_RAW(job, &result->shared.pool, mk_vec4, mesh->vertex_count);
    for (uint32_t v = 0; result->tangents && v < mesh->vertex_count; v++) {
        mk_vec3 normal = mesh->normals[v];
        mk_vec3 tangent =
            mk_normalise(mk_cross(normal, fabsf(normal.y) < 0.9f ? mk_v3(0, 1, 0) : mk_v3(1, 0, 0)));
        result->tangents[v] = (mk_vec4){tangent.x, tangent.y, tangent.z, 1};
    }
    return mk_mesh_finished(job, result);
}

static bool complete_mesh(mk_job *job, mk_scene *scene, const mk_bake_options *options, uint32_t index,
                          bool vertices_are_fixed)
{
    const mk_instance *instance = &scene->instances.items[index];
    const mk_mesh *mesh = mk_instance_mesh(scene, index);
    bool smooth = options->smooth_normals;
    if (vertices_are_fixed && (smooth || !mesh->normals || (options->tangents && !mesh->tangents)))
        return mk_bad_input(job,
                            "mesh '%s' is played from a bake, so its normals and tangents cannot be made "
                            "anew; bake its source instead",
                            mk_instance_name(scene, index));
    if ((smooth || !mesh->normals) &&
        !mk_scene_replace_mesh(scene, instance->mesh, mk_with_normals(job, mesh, smooth ? 180 : 0)))
        return false;
    mesh = mk_instance_mesh(scene, index);
    if (!options->tangents || mesh->tangents)
        return true;
    return mk_scene_replace_mesh(scene, instance->mesh,
                                 mk_mesh_attribute_sets(mesh, MK_ATTRIBUTE_UV) > 0
                                     ? mk_with_tangents(job, mesh, tangent_uv_set(scene, instance, mesh))
                                     : with_any_tangents(job, scene, index));
}

static void warn_of_lines(mk_job *job, const mk_scene *scene, uint32_t instance)
{
    const mk_mesh *mesh = mk_instance_mesh(scene, instance);
    for (uint32_t s = 0; s < mesh->submesh_count; s++) {
        if (mesh->submeshes[s].topology != MK_TRIANGLES && mesh->submeshes[s].count > 0) {
            mk_warn_in(job, "lines-dropped", mk_instance_file(scene, instance),
                       "the lines and points of mesh '%s' are left out: a bake holds triangles",
                       mk_instance_name(scene, instance));
            return;
        }
    }
}

bool mk_complete_meshes(mk_job *job, mk_pool *pool, mk_scene *scene, const mk_bake_options *options)
{
    const mk_instance_traits *traits = mk_find_instance_traits(job, pool, scene);
    bool *fixed = MK_NEW(job, pool, bool, scene->meshes.count);
    bool *done = MK_NEW(job, pool, bool, scene->meshes.count);
    if (!traits || !fixed || !done)
        return false;
    double vertices = 0;
    for (uint32_t i = 0; i < scene->instances.count; i++) {
        fixed[scene->instances.items[i].mesh] |= traits[i].computed_frames;
        vertices += mk_instance_mesh(scene, i)->vertex_count;
    }
    if (!mk_within_limit(job, MK_LIMIT_VERTICES, vertices))
        return false;
    for (uint32_t i = 0; i < scene->instances.count; i++) {
        uint32_t mesh = scene->instances.items[i].mesh;
        // Effects are read anew each frame.
        if (done[mesh] || traits[i].changes || scene->meshes.items[mesh]->particle_ids)
            continue;
        done[mesh] = true;
        warn_of_lines(job, scene, i);
        if (mk_mesh_triangle_count(scene->meshes.items[mesh]) > 0 &&
            !complete_mesh(job, scene, options, i, fixed[mesh]))
            return false;
    }
    return true;
}
